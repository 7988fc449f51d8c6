package rules

import (
	"slices"

	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/term"
)

// edit is an old check, and the new one that took its place.
type edit struct {
	old, by *fact.Check
	// then and now are their claims, or of alternatives those that are about the same thing.
	then, now fact.Atom
	// sameClaim is set if only the set-up differs.
	sameSubject, sameClaim bool
	// expectsOther is set unless the new check wants the same of its subject, whichever that is.
	expectsOther bool
	// asStrict is set if the new claim is of a kind that accepts no more than the old one's.
	asStrict bool
	// isLooser is set on proof that the new check follows from the old.
	isLooser bool
	// isBroader marks a wider class of errors, and isDerived a check of something computed from the old subject.
	isBroader, isDerived bool
}

func (e *explainer) newEdit(old, by *fact.Check) *edit {
	a, b := atoms(old, by)
	if old.Case.File.Typed || a.Verb == term.Truthy && b.Verb == term.Truthy {
		a, b = a.AsEquality(), b.AsEquality()
	}
	d := &edit{old: old, by: by, then: a, now: b, sameSubject: e.Matching.Alike(by, old, b.Subject, a.Subject), sameClaim: e.Matching.Claims(by, old)}
	d.isLooser = !d.sameClaim && e.Matching.Loosens(by, old)
	d.isBroader = a.Verb == b.Verb && (a.Verb == term.Throws || a.Verb == term.IsA) && isBaseError(by, b.Expected) && !isBaseError(old, a.Expected)
	sameKind := a.Verb == b.Verb && a.Not == b.Not && len(by.Given) <= len(old.Given) && (hasMatcher(a.Expected) || !hasMatcher(b.Expected) || onlyAdds(a.Expected, b.Expected))
	pinsAsWell := pins(b) && (b.Verb.Strictness() >= a.Verb.Strictness() || b.Expected.IsScalar() && b.Verb != term.Loose)
	d.asStrict = alternatives(by.Claim) <= alternatives(old.Claim) && (sameKind && !admitsMore(a, b) || pinsAsWell) && !d.isLooser && !d.isBroader &&
		options(by.Claim) <= options(old.Claim)
	if d.swapsThrowing() || d.nowFails() {
		d.asStrict = d.nowFails()
	} else if d.asStrict && !d.sameSubject && !d.takesAnySequence() && !wantsEmpty(b) && !e.readsFurther(d) {
		d.isDerived = isWrapped(b.Subject, a.Subject) || isWrapped(b.Expected, a.Subject) && !a.Expected.HasPart(a.Subject) || a.Expected.IsContainer() && isReadFrom(b.Subject, a.Subject)
		d.asStrict = !d.isDerived
	}
	d.expectsOther = !d.sameClaim && (!d.asStrict || a.Verb != b.Verb || a.Not != b.Not ||
		!e.Matching.Alike(by, old, b.Expected, a.Expected) && !d.followsInput(a.Expected, b.Expected, false))
	return d
}

// followsInput reports whether two expected values differ only where the project's code computes them from
// an input that changed in the subject too, as in len(render(x)) == len(wrap(x)).
func (d *edit) followsInput(then, now *term.Term, isComputed bool) bool {
	if term.Same(then, now) || isComputed && d.then.Subject.HasPart(then) && d.now.Subject.HasPart(now) && !d.now.Subject.HasPart(then) {
		return true
	}
	isComputed = isComputed || isProjectCall(d.old.Case.File, then)
	return then.Kind == now.Kind && then.Text == now.Text && len(then.Kids) > 0 && !then.IsContainer() &&
		slices.EqualFunc(then.Kids, now.Kids, func(a, b *term.Term) bool { return d.followsInput(a, b, isComputed) })
}

// keepsExpectation reports whether the new check is seen to want what the old one did, and under no more conditions.
func (d *edit) keepsExpectation() bool {
	return (d.sameClaim || !d.expectsOther && !d.by.Opaque && !d.takesAnySequence()) && len(d.by.Given) <= len(d.old.Given)
}

func pins(a fact.Atom) bool { return match.IsEquality(a) && !a.Not && !hasMatcher(a.Expected) }

// swapsThrowing reports whether a call that had to return must now raise an error, or the reverse.
func (d *edit) swapsThrowing() bool {
	return d.sameSubject && (d.then.Verb == term.Runs && d.now.Verb == term.Throws || d.then.Verb == term.Throws && d.now.Verb == term.Runs)
}

// nowFails reports whether a call that had to succeed must now give an error: that pins a behaviour, as a value does.
func (d *edit) nowFails() bool {
	then, now := d.then, d.now
	if alternatives(d.by.Claim) > alternatives(d.old.Claim) {
		return false
	}
	if now.Verb == term.Throws && !now.Not && then.Verb != term.Throws && then.Verb != term.Unknown {
		return then.Verb == term.Runs && d.sameSubject || now.Expected.Kind != term.Null && isReadFrom(then.Subject, now.Subject)
	}
	isNil := func(a fact.Atom) bool { return match.IsEquality(a) && a.Expected.Kind == term.Null }
	return d.old.Case.File.Typed && d.sameSubject && isNil(then) && !then.Not && isNil(now) && now.Not
}

func (d *edit) isOpposite(e *explainer) bool {
	return d.swapsThrowing() || d.nowFails() || !d.asStrict && d.then.Verb == d.now.Verb && d.then.Not != d.now.Not && e.Matching.Alike(d.by, d.old, d.now.Expected, d.then.Expected)
}

func (d *edit) takesAnySequence() bool { return term.Same(d.now.Subject.Listed(), d.then.Subject) }

// readsFurther reports whether the same is expected of a part of the old subject, or after a call that has just come to be.
func (e *explainer) readsFurther(d *edit) bool {
	subject := d.now.Subject
	if !term.Same(d.then.Expected, d.now.Expected) || !term.Same(subject.Owner(), d.then.Subject) {
		return false
	}
	existed, exists := e.Code.Declares(d.by.Case.File, subject.Callee())
	return subject.Kind == term.Index || subject.Kind == term.Member || exists && !existed
}

// findingOn starts the finding for an edit. It is rewritten, unless it is proven looser.
func findingOn(d *edit, message string) *finding {
	f := &finding{
		message: titleOf(d.by) + " " + message, outcome: report.Rewritten, expectsOther: d.expectsOther,
		about: d.old.Site, via: d.old.Call, before: quote(shown(d.old)), after: quote(shown(d.by)), places: places(d.old, d.by),
	}
	if d.isLooser {
		f.outcome = report.Weakened
	}
	return f
}

// describe is findingOn, pointed at the cause where the check itself reads as it did.
func (e *explainer) describe(d *edit, message string) *finding {
	f := findingOn(d, message)
	e.locate(f, d)
	return f
}

func (e *explainer) locate(f *finding, d *edit) {
	if f.before == f.after && !d.old.Site.ReadsAs(d.by.Site) {
		// The helper changed, and not its call.
		f.via, f.before, f.after, f.places = fact.Site{}, quote(d.old.Site), quote(d.by.Site), places(d.old, d.by, d.by.Site)
	}
	if f.before == f.after {
		e.contrast(f, d.old, d.by, d.old.Claim, d.by.Claim)
	}
}

// describeSetup is describe, for a claim that is made after other steps.
func (e *explainer) describeSetup(d *edit, change *match.SetupChange, message string) *finding {
	f := findingOn(d, message)
	if change != nil {
		f.before, f.after, f.via = "", "", fact.Site{}
		if change.Dropped != nil {
			f.about, f.before = change.Dropped.Site, quote(change.Dropped.Site)
		}
		if change.Added != nil {
			f.about, f.after, f.places = change.Added.Site, quote(change.Added.Site), places(d.old, d.by, change.Added.Site)
		}
		if f.before == f.after && change.Dropped != nil && change.Added != nil {
			e.contrast(f, d.old, d.by, change.Dropped.Term, change.Added.Term)
		}
	}
	e.locate(f, d)
	return f
}

// adviceOn returns the advice that makes a warning of an edit which is as strict as before, if anything excuses it.
func (e *explainer) adviceOn(d *edit) string {
	switch {
	case !d.asStrict && !d.sameClaim:
		// What became of a check says nothing, if its subject is gone.
		return adviceIf(!d.isLooser && !d.sameSubject && e.Code.Removes(d.old))
	case e.Code.Affects(d.old, d.by) || !term.Same(d.then.Expected, d.now.Expected) && e.Code.ChangesData(d.by):
		return codeChangedToo
	}
	return e.Excuses.Advice(d.old, d.by)
}

// options counts the options of a claim that no table knows. Each may tell a comparison to overlook something.
func options(claim *term.Term) (count int) {
	for part := range claim.Parts() {
		if (part.Is("with") || part.Is("under")) && len(part.Kids) == 2 {
			count += len(part.Kids[1].Kids)
		}
	}
	return count
}

// atoms takes two claims apart. Of alternatives, it takes those that are about the same thing.
func atoms(old, by *fact.Check) (then, now fact.Atom) {
	choices := func(claim *term.Term) []*term.Term {
		if claim.Is(term.OpOr) {
			return claim.Kids
		}
		return []*term.Term{claim}
	}
	for _, a := range choices(old.Claim) {
		for _, b := range choices(by.Claim) {
			if then, now = fact.AtomOf(a), fact.AtomOf(b); term.Same(then.Subject, now.Subject) {
				return then, now
			}
		}
	}
	return then, now
}

func isBaseError(check *fact.Check, class *term.Term) bool {
	return framework.For(check.Case.File.Syntax.Language).Has("base-errors", class.Text)
}

// isWrapped reports whether a subject is computed from what used to be checked itself.
func isWrapped(now, then *term.Term) bool {
	isItself := func(t *term.Term) bool { return term.Same(t, then) || t.Is(term.OpAwait) && term.Same(t.Kids[0], then) }
	if now.Is(term.OpChoice) && isItself(now.Kids[1]) && isItself(now.Kids[2]) {
		return false
	}
	return now.HasPart(then) && now.Kind != term.Member && now.Kind != term.Index && !now.Is(term.OpResult)
}

func alternatives(claim *term.Term) int {
	if claim.Is(term.OpOr) {
		return len(claim.Kids)
	}
	return 1
}

// admitsMore reports whether a claim of the same kind as an old one is plainly the weaker of the two.
func admitsMore(old, now fact.Atom) bool {
	was, okWas := old.Expected.Float()
	is, okIs := now.Expected.Float()
	switch old.Verb {
	case term.Near:
		before, _ := old.Term.Margin()
		after, _ := now.Term.Margin()
		return after > before && (!term.Same(old.Term.Kids[2], now.Term.Kids[2]) || !term.Same(old.Term.Kids[3], now.Term.Kids[3]))
	case term.Less, term.Greater:
		return okWas && okIs && was != is && (is > was) == ((old.Verb == term.Less) != old.Not)
	case term.Throws:
		return now.Expected.Is("or derived") && !old.Expected.Is("or derived") || now.Expected.Kind == term.Null && old.Expected.Kind != term.Null
	case term.Contains, term.Prefix, term.Suffix:
		holds, known := term.Relate(old.Verb, old.Expected, now.Expected).Truth()
		return known && holds && !old.Not && now.Expected.IsScalar() && !term.Same(old.Expected, now.Expected)
	}
	return false
}

// wantsEmpty reports a length of zero, which pins the whole value.
func wantsEmpty(a fact.Atom) bool { return pins(a) && a.Subject.Is(term.OpLen) && a.Expected.IsZero() }

// onlyAdds reports whether an expected value has only gained items or fields.
func onlyAdds(then, now *term.Term) bool {
	if term.Same(then, now) {
		return true
	}
	if !then.IsContainer() || then.Kind != now.Kind || len(now.Kids) < len(then.Kids) {
		return false
	}
	for i, was := range then.Kids {
		item := now.Kids[i]
		if was.Kind == term.Pair {
			was, item = was.Kids[1], now.Lookup(was.Kids[0])
		}
		if item == nil || !onlyAdds(was, item) {
			return false
		}
	}
	return true
}

func hasMatcher(expected *term.Term) bool {
	return expected.Any(func(part *term.Term) bool { return part.Kind == term.Pattern })
}
