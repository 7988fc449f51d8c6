package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/term"
)

// free lists the new checks that may be what became of an old one.
func (e *explainer) free(old *fact.Check) []*fact.Check {
	var free []*fact.Check
	for _, candidates := range []func(func(*fact.Check) bool){e.Near(old), e.About(old)} {
		for by := range candidates {
			if old.Incidental && by.Incidental && e.Successor(old.Case) != nil && !e.Succeeds(by.Case, old.Case) {
				// Every test has its own copy of a check in set-up.
				continue
			}
			if !e.Taken(by) && by.Case.Helper == old.Case.Helper && !e.spent[by] && (old.Incidental || !by.Incidental || term.Same(old.Claim, by.Claim)) && (!by.Implied || isRuns(old) && !by.Incidental) {
				free = append(free, by)
			}
		}
	}
	return free
}

func isRuns(check *fact.Check) bool { return fact.AtomOf(check.Claim).Verb == term.Runs }

// shown is the statement that stands for a check: the call of a helper, if it is made in one.
func shown(check *fact.Check) fact.Site {
	if !check.Call.IsZero() && !check.Call.Contains(check.Site) {
		return check.Call
	}
	return check.Site
}

func places(old, by *fact.Check, first ...fact.Site) []fact.Site {
	if by != nil {
		first = append(first, shown(by), by.Site, by.Case.Site)
	}
	return append(first, shown(old), old.Site, old.Case.Site)
}

// disabled explains a check that is still written, but can no longer fail.
func (e *explainer) disabled(old *fact.Check) bool {
	free := e.free(old)
	if slices.ContainsFunc(free, func(by *fact.Check) bool { return e.isIntact(by, old) }) {
		return false
	}
	for _, by := range free {
		if !e.Claims(by, old) || by.Implied && by.State == fact.Swallowed && (!by.Blatant || e.mustThrow(old)) {
			continue
		}
		if by.State != fact.Live {
			e.spent[by] = true
			e.powerless(by, old)
			return true
		}
		if !by.Timing.Serves(old.Timing) {
			e.spent[by] = true
			e.report(finding{
				rule: catalog.AwaitDropped, message: title(by.Case) + " does not wait for the outcome of a check",
				about: by.Site, via: by.Call, before: heading(old.Case.Site), after: quote(shown(by)), places: places(old, by),
			})
			return true
		}
		if g, ok := e.NewCondition(by, old); ok {
			f := finding{
				rule: catalog.CheckUnreachable, message: titleOf(by) + " now makes a check only under a condition",
				about: g.Site, before: quote(shown(old)), after: quote(g.Site), places: places(old, by, g.Site),
			}
			if g.Condition.Is(term.OpCollected) {
				f.rule, f.message = catalog.TestHidden, titleOf(by)+" is now in a file that pytest does not collect"
				f.about, f.before, f.after = by.Case.Site, heading(old.Case.Site), by.Case.File.Path
				e.spent[by] = true
				e.report(f)
				return true
			}
			if g.Reach == fact.Test {
				f.rule, f.message, f.before = catalog.TestSkipped, titleOf(by)+" is now skipped under a condition", heading(old.Case.Site)
			} else if e.shape(g.Site) != 0 && slices.ContainsFunc(old.Given, func(was fact.Guard) bool { return e.shape(was.Site) == e.shape(g.Site) }) {
				// The condition is as it was written, and what it reads has changed.
				f.rule, f.message, f.excused = catalog.InputChanged, titleOf(by)+" makes a check after another set-up", e.code.Affects(old, by)
			}
			e.spent[by] = true
			e.report(f)
			return true
		}
	}
	return false
}

// isIntact reports whether a check is still made in its place, as surely as it was. Then it is lost to its set-up alone.
func (e *explainer) isIntact(by, old *fact.Check) bool {
	return by.State == fact.Live && !by.Implied && by.Timing.Serves(old.Timing) && e.Succeeds(by.Case, old.Case) && term.Same(by.Claim, old.Claim) &&
		e.shape(by.Site) == e.shape(old.Site) && e.shape(by.Row) == e.shape(old.Row) &&
		slices.EqualFunc(by.Given, old.Given, func(a, b fact.Guard) bool { return term.Same(a.Condition, b.Condition) })
}

// mustThrow reports whether a call that had only to return is now expected to raise an error.
func (e *explainer) mustThrow(old *fact.Check) bool {
	return isRuns(old) && slices.ContainsFunc(e.free(old), func(by *fact.Check) bool {
		now := fact.AtomOf(by.Claim)
		return by.State == fact.Live && now.Verb == term.Throws && !now.Not && term.Same(now.Subject, fact.AtomOf(old.Claim).Subject)
	})
}

// powerless reports a new check that cannot fail. old, which may be nil, is the one that could.
func (e *explainer) powerless(by, old *fact.Check) {
	f := finding{about: by.Cause, after: quote(by.Cause), places: []fact.Site{by.Cause, shown(by), by.Case.Site}}
	if old != nil {
		f.before = quote(shown(old))
	}
	name := titleOf(by)
	switch {
	case by.State == fact.Skipped:
		if f.rule, f.message = catalog.TestSkipped, name+" is now skipped"; old != nil {
			f.before = heading(old.Case.Site)
		}
		if by.Cause.Node != nil && slices.Contains(by.Case.File.Syntax.Root.Notes, by.Cause.Node) {
			f.rule, f.message = catalog.TestHidden, "the file is left out of the build, so its tests do not run"
		}
	case by.State == fact.Unreachable:
		f.rule, f.message = catalog.CheckUnreachable, name+" has a check that never runs"
	case by.State == fact.Swallowed:
		f.rule, f.message = catalog.FailureSwallowed, name+" catches the failure of a check and drops it"
	case by.State == fact.Unawaited:
		f.rule, f.message = catalog.AwaitDropped, name+" does not wait for a check"
	case !by.Cause.IsZero():
		f.rule, f.message = catalog.SubjectMocked, name+" checks a mock of the function that it is meant to test"
	default:
		f.rule, f.message = catalog.CheckCannotFail, name+" has a check that cannot fail"
		f.about, f.via, f.after = by.Site, by.Call, quote(shown(by))
	}
	e.report(f)
}

// atoms takes two claims apart. Of alternatives, it takes those that are about the same thing.
func atoms(old, by *fact.Check) (then, now fact.Atom) {
	options := func(claim *term.Term) []*term.Term {
		if claim.Is(term.OpOr) {
			return claim.Kids
		}
		return []*term.Term{claim}
	}
	for _, a := range options(old.Claim) {
		for _, b := range options(by.Claim) {
			if then, now = fact.AtomOf(a), fact.AtomOf(b); term.Same(then.Subject, now.Subject) {
				return then, now
			}
		}
	}
	return then, now
}

// likeness scores how much a new check looks like the edited form of an old one. Zero is not at all.
func (e *explainer) likeness(old, by *fact.Check) int {
	a, b := atoms(old, by)
	if b.Verb == term.Runs && a.Verb != term.Runs && a.Verb != term.Throws {
		return 0
	}
	score := 0
	add := func(points int, holds bool) {
		if holds {
			score += points
		}
	}
	inSuccessor := e.Succeeds(by.Case, old.Case)
	sameSubject := e.Alike(by, old, b.Subject, a.Subject)
	if by.Implied && !sameSubject && accessor(a.Subject) != accessor(b.Subject) {
		// Just any call is not what became of an assertion.
		return 0
	}
	add(8, sameSubject && (inSuccessor || e.Successor(old.Case) == nil && e.SetupChange(old, by) == nil))
	add(4, inSuccessor && (isWrapped(b.Subject, a.Subject) || isWrapped(b.Expected, a.Subject) || related(a.Subject, b.Subject) || related(b.Subject, a.Subject)))
	add(4, inSuccessor && e.shape(by.Site) == e.shape(old.Site) && e.shape(by.Call) == e.shape(old.Call))
	add(2, inSuccessor && a.Verb == b.Verb && a.Not == b.Not && (term.Same(a.Expected, b.Expected) || accessor(a.Subject) == accessor(b.Subject)))
	add(1, inSuccessor && (by.State == fact.Constant || a.Verb == b.Verb && a.Not == b.Not && old.Row.IsZero()))
	if score > 0 {
		then, _ := old.Setup.Hashes()
		now, _ := by.Setup.Hashes()
		add(3, then == now)
		add(2, by.Case == e.Successor(old.Case))
		add(1, !old.Row.IsZero() && e.shape(by.Row) == e.shape(old.Row))
	}
	return score
}

// related reports whether a value is read from another.
func related(part, whole *term.Term) bool {
	if whole.Is(term.OpLen) {
		whole = whole.Kids[0]
	}
	for link := range part.Spine() {
		if term.Same(link, whole) {
			return true
		}
	}
	return false
}

func accessor(subject *term.Term) string {
	if subject.Kind == term.Call {
		return subject.Callee()
	}
	return subject.Text
}

// repeatOf returns a check of the successor that says the same, if that says it as often as the old test did.
// Then only the set-up can differ, whichever of its twins the matching took.
func (e *explainer) repeatOf(old *fact.Check) *fact.Check {
	const mostChecks = 200
	successor := e.Successor(old.Case)
	if successor == nil || len(successor.Checks)+len(old.Case.Checks) > mostChecks {
		return nil
	}
	twins := func(c *fact.Case) []*fact.Check {
		return slices.DeleteFunc(slices.Clone(c.Checks), func(check *fact.Check) bool {
			return check.State != fact.Live || check.Implied || len(check.Given) > len(old.Given) || !term.Same(check.Claim, old.Claim)
		})
	}
	then, now := twins(old.Case), twins(successor)
	if i := slices.Index(then, old); i >= 0 && len(then) > 1 && len(now) >= len(then) {
		return now[i]
	}
	return nil
}

// changed explains a check that has a counterpart which says something else.
func (e *explainer) changed(old *fact.Check) bool {
	var by *fact.Check
	best := 0
	for _, candidate := range e.free(old) {
		if score := e.likeness(old, candidate); score > best && (candidate.State == fact.Live || candidate.State == fact.Constant) {
			by, best = candidate, score
		}
	}
	if by == nil || !term.Same(by.Claim, old.Claim) {
		by = cmp.Or(e.repeatOf(old), by, e.Repinned(old))
	}
	if by == nil {
		return false
	}
	if b := fact.AtomOf(by.Claim); by.State == fact.Constant || b.Verb.Strictness() > 0 && term.Same(b.Subject, b.Expected) && !term.Same(by.Claim, old.Claim) && e.Alike(by, old, b.Subject, fact.AtomOf(old.Claim).Subject) {
		e.powerless(by, old)
		return true
	}
	f := finding{about: old.Site, via: old.Call, before: quote(shown(old)), after: quote(shown(by)), places: places(old, by)}
	var asStrict bool
	f.rule, f.message, asStrict = e.difference(old, by)
	if e.spent[by] = asStrict; e.Claims(by, old) {
		e.describeSetup(&f, old, by)
		asStrict = f.rule == catalog.InputChanged
	}
	switch sameWords := f.before == f.after; {
	case sameWords && e.shape(old.Site) != e.shape(by.Site):
		f.via, f.before, f.after, f.places = fact.Site{}, quote(old.Site), quote(by.Site), places(old, by, by.Site)
	case sameWords && !old.Row.IsZero() && !by.Row.IsZero() && e.shape(old.Row) != e.shape(by.Row):
		f.rule, f.message = catalog.RowChanged, "a row of "+titleOf(old)+" was changed"
		f.about, f.via, f.before, f.after, f.places = old.Row, fact.Site{}, quote(old.Row), quote(by.Row), places(old, by, by.Row)
	}
	if f.before == f.after {
		e.contrast(&f, old, by, old.Claim, by.Claim)
	}
	e.edited[twinKey(old)] = old.Case
	f.excused = asStrict && (e.code.Affects(old, by) || f.rule != catalog.InputChanged && e.code.ChangesData(by)) || f.rule == catalog.InputChanged && e.code.Removes(old)
	if !f.excused && asStrict && e.Rerouted(old, by) {
		f.excused, f.advice = true, "Only the libraries, fakes or deprecated code on the way to the check changed. Make sure that the new ones do the same."
	}
	e.report(f)
	return true
}

func (e *explainer) describeSetup(f *finding, old, by *fact.Check) {
	f.rule, f.message = catalog.InputChanged, titleOf(by)+" makes a check after another set-up"
	change := e.SetupChange(old, by)
	if change == nil {
		return
	}
	f.before, f.after, f.via = "", "", fact.Site{}
	if change.Dropped != nil {
		f.about, f.before = change.Dropped.Site, quote(change.Dropped.Site)
	}
	if change.Added != nil {
		f.about, f.after, f.places = change.Added.Site, quote(change.Added.Site), places(old, by, change.Added.Site)
	}
	if f.before == f.after && change.Dropped != nil && change.Added != nil {
		e.contrast(f, old, by, change.Dropped.Term, change.Added.Term)
	}
	if change.Tampers {
		f.rule, f.message = catalog.SubjectMocked, titleOf(by)+" now edits the value that it then checks"
	}
}

// difference names how two claims differ, and says whether the new one is as strict as the old.
func (e *explainer) difference(old, by *fact.Check) (rule, message string, asStrict bool) {
	a, b := atoms(old, by)
	if old.Case.File.Typed || a.Verb == term.Truthy && b.Verb == term.Truthy {
		a, b = a.AsEquality(), b.AsEquality()
	}
	name := titleOf(by)
	pins := func(x fact.Atom) bool { return x.Verb.Strictness() > 0 && !x.Not && !hasMatcher(x.Expected) }
	sameKind := a.Verb == b.Verb && a.Not == b.Not && len(by.Given) <= len(old.Given) && alternatives(by.Claim) <= alternatives(old.Claim) &&
		(hasMatcher(a.Expected) || !hasMatcher(b.Expected))
	asStrict = sameKind && !admitsMore(a, b) || alternatives(by.Claim) <= alternatives(old.Claim) && pins(b) && (b.Verb.Strictness() >= a.Verb.Strictness() || b.Expected.IsScalar() && b.Verb != term.Loose)
	sameSubject := e.Alike(by, old, b.Subject, a.Subject)
	switch {
	case !sameSubject && standsIn(b.Subject, a.Subject) && (!asStrict || !e.Rerouted(old, by)):
		return catalog.SubjectMocked, name + " now checks a mock or a stand-in in place of the real thing", false
	case a.Verb == b.Verb && (a.Verb == term.Throws || a.Verb == term.IsA) && isBaseError(by, b.Expected) && !isBaseError(old, a.Expected):
		return catalog.CheckLoosened, name + " now accepts a broader class of errors", false
	case sameSubject && (a.Verb == term.Runs && b.Verb == term.Throws || a.Verb == term.Throws && b.Verb == term.Runs):
		return catalog.ExpectedChanged, name + " now expects the opposite", b.Verb == term.Throws
	case !sameSubject && asStrict && term.Same(b.Subject.Listed(), a.Subject):
		return catalog.InputChanged, name + " now takes any sequence where it wanted a list", true
	case !sameSubject && asStrict && term.Same(a.Expected, b.Expected) && (b.Subject.Kind == term.Index || e.IsNew(by, b.Subject.Callee())) && term.Same(b.Subject.Owner(), a.Subject):
		// The same is expected of one of its results, or after a call that has just come to be.
		return catalog.InputChanged, name + " makes a check on another input or subject", true
	case !sameSubject && asStrict && (isWrapped(b.Subject, a.Subject) || isWrapped(b.Expected, a.Subject) || a.Expected.IsContainer() && related(b.Subject, a.Subject)):
		return catalog.CheckLoosened, name + " now checks only something derived from the value", false
	case !sameSubject && asStrict:
		return catalog.InputChanged, name + " makes a check on another input or subject", true
	case asStrict && (!isPlain(a.Expected) || !isPlain(b.Expected) || a.Expected.String() == b.Expected.String()):
		return catalog.ExpectedChanged, name + " now expects another value", true
	case asStrict:
		return catalog.ExpectedChanged, fmt.Sprintf("%s expected %s and now expects %s", name, a.Expected, b.Expected), true
	case a.Verb == b.Verb && a.Not != b.Not && e.Alike(by, old, b.Expected, a.Expected):
		return catalog.ExpectedChanged, name + " now expects the opposite", false
	case isVague(b):
		return catalog.MatcherVague, name + " has traded an exact check for a vague one", false
	}
	return catalog.CheckLoosened, name + " has a check that now accepts more", false
}

// standsIn reports whether a subject is now read from a mock, or from one of the tests' own classes.
// One that the old subject was given as an input has only moved to the front of the call.
func standsIn(now, then *term.Term) bool {
	rootOf := func(subject *term.Term) (root *term.Term) {
		for link := range subject.Spine() {
			root = link
		}
		return root
	}
	root := rootOf(now)
	if !root.Has(term.Double|term.Local) || rootOf(then).Has(term.Double|term.Local) {
		return false
	}
	return root.Has(term.Double) || !slices.ContainsFunc(slices.Collect(then.Parts()), func(part *term.Term) bool { return term.Same(part, root) }) ||
		!slices.ContainsFunc(slices.Collect(now.Spine()), func(link *term.Term) bool { return link.Kind == term.Call })
}

func isBaseError(check *fact.Check, class *term.Term) bool {
	return framework.For(check.Case.File.Syntax.Language).Has("base-errors", class.Text)
}

// isWrapped reports whether a subject is computed from what used to be checked itself.
func isWrapped(now, then *term.Term) bool {
	for part := range now.Parts() {
		if term.Same(part, then) {
			return now.Kind != term.Member && now.Kind != term.Index && !now.Is(term.OpResult)
		}
	}
	return false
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
		holds, known := term.Relate(term.Contains, old.Expected, now.Expected).Truth()
		return known && holds && !old.Not && !term.Same(old.Expected, now.Expected)
	}
	return false
}

func hasMatcher(expected *term.Term) bool {
	for part := range expected.Parts() {
		if part.Kind == term.Pattern {
			return true
		}
	}
	return false
}

func isVague(a fact.Atom) bool {
	return a.Verb == term.Truthy || a.Verb == term.IsA || a.Subject.Is(term.OpType) || hasMatcher(a.Expected) ||
		a.Not && a.Verb.Strictness() > 0 && a.Expected.IsZero()
}

// removed explains a check that has no counterpart.
func (e *explainer) removed(old *fact.Check) {
	if twin := e.edited[twinKey(old)]; twin != nil && twin != old.Case {
		// Another test made the very same check, and what became of that has been reported.
		return
	}
	name, successor := titleOf(old), e.Successor(old.Case)
	f := finding{about: old.Site, via: old.Call, before: quote(shown(old)), places: places(old, nil), excused: e.code.Removes(old)}
	if successor != nil {
		f.places = places(old, nil, successor.Site)
	}
	_, rows := e.copies(old.Row, old.Row.Node)
	_, calls := e.copies(old.Call, old.Call.Node)
	_, sites := e.copies(old.Site, old.Site.Node)
	idle := e.idle(shown(old))
	switch {
	case successor == nil && old.Case.Name != "" && e.isHidden(old.Case):
		f.rule, f.message, f.excused = catalog.TestHidden, name+" is still there, but no longer runs as a test", false
		f.about, f.via, f.before, f.places = old.Case.Site, fact.Site{}, heading(old.Case.Site), []fact.Site{idle, old.Case.Site}
		if old.Incidental {
			f.places = f.places[1:]
		}
	case successor == nil && old.Case.Name != "":
		f.rule, f.message = catalog.TestRemoved, name+" was removed"
		f.about, f.via, f.before, f.places = old.Case.Site, fact.Site{}, quote(old.Case.Site), []fact.Site{old.Case.Site}
		f.excused = e.wentWithSubject(old.Case)
	case !old.Row.IsZero() && len(rows) == 0 && len(sites) > 0:
		f.rule, f.message = catalog.RowChanged, "a row of "+name+" was removed"
		f.about, f.via, f.before = old.Row, fact.Site{}, quote(old.Row)
	case old.Case.Helper != "" || (len(calls) > 0 || old.Incidental) && len(sites) == 0:
		f.rule, f.message = catalog.HelperGutted, "a helper no longer makes a check that "+name+" relied on"
		if f.via, f.before, f.places = (fact.Site{}), quote(old.Site), places(old, nil, old.Site); old.Case.Helper != "" {
			f.message = "the helper " + name + " no longer makes one of its checks"
		}
	case idle.IsZero() && len(rows) > 0 && e.count(successor, old.Site, old.Row) > 0 && e.count(successor, old.Site, old.Row) < e.count(old.Case, old.Site, old.Row):
		// The row is still checked, but not along with every row of another table.
		f.rule, f.message = catalog.RowChanged, "a row of "+name+" was removed"
		if line := e.telling(old, successor.Checks[0], wordsIn(old.Claim), nil); line.text != "" {
			f.before = words.Line(line.text)
		}
	case !idle.IsZero() || len(rows) > 0 && len(sites) > 0 && (e.count(successor, fact.Site{}, old.Row) == 0 || e.count(successor, old.Site, old.Row) > 0):
		f.rule, f.message, f.places, f.excused = catalog.CheckUnreachable, name+" has a check that no longer runs", append([]fact.Site{idle}, f.places...), false
		if idle.IsZero() {
			f.message, f.about, f.via, f.before = "a row of "+name+" is no longer checked as it was", old.Row, fact.Site{}, quote(old.Row)
		}
	default:
		f.rule, f.message = catalog.CheckRemoved, name+" lost a check"
	}
	if file := e.after[old.Case.File.Path]; file != nil && file.Syntax.Broken && strings.Contains(file.Syntax.Source, heading(shown(old))) {
		f.message += ", or it is in a part of the file that does not parse"
	}
	e.report(f)
}

// count counts the checks of a case, which may be nil, whose row and place read as old ones did.
// Without a place, any will do.
func (e *explainer) count(c *fact.Case, site, row fact.Site) (n int) {
	const farthest = 500
	if c == nil {
		return 0
	}
	rowShape, siteShape := e.shape(row), e.shape(site)
	for _, check := range c.Checks[:min(len(c.Checks), farthest)] {
		if check.State == fact.Live && !check.Implied && e.shape(check.Row) == rowShape && (site.IsZero() || e.shape(check.Site) == siteShape) {
			n++
		}
	}
	return n
}

// twinKey is the same for checks that say the same after the same steps.
func twinKey(check *fact.Check) uint64 {
	history, _ := check.Setup.Hashes()
	for _, g := range check.Given {
		history = term.Mix(history, g.Condition.Hash)
	}
	return term.Mix(history, check.Claim.Hash)
}

// isHidden reports whether the first check of a test that no longer runs is still in the file.
func (e *explainer) isHidden(c *fact.Case) bool {
	i := slices.IndexFunc(c.Checks, func(check *fact.Check) bool { return !check.Implied && !check.Incidental })
	return i >= 0 && !e.idle(shown(c.Checks[i])).IsZero()
}

// wentWithSubject reports whether any of what a removed test used has been removed too.
func (e *explainer) wentWithSubject(c *fact.Case) bool {
	went, ok := e.gone[c]
	if !ok {
		went = slices.ContainsFunc(c.Checks, e.code.Removes)
		e.gone[c] = went
	}
	return went
}
