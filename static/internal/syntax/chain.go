package syntax

// LongChain is the number of operands from which a + b + c is translated by [Balanced].
// Parsers nest such a chain to the left, so a long text in pieces would pass [MaxDepth].
const LongChain = 64

// IsAssociative reports whether a chain of an operator may be grouped at will.
func IsAssociative(operator string) bool {
	return operator == "+" || operator == "&&" || operator == "||"
}

// Balanced joins one or more operands with an associative operator, as a tree of the least depth.
func Balanced(operator string, operands []*Node) *Node {
	if len(operands) == 1 {
		return operands[0]
	}
	half := (len(operands) + 1) / 2
	x, y := Balanced(operator, operands[:half]), Balanced(operator, operands[half:])
	return &Node{Kind: Binary, Text: operator, X: x, Y: y, Start: x.Start, End: max(x.End, y.End)}
}

// Variable returns the name of the variable that a place is, or is part of.
func Variable(place *Node) string {
	for place != nil && (place.Kind == Member || place.Kind == Index) {
		place = place.X
	}
	if place == nil || place.Kind != Name {
		return ""
	}
	return place.Text
}
