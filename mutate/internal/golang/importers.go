package golang

import (
	"context"
	"regexp"
	"slices"
	"sync"

	"github.com/guardian/guardian/internal/reach"
	"github.com/guardian/guardian/internal/run/scope"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/golang/instrument"
)

// importGraph is who imports whom, in any build. Reading that from the source is far quicker than
// asking the go command.
type importGraph struct {
	// users is nil until a survivor needs it.
	users map[*pkg]importedBy
	// programs holds the main packages, and builders those whose tests may build one.
	programs, builders []*pkg
	others             map[*pkg][]*pkg
	testers            map[site][]*pkg
	leads              map[site]map[*pkg]reach.Set
}

type importedBy struct{ code, tests []*pkg }

// site is a declaration with mutants in it.
type site struct {
	pkg      *pkg
	function string
}

// folderImports is what the files of a folder import.
type folderImports struct {
	code, tests []string
	isProgram   bool
}

func (p *pkg) readImports() (found folderImports) {
	for _, name := range p.layout.GoFiles(p.dir) {
		header := readHeader(p.source(name))
		if scope.IsTest(name) {
			found.tests = append(found.tests, importPaths(header)...)
		} else {
			found.code, found.isProgram = append(found.code, importPaths(header)...), found.isProgram || header.Name.Name == "main"
		}
	}
	return found
}

func (b *goBackend) readGraph() {
	g := &b.graph
	if g.users != nil {
		return
	}
	*g = importGraph{users: map[*pkg]importedBy{}, others: map[*pkg][]*pkg{}, testers: map[site][]*pkg{}, leads: map[site]map[*pkg]reach.Set{}}
	var helpers []*pkg
	for _, dir := range b.layout.Folders() {
		if _, inModule := b.layout.ModuleOf(dir); !inModule {
			continue
		}
		p, imports := b.pkg(dir), b.pkg(dir).readImports()
		for _, used := range p.imported(imports.code) {
			g.users[used] = importedBy{appendNew(g.users[used].code, p), g.users[used].tests}
		}
		for _, used := range p.imported(imports.tests) {
			g.users[used] = importedBy{g.users[used].code, appendNew(g.users[used].tests, p)}
		}
		if imports.isProgram {
			g.programs = append(g.programs, p)
		}
		if slices.ContainsFunc(imports.tests, isProgramStarter) && p.mentionsBuilding(true) {
			g.builders = append(g.builders, p)
		}
		if !imports.isProgram && slices.ContainsFunc(imports.code, isProgramStarter) && p.mentionsBuilding(false) {
			helpers = append(helpers, p)
		}
	}
	for _, helper := range helpers {
		g.builders = appendNew(g.builders, g.users[helper].tests...)
	}
}

var building = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(build|run|install|make)"|\bgo (build|run|install)\b|\.Build\w*\(|\.sh"|testscript\.Run`)
})

func (p *pkg) mentionsBuilding(inTests bool) bool {
	return slices.ContainsFunc(p.layout.GoFiles(p.dir), func(name string) bool {
		if scope.IsTest(name) != inTests {
			return false
		}
		return building().Match(p.source(name))
	})
}

func appendNew(list []*pkg, more ...*pkg) []*pkg {
	for _, p := range more {
		if !slices.Contains(list, p) {
			list = append(list, p)
		}
	}
	return list
}

// linking returns a package, and those whose code imports it, nearest first.
func (g *importGraph) linking(of *pkg) []*pkg {
	found := []*pkg{of}
	for i := 0; i < len(found); i++ {
		found = appendNew(found, g.users[found[i]].code...)
	}
	return found
}

// othersOf returns the packages whose tests link a package's code, nearest first, and then those that may build it into a program.
func (b *goBackend) othersOf(ctx context.Context, of *pkg) ([]*pkg, error) {
	g := &b.graph
	if found, known := g.others[of]; known {
		return found, nil
	}
	linking, found := g.linking(of), []*pkg{of}
	for _, p := range linking {
		found = appendNew(appendNew(found, g.users[p].code...), g.users[p].tests...)
	}
	if slices.ContainsFunc(linking, func(p *pkg) bool { return slices.Contains(g.programs, p) }) {
		found = appendNew(found, g.builders...)
	}
	var strangers sync.Map
	err := b.byModule(ctx, found, func(ctx context.Context, tool Tool, own []*pkg) error {
		if own[0].module == of.module || slices.ContainsFunc(own, func(p *pkg) bool { return slices.Contains(g.builders, p) }) {
			return nil
		}
		// Another module builds from the checkout only through go.work or a replace directive.
		listed, err := tool.List(ctx, nil, of.listed.ImportPath)
		if len(listed) == 0 || listed[0].Dir != of.listed.Dir {
			strangers.Store(own[0].module, true)
		}
		return backend.UnlessBuildError(b.asBuildError(err))
	})
	found = slices.DeleteFunc(found, func(p *pkg) bool {
		_, isStranger := strangers.Load(p.module)
		return isStranger
	})
	if err == nil {
		err = b.list(ctx, found)
	}
	if err != nil {
		return nil, err
	}
	g.others[of] = slices.DeleteFunc(found[1:], func(p *pkg) bool { return len(p.listed.TestFiles()) == 0 })
	return g.others[of], nil
}

// Testers reads the source of other packages' tests, which is far quicker than building them.
func (b *goBackend) Testers(ctx context.Context, of backend.Site) ([]string, error) {
	b.discovery.Lock()
	defer b.discovery.Unlock()
	b.readGraph()
	at := site{b.pkg(of.Dir), of.Name}
	if _, known := b.graph.testers[at]; !known {
		others, err := b.othersOf(ctx, at.pkg)
		if err != nil {
			return nil, err
		}
		b.graph.testers[at] = slices.DeleteFunc(slices.Clone(others), func(p *pkg) bool {
			return !b.leadsOfTests(p, at).Any() && !b.buildsProgramWith(p, at)
		})
	}
	return dirsOf(b.graph.testers[at]), nil
}

// MayRun goes by the names that a test uses. Ginkgo's specs are not in the test that runs them.
func (b *goBackend) MayRun(dir, test string, to backend.Site) bool {
	b.discovery.Lock()
	defer b.discovery.Unlock()
	b.readGraph()
	p, at := b.pkg(dir), site{b.pkg(to.Dir), to.Name}
	set := b.leadsOfTests(p, at)
	return set.Always || b.buildsProgramWith(p, at) || set.Names[test] || set.Any() && instrument.GinkgoAmong(slices.Concat(p.listed.TestImports, p.listed.XTestImports)) != ""
}

func (b *goBackend) buildsProgramWith(p *pkg, to site) bool {
	return slices.Contains(b.graph.builders, p) && slices.ContainsFunc(b.graph.programs, func(program *pkg) bool {
		set := b.leadsOfCode(program, to)
		return set.Always || set.Names["main"]
	})
}

func (b *goBackend) leadsOfTests(p *pkg, to site) reach.Set {
	sets := append(b.leadsThrough(p, to, p.listed.TestImports, p.listed.XTestImports), b.leadsOfCode(p, to))
	if !slices.ContainsFunc(sets, reach.Set.Any) {
		return reach.Set{}
	}
	return p.readLeads(&p.leads.tests, p.listed.TestFiles()).Through(sets...)
}

func (b *goBackend) leadsOfCode(p *pkg, to site) reach.Set {
	if b.graph.leads[to] == nil {
		b.graph.leads[to] = map[*pkg]reach.Set{}
	}
	found := b.graph.leads[to]
	if _, known := found[p]; known {
		return found[p]
	}
	found[p] = reach.Set{} // An import cycle is an error, but not one to loop on.
	if p == to.pkg {
		found[p] = p.codeLeads().To(to.function)
	} else if sets := b.leadsThrough(p, to, p.listed.Imports); len(sets) > 0 {
		found[p] = p.codeLeads().Through(sets...)
	}
	return found[p]
}

func (b *goBackend) leadsThrough(p *pkg, to site, importPaths ...[]string) (sets []reach.Set) {
	for _, dependency := range p.imported(importPaths...) {
		if set := b.leadsOfCode(dependency, to).Exported(); set.Any() {
			sets = append(sets, set)
		}
	}
	return sets
}

func (p *pkg) codeLeads() *reach.Package {
	return p.readLeads(&p.leads.code, slices.Concat(p.listed.GoFiles, p.listed.CgoFiles))
}

func (p *pkg) readLeads(kept **reach.Package, files []string) *reach.Package {
	if *kept == nil {
		var sources [][]byte
		for _, name := range p.paths(files) {
			sources = append(sources, p.source(name))
		}
		*kept = reach.Read(sources)
	}
	return *kept
}
