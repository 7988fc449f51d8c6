package interpret

import (
	"encoding/json"

	"github.com/tailscale/hujson"

	"github.com/guardian/guardian/static/internal/term"
)

// decoded returns the value that a text spells in JSON, with or without last commas, or else nil.
func decoded(text *term.Term) *term.Term {
	const longest = 1 << 14
	if text.Kind != term.String || len(text.Text) > longest {
		return term.Nil
	}
	parsed, err := hujson.Parse([]byte(text.Text))
	if err != nil {
		return term.Nil
	}
	return fromJSON(parsed)
}

func fromJSON(value hujson.Value) *term.Term {
	var kids []*term.Term
	switch value := value.Value.(type) {
	case *hujson.Object:
		for _, member := range value.Members {
			kids = append(kids, term.New(term.Pair, "", fromJSON(member.Name), fromJSON(member.Value)))
		}
		return term.New(term.Map, "", kids...)
	case *hujson.Array:
		for _, element := range value.Elements {
			kids = append(kids, fromJSON(element))
		}
		return term.New(term.List, "", kids...)
	case hujson.Literal:
		if text := ""; value.Kind() == '"' && json.Unmarshal(value, &text) == nil {
			return term.Text(text)
		}
		if value.Kind() != 'n' {
			return cellValue(string(value))
		}
	}
	return term.Nil
}
