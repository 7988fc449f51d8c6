package golang

import (
	"context"
	"fmt"
	"go/ast"
	"path"
	"slices"

	"github.com/guardian/guardian/internal/run/gotool"
	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/golang/mutant"
)

// typedFile is what types told of one version of a file.
type typedFile struct {
	source []byte
	loops  []mutant.Loop
}

func (b *goBackend) Mutants(ctx context.Context, wanted []backend.Wanted) ([]backend.Mutated, error) {
	b.discovery.Lock()
	defer b.discovery.Unlock()
	found, packages := make([]backend.Mutated, len(wanted)), make([]*pkg, len(wanted))
	for i, w := range wanted {
		packages[i] = b.pkg(w.Dir)
	}
	read, _ := withStale(packages)
	if err := b.list(ctx, read); err != nil {
		return nil, err
	}
	return found, b.byModule(ctx, packages, func(ctx context.Context, tool Tool, own []*pkg) error {
		checked, err := check(ctx, tool, own)
		if err != nil {
			return err
		}
		return parallel.Each(ctx, b.Workers, len(own), func(_ context.Context, i int) error {
			at := slices.Index(packages, own[i])
			found[at] = own[i].mutants(checked[own[i].listed.ImportPath], wanted[at])
			return nil
		})
	})
}

// check gives the types of some packages of a module, by import path.
func check(ctx context.Context, tool Tool, packages []*pkg) (map[string]gotool.Checked, error) {
	read, isStale := withStale(packages)
	checked, err := checkReading(ctx, tool, read, isStale)
	broken := slices.DeleteFunc(slices.Clone(packages), func(p *pkg) bool { return checked[p.listed.ImportPath].Problem == nil })
	if err != nil || len(broken) == 0 {
		return checked, err
	}
	// The code may be of a newer Go than Guardian knows, or a compiled import may speak of one that was read.
	for _, p := range broken {
		compiled, err := p.exportsOf(ctx, tool, []string{p.listed.ImportPath})
		if err != nil {
			return nil, err
		}
		if compiled[p.listed.ImportPath] == "" {
			return nil, fmt.Errorf("%s does not compile, so it cannot be mutated; fix this first:\n%s", p.listed.ImportPath, p.shorten(checked[p.listed.ImportPath].Problem))
		}
	}
	return checkReading(ctx, tool, packages, nil)
}

// checkReading takes the types of stale imports from among the packages, and all others from the compiler.
func checkReading(ctx context.Context, tool Tool, packages []*pkg, isStale map[string]bool) (map[string]gotool.Checked, error) {
	imports := importsOf(packages, func(p *pkg) []string { return p.listed.Imports }, isStale)
	known, err := packages[0].exportsOf(ctx, tool, imports)
	if err != nil {
		return nil, err
	}
	exports, listed := map[string]string{}, []gotool.Package{}
	for _, imported := range imports {
		exports[imported] = known[imported]
	}
	for _, p := range packages {
		listed = append(listed, p.listed)
	}
	return tool.Check(ctx, listed, packages[0].module.GoVersion, exports)
}

func (p *pkg) mutants(checked gotool.Checked, wanted backend.Wanted) backend.Mutated {
	found := backend.Mutated{Sources: backend.Files{}, Constants: map[string][]string{}}
	for _, file := range checked.Files {
		name := path.Join(p.dir, file.Name)
		selection, ok := wanted.Select(name)
		source := mutant.File{Path: name, Source: file.Source, Syntax: file.Syntax, Fset: checked.Fset, Package: checked.Types, Info: checked.Info}
		ok = ok && (!ast.IsGenerated(file.Syntax) || selection.EvenIfGenerated)
		if mutant.ValueUses(source, ok, found.Constants); !ok {
			continue
		}
		mutants, functions := mutant.List(source, selection)
		found.Sources[name], found.Mutants, found.Functions = file.Source, append(found.Mutants, mutants...), found.Functions+functions
		p.typed.Store(name, typedFile{file.Source, mutant.OpenLoops(source)})
	}
	return found
}
