package term

// Coerced is a value turned into a boolean, as by !!. That it equals true says only that it is truthy.
func Coerced(t *Term) *Term {
	if t.Kind == Bool || t.IsCondition() {
		return t
	}
	return New(Op, OpNot, New(Op, OpNot, t))
}

// Uncoerced undoes [Coerced], for a place where only a value's truth counts.
func (t *Term) Uncoerced() *Term {
	if t.Is(OpNot) && t.Kids[0].Is(OpNot) {
		return t.Kids[0].Kids[0]
	}
	return t
}
