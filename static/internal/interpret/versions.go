package interpret

import (
	"cmp"
	"maps"
	"slices"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/term"
)

// Reading is the facts of one version of a file, or the reason why there are none. Both are nil if it is not there.
type Reading struct {
	Facts *fact.File
	Err   error
}

// version is one side of a file while it is being read. Its reader is nil if there is nothing to run.
type version struct {
	Reading
	*reader
	// own and shared are as [runner.surroundings] gives them.
	own, shared uint64
}

// versions are the old and the current version of a file.
type versions [2]*version

// Versions reads files on both sides of a change, in parallel. names must hold every test file and
// helper that changed, or else none that did.
//
// At first it runs only the tests whose code, or what that depends on, differs. If those keep all their
// checks word for word, the others are left without checks: they are the same on both sides, and nothing
// needs them to stand in. Otherwise it runs them all.
func Versions(old, current *source.Tree, names []string) (before, after []Reading) {
	files, all := make([]versions, len(names)), make([]*version, 2*len(names))
	for i := range all {
		all[i] = &version{}
		files[i/2][i%2] = all[i]
	}
	source.InParallel(len(all), func(i int) { all[i].load([...]*source.Tree{old, current}[i%2], names[i/2]) })
	sharers := map[language.Language][]string{}
	for i, file := range files {
		if family := language.Family(names[i]); file[0].shared != file[1].shared {
			sharers[family] = append(sharers[family], names[i])
		}
	}
	for i, file := range files {
		if !slices.ContainsFunc(sharers[language.Family(names[i])], func(name string) bool { return name != names[i] }) {
			file.skipUnchanged()
		}
	}
	run := func() {
		source.InParallel(len(all), func(i int) { all[i].run() })
		source.InParallel(len(files), func(i int) { files[i].agreeOnDetail() })
	}
	if run(); slices.ContainsFunc(files, versions.mayLoseChecks) {
		for _, v := range all {
			for _, j := range v.jobs() {
				if j.isSkipped {
					j.isSkipped, j.allowance = false, lesserFuel
				}
			}
		}
		run()
	}
	for _, file := range files {
		before, after = append(before, file[0].Reading), append(after, file[1].Reading)
	}
	return before, after
}

func (v *version) load(tree *source.Tree, name string) {
	file, err := tree.Read(name)
	if v.Err = err; file != nil {
		v.reader = newReader(newInterpreter(tree, file))
		v.own, v.shared = v.in.surroundings()
	}
}

func (v *version) run() {
	if v.reader != nil {
		v.runAll()
		v.Facts, v.Err = v.facts()
	}
}

func (v *version) jobs() []*job {
	if v.reader == nil {
		return nil
	}
	return slices.Concat(v.tests, v.helpers)
}

// skipUnchanged leaves out the jobs that are the same on both sides. A file whose text
// is the same is compared for the sake of its helpers, and so is run whole.
func (file versions) skipUnchanged() {
	old, current := file[0], file[1]
	if old.reader == nil || current.reader == nil || old.own != current.own || old.in.main.Source == current.in.main.Source ||
		old.in.main.Broken || current.in.main.Broken {
		return
	}
	fingerprints, surplus := map[*job]uint64{}, map[uint64]int{}
	for side, v := range file {
		for _, j := range v.jobs() {
			fingerprints[j] = j.fingerprint()
			surplus[fingerprints[j]] += 1 - 2*side
		}
	}
	for j, fingerprint := range fingerprints {
		j.isSkipped = surplus[fingerprint] == 0
	}
}

// agreeOnDetail reads a test as coarsely on one side as it had to be on the other, so that the two compare.
func (file versions) agreeOnDetail() {
	coarsest := map[string]int{}
	for _, j := range slices.Concat(file[0].jobs(), file[1].jobs()) {
		if j.level > coarsest[j.blank.Name] {
			coarsest[j.blank.Name] = j.level
		}
	}
	for _, v := range file {
		isStale := false
		for _, j := range v.jobs() {
			if level := coarsest[j.blank.Name]; level > j.level {
				j.level, j.result, isStale = level, nil, true
			}
		}
		if isStale {
			v.run()
		}
	}
}

// mayLoseChecks reports whether some old check is not made again, word for word, by a test of the same name.
func (file versions) mayLoseChecks() bool {
	if file[0].Facts == nil {
		return false
	}
	missing := map[uint64]int{}
	for side, v := range file {
		for _, check := range cmp.Or(v.Facts, &fact.File{}).Checks {
			if check.Implied {
				continue
			}
			key := term.Mix(check.Key(), term.HashText(check.Case.Name)+uint64(check.State)<<8+uint64(check.Timing))
			missing[key] += 1 - 2*side
		}
	}
	return lists.Any(maps.Values(missing), func(n int) bool { return n > 0 })
}
