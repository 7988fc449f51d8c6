package testindex

import (
	"bytes"
	"go/token"
	"slices"
)

func (p *piece) addToShape(t lexeme) {
	if t.kind.IsLiteral() && (t.kind != token.IDENT || t.text == "true" || t.text == "false") {
		p.shape, p.literals = append(p.shape, 0), append(p.literals, t.text)
	} else {
		p.shape = append(append(p.shape, byte(t.kind)), t.text...)
	}
}

// ChangedValues counts the literals of a test, and of all that it uses, that the other version gives
// another value. It is not ok if any of that code differs in more than its literals, and statements added at its end.
func (x *Index) ChangedValues(other *Index, name string) (count int, ok bool) {
	mine, theirs := x.closure(x.Find(name)), other.closure(other.Find(name))
	// What both versions have is set aside first, so that no edited row is paired with an unedited one.
	mine = slices.DeleteFunc(mine, func(p *piece) bool {
		at := slices.IndexFunc(theirs, func(q *piece) bool { return slices.Equal(p.literals, q.literals) && bytes.Equal(p.shape, q.shape) })
		if at >= 0 {
			theirs[at], theirs = theirs[0], theirs[1:]
		}
		return at >= 0
	})
	for _, p := range mine {
		nearest, fewest := -1, 0
		for i, q := range theirs {
			if differing := p.differingLiterals(q); p.hasShapeOf(q) && (nearest < 0 || differing < fewest) {
				nearest, fewest = i, differing
			}
		}
		if nearest < 0 {
			return 0, false
		}
		count, theirs = count+fewest, slices.Delete(theirs, nearest, nearest+1)
	}
	return count, true
}

func (p *piece) hasShapeOf(other *piece) bool {
	return bytes.Equal(p.shape, other.shape) || p.extensible && bytes.HasPrefix(other.shape, p.shape) && slices.Contains(other.statementEnds, len(p.shape))
}

func (p *piece) differingLiterals(other *piece) (count int) {
	for i := range min(len(p.literals), len(other.literals)) {
		if p.literals[i] != other.literals[i] {
			count++
		}
	}
	return count
}
