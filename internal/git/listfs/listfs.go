// Package listfs makes an fs.FS from a flat list of files whose content is read on demand.
package listfs

import (
	"bytes"
	"io"
	"io/fs"
	"maps"
	"path"
	"slices"
	"sync"
	"time"
)

// File is one entry of the list.
type File struct {
	Mode fs.FileMode
	Read func() ([]byte, error)
}

// New returns the tree of the files that list gives by slash-separated path. It calls list once, at first use.
func New(list func() (map[string]File, error)) fs.FS {
	return tree{sync.OnceValues(func() (*node, error) {
		files, err := list()
		root := &node{name: ".", children: map[string]*node{}}
		folders := map[string]*node{".": root}
		for name, file := range files {
			folderAt(folders, path.Dir(name)).children[path.Base(name)] = &node{name: path.Base(name), file: file}
		}
		return root, err
	})}
}

func folderAt(folders map[string]*node, dir string) *node {
	if folders[dir] == nil {
		folders[dir] = &node{name: path.Base(dir), children: map[string]*node{}}
		folderAt(folders, path.Dir(dir)).children[path.Base(dir)] = folders[dir]
	}
	return folders[dir]
}

type tree struct{ root func() (*node, error) }

func (t tree) Open(name string) (fs.File, error) {
	opened, err := t.open(name)
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return opened, nil
}

func (t tree) open(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, fs.ErrInvalid
	}
	root, err := t.root()
	if err != nil {
		return nil, err
	}
	found := root.find(name)
	switch {
	case found == nil:
		return nil, fs.ErrNotExist
	case found.IsDir():
		return Folder(found.name, found.entries()), nil
	}
	content, err := found.file.Read()
	return &openFile{bytes.NewReader(content), info{found.name, found.file.Mode, int64(len(content))}}, err
}

// node is a file, or a folder when it has children. It serves as its own fs.DirEntry.
type node struct {
	name     string
	file     File
	children map[string]*node
}

func (n *node) find(name string) *node {
	if name == "." {
		return n
	}
	if parent := n.find(path.Dir(name)); parent != nil {
		return parent.children[path.Base(name)]
	}
	return nil
}

func (n *node) entries() []fs.DirEntry {
	var entries []fs.DirEntry
	for _, name := range slices.Sorted(maps.Keys(n.children)) {
		entries = append(entries, n.children[name])
	}
	return entries
}

func (n *node) Name() string { return n.name }
func (n *node) IsDir() bool  { return n.children != nil }

func (n *node) Type() fs.FileMode {
	if n.IsDir() {
		return fs.ModeDir
	}
	return n.file.Mode.Type()
}

func (n *node) Info() (fs.FileInfo, error) {
	if n.IsDir() {
		return info{name: n.name, mode: folderMode}, nil
	}
	content, err := n.file.Read()
	return info{n.name, n.file.Mode, int64(len(content))}, err
}

const folderMode = fs.ModeDir | 0o755

type info struct {
	name string
	mode fs.FileMode
	size int64
}

func (i info) Name() string       { return i.name }
func (i info) Size() int64        { return i.size }
func (i info) Mode() fs.FileMode  { return i.mode }
func (i info) ModTime() time.Time { return time.Time{} }
func (i info) IsDir() bool        { return i.mode.IsDir() }
func (i info) Sys() any           { return nil }

type openFile struct {
	*bytes.Reader
	info info
}

func (f *openFile) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *openFile) Close() error               { return nil }

// Folder returns an open folder that holds the entries.
func Folder(name string, entries []fs.DirEntry) fs.ReadDirFile {
	return &openFolder{info{name: name, mode: folderMode}, entries}
}

type openFolder struct {
	info   info
	unread []fs.DirEntry
}

func (f *openFolder) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *openFolder) Close() error               { return nil }

func (f *openFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.info.name, Err: fs.ErrInvalid}
}

func (f *openFolder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.unread) {
		n = len(f.unread)
	}
	batch := f.unread[:n]
	f.unread = f.unread[n:]
	return batch, nil
}
