package runconfig

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/guardian/guardian/internal/textfile"
	"github.com/guardian/guardian/static/internal/memo"
)

// maxBytes is far above any configuration that people write.
const maxBytes = 2 << 20

// tree is one side of the change. Each file is read and parsed at most once.
type tree struct {
	fs.FS
	texts     memo.Map[string, string]
	folders   map[string][]fs.DirEntry
	documents memo.Map[string, node]
	suites    memo.Map[string, []suite]
	conftests memo.Map[string, *evaluator]
	defined   memo.Map[string, []definition]
	taskLists memo.Map[string, []task]
	// broken holds the files that did not parse.
	broken map[string]bool
	// err is the first failure to read a file that exists.
	err error
}

func newTree(files fs.FS) *tree {
	return &tree{FS: files, folders: map[string][]fs.DirEntry{}, broken: map[string]bool{}}
}

func (t *tree) has(name string) bool {
	_, err := fs.Stat(t.FS, name)
	return err == nil
}

// text is empty for what is not a regular file.
func (t *tree) text(name string) string {
	return t.texts.Get(name, func() string {
		if info, err := fs.Stat(t.FS, name); err != nil || !info.Mode().IsRegular() {
			return ""
		}
		data, err := fs.ReadFile(t.FS, name)
		t.fail(err)
		return string(textfile.Decode(data))
	})
}

// source is the text of a file that is about to be parsed.
func (t *tree) source(name string) string {
	text := t.text(name)
	if len(text) > maxBytes {
		t.fail(fmt.Errorf("%s is larger than the limit of %d MiB for a test run's configuration; split it", name, maxBytes>>20))
		return ""
	}
	return text
}

func (t *tree) fail(err error) {
	if t.err == nil && !errors.Is(err, fs.ErrNotExist) {
		t.err = err
	}
}

// ReadDir lists each folder once.
func (t *tree) ReadDir(dir string) ([]fs.DirEntry, error) {
	if entries, known := t.folders[dir]; known {
		return entries, nil
	}
	entries, err := fs.ReadDir(t.FS, dir)
	if err == nil {
		t.folders[dir] = entries
	}
	return entries, err
}

// names lists the files of a folder.
func (t *tree) names(dir string) []string {
	entries, _ := t.ReadDir(dir) // A folder that is absent on this side holds nothing.
	var names []string
	for _, entry := range entries {
		if !entry.IsDir() {
			names = append(names, entry.Name())
		}
	}
	return names
}

// first returns the first of some files of a folder that exists.
func (t *tree) first(dir string, names ...string) string {
	for _, name := range names {
		if file := path.Join(dir, name); t.has(file) {
			return file
		}
	}
	return ""
}

func (c *comparison) isBroken(name string) bool { return c.before.broken[name] || c.after.broken[name] }

// isAside is true of folders whose tests are not the project's own suite: dependencies, build
// output, samples and the input of other tests.
func isAside(dir string) bool {
	return slices.ContainsFunc(strings.Split(dir, "/"), func(name string) bool {
		switch name {
		case "node_modules", "bower_components", "vendor", "third_party", "site-packages", "venv", "__pycache__",
			"dist", "build", "out", "target", "coverage", "tmp",
			"examples", "samples", "docs", "doc", "bench", "benchmark", "benchmarks", "template", "playground",
			"testdata", "fixtures", "__fixtures__":
			return true
		case ".", ".github", ".ci":
			return false
		}
		return strings.HasPrefix(name, ".")
	})
}

type testSet struct {
	runner *runner
	dir    string
}

// keptTests lists the test files of a runner, under a folder, that both trees hold. Only these can
// be lost through configuration.
func (c *comparison) keptTests(r *runner, dir string) []string {
	if c.tests == nil {
		c.tests = c.listTests()
	}
	return slices.Clone(c.testsOf.Get(testSet{r, dir}, func() (files []string) {
		for _, ext := range r.extensions {
			for _, name := range c.tests[ext] {
				if _, inside := below(dir, name); inside {
					files = append(files, name)
				}
			}
		}
		slices.Sort(files)
		return files
	}))
}

func (c *comparison) listTests() map[string][]string {
	byExtension := map[string][]string{}
	ignored := strings.Fields(c.after.text(".gitignore"))
	changed := map[string]bool{}
	for _, name := range c.changed {
		changed[name] = true
	}
	c.after.fail(fs.WalkDir(c.after, ".", func(name string, entry fs.DirEntry, err error) error {
		switch ext := path.Ext(name); {
		case name == ".":
			return err
		case err != nil:
			return fs.SkipDir // No runner gets into it either.
		case entry.IsDir() && (isAside(name) || isIgnored(ignored, name)):
			return fs.SkipDir
		case !entry.IsDir() && (ext == ".rs" || c.isTest(name)) && (!changed[name] || c.before.has(name)):
			byExtension[ext] = append(byExtension[ext], name)
		}
		return nil
	}))
	return byExtension
}

// isIgnored spots build output by the plain entries of .gitignore; a tree on disk holds it too.
func isIgnored(entries []string, dir string) bool {
	return slices.ContainsFunc(entries, func(entry string) bool {
		entry = strings.TrimSuffix(entry, "/")
		return entry == path.Base(dir) || strings.Contains(entry, "/") && doublestar.MatchUnvalidated(strings.TrimPrefix(entry, "/"), dir)
	})
}

// below returns a path as seen from a folder that holds it.
func below(dir, name string) (string, bool) {
	if dir == "." {
		return name, true
	}
	return strings.CutPrefix(name, dir+"/")
}
