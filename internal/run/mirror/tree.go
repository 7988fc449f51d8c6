// Package mirror keeps scratch copies of a repository, in which tests can do no harm.
package mirror

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Past these sizes, a file or folder that holds no Go test and no testdata is linked, not copied.
const (
	bulkyBytes = 32 << 20
	bulkyFiles = 2000
)

// Tree is the listing of a checkout, from which any number of mirrors can be made.
type Tree struct {
	root    string
	folders map[string]folder
}

// folder maps names to entries. A Tree maps slash paths to folders, the root being ".".
type folder map[string]entry

type entry struct {
	mode     fs.FileMode
	size     int64
	modified time.Time
	// source is the file to copy, or the target of a link. A file without one holds data.
	source string
	data   []byte
	// bulky marks a link that stands in for a part of the checkout.
	bulky bool
}

// weight sums up a folder and all below it.
type weight struct {
	files    int
	bytes    int64
	newest   time.Time
	hasTests bool
}

// Scan lists the checkout at root, which must be an absolute path without symbolic links.
func Scan(root string) (*Tree, error) {
	t := &Tree{root: root, folders: map[string]folder{}}
	if _, err := t.scan(".", root); err != nil {
		return nil, err
	}
	t.addGitFolder()
	return t, nil
}

func (t *Tree) scan(dir, source string) (weight, error) {
	listed, err := os.ReadDir(source)
	if err != nil && (dir == "." || !errors.Is(err, fs.ErrPermission) && !errors.Is(err, fs.ErrNotExist)) {
		return weight{}, err
	}
	entries := folder{}
	t.folders[dir] = entries
	var total weight
	for _, item := range listed {
		info, err := item.Info()
		if err != nil || item.Name() == gitFolder {
			continue // A file that is gone by now needs no copy.
		}
		name, from := path.Join(dir, item.Name()), filepath.Join(source, item.Name())
		found := entry{mode: info.Mode(), size: info.Size(), modified: info.ModTime(), source: from}
		part := weight{1, info.Size(), info.ModTime(), strings.HasSuffix(name, "_test.go") || item.Name() == "testdata"}
		switch {
		case info.IsDir():
			if part, err = t.scan(name, from); err != nil {
				return weight{}, err
			}
		case info.Mode()&fs.ModeSymlink != 0:
			found.source = t.linkTarget(from)
		case !info.Mode().IsRegular():
			continue
		}
		if part.hasTests = part.hasTests || inTestdata(name); part.isBulky() {
			found = entry{mode: fs.ModeSymlink, size: part.bytes + int64(part.files), modified: part.newest, source: from, bulky: true}
		}
		entries[item.Name()] = found
		total.add(part)
	}
	return total, nil
}

func inTestdata(name string) bool { return slices.Contains(strings.Split(name, "/"), "testdata") }

func (w weight) isBulky() bool { return !w.hasTests && (w.files > bulkyFiles || w.bytes > bulkyBytes) }

func (w *weight) add(part weight) {
	w.files += part.files
	w.bytes += part.bytes
	w.hasTests = w.hasTests || part.hasTests
	if part.newest.After(w.newest) {
		w.newest = part.newest
	}
}

// linkTarget makes a link into the checkout relative, so that it stays inside a mirror, and any other absolute.
func (t *Tree) linkTarget(link string) string {
	target, _ := os.Readlink(link)
	if !filepath.IsAbs(target) {
		target = filepath.Join(filepath.Dir(link), target)
	}
	if inside, err := filepath.Rel(t.root, target); err == nil && filepath.IsLocal(inside) {
		target, _ = filepath.Rel(filepath.Dir(link), target)
	}
	return target
}

// Files lists the regular files of the checkout as sorted slash paths.
func (t *Tree) Files() []string {
	var files []string
	for dir, entries := range t.folders {
		for name, e := range entries {
			if !inGitFolder(dir) && (e.mode.IsRegular() || e.bulky && t.folders[path.Join(dir, name)] == nil) {
				files = append(files, path.Join(dir, name))
			}
		}
	}
	slices.Sort(files)
	return files
}

// edited returns the folders with files replaced, added or (nil) deleted.
func (t *Tree) edited(edits map[string][]byte) map[string]folder {
	if len(edits) == 0 {
		return t.folders
	}
	folders := maps.Clone(t.folders)
	for name, data := range edits {
		dir := path.Dir(name)
		if data != nil {
			put(folders, name, fileOf(data, folders[dir][path.Base(name)].mode))
			continue
		}
		// Git knows no empty folders, so one that loses its last file goes too.
		for ; name != "." && len(folders[name]) == 0; name = path.Dir(name) {
			entries := maps.Clone(folders[path.Dir(name)])
			delete(entries, path.Base(name))
			folders[path.Dir(name)] = entries
		}
	}
	return folders
}

// put sets an entry, and makes real folders above it, without writing to a folder that others share.
func put(folders map[string]folder, name string, e entry) {
	dir := path.Dir(name)
	entries := folder{}
	maps.Copy(entries, folders[dir])
	entries[path.Base(name)] = e
	folders[dir] = entries
	if dir != "." && !folders[path.Dir(dir)][path.Base(dir)].mode.IsDir() {
		put(folders, dir, entry{mode: fs.ModeDir})
	}
}
