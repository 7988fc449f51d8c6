package excuse

import "github.com/guardian/guardian/static/internal/term"

// moved follows a name to another module, or to another way of importing it.
var moved = excuse{name: "moved", needsNoEdit: true, terms: comparison.isMoved}

func (c comparison) isMoved(now, then *term.Term) bool {
	if now.Kind != term.Name || then.Kind != term.Name || now.Text != then.Text || c.isBuiltin(now) != c.isBuiltin(then) {
		return false
	}
	isThroughout := !c.vocabularyOf(c.newFile()).paths[then.Path] || !c.vocabularyOf(c.oldFile()).paths[now.Path] && (now.Has(term.Bare) || then.Has(term.Bare))
	return isThroughout && !c.code.AreDistinct(c.newFile(), then, now)
}
