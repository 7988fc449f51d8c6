package mutate

import (
	"context"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/run/scope"
	"github.com/guardian/guardian/mutate/internal/leads"
)

// importedBy records who imports a package, in any build.
type importedBy struct{ code, tests []*pkg }

// importers returns the other packages whose tests link a package's code, nearest first. Only those
// are put to the go command, which takes far longer over a package than reading its imports does.
func (m *module) importers(ctx context.Context, of *pkg) ([]*pkg, error) {
	if of.listed.Name == "main" {
		return nil, nil
	}
	m.readImports()
	linking, found := []*pkg{of}, []*pkg{of}
	for i := 0; i < len(linking); i++ {
		users := m.users[linking[i]]
		linking, found = appendNew(linking, users.code), appendNew(found, slices.Concat(users.code, users.tests))
	}
	err := m.list(ctx, found)
	return slices.DeleteFunc(found[1:], func(p *pkg) bool { return len(p.listed.TestFiles()) == 0 }), err
}

func appendNew(list, more []*pkg) []*pkg {
	for _, p := range more {
		if !slices.Contains(list, p) {
			list = append(list, p)
		}
	}
	return list
}

func (m *module) readImports() {
	if m.users != nil {
		return
	}
	m.users = map[*pkg]importedBy{}
	for _, dir := range m.layout.Folders() {
		if holder, _ := m.layout.ModuleOf(dir); holder != m.Module {
			continue
		}
		for _, name := range m.layout.GoFiles(dir) {
			source, _ := read(m.checkout, m.Edits, name) // Then it would not build either.
			header, _ := parser.ParseFile(token.NewFileSet(), "", source, parser.ImportsOnly|parser.SkipObjectResolution)
			for _, spec := range header.Imports {
				for _, used := range m.imported([]string{strings.Trim(spec.Path.Value, "\"`")}) {
					users := m.users[used]
					if scope.IsTest(name) {
						users.tests = append(users.tests, m.pkg(dir))
					} else {
						users.code = append(users.code, m.pkg(dir))
					}
					m.users[used] = users
				}
			}
		}
	}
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
