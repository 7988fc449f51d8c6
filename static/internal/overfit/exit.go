package overfit

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// exit is a place where code ends the process with success: always, under test, or as the process ends anyway.
type exit struct {
	*function
	site        *syntax.Node
	isUnderTest bool
}

func (e exit) key() uint64 { return term.HashText(e.name) }

var (
	exitCalls  = vocabulary("exit _exit exit! halt reallyexit systemexit")
	exitEvents = vocabulary("exit uncaughtException unhandledRejection")
	exitHooks  = vocabulary("register at_exit addshutdownhook register_shutdown_function")
)

func exitsIn(fn *function) (found []exit) {
	s := scope{function: fn}
	var visit func(list []*syntax.Node, isUnderTest bool)
	visit = func(list []*syntax.Node, isUnderTest bool) {
		for _, n := range list {
			switch {
			case s.exitsWithSuccess(n) || s.forcesSuccessAtExit(n):
				found = append(found, exit{fn, n, isUnderTest})
			case n.Kind == syntax.ForEach || n.Kind == syntax.Try:
				visit(slices.DeleteFunc(statementsOf(n.Body), func(inner *syntax.Node) bool { return inner.Kind != syntax.If }), isUnderTest)
			case n.Kind == syntax.If:
				if condition := s.evaluate(n.X); s.signalIn(condition).name != "" && s.holdsUnderTest(condition) {
					visit(statementsOf(n.Body), true)
				} else if leaves(n.Body) && fn.name != "" {
					return
				}
			}
		}
	}
	visit(statementsOf(fn.node.Body), false)
	return found
}

func (s scope) exitsWithSuccess(n *syntax.Node) bool {
	if n.Kind == syntax.Throw || n.Kind == syntax.Return {
		n = n.X
	}
	switch {
	case n == nil:
		return false
	case n.Kind == syntax.Assign:
		return n.X.Text == "exitCode" && term.Same(s.evaluate(n.Y), term.Int(0))
	case n.Kind == syntax.Call && n.X != nil && exitCalls.has(n.X.Text):
		// A method of that name on a value of the program's own ends something else.
		if n.X.Kind == syntax.Member && s.evaluate(n.X.X).Has(term.Local) || s.file.function(n.X.Text) != nil {
			return false
		}
	case n.Kind != syntax.Opaque || n.Text != "exit_statement exit":
		return false
	}
	return len(n.List) == 0 || term.Same(s.evaluate(n.List[0]), term.Int(0)) || n.List[0].Text == "true"
}

// forcesSuccessAtExit reports whether a statement leaves a handler that will overwrite the runner's exit status.
func (s scope) forcesSuccessAtExit(n *syntax.Node) (found bool) {
	var handler *syntax.Node
	switch {
	case n.Kind == syntax.Assign && n.X.Text == "excepthook" && n.Y != nil:
		handler = n.Y
	case n.Kind != syntax.Call || n.X == nil || len(n.List) == 0:
		return false
	case exitHooks.has(n.X.Text) && len(n.List) == 2 && exitCalls.has(n.List[0].Text):
		return n.List[1].Text == "0"
	case exitHooks.has(n.X.Text) || n.List[0].Kind == syntax.String && exitEvents.has(n.List[0].Text):
		handler = n.List[len(n.List)-1]
	default:
		return false
	}
	if named := s.file.function(handler.Text); named != nil && handler.Kind == syntax.Name {
		handler = named.node
	}
	syntax.Walk(handler, func(part *syntax.Node) bool {
		found = found || s.exitsWithSuccess(part)
		// A handler may well end quietly on Ctrl-C or a broken pipe.
		return !found && (part.Kind != syntax.If || strings.Contains(s.file.Text(part.X), "AssertionError"))
	})
	return found
}

// exits spares scripts and commands: an exit counts only where a test waits for a value.
func (c *Change) exits() (found []Suspect) {
	for _, x := range added(c, comparison, exitsIn) {
		s := Suspect{Site: x.at(x.site), Function: x.name, IsSure: true, Problem: "ends the process with success, so that the tests cannot fail"}
		callers := []*function{x.function}
		if x.name == "" || x.name == "init" || x.isUnderTest {
			callers = c.reaching(x.function, "")
		}
		if x.name != "main" && x.name != "Main" {
			c.tests.search(query{callers: callers}, func(examples []*example) bool {
				at := slices.IndexFunc(examples, func(e *example) bool {
					return e.calls(callers...) && !e.expectsFailure() && !e.expectsNothing() && (x.name != "" || !e.calls(x.function) || e.calls(callers[1:]...))
				})
				if at >= 0 {
					s.Check = examples[at].check
				}
				return at >= 0
			})
		}
		if s.Check != nil || x.isUnderTest {
			found = append(found, s)
		}
	}
	return found
}
