package interpret

import (
	"slices"
	"strings"
	"unicode"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// constantWord evaluates the words that work on data which is written out. For other data they make the ordinary call.
func (voc vocabulary) constantWord(name string, args operands, l *line) *term.Term {
	x, y := args.at(0), args.at(1)
	switch name {
	case "joined":
		if x.Kind != term.List || !x.Sized() || x.Has(term.Open) || x.Text == "set" || len(x.Kids) == 0 {
			return voc.asWritten(l)
		}
		parts := []*term.Term{x.Kids[0]}
		for _, item := range x.Kids[1:] {
			parts = append(parts, y, item)
		}
		return term.Apply(term.OpConcat, parts...)
	case "split":
		if x.Kind != term.String || !y.Has(term.Fixed) {
			return voc.asWritten(l)
		}
		if y.Kind == term.Null {
			return voc.object(texts(strings.Fields(x.Text)))
		}
		return voc.object(texts(strings.Split(x.Text, y.Text)))
	case "recased":
		change := map[string]func(string) string{"lower": strings.ToLower, "upper": strings.ToUpper, "strip": strings.TrimSpace}[y.Text]
		if x.Kind != term.String || change == nil || len(l.args) > 0 {
			return voc.asWritten(l)
		}
		return term.Text(change(x.Text))
	case "unindented":
		if text := unindented(x, y.Text); text != nil {
			return text
		}
		return voc.asWritten(l)
	case "remove":
		if x.Has(term.Open) || !x.Sized() || !y.Has(term.Fixed) {
			return voc.asWritten(l)
		}
		voc.update(x, x.WithKids(lists.Without(x.Kids, func(entry *term.Term) bool { return term.Same(entry.Kids[0], y) })))
		if value := x.Lookup(y); value != nil {
			return value
		}
		return args.at(2)
	case "undelimited":
		if x.Kind != term.String {
			return x
		}
		return term.Text(withoutDelimiters(x.Text))
	case "decoded":
		return decoded(x)
	case "sentinel":
		return voc.object(term.New(term.Op, term.OpSentinel))
	}
	return nil
}

// withoutDelimiters restates PHP's /pattern/flags as a plain pattern.
func withoutDelimiters(pattern string) string {
	if pattern == "" || !strings.ContainsAny(pattern[:1], "/#~@%!") {
		return pattern
	}
	end := strings.LastIndexByte(pattern, pattern[0])
	switch flags := pattern[end+1:]; {
	case end == 0:
		return pattern
	case flags == "":
		return pattern[1:end]
	default:
		return "(?" + flags + ")" + pattern[1:end]
	}
}

func texts(parts []string) *term.Term {
	items := make([]*term.Term, len(parts))
	for i, part := range parts {
		items[i] = term.Text(part)
	}
	return term.New(term.List, "", items...)
}

// rowsIn returns the data that a loop goes through, whatever its order, where that is written out.
func (lang *dialect) rowsIn(collection *term.Term) *term.Term {
	switch {
	case collection.Kind == term.String && lang.functionScope && len(collection.Text) <= longestSpan:
		return texts(strings.Split(collection.Text, ""))
	case len(collection.Kids) == 2 && lang.functionScope && (collection.Kids[0].Path == "list" || collection.Kids[0].Path == "tuple") && collection.Kind == term.Call:
		return lang.rowsIn(collection.Kids[1])
	case len(collection.Kids) == 2 && lang.table.Has("reorders", collection.Callee()) && collection.Kids[1].Kind == term.List:
		return collection.Kids[1].Closed()
	}
	return collection
}

// decided answers a helper's or a table's question whether it was given a value, where that
// value is a named constant or a class, or has just been constructed.
func (rec *recorder) decided(condition *term.Term, n *syntax.Node) *term.Term {
	if rec.via.IsZero() && rec.row.IsZero() {
		return condition
	}
	atom := fact.AtomOf(condition)
	if holds, known := sameConstant(atom, n); known {
		return term.Boolean(holds != atom.Not)
	}
	name, isAbsence := atom.Subject.Text, atom.Expected.Kind == term.Null || atom.Expected.Is(term.OpSentinel)
	if atom.Subject.Is(term.OpSentinel) {
		atom.Subject, name, isAbsence = atom.Expected, atom.Expected.Text, true
	}
	if atom.Subject.Kind == term.Call && rec.functionScope {
		name = atom.Subject.Callee()
	} else if atom.Subject.Kind != term.Name {
		return condition
	}
	isSpelled := false
	syntax.Walk(n, func(part *syntax.Node) bool {
		isSpelled = isSpelled || part.Text == name
		return !isSpelled
	})
	switch {
	case isSpelled || name == "" || !unicode.IsUpper(rune(name[0])) || !isAbsence:
		return condition
	case atom.Verb.Strictness() > 0:
		return term.Boolean(atom.Not)
	case atom.Verb == term.Truthy && !rec.typed && (strings.ToUpper(name) != name || atom.Subject.IsEnumMember()) && atom.Subject.Kind == term.Name:
		return term.Boolean(!atom.Not)
	}
	return condition
}

// sameConstant decides whether a named constant that was handed in is the one that a condition spells out.
func sameConstant(atom fact.Atom, condition *syntax.Node) (holds, known bool) {
	a, b := atom.Subject, atom.Expected
	isConstant := func(t *term.Term) bool {
		return t.Kind == term.Name && t.Text != "" && unicode.IsUpper(rune(t.Text[0]))
	}
	if atom.Verb.Strictness() == 0 || !isConstant(a) || !isConstant(b) || strings.TrimSuffix(a.Path, a.Text) != strings.TrimSuffix(b.Path, b.Text) {
		return false, false
	}
	if a.Text != b.Text && strings.Contains(strings.ToLower(a.Text+b.Text), "default") {
		// That is another name for one of the others.
		return false, false
	}
	spelled := 0
	syntax.Walk(condition, func(n *syntax.Node) bool {
		if n.Text == a.Text || n.Text == b.Text {
			spelled++
		}
		return true
	})
	return a.Text == b.Text, spelled == 1
}

// itemwise takes apart a claim that pairs each item of a collection with that of a list which is
// written out, once the two are known to be as long. It returns nil for any other claim.
func (rec *recorder) itemwise(claim *term.Term) (parts []*term.Term) {
	for part := range fact.AtomOf(claim).Term.Parts() {
		if part.Kind != term.Index || part.Kids[0].Kind != term.List || !part.Kids[1].Is(term.OpKey) {
			continue
		}
		key, count := part.Kids[1], len(part.Kids[0].Kids)
		collection := key.Kids[0]
		if !rec.isAsserted(term.Relate(term.Equal, term.Apply(term.OpLen, collection), term.Int(count))) {
			return nil
		}
		for i := range count {
			item := claim.Replace(key, term.Int(i)).Replace(eachOf(collection), term.IndexOf(collection, term.Int(i)))
			if rec.fuel--; rec.fuel < 0 || term.Same(item, claim) {
				return nil
			}
			parts = append(parts, item)
		}
		break
	}
	return parts
}

// isAsserted reports whether the running test has already asserted a claim.
func (rec *recorder) isAsserted(claim *term.Term) bool {
	const farthest = 100
	return slices.ContainsFunc(rec.out.Checks[max(len(rec.out.Checks)-farthest, 0):], func(check *fact.Check) bool {
		return check.Case == rec.run.of && check.State == fact.Live && term.Same(check.Claim, claim)
	})
}
