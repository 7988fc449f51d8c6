package source

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/static/internal/syntax"
)

type files = map[string]string

func fsOf(texts files) fstest.MapFS {
	tree := fstest.MapFS{}
	for name, text := range texts {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return tree
}

func isTest(name string) bool {
	return strings.Contains(name, "_test.") || strings.Contains(name, "Test.")
}

func treeOf(texts files) *Tree {
	_, tree := Pair(fsOf(texts), fsOf(texts), isTest)
	return tree
}

// treeWith makes a tree of files whose content does not matter.
func treeWith(names ...string) *Tree {
	texts := files{}
	for _, name := range names {
		texts[name] = "\n"
	}
	return treeOf(texts)
}

func read(t *testing.T, tree *Tree, name string) *syntax.File {
	t.Helper()
	file, err := tree.Read(name)
	if file == nil {
		t.Fatalf("read %s: %v", name, err)
	}
	return file
}

func pathOf(file *syntax.File) string {
	if file == nil {
		return ""
	}
	return file.Path
}

func TestRead(t *testing.T) {
	tree := treeOf(files{"a.py": "\ufeffa\r\n", "a.go": "package a", "empty.py": "", "notes.txt": "a", "dir.py/a": "a", "half.ipynb": "{"})
	if file := read(t, tree, "a.py"); file.Source != "a\n" || file.Language != language.Python || file.Path != "a.py" {
		t.Errorf("got %+v", file)
	}
	if got := read(t, tree, "a.go").Language; got != language.Go {
		t.Errorf("a.go is in %s", got)
	}
	for _, name := range []string{"empty.py", "notes.txt", "dir.py", "missing.py"} {
		if file, err := tree.Read(name); file != nil || err != nil {
			t.Errorf("%s: got %v, %v", name, file, err)
		}
	}
	for range 2 {
		if file, err := tree.Read("half.ipynb"); file != nil || !errors.As(err, new(SyntaxError)) {
			t.Errorf("half a notebook: got %v, %v", file, err)
		}
	}
}

func TestSizeLimit(t *testing.T) {
	most := strings.Repeat("a", MaxSize)
	tree := treeOf(files{"most": most, "more.py": most + "a"})
	if text, err := tree.Text("most"); text != most || err != nil {
		t.Errorf("at the limit: got %d bytes, %v", len(text), err)
	}
	if _, err := tree.Read("more.py"); err != (SyntaxError{ErrTooLarge}) { //nolint:errorlint // It wraps nothing.
		t.Errorf("past the limit: got %v", err)
	}
}

// faultyFS fails to do with a file what the file's name says.
type faultyFS struct{ fstest.MapFS }

type faultyFile struct {
	fs.File
	name string
}

func (f faultyFS) Open(name string) (fs.File, error) {
	if name == "open" {
		return nil, fs.ErrPermission
	}
	file, err := f.MapFS.Open(name)
	return faultyFile{file, name}, err
}

func (f faultyFile) Stat() (fs.FileInfo, error) {
	if f.name == "stat" {
		return nil, fs.ErrPermission
	}
	return f.File.Stat()
}

func (faultyFile) Read([]byte) (int, error) { return 0, fs.ErrPermission }

func TestAFileThatCannotBeReadIsNotTakenForEmpty(t *testing.T) {
	faulty := faultyFS{fsOf(files{"stat": "", "read": "a"})}
	tree, _ := Pair(faulty, faulty, isTest)
	for _, name := range []string{"open", "stat", "read"} {
		if _, err := tree.Read(name); !errors.Is(err, fs.ErrPermission) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTheSidesShareTheTranslationOfAFileThatDidNotChange(t *testing.T) {
	old, current := Pair(fsOf(files{"a.py": "a", "b.py": "a"}), fsOf(files{"a.py": "a", "b.py": "b"}), isTest)
	if read(t, old, "a.py") != read(t, current, "a.py") {
		t.Error("it was translated twice")
	}
	if was, is := read(t, old, "b.py"), read(t, current, "b.py"); was.Source != "a" || is.Source != "b" || was.Path != "b.py" {
		t.Errorf("the file that changed is %s, and reads %q and then %q", was.Path, was.Source, is.Source)
	}
}

func TestATreeKeepsToWhatItFirstRead(t *testing.T) {
	disk := fsOf(files{"a": "first"})
	tree, _ := Pair(disk, disk, isTest)
	for range 2 {
		a, _ := tree.Text("a")
		if b, _ := tree.Text("b"); a != "first" || b != "" {
			t.Errorf("got %q and %q", a, b)
		}
		disk["a"], disk["b"] = &fstest.MapFile{Data: []byte("second")}, &fstest.MapFile{Data: []byte("second")}
	}
}

func TestSiblingsAreFiles(t *testing.T) {
	if got := treeWith("d/a", "d/b", "d/e/c", "f").Siblings("d"); !slices.Equal(got, []string{"d/a", "d/b"}) {
		t.Errorf("got %q", got)
	}
}
