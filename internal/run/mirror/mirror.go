package mirror

import (
	"bytes"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"
)

// Mirror is one scratch copy of a checkout. It is for one goroutine at a time.
type Mirror struct {
	// Dir is the root of the copy.
	Dir     string
	tree    *Tree
	edits   map[string][]byte
	folders map[string]folder
	watcher *watcher
}

// Copy makes a mirror at dir.
func (t *Tree) Copy(dir string) (*Mirror, error) {
	m := &Mirror{Dir: dir, tree: t, folders: t.folders, watcher: newWatcher()}
	if err := m.repair([]string{"."}, true); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// Close stops watching the mirror. The caller removes its folder.
func (m *Mirror) Close() { m.watcher.close() }

// Reset undoes whatever was done to the mirror, and makes it the checkout with these files replaced,
// added or (nil) deleted. It costs next to nothing on Linux when nothing has changed.
func (m *Mirror) Reset(edits map[string][]byte) error {
	stale, known := m.watcher.changed()
	if !maps.EqualFunc(edits, m.edits, func(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }) {
		for _, name := range slices.Concat(slices.Collect(maps.Keys(edits)), slices.Collect(maps.Keys(m.edits))) {
			for name != "." {
				name = path.Dir(name)
				stale = append(stale, name)
			}
		}
		m.edits, m.folders = edits, m.tree.edited(edits)
	}
	if !known {
		return m.repair([]string{"."}, true)
	}
	if len(stale) == 0 {
		return nil
	}
	// Parents sort first, and repair what their children need.
	stale = append(stale, ".")
	slices.SortFunc(stale, func(a, b string) int { return bytes.Compare([]byte(path.Clean("/"+a)), []byte(path.Clean("/"+b))) })
	return m.repair(slices.Compact(stale), false)
}

func (m *Mirror) repair(dirs []string, deep bool) error {
	defer m.watcher.changed() // Its own writes are no news.
	if info, err := os.Lstat(m.Dir); err != nil || !sameKind(info, entry{mode: fs.ModeDir}) {
		if err := errors.Join(RemoveAll(m.Dir), os.MkdirAll(m.Dir, 0o755)); err != nil {
			return err
		}
	}
	for _, dir := range dirs {
		if m.holds(dir) {
			if err := m.sync(dir, deep); err != nil {
				return err
			}
		}
	}
	return nil
}

// holds reports whether dir is meant to be a real folder, with no link on the way to it.
func (m *Mirror) holds(dir string) bool {
	return dir == "." || m.folders[path.Dir(dir)][path.Base(dir)].mode.IsDir() && m.holds(path.Dir(dir))
}

// sync makes one folder right. It goes into subfolders that it had to create or, if deep, into all.
func (m *Mirror) sync(dir string, deep bool) error {
	at := filepath.Join(m.Dir, filepath.FromSlash(dir))
	m.watcher.watch(at, dir)
	present, err := os.ReadDir(at)
	if err != nil {
		return err
	}
	intact := map[string]bool{}
	for _, item := range present {
		wanted, isWanted := m.folders[dir][item.Name()]
		if isWanted && matches(filepath.Join(at, item.Name()), wanted) {
			intact[item.Name()] = true
		} else if err := RemoveAll(filepath.Join(at, item.Name())); err != nil {
			return err
		}
	}
	for name, wanted := range m.folders[dir] {
		if !intact[name] {
			err = create(filepath.Join(at, name), wanted)
		}
		if err == nil && wanted.mode.IsDir() && (deep || !intact[name]) {
			err = m.sync(path.Join(dir, name), deep)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func sameKind(info fs.FileInfo, wanted entry) bool {
	return info.Mode().Type() == wanted.mode.Type() && (!info.IsDir() || info.Mode().Perm()&0o700 == 0o700)
}

// matches trusts size and time: a copy carries its source's time, which any later write replaces.
func matches(name string, wanted entry) bool {
	info, err := os.Lstat(name)
	switch {
	case err != nil || !sameKind(info, wanted):
		return false
	case info.IsDir():
		return true
	case info.Mode().IsRegular():
		return info.Mode() == wanted.mode && info.Size() == wanted.size && info.ModTime().Equal(wanted.modified)
	}
	target, _ := os.Readlink(name)
	return target == wanted.source
}

func create(name string, wanted entry) error {
	switch {
	case wanted.mode.IsDir():
		return os.Mkdir(name, 0o755)
	case !wanted.mode.IsRegular():
		_ = os.Symlink(wanted.source, name) // Windows may refuse; only a test that follows the link will mind.
		return nil
	}
	var content io.Reader = bytes.NewReader(wanted.data)
	if wanted.source != "" {
		source, err := os.Open(wanted.source)
		if errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) {
			return nil // Tests could not read it in the checkout either.
		}
		if err != nil {
			return err
		}
		defer func() { _ = source.Close() }()
		content = source
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Chmod(wanted.mode), file.Close(), os.Chtimes(name, wanted.modified, wanted.modified))
}

// fileOf is a file with no source. Its time comes from its content, so that matches can tell versions apart.
func fileOf(data []byte, like fs.FileMode) entry {
	if !like.IsRegular() || like == 0 {
		like = 0o644
	}
	return entry{mode: like, size: int64(len(data)), modified: time.Unix(int64(crc32.ChecksumIEEE(data)>>2), 0), data: data}
}

// RemoveAll is os.RemoveAll that also removes folders which a test left read-only.
func RemoveAll(name string) error {
	if os.RemoveAll(name) == nil {
		return nil
	}
	_ = filepath.WalkDir(name, func(dir string, item fs.DirEntry, _ error) error {
		if item != nil && item.IsDir() {
			_ = os.Chmod(dir, 0o700) // What stays in the way is reported below.
		}
		return nil
	})
	return os.RemoveAll(name)
}
