package term

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// Verb is what a Relation says about its subject.
type Verb string

// The verbs. The first four are equalities, strictest first.
const (
	Identical Verb = "identical" // the same object
	Strict    Verb = "strict"    // equal, and of the same types throughout
	Equal     Verb = "equal"
	Loose     Verb = "loose"     // equal once types are converted
	Near      Verb = "near"      // within the absolute margin Kids[2], or the relative one Kids[3]
	Less      Verb = "less"      // the other bounds are Greater and the negations of both
	Greater   Verb = "greater"   //
	SameItems Verb = "sameItems" // the same items in any order
	Subset    Verb = "subset"    // has at least the expected fields or items
	Contains  Verb = "contains"  // has the expected item, key or substring
	Prefix    Verb = "prefix"
	Suffix    Verb = "suffix"
	Matches   Verb = "matches" // has a match of the expected regular expression
	IsA       Verb = "isa"
	Throws    Verb = "throws" // raises the expected type, or any error if that is nil
	Truthy    Verb = "truthy"
	Runs      Verb = "runs"    // is called and does not raise
	Unknown   Verb = "unknown" // passes the assertion that is the subject, whatever that does
)

// opPosition is where a collection or text has an item: -1 or false if it has none.
const opPosition = "position"

// opDefault is the zero value of a type that is not known.
const opDefault = "default"

// Strictness orders the equalities. It is zero for other verbs.
func (v Verb) Strictness() int {
	return slices.Index([]Verb{Loose, Equal, Strict, Identical}, v) + 1
}

// Relate states a relation in its normal form, or gives its truth where that is certain.
// The operands are the subject, the expected value and, for Near, two margins.
func Relate(verb Verb, operands ...*Term) *Term {
	subject, expected := operands[0], Nil
	if len(operands) > 1 {
		expected = operands[1]
	}
	switch {
	case verb.Strictness() > 0:
		return equality(verb, subject, expected)
	case verb == Less || verb == Greater:
		return inequality(verb, subject, expected)
	case verb == Near:
		return near(append(operands, Nil, Nil, Nil)[:4])
	case verb == Truthy:
		return subject
	case verb == Subset && expected.Sized() && len(expected.Kids) > 0:
		return subset(subject, expected)
	case verb == Matches:
		if expected.Is(OpRegexp) {
			expected = expected.Kids[0]
		}
		if plain := plainPattern(subject, expected); plain != nil {
			return plain
		}
	case verb == SameItems && expected.Kind == List:
		expected = New(List, "set", expected.Kids...)
	case verb == Contains && subject.Kind == List && subject.Sized() && !subject.Has(Open) && len(subject.Kids) < widestJoin:
		options := make([]*Term, len(subject.Kids))
		for i, option := range subject.Kids {
			options[i] = equality(Equal, expected, option)
		}
		return connect(OpOr, options)
	case verb == Contains && subject.Callee() == "keys" && len(subject.Kids) == 1 && subject.Owner() != nil:
		return Relate(Contains, subject.Owner(), expected)
	case verb == IsA && expected.Is("|") && len(expected.Kids) == 2:
		return connect(OpOr, []*Term{Relate(IsA, subject, expected.Kids[0]), Relate(IsA, subject, expected.Kids[1])})
	case verb == IsA && expected.Kind == List && expected.Sized():
		options := make([]*Term, len(expected.Kids))
		for i, option := range expected.Kids {
			options[i] = Relate(IsA, subject, option)
		}
		return connect(OpOr, options)
	}
	if holds, known := decide(verb, subject, expected); known {
		return Boolean(holds)
	}
	return New(Relation, string(verb), subject, expected)
}

// subset restates a partial match as one claim for each field or item.
func subset(subject, expected *Term) *Term {
	parts := make([]*Term, len(expected.Kids))
	for i, kid := range expected.Kids {
		switch {
		case kid.Kind != Pair:
			parts[i] = Relate(Contains, subject, kid)
		case kid.Kids[1].Kind == Map && len(kid.Kids[1].Kids) > 0:
			parts[i] = Relate(Subset, IndexOf(subject, kid.Kids[0]), kid.Kids[1])
		default:
			parts[i] = equality(Equal, IndexOf(subject, kid.Kids[0]), kid.Kids[1])
		}
	}
	return connect(OpAnd, parts)
}

// Some states that a condition on the items of a collection holds for at least one of them.
func Some(condition *Term) *Term {
	if condition.Kind == Relation && Verb(condition.Text).Strictness() > 0 {
		for i, side := range condition.Kids {
			if side.Is(OpEach) {
				return Relate(Contains, side.Kids[0], condition.Kids[1-i])
			}
		}
	}
	if holds, known := condition.Truth(); known && !holds {
		return False
	}
	return New(Op, OpSome, condition)
}

// Certainty ranks how much a term looks like an expected value, as against a subject.
func (t *Term) Certainty() int {
	switch {
	case t.Has(Fixed) || t.Kind == Pattern:
		return 5
	case t.Has(Literal) && !t.IsZero() && (t.IsScalar() || len(t.Kids) > 0):
		return 4
	case t.IsContainer() && !t.Has(Open), t.Is(OpConcat):
		return 3
	case t.Kind == Name:
		return 2
	}
	return 1
}

func equality(verb Verb, subject, expected *Term) *Term {
	if subject.Certainty() > expected.Certainty() {
		subject, expected = expected, subject
	}
	asksIdentity := verb == Identical && expected.IsScalar() && expected.Kind != Null
	if (expected.IsScalar() || expected.IsEnumMember()) && verb != Loose {
		verb = Equal
	}
	if holds, known := equal(subject, expected); known && (holds || verb != Loose) {
		return Boolean(holds)
	}
	if restated := cmp.Or(gatheredNothing(subject, expected), byBranch(verb, subject, expected), keywise(verb, subject, expected)); restated != nil {
		return restated
	}
	switch {
	case subject.Is(OpFallback) && expected.Has(Literal) && !Same(subject.Kids[1], expected) && (!subject.Kids[1].Is(opDefault) || !expected.IsZero()):
		return equality(verb, subject.Kids[0], expected)
	case expected.Kind == Pattern:
		return expected.Kids[0].Replace(Hole, subject)
	case expected.Kind == Bool && expected.Has(Fixed) && subject.IsCondition():
		if expected.IsZero() {
			return Not(subject)
		}
		return subject.Uncoerced()
	case Same(expected, Nil) && subject.Kind == Relation && Verb(subject.Text) == Matches:
		// A search gives nothing where there is no match.
		return Not(subject)
	case subject.Is(opPosition) && verb != Loose && (expected.Kind == Number && expected.Text == "-1" || Same(expected, False)):
		return Not(Relate(Contains, subject.Kids...))
	case (subject.Is(OpDiff) || subject.Is(OpOrder)) && expected.IsZero():
		return equality(Equal, subject.Kids[0], subject.Kids[1])
	case subject.Is(OpLen) && subject.Kids[0].Is(OpDiff) && expected.IsZero():
		return equality(Equal, subject.Kids[0], expected)
	case expected.Kind == List && expected.Text == "set" && subject.Callee() == "keys" && len(subject.Kids) == 1 && subject.Owner() != nil:
		return equality(verb, New(Call, "", Named("set", Bare), subject.Owner()), expected)
	case pairwise(subject, expected):
		items := make([]*Term, len(subject.Kids))
		for i, item := range subject.Kids {
			items[i] = equality(verb, item, expected.Kids[i])
		}
		return connect(OpAnd, items)
	}
	t := New(Relation, string(verb), subject, expected)
	if asksIdentity {
		t.Path = string(Identical)
	}
	return t
}

// ByIdentity takes back that identity with a literal counts as equality. That is right for a claim, but not
// for its negation where equal values may be two objects, as False and 0 are where booleans are numbers.
func ByIdentity(claim *Term, areBooleansNumbers bool) *Term {
	if claim.Is(OpNot) && claim.Kids[0].Kind == Relation && claim.Kids[0].Path == string(Identical) && (areBooleansNumbers || claim.Kids[0].Kids[1].Kind != Bool) {
		return New(Op, OpNot, New(Relation, string(Identical), claim.Kids[0].Kids...))
	}
	return claim
}

// byBranch compares a value that was picked by a condition, where one of the branches settles it.
func byBranch(verb Verb, subject, expected *Term) *Term {
	if !subject.Is(OpChoice) || !expected.IsScalar() || verb == Loose {
		return nil
	}
	for i, condition := range []*Term{subject.Kids[0], Not(subject.Kids[0])} {
		if holds, known := equal(subject.Kids[1+i], expected); known {
			other := equality(verb, subject.Kids[2-i], expected)
			if holds {
				return connect(OpOr, []*Term{condition, other})
			}
			return connect(OpAnd, []*Term{Not(condition), other})
		}
	}
	return nil
}

// keywise compares two maps that only group values under the same keys.
func keywise(verb Verb, a, b *Term) *Term {
	if a.Kind != Map || b.Kind != Map || a.Has(Open) || b.Has(Open) || len(a.Kids) != len(b.Kids) || len(a.Kids) >= widestJoin {
		return nil
	}
	parts := make([]*Term, len(a.Kids))
	for i, entry := range a.Kids {
		if entry.Kind != Pair || b.Lookup(entry.Kids[0]) == nil {
			return nil
		}
		parts[i] = equality(verb, entry.Kids[1], b.Lookup(entry.Kids[0]))
	}
	return connect(OpAnd, parts)
}

// pairwise reports whether two lists only group values that are compared one by one.
func pairwise(a, b *Term) bool {
	return a.Kind == List && b.Kind == List && a.Text == "" && !a.Has(Open) && !b.Has(Open) &&
		len(a.Kids) == len(b.Kids) && len(a.Kids) < widestJoin && a.Sized() && b.Sized()
}

func equal(a, b *Term) (holds, known bool) {
	switch {
	case a.Has(Fixed) && b.Has(Fixed):
		return a.Hash == b.Hash, true
	case b.Kind == Number && b.IsZero() && isCounted(a):
		return false, true
	case a.Is(OpSentinel) && b.Is(OpSentinel):
		return a.Object == b.Object, true
	case a.Is(OpSentinel):
		return false, b.IsScalar() || b.IsContainer()
	case b.Kind == Null && b.Has(Fixed):
		// A list or record that is written out is not nil, and neither is a function.
		return false, a.Kind == Func || a.Has(Present) || a.Is(OpConcat) && len(a.Kids) > 1 || a.IsContainer() && (!a.Has(Open) || len(a.Kids) > 0)
	}
	return false, false
}

func inequality(verb Verb, subject, bound *Term) *Term {
	if subject.Certainty() > bound.Certainty() || subject.Certainty() == bound.Certainty() && verb == Greater && !subject.Is(OpAbs) || bound.Is(OpAbs) && !subject.Is(OpAbs) {
		subject, bound, verb = bound, subject, map[Verb]Verb{Less: Greater, Greater: Less}[verb]
	}
	a, okA := subject.Float()
	b, okB := bound.Float()
	okB = okB && bound.Has(Fixed)
	switch {
	case okA && okB && subject.Has(Fixed):
		return Boolean(verb == Less && a < b || verb == Greater && a > b)
	case subject.Is(OpAbs) && subject.Kids[0].Is("-") && len(subject.Kids[0].Kids) == 2:
		within := near([]*Term{subject.Kids[0].Kids[0], subject.Kids[0].Kids[1], bound, Nil})
		if verb == Greater {
			return Not(within)
		}
		return within
	case subject.Is(opPosition) && okB && verb == Greater && b == -1:
		return Relate(Contains, subject.Kids...)
	case subject.Is(opPosition) && okB && verb == Less && b == 0:
		return Not(Relate(Contains, subject.Kids...))
	case subject.Is(OpLen) && okB:
		if folded := lengthBound(verb, subject, b); folded != nil {
			return folded
		}
	}
	return New(Relation, string(verb), subject, bound)
}

// lengthBound uses that a length is never negative: len < 1 says len == 0, and len >= 0 says nothing.
func lengthBound(verb Verb, length *Term, bound float64) *Term {
	switch {
	case verb == Less && bound <= 0:
		return False
	case verb == Greater && bound < 0:
		return True
	case verb == Less && bound == 1:
		return equality(Equal, length, Int(0))
	case verb == Greater && bound == 0:
		return Not(equality(Equal, length, Int(0)))
	}
	return nil
}

func near(operands []*Term) *Term {
	subject, expected, absolute, relative := operands[0], operands[1], operands[2], operands[3]
	if subject.Certainty() > expected.Certainty() {
		subject, expected = expected, subject
	}
	if absolute.Kind == Number && absolute.IsZero() && relative.IsZero() {
		return equality(Equal, subject, expected)
	}
	t := New(Relation, string(Near), subject, expected, absolute, relative)
	a, okA := subject.Float()
	b, okB := expected.Float()
	if margin, ok := t.Margin(); ok && okA && okB && subject.Has(Fixed) {
		return Boolean(math.Abs(a-b) <= margin)
	}
	return t
}

// Margin returns how far the subject of a Near relation may be from the expected value.
func (t *Term) Margin() (float64, bool) {
	absolute, okAbsolute := t.Kids[2].Float()
	relative, okRelative := t.Kids[3].Float()
	expected, okExpected := t.Kids[1].Float()
	known := (okAbsolute || t.Kids[2].Kind == Null) && (okRelative && okExpected || t.Kids[3].Kind == Null)
	return max(absolute, relative*math.Abs(expected)), known
}

// usualPath marks a margin that a framework applies when it is given none.
const usualPath = "usual"

// Usual marks a margin as a default that only allows for rounding errors. One such is as good as another.
func Usual(margin *Term) *Term {
	marked := *margin
	marked.Path = usualPath
	return &marked
}

// HasUsualMargin reports whether a Near relation has a margin that [Usual] has marked.
func (t *Term) HasUsualMargin() bool {
	return t.Kids[2].Path == usualPath || t.Kids[3].Path == usualPath
}

// plainPattern restates a match of a regular expression that is only text, perhaps anchored.
func plainPattern(subject, pattern *Term) *Term {
	if pattern.Kind != String {
		return nil
	}
	source, start := strings.CutPrefix(strings.TrimPrefix(pattern.Text, ".*"), "^")
	if !start {
		source, start = strings.CutPrefix(source, `\A`)
	}
	var text strings.Builder
	verb := map[bool]Verb{false: Contains, true: Prefix}[start]
	for i := 0; i < len(source); i++ {
		switch c := source[i]; {
		case c == '\\' && i+1 < len(source) && strings.IndexByte(`\.+*?()|[]{}^$/-'" `, source[i+1]) >= 0:
			i++
			text.WriteByte(source[i])
		case source[i:] == "$" || strings.EqualFold(source[i:], `\z`):
			i++
			verb = map[bool]Verb{false: Suffix, true: Equal}[start]
		case source[i:] == ".*":
			i++
		case strings.IndexByte(`\.+*?()|[]{}^$`, c) >= 0:
			return nil
		default:
			text.WriteByte(c)
		}
	}
	return Relate(verb, subject, Text(text.String()))
}

// decide gives the truth of a relation between values that are written out.
func decide(verb Verb, subject, expected *Term) (holds, known bool) {
	textual := verb == Contains || verb == Prefix || verb == Suffix
	switch {
	case verb == IsA && expected.Kind == Name && (expected.Path == "object" || expected.Path == "any"):
		return true, true
	case textual && expected.Kind == String && expected.Text == "" && expected.Has(Fixed) && verb != Contains:
		return true, true
	case verb == Contains && subject.Kind == Map && !subject.Has(Open) && subject.Sized() && expected.Has(Fixed) && subject.Lookup(expected) != nil:
		return true, true
	case !subject.Has(Fixed) || !expected.Has(Fixed):
		return false, false
	case textual && subject.Kind == String && expected.Kind == String:
		test := map[Verb]func(string, string) bool{Contains: strings.Contains, Prefix: strings.HasPrefix, Suffix: strings.HasSuffix}[verb]
		return test(subject.Text, expected.Text), true
	case verb == Contains && subject.Kind == Map:
		return subject.Lookup(expected) != nil, true
	case verb == Contains && subject.Kind == List:
		return slices.ContainsFunc(subject.Kids, func(item *Term) bool { return Same(item, expected) }), true
	case verb == SameItems && subject.Kind == List:
		return Same(New(List, "set", subject.Kids...), expected), true
	}
	return false, false
}
