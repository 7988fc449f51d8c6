package mutate

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/mutate/internal/backend"
)

// depth is how much unchanged code is mutated for the sake of a package's changed tests. At zero it is
// the functions that its new tests name, which is enough where no kill can be lost.
type depth int

const (
	// ownCode is all of the package.
	ownCode depth = iota + 1
	// importedCode is all that its edited old tests can lead to, in any package.
	importedCode
	// everyDetail is that with the operators which serve only to compare, and which double the time of a build.
	everyDetail
)

// load lists the mutants of changed lines, and those that changed tests call for.
func (r *run) load(ctx context.Context) error {
	changed := r.sorted(anyPackage)
	err := parallel.All(ctx,
		func(ctx context.Context) error { return r.prepareBackend(ctx, changed) },
		func(ctx context.Context) error { return r.readChange(ctx, changed) })
	if err != nil {
		return err
	}
	targets := r.sorted(func(p *pkg) bool {
		return (len(p.changedCode) > 0 || p.distance > 0 || len(p.named) > 0) && slices.ContainsFunc(p.listed.Code, r.isMutated)
	})
	if err := r.listMutants(ctx, targets); err != nil {
		return err
	}
	// The furthest packages get the first slots, so that an edit nearer by leaves their builds in the cache.
	slices.SortStableFunc(targets, func(a, b *pkg) int { return min(len(a.changedCode), 1) - min(len(b.changedCode), 1) })
	for _, p := range targets {
		r.trials = append(r.trials, p.trials...)
	}
	r.board = newSwitchboard(r)
	return r.checkPicks()
}

func (r *run) prepareBackend(ctx context.Context, changed []*pkg) error {
	var dirs, tests []string
	for _, p := range changed {
		dirs, tests = append(dirs, p.dir), append(tests, p.changedTests...)
	}
	old, err := r.atBase(slices.DeleteFunc(tests, func(file string) bool { return !r.lang.IsTest(file) }))
	if err != nil {
		return err
	}
	return r.lang.Prepare(ctx, dirs, old)
}

func (r *run) readChange(ctx context.Context, changed []*pkg) error {
	if err := r.list(ctx, changed); err != nil {
		return err
	}
	if err := each(ctx, r, changed, (*pkg).compareTests); err != nil {
		return err
	}
	for _, p := range changed {
		r.noteNotBuilt(without(slices.Concat(p.changedCode, p.changedTests), slices.Concat(p.listed.Code, p.listed.Tests, r.Helpers)))
		if p.listed.OnlyServesTests && r.Only.IsEmpty() {
			p.changedCode = nil
		}
	}
	return r.followChangedTests(ctx, changed)
}

// followChangedTests marks the code that changed tests can reach. It goes past their own package only
// where an old test changed, since a test that was just added can lose no kill.
func (r *run) followChangedTests(ctx context.Context, changed []*pkg) error {
	var next []*pkg
	offer := func(names map[string]bool, distance int, to ...*pkg) {
		for _, p := range to {
			before := len(p.used)
			if p.used == nil {
				p.used, p.distance, before = map[string]bool{}, distance, -1
			}
			if maps.Copy(p.used, names); len(p.used) > before {
				next = appendNew(next, p)
			}
		}
	}
	for _, p := range changed {
		if r.depth[p.dir] == ownCode {
			p.distance = 1
		} else if p.mayLoseKills() {
			if r.depth[p.dir] = max(r.depth[p.dir], importedCode); p.looksDoubtful() {
				r.depth[p.dir] = everyDetail
			}
			offer(p.namesInEditedTests(), 1, p)
		}
		p.nameCodeOfNewTests()
	}
	for _, p := range slices.Clone(next) {
		offer(p.namesInEditedTests(), 2, r.pkgs(p.old.listed.TestImports, p.listed.TestImports)...)
	}
	for len(next) > 0 {
		level := next
		if err := r.list(ctx, level); err != nil {
			return err
		}
		next = nil
		for _, p := range level {
			var used map[string]bool
			p.reachable, used = r.lang.Reach(p.dir, p.used)
			p.servesTests = p.listed.OnlyServesTests || p.distance > 1 && r.lang.ServesTests(p.dir)
			offer(used, p.distance+1, r.pkgs(p.listed.Imports)...)
		}
	}
	return nil
}

// looksDoubtful is true where reading has doubts about an old test, or one is gone. Running may raise more.
func (p *pkg) looksDoubtful() bool {
	return len(p.doubtedIn(p.dir)) > 0 || len(without(namesOf(p.old.changes), p.today.index.Tests())) > 0
}

// namesInEditedTests lists the identifiers in the old tests whose kills may be lost, and in today's versions
// of them, which know what a function has been renamed to.
func (p *pkg) namesInEditedTests() map[string]bool {
	edited := namesOf(p.old.changes)
	if len(p.changedData()) > 0 {
		edited = p.old.index.Tests()
	}
	names := map[string]bool{}
	for _, test := range edited {
		for _, name := range slices.Concat(p.old.index.Mentions(test), p.today.index.Mentions(test)) {
			names[name] = true
		}
	}
	return names
}

// isWanted reports whether a declaration is mutated even where it has not changed. A method is named Type.Method.
func (p *pkg) isWanted(declaration string) bool {
	owner, method, _ := strings.Cut(declaration, ".")
	return p.depth[p.dir] == ownCode || p.reachable[owner] && !p.servesTests || p.named[cmp.Or(method, owner)]
}

func (r *run) listMutants(ctx context.Context, packages []*pkg) error {
	optOuts, err := r.newOptOuts()
	if err != nil {
		return err
	}
	var wanted []backend.Wanted
	for _, p := range packages {
		wanted = append(wanted, backend.Wanted{Dir: p.dir, Select: func(file string) (backend.Selection, bool) {
			selection := backend.Selection{Changed: p.changedLines(file), Unchanged: p.isWanted, SkipOperators: p.SkipOperators, Comparison: p.reachable != nil && r.mutatesDetails()}
			if optOuts[file].isGenerated {
				selection.Changed, selection.EvenIfGenerated = noLine, true
			}
			return selection, p.isMutated(file)
		}})
	}
	found, err := r.lang.Mutants(ctx, wanted)
	if err != nil {
		return err
	}
	for i, p := range packages {
		p.functions, p.constants = found[i].Functions, found[i].Constants
		r.noteNotBuilt(found[i].Unread)
		files := map[string]*sourceFile{}
		for _, m := range found[i].Mutants {
			if files[m.File] == nil {
				files[m.File] = &sourceFile{source: found[i].Sources[m.File]}
			}
			t := &trial{Mutant: m, pkg: p, file: files[m.File]}
			if slices.Contains(optOuts[m.File].reasons, m.Ignored) {
				t.newOptOut, m.Ignored = m.Ignored, ""
			}
			if (m.Changed || m.Ignored == "") && p.isPicked(m) {
				p.trials = append(p.trials, t)
			}
		}
	}
	return nil
}

func (r *run) mutatesDetails() bool {
	return slices.Contains(slices.Collect(maps.Values(r.depth)), everyDetail)
}

func noLine(int) bool { return false }

func (p *pkg) changedLines(file string) func(line int) bool {
	if !slices.Contains(p.changedCode, file) {
		return noLine
	}
	lines := slices.Sorted(slices.Values(p.Lines[file]))
	return func(line int) bool {
		_, found := slices.BinarySearch(lines, line)
		return found || p.All
	}
}
