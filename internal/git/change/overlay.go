package change

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/git/listfs"
)

// Overlay returns base with the edits laid over it, by slash-separated path. Nil content deletes a
// file; an empty file is an empty, non-nil slice.
func Overlay(base fs.FS, edits map[string][]byte) fs.FS {
	return overlay{base, edits, listfs.New(func() (map[string]listfs.File, error) {
		files := map[string]listfs.File{}
		for name, content := range edits {
			if content != nil {
				files[name] = listfs.File{Mode: 0o644, Read: func() ([]byte, error) { return content, nil }}
			}
		}
		return files, nil
	})}
}

type overlay struct {
	base    fs.FS
	edits   map[string][]byte
	written fs.FS
}

func (o overlay) Open(name string) (fs.File, error) {
	if _, edited := o.edits[name]; edited {
		return o.written.Open(name)
	}
	if !o.editsUnder(name) {
		return o.base.Open(name)
	}
	return mergeFolders(name, o.written, o.base, func(name string) bool {
		_, edited := o.edits[name]
		return edited
	})
}

// mergeFolders opens a folder with its entries in top, and those in base that are not hidden.
func mergeFolders(name string, top, base fs.FS, hidden func(name string) bool) (fs.File, error) {
	entries, topErr := fs.ReadDir(top, name)
	kept, err := fs.ReadDir(base, name)
	if err != nil && topErr != nil {
		return nil, err
	}
	for _, entry := range kept {
		if !hidden(path.Join(name, entry.Name())) {
			entries = append(entries, entry)
		}
	}
	slices.SortStableFunc(entries, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	entries = slices.CompactFunc(entries, func(a, b fs.DirEntry) bool { return a.Name() == b.Name() })
	return listfs.Folder(path.Base(name), entries), nil
}

func (o overlay) editsUnder(dir string) bool {
	for name := range o.edits {
		if dir == "." || strings.HasPrefix(name, dir+"/") {
			return true
		}
	}
	return false
}
