package match

import (
	"slices"
	"strings"
	"unicode"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// isRechained reports whether a call that one test chains on an object is a statement in the other.
func (r *reasoner) isRechained(now, then *term.Term) bool {
	if shorter := r.unchained(then, r.by, r.lost); shorter != nil {
		return r.same(now, shorter)
	}
	shorter := r.unchained(now, r.lost, r.by)
	return shorter != nil && r.same(shorter, then)
}

// unchained leaves out of one check's term the last call of its chain, if that is a statement
// before the other check alone. It may return nil.
func (r *reasoner) unchained(t *term.Term, other, own *fact.Check) *term.Term {
	call := t
	if t.Kind == term.Member {
		call = t.Kids[0]
	}
	if call.Kind != term.Call || call == r.whole[0] || call == r.whole[1] || call == fact.AtomOf(own.Claim).Subject {
		return nil
	}
	receiver := receiverOf(call)
	if receiver == nil || !r.m.isStatement(call, other.Setup) || r.m.isStatement(call, own.Setup) {
		return nil
	}
	// One statement does not stand for two calls.
	if slices.ContainsFunc(slices.Collect(receiver.Spine()), func(link *term.Term) bool { return link.Kind == term.Call && linkKey(link) == linkKey(call) }) {
		return nil
	}
	if call != t {
		return term.MemberOf(receiver, t.Text)
	}
	return receiver
}

func (m *Matching) isStatement(call *term.Term, last *fact.Step) bool {
	taken := m.statementsUpTo(last)
	return len(taken) > 0 && (taken[linkKey(call)] || taken[classKey(call)])
}

// isSetter goes by a method's name to tell that it returns its object.
func isSetter(call *term.Term) bool {
	verb := verbOf(call.Callee())
	return len(call.Kids) > 1 && (slices.Contains(configuring, verb) || verb == "add" || verb == "append")
}

// receiverOf returns the object or class that a method is called on, or nil.
func receiverOf(call *term.Term) *term.Term {
	if callee := call.Kids[0]; callee.Kind == term.Name && callee.Path != callee.Text {
		return term.Named(strings.TrimSuffix(callee.Path, "."+callee.Text), 0)
	}
	return call.Owner()
}

// sameStep compares two steps. A call is not the object that it is made on, as it may be within a chain.
func (r *reasoner) sameStep(now, then *term.Term) bool {
	defer func() { r.whole = [2]*term.Term{} }()
	r.whole = [2]*term.Term{now, then}
	return r.same(now, then)
}

// linkKey is the same for a call on an object, wherever it stands in a chain. If the chain starts
// with a static method, classKey is the same for a call on that class.
func linkKey(call *term.Term) uint64 { return keyOn(origin(call).Hash, call) }

func classKey(call *term.Term) uint64 {
	if root := origin(call); root.Kind == term.Call && strings.IndexFunc(ownerOf(root.Kids[0]), unicode.IsUpper) == 0 {
		return keyOn(term.HashText(ownerOf(root.Kids[0])), call)
	}
	return linkKey(call)
}

func keyOn(receiver uint64, call *term.Term) uint64 {
	key := term.Mix(receiver, term.HashText(call.Callee()))
	for _, arg := range call.Kids[1:] {
		key = term.Mix(key, arg.Hash)
	}
	return key
}

// statementsUpTo gives the keys of the setters and static calls among the statements that end with a step.
func (m *Matching) statementsUpTo(last *fact.Step) map[uint64]bool {
	calls, ok := m.statements[last]
	if ok {
		return calls
	}
	calls = map[uint64]bool{}
	for step, n := last, 0; step != nil && n < longestHistory; step, n = step.Before, n+1 {
		for link := range step.Term.Spine() {
			switch {
			case step.Role != fact.Action || link.Kind != term.Call:
			case link.Owner() != nil && isSetter(link):
				calls[linkKey(link)] = true
			case link.Owner() == nil && link == step.Term:
				calls[classKey(link)] = true
			}
		}
	}
	m.statements[last] = calls
	return calls
}

// origin returns the value that a chain of calls and reads starts from.
func origin(t *term.Term) *term.Term {
	for link := range t.Spine() {
		t = link
	}
	return t
}

// isPromoted reports whether a field is now read without naming the embedded struct that has it, or the reverse.
func (r *reasoner) isPromoted(now, then *term.Term) bool {
	skips := func(short, long *term.Term) bool {
		via := long.Owner()
		return via.Kind == term.Member && term.Same(via.Owner(), short.Owner()) && r.m.code.Promotes(r.next, via.Text, now.Text)
	}
	return now.Kind == term.Member && then.Kind == term.Member && now.Text == then.Text && (skips(now, then) || skips(then, now))
}
