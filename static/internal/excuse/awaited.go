package excuse

import "github.com/guardian/guardian/static/internal/term"

// awaited lets a value be awaited that was not, as when the code under test becomes asynchronous.
var awaited = excuse{name: "awaited", terms: func(c comparison, now, then *term.Term) bool {
	if !now.Is(term.OpAwait) || then.Is(term.OpAwait) {
		return false
	}
	// C# waits for a task by reading its Result.
	return c.same(now.Kids[0], then) || then.Kind == term.Member && then.Text == "Result" && c.same(now.Kids[0], then.Kids[0])
}}
