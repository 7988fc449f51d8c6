// Package pytest runs a project's tests with its own pytest.
//
// A process loads the tests once, and forks for each job. A mutant that is reached while they load gets a fork
// from the latest stage before that. Where neither can be had, as on Windows, each job starts Python anew.
package pytest

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/internal/words"
)

// Finder implements runner.Finder.
type Finder struct{}

var (
	// settingsFiles are those in which pytest looks for its settings.
	settingsFiles = []string{"pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"}
	manifests     = append([]string{"setup.py", "requirements.txt", "Pipfile"}, settingsFiles...)
	testFolders   = []string{"tests", "test", "testing", "testdata", "fixtures"}
	// signsOfTests are globs. Tests may lie beside the code, or in its package.
	signsOfTests = []string{"tests", "test", "testing", "conftest.py", "test_*.py", "*_test.py", "*/test_*.py", "*/tests", "src/*/tests"}

	pytestSection = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*\[(tool[.:])?pytest[].]`) })
)

// ProjectOf gives the nearest folder with a manifest and tests of its own. A member of a workspace
// that has none is tested from above, and a manifest among the tests is their data.
func (Finder) ProjectOf(tree fs.FS, dir string) string {
	folders := strings.Split(dir, "/")
	if at := slices.IndexFunc(folders, func(name string) bool { return slices.Contains(testFolders, name) }); at >= 0 {
		dir = path.Join(".", path.Join(folders[:at]...))
	}
	for ; dir != "."; dir = path.Dir(dir) {
		if holdsAny(tree, dir, manifests...) && (configuresPytest(tree, dir) || holdsAny(tree, dir, signsOfTests...)) {
			break
		}
	}
	return dir
}

func holdsAny(tree fs.FS, dir string, globs ...string) bool {
	folder, err := fs.Sub(tree, dir)
	return err == nil && slices.ContainsFunc(globs, func(glob string) bool {
		found, _ := fs.Glob(folder, glob) // The globs are well formed.
		return len(found) > 0
	})
}

func configuresPytest(tree fs.FS, dir string) bool {
	return slices.ContainsFunc(settingsFiles, func(name string) bool {
		content, _ := fs.ReadFile(tree, path.Join(dir, name)) // Most are not there.
		return pytestSection().Match(content)
	})
}

// sourceFolders lists those of a project from which its code may be imported.
func sourceFolders(tree fs.FS, dir string) (folders []string) {
	for _, name := range []string{"src", "lib", "python"} {
		if folder := path.Join(dir, name); holdsAny(tree, folder, "*.py", "*/*.py", "*/*/*.py") && !holdsAny(tree, folder, "__init__.py") {
			folders = append(folders, folder)
		}
	}
	return append(folders, dir)
}

var declaredName = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)(?:^\s*|setup\(\s*)name\s*=\s*["']?([\w.-]+)`) })

// distributionName is the name under which a project is installed, or "".
func distributionName(tree fs.FS, dir string) string {
	for _, manifest := range []string{"pyproject.toml", "setup.cfg", "setup.py"} {
		content, _ := fs.ReadFile(tree, path.Join(dir, manifest)) // Most are not there.
		text := string(content)
		// Other tables have names too.
		for _, table := range []string{"[project]", "[tool.poetry]", "[metadata]", "setup("} {
			if at := strings.Index(text, table); at >= 0 {
				if found := declaredName().FindStringSubmatch(text[at:]); found != nil {
					return normalName(found[1])
				}
			}
		}
	}
	return ""
}

func normalName(distribution string) string {
	return strings.ToLower(strings.NewReplacer("-", "_", ".", "_").Replace(distribution))
}

var address = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` at 0x[0-9a-fA-F]+`) })

// Complaint gives the message of the exception, from a failed test's output or from a traceback.
func (Finder) Complaint(output string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(output), "\n")
	for line := range strings.Lines(output) {
		if message, isMarked := strings.CutPrefix(line, "E   "); isMarked {
			first = message
			break
		}
	}
	return words.Clip(address().ReplaceAllString(strings.TrimSpace(first), ""), 300)
}
