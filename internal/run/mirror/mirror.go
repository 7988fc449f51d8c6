package mirror

import (
	"bytes"
	"context"
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Mirror is one copy of a checkout. It is for one goroutine at a time.
type Mirror struct {
	// Dir is the root of the copy.
	Dir     string
	tree    *Tree
	listing *listing
	edits   map[string][]byte
	// folders is the listing with the edits.
	folders map[string]folder
	watcher *watcher
	// activity is what processes did since the last reset.
	activity activity
}

// activity holds slash paths. It is partial where the system does not tell, or lost count.
type activity struct {
	written map[string]bool
	opened  map[string]bool
	partial bool
}

// Copy makes a mirror at dir. What an earlier mirror left there is kept where it is still right.
func (t *Tree) Copy(ctx context.Context, dir string) (*Mirror, error) {
	err := os.MkdirAll(filepath.Dir(dir), 0o700)
	if postponed := t.Postponed(); err == nil && len(postponed) > 0 && !tripwiresWork(filepath.Dir(dir)) {
		err = t.Include(postponed...)
	}
	if err != nil {
		return nil, err
	}
	m := &Mirror{Dir: dir, tree: t, listing: t.current(), watcher: newWatcher()}
	m.folders = m.listing.folders
	if err := m.repair(ctx, []string{"."}, true); err != nil {
		m.Close()
		return nil, err
	}
	return m, nil
}

// Close stops watching the mirror, and leaves its folder.
func (m *Mirror) Close() { m.watcher.close() }

// Opened lists the files and folders that any process opened since the last reset, if that is known.
func (m *Mirror) Opened() (names []string, known bool) {
	m.watcher.read(&m.activity)
	return slices.Collect(maps.Keys(m.activity.opened)), !m.activity.partial
}

// Reset undoes whatever was done to the mirror, and makes it the checkout with these files replaced,
// added or (nil) deleted. It costs next to nothing on Linux when nothing has changed.
func (m *Mirror) Reset(ctx context.Context, edits map[string][]byte) error {
	m.watcher.read(&m.activity)
	var stale []string
	for name := range m.activity.written {
		stale = append(stale, path.Dir(name), name)
	}
	same := func(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }
	if listing := m.tree.current(); listing != m.listing || !maps.EqualFunc(edits, m.edits, same) {
		if listing == m.listing && len(stale) == 0 && !m.activity.partial && m.onlyRewrites(edits) {
			return m.rewrite(edits)
		}
		for _, name := range slices.Concat(slices.Collect(maps.Keys(edits)), slices.Collect(maps.Keys(m.edits)), m.listing.postponed) {
			for name != "." {
				name = path.Dir(name)
				stale = append(stale, name)
			}
		}
		m.listing, m.edits, m.folders = listing, edits, listing.edited(edits)
	}
	if m.activity.partial {
		return m.repair(ctx, []string{"."}, true)
	}
	if len(stale) == 0 {
		clear(m.activity.opened)
		return nil
	}
	// Parents sort first, and repair what their children need.
	stale = append(stale, ".")
	slices.SortFunc(stale, func(a, b string) int { return strings.Compare(path.Clean("/"+a), path.Clean("/"+b)) })
	return m.repair(ctx, slices.Compact(stale), false)
}

// onlyRewrites reports whether these edits and the last just give other content to files of the checkout.
func (m *Mirror) onlyRewrites(edits map[string][]byte) bool {
	for _, some := range []map[string][]byte{edits, m.edits} {
		for name, content := range some {
			if original, exists := m.listing.folders[path.Dir(name)][path.Base(name)]; content == nil || !exists || !original.mode.IsRegular() {
				return false
			}
		}
	}
	return true
}

// rewrite goes to such edits without a look at other files, since old and new tests take turns in one copy.
func (m *Mirror) rewrite(edits map[string][]byte) (err error) {
	defer func() { m.forgetOwnWrites(err) }()
	names := slices.Concat(slices.Collect(maps.Keys(edits)), slices.Collect(maps.Keys(m.edits)))
	m.edits, m.folders = edits, m.listing.edited(edits)
	for _, name := range slices.Compact(slices.Sorted(slices.Values(names))) {
		if err := errors.Join(RemoveAll(m.absolute(name)), create(m.absolute(name), m.folders[path.Dir(name)][path.Base(name)])); err != nil {
			return err
		}
	}
	return nil
}

func (m *Mirror) forgetOwnWrites(err error) {
	m.watcher.read(&activity{})
	m.activity = activity{partial: err != nil}
}

func (m *Mirror) absolute(name string) string { return filepath.Join(m.Dir, filepath.FromSlash(name)) }

// lacks reports whether a tripwire stands at a path.
func (m *Mirror) lacks(name string) bool {
	return m.folders[path.Dir(name)][path.Base(name)].source == tripwire.source
}

func (m *Mirror) repair(ctx context.Context, dirs []string, deep bool) (err error) {
	defer func() { m.forgetOwnWrites(err) }()
	if info, err := os.Lstat(m.Dir); err != nil || !sameKind(info, entry{mode: fs.ModeDir}) {
		if err := errors.Join(RemoveAll(m.Dir), os.MkdirAll(m.Dir, 0o755)); err != nil {
			return err
		}
	}
	for _, dir := range dirs {
		if m.holds(dir) {
			if err := m.sync(ctx, dir, deep); err != nil {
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
func (m *Mirror) sync(ctx context.Context, dir string, deep bool) error {
	at := m.absolute(dir)
	m.watcher.watch(at, dir)
	present, err := os.ReadDir(at)
	if err != nil {
		return err
	}
	intact := map[string]bool{}
	for _, item := range present {
		wanted, isWanted := m.folders[dir][item.Name()]
		rewritten := wanted.mode.IsRegular() && m.activity.written[path.Join(dir, item.Name())]
		if isWanted && !rewritten && matches(filepath.Join(at, item.Name()), wanted) {
			intact[item.Name()] = true
		} else if err := RemoveAll(filepath.Join(at, item.Name())); err != nil {
			return err
		}
	}
	for name, wanted := range m.folders[dir] {
		if err = ctx.Err(); err == nil && !intact[name] {
			err = create(filepath.Join(at, name), wanted)
		}
		if err == nil && wanted.mode.IsDir() && (deep || !intact[name]) {
			err = m.sync(ctx, path.Join(dir, name), deep)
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

// matches trusts size and time. A copy carries its source's time, which any later write replaces, and
// is younger than the last change of its source.
func matches(name string, wanted entry) bool {
	info, err := os.Lstat(name)
	switch {
	case err != nil || !sameKind(info, wanted):
		return false
	case info.IsDir():
		return true
	case info.Mode().IsRegular():
		return info.Mode() == wanted.mode && info.Size() == wanted.size && info.ModTime().Equal(wanted.modified) &&
			(wanted.changed.IsZero() || changeTime(info).After(wanted.changed))
	}
	target, _ := os.Readlink(name)
	return target == wanted.source && (target != tripwire.source || arm(name) == nil)
}

func create(name string, wanted entry) error {
	switch {
	case wanted.mode.IsDir():
		return os.Mkdir(name, 0o755)
	case wanted.source == tripwire.source:
		return errors.Join(os.Symlink(wanted.source, name), arm(name))
	case !wanted.mode.IsRegular():
		_ = os.Symlink(wanted.source, name) // Windows may refuse; only a test that follows the link will mind.
		return nil
	case wanted.source != "" && clone(wanted.source, name):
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
