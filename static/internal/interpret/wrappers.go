package interpret

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// Projects wrap their framework's it and describe in functions of their own, and give those the
// members that the originals have: skip, only, each.

// mostLenders bounds the values that one function takes members from.
const mostLenders = 32

// lend gives a function the members of other values, as Object.assign does.
func (in *interpreter) lend(f *closure, values ...*term.Term) {
	var lenders []*term.Term
	if f.lenders.value != nil {
		lenders = slices.Clone(f.lenders.value.Kids)
	}
	for _, value := range values {
		if other, ok := value.Ref.(*closure); ok && other.lenders.value != nil {
			lenders = append(lenders, other.lenders.value.Kids...)
		} else {
			lenders = append(lenders, value)
		}
	}
	in.write(&f.lenders, term.New(term.List, "", lenders[max(len(lenders)-mostLenders, 0):]...))
}

// lender returns the value that a function has a member from, or else the owner itself.
func lender(owner *term.Term, name string) *term.Term {
	f, ok := owner.Ref.(*closure)
	if !ok || f.lenders.value == nil {
		return owner
	}
	var framework *term.Term
	for _, value := range slices.Backward(f.lenders.value.Kids) {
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
func (in *interpreter) declaredAt(body *term.Term, c *invocation) fact.Site {
	f, ok := body.Ref.(*closure)
	if !ok || c.site.Contains(f.site()) {
		return c.site
	}
	for running := in.frame; running != nil; running = running.caller {
		if running.site.Contains(f.site()) {
			return running.site
		}
	}
	return c.site
}

// handedOver returns the framework's word of a name, if that is what unknown code passes to a
// callback, as in suite("cart", ({ it, expect }) => …). Otherwise it returns nil.
func (in *interpreter) handedOver(owner *term.Term, name string) *term.Term {
	if in.scriptTests && owner.Is(term.OpArgument) && in.table.Has("globals", name) {
		return term.Named(name, term.Bare)
	}
	return nil
}
