package testrun

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/textfile"
)

// ecosystem is a kind of project that has one usual way to run its tests.
type ecosystem struct {
	manifests []string
	languages []language.Language
	// command returns false where the project has nothing to run.
	command func(context.Context, project) (Command, bool)
}

var ecosystems = []ecosystem{
	{[]string{"go.mod"}, []language.Language{language.Go}, goTest},
	{[]string{"Cargo.toml"}, []language.Language{language.Rust}, always("cargo", "test")},
	{[]string{"package.json"}, []language.Language{language.JavaScript, language.TypeScript}, always("npm", "test")},
	{
		[]string{"pyproject.toml", "pytest.ini", "setup.py", "setup.cfg", "tox.ini", "requirements.txt", "Pipfile"},
		[]language.Language{language.Python, language.Notebook}, pytest,
	},
	{[]string{"Package.swift"}, []language.Language{language.Swift}, always("swift", "test")},
}

// project is a folder with a manifest, and the changed files that belong to it, by path from root.
type project struct {
	root, dir string
	kind      *ecosystem
	changed   []string
}

func (p project) file(name string) string { return filepath.Join(p.root, p.dir, name) }

func (p project) has(name string) bool {
	_, err := os.Stat(p.file(name))
	return err == nil
}

func (p project) command(args ...string) Command {
	return Command{root: p.root, dir: p.dir, args: args}
}

// Detect returns a command for each manifest that is nearest to one of the changed files, which
// are paths from root.
func Detect(ctx context.Context, root string, changed []string) []Command {
	var projects []project
	for _, file := range changed {
		for _, found := range nearest(root, file) {
			at := slices.IndexFunc(projects, func(p project) bool { return p.dir == found.dir && p.kind == found.kind })
			if at < 0 {
				at, projects = len(projects), append(projects, found)
			}
			projects[at].changed = append(projects[at].changed, file)
		}
	}
	var commands []Command
	for _, p := range projects {
		if command, ok := p.kind.command(ctx, p); ok {
			commands = append(commands, command)
		}
	}
	return commands
}

// nearest lets the file's name choose among the manifests of one folder. Manifests among test data
// are input, not projects.
func nearest(root, file string) []project {
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		var all, fitting []project
		for i := range ecosystems {
			p := project{root: root, dir: dir, kind: &ecosystems[i]}
			if isTestData(dir) || !slices.ContainsFunc(p.kind.manifests, p.offersTests) {
				continue
			}
			all = append(all, p)
			if slices.Contains(p.kind.languages, language.Of(file)) || slices.Contains(p.kind.manifests, path.Base(file)) {
				fitting = append(fitting, p)
			}
		}
		if len(fitting) > 0 {
			return fitting
		}
		if len(all) > 0 || dir == "." {
			return all
		}
	}
}

// offersTests passes over a package of a JavaScript workspace that leaves testing to its root.
func (p project) offersTests(manifest string) bool {
	if manifest != "package.json" {
		return p.has(manifest)
	}
	var content struct{ Scripts struct{ Test string } }
	data, err := os.ReadFile(p.file(manifest))
	if err == nil && json.Unmarshal(textfile.Decode(data), &content) != nil {
		return true // npm will say what is wrong with it.
	}
	return content.Scripts.Test != "" && !strings.Contains(content.Scripts.Test, "no test specified")
}

func always(args ...string) func(context.Context, project) (Command, bool) {
	return func(_ context.Context, p project) (Command, bool) { return p.command(args...), true }
}

// pytest prefers the project's own virtual environment, which the host's PATH rarely has.
func pytest(_ context.Context, p project) (Command, bool) {
	command := p.command("pytest")
	command.nothingToRun = 5
	for _, dir := range []string{p.dir, "."} {
		for _, bin := range []string{".venv/bin", "venv/bin", ".venv/Scripts", "venv/Scripts"} {
			if program, err := exec.LookPath(filepath.Join(p.root, dir, bin, "pytest")); err == nil {
				command.args = []string{program}
				return command, true
			}
		}
	}
	return command, true
}
