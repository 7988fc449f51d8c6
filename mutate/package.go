package mutate

import (
	"context"
	"maps"
	"slices"

	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/suite"
)

// pkg is a package that a run has met.
type pkg struct {
	*run
	dir      string
	settings backend.Settings
	listed   backend.Package

	// changedCode and changedTests are the files that brought the package into the run.
	changedCode, changedTests []string
	// distance is the number of imports from a package with edited tests, plus one, or 0.
	distance int
	// used holds the names that edited old tests can lead to, and reachable those of them that it declares.
	used, reachable map[string]bool
	// servesTests is set on a helper of those tests, which is not the code that they protect.
	servesTests bool
	// named holds the names in its new tests. Their functions are mutated, to give each test a first kill.
	named     map[string]bool
	functions int
	trials    []*trial
	// constants maps each declaration to the package's constants that it names.
	constants map[string][]string

	// testsChanged is set if more than the layout of its tests did, and replacedData lists the data that was not just added.
	testsChanged bool
	replacedData []string

	// today is nil until the package is listed. old is the base's tests on today's code, and nil where
	// no test file changed. base is the same on the base's code.
	today, old, base *tests
	baseResults      parallel.Once[suite.Results]
	comparison       comparison
}

func (r *run) pkg(dir string) *pkg {
	if r.packages[dir] == nil {
		r.packages[dir] = &pkg{run: r, dir: dir}
	}
	return r.packages[dir]
}

func (r *run) pkgs(dirs ...[]string) (found []*pkg) {
	for _, dir := range slices.Concat(dirs...) {
		found = append(found, r.pkg(dir))
	}
	return found
}

func anyPackage(*pkg) bool { return true }

func (r *run) sorted(keep func(*pkg) bool) []*pkg {
	return slices.DeleteFunc(r.pkgs(slices.Sorted(maps.Keys(r.packages))), func(p *pkg) bool { return !keep(p) })
}

func appendNew(list []*pkg, more ...*pkg) []*pkg {
	for _, p := range more {
		if !slices.Contains(list, p) {
			list = append(list, p)
		}
	}
	return list
}

func (p *pkg) open(ctx context.Context) (err error) {
	p.settings, err = p.lang.Open(ctx, p.dir)
	return err
}

// list has the back end describe the packages that it has not yet.
func (r *run) list(ctx context.Context, packages []*pkg) error {
	packages = slices.DeleteFunc(slices.Clone(packages), func(p *pkg) bool { return p.today != nil })
	var dirs []string
	for _, p := range packages {
		dirs = append(dirs, p.dir)
	}
	if err := each(ctx, r, packages, (*pkg).open); err != nil || len(dirs) == 0 {
		return err
	}
	listed, err := r.lang.List(ctx, dirs)
	if err != nil {
		return err
	}
	for i, p := range packages {
		p.listed, p.today, p.base = listed[i], &tests{pkg: p, edits: r.Edits, listed: listed[i]}, &tests{pkg: p, listed: listed[i]}
	}
	return nil
}

func (p *pkg) hasCode() bool { return len(p.listed.Code) > 0 }

// testersOf lists the packages whose tests might run some declarations: their own, and then others, nearest first.
func (r *run) testersOf(ctx context.Context, sites []backend.Site) (found []*pkg, err error) {
	r.discovery.Lock()
	defer r.discovery.Unlock()
	for _, at := range sites {
		others, err := r.lang.Testers(ctx, at)
		if err != nil {
			return nil, err
		}
		found = appendNew(found, r.pkgs([]string{at.Dir}, others)...)
	}
	return found, r.list(ctx, found)
}
