package interpret

import "github.com/guardian/guardian/static/internal/term"

// testWord evaluates the words that declare, mark and end tests.
func (voc vocabulary) testWord(name string, args operands, l *line) *term.Term {
	x := args.at(0)
	switch name {
	case "mark":
		return withRef(term.New(term.Op, opMark, args...), l.site)
	case "marked":
		return term.New(term.Op, opMarked, x, term.New(term.List, "", args.from(1)...))
	case "provider":
		return voc.provider(x.Text, l)
	case "fixture":
		value := term.Nil
		voc.fixture(x.Text, nil, func(provided *term.Term) { value = provided })
		return value
	case "runTests":
		return voc.runTests(l.site)
	case "skip":
		voc.skip(l.site)
	case "exit":
		voc.exit(x, l.site)
	case "group":
		voc.declareGroup(x, args.at(1), voc.collect(args.from(2)...), l.invocation)
	case "test":
		voc.declareTest(x, args.at(1), voc.collect(args.from(2)...), l.invocation)
	case "apply":
		voc.applyMarks(voc.collect(args...))
	case "amend":
		if last := len(voc.plans) - 1; last >= 0 {
			voc.plans[last].marks.add(x, 0)
		}
	case "generate":
		voc.run.generated = append(voc.run.generated, voc.collect(args...).tables...)
	case "before":
		voc.group.before = append(voc.group.before, x)
	case "after":
		if f, ok := x.Ref.(*closure); ok && len(args) > 1 {
			voc.marksOf(f).add(args[1], 0)
		}
		voc.group.after = append(voc.group.after, x)
	case "define":
		voc.group.definitions = append(voc.group.definitions, definition{x.Text, args.at(1)})
	case "cleanup":
		voc.run.cleanups = append(voc.run.cleanups, x)
	case "sub":
		voc.subtest(func() { voc.await(voc.invoke(x, l.with(args.from(1)...))) })
	default:
		return nil
	}
	return term.Nil
}
