package interpret

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// operands are a primitive's arguments. One that is left out is nil.
type operands []*term.Term

func (o operands) at(i int) *term.Term {
	if i < len(o) {
		return o[i]
	}
	return term.Nil
}

func (o operands) from(i int) []*term.Term { return o[min(i, len(o)):] }

// primitive evaluates a call of one of the words that tables are written in. It returns nil for other calls.
func (in *interpreter) primitive(n *syntax.Node, sc *scope) *term.Term {
	name, l := n.X.Text, sc.line
	if name == "choose" && len(n.List) == 3 {
		side := func(i int) func() *term.Term { return func() *term.Term { return in.eval(n.List[i], sc) } }
		return in.fork(in.eval(n.List[0], sc), l.site, side(1), side(2))
	}
	args := operands(in.values(n.List, sc))
	for _, group := range [...]func(string, operands, *line) *term.Term{in.checkWord, in.valueWord, in.collectionWord, in.errorWord, in.testWord, in.argumentWord, in.receiverWord, in.suiteWord, in.mockWord, in.timingWord, in.constantWord} {
		if result := group(name, args, l); result != nil {
			return result
		}
	}
	c := l.with(args...)
	c.scope, c.generic = sc, l.generic
	if strings.HasPrefix(name, "_") {
		c.receiver, c.name = l.receiver, l.name
		if result := in.consult(c, name); result != nil {
			return result
		}
	}
	return in.invoke(in.lookup(name, sc), c)
}

func (in *interpreter) checkWord(name string, args operands, l *line) *term.Term {
	h := l.handle()
	switch verb := term.Verb(name); verb {
	case term.Identical, term.Strict, term.Equal, term.Loose, term.SameItems, term.Subset, term.Contains, term.Prefix, term.Suffix, term.Matches, term.IsA:
		return term.Relate(verb, in.operand(args.at(0)), in.operand(args.at(1)))
	case term.Near:
		return term.Relate(verb, args.at(0), args.at(1), args.at(2), args.at(3))
	}
	switch name {
	case "check":
		return in.tableCheck(args.at(0), l)
	case "fail":
		l.tookAll = true
		in.fail(l.site)
		return term.False
	case "unknown":
		if l.tookAll = true; h != nil {
			in.unknown(h.value, l.name, l.args, h.negated, l.site)
			return l.receiver
		}
		in.unknown(term.Nil, l.name, l.args, false, l.site)
		return term.Nil
	case "later":
		return in.later(settle(args.at(0)), l.first, l.site)
	case "pattern":
		return term.New(term.Pattern, "", args.at(0))
	case "compare":
		return operate(args.at(0).Text, args.at(1), args.at(2))
	case "subject", "as":
		return handle{kind: args.at(0).Text, value: args.at(1), isSubject: name == "subject"}.term()
	case "async":
		h, _ = args.at(0).Ref.(*handle)
	case "on", "flip":
	default:
		return nil
	}
	if h == nil {
		return term.Nil
	}
	changed := *h
	switch changed.words = nil; name {
	case "async":
		changed.isAsync, changed.first = true, l.first
	case "flip":
		changed.negated = !h.negated
	default:
		changed.value = args.at(0)
	}
	return changed.term()
}

// operand is a value as a relation sees it.
func (in *interpreter) operand(t *term.Term) *term.Term {
	if c, ok := t.Ref.(*closure); ok && c.node.Text == "" {
		return in.callback(c)
	}
	return t
}

func (in *interpreter) tableCheck(claim *term.Term, l *line) *term.Term {
	h := l.handle()
	if method := in.special(claim, "truth"); method != nil {
		claim = in.invoke(method, l.with())
	}
	if h != nil && h.negated {
		claim = term.Not(claim)
	}
	first := len(in.out.Checks)
	if holds, known := claim.Truth(); known && !holds && in.mayBeAvoided() && isMeantToFail(l) {
		in.fail(l.site)
	} else {
		in.check(claim, l.site)
	}
	if h != nil && h.isDetached {
		in.detach(first)
	}
	switch runner := operands(l.args).at(0); {
	case in.results && runner.Kind == term.Record && runner.Text == "T" && h == nil:
		// It reports to a testing.T of the test's own making, which nothing looks at.
		disable(in.out.Checks[first:], fact.Swallowed, l.site, false)
	case h != nil && h.isAsync:
		return in.later(term.Nil, h.first, l.site)
	case h != nil:
		return l.receiver
	}
	return claim
}

func (in *interpreter) valueWord(name string, args operands, l *line) *term.Term {
	x := args.at(0)
	switch name {
	case "do":
		return args.at(max(len(args)-1, 0))
	case "call":
		return in.invoke(x, l.with(args.from(1)...))
	case "plain":
		return in.asWritten(l)
	case "tamper":
		call := in.asWritten(l)
		in.step(fact.Tamper, term.New(term.Op, "edit", x, call), l.site)
		return call
	case "len", "abs":
		return term.Apply(name, x)
	case "typeof":
		if in.scriptTests && x == in.absent && !in.via.IsZero() {
			// A helper asks whether it was given an argument.
			return term.Text("undefined")
		}
		return term.Apply(term.OpType, x)
	case "declared":
		if x.Kind == term.Record || x.Kind == term.Null && x.Path != "" {
			return term.Named(term.Named(x.Path+x.Text, 0).Text, term.Bare)
		}
		return term.Apply(term.OpType, x)
	case "await":
		return in.await(x)
	case "text":
		return term.Apply(term.OpConcat, args...)
	case "format":
		return in.format(x, args.from(1), l.scope)
	case "regexp":
		if flags := args.at(1); !flags.IsZero() {
			return term.New(term.Op, term.OpRegexp, term.Apply(term.OpConcat, term.Text("(?"), flags, term.Text(")"), x))
		}
		return term.New(term.Op, term.OpRegexp, x)
	case "escaped":
		if x.Kind == term.String {
			return term.Text(regexp.QuoteMeta(x.Text))
		}
		return x
	case "squeezed":
		// Jest has stopped naming the class of plain data.
		return term.Text(strings.NewReplacer("Object {", "{", "Array [", "[").Replace(strings.Join(strings.Fields(x.Text), " ")))
	case "shape":
		return in.shape(x.Text, namesIn(args.at(1)), l.scope)
	case "partial":
		return withRef(term.New(term.Func, "", args...), partial(args))
	case "lend":
		if f, ok := x.Ref.(*closure); ok {
			in.lend(f, args.from(1)...)
		}
		return x
	case "usual":
		return term.Usual(x)
	case "present":
		return x.With(term.Present)
	case "given":
		return term.Boolean(x.Kind != term.Null)
	case "op":
		return term.Apply(x.Text, args.from(1)...)
	case "ambient":
		return in.object(term.New(term.Ambient, x.Text))
	case "named":
		return term.Named(x.Text, 0)
	case "module":
		if x.Kind != term.String {
			return in.asWritten(l)
		}
		value := in.importModule(l.scope.module, x.Text)
		if m, ok := value.Ref.(*module); ok {
			return cmp.Or(in.global(m, "default"), value)
		}
		return value
	case "print":
		in.run.printed = append(in.run.printed, slices.DeleteFunc(slices.Clone(args), func(arg *term.Term) bool { return arg.Kind == term.String })...)
		return term.Nil
	case "printed":
		return term.New(term.Op, "printed", in.run.printed...)
	}
	return nil
}

// asWritten makes the call that a table's line stands for, as an ordinary one.
func (in *interpreter) asWritten(l *line) *term.Term {
	callee := term.Named(l.name, term.Bare)
	if l.tookAll = true; l.receiver != nil {
		callee = term.MemberOf(l.receiver, l.name)
		if l.receiver.IsContainer() {
			callee = term.New(term.Member, l.name, in.escape(l.receiver, 0))
		}
	}
	if l.isRead {
		return callee
	}
	return in.plainCall(callee, l.invocation)
}

func (in *interpreter) errorWord(name string, args operands, l *line) *term.Term {
	x := args.at(0)
	run := func(args ...*term.Term) *term.Term {
		return in.attempt(func() {
			explicit := in.run.explicit
			if value := unawaited(in.await(in.invoke(x, l.with(args...)))); (in.run.explicit == explicit || !value.IsCondition()) && !value.Is(term.OpChoice) {
				in.mayRaise(value)
			}
		})
	}
	switch name {
	case "attempt", "survive":
		first := len(in.out.Checks)
		call := run(args.from(1)...)
		if h := l.handle(); name == "attempt" && (h == nil || !h.negated) {
			disable(in.out.Checks[first:], fact.Swallowed, l.site, false)
			in.run.attempted = in.out.Checks[first:]
		}
		return call
	case "suppress":
		first := len(in.out.Checks)
		call := run()
		if in.catchesFailures(args.at(1)) {
			disable(in.out.Checks[first:], fact.Swallowed, l.site, true)
		} else {
			restrict(in.out.Checks[first:], term.Not(in.throws(call, args.at(1))), l.site)
		}
		return term.Nil
	case "throws":
		for _, check := range in.run.attempted {
			check.Blatant = check.State == fact.Swallowed && check.Call == in.via && in.catchesFailures(args.at(1))
		}
		options := []*term.Term{in.throws(x, args.at(1))}
		for _, call := range in.run.suspects {
			if made := unawaited(x).Object; made == 0 || call.Object < made {
				options = append(options, in.throws(call, args.at(1)))
			}
		}
		in.run.tolerated = caught{call: x, checks: in.run.attempted}
		in.run.attempted, in.run.suspects = nil, nil
		return term.Apply(term.OpOr, options...)
	case "rescue":
		return in.rescue(x, args.at(1), l)
	case "messageOf":
		if x.Callee() == "Error" && len(x.Kids) == 2 {
			return x.Kids[1]
		}
		return term.Nil
	case "thrown":
		return thrownBy(x)
	case "reported":
		return in.reported(x, l.site)
	case "recovered":
		in.run.recoveries++
		return thrownBy(in.last)
	case "abort":
		l.tookAll = true
		in.throw(operands(l.args).at(0), l.site)
		return term.Nil
	case "expectError":
		in.run.expected = append(in.run.expected, expectation{x, args.at(1), l.site, in.guards, in.dead})
		return term.Nil
	}
	return nil
}

func (in *interpreter) testWord(name string, args operands, l *line) *term.Term {
	x := args.at(0)
	switch name {
	case "mark":
		return withRef(term.New(term.Op, opMark, args...), l.site)
	case "marked":
		return term.New(term.Op, opMarked, x, term.New(term.List, "", args.from(1)...))
	case "provider":
		return in.provider(x.Text, l)
	case "fixture":
		value := term.Nil
		in.fixture(x.Text, nil, func(provided *term.Term) { value = provided })
		return value
	case "runTests":
		return in.runTests(l.site)
	case "skip":
		in.skip(l.site)
	case "exit":
		in.exit(x, l.site)
	case "group":
		in.declareGroup(x, args.at(1), in.collect(args.from(2)...), l.invocation)
	case "test":
		in.declareTest(x, args.at(1), in.collect(args.from(2)...), l.invocation)
	case "apply":
		in.applyMarks(in.collect(args...))
	case "amend":
		if last := len(in.plans) - 1; last >= 0 {
			in.plans[last].marks.add(x, 0)
		}
	case "generate":
		in.run.generated = append(in.run.generated, in.collect(args...).tables...)
	case "before":
		in.group.before = append(in.group.before, x)
	case "after":
		if f, ok := x.Ref.(*closure); ok && len(args) > 1 {
			in.marksOf(f).add(args[1], 0)
		}
		in.group.after = append(in.group.after, x)
	case "define":
		in.group.definitions = append(in.group.definitions, definition{x.Text, args.at(1)})
	case "cleanup":
		in.run.cleanups = append(in.run.cleanups, x)
	case "sub":
		in.subtest(func() { in.await(in.invoke(x, l.with(args.from(1)...))) })
	default:
		return nil
	}
	return term.Nil
}
