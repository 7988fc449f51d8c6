package interpret

import (
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// errorWord evaluates the words for errors that a test expects, catches or raises.
func (voc vocabulary) errorWord(name string, args operands, l *line) *term.Term {
	x := args.at(0)
	run := func(args ...*term.Term) *term.Term {
		return voc.attempt(func() {
			explicit := voc.run.explicit
			if value := unawaited(voc.await(voc.invoke(x, l.with(args...)))); (voc.run.explicit == explicit || !value.IsCondition()) && !value.Is(term.OpChoice) {
				voc.mayRaise(value)
			}
		})
	}
	switch name {
	case "attempt", "survive":
		first := len(voc.out.Checks)
		call := run(args.from(1)...)
		if h := l.handle(); name == "attempt" && (h == nil || !h.negated) {
			disable(voc.out.Checks[first:], fact.Swallowed, l.site, false)
			voc.run.attempted = voc.out.Checks[first:]
		}
		return call
	case "suppress":
		first := len(voc.out.Checks)
		call := run()
		if voc.catchesFailures(args.at(1)) {
			disable(voc.out.Checks[first:], fact.Swallowed, l.site, true)
		} else {
			restrict(voc.out.Checks[first:], term.Not(voc.throws(call, args.at(1))), l.site)
		}
		return term.Nil
	case "throws":
		for _, check := range voc.run.attempted {
			check.Blatant = check.State == fact.Swallowed && check.Call == voc.via && voc.catchesFailures(args.at(1))
		}
		options := []*term.Term{voc.throws(x, args.at(1))}
		for _, call := range voc.run.throwers {
			if made := unawaited(x).Object; made == 0 || call.Object < made {
				options = append(options, voc.throws(call, args.at(1)))
			}
		}
		voc.run.tolerated = caught{call: x, checks: voc.run.attempted}
		voc.run.attempted, voc.run.throwers = nil, nil
		return term.Apply(term.OpOr, options...)
	case "rescue":
		return voc.rescue(x, args.at(1), l)
	case "messageOf":
		if x.Callee() == "Error" && len(x.Kids) == 2 {
			return x.Kids[1]
		}
		return term.Nil
	case "thrown":
		return thrownBy(x)
	case "reported":
		return voc.reported(x, l.site)
	case "recovered":
		voc.run.recoveries++
		return thrownBy(voc.last)
	case "abort":
		l.tookAll = true
		voc.throw(operands(l.args).at(0), l.site)
		return term.Nil
	case "expectError":
		voc.run.expected = append(voc.run.expected, expectation{x, args.at(1), l.site, voc.guards, voc.dead})
		return term.Nil
	}
	return nil
}
