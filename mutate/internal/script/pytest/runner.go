package pytest

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/guardian/guardian/internal/run/workspace"
	"github.com/guardian/guardian/internal/secret"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/script/runner"
)

// The oldest versions that the shim works with.
var (
	oldestPython = []int{3, 8}
	oldestPytest = []int{7, 0}
)

type pytestRunner struct {
	runner.Project
	// python is the interpreter. If poetry is set, it is asked first.
	python, poetry string

	// Open sets the rest. installed lists the folders of the libraries, and sources those of the repository's code.
	installed, sources []string
	// hasInstalledCopy is set if some of that code may be among the libraries too.
	hasInstalledCopy bool
	// loading is the longest time that the tests have taken to load.
	loading atomic.Int64
	// switchesMutants is set once a job has turned one on.
	switchesMutants atomic.Bool
	// standAlone tells, for a choice of tests, whether they pass with no other test file loaded.
	standAlone sync.Map
}

func (*pytestRunner) Command() string { return "pytest" }

func (r *pytestRunner) folder() string { return filepath.Join(r.Root, filepath.FromSlash(r.Dir)) }

// environment is what probe.py says.
type environment struct {
	Python, Version string
	// Packages lists the folders that packages are installed in. Installed adds the standard library.
	Packages, Installed []string
}

func (r *pytestRunner) Open(ctx context.Context, w *workspace.Workspace) (backend.Settings, error) {
	if r.poetry != "" {
		if r.python = cmp.Or(r.poetrysPython(ctx, w), r.python); r.python == "" {
			return backend.Settings{}, cmp.Or(ctx.Err(), error(&runner.Missing{Why: "Poetry has not made the project's environment", Remedy: "Run `poetry install`."}))
		}
	}
	shown := strings.TrimPrefix(r.python, r.Root+string(filepath.Separator))
	var env environment
	said, err := r.ask(ctx, w, r.python, "-B", "-c", probe)
	if err != nil || json.Unmarshal([]byte(said), &env) != nil {
		return backend.Settings{}, cmp.Or(ctx.Err(), error(&runner.Missing{Why: shown + " does not run: " + secret.Mask(said), Remedy: installRemedy}))
	}
	versions := distributions(env.Packages)
	switch version, isThere := versions["pytest"]; {
	case isOlder(env.Version, oldestPython):
		return backend.Settings{}, &runner.Missing{Why: shown + " is older than Python 3.8", Remedy: "Use a newer Python."}
	case !isThere:
		return backend.Settings{}, &runner.Missing{Why: "pytest is not installed for " + shown, Remedy: installRemedy}
	case isOlder(version, oldestPytest):
		return backend.Settings{}, &runner.Missing{Why: "pytest " + version + " is older than 7.0", Remedy: "Upgrade pytest."}
	}
	others := r.installedProjects(env.Packages)
	_, isInstalled := versions[distributionName(r.Tree, r.Dir)]
	r.python, r.installed, r.hasInstalledCopy = env.Python, env.Installed, isInstalled || len(others) > 0
	for _, dir := range append([]string{r.Dir}, others...) {
		r.sources = append(r.sources, sourceFolders(r.Tree, dir)...)
	}
	return backend.Settings{Key: r.key(env.Version, versions), Foreign: env.Installed}, nil
}

// distributions gives the version of each that is installed. Of two, the first is the one in use.
func distributions(folders []string) map[string]string {
	versions := map[string]string{}
	for _, folder := range slices.Backward(folders) {
		entries, _ := os.ReadDir(folder) // Python passes over it too.
		for _, entry := range entries {
			if kind := path.Ext(entry.Name()); kind == ".dist-info" || kind == ".egg-info" || kind == ".egg-link" {
				name, version, _ := strings.Cut(strings.TrimSuffix(entry.Name(), kind), "-")
				versions[normalName(name)] = version
			}
		}
	}
	return versions
}

// installedProjects lists the folders of the repository that packages were copied from, as PEP 610 records it.
func (r *pytestRunner) installedProjects(folders []string) (dirs []string) {
	for _, folder := range folders {
		records, _ := fs.Glob(os.DirFS(folder), "*.dist-info/direct_url.json") // The glob is well formed.
		for _, name := range records {
			var record struct {
				URL string
				Dir *struct{ Editable bool } `json:"dir_info"`
			}
			content, _ := os.ReadFile(filepath.Join(folder, name)) // What cannot be read names no folder.
			if json.Unmarshal(content, &record) != nil || record.Dir == nil || record.Dir.Editable {
				continue
			}
			address, _ := url.PathUnescape(record.URL)
			if _, dir, isInside := strings.Cut(address+"/", filepath.ToSlash(r.Root)+"/"); isInside {
				dirs = append(dirs, path.Clean(dir))
			}
		}
	}
	return dirs
}

// isOlder is false of a version that cannot be read.
func isOlder(version string, than []int) bool {
	numbers := make([]int, 2)
	_, err := fmt.Sscanf(version, "%d.%d", &numbers[0], &numbers[1])
	return err == nil && slices.Compare(numbers, than) < 0
}

// key holds what Python and pytest read before the shim can log it.
func (r *pytestRunner) key(python string, versions map[string]string) string {
	parts := []string{python, fmt.Sprint(versions), fmt.Sprintf("%q", r.Args)}
	for _, variable := range slices.Sorted(slices.Values(os.Environ())) {
		if slices.ContainsFunc([]string{"PYTHON", "PYTEST_", "LANG=", "LC_", "TZ="}, func(start string) bool { return strings.HasPrefix(variable, start) }) {
			parts = append(parts, strings.ReplaceAll(variable, r.Root, "ROOT"))
		}
	}
	for dir := r.Dir; ; dir = path.Dir(dir) {
		for _, name := range settingsFiles {
			if content, err := fs.ReadFile(r.Tree, path.Join(dir, name)); err == nil {
				parts = append(parts, path.Join(dir, name), string(content))
			}
		}
		if dir == "." {
			return strings.Join(parts, "\x00")
		}
	}
}
