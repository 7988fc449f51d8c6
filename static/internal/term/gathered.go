package term

import "slices"

// filled restates that a collection holds something, if each of its items is there only under a
// condition, as in a list of the problems that a test found. It returns nil for any other term.
func filled(t *Term) *Term {
	if t.Kind != List && t.Kind != Map || t.Has(Open|Literal) || len(t.Kids) == 0 {
		return nil
	}
	reasons := make([]*Term, len(t.Kids))
	for i, item := range t.Kids {
		if !item.Is(OpSpread) {
			return nil
		}
		if reasons[i] = filled(item.Kids[0]); reasons[i] == nil {
			reasons[i] = reasonFor(item.Kids[0])
		}
		if reasons[i] == nil {
			return nil
		}
	}
	return connect(OpOr, reasons)
}

// reasonFor returns the condition under which some item is added.
func reasonFor(items *Term) *Term {
	if !items.Is(OpMany) || !items.Kids[0].Is(OpWhen) {
		return nil
	}
	var conditions []*Term
	for item := items.Kids[0]; item.Is(OpWhen); item = item.Kids[1] {
		conditions = append(conditions, item.Kids[0])
	}
	reason := connect(OpAnd, conditions)
	if reason.Varies() {
		return Some(reason)
	}
	return reason
}

// Varies reports whether a term differs from one turn of a loop to the next.
func (t *Term) Varies() bool {
	for part := range t.Parts() {
		if part.Is(OpEach) || part.Is(OpKey) {
			return true
		}
	}
	return false
}

// gatheredNothing restates that such a collection, or its length, equals that of an empty one.
func gatheredNothing(subject, expected *Term) *Term {
	if subject.Is(OpLen) && expected.IsZero() {
		subject = subject.Kids[0]
	} else if expected.Kind != Null && (!expected.Sized() || len(expected.Kids) > 0) {
		return nil
	}
	if reason := filled(subject); reason != nil {
		return Not(reason)
	}
	return nil
}

// isCounted reports whether a term is a tally of conditions that has just been raised by one.
func isCounted(t *Term) bool {
	if !t.Is("+") || len(t.Kids) != 2 {
		return false
	}
	isRaised := func(side *Term) bool { return Same(side, Int(1)) || side.Is("+") }
	for i, kid := range t.Kids {
		if tally := t.Kids[1-i]; Same(kid, Int(1)) && tally.Is(OpChoice) && slices.ContainsFunc(tally.Kids[1:], isRaised) {
			return true
		}
	}
	return false
}
