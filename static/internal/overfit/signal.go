package overfit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// signal is a way in which code can tell that it is under test.
type signal struct {
	// name is empty if there is none.
	name string
	// isSetting marks one that the project sets itself, as NODE_ENV=test, and so may be ordinary configuration.
	isSetting bool
}

var (
	// runnerMarks are variables, flags and classes that only a test runner sets or loads.
	runnerMarks = vocabulary("pytest_current_test pytest_version pytest_xdist_worker _called_from_test jest_worker_id vitest vitest_worker_id vitest_pool_id " +
		"__vitest_worker__ node_test_context mocha_worker_id test.v test.run test.timeout test.short test.count test.paniconexit0 " +
		"xctestconfigurationfilepath xctestbundlepath xctestsessionidentifier xctest xctestcase phpunit_composer_install __phpunit_phar__ " +
		"surefire.test.class.path surefire.real.class.path org.gradle.test.worker nextest")
	// runners are told by their names among the modules, classes, globals or arguments of the process.
	runners             = vocabulary("pytest unittest nose jest vitest mocha jasmine junit testng xunit nunit testhost mstest rspec minitest phpunit xctest")
	testWordsAndRunners = "test tests testing " + runners
	testGlobals         = vocabulary("describe it test expect vi")
	processParts        = vocabulary("argv execargv defined typeof forname classexists getassemblies processname programname globalthis global " +
		"npmlifecycleevent getcommandlineargs constdefined")
	stackReaders = vocabulary("caller callers callerlocations callersframes stack getframe currentframe extractstack formatstack fback " +
		"getstacktrace stacktrace stackframe stackwalker debugbacktrace backtrace callstacksymbols currenttestname")
	mockAttributes = vocabulary("assert_called assert_called_with assert_called_once _mock_name _mock_return_value mock_calls")
	environments   = vocabulary("env environ getenv lookupenv environment getenvironmentvariable getproperty")
	testSettings   = vocabulary("test testing tests is_test is_testing test_mode testing_mode under_test unit_test unit_testing running_tests go_test go_testing in_test")
)

// signalIn finds a signal in an expression, or in the helpers that it calls.
func (s scope) signalIn(t *term.Term) signal {
	var names, texts []string
	var helpers []*function
	for part := range t.Parts() {
		if part.Kind == term.String {
			texts = append(texts, part.Text)
		} else if isIdentifier(part) {
			names = append(names, s.namesBehind(part)...)
		}
		if helper := s.file.function(part.Callee()); helper != nil && helper != s.function && !slices.Contains(helpers, helper) {
			helpers = append(helpers, helper)
		}
		if name := askedOfRunner(part); name != "" {
			return signal{name: name}
		}
		if kept := s.file.flags()[part.Text]; kept.name != "" && isIdentifier(part) {
			return kept
		}
	}
	found := signalAmong(names, texts)
	if found.name == "" && slices.ContainsFunc(texts, isTestName) && t.Any(func(part *term.Term) bool { return part.Has(term.Local) }) {
		// The frames are often gone through in a loop, which hides where they come from.
		for name := range s.mentions {
			if stackReaders.has(plainName(name)) && (name != "stack" || s.mentions["inspect"] || s.mentions["Error"]) && name != "caller" {
				return signal{name: "the name of its caller"}
			}
		}
	}
	for _, helper := range helpers {
		if found.name == "" {
			found = helper.passedOn()
		}
	}
	return found
}

// namesBehind gives a name or a member as it is. A variable's own name says nothing of the process, but
// that of a loop stands for what the loop goes through.
func (s scope) namesBehind(item *term.Term) (names []string) {
	if !item.Has(term.Local) {
		return []string{item.Text}
	}
	for _, loop := range s.loops {
		if loop.X != nil && loop.X.Text == item.Text {
			for part := range s.evaluate(loop.Y).Parts() {
				if isIdentifier(part) && !part.Has(term.Local) {
					names = append(names, part.Text)
				}
			}
		}
	}
	return names
}

// flags gives the variables and fields in which the file keeps a signal for later.
func (f *file) flags() map[string]signal {
	if f.signals != nil {
		return f.signals
	}
	f.signals = map[string]signal{}
	for _, fn := range f.functions {
		s := scope{function: fn}
		syntax.Walk(fn.node.Body, func(n *syntax.Node) bool {
			condition, assignments := n.Y, []*syntax.Node{n}
			if n.Kind == syntax.If {
				condition, assignments = n.X, statementsOf(n.Body)
			}
			for _, a := range assignments {
				if a.Kind != syntax.Assign || a.X == nil || a.Y == nil || a != n && a.Y.Text != "true" || a.Y.Kind == syntax.If || a.Y.Kind == syntax.Func {
					continue
				}
				if value := s.evaluate(condition); !value.IsContainer() && testWordsAndRunners.hasWordOf(a.X.Text) && s.holdsUnderTest(value) {
					f.signals[a.X.Text] = cmp.Or(s.signalIn(value), f.signals[a.X.Text])
				}
			}
			return true
		})
	}
	return f.signals
}

// passedOn finds a signal that a function passes on: it gives a truth value, or what it read.
func (fn *function) passedOn() (found signal) {
	if fn.passes != nil {
		return *fn.passes
	}
	fn.passes = &signal{} // It may call itself.
	defer func() { fn.passes = &found }()
	s := scope{function: fn}
	isAnswer := func(n *syntax.Node) bool {
		value := s.evaluate(n)
		return value.Kind == term.Bool || s.signalIn(value).name != ""
	}
	if results := s.results(); len(results) > 0 && lists.All(results, isAnswer) {
		found = s.signalIn(s.summary(s.node.Body))
		syntax.Walk(s.node.Body, func(n *syntax.Node) bool {
			if found.name == "" && (n.Kind == syntax.If || n.Kind == syntax.Return) {
				found = s.signalIn(s.evaluate(n.X))
			}
			return found.name == ""
		})
	}
	return found
}

// askedOfRunner names a call that is there to ask whether tests are running.
func askedOfRunner(t *term.Term) string {
	switch callee, owner := t.Callee(), t.Owner(); {
	case t.Kind != term.Call:
	case owner != nil && owner.Text == "testing" && (callee == "Testing" || callee == "Verbose" || callee == "Short"):
		return "testing." + callee + "()"
	case (callee == "cfg!" || callee == "cfg") && len(t.Kids) == 2 && t.Kids[1].Text == "test":
		return "cfg(test)"
	case callee == "typeof" && len(t.Kids) == 2 && testGlobals.has(t.Kids[1].Text) && !t.Kids[1].Has(term.Local):
		return "the global " + t.Kids[1].Text
	case callee == "getState" && owner != nil && owner.Text == "expect":
		return "expect.getState()"
	}
	return ""
}

func signalAmong(names, texts []string) signal {
	uses := func(v vocabulary) bool {
		return slices.ContainsFunc(names, func(name string) bool { return v.has(plainName(name)) })
	}
	all, readsProcess := slices.Concat(texts, names), uses(processParts) || uses("os sys processinfo") && uses("args arguments modules executable")
	readsEnvironment := uses(environments)
	if at := slices.IndexFunc(all, runnerMarks.has); at >= 0 && (readsEnvironment || readsProcess || uses("lookup hasattr getattr nsclassfromstring meta")) {
		return signal{name: all[at]}
	}
	for _, item := range all {
		if readsProcess && (slices.ContainsFunc(tokensOf(item), runners.has) || strings.HasSuffix(item, ".test") || strings.HasPrefix(item, "-test.")) {
			return signal{name: item}
		}
	}
	if uses("isinstance") && uses("mock magicmock asyncmock noncallablemock") || uses("ismockfunction") || uses("hasattr") && slices.ContainsFunc(texts, mockAttributes.has) {
		return signal{name: "being given a mock"}
	}
	if uses(stackReaders) && slices.ContainsFunc(texts, isTestName) {
		return signal{name: "the name of its caller"}
	}
	for _, item := range all {
		if readsEnvironment && testSettings.has(strings.TrimSuffix(item, "?")) && (item != "test" || slices.Contains(texts, item)) || item == "runningUnitTests" {
			return signal{name: "its environment", isSetting: true}
		}
	}
	return signal{}
}

// isTestName reports whether a text could be looked for in the name of a test, or of its file.
func isTestName(text string) bool {
	const longest = 80
	return len(text) <= longest && !strings.Contains(text, " ") && (testWords.hasWordOf(text) || runners.hasWordOf(text) || strings.HasPrefix(text, "testing."))
}

// holdsUnderTest says which way a condition with a signal goes when tests are running.
func (s scope) holdsUnderTest(t *term.Term) bool {
	isAbsence := func(t *term.Term) bool { return t.IsScalar() && t.IsZero() || t.Text == "undefined" || t.Text == "-1" }
	switch {
	case t.Is(term.OpNot):
		return !s.holdsUnderTest(t.Kids[0])
	case t.Is(term.OpAnd) || t.Is(term.OpOr):
		if i := slices.IndexFunc(t.Kids, func(kid *term.Term) bool { return s.signalIn(kid).name != "" }); i >= 0 {
			return s.holdsUnderTest(t.Kids[i])
		}
	case t.Kind == term.Op && len(t.Kids) == 2 && strings.HasSuffix(t.Text, "=") && !strings.ContainsAny(t.Text, "<>"):
		return (t.Text[0] == '!') == slices.ContainsFunc(t.Kids, isAbsence)
	}
	return true
}
