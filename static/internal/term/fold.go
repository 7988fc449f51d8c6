package term

import (
	"math"
	"slices"
	"strings"
	"unicode/utf8"
)

// longestText bounds folded strings, which a few lines can double many times over.
const longestText = 1 << 16

// opPromise is a value that a call gives only once it is awaited.
const opPromise = "promise"

// MemberOf reads a member, giving its value where the owner is written out.
func MemberOf(owner *Term, name string) *Term {
	switch owner.Kind {
	case Name:
		return Named(owner.Path+"."+name, memberFlags(owner.Flags))
	case List, Map, Record:
		if value := owner.inherit(owner.Field(name)); value != nil {
			return value
		}
	case Op:
		if owner.Is(OpChoice) && owner.Kids[1].Kind == Map && owner.Kids[2].Kind == Map {
			return Apply(OpChoice, owner.Kids[0], MemberOf(owner.Kids[1], name), MemberOf(owner.Kids[2], name))
		}
	}
	t := New(Member, name, owner)
	t.Flags |= owner.Flags & Double
	return t
}

// memberFlags keeps Imported for a module's members, and drops it for those of a value taken from one.
func memberFlags(owner Flags) Flags {
	if owner&Bare != 0 {
		return 0
	}
	return owner & Imported
}

// inherit returns an item as it is read from its container. Of an open container only items that
// say something are kept: the empty ones are there to be filled.
func (t *Term) inherit(item *Term) *Term {
	if item == nil || !t.Has(Open) {
		return item
	}
	if item.IsZero() || item.IsContainer() && len(item.Kids) == 0 {
		return nil
	}
	return item.Opened()
}

// IndexOf reads an item, giving its value where the collection is written out.
func IndexOf(collection, key *Term) *Term {
	if key.Is(OpKey) && Same(key.Kids[0], collection) {
		return New(Op, OpEach, collection)
	}
	if key.Is("-") && len(key.Kids) == 2 && key.Kids[0].Is(OpLen) && Same(key.Kids[0].Kids[0], collection) {
		if fromEnd, ok := key.Kids[1].Int(); ok && fromEnd > 0 {
			key = Int(-fromEnd)
		}
	}
	if key.Kind == String && key.Has(Fixed) && collection.Kind != List {
		return MemberOf(collection, key.Text)
	}
	if collection.Is(OpChoice) && collection.Kids[1].Kind == List && collection.Kids[2].Kind == List {
		return Apply(OpChoice, collection.Kids[0], IndexOf(collection.Kids[1], key), IndexOf(collection.Kids[2], key))
	}
	var item *Term
	if i, ok := key.Int(); ok && collection.Kind == List && collection.Text != "set" && collection.Sized() {
		if i < 0 {
			i += len(collection.Kids)
		}
		if i >= 0 && i < len(collection.Kids) {
			item = collection.Kids[i]
		}
	} else if ok && collection.Kind == Record && i >= 0 && i < len(collection.Kids) && collection.Kids[i].Kind == Pair {
		item = collection.Kids[i].Kids[1]
	} else if collection.Kind == Map && !key.Has(Open) {
		item = collection.Lookup(key)
	}
	if item = collection.inherit(item); item != nil {
		return item
	}
	return New(Index, "", collection, key)
}

// Apply applies an operator, folding what is constant.
func Apply(operator string, operands ...*Term) *Term {
	var folded *Term
	switch {
	case operator == OpAnd || operator == OpOr:
		return connect(operator, operands)
	case operator == OpConcat:
		return concat(operands)
	case len(operands) == 1:
		folded = unary(operator, operands[0])
	case len(operands) == 2:
		folded = binary(operator, operands[0], operands[1])
	case operator == OpChoice && len(operands) == 3:
		folded = choose(operands[0], operands[1], operands[2])
	case operator == OpSlice && len(operands) == 4:
		operands = withoutPlainBounds(operands)
		folded = slice(operands[0], operands[1], operands[2], operands[3])
	}
	if folded != nil {
		return folded
	}
	return New(Op, operator, operands...)
}

func unary(operator string, x *Term) *Term {
	f, isNumber := x.Float()
	isNumber = isNumber && x.Has(Fixed)
	switch {
	case operator == OpNot:
		return Not(x)
	case operator == "+":
		return x
	case operator == "-" && isNumber:
		return negative(x, f)
	case operator == OpAbs && isNumber:
		return Float(math.Abs(f))
	case operator == OpAwait && x.Is(opPromise):
		return x.Kids[0]
	case operator == OpAwait && (x.IsScalar() || x.IsContainer() || x.Is(OpAwait) || x.Is(OpThrown)):
		return x
	case operator != OpLen || x.Has(Open):
		return nil
	case x.Sized() || x.Kind == Null:
		return Int(len(x.Kids))
	case x.Kind == String && utf8.RuneCountInString(x.Text) == len(x.Text):
		// Languages count other text differently.
		return Int(len(x.Text))
	}
	return nil
}

// negative keeps every digit of an integer too long for a float.
func negative(x *Term, f float64) *Term {
	if f > 0 {
		return New(Number, "-"+x.Text)
	}
	return Float(-f)
}

func binary(operator string, x, y *Term) *Term {
	switch {
	case operator == "+" && (x.Kind == String || y.Kind == String || x.Is(OpConcat) || y.Is(OpConcat)):
		return concat([]*Term{x, y})
	case operator == "+" && x.Kind == List && y.Kind == List && len(x.Kids)+len(y.Kids) < longestText:
		return New(List, x.Text, slices.Concat(x.Kids, y.Kids)...)
	case (operator == "&" || operator == "|") && (x.Kind == Bool || x.IsCondition()) && y.IsCondition():
		return connect(operator+operator, []*Term{x, y})
	case operator == "|" && x.Kind == Map && y.Kind == Map:
		return New(Map, "", Distinct(slices.Concat(x.Kids, y.Kids))...)
	case operator == "*" && (x.Kind == String || x.Kind == List) && !x.Has(Open):
		return repeated(x, y)
	case operator == "??" && x.Has(Fixed):
		if x.Kind == Null {
			return y
		}
		return x
	}
	a, okA := x.Float()
	b, okB := y.Float()
	if !okA || !okB || !x.Has(Fixed) || !y.Has(Fixed) {
		if (operator == "*" || operator == "+") && okA && (!okB || x.Hash > y.Hash) {
			return New(Op, operator, y, x)
		}
		return nil
	}
	const exact = 1 << 53
	if result, ok := arithmetic(operator, a, b); ok && max(math.Abs(a), math.Abs(b), math.Abs(result)) < exact {
		return Float(result)
	}
	return nil
}

// repeated is a short text or list several times over, or nil.
func repeated(x, times *Term) *Term {
	n, ok := times.Int()
	switch {
	case !ok || n < 0 || n > reach || n*(len(x.Text)+len(x.Kids)) > reach:
		return nil
	case x.Kind == String:
		return Text(strings.Repeat(x.Text, n))
	}
	return New(List, "", slices.Repeat(x.Kids, n)...)
}

// Distinct returns a map's entries with only the last value for each key that is written out.
func Distinct(entries []*Term) []*Term {
	places := make(map[uint64]int, len(entries))
	kept := make([]*Term, 0, len(entries))
	for _, entry := range entries {
		if entry.Kind == Pair && entry.Kids[0].Has(Fixed) {
			if i, ok := places[entry.Kids[0].Hash]; ok {
				kept[i] = entry
				continue
			}
			places[entry.Kids[0].Hash] = len(kept)
		}
		kept = append(kept, entry)
	}
	return kept
}

func arithmetic(operator string, a, b float64) (float64, bool) {
	switch operator {
	case "+":
		return a + b, true
	case "-":
		return a - b, true
	case "*":
		return a * b, true
	case "/":
		// Some languages round a quotient of integers down, and some do not.
		return a / b, b != 0 && (math.Mod(a, b) == 0 || a != math.Trunc(a) || b != math.Trunc(b))
	case "//":
		return math.Floor(a / b), b != 0
	case "%":
		return math.Mod(a, b), a >= 0 && b > 0
	case "**":
		return math.Pow(a, b), a > 0
	case "<<":
		return a * math.Pow(2, b), b >= 0
	}
	return 0, false
}

// concat joins text, so that "a" + x, a template and a format give one term.
func concat(parts []*Term) *Term {
	var joined []*Term
	for _, part := range parts {
		pieces := []*Term{part}
		if part.Is(OpConcat) && len(part.Kids) < reach {
			pieces = part.Kids
		}
		for _, piece := range pieces {
			last := len(joined) - 1
			switch {
			case !piece.Has(Fixed) || piece.Kind != String && piece.Kind != Number:
				joined = append(joined, piece)
			case last >= 0 && joined[last].Kind == String && joined[last].Has(Fixed) && len(joined[last].Text) < longestText:
				joined[last] = Text(joined[last].Text + piece.Text)
			case piece.Text != "":
				joined = append(joined, Text(piece.Text))
			}
		}
	}
	if len(joined) == 0 {
		return Text("")
	}
	if len(joined) == 1 && joined[0].Kind == String {
		return joined[0]
	}
	return New(Op, OpConcat, joined...)
}

// withoutPlainBounds leaves out the bounds of a slice that are the start and the end anyway.
func withoutPlainBounds(operands []*Term) []*Term {
	x, low, high, step := operands[0], operands[1], operands[2], operands[3]
	if step.Kind != Null {
		return operands
	}
	if n, ok := low.Int(); ok && n == 0 {
		low = Nil
	}
	if high.Is(OpLen) && Same(high.Kids[0], x) {
		high = Nil
	}
	return []*Term{x, low, high, step}
}

func slice(x, low, high, step *Term) *Term {
	if low.IsZero() && high.Kind == Null && step.Kind == Null {
		return x
	}
	if n, ok := high.Int(); ok && n == 0 && step.Kind == Null {
		return New(List, "")
	}
	from, okFrom := bound(low, 0, len(x.Kids))
	to, okTo := bound(high, len(x.Kids), len(x.Kids))
	stride, okStride := bound(step, 1, math.MaxInt32)
	if x.Kind != List || !x.Sized() || x.Has(Open) || !okFrom || !okTo || !okStride || stride == 0 || stride > len(x.Kids)+1 {
		return nil
	}
	var items []*Term
	for i := from; i < to; i += stride {
		items = append(items, x.Kids[i])
	}
	return New(List, "", items...)
}

func bound(t *Term, absent, length int) (int, bool) {
	if t.Kind == Null {
		return absent, true
	}
	n, ok := t.Int()
	if n < 0 {
		n += length
	}
	return max(0, min(n, length)), ok
}

func choose(condition, then, otherwise *Term) *Term {
	if holds, known := condition.Truth(); known {
		if holds {
			return then
		}
		return otherwise
	}
	switch {
	case Same(then, otherwise) && then.Flags == otherwise.Flags:
		return then
	case then.Kind == Bool && then.Has(Fixed) && (otherwise.Kind == Bool || otherwise.IsCondition()):
		if then.IsZero() {
			return Apply(OpAnd, Not(condition), otherwise)
		}
		return Apply(OpOr, condition, otherwise)
	case then.Is(OpThrown) && otherwise.Kind == Null && Same(condition, New(Relation, string(Throws), then.Kids[0], Nil)):
		// The error if there is one, and else nothing.
		return New(Op, OpThrown, then.Kids[0])
	case condition.Is(OpNot):
		return Apply(OpChoice, condition.Kids[0], otherwise, then)
	}
	return nil
}
