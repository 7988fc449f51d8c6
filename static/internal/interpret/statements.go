package interpret

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// flow says how a statement ended.
type flow uint8

const (
	onward flow = iota
	continued
	broke
	returned
	thrown
)

func (in *interpreter) execute(n *syntax.Node, sc *scope) *term.Term {
	switch n.Kind {
	case syntax.Block:
		return in.statements(n.List, sc.child())
	case syntax.Assign:
		return in.assignment(n, sc)
	case syntax.If:
		return in.conditional(n, sc)
	case syntax.Switch:
		return in.choice(n, sc)
	case syntax.ForEach:
		in.watchRetries(n, sc, func() { in.forEach(n, sc) })
	case syntax.Loop:
		in.watchRetries(n, sc, func() { in.loop(n, sc) })
	case syntax.Try:
		first := len(in.out.Checks)
		result := in.tryCatch(n, sc)
		if in.bareCalls && slices.ContainsFunc(n.List, func(handler *syntax.Node) bool { return words.Has(at(handler, sc).Text(), "retry") }) {
			poll(in.out.Checks[min(first, len(in.out.Checks)):], at(n, sc))
		}
		return result
	case syntax.With:
		in.with(n, sc)
	case syntax.Return:
		in.leave(in.eval(n.X, sc))
	case syntax.Yield:
		return in.yield(in.eval(n.X, sc))
	case syntax.Throw:
		last, wasSkipped := in.last, !in.skipped.IsZero()
		value := in.eval(n.X, sc)
		// An error that skips the test leaves the rest of it to be read as skipped.
		if in.last = last; wasSkipped || in.skipped.IsZero() {
			in.throw(value, at(n, sc))
		}
	case syntax.Break:
		in.flow = broke
	case syntax.Continue:
		in.flow = continued
	case syntax.Defer:
		in.postpone(n, sc)
	case syntax.Class:
		return in.declareClass(n, sc)
	case syntax.Import:
		in.importName(n, sc)
	}
	return term.Nil
}

// statements runs a sequence, and returns the value of the last one.
func (in *interpreter) statements(list []*syntax.Node, sc *scope) *term.Term {
	if !in.functionScope {
		for _, n := range list {
			if isDeclaration(n) {
				in.declareFunction(n, sc)
			}
		}
	}
	value := term.Nil
	for i, n := range list {
		if isDeclaration(n) {
			if in.functionScope {
				in.declareFunction(n, sc)
			}
			continue
		}
		if value = in.performAnnotated(n, sc); in.flow != onward {
			if n.Kind == syntax.Return && i+1 < len(list) {
				in.neverRun(at(n, sc), func() { in.statements(list[i+1:], sc) })
			}
			break
		}
	}
	return value
}

func isDeclaration(n *syntax.Node) bool { return n != nil && n.Kind == syntax.Func && n.Text != "" }

// performAnnotated runs a statement on the conditions that its annotations set, as Rust's cfg does.
func (in *interpreter) performAnnotated(n *syntax.Node, sc *scope) *term.Term {
	if n == nil || len(n.Notes) == 0 || len(in.active) == 0 || n.Kind == syntax.Class || n.Kind == syntax.Import || n.Has(syntax.Declare) {
		return in.perform(n, sc)
	}
	conditions := []*term.Term{term.True}
	for _, g := range in.annotations(n.Notes, sc).skips {
		conditions = append(conditions, g.Condition)
	}
	return in.fork(term.Apply(term.OpAnd, conditions...), at(n.Notes[0], sc), func() *term.Term { return in.perform(n, sc) }, nil)
}

// perform evaluates a node as a statement.
func (in *interpreter) perform(n *syntax.Node, sc *scope) *term.Term {
	if in.statement = n; n == in.frame.result {
		in.statement = nil
	}
	value := in.eval(n, sc)
	if n == nil || n.Kind >= syntax.Block {
		return value
	}
	if h, ok := value.Ref.(*handle); ok && h.isSubject && len(h.words) > 0 {
		return in.framework().unknownMatcher(h, nil, at(n, sc))
	}
	if n.Kind != syntax.Call && n.Kind != syntax.Await || value.Kind == term.Name || value.Kind == term.Member {
		in.mayRaise(value)
	}
	return value
}

func (rec *recorder) mayRaise(value *term.Term) {
	if value.Kind >= term.Member && value.Kind <= term.Op || value.Kind == term.Name {
		rec.last = value
	}
}

func (in *interpreter) assignment(n *syntax.Node, sc *scope) *term.Term {
	if y := n.Y; n.Text == "" && y != nil && y.Kind == syntax.Binary && y.Text == "??" && !n.Has(syntax.Declare) && sameVariable(n.X, y.X, sc.module.File) {
		short := *n
		short.Text, short.Y = y.Text, y.Y
		n = &short
	}
	value := in.absent
	if n.Y != nil {
		if isDiscarded(n.X) {
			in.statement = n.Y
		}
		value = in.eval(n.Y, sc)
		in.mayRaise(value)
	}
	if n.Text != "" {
		old := in.eval(n.X, sc)
		switch {
		case old.Kind == term.List && n.Text == "+":
			value = in.appended(old, term.New(term.Op, term.OpSpread, value))
		case n.Text != term.OpOr && n.Text != "??":
			value = operate(n.Text, old, value)
		case old.Kind == term.Name || old.IsZero():
		case n.X.Kind == syntax.Name && !isMadeHere(old) && old.Hash != value.Hash:
			// What the code under test gave may be missing, and is then replaced.
			value = operate(n.Text, old, value)
		default:
			// A value that is made on first use has been made.
			value = old
		}
	}
	if c, ok := value.Ref.(*closure); ok && c.node == n.Y && n.X.Kind == syntax.Name && sc == sc.module.scope {
		c.boundTo = n.X.Text
	}
	before := in.trace
	in.assign(n.X, value, n.Has(syntax.Declare), sc)
	if in.trace != before && in.trace != nil && in.trace.Role == fact.Store {
		in.trace.Site = at(n, sc)
	}
	if in.scriptTests && isDiscarded(n.X) {
		// This is how void is read.
		return in.absent
	}
	return value
}

func isDiscarded(target *syntax.Node) bool {
	if target != nil && target.Kind == syntax.List {
		return lists.All(target.List, isDiscarded)
	}
	return target != nil && target.Kind == syntax.Name && target.Text == "_"
}

// neverRun records the checks in code that plainly cannot be reached.
func (ex *explorer) neverRun(cause fact.Site, body func()) {
	if !ex.dead.IsZero() {
		return
	}
	frame, last := ex.frame, ex.last
	ex.isolate(func() {
		ex.flow, ex.dead, ex.frame = onward, cause, ex.newFrame()
		body()
	})
	ex.frame, ex.last = frame, last
}

func (in *interpreter) conditional(n *syntax.Node, sc *scope) *term.Term {
	first := len(in.out.Checks)
	condition := in.decided(in.eval(n.X, sc), n.X)
	then := func() *term.Term { return in.perform(n.Body, sc) }
	if holds, known := condition.Truth(); known && !holds && sc.line == nil && isWrittenOut(n.X) {
		in.neverRun(at(n, sc), func() { then() })
	} else if sc.line == nil && comparesItself(n.X, sc.module.File) && strings.HasPrefix(n.X.Text, "!") {
		// Only the condition is hollow. What is checked under it, or under x == x, is meant for a NaN.
		defer func() {
			hollow(lists.Without(in.out.Checks[first:], func(check *fact.Check) bool { return check.Site.Node != n }))
		}()
	}
	return in.fork(condition, at(n, sc), then, func() *term.Term { return in.perform(n.Else, sc) })
}

func (in *interpreter) choice(n *syntax.Node, sc *scope) *term.Term {
	subject := term.True
	if n.X != nil {
		subject = in.eval(n.X, sc)
	}
	isDefault := func(arm *syntax.Node) bool { return len(arm.List) == 0 }
	arms := lists.Without(n.List, isDefault)
	if i := slices.IndexFunc(n.List, isDefault); i >= 0 {
		arms = append(arms, n.List[i])
	}
	base := len(in.guards)
	value := in.arms(arms, subject, n.X != nil, sc)
	in.dropGuards(base, func(g fact.Guard) bool { return g.Reach == fact.Loop })
	if in.flow == broke {
		in.flow = onward
	}
	return value
}

func (in *interpreter) arms(arms []*syntax.Node, subject *term.Term, compares bool, sc *scope) *term.Term {
	for i, arm := range arms {
		body := func() *term.Term {
			value := in.perform(arm.Body, sc)
			if in.flow == broke {
				in.flow = onward
			}
			return value
		}
		if len(arm.List) == 0 {
			return body()
		}
		tests := in.values(arm.List, sc)
		for j, test := range tests {
			if compares {
				tests[j] = in.decided(term.Relate(term.Equal, subject, test), arm.List[min(j, len(arm.List)-1)])
			}
		}
		condition := term.Apply(term.OpOr, tests...)
		if holds, known := condition.Truth(); known && !holds {
			continue
		}
		if len(in.guards) >= mostGuards {
			in.fork(condition, at(arm, sc), body, nil)
			continue
		}
		return in.fork(condition, at(arm, sc), body, func() *term.Term { return in.arms(arms[i+1:], subject, compares, sc) })
	}
	return term.Nil
}
