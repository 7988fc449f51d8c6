package match

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// reasoner compares the terms of a new check with those of an old one.
type reasoner struct {
	m         *Matching
	old, next *fact.File
	// site is the new check's test.
	site fact.Site
	// lost is the old check, and by the new one.
	lost, by *fact.Check
	// whole holds the two steps that are being compared, if any are.
	whole [2]*term.Term
	// lenient lets terms differ as they do when a test follows a change in an interface.
	lenient bool
	// typed is set where only a boolean can be true or false.
	typed bool
	steps int
	// inInput is set while the terms being compared are given to a call.
	inInput bool
}

// reasoner is called for every candidate pair, so it must stay small enough to be inlined.
func (m *Matching) reasoner(old, by *fact.Check, lenient bool) *reasoner {
	// Once a change has taken this much work, each further pair gets little, which can only add findings.
	const ample, scant, mostWork = 20_000, 60, 3_000_000
	mostSteps := ample
	if m.work > mostWork {
		mostSteps = scant
	}
	return &reasoner{
		m: m, old: old.Case.File, next: by.Case.File, site: by.Case.Site,
		lost: old, by: by, lenient: lenient, typed: old.Case.File.Typed, steps: mostSteps,
	}
}

func (r *reasoner) table() *framework.Table { return framework.For(r.old.Syntax.Language) }

// same reports whether a new term stands for an old one.
func (r *reasoner) same(now, then *term.Term) bool {
	if now.Hash == then.Hash {
		return true
	}
	if r.steps--; !r.lenient || r.steps < 0 {
		return false
	}
	r.m.work++
	if r.alike(now, then) {
		return true
	}
	if same, known := r.samePlace(now, then); known {
		return same
	}
	return r.samePlumbing(now, then) || r.extends(now, then) || r.isRechained(now, then) || r.isPromised(now, then) || r.isPromoted(now, then)
}

func (r *reasoner) alike(now, then *term.Term) bool {
	if now.Is(term.OpAwait) && !then.Is(term.OpAwait) {
		// C# waits for a task by reading its Result.
		return r.same(now.Kids[0], then) || then.Kind == term.Member && then.Text == "Result" && r.same(now.Kids[0], then.Kids[0])
	}
	if isGuardedRead(then) && !now.Is(term.OpAnd) {
		return r.same(now, then.Kids[1])
	}
	if then.Is(term.OpFallback) && !now.Is(term.OpFallback) && !r.inInput {
		return r.same(now, then.Kids[0])
	}
	if now.Is(term.OpFallback) && !then.Is(term.OpFallback) && r.isRequired(now) {
		return r.same(now.Kids[0], then)
	}
	if key := keyRead(now); key != nil && then.Kind != term.Call {
		return r.same(key, then)
	}
	if key := keyRead(then); key != nil && now.Kind != term.Call {
		return r.same(now, key)
	}
	if r.isForwarded(now, then) || r.isJoinedAlike(now, then) {
		return true
	}
	if a, b := listed(now), listed(then); a != nil && b != nil {
		return r.same(a, b)
	}
	if isLengthOf(now, then) || isLengthOf(then, now) {
		return true
	}
	if now.Is(term.OpResult) != then.Is(term.OpResult) && r.typed {
		return r.gainedResult(now, then)
	}
	if a, b := watched(now), watched(then); a.Kind == term.Func && b.Kind == term.Func && now.Kind != then.Kind {
		return r.same(a, b)
	}
	if now.Kind != then.Kind {
		return r.sameConstant(now, then) || r.isLonghand(then, now) || r.isLonghand(now, then)
	}
	switch now.Kind {
	case term.Name, term.Member:
		return r.sameName(now, then, false)
	case term.String:
		return r.samePath(now.Text, then.Text) || r.isRespelled(now.Text, then.Text) || r.isReindented(now.Text, then.Text)
	case term.Relation:
		if r.isTighter(now, then) {
			return true
		}
	case term.Call:
		return r.sameCall(now, then)
	case term.Record, term.Map:
		return (now.Text == then.Text || now.Has(term.Local) && then.Has(term.Local) || r.isInferred(now, then) || isTypeParameter(now) || isTypeParameter(then) || r.renamed(now.Text, then.Text, false)) && r.sameFields(now, then)
	case term.Func:
		if now.Text == term.Checking && len(then.Kids) > 0 {
			return r.answersAlike(now, then)
		}
	case term.Op:
		if now.Is(term.OpConcat) && then.Is(term.OpConcat) {
			return slices.EqualFunc(now.Kids, then.Kids, func(a, b *term.Term) bool { return r.same(a, b) || r.same(unprinted(a), unprinted(b)) })
		}
		if now.Is(term.OpParameter) && then.Is(term.OpParameter) {
			return true
		}
		if (now.Is(term.OpEach) || now.Is(term.OpKey)) && now.Text == then.Text && r.includes(now.Kids[0], then.Kids[0]) {
			return true
		}
	}
	return now.Text == then.Text && len(now.Kids) > 0 && slices.EqualFunc(now.Kids, then.Kids, r.same)
}

// listed returns xs for list(xs) and for [x for x in xs], and otherwise nil.
func listed(t *term.Term) *term.Term {
	if items := t.Listed(); items != nil {
		return items
	}
	if t.Kind != term.List || t.Text != "" || len(t.Kids) != 1 {
		return nil
	}
	t = t.Kids[0]
	for _, operator := range []string{term.OpSpread, term.OpMany, term.OpEach} {
		if !t.Is(operator) {
			return nil
		}
		t = t.Kids[0]
	}
	return t
}

// isLengthOf reports whether a term is the length of data that was written out with that many items.
func isLengthOf(length, number *term.Term) bool {
	n, ok := number.Int()
	return ok && n > 0 && length.Is(term.OpLen) && length.Kids[0].Sized() && len(length.Kids[0].Kids) == n
}

// isTypeParameter reports whether a record is the zero value of a generic helper's type, such as T.
func isTypeParameter(t *term.Term) bool {
	return t.Kind == term.Record && len(t.Text) == 1 && len(t.Kids) == 0
}

// isInferred reports whether one of two arguments leaves its type to the compiler, as C#'s new() does.
func (r *reasoner) isInferred(now, then *term.Term) bool {
	return r.inInput && (now.Text == syntax.TargetTyped || then.Text == syntax.TargetTyped)
}

// isConstructor goes by a capital letter.
func isConstructor(callee *term.Term) bool {
	return callee.Kind == term.Name && callee.Text != "" && unicode.IsUpper(rune(callee.Text[0]))
}

// samePath reports whether an input's relative paths changed just as far as its test moved.
func (r *reasoner) samePath(now, then string) bool {
	levels := strings.Count(r.next.Path, "/") - strings.Count(r.old.Path, "/")
	if !r.inInput || levels == 0 || path.Base(r.next.Path) != path.Base(r.old.Path) {
		return false
	}
	const up = "../"
	moved := strings.Count(now, up) - strings.Count(then, up)
	return moved*levels > 0 && moved%levels == 0 && strings.ReplaceAll(now, up, "") == strings.ReplaceAll(then, up, "")
}

// gainedResult reports whether one term is a call and the other its last result: the function returns more, or less.
func (r *reasoner) gainedResult(now, then *term.Term) bool {
	if now.Is(term.OpResult) {
		return then.Kind == term.Call && r.same(now.Kids[0], then) && r.codeChanged(then)
	}
	return now.Kind == term.Call && r.same(now, then.Kids[0]) && r.codeChanged(now)
}

// codeChanged reports whether only one side reads several results from a call.
func (r *reasoner) codeChanged(call *term.Term) bool {
	hasResult := func(file *fact.File) bool {
		return slices.ContainsFunc(file.Checks[:min(len(file.Checks), 5*mostTries)], func(check *fact.Check) bool {
			subject := fact.AtomOf(check.Claim).Subject
			return !check.Implied && subject.Is(term.OpResult) && subject.Kids[0].Callee() == call.Callee()
		})
	}
	return hasResult(r.old) != hasResult(r.next)
}

// keyRead restates x.get("k") as x["k"].
func keyRead(t *term.Term) *term.Term {
	if t.Kind == term.Call && len(t.Kids) == 2 && t.Kids[0].Kind == term.Member && t.Kids[0].Text == "get" {
		return term.IndexOf(t.Owner(), t.Kids[1])
	}
	return nil
}

// includes reports whether a loop over now makes every turn that a loop over then did.
func (r *reasoner) includes(now, then *term.Term) bool {
	if now.Is(term.OpRange) && then.Is(term.OpRange) {
		a, okA := now.Kids[1].Float()
		b, okB := then.Kids[1].Float()
		return okA && okB && a >= b && term.Same(now.Kids[0], then.Kids[0])
	}
	if now.Kind != then.Kind || !now.IsContainer() {
		return false
	}
	r.steps -= len(now.Kids) / 16
	items := make(map[uint64]bool, len(now.Kids))
	for _, item := range now.Kids {
		items[item.Hash] = true
	}
	return !slices.ContainsFunc(then.Kids, func(item *term.Term) bool { return !items[item.Hash] })
}

// extends reports whether shared set-up has grown for the sake of new checks: one more route on a
// server, or one more entry in data that stands outside the test.
func (r *reasoner) extends(now, then *term.Term) bool {
	if r.next.Explicit <= r.old.Explicit {
		return false
	}
	if owner := now.Owner(); now.Kind == term.Call && owner != nil && len(now.Kids) > 1 && (r.inInput || now.Callee() == owner.Callee()) {
		return then.Kind == term.Call && r.servesOthers(now) && r.same(owner, then)
	}
	written, ok := now.Ref.(fact.Origin)
	if !ok || !r.inInput || now.Kind != then.Kind || len(now.Kids) <= len(then.Kids) || len(then.Kids) == 0 || r.site.Contains(fact.Site(written)) {
		return false
	}
	rest := then.Kids
	for _, kid := range now.Kids {
		if len(rest) > 0 && r.same(kid, rest[0]) {
			rest = rest[1:]
		}
	}
	return len(rest) == 0
}

// servesOthers reports whether a call that is added to a chain stands outside the test, or names
// something that the file goes on to ask for.
func (r *reasoner) servesOthers(link *term.Term) bool {
	isAskedFor := func(arg *term.Term) bool {
		// A route's parameters are filled in where it is asked for.
		text := arg.Text[:strings.IndexAny(arg.Text+":", ":{<*")]
		return arg.Kind == term.String && text != "" && r.m.uses(r.next.Syntax, text) > r.m.uses(r.old.Syntax, text)+1
	}
	return !r.isBuiltin(link.Kids[0]) && (!strings.Contains(r.site.Text(), link.Callee()) || slices.ContainsFunc(link.Kids[1:], isAskedFor))
}

// supersedes reports whether a step hands the same things to the same object, through another
// method than one that the tests have stopped using. Two methods of the project are two things.
func (r *reasoner) supersedes(now, then *term.Term) bool {
	return r.lenient && now.Kind == term.Call && then.Kind == term.Call && len(then.Kids) > 1 && then.Owner() != nil && now.Owner() != nil &&
		!r.m.vocabularyOf(r.next).names[then.Callee()] && r.same(now.Owner(), then.Owner()) && slices.EqualFunc(now.Kids[1:], then.Kids[1:], r.same) &&
		!r.areRivals(now.Callee(), then.Callee()) && !r.m.code.Coexist(r.next, then.Callee(), now.Callee())
}
