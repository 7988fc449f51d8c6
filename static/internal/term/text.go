package term

import (
	"strconv"
	"strings"
)

// String writes a term much as a person would, cut short if it is long.
func (t *Term) String() string {
	var w writer
	w.term(t)
	if w.Len() > longestQuote {
		return strings.ToValidUTF8(w.String()[:longestQuote], "") + "…"
	}
	return w.String()
}

const longestQuote = 160

type writer struct{ strings.Builder }

func (w *writer) list(open string, kids []*Term, separator, end string) {
	w.WriteString(open)
	for i, kid := range kids {
		if w.Len() > longestQuote {
			return
		}
		if i > 0 {
			w.WriteString(separator)
		}
		w.term(kid)
	}
	w.WriteString(end)
}

func (w *writer) term(t *Term) {
	switch t.Kind {
	case Null:
		w.WriteString(map[bool]string{true: "nil", false: t.Text}[t.Text == ""])
	case String:
		w.WriteString(strconv.Quote(t.Text[:min(len(t.Text), longestQuote)]))
	case Bool, Number, Name, Ambient:
		w.WriteString(t.Text)
	case List:
		w.list("[", t.Kids, ", ", "]")
	case Map, Record:
		w.list(t.Text+"{", t.Kids, ", ", "}")
	case Pair:
		w.list("", t.Kids, ": ", "")
	case Member:
		w.list("", t.Kids, "", "."+t.Text)
	case Index:
		w.list("", t.Kids, "[", "]")
	case Call:
		w.list("", t.Kids[:1], "", "")
		w.list("(", t.Kids[1:], ", ", ")")
	case Func:
		w.WriteString("func")
	case Relation:
		operator := map[Verb]string{Equal: "==", Less: "<", Greater: ">"}[Verb(t.Text)]
		if operator == "" {
			operator = t.Text
		}
		w.list("", t.Kids[:2], " "+operator+" ", "")
		if margin, ok := t.nearMargin(); ok {
			w.WriteString(" ± " + strconv.FormatFloat(margin, 'g', 3, 64))
		}
	default:
		if len(t.Kids) > 1 && strings.Trim(t.Text, "+-*/%&|") == "" {
			w.list("(", t.Kids, " "+t.Text+" ", ")")
		} else {
			w.list(t.Text+"(", t.Kids, ", ", ")")
		}
	}
}

func (t *Term) nearMargin() (float64, bool) {
	if Verb(t.Text) != Near {
		return 0, false
	}
	return t.Margin()
}
