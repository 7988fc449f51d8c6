package match

import (
	"slices"

	"github.com/guardian/guardian/static/internal/project"
	"github.com/guardian/guardian/static/internal/term"
)

func (r *reasoner) sameCall(now, then *term.Term) bool {
	callee, was := now.Kids[0], then.Kids[0]
	isNamed := callee.Kind == was.Kind && (callee.Kind == term.Name || callee.Kind == term.Member)
	isInferred := r.isInferred(callee, was) && (isConstructor(callee) || isConstructor(was))
	if callee.Hash != was.Hash && !isInferred && !mayBeGlobal(callee, was) && !mayBeGlobal(was, callee) && (isNamed && !r.sameName(callee, was, true) || !isNamed && !r.same(callee, was)) {
		return false
	}
	defer func(outer bool) { r.inInput = outer }(r.inInput)
	r.inInput = true
	args := slices.Clone(now.Kids[1:])
	extra := len(now.Kids) - len(then.Kids)
	if extra < 0 || extra > 0 && (r.isBuiltin(callee) || !r.gainedArgument(now, then)) {
		return false
	}
	for _, arg := range then.Kids[1:] {
		i := -1
		if arg.Kind == term.Pair {
			i = slices.IndexFunc(args, func(other *term.Term) bool { return other.Kind == term.Pair && term.Same(other.Kids[0], arg.Kids[0]) })
		}
		if i >= 0 {
			if !r.same(args[i].Kids[1], arg.Kids[1]) {
				return false
			}
			args = slices.Delete(args, i, i+1)
			continue
		}
		for len(args) > 0 && !r.sameArgument(args[0], arg) {
			args, extra = args[1:], extra-1
		}
		if len(args) == 0 || extra < 0 {
			return false
		}
		args = args[1:]
	}
	return true
}

// mayBeGlobal reports whether a bare name that was taken for a member of an implicit receiver is
// elsewhere read as a function. Only the receiver's class could say which it is.
func mayBeGlobal(member, function *term.Term) bool {
	return member.Kind == term.Member && member.Has(term.Bare) && !member.Has(term.Double) && function.Kind == term.Name && function.Text == member.Text
}

// gainedArgument reports whether a function is given one more argument wherever it is called.
func (r *reasoner) gainedArgument(now, then *term.Term) bool {
	if len(now.Kids) > len(then.Kids)+1 || r.m.vocabularyOf(r.next).arities[arity{now.Callee(), len(then.Kids)}] && !r.m.vocabularyOf(r.old).arities[arity{then.Callee(), len(then.Kids) - 1}] {
		return false
	}
	added := addedArgument(now, then)
	if added == nil {
		return true
	}
	if signatures := r.m.code.Signatures(r.next, now.Callee()); len(signatures) > 0 {
		return !isNeedless(added, len(then.Kids)-1, signatures)
	}
	if r.table().Has("tunable", now.Callee()) {
		return isHarmless(added)
	}
	if added.Kind != term.Pair {
		return true
	}
	// An option that the code has had all along changes what is tested.
	existed, _ := r.m.code.Declares(r.old, added.Kids[0].Text)
	return !existed || !r.m.code.IsUnchanged()
}

// sameArgument lets an argument be passed by name or by position.
func (r *reasoner) sameArgument(now, then *term.Term) bool {
	switch {
	case now.Kind == term.Pair && then.Kind == term.Pair:
		return r.renamed(now.Kids[0].Text, then.Kids[0].Text, false) && r.same(now.Kids[1], then.Kids[1])
	case now.Kind == term.Pair:
		now = now.Kids[1]
	case then.Kind == term.Pair:
		then = then.Kids[1]
	}
	return r.same(now, then)
}

// addedArgument returns the named or last argument that a call has gained. It is nil if the others moved to make room.
func addedArgument(now, then *term.Term) *term.Term {
	for _, arg := range now.Kids[1:] {
		if arg.Kind == term.Pair && then.Lookup(arg.Kids[0]) == nil {
			return arg
		}
	}
	if last := len(now.Kids) - 1; slices.EqualFunc(now.Kids[1:last], then.Kids[1:], term.Same) {
		return now.Kids[last]
	}
	return nil
}

// isNeedless reports whether a call of count arguments has gained one, other than the default, though the function would still take it without.
func isNeedless(added *term.Term, count int, classes [][]project.Signature) (needless bool) {
	for _, overloads := range classes {
		if !slices.ContainsFunc(overloads, func(s project.Signature) bool { return s.Takes(count + 1) }) {
			continue
		}
		if needless = slices.ContainsFunc(overloads, func(s project.Signature) bool { return s.Takes(count) && !s.SpellsDefault(added, count) }); !needless {
			return false
		}
	}
	return needless
}

// isHarmless reports whether an option only gives a message or a name, sets a time limit, or asks for an exact match.
func isHarmless(option *term.Term) bool {
	switch option.Kind {
	case term.Pair:
		key, value := option.Kids[0].Text, option.Kids[1]
		return key == "timeout" || key == "exact" && term.Same(value, term.True) || value.Kind == term.String
	case term.Map:
		return !slices.ContainsFunc(option.Kids, func(entry *term.Term) bool { return !isHarmless(entry) })
	}
	return option.Kind == term.String
}
