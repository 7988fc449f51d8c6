package mutate

import (
	"context"
	"fmt"
	"go/ast"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/run/gotool"
	"github.com/guardian/guardian/internal/run/scope"
	"github.com/guardian/guardian/mutate/internal/leads"
	"github.com/guardian/guardian/mutate/internal/mutant"
)

// module is a Go module with changes in it. All its mutants share one switch.
type module struct {
	*run
	scope.Module
	tool toolchain
	// packages holds the packages met so far, by folder.
	packages map[string]*pkg
	trials   []*trial
	board    *switchboard
	// users is read only when a survivor needs it.
	users map[*pkg]importedBy
}

// pkg is a folder with Go code, tests or both.
type pkg struct {
	module *module
	dir    string
	listed gotool.Package

	// changedCode and changedTests are the files that brought the package into the run.
	changedCode, changedTests []string
	// distance is the number of imports from a package with changed tests, plus one. It is 0 where
	// only changed lines are mutated.
	distance  int
	functions int
	trials    []*trial
	// uses maps each declaration to the package's constants that it names.
	uses map[string][]string
	// leads is read only when a survivor of an imported package needs it.
	leads struct{ code, tests *leads.Package }

	// today is nil until the package is listed, and old is nil where no test changed.
	today, old *tests
}

func (m *module) pkg(dir string) *pkg {
	if m.packages[dir] == nil {
		m.packages[dir] = &pkg{module: m, dir: dir}
	}
	return m.packages[dir]
}

func (m *module) sorted(keep func(*pkg) bool) []*pkg {
	var kept []*pkg
	for _, dir := range slices.Sorted(maps.Keys(m.packages)) {
		if keep(m.packages[dir]) {
			kept = append(kept, m.packages[dir])
		}
	}
	return kept
}

// load lists the mutants of changed lines, and those that changed tests might reach.
func (m *module) load(ctx context.Context) error {
	changed := m.sorted(func(*pkg) bool { return true })
	if err := m.list(ctx, changed); err != nil {
		return err
	}
	for _, p := range changed {
		m.noteNotBuilt(p.unbuilt(), "its name or build constraint rules it out",
			"To bring in a file that is not built, pass its build tag with --tags, or run on the system that it is for.")
		if err := p.compareTests(ctx); err != nil {
			return err
		}
	}
	if err := m.followChangedTests(ctx); err != nil {
		return err
	}
	targets := m.sorted(func(p *pkg) bool {
		return p.hasCode() && (len(p.changedCode) > 0 || p.distance > 0 && m.selected(p.dir))
	})
	var imports []string
	for _, p := range targets {
		imports = append(imports, p.listed.Imports...)
	}
	imports = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(imports))), func(path string) bool { return path == "C" })
	exports, err := m.tool.Exports(ctx, imports)
	if err != nil {
		return err
	}
	if err := m.each(ctx, len(targets), func(_ context.Context, i int) error { return targets[i].listMutants(exports) }); err != nil {
		return err
	}
	for _, p := range targets {
		m.trials = append(m.trials, p.trials...)
	}
	m.board = newSwitchboard(m)
	return nil
}

// list asks the go command about the packages that it has not described yet.
func (m *module) list(ctx context.Context, packages []*pkg) error {
	var patterns []string
	for _, p := range packages {
		if p.today == nil {
			p.today = &tests{pkg: p, edits: m.Edits}
			patterns = append(patterns, m.Pattern(p.dir))
		}
	}
	listed, err := m.tool.List(ctx, m.overlay(m.Edits), patterns...)
	for _, found := range listed {
		if p := m.packages[m.relative(found.Dir)]; p != nil {
			p.listed, p.today.listed = found, found
		}
	}
	return err
}

func (p *pkg) hasCode() bool { return len(p.listed.GoFiles)+len(p.listed.CgoFiles) > 0 }

func (p *pkg) unbuilt() []string {
	built := slices.Concat(p.listed.GoFiles, p.listed.CgoFiles, p.listed.TestFiles())
	return slices.DeleteFunc(slices.Concat(p.changedCode, p.changedTests), func(file string) bool { return slices.Contains(built, path.Base(file)) })
}

// imported returns the packages of this module among some import paths.
func (m *module) imported(importPaths ...[]string) []*pkg {
	var found []*pkg
	for _, importPath := range slices.Concat(importPaths...) {
		if dir, ok := m.layout.Folder(m.Module, importPath); ok {
			found = append(found, m.pkg(dir))
		}
	}
	return found
}

// followChangedTests marks the code that changed tests can reach. It goes past their own package only
// where an old test changed, since a test that was just added can lose no kill.
func (m *module) followChangedTests(ctx context.Context) error {
	var next []*pkg
	for _, p := range m.sorted(func(p *pkg) bool { return p.today != nil && len(p.today.changes) > 0 || p.losesTests() }) {
		p.distance = 1
		if p.losesTests() {
			next = append(next, m.imported(p.listed.Imports, p.old.listed.TestImports, p.old.listed.XTestImports)...)
		}
	}
	for distance := 2; len(next) > 0; distance++ {
		level := slices.DeleteFunc(next, func(p *pkg) bool { return p.distance > 0 })
		if err := m.list(ctx, level); err != nil {
			return err
		}
		next = nil
		for _, p := range level {
			p.distance = distance
			next = append(next, m.imported(p.listed.Imports)...)
		}
	}
	return nil
}

func (p *pkg) losesTests() bool { return p.old != nil && len(p.old.changes) > 0 }

func (p *pkg) listMutants(exports map[string]string) error {
	m := p.module
	checked, err := m.tool.Check(p.listed, m.GoVersion, exports)
	if err != nil {
		return fmt.Errorf("%s does not compile, so it cannot be mutated; fix this first:\n%s", p.listed.ImportPath, m.shorten(err))
	}
	// Helpers for tests are not the code that tests protect.
	unchanged := p.distance == 1 || p.distance > 1 && !slices.Contains(p.listed.Imports, "testing")
	p.uses = map[string][]string{}
	for _, file := range checked.Files {
		if ast.IsGenerated(file.Syntax) {
			continue
		}
		name := path.Join(p.dir, file.Name)
		source := mutant.File{Path: name, Source: file.Source, Syntax: file.Syntax, Fset: checked.Fset, Package: checked.Types, Info: checked.Info}
		mutants, functions := mutant.List(source, mutant.Selection{Changed: p.changedLines(name), Unchanged: unchanged, SkipOperators: m.SkipOperators})
		p.functions += functions
		shared := &sourceFile{source: file.Source, loops: mutant.OpenLoops(source)}
		for _, found := range mutants {
			if found.Changed || found.Ignored == "" {
				p.trials = append(p.trials, &trial{Mutant: found, pkg: p, file: shared})
			}
		}
		if unchanged {
			mutant.ConstantUses(source, p.uses)
		}
	}
	return nil
}

func (p *pkg) changedLines(file string) func(line int) bool {
	if !slices.Contains(p.changedCode, file) {
		return func(int) bool { return false }
	}
	lines := slices.Sorted(slices.Values(p.module.Lines[file]))
	return func(line int) bool {
		_, found := slices.BinarySearch(lines, line)
		return found || p.module.All
	}
}

// shorten makes the paths in a message relative to the repository.
func (r *run) shorten(err error) string {
	return strings.ReplaceAll(err.Error(), r.Root+string(filepath.Separator), "")
}
