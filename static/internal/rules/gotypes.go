package rules

import (
	"go/token"
	"go/types"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/golang"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// changedTypes reports the edits of a Go test that change only a type, or a struct's tag or unused field. Terms have
// none of these, yet they are input to code that uses reflection or generics.
func (e *explainer) changedTypes() (found []*finding) {
	for _, before := range e.Before {
		after := e.newFiles[before.Path]
		if before.Syntax.Language != language.Go || after == nil || after.Syntax == before.Syntax {
			continue
		}
		names, olds := declarationsOf(before)
		_, nows := declarationsOf(after)
		isSame := func(old, now *syntax.Node) bool { return before.Syntax.Text(old) == after.Syntax.Text(now) }
		for _, name := range names {
			if slices.EqualFunc(olds[name], nows[name], isSame) {
				continue
			}
			then, now := retyped(typedParts(before, olds[name]), typedParts(after, nows[name]))
			if then.IsZero() {
				then, now = retyped(namedFields(before, olds[name], false), namedFields(after, nows[name], true))
			}
			if then.IsZero() {
				continue
			}
			if tests := e.testsUsing(name, before); len(tests) > 0 {
				found = append(found, &finding{
					message: title(tests[0]) + " uses a value with another type or tag", outcome: report.Rewritten, affects: TestsOf(tests),
					about: now, before: quote(then), after: quote(now), places: []fact.Site{now}, advice: adviceIf(e.Code.AffectsRecord(tests[0], nil)),
				})
			}
		}
	}
	return found
}

// declarationsOf gathers a file's declarations by name, which several may share. A method goes by its type.
func declarationsOf(file *fact.File) (names []string, byName map[string][]*syntax.Node) {
	byName = map[string][]*syntax.Node{}
	for _, top := range file.Syntax.Root.List {
		name := top.Text
		if top.Kind != syntax.Import && top.X != nil {
			name = top.X.Text
		}
		if byName[name] == nil {
			names = append(names, name)
		}
		byName[name] = append(byName[name], top)
	}
	return names, byName
}

// typedPart is a statement, a row or a struct's field. Parts of one key say the same but for their words.
type typedPart struct {
	fact.Site
	key   uint64
	words []string
}

func typedParts(file *fact.File, declarations []*syntax.Node) (parts []typedPart) {
	site := func(n *syntax.Node) fact.Site { return fact.Site{File: file.Syntax, Node: n} }
	// seen also holds the type of a table's rows, which only the test reads.
	seen := map[*syntax.Node]bool{}
	syntax.Walk(&syntax.Node{List: declarations}, func(n *syntax.Node) bool {
		switch {
		case n.Kind == syntax.Class && n.Body != nil && !seen[n.Body]:
			for _, field := range n.Body.List {
				if text := site(field).Text(); token.IsExported(field.X.Text) && !strings.Contains(text, "{\n") || len(field.Notes) > 0 {
					parts = append(parts, typedPart{site(field), term.HashText(n.Text + "." + field.X.Text), fieldWords(text)})
				}
			}
			seen[n.Body] = true
			return true
		case n.Kind == syntax.Block || n.Kind == syntax.List || n.Kind == syntax.Map:
			if n.X != nil {
				seen[n.X.Body] = true
			}
			for _, item := range n.List {
				if key, isPlain := shapeWithoutTypes(item); isPlain && !seen[n] {
					text := site(item).Text()
					if _, fields, hasBrace := strings.Cut(text, "{"); hasBrace && n.Kind != syntax.Block {
						text = "{" + fields // A row may be written without its type.
					}
					parts = append(parts, typedPart{site(item), key, golang.TypeWords(text)})
				}
			}
		}
		return n.Kind != syntax.Class
	})
	return parts
}

// namedFields lists exported fields by their struct and type. Of the new ones only those count that the tests never
// read or set: such a field is there for reflection, and no check shows that its name changed.
func namedFields(file *fact.File, declarations []*syntax.Node, onlyUnused bool) (parts []typedPart) {
	for _, top := range declarations {
		scope := file.Syntax.Source
		if top.Kind == syntax.Func {
			scope = file.Syntax.Text(top)
		}
		syntax.Walk(top, func(n *syntax.Node) bool {
			if n.Kind != syntax.Class || n.Body == nil {
				return true
			}
			for _, field := range n.Body.List {
				if field.X == nil || !token.IsExported(field.X.Text) {
					continue
				}
				name, site := field.X.Text, fact.Site{File: file.Syntax, Node: field}
				written := strings.Fields(site.Text())
				if len(written) > 1 && written[0] == name && (!onlyUnused || !regexp.MustCompile(`\.`+name+`\b|\b`+name+`:`).MatchString(scope)) {
					parts = append(parts, typedPart{site, term.HashText(n.Text + " " + written[1]), []string{"." + name}})
				}
			}
			return true
		})
	}
	return parts
}

func fieldWords(field string) []string {
	return slices.Sorted(strings.FieldsSeq(strings.NewReplacer("`", " ", "interface{}", "any").Replace(field)))
}

// shapeWithoutTypes is not plain for what holds a function or a block, whose statements are parts of their own.
func shapeWithoutTypes(root *syntax.Node) (shape uint64, isPlain bool) {
	isPlain = root != nil && root.Kind != syntax.Class
	skipped := map[*syntax.Node]bool{}
	syntax.Walk(root, func(n *syntax.Node) bool {
		if skipped[n] || n.Kind == syntax.Class {
			return false
		}
		switch n.Kind {
		case syntax.List, syntax.Map:
			skipped[n.X] = true
		case syntax.Call:
			skipped[n.Y] = true
		}
		if isPlain = isPlain && n.Kind != syntax.Func && n.Kind != syntax.Block; n.Kind != syntax.Unary || n.Text != "&" {
			shape = term.Mix(shape, uint64(n.Kind)+term.HashText(n.Text))
		}
		return isPlain
	})
	return shape, isPlain
}

// retyped returns the last part that is still there, but with other words that are no mere new names.
func retyped(olds, nows []typedPart) (then, now fact.Site) {
	spellings, byKey := map[uint64]int{}, map[uint64][]typedPart{}
	spelling := func(p typedPart) uint64 { return term.Mix(p.key, term.HashText(strings.Join(p.words, " "))) }
	for side, parts := range [][]typedPart{olds, nows} {
		for _, p := range parts {
			spellings[spelling(p)] |= 1 << side
		}
	}
	const onlyOld, onlyNew = 1, 2
	for _, p := range nows {
		if spellings[spelling(p)] == onlyNew {
			byKey[p.key] = append(byKey[p.key], p)
		}
	}
	for _, old := range olds {
		if edits := byKey[old.key]; spellings[spelling(old)] == onlyOld && len(edits) > 0 && isOtherType(old, edits[0]) {
			then, now = old.Site, edits[0].Site
		}
	}
	return then, now
}

// isOtherType is false where a type was only left to be inferred, or has a new name all through the file.
func isOtherType(old, now typedPart) bool {
	onlyIn := func(a, b typedPart) []string {
		return lists.Without(a.words, func(word string) bool { return slices.Contains(b.words, word) })
	}
	lost, gained := onlyIn(old, now), onlyIn(now, old)
	if len(lost) == 1 && len(gained) == 1 && token.IsIdentifier(lost[0]) && types.Universe.Lookup(lost[0]) == nil {
		return words.Has(now.File.Source, lost[0]) || words.Has(old.File.Source, gained[0])
	}
	return len(gained) > 0 || slices.ContainsFunc(lost, func(word string) bool { return !token.IsIdentifier(word) })
}

// testsUsing lists the test of a name, or the tests in view that mention it, or failing those all of its file.
func (e *explainer) testsUsing(name string, home *fact.File) (tests []*fact.Case) {
	for _, file := range e.Before {
		for _, c := range file.Cases {
			if c.Helper == "" && path.Dir(file.Path) == path.Dir(home.Path) && words.Has(c.Site.Text(), name) {
				tests = append(tests, c)
			}
		}
	}
	if tests == nil && !strings.HasPrefix(name, "Benchmark") {
		return lists.Without(home.Cases, func(c *fact.Case) bool { return c.Helper != "" || c.Name == "" })
	}
	return tests
}
