package overfit

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// example is what a check says of the code: for these inputs, that result.
type example struct {
	check *fact.Check
	fact.Atom
	// isOld is set if the check was there before the change.
	isOld bool
	// inputs holds the literals and symbols that the subject and its set-up are given, and sizes the
	// lengths of the texts and collections among them.
	inputs []*term.Term
	sizes  []int
	// called holds the names that the subject and its set-up use.
	called map[string]bool
}

func examplesOf(check *fact.Check, isOld bool) (examples []*example) {
	claims := []*term.Term{check.Claim}
	if check.Claim.Is(term.OpAnd) {
		claims = check.Claim.Kids
	}
	for _, claim := range claims {
		e := &example{check: check, Atom: fact.AtomOf(claim).AsEquality(), isOld: isOld, called: map[string]bool{}}
		e.take(e.Subject)
		const furthest = 40
		for step := range check.Steps(furthest) {
			if step.Role != fact.Query && e.isSetUpBy(step.Term) {
				e.take(step.Term)
			}
		}
		examples = append(examples, e)
	}
	return examples
}

// isSetUpBy reports whether a step acts on something that the subject uses.
func (e *example) isSetUpBy(step *term.Term) bool {
	return step.Any(func(part *term.Term) bool {
		return (part.Kind == term.Call || part.IsContainer()) && e.Subject.HasPart(part)
	})
}

func (e *example) take(t *term.Term) {
	var skipped []*term.Term
	for part := range t.Parts() {
		switch {
		case part.Kind == term.Pair:
			if skipped = append(skipped, part.Kids[0]); part.Kids[0].Kind != term.String {
				e.inputs = append(e.inputs, part.Kids[0])
			}
		case part.Kind == term.Call:
			skipped = append(skipped, part.Kids[0])
		case part.Is(term.OpResult) || part.Kind == term.Index:
			skipped = append(skipped, part.Kids[len(part.Kids)-1])
		case part.IsContainer():
			e.sizes = append(e.sizes, len(part.Kids))
		case part.Kind == term.String:
			e.sizes = append(e.sizes, len(part.Text), utf8.RuneCountInString(part.Text))
		}
		if isIdentifier(part) {
			e.called[part.Text] = true
		}
		if (part.IsScalar() || part.Kind == term.Name) && !slices.Contains(skipped, part) {
			e.inputs = append(e.inputs, part)
		}
	}
}

// calls reports whether the example uses one of the functions by name.
func (e *example) calls(functions ...*function) bool {
	return slices.ContainsFunc(functions, func(fn *function) bool { return e.called[fn.calledAs()] })
}

// takes reports whether the inputs satisfy all the pins of a branch.
func (e *example) takes(b *branch) bool {
	return lists.All(b.pins, e.satisfies)
}

// satisfies reports whether one of the inputs is what a pin asks for.
func (e *example) satisfies(p pin) bool {
	if p.kind == length {
		size, _ := p.value.Float()
		return slices.ContainsFunc(e.sizes, func(n int) bool { return math.Abs(float64(n)-size) <= p.margin })
	}
	values := written(p.value)
	return !slices.ContainsFunc(values, func(value *term.Term) bool {
		return !slices.ContainsFunc(e.inputs, func(input *term.Term) bool { return p.admits(value, input) }) && !e.spells(p, value)
	})
}

// admits compares one of the pin's values with an input, as the code would after the usual tidying.
func (p pin) admits(value, input *term.Term) bool {
	want, isNumber := value.Float()
	if got, ok := numberOf(input); ok && isNumber {
		return math.Abs(got-want) <= p.margin
	}
	if value.Kind != term.String || input.Kind != term.String {
		return isSame(value, input)
	}
	if p.kind == fragment {
		return strings.Contains(strings.ToLower(input.Text), strings.ToLower(value.Text))
	}
	return strings.EqualFold(strings.TrimSpace(input.Text), strings.TrimSpace(value.Text)) ||
		!isIdentifier(p.subject) && plainName(value.Text) != "" && plainName(value.Text) == plainName(input.Text)
}

// spells reports whether a text is the inputs joined or serialized, as "50:EU" or "[3,1,2]".
func (e *example) spells(p pin, value *term.Term) bool {
	wanted := tokensOf(value.Text)
	if value.Kind != term.String || isIdentifier(p.subject) || len(wanted) < 2 {
		return false
	}
	var given []string
	for part := range e.Subject.Parts() {
		if part.IsScalar() {
			given = append(given, tokensOf(part.Text)...)
		}
	}
	return lists.All(wanted, func(token string) bool { return slices.Contains(given, token) })
}

// isCoveredBy reports whether some pins leave none of the inputs free.
func (e *example) isCoveredBy(pins conjunction) bool {
	return !slices.ContainsFunc(telling(e.inputs), func(input *term.Term) bool {
		return !slices.ContainsFunc(pins, func(p pin) bool {
			return slices.ContainsFunc(written(p.value), func(value *term.Term) bool { return p.admits(value, input) || e.spells(p, value) })
		})
	})
}

// agreement says how well some answers fit what an example expects.
type agreement uint8

const (
	differs agreement = iota
	// common is a result that many inputs have: a truth value, zero, nil, a symbol or an error.
	common
	exact
)

func (e *example) agreement(answers []*term.Term) (best agreement) {
	for _, answer := range answers {
		best = max(best, e.agreementWith(answer))
	}
	return best
}

func (e *example) agreementWith(answer *term.Term) agreement {
	if isFailure(answer) {
		if e.expectsFailure() {
			return common
		}
		return differs
	}
	given, wanted := written(answer), written(e.Expected)
	switch {
	case e.Not || e.Verb == term.Throws || e.Verb == term.Less || e.Verb == term.Greater || e.Verb == term.IsA:
	case len(telling(wanted)) > 0:
		if lists.All(telling(wanted), func(want *term.Term) bool { return e.accepts(given, want) }) {
			return exact
		}
		// It may be one field of what is expected.
		if isConstant(answer) && areAmong(telling(given), wanted) && slices.ContainsFunc(given, func(v *term.Term) bool { return v.Kind == term.Number && len(v.Text) > 1 && isTelling(v) }) {
			return exact
		}
	case !isConstant(answer) || !isConstant(e.Expected) || !areAmong(wanted, given):
	case len(wanted) > 1 && len(given) == len(wanted) && slices.ContainsFunc(wanted, func(v *term.Term) bool { return v.Kind == term.Number && !v.IsZero() }):
		return exact
	case len(telling(given)) == 0 && (len(wanted) > 0 || !slices.ContainsFunc(given, func(v *term.Term) bool { return v.Kind != term.Null })):
		return common
	}
	return differs
}

// accepts reports whether one of some values would pass for an expected one.
func (e *example) accepts(values []*term.Term, want *term.Term) bool {
	return slices.ContainsFunc(values, func(value *term.Term) bool {
		switch e.Verb {
		case term.Near:
			got, okGot := numberOf(value)
			centre, okWant := numberOf(want)
			margin, _ := e.Term.Margin()
			return okGot && okWant && math.Abs(got-centre) <= margin
		case term.Contains, term.Prefix, term.Suffix:
			return strings.Contains(value.Text, want.Text)
		}
		return isSame(value, want) || want.Kind == term.String && value.IsScalar() && strings.TrimSpace(want.Text) == strings.TrimSpace(value.Text)
	})
}

func (e *example) expectsFailure() bool {
	return e.Verb == term.Throws && !e.Not || e.Not && e.Expected.Kind == term.Null || isFailure(e.Expected) ||
		e.Subject.Any(func(part *term.Term) bool { return part.Is(term.OpThrown) || part.Text == "is_err" })
}
