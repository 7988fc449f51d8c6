package script

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/script/code"
	"github.com/guardian/guardian/mutate/internal/script/runner"
)

// project is a folder from which tests are run, with the files that are in no other below it.
type project struct{ code, tests []string }

func (b *scriptBackend) findProjects() map[string]*project {
	projects := map[string]*project{}
	for _, name := range slices.Sorted(slices.Values(b.Files)) {
		content, isEdited := b.Edits[name]
		if isEdited && content == nil || !b.IsCode(name) && !b.IsTest(name) {
			continue
		}
		dir := b.PackageOf(name)
		if projects[dir] == nil {
			projects[dir] = &project{}
		}
		if p := projects[dir]; b.IsTest(name) {
			p.tests = append(p.tests, name)
		} else {
			p.code = append(p.code, name)
		}
	}
	return projects
}

func (b *scriptBackend) project(dir string) project {
	if p := b.projects()[dir]; p != nil {
		return *p
	}
	return project{}
}

// IsTest tells the helpers in a folder of fixtures from the samples there, by whether they are imported.
func (b *scriptBackend) IsTest(file string) bool {
	return b.Language.IsTest(file) || b.isOwn(file) && isFixture(file) && !strings.Contains(file, "test.") && b.importedFixtures()[code.Stem(file)]
}

func (b *scriptBackend) findImportedFixtures() map[string]bool {
	stems := map[string]bool{}
	for _, name := range b.Files {
		if !b.Language.IsTest(name) && (!b.isOwn(name) || !isFixture(name) || code.Stem(name) != path.Base(path.Dir(name))) {
			continue
		}
		for line := range strings.Lines(string(b.file(name).Source)) {
			if strings.Contains(line, "import ") || strings.Contains(line, "from ") || strings.Contains(line, "require(") || strings.Contains(line, "fixtures.") {
				for word := range strings.FieldsFuncSeq(line, func(r rune) bool { return !code.IsOfName(r) && r != '-' }) {
					stems[word] = true
				}
			}
		}
	}
	return stems
}

func (b *scriptBackend) IsSource(file string) bool {
	return b.isOwn(file) || slices.Contains([]string{"package.json", "pyproject.toml", "setup.cfg", "tox.ini", "pytest.ini"}, path.Base(file))
}

func (b *scriptBackend) Packages() []string { return slices.Sorted(maps.Keys(b.projects())) }

func (b *scriptBackend) PackageOf(file string) string {
	dir, _ := b.homes.Get(path.Dir(file), func() (string, error) { return b.finder.ProjectOf(b.Tree, path.Dir(file)), nil })
	return dir
}

func (b *scriptBackend) CodeOf(dir string) []string { return slices.Clone(b.project(dir).code) }

// ChangedTests leaves the data in a folder without tests of this language to another.
func (b *scriptBackend) ChangedTests() map[string][]string {
	changed := map[string][]string{}
	for _, name := range b.Changed {
		home := name
		if !b.IsTest(name) {
			owner := ownerOf(name)
			home = path.Join(owner, "_")
			if !b.IsData(name) || !slices.ContainsFunc(b.project(b.PackageOf(home)).tests, func(test string) bool { return within(owner, test) }) {
				continue
			}
		}
		changed[b.PackageOf(home)] = append(changed[b.PackageOf(home)], name)
	}
	return changed
}

// Select takes a folder for all that lies below it.
func (b *scriptBackend) Select(from string, patterns []string) (func(file string) bool, error) {
	var places []string
	for _, pattern := range patterns {
		place := path.Join(from, strings.TrimSuffix(pattern, "..."))
		if !slices.ContainsFunc(b.Files, func(name string) bool { return b.isOwn(name) && within(place, name) }) {
			return nil, fmt.Errorf("%q matches no code of this repository; name a folder or a file", pattern)
		}
		places = append(places, place)
	}
	return func(file string) bool {
		return places == nil || slices.ContainsFunc(places, func(place string) bool { return within(place, file) })
	}, nil
}

func (b *scriptBackend) IsUsable(dir string) bool { return b.missing(dir) == nil }

// missing says why a project's tests cannot be run, or is nil. Any other failure of its runner is left to Open.
func (b *scriptBackend) missing(dir string) *runner.Missing {
	if len(b.project(dir).tests) == 0 && !slices.ContainsFunc(b.Changed, func(name string) bool { return b.IsTest(name) && b.PackageOf(name) == dir }) {
		return &runner.Missing{Why: "its project has no tests", Remedy: "Add tests, or list the file under " + string(b.family) + ".mutation.exclude."}
	}
	_, err := b.runner(context.Background(), dir)
	missing, _ := errors.AsType[*runner.Missing](err)
	return missing
}

func (b *scriptBackend) LeftOut(file backend.File) (why, remedy string) {
	if !b.isOwn(file.Path) || code.IsGenerated(file.Source) {
		return "", ""
	}
	if missing := b.missing(b.PackageOf(file.Path)); missing != nil {
		return missing.Why, missing.Remedy
	}
	if b.IsCode(file.Path) {
		return "Guardian cannot parse it", "If a file has no syntax error, its syntax is newer than Guardian's grammar: review its tests by eye."
	}
	return "", ""
}

func (*scriptBackend) Prepare(context.Context, []string, backend.Files) error { return nil }

func (b *scriptBackend) List(ctx context.Context, dirs []string) (listed []backend.Package, err error) {
	for _, dir := range dirs {
		p, err := b.ListWith(ctx, dir, nil)
		if err != nil {
			return nil, err
		}
		listed = append(listed, p)
	}
	return listed, nil
}

// ListWith gives a project whose runner is missing no tests, since others may yet run its code.
func (b *scriptBackend) ListWith(ctx context.Context, dir string, edits backend.Files) (backend.Package, error) {
	used := b.importsOf(dir)
	p := backend.Package{Dir: dir, Title: dir, Code: b.CodeOf(dir), Imports: used.code, TestImports: used.tests}
	if dir == "." {
		p.Title = "this project"
	}
	if !b.IsUsable(dir) {
		return p, nil
	}
	opened, err := b.runner(ctx, dir)
	if err != nil {
		return p, err
	}
	if p.Command = opened.Command(); dir != "." {
		p.Command = "cd " + dir + " && " + p.Command
	}
	p.Tests = slices.DeleteFunc(slices.Concat(b.project(dir).tests, slices.Collect(maps.Keys(edits))), func(name string) bool {
		content, isEdited := edits[name]
		return !b.IsTest(name) || isEdited && content == nil
	})
	p.Tests = slices.Compact(slices.Sorted(slices.Values(p.Tests)))
	return p, nil
}
