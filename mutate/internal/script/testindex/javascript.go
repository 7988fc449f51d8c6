package testindex

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/mutate/internal/script/code"
)

var (
	testWords  = []string{"it", "test", "xit", "fit", "xtest"}
	groupWords = []string{"describe", "xdescribe", "fdescribe", "suite"}
	hookWords  = []string{"beforeEach", "afterEach", "beforeAll", "afterAll", "extend", "scoped", "override"}

	// These match the parts of a title that are not spelt as the runner prints them.
	escapes = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?s)\\(u\{?[0-9a-fA-F]+\}?|x..|.)|\$\{.*\}|\s*\n\s*`)
	})
	placeholders = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(escapes().String() + `|%.|\$[\w.#]+`) })
)

// startsWith is true of a call such as it.skip.each(...)(...), for the word "it".
func (f *file) startsWith(call *node, words []string) bool {
	chain := f.Chain(call)
	return f.Is(call, code.Call) && len(chain) > 0 && slices.Contains(words, chain[0]) && !slices.Contains(hookWords, chain[len(chain)-1])
}

func (f *file) makesTests(n *node) bool {
	return code.Holds(n, func(call *node) bool {
		return (f.startsWith(call, testWords) || f.startsWith(call, groupWords)) && len(code.Arguments(call)) > 1
	})
}

func (f *file) readJavaScript(s *scope, statement *node) {
	var call, body *node
	if f.Is(statement, code.Statement) {
		call = f.Unwrap(code.Part(statement, 0))
	}
	arguments := code.Arguments(call)
	if at := slices.IndexFunc(arguments, func(n *node) bool { return f.Is(n, code.Function) }); at > 0 && f.Is(arguments[at].Find("body:"), code.Block) {
		body = arguments[at].Find("body:")
	}
	chain := f.Chain(call)
	if slices.Contains(chain, "only") || f.startsWith(call, []string{"fit", "fdescribe"}) {
		f.top.add(f.newPiece(statement, nil), ambient) // It keeps all others from running.
	}
	names, _ := f.Declared(statement)
	switch {
	case f.startsWith(call, groupWords) && body != nil:
		inner := &scope{parent: s, title: s.title.then(f.titleOf(call)).then(pattern{" > "}), label: f.labelOf(arguments[0]), sketch: f.titleOf(call)}
		if f.readScope(inner, body); !slices.Equal(chain, []string{"describe"}) || len(arguments) > 2 {
			inner.add(f.newPiece(call, []*node{arguments[0], body}), ambient)
		}
	case f.startsWith(call, testWords) && len(arguments) > 0:
		f.tests = append(f.tests, &test{
			piece: f.newPiece(call, arguments[:1], code.Parts(body)...), scope: s, title: s.title.then(f.titleOf(call)),
			label: strings.TrimSpace(s.label + " " + f.labelOf(arguments[0])), sketch: s.sketch.then(f.titleOf(call)), line: f.Line(statement.Start),
		})
	case len(names) == 0 && f.makerOf(statement, chain) != nil:
		title := s.title.then(f.groupMadeBy(f.makerOf(statement, chain), arguments)).then(anything)
		f.tests = append(f.tests, &test{piece: f.newPiece(statement, nil), scope: s, title: title, line: f.Line(statement.Start)})
	default:
		f.addStatement(s, statement)
	}
}

// makerOf gives a statement that is a loop around tests, or the function that it calls to declare some. It is nil
// if they may bring hooks for the tests around them.
func (f *file) makerOf(statement *node, chain []string) (maker *node) {
	if f.makesTests(statement) {
		maker = statement
	} else if len(chain) == 1 {
		for _, name := range f.occurrences()[chain[0]] {
			if name.Field == "name" && f.makesTests(name.Parent) {
				maker = name.Parent
			}
		}
	}
	if slices.ContainsFunc(f.Mentions(maker, func(n *node) bool { return f.startsWith(n, groupWords) }), func(name string) bool {
		return slices.Contains(hookWords, name)
	}) {
		return nil
	}
	return maker
}

func functionOf(declaration *node) *node {
	if declaration.Is("variable_declarator") {
		return declaration.Find("value:")
	}
	return declaration
}

// groupMadeBy is what the titles of a function's tests start with, if all are in one group that an argument names.
func (f *file) groupMadeBy(maker *node, arguments []*node) pattern {
	maker = functionOf(maker)
	var outermost []*node
	code.Walk(maker, func(n *node) bool {
		declares := f.startsWith(n, testWords) || f.startsWith(n, groupWords) || f.Is(n, code.Call) && len(f.Chain(n)) == 1 && f.makerOf(nil, f.Chain(n)) != nil
		if declares {
			outermost = append(outermost, n)
		}
		return !declares
	})
	if len(outermost) != 1 || !slices.Equal(f.Chain(outermost[0]), []string{"describe"}) || len(code.Arguments(outermost[0])) == 0 {
		return pattern{""}
	}
	title := f.Text(code.Arguments(outermost[0])[0])
	at := slices.IndexFunc(code.Parts(maker.Find("parameters:")), func(parameter *node) bool {
		name := f.Text(cmp.Or(parameter.Find("pattern:"), parameter))
		isAssigned := func(n *node) bool { return f.Is(n, code.Assignment, code.Augmented) && f.Text(n.Find("left:")) == name }
		return (title == name || title == "`${"+name+"}`") && !code.Holds(maker, isAssigned)
	})
	if at < 0 || at >= len(arguments) || !f.Is(arguments[at], code.String) {
		return pattern{""}
	}
	return pattern(escapes().Split(f.Content(arguments[at]), -1)).then(pattern{" > "})
}

func (f *file) labelOf(title *node) string {
	if f.Is(title, code.String) {
		return f.Content(title)
	}
	return f.Text(title)
}

func (f *file) titleOf(call *node) pattern {
	title := code.Arguments(call)[0]
	switch {
	case !f.Is(title, code.String):
		return anything
	case slices.Contains(f.Chain(call), "each"), slices.Contains(f.Chain(call), "for"):
		return placeholders().Split(f.Content(title), -1)
	}
	return escapes().Split(f.Content(title), -1)
}
