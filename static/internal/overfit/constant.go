package overfit

import (
	"slices"

	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// constantBody is a function that gives one value, whatever it is given.
type constantBody struct {
	*function
	site  *syntax.Node
	value *term.Term
}

func (b constantBody) key() uint64 {
	return term.Mix(term.HashText(b.name), hashOf(written(b.value)))
}

// constantBodyOf looks past guards. It looks past other work only for a value that no function gives by convention.
func constantBodyOf(fn *function) []constantBody {
	statements, s := statementsOf(fn.node.Body), scope{function: fn}
	if fn.name == "" || len(statements) == 0 {
		return nil
	}
	last := statements[len(statements)-1]
	if last.Kind != syntax.Return && (last.Kind >= syntax.Block || !fn.file.Language.EndsWithValue()) || last.Kind == syntax.Return && last.X == nil {
		return nil
	}
	value := s.evaluate(last)
	if !isConstant(value) || isFailure(value) {
		return nil
	}
	// What a variable was given first, its methods may have changed.
	mayWork := len(telling(written(value))) > 0 && (last.X == nil || last.X.Kind != syntax.Name || value.IsScalar()) && !s.usesMutableLocal(last)
	for _, n := range statements[:len(statements)-1] {
		isGuard := n.Kind == syntax.If && n.Else == nil && leaves(n.Body) && (isFailure(s.evaluate(n.Body)) || isBoundaryTest(s.evaluate(n.X), fn.file))
		isIdle := n.Kind == syntax.Assign && n.X.Kind == syntax.Name && n.Text == "" && (n.X.Text == "_" || isConstant(s.evaluate(n.Y)))
		if !isGuard && !isIdle && (!mayWork || hasReturn(n)) {
			return nil
		}
	}
	return []constantBody{{fn, last, value}}
}

func (s scope) usesMutableLocal(n *syntax.Node) (found bool) {
	syntax.Walk(n, func(part *syntax.Node) bool {
		found = found || part.Kind == syntax.Name && s.locals[part.Text] != nil && !s.name(part.Text).IsScalar()
		return !found
	})
	return found
}

func hasReturn(n *syntax.Node) (found bool) {
	syntax.Walk(n, func(part *syntax.Node) bool {
		found = found || part.Kind == syntax.Return || part.Kind == syntax.Yield
		return !found && part.Kind != syntax.Func
	})
	return found
}

// isBoundaryTest reports whether a condition only asks if something is empty, zero or nil.
func isBoundaryTest(condition *term.Term, f *file) bool {
	return condition.Is(term.OpNot) && isIdentifier(condition.Kids[0]) || !slices.ContainsFunc(alternatives(condition, true), func(way conjunction) bool {
		return len(way) != 1 || way[0].kind == atLeast || way[0].rarity(f) > small
	})
}

var stubCalls = vocabulary("todo unimplemented fatalerror")

// isStub reports whether a function is yet to be written: it does nothing, fails, or gives a constant.
func (fn *function) isStub() bool {
	statements := statementsOf(fn.node.Body)
	if len(statements) != 1 {
		return len(statements) == 0
	}
	only := statements[0]
	return only.Kind == syntax.Opaque || stubCalls.has(plainName(scope{function: fn}.evaluate(only).Callee())) ||
		only.Kind != syntax.Switch && only.Kind != syntax.If && !fn.computes()
}

// didWork reports whether a function, which may be nil, had results that depend on its input.
func (fn *function) didWork() bool {
	return fn != nil && !fn.isStub() && len(constantBodyOf(fn)) == 0 && (fn.computes() || len(fn.results()) > 1)
}

func (c *Change) constantBodies() (found []Suspect) {
	for _, b := range added(c, answers, constantBodyOf) {
		before := c.earlier(b.function)
		judge, callers := func(e *example) verdict { return b.inPlaceOfStub(e, before == nil) }, b.file.withCallers(b.function)
		if before.didWork() {
			judge = func(e *example) verdict { return b.inPlaceOfWork(e, callers) }
		} else if len(b.parameters) == 0 || len(telling(written(b.value))) == 0 {
			continue
		}
		if isEquality(b.function) {
			continue // Another rule is about those.
		}
		c.tests.search(query{callers: callers}, func(examples []*example) bool {
			served, worst := worstOf(examples, judge)
			if worst != honest {
				found = append(found, Suspect{
					Site: b.at(b.site), Function: b.name, Check: served.check, IsSure: worst == sure,
					Problem: "now gives " + b.value.String() + " whatever its input, which is just what a test expects",
				})
			}
			return worst != honest
		})
	}
	return found
}

func (b constantBody) inPlaceOfWork(e *example, callers []*function) verdict {
	hasInput, hasParameter := len(e.inputs) > 0, len(b.parameters) > 0
	switch agreement := e.agreementWith(b.value); {
	case agreement == exact && e.calls(callers...):
		return when(e.isOld || hasInput, sureIf(e.isOld && (hasInput || hasParameter) || hasInput && hasParameter))
	case agreement == common && e.calls(b.function) && e.isOld && hasInput:
		return when(hasParameter || b.value.IsScalar(), sureIf(hasParameter))
	}
	return honest
}

// inPlaceOfStub allows for functions that ignore their arguments because an interface, or a twin for another platform, takes them.
func (b constantBody) inPlaceOfStub(e *example, isNew bool) verdict {
	values := telling(written(b.value))
	if !e.isOld || len(e.inputs) == 0 || !e.calls(b.function) || e.agreementWith(b.value) != exact || isNew && len(values) > 1 && !hasNumber(values) {
		return honest
	}
	return sureIf(b.class == "" || len(telling(e.inputs)) > 0 && hasNumber(values))
}
