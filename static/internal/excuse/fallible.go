package excuse

import (
	"slices"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/static/internal/term"
)

// fallible lets a Rust function give way to the one that returns its failure in place of panicking, if that is unwrapped.
var fallible = excuse{name: "fallible", callees: func(c comparison, now, then *term.Term) bool {
	return c.oldFile().Syntax.Language == language.Rust && (now.Text == "try_"+then.Text || now.Text == then.Text+"_opt") &&
		c.vocabularyOf(c.newFile()).unwrapped[now.Text] && now.Kind == then.Kind && slices.EqualFunc(now.Kids, then.Kids, c.same)
}}
