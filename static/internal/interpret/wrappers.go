package interpret

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// Projects wrap their framework's it and describe in functions of their own, and give those the
// members that the originals have: skip, only, each.

// mostMemberSources bounds the values that one function takes members from.
const mostMemberSources = 32

// assignMembers gives a function the members of other values, as Object.assign does.
func (mem *memory) assignMembers(f *closure, values ...*term.Term) {
	var memberSources []*term.Term
	if f.memberSources.value != nil {
		memberSources = slices.Clone(f.memberSources.value.Kids)
	}
	for _, value := range values {
		if other, ok := value.Ref.(*closure); ok && other.memberSources.value != nil {
			memberSources = append(memberSources, other.memberSources.value.Kids...)
		} else {
			memberSources = append(memberSources, value)
		}
	}
	mem.write(&f.memberSources, term.New(term.List, "", memberSources[max(len(memberSources)-mostMemberSources, 0):]...))
}

// memberOwner returns the value that a function has a member from, or else the owner itself.
func memberOwner(owner *term.Term, name string) *term.Term {
	f, ok := owner.Ref.(*closure)
	if !ok || f.memberSources.value == nil {
		return owner
	}
	var framework *term.Term
	for _, value := range slices.Backward(f.memberSources.value.Kids) {
		if value.Kind == term.Map && value.Field(name) != nil {
			return value
		}
		if _, ok := value.Ref.(*handle); ok && framework == nil {
			framework = value
		}
	}
	if framework != nil {
		return framework
	}
	return owner
}

// declaredAt returns the call that a test's body is written in. Through a wrapper, that is not the
// call which reaches the framework.
func (rn runner) declaredAt(body *term.Term, c *invocation) fact.Site {
	f, ok := body.Ref.(*closure)
	if !ok || c.site.Contains(f.site()) {
		return c.site
	}
	for running := rn.frame; running != nil; running = running.caller {
		if running.site.Contains(f.site()) {
			return running.site
		}
	}
	return c.site
}
