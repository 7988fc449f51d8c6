package mutate

import (
	"cmp"
	"go/ast"
	"go/build/constraint"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/run/scope"
	"github.com/guardian/guardian/report"
)

// plan finds the folders whose code or tests changed, and opens the go command for their modules.
func (r *run) plan(open func(moduleDir string) (toolchain, error)) (err error) {
	patterns := slices.Clone(r.Packages)
	for i, pattern := range patterns {
		if filepath.IsAbs(pattern) {
			pattern, _ = filepath.Rel(r.Dir, pattern)
		}
		patterns[i] = filepath.ToSlash(pattern)
	}
	if r.selected, err = r.layout.Match(r.relative(r.Dir), patterns); err != nil {
		return err
	}
	changedTests := r.layout.ChangedTests(r.Changed)
	for _, dir := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(r.layout.Folders(), maps.Keys(changedTests))))) {
		changedCode := slices.DeleteFunc(slices.Clone(r.layout.GoFiles(dir)), func(file string) bool {
			return scope.IsTest(file) || !r.All && len(r.Lines[file]) == 0
		})
		if !r.selected(dir) || len(changedCode)+len(changedTests[dir]) == 0 {
			continue
		}
		holder, ok := r.layout.ModuleOf(dir)
		if !ok {
			r.noteNotBuilt(changedCode, "it is in no Go module", "Run `go mod init` in the folder that holds the Go code.")
			continue
		}
		m, err := r.module(holder, open)
		if err != nil {
			return err
		}
		p := m.pkg(dir)
		p.changedCode, p.changedTests = changedCode, changedTests[dir]
	}
	return nil
}

func (r *run) module(holder scope.Module, open func(string) (toolchain, error)) (*module, error) {
	if at := slices.IndexFunc(r.modules, func(m *module) bool { return m.Module == holder }); at >= 0 {
		return r.modules[at], nil
	}
	tool, err := open(r.absolute(holder.Dir))
	if err != nil {
		return nil, err
	}
	m := &module{run: r, Module: holder, tool: tool, packages: map[string]*pkg{}}
	r.modules = append(r.modules, m)
	return m, nil
}

// read returns a file of a tree with edits laid over it. It is nil for a file that is not there.
func read(tree fs.FS, edits map[string][]byte, name string) ([]byte, error) {
	if content, edited := edits[name]; edited || tree == nil {
		return content, nil
	}
	if info, err := fs.Stat(tree, name); err != nil || info.IsDir() {
		return nil, nil //nolint:nilerr // Whatever is in the way, there is no such file.
	}
	content, err := fs.ReadFile(tree, name)
	return append([]byte{}, content...), err
}

// noteNotBuilt warns of the files that are meant to be mutated or run in some build, but not in this one.
func (r *run) noteNotBuilt(files []string, why, fix string) {
	for _, file := range files {
		source, _ := read(r.checkout, r.Edits, file)
		if source == nil || path.Ext(file) != ".go" || scope.Hidden(file) || isNeverMutated(source) {
			continue
		}
		what := map[bool]string{true: "its tests did not run", false: "it was not mutated"}[scope.IsTest(file)]
		r.note(report.Finding{Rule: catalog.NotBuilt, File: file, Message: "this file is not built, because " + why + ", so " + what, Fix: fix})
	}
}

// isNeverMutated is true of generated files, and of scripts that `//go:build ignore` keeps out of every build.
func isNeverMutated(source []byte) bool {
	header, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.PackageClauseOnly|parser.ParseComments)
	for _, group := range header.Comments {
		for _, comment := range group.List {
			if expr, err := constraint.Parse(comment.Text); err == nil && expr.String() == "ignore" {
				return true
			}
		}
	}
	return ast.IsGenerated(header)
}

// share returns this shard's trials, in the order in which they are judged. Changed lines come first,
// and functions take turns, so that whatever part fits the budget is spread over all of them.
func (r *run) share() []*trial {
	var all []*trial
	for _, m := range r.modules {
		all = append(all, m.trials...)
	}
	slices.SortFunc(all, func(a, b *trial) int { return cmp.Compare(a.ID, b.ID) })
	type function struct {
		file, name string
		changed    bool
	}
	taken, turn := map[function]int{}, map[*trial]int{}
	for _, t := range all {
		f := function{t.File, t.Function, t.Changed}
		turn[t] = taken[f]
		taken[f]++
	}
	slices.SortStableFunc(all, func(a, b *trial) int { return cmp.Or(a.tier()-b.tier(), turn[a]-turn[b]) })
	var mine []*trial
	for i, t := range all {
		if r.Shard.holds(i) {
			mine = append(mine, t)
		}
	}
	return mine
}
