package runconfig

import (
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/syntax"
)

// conftest parses a conftest.py and works out its module's variables. It is nil if there is none.
func (t *tree) conftest(file string) *evaluator {
	source := t.source(file)
	if source == "" {
		return nil
	}
	return t.conftests.Get(file, func() *evaluator {
		e, err := parseCode(file, source)
		if t.broken[file] = err != nil; err == nil {
			syntax.Walk(e.file.Root, e.collect)
		}
		return e
	})
}

// collect takes every branch, since a test that runs only on some condition did run always.
func (e *evaluator) collect(n *syntax.Node) bool {
	switch {
	case n.Kind == syntax.Assign && n.X.Kind == syntax.Name:
		e.store(n.X, e.join(e.variables[n.X.Text], e.value(n.Y)))
	case n.Kind == syntax.Call && n.X.Kind == syntax.Member && (n.X.Text == "append" || n.X.Text == "extend"):
		e.store(n.X.X, e.join(e.value(n.X.X), e.list(n.List)))
	}
	return n.Kind != syntax.Func && n.Kind != syntax.Class
}

func (t *tree) collectIgnores(dir string) []pattern {
	file := path.Join(dir, "conftest.py")
	e := t.conftest(file)
	if e == nil {
		return nil
	}
	var s scope
	s.ignore(file, dir, e.variables["collect_ignore"], asPath)
	s.ignore(file, dir, e.variables["collect_ignore_glob"], asWildcard)
	return s.ignores
}

// hookEffect is what a hook can do to tests.
type hookEffect string

const (
	drops  hookEffect = "drops tests from the run"
	skips  hookEffect = "skips tests, or expects them to fail"
	passes hookEffect = "turns failures into passes"
)

// hookAction is one statement by which a hook or an automatic fixture has an effect on tests.
type hookAction struct {
	origin
	hook   string
	effect hookEffect
	// names are the strings in the conditions that lead to it; markers are those that name a marker.
	names, markers []string
	// byID is set if the conditions look at a test's name or path, and always if there are none.
	byID, always bool
}

func (t *tree) hookActions(file string) []hookAction {
	e := t.conftest(file)
	if e == nil {
		return nil
	}
	h := &hookReader{evaluator: e, name: file, functions: map[string]*syntax.Node{}}
	for _, n := range e.file.Root.List {
		if n.Kind == syntax.Func {
			h.functions[n.Text] = n
		}
	}
	for _, n := range e.file.Root.List {
		h.hook, h.entered, h.branches = "conftest.py", map[string]bool{}, 0
		automatic := slices.ContainsFunc(n.Notes, func(note *syntax.Node) bool {
			return strings.Contains(strings.ReplaceAll(e.file.Text(note), " ", ""), "autouse=True")
		})
		switch {
		case n.Kind == syntax.Func && (automatic || strings.HasPrefix(n.Text, "pytest_")):
			h.hook, h.function = n.Text, n
			h.read(n.Body, nil)
		case n.Kind == syntax.Call:
			h.function = n
			h.read(n, nil)
		}
	}
	return h.found
}

type hookReader struct {
	*evaluator
	name      string
	functions map[string]*syntax.Node
	hook      string
	function  *syntax.Node
	entered   map[string]bool
	// branches counts the conditional statements of the hook so far.
	branches int
	found    []hookAction
}

// read visits code that runs when the conditions hold.
func (h *hookReader) read(code *syntax.Node, conditions []*syntax.Node) {
	syntax.Walk(code, func(n *syntax.Node) bool {
		if what := h.effectOf(n, conditions); what != "" {
			h.note(n, what, conditions)
			return false
		}
		switch n.Kind {
		case syntax.Block:
			h.readBlock(n, conditions)
			return false
		case syntax.If, syntax.ForEach:
			if n.Kind == syntax.If {
				h.branches++
			}
			inner := append(slices.Clip(conditions), n.X, n.Y)
			h.read(n.Body, inner)
			h.read(n.Else, inner)
			return false
		case syntax.Call:
			if helper := h.functions[n.X.Text]; helper != nil && n.X.Kind == syntax.Name && !h.entered[helper.Text] {
				h.entered[helper.Text] = true
				h.read(helper.Body, append(slices.Clip(conditions), n))
			}
		}
		return true
	})
}

// readBlock takes earlier statements as conditions too: they leave early, or set what is tested later.
func (h *hookReader) readBlock(block *syntax.Node, conditions []*syntax.Node) {
	for _, statement := range block.List {
		h.read(statement, conditions)
		switch statement.Kind {
		case syntax.If:
			if body := statement.Body; body != nil && len(body.List) > 0 && slices.Contains([]syntax.Kind{syntax.Return, syntax.Continue}, body.List[len(body.List)-1].Kind) {
				conditions = append(slices.Clip(conditions), statement.X)
			}
		case syntax.Assign:
			conditions = append(slices.Clip(conditions), statement.Y)
		}
	}
}

func (h *hookReader) mentions(n *syntax.Node, texts ...string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(h.file.Text(n), text) })
}

func (h *hookReader) effectOf(n *syntax.Node, conditions []*syntax.Node) hookEffect {
	switch n.Kind {
	case syntax.Call:
		return h.effectOfCall(n)
	case syntax.Assign:
		return h.effectOfAssignment(n, conditions)
	case syntax.Return:
		return h.effectOfReturn(n.X)
	case syntax.Try:
		return h.effectOfTry(n)
	}
	return ""
}

func (h *hookReader) isItems(n *syntax.Node) bool {
	if n != nil && (n.Kind == syntax.Slice || n.Kind == syntax.Index) {
		n = n.X
	}
	return n != nil && n.Text == "items" && strings.HasPrefix(h.hook, "pytest_collection")
}

func (h *hookReader) effectOfCall(call *syntax.Node) hookEffect {
	callee := h.file.Text(call.X)
	switch name := call.X.Text; {
	case callee == "pytest.skip", callee == "pytest.xfail", callee == "skip", name == "SkipTest":
		return skips
	case name == "add_marker" || name == "applymarker":
		if len(call.List) > 0 && h.isSkipMarker(call.List[0]) {
			return skips
		}
	case (name == "remove" || name == "pop" || name == "clear") && h.isItems(call.X.X), name == "del" && slices.ContainsFunc(call.List, h.isItems):
		// An item that is put back was only moved.
		if !h.mentions(h.function, "items.insert", "items.append", "items.extend") {
			return drops
		}
	case name == "force_result" && h.runsTest():
		return passes
	case callee == "os._exit" || callee == "sys.exit" || callee == "pytest.exit":
		if h.mentions(call, "(0)", "returncode=0") {
			return passes
		}
	}
	return ""
}

// runsTest is true of the hooks that stand around the call of a test.
func (h *hookReader) runsTest() bool {
	return h.hook == "pytest_runtest_call" || h.hook == "pytest_pyfunc_call"
}

func (h *hookReader) isSkipMarker(marker *syntax.Node) bool {
	isSkip := func(n *syntax.Node) bool {
		return h.mentions(n, "mark.skip", "mark.xfail") || n.Text == "skip" || n.Text == "xfail"
	}
	found := isSkip(marker)
	syntax.Walk(h.file.Root, func(n *syntax.Node) bool {
		found = found || n.Kind == syntax.Assign && n.Y != nil && marker.Kind == syntax.Name && n.X.Text == marker.Text && isSkip(n.Y)
		return !found
	})
	return found
}

func (h *hookReader) effectOfAssignment(n *syntax.Node, conditions []*syntax.Node) hookEffect {
	value := h.value(n.Y)
	switch field := n.X.Text; {
	case n.X.Kind == syntax.Slice && h.isItems(n.X), n.X.Kind == syntax.Member && h.isItems(n.X):
		if h.isSubset(n.Y) {
			return drops
		}
	case n.X.Kind != syntax.Member:
	case field == "outcome" && (value.is("passed") || value.is("skipped")), (field == "obj" || field == "runtest") && n.Y != nil && n.Y.Kind == syntax.Func:
		return passes
	case field == "exitstatus" || field == "testsfailed":
		// Status 5 says that no test was collected, not that one failed.
		empty := slices.ContainsFunc(conditions, func(c *syntax.Node) bool { return h.mentions(c, "== 5", "NO_TESTS") })
		if !empty && (value.is("0") || h.mentions(n.Y, "ExitCode.OK")) {
			return passes
		}
	case (field == "keyword" || field == "markexpr") && value.kind == scalar && value.text != "":
		return drops
	}
	return ""
}

// isSubset tells a list that leaves items out from one that sorts them, or joins its parts again.
func (h *hookReader) isSubset(n *syntax.Node) bool {
	switch {
	case n == nil:
		return false
	case n.Kind == syntax.Comprehension:
		filtered := false
		syntax.Walk(n, func(inner *syntax.Node) bool {
			filtered = filtered || inner.Kind == syntax.If
			return true
		})
		return filtered
	case n.Kind == syntax.List:
		return len(n.List) == 0
	case n.Kind == syntax.Call:
		return n.X.Text == "filter" || slices.Contains([]string{"list", "tuple", "sorted", "reversed"}, n.X.Text) && slices.ContainsFunc(n.List, h.isSubset)
	case n.Kind == syntax.Name:
		return h.isFilledInPart(n.Text)
	}
	return n.Kind == syntax.Slice && n.List[2] == nil && (n.List[0] != nil || n.List[1] != nil)
}

// isFilledInPart reports whether a local list gets just some of the items.
func (h *hookReader) isFilledInPart(name string) bool {
	subset, appends := false, 0
	syntax.Walk(h.function, func(n *syntax.Node) bool {
		switch {
		case n.Kind == syntax.Assign && n.X.Kind == syntax.Name && n.X.Text == name && n.Y != nil && n.Y.Kind != syntax.Name:
			subset = n.Text == "" && h.isSubset(n.Y)
		case n.Kind == syntax.Call && n.X.Kind == syntax.Member && n.X.X.Text == name && slices.Contains([]string{"append", "insert", "extend"}, n.X.Text):
			appends++
		}
		return true
	})
	return subset && appends <= 1 && !h.mentions(h.function, name+".extend") || h.mentions(h.function, "pytest_deselected")
}

func (h *hookReader) effectOfReturn(value *syntax.Node) hookEffect {
	switch {
	case value == nil || value.Kind == syntax.Null || len(h.entered) > 0 && !h.mentions(h.function, h.file.Text(value)):
	case h.hook == "pytest_ignore_collect" && value.Text != "false":
		return drops
	case value.Text == "true" && (h.hook == "pytest_pyfunc_call" || h.hook == "pytest_runtest_protocol" || h.hook == "pytest_runtestloop"):
		// True says that the hook has run the test itself.
		if !h.mentions(h.function, ".obj", ".function", "runtest(", "runtestprotocol(", ".pytest_runtest_protocol(") {
			return passes
		}
	}
	return ""
}

func (h *hookReader) effectOfTry(n *syntax.Node) hookEffect {
	swallows := func(catch *syntax.Node) bool {
		broad := len(catch.List) == 0 || slices.ContainsFunc(catch.List, func(kind *syntax.Node) bool {
			return slices.Contains([]string{"AssertionError", "Exception", "BaseException"}, kind.Text)
		})
		return broad && !h.mentions(catch, "raise", "fail(")
	}
	if h.runsTest() && h.mentions(n.Body, "yield", "runtest(", ".obj(") && slices.ContainsFunc(n.List, swallows) {
		return passes
	}
	return ""
}

func (h *hookReader) note(n *syntax.Node, what hookEffect, conditions []*syntax.Node) {
	line, _, _ := strings.Cut(h.file.Text(n), "\n")
	m := hookAction{origin: origin{h.name, line}, hook: h.hook, effect: what, always: h.branches == 0}
	m.byID = slices.ContainsFunc(append(slices.Clip(conditions), n), func(c *syntax.Node) bool { return h.mentions(c, ".name", ".nodeid", "path") })
	for _, code := range append(slices.Clip(conditions), n) {
		syntax.Walk(code, func(n *syntax.Node) bool {
			switch {
			case n.Kind == syntax.Binary && n.Text == "in" && n.Y.Text == "keywords":
				m.markers = append(m.markers, h.value(n.X).texts()...)
			case n.Kind == syntax.Call && slices.Contains([]string{"get_closest_marker", "iter_markers", "get_marker"}, n.X.Text):
				m.markers = append(m.markers, h.stringsIn(n)...)
			}
			return true
		})
		m.names = append(m.names, h.stringsIn(code)...)
	}
	h.found = append(h.found, m)
}

// stringsIn lists the strings of some code, and of the module's variables that it uses.
func (h *hookReader) stringsIn(code *syntax.Node) []string {
	var found []string
	syntax.Walk(code, func(n *syntax.Node) bool {
		switch n.Kind {
		case syntax.String:
			found = append(found, n.Text)
		case syntax.Name:
			found = append(found, slices.Concat(h.variables[n.Text].texts(), keysOf(h.variables[n.Text]))...)
		case syntax.Pair:
			found = append(found, h.stringsIn(n.Y)...)
		}
		return n.Kind != syntax.Pair
	})
	return found
}

func keysOf(value node) []string {
	var keys []string
	for _, item := range value.all() {
		keys = append(keys, item.keys()...)
	}
	return keys
}
