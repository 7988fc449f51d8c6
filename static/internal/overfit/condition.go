package overfit

import (
	"math"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/term"
)

// pin is a condition that ties something which varies to a value that is written out.
type pin struct {
	subject, value *term.Term
	kind           pinKind
	// margin is how far a number may be from the value.
	margin float64
}

type pinKind uint8

const (
	equal    pinKind = iota
	fragment         // the subject starts with, ends with or contains the value
	length           // the subject has that many items
	atLeast          // two bounds that leave little room become one pin of the kind equal
	atMost
)

// conjunction is one way in which a condition can hold, without its parts that pin nothing.
type conjunction []pin

// mostAlternatives bounds the ways that are listed. A condition with more is about more than one input.
const mostAlternatives = 24

// unpinned is a condition that pins nothing.
var unpinned = []conjunction{nil}

// alternatives lists the ways in which a condition can have an outcome.
func alternatives(condition *term.Term, holds bool) []conjunction {
	return alternativesTo(condition, holds, 2*deepestValue)
}

func alternativesTo(t *term.Term, holds bool, depth int) []conjunction {
	switch {
	case depth == 0:
		return unpinned
	case t.Is(term.OpNot):
		return alternativesTo(t.Kids[0], !holds, depth-1)
	case t.Is(term.OpAnd) && holds || t.Is(term.OpOr) && !holds:
		all := unpinned
		for _, kid := range t.Kids {
			all = both(all, alternativesTo(kid, holds, depth-1))
		}
		return all
	case t.Is(term.OpAnd) || t.Is(term.OpOr):
		var all []conjunction
		for _, kid := range t.Kids {
			if all = append(all, alternativesTo(kid, holds, depth-1)...); len(all) > mostAlternatives {
				return unpinned
			}
		}
		return lists.Without(all, func(way conjunction) bool { return slices.ContainsFunc(all, way.isEndOf) })
	case t.Kind == term.Op && len(t.Kids) == 2:
		return relation(t.Text, t.Kids[0], t.Kids[1], holds)
	case t.Kind == term.Call && holds:
		return predicate(t)
	}
	return unpinned
}

// isEndOf reports whether a pin only completes a bound, as in n > 90 || n == 90.
func (c conjunction) isEndOf(other conjunction) bool {
	return len(c) == 1 && len(other) == 1 && c[0].kind == equal && other[0].kind >= atLeast && term.Same(c[0].subject, other[0].subject) && term.Same(c[0].value, other[0].value)
}

func both(left, right []conjunction) (all []conjunction) {
	if len(left)*len(right) > mostAlternatives {
		return unpinned
	}
	for _, a := range left {
		for _, b := range right {
			all = append(all, slices.Concat(a, b))
		}
	}
	return all
}

func relation(operator string, x, y *term.Term, holds bool) []conjunction {
	switch operator {
	case "==", "===", "~=", "!=", "!==", "!~=":
		if holds == (operator[0] != '!') {
			return equality(x, y)
		}
	case "in":
		if holds {
			return membership(y, x)
		}
	case "<", "<=", ">", ">=":
		isBelow := holds == (operator[0] == '<')
		if x.Kind == term.Number {
			x, y, isBelow = y, x, !isBelow
		}
		return bound(x, y, isBelow)
	}
	return unpinned
}

var (
	lengthWords     = vocabulary("len length size count strlen")
	equalityCalls   = vocabulary("equal equals eq eql deepequal isequal equalfold equalsignorecase arrayequal sequenceequal contentequals isdeepstrictequal isclose allclose")
	membershipCalls = vocabulary("contains includes include has inarray")
	patternCalls    = vocabulary("test match fullmatch matches matchstring ismatch")
	fragmentCalls   = vocabulary("hasprefix hassuffix startswith endswith startwith endwith strstartswith strendswith strcontains")
)

func equality(subject, value *term.Term) []conjunction {
	if isConstant(subject) {
		subject, value = value, subject
	}
	// A remainder, a mask or a shift is the same for endless inputs.
	if !isConstant(value) || isConstant(subject) || subject.Is("%") || subject.Is("&") || subject.Is(">>") || subject.Callee() == "typeof" {
		return unpinned
	}
	p := pin{subject: subject, value: value}
	switch {
	case value.Kind == term.Number && (subject.Kind == term.Member && lengthWords.has(subject.Text) || lengthWords.has(subject.Callee())):
		p.kind = length
	case value.Kind == term.String && subject.Is(term.OpSlice):
		p.kind = fragment
	}
	return []conjunction{{p}}
}

func membership(collection, item *term.Term) (all []conjunction) {
	for collection.Kind == term.Call && len(collection.Kids) == 2 && collection.Kids[1].Kind == term.List {
		collection = collection.Kids[1] // new Set([...])
	}
	switch {
	case collection.Is("..") || collection.Is("..="):
		return both(bound(item, collection.Kids[0], false), bound(item, collection.Kids[1], true))
	case !isConstant(collection) && item.Kind == term.String:
		return []conjunction{{{subject: collection, value: item, kind: fragment}}}
	case !isConstant(collection) && isConstant(item):
		return equality(collection, item)
	case collection.Kind != term.List && collection.Kind != term.Call || len(collection.Kids) > mostAlternatives:
		return unpinned
	}
	for _, value := range collection.Kids {
		if collection.Kind == term.List || value != collection.Kids[0] {
			all = append(all, equality(item, value)...)
		}
	}
	if len(all) == 0 {
		return unpinned
	}
	return all
}

func bound(subject, limit *term.Term, isBelow bool) []conjunction {
	margin, isNumber := limit.Float()
	if operands := operandsOf(subject); isBelow && strings.EqualFold(subject.Callee(), "abs") && len(operands) > 0 {
		// abs(x - 2.5) < 1e-9
		if difference := operands[len(operands)-1]; difference.Is("-") && len(difference.Kids) == 2 && margin <= 1 {
			near := equality(difference.Kids[0], difference.Kids[1])
			for i := range near[0] {
				near[0][i].margin = margin
			}
			return near
		}
	}
	switch {
	case !isNumber:
		return unpinned
	case isBelow:
		return []conjunction{{{subject: subject, value: limit, kind: atMost}}}
	}
	return []conjunction{{{subject: subject, value: limit, kind: atLeast}}}
}

// operandsOf lists a call's receiver, or its package, and then its arguments.
func operandsOf(call *term.Term) []*term.Term {
	if call.Kind != term.Call {
		return nil
	}
	operands := lists.Without(call.Kids[1:], func(argument *term.Term) bool { return argument.Kind == term.Pair })
	if owner := call.Owner(); owner != nil {
		return append([]*term.Term{owner}, operands...)
	}
	return operands
}

func predicate(call *term.Term) []conjunction {
	name, operands := plainName(call.Callee()), operandsOf(call)
	if len(operands) > 2 && operands[0].Kind == term.Name && !operands[0].Has(term.Local) {
		operands = operands[1:]
	}
	if len(operands) < 2 {
		return unpinned
	}
	switch x, y := operands[0], operands[1]; {
	case equalityCalls.has(name):
		return equality(x, y)
	case patternCalls.has(name):
		return slices.Concat(spelledOut(x, y), spelledOut(y, x), unpinned)[:1]
	case name == "inarray":
		return membership(y, x)
	case membershipCalls.has(name):
		return membership(x, y)
	case fragmentCalls.has(name) && y.Kind == term.String && !isConstant(x):
		return []conjunction{{{subject: x, value: y, kind: fragment}}}
	}
	return unpinned
}

// spelledOut reads a regular expression that is plain text as that text.
func spelledOut(pattern, subject *term.Term) []conjunction {
	if pattern.Kind == term.Call && len(pattern.Kids) > 1 {
		pattern = pattern.Kids[1]
	}
	text := strings.TrimSuffix(strings.TrimPrefix(pattern.Text, "^"), "$")
	text = strings.NewReplacer(`\.`, ".", `\-`, "-", `\/`, "/").Replace(text)
	if pattern.Kind != term.String || isConstant(subject) || strings.ContainsAny(text, `\[]()|*+?{}`) {
		return nil
	}
	return []conjunction{{{subject: subject, value: term.Text(text), kind: fragment}}}
}

// narrowed turns each pair of bounds that admits hardly more than one value into a pin, and drops the others.
func (c conjunction) narrowed() (pins conjunction) {
	const widest, widestShare = 2, 0.02
	for _, p := range c {
		if p.kind < atLeast {
			pins = append(pins, p)
			continue
		}
		for _, other := range c {
			if p.kind != atLeast || other.kind != atMost || !term.Same(p.subject, other.subject) {
				continue
			}
			low, _ := p.value.Float()
			high, _ := other.value.Float()
			// Near zero, a range of two is a fraction, a sign or a few of a kind, and not one input.
			if width := high - low; width >= 0 && (width <= widest && width*4 <= math.Abs(low) || width <= widestShare*math.Abs(low)) {
				for _, middle := range equality(p.subject, term.Float((low+high)/2))[0] {
					middle.margin = width / 2
					pins = append(pins, middle)
				}
			}
		}
	}
	return pins
}

func (c conjunction) String() string {
	var parts []string
	for _, p := range c {
		parts = append(parts, map[pinKind]string{fragment: "text with ", length: "a length of "}[p.kind]+p.value.String())
	}
	return strings.Join(parts, " and ")
}
