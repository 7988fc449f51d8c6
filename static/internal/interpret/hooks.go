package interpret

import (
	"cmp"
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// hooks names the methods of a class that run around each of its tests.
type hooks struct{ before, after []string }

func (rn runner) hooksOf(c *class) *hooks {
	if c.hooks != nil {
		return c.hooks
	}
	h := &hooks{}
	for _, name := range memberNames(rn.lineageOf(c)) {
		if method, ok := cmp.Or(rn.memberIn(c.lineage, name, nil), term.Nil).Ref.(*closure); ok {
			switch m := rn.marksOf(method); {
			case m.fixture != nil:
			case (m.before || rn.table.Has("before", name)) && (m.classMethod || method.node.Has(syntax.Static)):
				h.before = slices.Insert(h.before, 0, name)
			case m.before || rn.table.Has("before", name):
				h.before = append(h.before, name)
			case m.after || rn.table.Has("after", name):
				h.after = append(h.after, name)
			}
		}
	}
	c.hooks = h
	return h
}

// methodsOf reads methods from the instance that the running test has.
func (rn runner) methodsOf(c *class, names []string) []*term.Term {
	methods := make([]*term.Term, len(names))
	for i, name := range names {
		methods[i] = cmp.Or(rn.memberIn(c.lineage, name, rn.run.self), term.Nil)
	}
	return methods
}

// runHook runs set-up or tear-down code, whose calls are not what a test is about.
func (rn runner) runHook(hook *term.Term, c *invocation) {
	first := len(rn.out.Checks)
	if hook.Kind == term.Func {
		rn.runBody(hook, c.with())
	}
	rn.incidental(first)
}

// runTearDown runs a hook that follows a test. One that runs once for all sees only what the last test left.
func (rn runner) runTearDown(hook *term.Term, c *invocation) {
	first := len(rn.out.Checks)
	rn.runHook(hook, c)
	if f, ok := hook.Ref.(*closure); ok && (rn.marksOf(f).once || rn.table.Has("once", f.node.Text)) {
		restrictToLastTest(rn.out.Checks[first:], f.site())
	}
}

func restrictToLastTest(checks []*fact.Check, site fact.Site) {
	restrict(checks, term.New(term.Op, "last test"), site)
}

func (rec *recorder) incidental(first int) {
	for _, check := range rec.out.Checks[first:] {
		check.Incidental = true
	}
}
