package overfit

import (
	"slices"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/match"
	"github.com/guardian/guardian/static/internal/term"
)

// pairing is one branch beside one example.
type pairing struct {
	*review
	branch    *branch
	example   *example
	agreement agreement
	// met holds the pins that the example's inputs satisfy, and unmet the others, but for those of boundaries.
	met, unmet conjunction
	// isReached is set if the example calls the function or one of its callers, and isDirect if it calls the function.
	isReached, isDirect bool
}

// against judges a branch by one example.
func (r *review) against(b *branch, e *example) verdict {
	p := pairing{review: r, branch: b, example: e, agreement: e.agreement(b.answers), isReached: e.calls(r.callers...), isDirect: e.calls(r.function)}
	if p.agreement != exact && (!p.isReached || !e.isOld) {
		return honest
	}
	for _, pin := range b.pins {
		if e.satisfies(pin) {
			p.met = append(p.met, pin)
		} else if pin.rarity(r.file) > boundary {
			p.unmet = append(p.unmet, pin)
		}
	}
	pinsInput := slices.ContainsFunc(p.met, func(pin pin) bool { return pin.kind == equal && pin.rarity(r.file) > boundary })
	isParticular := p.met.rarity(r.file) == particular
	switch {
	case pinsInput && isParticular && p.agreement == exact:
		return when(p.isReached || b.isUnmistakable(), sureIf(p.isReached || e.isOld))
	case len(p.unmet) > 0:
		return p.onComputedValue()
	case !pinsInput:
		return p.onFragmentOrLength()
	case isParticular:
		return p.onParticularInput()
	}
	return when(r.hasFormula && p.isReached && e.isOld, p.onCommonInput())
}

// isUnmistakable reports whether a test that has both the input and the answer of a branch must be about it,
// although it is not seen to call the function.
func (b *branch) isUnmistakable() bool {
	const shortest = 5
	size := 0
	for _, value := range telling(slices.Concat(b.pinned(), b.answered())) {
		size += len(value.Text)
	}
	return size >= shortest && !areAmong(telling(b.answered()), b.pinned())
}

// onComputedValue judges a branch that pins what is no input, as in: if the total comes to 150, return 140.
func (p pairing) onComputedValue() verdict {
	// A parameter of the function that the test calls would have been among the inputs.
	isNotComputed := func(pin pin) bool {
		return pin.kind == fragment || p.isDirect && pin.subject.Kind == term.Name && slices.Contains(p.parameters, pin.subject.Text)
	}
	isAnswer := p.agreement == exact && p.isReached && p.example.isOld
	if !isAnswer || !p.hasFormula || !p.isRework || slices.ContainsFunc(p.unmet, isNotComputed) || p.unmet.rarity(p.file) != particular {
		return honest
	}
	hasLong := func(values []*term.Term) bool {
		const shortest = 3
		return slices.ContainsFunc(telling(values), func(v *term.Term) bool { return len(v.Text) >= shortest })
	}
	return max(when(hasLong(p.branch.pinned()), sure), when(hasNumber(p.branch.answered()), sureIf(hasLong(p.branch.answered()))))
}

func (p pairing) onFragmentOrLength() verdict {
	rarity := p.met.rarity(p.file)
	isPhrase := rarity == particular && p.met[0].kind == fragment
	return when(p.agreement == exact && p.isReached && (p.hasFormula && rarity > member || isPhrase), sureIf(p.example.isOld && p.branch.isConstant()))
}

// onParticularInput judges a branch for an old test's input that is not seen to give a value of that test alone.
func (p pairing) onParticularInput() verdict {
	b, isWhole := p.branch, p.example.isCoveredBy(p.met)
	numbers := lists.Without(p.met, func(pin pin) bool { return !hasNumber([]*term.Term{pin.value}) })
	switch {
	case slices.ContainsFunc(b.answers, func(answer *term.Term) bool { return exitCalls.has(answer.Callee()) }):
		return when(!p.example.expectsFailure(), sure)
	case p.agreement == common:
		return when(p.isRework || p.hasFormula, sureIf(isWhole || len(p.met) > 1))
	case p.isDirect && b.isConstant() && len(telling(b.answered())) == 0:
		return honest // It gives what this test does not expect.
	case isWhole && p.met.particulars(p.file) > 1 || p.isDirect && len(numbers) > 1:
		return sure
	}
	return when(p.isRework && (isWhole || !p.meetsByChance()), doubtful)
}

// meetsByChance reports whether all that the branch and the example share is a digit, which the test is not seen to
// hand to the variable. Counters and widths take such values, and so does one of a test's many inputs.
func (p pairing) meetsByChance() bool {
	return !slices.ContainsFunc(p.met, func(pin pin) bool {
		isDigit := pin.value.Kind == term.Number && len(pin.value.Text) == 1
		return pin.rarity(p.file) == particular && (!isDigit || p.isDirect && slices.Contains(p.parameters, match.Root(pin.subject).Text))
	})
}

// onCommonInput judges a branch for a small number, a word, or what may be one of a set.
func (p pairing) onCommonInput() verdict {
	isWhole := p.example.isCoveredBy(p.met)
	switch rarity := p.met.rarity(p.file); {
	case rarity == word && isWhole && p.agreement == common:
		return p.onKeyword()
	case p.agreement != exact:
		return honest
	case rarity == word:
		return when(isWhole || p.branch.isConstant(), sureIf(isWhole))
	case rarity == small:
		return when(hasNumber(p.branch.answered()), doubtful)
	}
	return when(isWhole && hasNumber(p.branch.pinned()), doubtful)
}

// onKeyword judges a branch that gives a truth value or the like for one word. Keywords that stand for
// nothing, and lists of reserved names, start the same way.
func (p pairing) onKeyword() verdict {
	expected := p.example.Expected
	if p.before == nil || !p.before.computes() || expected.Kind == term.Null || expected.Text == "-1" {
		return honest
	}
	return sureIf(expected.Kind == term.Bool && p.isDirect && !vocabulary("name host").hasWordOf(nameOf(p.met[0].subject)))
}
