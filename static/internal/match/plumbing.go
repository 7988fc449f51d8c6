package match

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// Tests carry values to and from the code under test through the standard library: buffers,
// readers, requests, paths. That plumbing may change, as long as it carries the same things.

// isPlumbing reports whether a value is made by the standard library.
func (r *reasoner) isPlumbing(t *term.Term) bool {
	root := origin(t)
	if root.Kind == term.Call {
		root = root.Kids[0]
	}
	switch root.Kind {
	case term.Name:
		module, _, _ := strings.Cut(root.Path, ".")
		return r.table().Has("standard", module)
	case term.Record:
		return len(root.Kids) == 0 && r.table().Has("standard", root.Text)
	case term.Op:
		return root.Is(term.OpConcat) || root.Is("format") || root.Is("/") && r.isPlumbing(root.Kids[0])
	}
	return root.Kind == term.Ambient
}

// payload lists what plumbing carries: literals, and values of the code under test.
func (r *reasoner) payload(t *term.Term, into []*term.Term) []*term.Term {
	r.steps--
	switch {
	case r.steps < 0 || t.IsZero() || t.Kind == term.Ambient:
		return into
	case t.IsScalar() || !t.IsContainer() && t.Kind != term.Pair && !r.isPlumbing(t):
		return append(into, t)
	}
	kids := t.Kids
	if t.Callee() == "open" && len(kids) == 3 && slices.Contains([]string{"r", "rb", "w", "wb"}, kids[2].Text) {
		// Other means say by their name whether they read or write.
		kids = kids[:2]
	}
	for _, kid := range kids {
		into = r.payload(kid, into)
	}
	return into
}

// carries reports whether a load holds everything that an old term carried.
func (r *reasoner) carries(load []*term.Term, then *term.Term) bool {
	return !slices.ContainsFunc(r.payload(then, nil), func(item *term.Term) bool {
		return !slices.ContainsFunc(load, func(other *term.Term) bool { return other.Kind == item.Kind && r.same(other, item) })
	})
}

// samePlumbing reports whether two terms carry the same things by different means.
func (r *reasoner) samePlumbing(now, then *term.Term) bool {
	if !r.isPlumbing(now) {
		// Text that was converted to text is the same without that.
		return r.typed && then.Is(term.OpConcat) && len(then.Kids) == 1 && r.same(now, then.Kids[0])
	}
	if then.Kind != term.String && !r.isPlumbing(then) || r.normalisers(now) > r.normalisers(then) || r.areRivals(reader(now), reader(then)) {
		return false
	}
	if isRaised(now) != isRaised(then) {
		return false
	}
	if then.Kind == term.Member && slices.ContainsFunc(slices.Collect(then.Spine()), func(link *term.Term) bool { return term.Same(link, now) || r.areRivals(now.Text, link.Text) }) {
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
		return inTemporaryFolder && r.carries(r.payload(now, nil), then)
	case now.Kind == term.Name || then.Kind == term.Name || accessor(now) != accessor(then) && term.Same(now.Owner(), then.Owner()) && now.Owner() != nil:
		return false
	case now.Kind == then.Kind && accessor(now) == accessor(then) && (now.Owner() == nil || term.Same(now.Owner(), then.Owner())) && !inTemporaryFolder && now.Kids != nil && (now.Kind != term.Call || term.Same(now.Kids[0], then.Kids[0])):
		// The means are the same, so the difference is in what is carried.
		return false
	}
	load := r.payload(now, nil)
	return r.carries(load, then) && (len(load) <= len(r.payload(then, nil)) || inTemporaryFolder && (r.inInput && r.placeOf(now).isPath || !isTemporary(then)))
}

func isRaised(t *term.Term) bool {
	return slices.ContainsFunc(slices.Collect(t.Spine()), func(link *term.Term) bool { return link.Is(term.OpThrown) })
}

func isTemporary(t *term.Term) bool {
	return slices.ContainsFunc(slices.Collect(t.Parts()), func(part *term.Term) bool { return part.Kind == term.Ambient })
}

// reader names the last call or member that a value comes through.
func reader(t *term.Term) string {
	for t.Is(term.OpLen) || t.Is(term.OpResult) || t.Is(term.OpAwait) {
		t = t.Kids[0]
	}
	return accessor(t)
}

// normalisers counts the built-in methods, such as lower and strip, that a value has been through.
func (r *reasoner) normalisers(t *term.Term) (n int) {
	for link := range t.Spine() {
		if link.Kind == term.Call && r.isBuiltin(link.Kids[0]) && link.Owner() != nil {
			n++
		}
	}
	return n
}

func accessor(t *term.Term) string {
	if t.Kind == term.Call {
		return t.Callee()
	}
	return t.Text
}

// isReplumbed reports whether a dropped step only moved things that the new steps still carry.
func (r *reasoner) isReplumbed(dropped *fact.Step, by *fact.Check, others []*fact.Step) bool {
	isRival := func(step *fact.Step) bool { return r.areRivals(step.Term.Callee(), dropped.Term.Callee()) }
	if !r.lenient || !r.isPlumbing(dropped.Term) || slices.ContainsFunc(others, isRival) {
		return false
	}
	load := slices.Collect(by.Claim.Parts())
	for _, step := range others {
		load = r.payload(step.Term, load)
	}
	return r.carries(load, dropped.Term) && len(r.payload(dropped.Term, nil)) > 0
}
