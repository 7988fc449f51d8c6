package interpret

import (
	"maps"
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/term"
)

// Read returns what a test file checks. It returns nil for one that is not there.
func Read(tree *source.Tree, name string) (*fact.File, error) {
	file, err := tree.Read(name)
	if file == nil {
		return nil, err
	}
	r := newReader(newInterpreter(tree, file))
	r.runAll()
	return r.facts()
}

// job is a case that can be run on its own: a test, or a function that no test of its file calls.
type job struct {
	// blank is the case before it is run.
	blank fact.Case
	run   func(*fact.Case)
	// fingerprint gives a hash of the job's code and of all in its file that the code may use.
	fingerprint func() uint64
	// isSkipped is set while it is left out, because it is the same on both sides.
	isSkipped bool
	// allowance is the number of steps that it may take before it is read more coarsely.
	allowance int
	// level is its place in details. result and used are nil until it has been run at that level.
	level  int
	result *fact.Case
	used   map[string]bool
}

// reader runs the jobs of one test file, and gathers their facts.
type reader struct {
	in             runner
	tests, helpers []*job
	// loaded is what the top level of the file gave.
	loaded fact.File
}

func newReader(of *interpreter) *reader {
	in := runner{of}
	in.loadMain()
	r := &reader{in: in}
	for _, p := range in.plans {
		r.tests = append(r.tests, &job{
			blank:       fact.Case{Name: p.name, File: in.out, Site: p.site},
			allowance:   testFuel,
			run:         func(c *fact.Case) { in.runPlan(p, c) },
			fingerprint: func() uint64 { return p.fingerprint(in.modules[p.site.Path()]) },
		})
	}
	for _, h := range in.helpers() {
		r.helpers = append(r.helpers, &job{
			blank:       fact.Case{Name: h.name(), File: in.out, Site: h.site(), Helper: h.key()},
			allowance:   lesserFuel,
			run:         func(c *fact.Case) { in.runHelper(h, c) },
			fingerprint: func() uint64 { return term.Mix(term.HashText(h.key()), in.main.outline().reach(h.node)) },
		})
	}
	r.loaded = *in.out
	return r
}

// used lists the functions that the file's top level and its tests have called.
func (r *reader) used() map[string]bool {
	used := maps.Clone(r.loaded.Used)
	for _, test := range r.tests {
		maps.Copy(used, test.used)
	}
	return used
}

// runAll runs the jobs that are due: the tests, and then the functions that those leave uncalled.
func (r *reader) runAll() {
	for _, test := range r.tests {
		r.run(test)
	}
	used := r.used()
	for _, helper := range r.helpers {
		if used[helper.blank.Helper] {
			helper.result = nil
		} else {
			r.run(helper)
		}
	}
}

// run runs a job in as much detail as its allowance of steps allows.
func (r *reader) run(j *job) {
	for in := r.in; j.result == nil && !j.isSkipped && in.fuel >= 0; {
		c := j.blank
		in.detail, in.out.Checks, in.out.Used = details[j.level], nil, map[string]bool{}
		if in.perRow = j.allowance / rowsPerAllowance; j.level < len(details)-1 {
			in.allow(j.allowance)
		}
		j.run(&c)
		isDone := in.fuel >= 0
		if in.allowAll(); isDone {
			j.result, j.used = &c, in.out.Used
		} else {
			j.level = min(j.level+1, len(details)-1)
		}
	}
}

// facts gathers what has been run. A test that was skipped is there without its checks.
func (r *reader) facts() (*fact.File, error) {
	in, out := r.in, r.in.out
	if in.fuel < 0 {
		return nil, ErrTooMuchWork
	}
	out.Cases, out.Checks, out.Used = slices.Clone(r.loaded.Cases), slices.Clone(r.loaded.Checks), r.used()
	for _, j := range slices.Concat(r.tests, r.helpers) {
		if j.result != nil {
			out.Cases, out.Checks = append(out.Cases, j.result), append(out.Checks, j.result.Checks...)
		} else if j.blank.Helper == "" {
			out.Cases = append(out.Cases, &j.blank)
		}
	}
	out.Checks, out.Helpers = withoutRepeatedSetUp(out.Checks), nil
	for _, name := range slices.Sorted(maps.Keys(in.modules)) {
		if m := in.modules[name]; m != in.main {
			out.Helpers = append(out.Helpers, at(m.Root, m.scope))
		}
	}
	return out, nil
}

// withoutRepeatedSetUp keeps one copy of what set-up only implies, which every test repeats.
func withoutRepeatedSetUp(checks []*fact.Check) []*fact.Check {
	seen := map[uint64]bool{}
	return slices.DeleteFunc(checks, func(check *fact.Check) bool {
		if !check.Implied || !check.Incidental {
			return false
		}
		isRepeat := seen[check.Claim.Hash]
		seen[check.Claim.Hash] = true
		return isRepeat
	})
}
