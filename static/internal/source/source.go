// Package source reads and translates the files of a tree, and finds those that a test depends on.
package source

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"slices"
	"sync"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/run/parallel"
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

// Tree is one side of a comparison. It keeps to what it first read, and is safe for concurrent use.
type Tree struct {
	fsys     fs.FS
	isTest   func(string) bool
	texts    parallel.Memo[string, result[string]]
	files    parallel.Memo[string, result[*syntax.File]]
	entries  parallel.Memo[string, []fs.DirEntry]
	existing parallel.Memo[string, bool]
	imports  parallel.Memo[importIn, *syntax.File]
	resolved parallel.Memo[importIn, string]
	// declared indexes the test files of a folder by the names that they declare.
	declared parallel.Memo[string, map[string]string]
	// assigners does so by the variables that they set.
	assigners parallel.Memo[string, map[string][]string]
	*shared
}

// shared is common to both sides.
type shared struct {
	// access is held while either file system is in use, for the two may be views of one.
	access sync.Mutex
	// parsed lets a file that did not change be translated once.
	parsed parallel.Memo[version, result[*syntax.File]]
	sides  [2]fs.FS
	// helpers says which files hold checks for the tests beside them. access guards it.
	helpers map[string]bool
}

type version struct{ path, text string }

// result is a value, or the reason why there is none.
type result[V any] struct {
	value V
	err   error
}

// Pair returns the two sides of a comparison.
func Pair(before, after fs.FS, isTest func(string) bool) (old, current *Tree) {
	both := &shared{sides: [2]fs.FS{before, after}, helpers: map[string]bool{}}
	return &Tree{fsys: before, isTest: isTest, shared: both}, &Tree{fsys: after, isTest: isTest, shared: both}
}

// Readable reports whether there is a front end for a path.
func Readable(name string) bool {
	_, ok := treesitter.Language(name)
	return ok || language.Of(name) == language.Go
}

// Text returns a file as clean text. A file that is not there is empty.
func (t *Tree) Text(name string) (string, error) {
	r := t.texts.Value(name, func() result[string] {
		text, err := t.load(name)
		return result[string]{text, err}
	})
	return r.value, r.err
}

func (t *Tree) load(name string) (string, error) {
	t.access.Lock()
	defer t.access.Unlock()
	file, err := t.fsys.Open(name)
	if errors.Is(err, fs.ErrNotExist) {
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
	return string(textfile.Decode(data)), nil
}

// Bytes returns a file as it is, whatever its size. What is not a regular file is not there.
func (t *Tree) Bytes(name string) ([]byte, error) {
	t.access.Lock()
	defer t.access.Unlock()
	if info, err := fs.Stat(t.fsys, name); err != nil || !info.Mode().IsRegular() {
		return nil, cmp.Or(err, fs.ErrNotExist)
	}
	return fs.ReadFile(t.fsys, name)
}

// Read translates a file. It returns nil for one that is empty or not there.
func (t *Tree) Read(name string) (*syntax.File, error) {
	r := t.files.Value(name, func() result[*syntax.File] {
		text, err := t.Text(name)
		if text == "" || !Readable(name) {
			return result[*syntax.File]{err: err}
		}
		return t.parsed.Value(version{name, text}, func() result[*syntax.File] {
			translated, err := parse(name, []byte(text))
			if err != nil {
				return result[*syntax.File]{err: SyntaxError{err}}
			}
			return result[*syntax.File]{value: translated}
		})
	})
	return r.value, r.err
}

func parse(name string, text []byte) (*syntax.File, error) {
	if language.Of(name) == language.Go {
		return golang.Parse(name, text)
	}
	return treesitter.Parse(name, text)
}

// helper translates a file that a test depends on. One that cannot be read is as good as not there:
// calls into it then stay as they are written, on both sides.
func (t *Tree) helper(name string) *syntax.File {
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

// FilesUnder lists the files below a folder, nearest first, but for those of dependencies, hidden folders and testdata.
// It looks into no more than mostFolders, and reports whether those were all.
func (t *Tree) FilesUnder(root string, mostFolders int) (names []string, isAll bool) {
	dirs := []string{root}
	for i := 0; i < min(len(dirs), mostFolders); i++ {
		for _, entry := range t.Entries(dirs[i]) {
			if name := join(dirs[i], entry.Name()); !entry.IsDir() {
				names = append(names, name)
			} else if entry.Name()[0] != '.' && !slices.Contains([]string{"node_modules", "vendor", "venv", "site-packages", "testdata"}, entry.Name()) {
				dirs = append(dirs, name)
			}
		}
	}
	return names, len(dirs) <= mostFolders
}

// Entries lists a folder. One that cannot be listed is empty.
func (t *Tree) Entries(dir string) []fs.DirEntry {
	return t.entries.Value(dir, func() []fs.DirEntry {
		t.access.Lock()
		defer t.access.Unlock()
		entries, _ := fs.ReadDir(t.fsys, dir)
		return entries
	})
}

// Exists reports whether there is a file or folder.
func (t *Tree) Exists(name string) bool {
	return t.existing.Value(name, func() bool {
		t.access.Lock()
		defer t.access.Unlock()
		_, err := fs.Stat(t.fsys, name)
		return err == nil
	})
}
