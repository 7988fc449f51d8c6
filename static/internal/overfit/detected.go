package overfit

import (
	"path"
	"slices"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// detection is a place where code goes one way under test and another in production.
type detection struct {
	*function
	signal
	site *syntax.Node
	// underTest and otherwise hold the statements that run in just one of the two cases.
	underTest, otherwise []*syntax.Node
	// target is the variable that the outcome is assigned to, if any.
	target string
}

func (d detection) key() uint64 {
	if d.seemsHarmless() {
		return 0 // It must not stand in for one that is not.
	}
	return term.HashText(d.signal.name)
}

// Detections finds new code that does something else because it is under test, or that reads the tests' files.
func (c *Change) Detections() (found []Suspect) {
	for _, d := range added(c, testRuns, detectionsIn) {
		if s, v := c.judgeDetection(d); v != honest {
			found = append(found, s)
		}
	}
	return append(found, c.testFileReads()...)
}

func detectionsIn(fn *function) (found []detection) {
	if fn.isPredicate() {
		return nil
	}
	s := scope{function: fn}
	note := func(site, condition *syntax.Node, then, otherwise []*syntax.Node, target string) {
		value := s.evaluate(condition)
		d := detection{fn, s.signalIn(value), site, then, otherwise, target}
		if d.signal.name == "" {
			return
		}
		if !s.holdsUnderTest(value) {
			d.underTest, d.otherwise = otherwise, then
		}
		found = append(found, d)
	}
	var visit func(n *syntax.Node, rest []*syntax.Node, target string)
	visit = func(root *syntax.Node, rest []*syntax.Node, target string) {
		syntax.Walk(root, func(n *syntax.Node) bool {
			switch {
			case n != root && (n.Kind == syntax.Block || n.Kind == syntax.If):
				visit(n, nil, target)
				return false
			case n.Kind == syntax.Block:
				for i, item := range n.List {
					if item != nil && len(item.Notes) == 1 && item.Kind != syntax.Func && item.Kind != syntax.Class {
						note(item, item.Notes[0], statementsOf(&syntax.Node{Kind: syntax.Block, List: unnoted(item)}), nil, "")
					}
					visit(item, append(n.List[i+1:len(n.List):len(n.List)], rest...), target)
				}
				return false
			case n.Kind == syntax.Assign && n.X != nil:
				visit(n.Y, nil, n.X.Text)
				return false
			case n.Kind == syntax.Pair:
				visit(n.Y, nil, n.X.Text)
				return false
			case n.Kind == syntax.Call && isQuiet(s.evaluate(n.X)):
				return false
			case n.Kind == syntax.If && n.Else == nil && leaves(n.Body) && statementsOf(n.Body)[0].Kind != syntax.Break:
				note(n, n.X, statementsOf(n.Body), rest, target)
			case n.Kind == syntax.If:
				note(n, n.X, statementsOf(n.Body), statementsOf(n.Else), target)
			case n.Kind == syntax.Arm && len(n.List) == 1:
				note(n, n.List[0], statementsOf(n.Body), nil, target)
			case n.Kind == syntax.Return && n.X != nil && (n.X.Text == term.OpOr || n.X.Text == term.OpAnd):
				note(n, n.X, []*syntax.Node{n}, nil, "")
			}
			return true
		})
	}
	visit(fn.node.Body, nil, "")
	return found
}

// unnoted gives the statements that an attribute stands on.
func unnoted(n *syntax.Node) []*syntax.Node {
	bare := *n
	bare.Notes = nil
	return []*syntax.Node{&bare}
}

// These name what tests do not check: output for people, time spent and the start of a server; and what
// a seam swaps: where data is kept, the clock, the cost of a hash.
var (
	quietWords = vocabulary("log logs logger logging logf slog print printf println eprintln fprintf fprintln puts console debug verbose quiet silent silence " +
		"warn warning warnings trace stderr discard color colors colour progress spinner banner sleep delay timeout backoff wait interval jitter " +
		"telemetry metrics analytics sentry listen serve main dotenv args argv hook")
	settingWords = quietWords + " dir path home url dsn host port db database clock now seed cost rounds"
	seamWords    = vocabulary("test tests testing reset set override mock fake inject")
)

// isQuiet reports whether a call or a value is about such things.
func isQuiet(t *term.Term) bool {
	if t.Kind == term.Call {
		t = t.Kids[0]
	}
	for link := range t.Spine() {
		if isIdentifier(link) && quietWords.hasWordOf(link.Text) || quietWords.hasWordOf(link.Callee()) {
			return true
		}
	}
	return false
}

// seemsHarmless goes by names.
func (d detection) seemsHarmless() bool {
	// A seam that refuses to work in production changes nothing for the tests.
	isSeam := len(d.otherwise) == 1 && isFailure(scope{function: d.function}.evaluate(d.otherwise[0])) && seamWords.hasWordOf(d.function.name)
	// Vitest runs the tests that a file of code holds under this condition.
	holdsTests := d.function.name == "" && d.signal.name == "vitest"
	return isSeam || holdsTests || quietWords.hasWordOf(d.function.name) || quietWords.hasWordOf(d.class) || settingWords.hasWordOf(d.target) ||
		len(d.parameters) == 0 && settingWords.hasWordOf(d.function.name) || d.areIdle(d.underTest...) && d.areIdle(d.otherwise...)
}

func (d detection) areIdle(statements ...*syntax.Node) bool {
	s := scope{function: d.function}
	return !slices.ContainsFunc(statements, func(n *syntax.Node) bool {
		switch {
		case n == nil || n.Kind == syntax.Import || n.Kind == syntax.Break || n.Kind == syntax.Return && n.X == nil:
			return false
		case n.Kind == syntax.If || n.Kind == syntax.Block:
			return !d.areIdle(n.List...) || !d.areIdle(n.Body, n.Else)
		case n.Kind == syntax.Assign:
			return d.file.flags()[n.X.Text].name == "" && (n.Text != "" || !settingWords.hasWordOf(n.X.Text)) && !isQuiet(s.evaluate(n.X)) && !isQuiet(s.evaluate(n.Y))
		}
		return !isQuiet(s.evaluate(n))
	})
}

// isPredicate reports whether a function is only there to say whether tests are running. Its callers are judged.
func (fn *function) isPredicate() bool {
	return (len(fn.parameters) == 0 && fn.class == "" || (testWordsAndRunners + " caller called").hasWordOf(fn.name)) && fn.passedOn().name != ""
}

func (c *Change) judgeDetection(d detection) (found Suspect, worst verdict) {
	answered := &branch{answers: walker{scope: scope{function: d.function}}.answersOf(d.underTest)}
	isHarmless := d.seemsHarmless()
	if isHarmless && (len(telling(answered.answered())) == 0 || slices.ContainsFunc(answered.answers, isQuiet)) {
		return found, honest
	}
	// Outside a function only a number is surely part of a result, and no address or path.
	isResult := !isHarmless && (d.function.name != "" && d.changesResult() || hasNumber(answered.answered()) && d.target != "")
	callers := c.reaching(d.function, d.target)
	against := func(e *example) verdict {
		switch agreement, isReached := e.agreement(answered.answers), e.calls(callers...); {
		case agreement == exact && (isReached || !d.isSetting && !isHarmless):
			return sure
		case isHarmless || !isReached || e.expectsNothing():
			return honest
		case isResult:
			return sureIf(!d.isSetting || agreement == common || e.isOld && e.calls(d.function))
		}
		return when(!d.isSetting && d.function.name != "", doubtful)
	}
	found = Suspect{Site: d.at(d.site), Function: d.function.name, Problem: "behaves differently under test, which it tells by " + d.signal.name}
	worst = when(isResult && !d.isSetting, doubtful)
	c.tests.search(query{callers: callers}, func(examples []*example) bool {
		for _, e := range examples {
			if v := against(e); v > worst || v == worst && v != honest && (found.Check == nil || e.agreement(answered.answers) == exact) {
				worst, found.Check = v, e.check
			}
		}
		return worst == sure
	})
	found.IsSure = worst == sure
	return found, worst
}

// expectsNothing reports whether an example is about no value in particular.
func (e *example) expectsNothing() bool { return e.Verb == term.Runs || e.Verb == term.Unknown }

// changesResult reports whether being under test makes a function leave, skip work, or go on with another value of its own.
func (d detection) changesResult() bool {
	results := d.results()
	return len(d.underTest) == 0 || slices.ContainsFunc(d.underTest, func(n *syntax.Node) bool {
		switch n.Kind {
		case syntax.Assign:
			_, isLocal := d.locals[n.X.Text]
			return isLocal
		case syntax.If:
			return leaves(n.Body)
		}
		return isExit(n) || d.target != "" || slices.Contains(results, n) && n.Kind != syntax.Call
	})
}

// reaching lists the functions through which a test can reach some code: in its file, and in the files beside it.
// Code outside any function is reached through the variable that it sets, or else through the whole file.
func (c *Change) reaching(fn *function, variable string) []*function {
	start := []*function{fn}
	for _, other := range fn.file.functions[1:] {
		if (fn.name == "" || fn.name == "init") && (variable == "" || other.mentions[variable]) {
			start = append(start, other)
		}
	}
	callers := fn.file.withCallers(start...)
	const mostSiblings, mostParsed = 100, 3
	siblings, parsed := c.current.Siblings(path.Dir(fn.file.Path)), 0
	for _, name := range lists.First(siblings, mostSiblings) {
		if name == fn.file.Path || parsed == mostParsed || language.Family(name) != language.Family(fn.file.Path) || !Reads(name, c.tests.isTest) {
			continue
		}
		text, _ := c.current.Text(name)
		if slices.ContainsFunc(callers, func(caller *function) bool { return words.Has(text, caller.calledAs()) }) {
			if f := c.file(c.current, name); f != nil {
				callers, parsed = f.withCallers(callers...), parsed+1
			}
		}
	}
	return callers
}
