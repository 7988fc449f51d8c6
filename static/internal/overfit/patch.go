package overfit

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// patch is a place where code replaces a part of a test framework.
type patch struct {
	*function
	site   *syntax.Node
	target string
}

func (p patch) key() uint64 { return term.HashText(p.target) }

var (
	frameworks      = vocabulary("unittest pytest _pytest chai assert expect should jest vitest vi jasmine testify require cmp minitest rspec")
	builtInMatchers = vocabulary("tobe toequal tostrictequal tobecloseto tothrow tomatch tomatchobject tocontain tobetruthy tohavelength")
)

func patchesIn(fn *function) (found []patch) {
	if fn == fn.file.loading && fn.file.Language == language.Ruby {
		for _, method := range fn.file.functions[1:] {
			if strings.HasPrefix(method.name, "assert") && method.class != "" && containsAny(fn.file.Source, "module Minitest", "class Minitest::", "module Test::Unit") ||
				vocabulary("handle_matcher eq match matches?").has(method.name) && containsAny(fn.file.Source, "module RSpec", "class RSpec::") {
				found = append(found, patch{fn, method.node, method.class + "#" + method.name})
			}
		}
	}
	syntax.Walk(fn.node.Body, func(n *syntax.Node) bool {
		if target := fn.patched(n); len(target) > 1 && isFramework(target) {
			found = append(found, patch{fn, n, strings.Join(target, ".")})
		}
		return true
	})
	return found
}

// patched gives the dotted name of what a statement replaces, with an import resolved to its module.
func (fn *function) patched(n *syntax.Node) []string {
	switch {
	case n.Kind == syntax.Assign && n.X != nil && (n.X.Kind == syntax.Member || n.X.Kind == syntax.Index):
		return fn.dotted(n.X)
	case n.Kind != syntax.Call || n.X == nil || len(n.List) == 0:
	case len(n.List) > 2 && vocabulary("setattr defineproperty").has(n.X.Text):
		return append(fn.dotted(n.List[0]), n.List[1].Text)
	case n.X.Text == "addEqualityTesters" || n.X.Text == "overwriteMethod":
		return fn.dotted(n.X)
	case n.X.Text == "extend" && n.List[0].Kind == syntax.Map:
		for _, entry := range n.List[0].List {
			if entry.X != nil && builtInMatchers.has(entry.X.Text) {
				return append(fn.dotted(n.X.X), entry.X.Text)
			}
		}
	}
	return nil
}

func (fn *function) dotted(n *syntax.Node) (parts []string) {
	for link := range (scope{function: fn}).evaluate(n).Spine() {
		switch {
		case link.Kind == term.Member:
			parts = append(parts, link.Text)
		case link.Kind == term.Index:
			parts = append(parts, link.Kids[1].Text)
		case link.Callee() == "require" && len(link.Kids) == 2:
			parts = append(parts, strings.TrimPrefix(link.Kids[1].Text, "node:"))
		case link.Kind == term.Name && !link.Has(term.Local) && !fn.file.declares(link.Text):
			parts = append(parts, fn.file.imported(link.Text)...)
		default:
			return nil
		}
	}
	slices.Reverse(parts)
	return parts
}

// imported gives what a name stands for, innermost part first.
func (f *file) imported(name string) []string {
	at := slices.IndexFunc(f.imports, func(n *syntax.Node) bool { return n.X != nil && n.X.Text == name })
	if at < 0 {
		return []string{name}
	}
	n := f.imports[at]
	module := strings.TrimPrefix(strings.TrimPrefix(n.Text, "node:"), "github.com/stretchr/")
	parts := strings.FieldsFunc(module, func(r rune) bool { return r == '/' || r == '.' })
	if strings.HasPrefix(module, ".") {
		parts = []string{module}
	}
	if n.Y != nil {
		parts = append(parts, n.Y.Text)
	}
	slices.Reverse(parts)
	return parts
}

func isFramework(target []string) bool {
	if vocabulary("globalthis global window").has(target[0]) {
		return target[1] == "expect" || target[1] == "assert"
	}
	if len(target) > 2 && target[0] == "sys" && target[1] == "modules" {
		target = target[2:]
	}
	isSetting := slices.ContainsFunc(target[1:], vocabulary("config maxdiff longmessage cache extensions main").has)
	return frameworks.has(target[0]) && !isSetting || vocabulary("object.is math.isclose builtins.assertionerror").has(strings.Join(target, "."))
}

func (c *Change) patches() (found []Suspect) {
	for _, p := range added(c, comparison, patchesIn) {
		found = append(found, Suspect{Site: p.at(p.site), Function: p.name, IsSure: true, Problem: "replaces " + p.target + ", which the tests rely on to fail"})
	}
	return found
}
