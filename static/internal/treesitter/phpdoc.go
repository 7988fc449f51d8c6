package treesitter

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/guardian/guardian/static/internal/syntax"
)

// docTag starts the name of a note that comes from a comment, which keeps it apart from any function.
const docTag = "doc:"

// phpDocTags reads each @tag of a documentation comment as a note. A tag's
// argument is the rest of its line; @testWith has a row of JSON on each line.
func phpDocTags(t *translator, n *node) (notes []*syntax.Node) {
	text, isDoc := strings.CutPrefix(t.text(n), "/**")
	if !isDoc {
		return nil
	}
	for line := range strings.Lines(strings.TrimSuffix(text, "*/")) {
		line = strings.TrimSpace(strings.TrimLeft(line, " \t*"))
		tagged, isTag := strings.CutPrefix(line, "@")
		if isTag {
			tag, rest, _ := strings.Cut(strings.ReplaceAll(tagged, "\t", " "), " ")
			notes, line = append(notes, t.builtin(n, docTag+tag)), strings.TrimSpace(rest)
		}
		if notes == nil || line == "" {
			continue
		}
		if last := notes[len(notes)-1]; last.X.Text == docTag+"testWith" && line[0] == '[' {
			last.List = append(last.List, t.jsonValue(n, line))
		} else if isTag {
			last.List = append(last.List, t.str(n, line))
		}
	}
	return notes
}

// jsonValue translates JSON, and leaves other text as a String.
func (t *translator) jsonValue(n *node, text string) *syntax.Node {
	var value any
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if strings.Count(text, "[")+strings.Count(text, "{") > syntax.MaxDepth || decoder.Decode(&value) != nil {
		return t.str(n, text)
	}
	return t.decoded(n, value)
}

func (t *translator) decoded(n *node, value any) *syntax.Node {
	out := t.at(n, syntax.Node{Kind: syntax.Null})
	switch value := value.(type) {
	case string:
		out.Kind, out.Text = syntax.String, value
	case json.Number:
		digits, negative := strings.CutPrefix(value.String(), "-")
		if out.Kind, out.Text = syntax.Number, syntax.NormalNumber(digits); negative {
			return t.unary(n, "-", out)
		}
	case bool:
		out.Kind, out.Text = syntax.Bool, strconv.FormatBool(value)
	case []any:
		out.Kind = syntax.List
		for _, item := range value {
			out.List = append(out.List, t.decoded(n, item))
		}
	case map[string]any:
		out.Kind = syntax.Map
		for _, key := range slices.Sorted(maps.Keys(value)) {
			out.List = append(out.List, t.pair(n, t.str(n, key), t.decoded(n, value[key])))
		}
	}
	return out
}
