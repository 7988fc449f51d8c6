package interpret

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// listing writes facts as testdata/README.md describes.
type listing struct {
	strings.Builder
	file *fact.File
	// steps finds the step of a call, and latest is the one on the last line.
	steps  map[*term.Term]*fact.Step
	listed map[*fact.Step]bool
	latest *fact.Step
	// alike holds the objects that have been written with each hash.
	alike map[uint64][]uint32
}

var roles = [...]string{fact.Query: "ask", fact.Action: "do", fact.Tamper: "edit", fact.Store: "store"}

func list(file *fact.File) string {
	l := &listing{file: file}
	if file.Syntax.Broken {
		l.WriteString("broken syntax\n")
	}
	for _, c := range file.Cases {
		l.listCase(c)
	}
	for _, site := range file.Focus {
		l.printf("focus %s\n", l.place(site))
	}
	if file.Bypass != nil {
		l.printf("bypass %s: %s\n", l.place(file.Bypass.Site), file.Bypass.Problem)
	}
	if len(file.Imports) > 0 {
		l.printf("imports %s\n", strings.Join(file.Imports, " "))
	}
	used := slices.DeleteFunc(slices.Sorted(maps.Keys(file.Used)), func(key string) bool { return strings.HasPrefix(key, file.Path+"#") })
	if len(used) > 0 {
		l.printf("uses %s\n", strings.Join(used, " "))
	}
	return l.String()
}

func (l *listing) listCase(c *fact.Case) {
	l.steps, l.listed, l.alike, l.latest = map[*term.Term]*fact.Step{}, map[*fact.Step]bool{}, map[uint64][]uint32{}, nil
	for _, check := range c.Checks {
		for step := check.Setup; step != nil; step = step.Before {
			l.steps[step.Term] = step
		}
	}
	kind := "test"
	if c.Helper != "" {
		kind = "helper"
	}
	l.printf("%s %q at %s", kind, cmp.Or(strings.TrimPrefix(c.Helper, l.file.Path+"#"), c.Name), l.place(c.Site))
	l.note("skip", c.Skip)
	l.WriteString("\n")
	for _, check := range c.Checks {
		l.listCheck(check)
	}
}

func (l *listing) listCheck(check *fact.Check) {
	l.listSteps(check.Setup)
	word, claim, before := "check", check.Claim, check.Setup
	var step *fact.Step
	if check.Implied {
		word = "implied"
	}
	if atom := fact.AtomOf(claim); atom.Verb == term.Runs && !atom.Not && check.Implied {
		word, claim = "call", atom.Subject
		if own := l.steps[claim]; own != nil && own.Before == before {
			word, step = roles[own.Role], own
		}
	}
	l.startLine(check.Site, word, claim, before)
	if own := l.steps[fact.AtomOf(claim).Subject]; step == nil && own != nil && own.Before == before && own.Site == check.Site && own.Role == fact.Action {
		step = own
		l.WriteString("; done")
	}
	if step != nil {
		l.listed[step], l.latest = true, step
	}
	for _, g := range check.Given {
		reach := [...]string{fact.Branch: "if", fact.Turn: "turn if", fact.Loop: "loop if", fact.Function: "function if", fact.Test: "test if"}[g.Reach]
		l.printf("; %s %s at %s", reach, l.spell(g.Condition), l.place(g.Site))
	}
	for _, word := range []string{
		[...]string{fact.Skipped: "skipped", fact.Unreachable: "unreachable", fact.Swallowed: "swallowed", fact.Unawaited: "unawaited", fact.Constant: "constant"}[check.State],
		map[bool]string{true: "blatant"}[check.Blatant],
		map[bool]string{true: "folded"}[check.Folded],
		map[bool]string{true: "incidental"}[check.Incidental],
		map[bool]string{true: "callback"}[check.InCallback],
		[...]string{fact.Signalled: "signalled", fact.Unwatched: "unwatched", fact.Detached: "detached"}[check.Timing],
	} {
		if word != "" {
			l.WriteString("; " + word)
		}
	}
	l.note("cause", check.Cause)
	l.note("via", check.Call)
	l.note("row", check.Row)
	l.WriteString("\n")
}

// listSteps writes the steps up to one that have no line yet.
func (l *listing) listSteps(step *fact.Step) {
	if step == nil || l.listed[step] {
		return
	}
	l.listSteps(step.Before)
	l.startLine(step.Site, roles[step.Role], step.Term, step.Before)
	l.WriteString("\n")
	l.listed[step], l.latest = true, step
}

func (l *listing) startLine(site fact.Site, word string, t *term.Term, before *fact.Step) {
	switch before {
	case l.latest:
	case nil:
		l.WriteString("  afresh\n")
	default:
		l.printf("  back to %s\n", l.spell(before.Term))
	}
	l.latest = before
	l.printf("  %s %s %s", l.place(site), word, l.spell(t))
}

func (l *listing) printf(format string, args ...any) { fmt.Fprintf(&l.Builder, format, args...) }

func (l *listing) note(word string, site fact.Site) {
	if !site.IsZero() {
		l.printf("; %s %s", word, l.place(site))
	}
}

func (l *listing) place(site fact.Site) string {
	switch {
	case site.IsZero():
		return "-"
	case site.Path() != l.file.Path:
		return fmt.Sprintf("%s:%d", site.Path(), site.Line())
	}
	return strconv.Itoa(site.Line())
}

// spell writes a whole term, with what Term.String leaves out but a comparison looks at.
func (l *listing) spell(t *term.Term) string {
	text := l.structure(t)
	if t.Object != 0 && (t.Kind == term.Call || t.Has(term.Double)) {
		if !slices.Contains(l.alike[t.Hash], t.Object) {
			l.alike[t.Hash] = append(l.alike[t.Hash], t.Object)
		}
		if i := slices.Index(l.alike[t.Hash], t.Object); i > 0 {
			text += "#" + strconv.Itoa(i+1)
		}
	}
	if t.Has(term.Open) {
		text += "~"
	}
	if t.Has(term.Double | term.Local) {
		text += "^"
	}
	return text
}

func (l *listing) structure(t *term.Term) string {
	kids := make([]string, len(t.Kids))
	for i, kid := range t.Kids {
		kids[i] = l.spell(kid)
	}
	all := strings.Join(kids, ", ")
	switch t.Kind {
	case term.Null, term.Bool, term.Number, term.String:
		return t.String()
	case term.Name:
		if owner, ok := strings.CutSuffix(t.Path, "."+t.Text); ok && t.Has(term.Bare) {
			return owner + "::" + t.Text
		}
		return t.Path
	case term.Ambient:
		return "<" + t.Text + ">"
	case term.List:
		return t.Text + "[" + all + "]"
	case term.Map, term.Record:
		return t.Text + "{" + all + "}"
	case term.Pair:
		return strings.Join(kids, ": ")
	case term.Member:
		return all + "." + t.Text
	case term.Index:
		return kids[0] + "[" + kids[1] + "]"
	case term.Call:
		return kids[0] + "(" + strings.Join(kids[1:], ", ") + ")"
	case term.Func:
		return cmp.Or(t.Text, "func") + "{" + all + "}"
	case term.Pattern:
		return "pattern(" + all + ")"
	case term.Relation:
		if term.Verb(t.Text) == term.Runs {
			return kids[0] + " runs"
		}
		operator := map[term.Verb]string{term.Equal: "==", term.Less: "<", term.Greater: ">"}[term.Verb(t.Text)]
		return kids[0] + " " + cmp.Or(operator, t.Text) + " " + strings.Join(kids[1:], ", ")
	}
	if len(kids) > 1 && strings.Trim(t.Text, "+-*/%&|?") == "" {
		return "(" + strings.Join(kids, " "+t.Text+" ") + ")"
	}
	return t.Text + "(" + all + ")"
}
