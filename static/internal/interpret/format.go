package interpret

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// format fills in the holes of a format string, so that it equals the text that it gives.
func (voc vocabulary) format(pattern *term.Term, args []*term.Term, sc *scope) *term.Term {
	if pattern.Kind == term.String {
		if filled := percentFormat(pattern.Text, args); filled != nil && (len(args) > 0 || !strings.Contains(pattern.Text, "{")) {
			return filled
		}
		if filled := voc.braceFormat(pattern.Text, args, sc); filled != nil {
			return filled
		}
	}
	return term.New(term.Op, "format", append([]*term.Term{pattern}, args...)...)
}

// percentFormat returns nil unless the text's verbs are plain, and take all the arguments.
func percentFormat(text string, args []*term.Term) *term.Term {
	var parts []*term.Term
	for {
		before, rest, found := strings.Cut(text, "%")
		switch parts = append(parts, term.Text(before)); {
		case !found && len(args) == 0:
			return term.Apply(term.OpConcat, parts...)
		case rest == "" || len(args) == 0 || !strings.ContainsAny(rest[:1], "sdvwr"):
			return nil
		}
		parts, text, args = append(parts, converted(args[0], rest[:1])), rest[1:], args[1:]
	}
}

// converted applies one of Python's conversions, as in %r and {!r}.
func converted(value *term.Term, conversion string) *term.Term {
	if name, ok := syntax.Conversions[conversion]; ok {
		return term.New(term.Call, "", term.Named(name, term.Bare), value)
	}
	return value
}

// braceFormat returns nil unless the text's holes, by order, number or name, take all the arguments.
func (voc vocabulary) braceFormat(text string, args []*term.Term, sc *scope) *term.Term {
	var parts []*term.Term
	used, next := make([]bool, len(args)), 0
	for {
		before, rest, found := strings.Cut(text, "{")
		parts = append(parts, term.Text(strings.ReplaceAll(before, "}}", "}")))
		if !found {
			break
		}
		if escaped, ok := strings.CutPrefix(rest, "{"); ok {
			parts, text = append(parts, term.Text("{")), escaped
			continue
		}
		hole, after, closed := strings.Cut(rest, "}")
		name, style, isStyled := strings.Cut(hole, ":")
		name, conversion, _ := strings.Cut(name, "!")
		i, err := strconv.Atoi(name)
		if name == "" {
			i, next = next, next+1
		} else if err != nil {
			i = slices.IndexFunc(args, func(arg *term.Term) bool { return arg.Kind == term.Pair && arg.Kids[0].Text == name })
		}
		var value *term.Term
		switch {
		case !closed || i >= len(args) || i < 0 && (err == nil || !voc.table.Has("traits", "captured-formats")):
			return nil
		case i < 0:
			value = voc.lookup(name, sc)
		case args[i].Kind == term.Pair:
			value, used[i] = args[i].Kids[1], true
		default:
			value, used[i] = args[i], true
		}
		if value = converted(value, conversion); isStyled {
			value = term.New(term.Op, "styled", value, term.Text(style))
		}
		parts, text = append(parts, value), after
	}
	if slices.Contains(used, false) {
		return nil
	}
	return term.Apply(term.OpConcat, parts...)
}

// interpolated gives what the operator % makes of a text, as in Python and Ruby, or nil.
func interpolated(operator string, text, values *term.Term) *term.Term {
	switch {
	case operator != "%" || text.Kind != term.String:
		return nil
	case values.Kind == term.List:
		return percentFormat(text.Text, values.Kids)
	}
	return percentFormat(text.Text, []*term.Term{values})
}
