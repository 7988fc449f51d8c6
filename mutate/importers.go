package mutate

import (
	"context"
	"path"
	"slices"

	"github.com/guardian/guardian/mutate/internal/leads"
)

// importers returns the other packages whose tests link a package's code, nearest first.
func (m *module) importers(ctx context.Context, of *pkg) ([]*pkg, error) {
	if of.listed.Name == "main" {
		return nil, nil
	}
	if err := m.listAll(ctx); err != nil {
		return nil, err
	}
	all := m.sorted(func(p *pkg) bool { return p.today != nil })
	var found []*pkg
	reaching := map[*pkg]bool{of: true}
	for level := []string{of.listed.ImportPath}; len(level) > 0; {
		inLevel := func(importPath string) bool { return slices.Contains(level, importPath) }
		var next []string
		for _, p := range all {
			imports := !reaching[p] && slices.ContainsFunc(p.listed.Imports, inLevel)
			if imports {
				reaching[p], next = true, append(next, p.listed.ImportPath)
			}
			tested := imports || slices.ContainsFunc(p.listed.TestImports, inLevel) || slices.ContainsFunc(p.listed.XTestImports, inLevel)
			if tested && p != of && len(p.listed.TestFiles()) > 0 && !slices.Contains(found, p) {
				found = append(found, p)
			}
		}
		level = next
	}
	return found, nil
}

func (m *module) listAll(ctx context.Context) error {
	var all []*pkg
	for _, dir := range m.layout.Folders() {
		if holder, _ := m.layout.ModuleOf(dir); holder == m.Module {
			all = append(all, m.pkg(dir))
		}
	}
	return m.list(ctx, all)
}

// site is a declaration with mutants in it.
type site struct {
	pkg      *pkg
	function string
}

// testersOf returns a site's package, and then the importers whose tests might run it. It reads their
// source, which is far quicker than building them.
func (m *module) testersOf(to site, importers []*pkg) []*pkg {
	found := map[*pkg]leads.Set{}
	var leadsIn func(*pkg) leads.Set
	through := func(importPaths ...[]string) (sets []leads.Set) {
		for _, dependency := range m.imported(importPaths...) {
			if set := leadsIn(dependency).Exported(); set.Any() {
				sets = append(sets, set)
			}
		}
		return sets
	}
	leadsIn = func(p *pkg) leads.Set {
		if _, known := found[p]; known {
			return found[p]
		}
		found[p] = leads.Set{} // An import cycle is an error, but not one to loop on.
		if p == to.pkg {
			found[p] = p.codeLeads().To(to.function)
		} else if sets := through(p.listed.Imports); len(sets) > 0 {
			found[p] = p.codeLeads().Through(sets...)
		}
		return found[p]
	}
	return slices.Insert(slices.DeleteFunc(slices.Clone(importers), func(p *pkg) bool {
		sets := append(through(p.listed.TestImports, p.listed.XTestImports), leadsIn(p))
		return !slices.ContainsFunc(sets, leads.Set.Any) || !p.testLeads().Through(sets...).Any()
	}), 0, to.pkg)
}

func (p *pkg) codeLeads() *leads.Package {
	return p.readLeads(&p.leads.code, slices.Concat(p.listed.GoFiles, p.listed.CgoFiles))
}

func (p *pkg) testLeads() *leads.Package { return p.readLeads(&p.leads.tests, p.listed.TestFiles()) }

func (p *pkg) readLeads(kept **leads.Package, files []string) *leads.Package {
	if *kept == nil {
		var sources [][]byte
		for _, name := range files {
			source, _ := read(p.module.checkout, p.module.Edits, path.Join(p.dir, name)) // Then it would not build either.
			sources = append(sources, source)
		}
		*kept = leads.Read(sources)
	}
	return *kept
}

// testers returns the packages whose tests have yet to try some of the trials, and which those are.
func testers(ctx context.Context, trials []*trial) (order []*pkg, waiting map[*pkg][]*trial, err error) {
	waiting = map[*pkg][]*trial{}
	importers, bySite := map[*pkg][]*pkg{}, map[site][]*pkg{}
	for _, t := range trials {
		m, at := t.pkg.module, site{t.pkg, t.Function}
		if _, known := importers[t.pkg]; !known {
			if importers[t.pkg], err = m.importers(ctx, t.pkg); err != nil {
				return nil, nil, err
			}
		}
		if bySite[at] == nil {
			bySite[at] = m.testersOf(at, importers[t.pkg])
		}
		for _, p := range bySite[at] {
			if slices.Contains(t.today.asked, p.today) {
				continue
			}
			if waiting[p] == nil {
				order = append(order, p)
			}
			waiting[p] = append(waiting[p], t)
		}
	}
	return order, waiting, nil
}
