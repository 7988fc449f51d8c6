package excuse

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/term"
)

// plumbing lets the means change by which a test carries values to and from the code under test: the
// standard library's buffers, readers, requests and paths. They must carry the same things.
var plumbing = excuse{
	name: "plumbing",
	terms: func(c comparison, now, then *term.Term) bool {
		_, arePaths := c.comparePaths(now, then)
		return !arePaths && c.samePlumbing(now, then)
	},
	dropped: comparison.isReplumbed,
	added:   comparison.onlyCarries,
}

// isPlumbing reports whether a value is made by the standard library.
func (c comparison) isPlumbing(t *term.Term) bool {
	root := rootName(t)
	switch root.Kind {
	case term.Name:
		module, _, _ := strings.Cut(root.Path, ".")
		return c.Table().Has("standard", module)
	case term.Record:
		return len(root.Kids) == 0 && c.Table().Has("standard", root.Text)
	case term.Op:
		return root.Is(term.OpConcat) || root.Is("format") || root.Is("/") && c.isPlumbing(root.Kids[0])
	}
	return root.Kind == term.Ambient
}

// payload lists what plumbing carries: literals, and values of the code under test.
func (c comparison) payload(t *term.Term, into []*term.Term) []*term.Term {
	switch {
	case !c.Spend(1) || t.IsZero() || t.Kind == term.Ambient:
		return into
	case t.IsScalar() || !t.IsContainer() && t.Kind != term.Pair && !c.isPlumbing(t):
		return append(into, t)
	}
	kids := t.Kids
	if t.Callee() == "open" && len(kids) == 3 && slices.Contains([]string{"r", "rb", "w", "wb"}, kids[2].Text) {
		// The mode is no payload: read_text and write_text have none.
		kids = kids[:2]
	}
	for _, kid := range kids {
		into = c.payload(kid, into)
	}
	return into
}

// carries reports whether a load holds everything that an old term carried.
func (c comparison) carries(load []*term.Term, then *term.Term) bool {
	return !slices.ContainsFunc(c.payload(then, nil), func(item *term.Term) bool {
		return !slices.ContainsFunc(load, func(other *term.Term) bool { return other.Kind == item.Kind && c.same(other, item) })
	})
}

// samePlumbing reports whether two terms carry the same things by different means.
func (c comparison) samePlumbing(now, then *term.Term) bool {
	if !c.isPlumbing(now) {
		// Text that was converted to text is the same without that.
		return c.Typed() && then.Is(term.OpConcat) && len(then.Kids) == 1 && c.same(now, then.Kids[0])
	}
	if then.Kind != term.String && !c.isPlumbing(then) || c.normalisers(now) > c.normalisers(then) || c.areRivals(reader(now), reader(then)) {
		return false
	}
	if isRaised(now) != isRaised(then) {
		return false
	}
	if then.Kind == term.Member && lists.Any(then.Spine(), func(link *term.Term) bool { return term.Same(link, now) || c.areRivals(now.Text, link.Text) }) {
		// Another part of the same value is read.
		return false
	}
	inTemporaryFolder := false
	for part := range now.Parts() {
		if part.Kind == term.Ambient {
			inTemporaryFolder = true
		} else if part.Hash == then.Hash && then.Kind != term.String {
			// Something more is done to the same value.
			return false
		}
	}
	switch {
	case then.Kind == term.String:
		return inTemporaryFolder && c.carries(c.payload(now, nil), then)
	case now.Kind == term.Name || then.Kind == term.Name || match.Accessor(now) != match.Accessor(then) && term.Same(now.Owner(), then.Owner()) && now.Owner() != nil:
		return false
	case now.Kind == then.Kind && match.Accessor(now) == match.Accessor(then) && (now.Owner() == nil || term.Same(now.Owner(), then.Owner())) && !inTemporaryFolder && now.Kids != nil && (now.Kind != term.Call || term.Same(now.Kids[0], then.Kids[0])):
		// The means are the same, so the difference is in what is carried.
		return false
	}
	load := c.payload(now, nil)
	return c.carries(load, then) && (len(load) <= len(c.payload(then, nil)) || inTemporaryFolder && (c.inInput && c.pathOf(now).isPath || !isTemporary(then)))
}

func isRaised(t *term.Term) bool {
	return lists.Any(t.Spine(), func(link *term.Term) bool { return link.Is(term.OpThrown) })
}

func isTemporary(t *term.Term) bool {
	return lists.Any(t.Parts(), func(part *term.Term) bool { return part.Kind == term.Ambient })
}

// reader names the last call or member that a value comes through.
func reader(t *term.Term) string {
	for t.Is(term.OpLen) || t.Is(term.OpResult) || t.Is(term.OpAwait) {
		t = t.Kids[0]
	}
	return match.Accessor(t)
}

// normalisers counts the built-in methods, such as lower and strip, that a value has been through.
func (c comparison) normalisers(t *term.Term) (n int) {
	for link := range t.Spine() {
		if link.Kind == term.Call && c.isBuiltin(link.Kids[0]) && link.Owner() != nil {
			n++
		}
	}
	return n
}

// isReplumbed reports whether a dropped step only moved things that the new steps still carry.
func (c comparison) isReplumbed(dropped *fact.Step, others []*fact.Step) bool {
	isRival := func(step *fact.Step) bool { return c.areRivals(step.Term.Callee(), dropped.Term.Callee()) }
	if !c.isPlumbing(dropped.Term) || slices.ContainsFunc(others, isRival) {
		return false
	}
	load := slices.Collect(c.New.Claim.Parts())
	for _, step := range others {
		load = c.payload(step.Term, load)
	}
	return c.carries(load, dropped.Term) && len(c.payload(dropped.Term, nil)) > 0
}

// onlyCarries reports whether a new step only moves things that the old check or its set-up had,
// and is not the last to touch the value that is checked.
func (c comparison) onlyCarries(step *fact.Step, _ []*fact.Step) bool {
	latestFirst := c.matching.Setup(c.New)
	isOwn := func(later *fact.Step) bool { return !c.isPlumbing(later.Term) }
	subject := fact.AtomOf(c.New.Claim).Subject
	followsSubject := match.FileWritten(step, c.Table()) != nil && subject.Object != 0 && subject.Object < step.Term.Object
	isLast := (c.isPlumbing(subject) || followsSubject) && !slices.ContainsFunc(latestFirst[:slices.Index(latestFirst, step)], isOwn)
	if !c.isPlumbing(step.Term) || isLast {
		return false
	}
	var load []*term.Term
	for _, old := range c.matching.Setup(c.Old) {
		load = c.payload(old.Term, load)
	}
	load = append(load, slices.Collect(fact.AtomOf(c.Old.Claim).Subject.Parts())...)
	return !slices.ContainsFunc(c.payload(step.Term, nil), func(item *term.Term) bool {
		return !slices.ContainsFunc(load, func(was *term.Term) bool { return was.Kind == item.Kind && c.same(item, was) })
	})
}
