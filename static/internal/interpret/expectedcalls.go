package interpret

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// expectedCall is a call that a mock is told to expect. Later links of its chain may say how often.
type expectedCall struct {
	call   *term.Term
	checks []*fact.Check
	// isDefault is set until a count is given, and isOptional once the call may be left out.
	isDefault, isOptional bool
}

// expectedCalls are those of one run of a test.
type expectedCalls []*expectedCall

// in returns the expectation that a chain of calls starts with, or nil.
func (all expectedCalls) in(chain *term.Term) *expectedCall {
	for link := range chain.Spine() {
		for _, e := range slices.Backward(all) {
			if link.Object == e.call.Object {
				return e
			}
		}
	}
	return nil
}

// withdraw takes back the checks that were made for it so far.
func (e *expectedCall) withdraw() {
	for _, check := range e.checks {
		check.Claim, check.Implied = term.True, true
	}
	e.checks = nil
}

// expectCall records that a mock requires a call as often as count says, which is a number or a pattern. It may be nil.
func (rec *recorder) expectCall(call, count *term.Term, l *line) *term.Term {
	if call.Kind == term.Call {
		e := &expectedCall{call: call, isDefault: true}
		rec.run.expectedCalls = append(rec.run.expectedCalls, e)
		rec.checkCount(e, count, call, l)
	}
	return call
}

// recount gives the expected call that a line's receiver starts with a count in place of its default.
// With a count of nil it is optional for good. On any other receiver, this is an ordinary call.
func (voc vocabulary) recount(count *term.Term, l *line) *term.Term {
	e := voc.run.expectedCalls.in(l.receiver)
	if e == nil {
		return voc.asWritten(l)
	}
	if e.isOptional = e.isOptional || count.Kind == term.Null; e.isDefault || e.isOptional {
		e.withdraw()
	}
	e.isDefault = false
	voc.checkCount(e, count, l.receiver, l)
	return l.receiver
}

func (rec *recorder) checkCount(e *expectedCall, count, chain *term.Term, l *line) {
	claim := term.Relate(term.Equal, term.Apply(term.OpLen, term.New(term.Op, "calls", e.call)), count)
	if _, isKnown := claim.Truth(); count.Kind != term.Null && !isKnown && !e.isOptional {
		first := len(rec.out.Checks)
		rec.check(claim, l.site)
		e.checks = append(e.checks, rec.out.Checks[first:]...)
	}
	if l.isStatement {
		rec.takeAsAction(chain)
	}
}
