package term

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// The tables of this package write a term as (head operand...), and 'text' in single quotes.
// ~ marks a value that is open. x*3 stands for x three times, and x#3 for x0 x1 x2.

var (
	tokenPattern  = regexp.MustCompile(`'[^']*'|[()~]|[^\s()]+`)
	repeatPattern = regexp.MustCompile(`(\w+)([*#])(\d+)`)
	headKinds     = map[string]Kind{"list": List, "map": Map, ":": Pair, "call": Call, "func": Func, "pattern": Pattern}
	allVerbs      = []Verb{Identical, Strict, Equal, Loose, Near, Less, Greater, SameItems, Subset, Contains, Prefix, Suffix, Matches, IsA, Throws, Truthy}
)

func expand(text string) string {
	return repeatPattern.ReplaceAllStringFunc(text, func(short string) string {
		parts := repeatPattern.FindStringSubmatch(short)
		n, _ := strconv.Atoi(parts[3])
		words := slices.Repeat(parts[1:2], n)
		for i := range words {
			if parts[2] == "#" {
				words[i] += strconv.Itoa(i)
			}
		}
		return strings.Join(words, " ")
	})
}

// read builds a term with the constructors that fold.
func read(text string) *Term {
	tokens := tokenPattern.FindAllString(expand(text), -1)
	next := func() (token string) {
		token, tokens = tokens[0], tokens[1:]
		return token
	}
	var term func() *Term
	term = func() *Term {
		switch token := next(); token {
		case "~":
			return term().Opened()
		case "(":
			head := next()
			var kids []*Term
			for tokens[0] != ")" {
				kids = append(kids, term())
			}
			next()
			return compound(head, kids)
		default:
			return atom(token)
		}
	}
	return term()
}

func atom(token string) *Term {
	if known := map[string]*Term{"nil": Nil, "true": True, "false": False, "it": Hole}[token]; known != nil {
		return known
	}
	if _, err := strconv.ParseFloat(token, 64); err == nil {
		return New(Number, token)
	}
	if token[0] == '\'' {
		return Text(strings.Trim(token, "'"))
	}
	return Named(token, 0)
}

func compound(head string, kids []*Term) *Term {
	if kind, known := headKinds[head]; known {
		return New(kind, "", kids...)
	}
	if slices.Contains(allVerbs, Verb(head)) {
		return Relate(Verb(head), kids...)
	}
	switch head {
	case "set":
		return New(List, "set", kids...)
	case "record":
		return New(Record, "T", kids...)
	case ".":
		return MemberOf(kids[0], kids[1].Text)
	case "at":
		return IndexOf(kids[0], kids[1])
	case "some":
		return Some(kids[0])
	case "present":
		return kids[0].With(Present)
	case "replace":
		return kids[0].Replace(kids[1], kids[2])
	case "closed":
		return kids[0].Closed()
	case "object":
		made := *kids[1]
		n, _ := kids[0].Int()
		made.Object = uint32(n)
		return &made
	}
	return Apply(head, kids...)
}

// write shows the whole structure of a term, in the notation that read takes.
func write(t *Term) string {
	if t == nil {
		return "none"
	}
	mark := map[bool]string{true: "~"}[t.Has(Open)]
	parts := []string{t.Text}
	for _, kid := range t.Kids {
		parts = append(parts, write(kid))
	}
	switch t.Kind {
	case Null:
		return mark + "nil"
	case Bool, Number:
		return mark + t.Text
	case String:
		return mark + "'" + t.Text + "'"
	case Name:
		return t.Path
	case Record:
		parts[0] = "record"
	case Index:
		parts[0] = "at"
	case Member:
		parts = []string{".", parts[1], t.Text}
	}
	for head, kind := range headKinds {
		if kind == t.Kind && t.Text == "" {
			parts[0] = head
		}
	}
	return mark + "(" + strings.Join(parts, " ") + ")"
}

// expectRows takes lines of `term => result`. A line without a result must give itself.
func expectRows(t *testing.T, result func(*Term) string, rows string) {
	t.Helper()
	for row := range strings.Lines(strings.TrimSpace(rows)) {
		input, want, differs := strings.Cut(strings.TrimSpace(row), " => ")
		if !differs {
			want = input
		}
		if got := result(read(input)); got != expand(want) {
			t.Errorf("%s gives %s, want %s", input, got, want)
		}
	}
}
