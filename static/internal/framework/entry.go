package framework

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/static/internal/golang"
	"github.com/guardian/guardian/static/internal/syntax"
)

// Entry is one line of a table.
type Entry struct {
	isCall       bool
	params, body string
	imports      []string
	// messages names the further arguments that only word a failure. "..." is those without a name.
	messages []string

	once       sync.Once
	definition Definition
}

// Definition is what an entry takes and what it stands for.
type Definition struct {
	Params []Param
	Body   *syntax.Node
	err    error
}

// Param is one parameter of an entry.
type Param struct {
	Name string
	// Kind limits the values that the entry is for, such as "text" or "!func".
	Kind    string
	Default *syntax.Node
	Rest    bool
}

// Applies reports whether the entry is for a call, or else a plain read, in a file with these imports.
func (e *Entry) Applies(isCall bool, imports []string) bool {
	return e.isCall == isCall && (len(e.imports) == 0 || slices.ContainsFunc(imports, func(module string) bool {
		return slices.ContainsFunc(e.imports, func(prefix string) bool { return strings.HasPrefix(module, prefix) })
	}))
}

// IsMessage reports whether an argument that no parameter takes only words a failure. name is empty for a positional one.
func (e *Entry) IsMessage(name string) bool { return slices.Contains(e.messages, cmp.Or(name, "...")) }

// Definition parses the entry on first use.
func (e *Entry) Definition() *Definition {
	e.once.Do(func() {
		d := &e.definition
		d.Body, d.err = golang.Expression(e.body)
		for text := range strings.SplitSeq(e.params, ",") {
			var param Param
			text, fallback, optional := strings.Cut(strings.TrimSpace(text), "=")
			if optional {
				var err error
				param.Default, err = golang.Expression(fallback)
				d.err = errors.Join(d.err, err)
			}
			text, param.Rest = strings.CutSuffix(text, "...")
			if param.Name, param.Kind, _ = strings.Cut(text, ":"); param.Name != "" {
				d.Params = append(d.Params, param)
			}
		}
	})
	return &e.definition
}
