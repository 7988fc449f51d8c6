// Package source reads and translates the files of a tree, and finds those that a test leans on.
package source

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/textfile"
	"github.com/guardian/guardian/static/internal/golang"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/treesitter"
)

// MaxSize is the size in bytes of the largest file that is read.
const MaxSize = 4 << 20

// ErrTooLarge is the answer to a file past MaxSize.
var ErrTooLarge = fmt.Errorf("it is larger than the limit of %d MiB", MaxSize>>20)

// SyntaxError says that a file was read, but could not be translated.
type SyntaxError struct{ error }

// File is a translated file.
type File struct {
	Path   string
	Syntax *syntax.File
}

// Tree is one side of a comparison.
type Tree struct {
	fsys     fs.FS
	isTest   func(string) bool
	texts    map[string]string
	files    map[string]*File
	packages map[string]map[string]string
	listings map[string][]string
	*shared
}

// shared is common to both sides, which may be used side by side.
type shared struct {
	// access is held while either file system is in use, for the two may be views of one.
	access sync.Mutex
	// parsed maps a version to its translation, so that a file that did not change is translated once.
	parsed sync.Map
	sides  [2]fs.FS
	// helpers says which files hold checks for the tests beside them. access guards it.
	helpers map[string]bool
}

type version struct{ path, text string }

// Pair returns the two sides of a comparison.
func Pair(before, after fs.FS, isTest func(string) bool) (old, current *Tree) {
	both := &shared{sides: [2]fs.FS{before, after}, helpers: map[string]bool{}}
	tree := func(fsys fs.FS) *Tree {
		return &Tree{
			fsys: fsys, isTest: isTest, shared: both,
			texts: map[string]string{}, files: map[string]*File{}, packages: map[string]map[string]string{}, listings: map[string][]string{},
		}
	}
	return tree(before), tree(after)
}

// Readable reports whether there is a front end for a path.
func Readable(name string) bool {
	_, ok := treesitter.Language(name)
	return ok || language.Of(name) == language.Go
}

// Text returns a file as clean text. A file that is not there is empty.
func (t *Tree) Text(name string) (string, error) {
	if text, ok := t.texts[name]; ok {
		return text, nil
	}
	t.access.Lock()
	defer t.access.Unlock()
	file, err := t.fsys.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
		t.texts[name] = ""
		return "", nil
	}
	if err != nil {
		return "", err
	}
	defer func() { _ = file.Close() }()
	if info, err := file.Stat(); err != nil || info.IsDir() {
		return "", err
	}
	data, err := io.ReadAll(io.LimitReader(file, MaxSize+1))
	if err != nil {
		return "", err
	}
	if len(data) > MaxSize {
		return "", SyntaxError{ErrTooLarge}
	}
	t.texts[name] = string(textfile.Decode(data))
	return t.texts[name], nil
}

// Read translates a file. It returns nil for one that is empty or not there.
func (t *Tree) Read(name string) (*File, error) {
	if file, ok := t.files[name]; ok {
		return file, nil
	}
	text, err := t.Text(name)
	if text == "" || !Readable(name) {
		return nil, err
	}
	translate, _ := t.parsed.LoadOrStore(version{name, text}, sync.OnceValues(func() (*File, error) {
		translated, err := parse(name, []byte(text))
		if err != nil {
			return nil, SyntaxError{err}
		}
		return &File{name, translated}, nil
	}))
	file, err := translate.(func() (*File, error))()
	if err == nil {
		t.files[name] = file
	}
	return file, err
}

func parse(name string, text []byte) (*syntax.File, error) {
	if language.Of(name) == language.Go {
		return golang.Parse(name, text)
	}
	return treesitter.Parse(name, text)
}

// helper translates a file that a test leans on. One that cannot be read is as good as not there:
// calls into it then stay as they are written, on both sides.
func (t *Tree) helper(name string) *File {
	file, _ := t.Read(name)
	return file
}

// Siblings lists the files in a folder.
func (t *Tree) Siblings(dir string) []string {
	var names []string
	for _, entry := range t.Entries(dir) {
		if !entry.IsDir() {
			names = append(names, join(dir, entry.Name()))
		}
	}
	return names
}

// Entries lists a folder. One that cannot be listed is empty.
func (t *Tree) Entries(dir string) []fs.DirEntry {
	t.access.Lock()
	defer t.access.Unlock()
	entries, _ := fs.ReadDir(t.fsys, dir)
	return entries
}

func (t *Tree) exists(name string) bool {
	t.access.Lock()
	defer t.access.Unlock()
	_, err := fs.Stat(t.fsys, name)
	return err == nil
}
