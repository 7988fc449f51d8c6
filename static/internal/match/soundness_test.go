package match

import (
	"maps"
	"math"
	"math/rand/v2"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// The claims below are about one call, f(). value is what it may give: nil, a bool, a float64, a
// string, a []value or a map[string]value.
type value any

var samples = []value{
	nil, true, false, 0.0, 1.0, 2.0, -1.0, 0.5, 1.5, 2.25, 3.0, "", "a", "b", "ab", "ba", "aab", "a b", "1",
	[]value{}, []value{nil}, []value{0.0}, []value{1.0}, []value{1.0, 2.0}, []value{2.0, 1.0}, []value{1.0, 2.0, 3.0}, []value{"a"}, []value{"ab"},
	[]value{"a b"}, []value{[]value{}}, []value{[]value{1.0}},
	map[string]value{}, map[string]value{"a": nil}, map[string]value{"a": 0.0}, map[string]value{"a": 1.0}, map[string]value{"b": "a"},
	map[string]value{"a": 1.0, "b": 2.0}, map[string]value{"a": []value{1.0}}, map[string]value{"ab": ""},
}

var subject = term.New(term.Call, "", term.Named("f", 0))

func literal(v value) *term.Term {
	var kids []*term.Term
	switch v := v.(type) {
	case bool:
		return term.Boolean(v)
	case float64:
		return term.Float(v)
	case string:
		return term.Text(v)
	case []value:
		for _, item := range v {
			kids = append(kids, literal(item))
		}
		return term.New(term.List, "", kids...)
	case map[string]value:
		for _, key := range slices.Sorted(maps.Keys(v)) {
			kids = append(kids, term.New(term.Pair, "", term.Text(key), literal(v[key])))
		}
		return term.New(term.Map, "", kids...)
	}
	return term.Nil
}

// claim is a term, and beside it what Python makes of the same check. An error fails it.
type claim struct {
	term   *term.Term
	passes func(value) bool
}

// reading is a part of the subject. read reports false for an error.
type reading struct {
	term *term.Term
	read func(value) (value, bool)
}

func lengthOf(v value) (value, bool) {
	if kind := reflect.ValueOf(v).Kind(); kind != reflect.String && kind != reflect.Slice && kind != reflect.Map {
		return nil, false
	}
	return float64(reflect.ValueOf(v).Len()), true
}

var readings = []reading{
	{subject, func(v value) (value, bool) { return v, true }},
	{term.Apply(term.OpLen, subject), lengthOf},
	{term.IndexOf(subject, term.Text("a")), func(v value) (value, bool) {
		entries, _ := v.(map[string]value)
		item, ok := entries["a"]
		return item, ok
	}},
	{term.IndexOf(subject, term.Int(0)), func(v value) (value, bool) {
		if items, _ := v.([]value); len(items) > 0 {
			return items[0], true
		}
		if text, _ := v.(string); text != "" {
			return text[:1], true
		}
		return nil, false
	}},
}

func contains(whole, part value) (holds, ok bool) {
	text, isText := part.(string)
	switch whole := whole.(type) {
	case string:
		return strings.Contains(whole, text), isText
	case []value:
		return slices.ContainsFunc(whole, func(item value) bool { return reflect.DeepEqual(item, part) }), true
	case map[string]value:
		_, has := whole[text]
		return has && isText, true
	}
	return false, false
}

func isA(v value, class string) bool {
	number, isNumber := v.(float64)
	kind := reflect.ValueOf(v).Kind()
	return map[string]bool{
		"int": isNumber && number == math.Trunc(number), "float": isNumber && number != math.Trunc(number),
		"str": kind == reflect.String, "bool": kind == reflect.Bool, "list": kind == reflect.Slice, "dict": kind == reflect.Map,
	}[class]
}

// relation returns a random relation on a part of the subject. Its test reports false for an error.
func relation(random *rand.Rand, part *term.Term) (*term.Term, func(value) (holds, ok bool)) {
	pick := func(options ...value) value { return options[random.IntN(len(options))] }
	number, text := pick(0.0, 1.0, 2.0, 0.5, 1.5, 2.5).(float64), pick("a", "b", "ab", "a b").(string)
	onNumber := func(test func(float64) bool) func(value) (bool, bool) {
		return func(v value) (bool, bool) { n, ok := v.(float64); return test(n), ok }
	}
	onText := func(test func(string) bool) func(value) (bool, bool) {
		return func(v value) (bool, bool) { s, ok := v.(string); return test(s), ok }
	}
	switch random.IntN(12) {
	case 0:
		return term.Relate(term.Less, part, term.Float(number)), onNumber(func(n float64) bool { return n < number })
	case 1:
		return term.Relate(term.Greater, part, term.Float(number)), onNumber(func(n float64) bool { return n > number })
	case 2:
		margin := pick(0.25, 0.5, 1.0).(float64)
		return term.Relate(term.Near, part, term.Float(number), term.Float(margin)), onNumber(func(n float64) bool { return math.Abs(n-number) <= margin })
	case 3:
		return term.Relate(term.Prefix, part, term.Text(text)), onText(func(s string) bool { return strings.HasPrefix(s, text) })
	case 4:
		return term.Relate(term.Suffix, part, term.Text(text)), onText(func(s string) bool { return strings.HasSuffix(s, text) })
	case 5:
		pattern := pick("a+b", "^a?b$", "[ab] b", "b|1").(string)
		return term.Relate(term.Matches, part, term.Text(pattern)), onText(regexp.MustCompile(pattern).MatchString)
	case 6:
		item := pick(text, text, number, nil)
		return term.Relate(term.Contains, part, literal(item)), func(v value) (bool, bool) { return contains(v, item) }
	case 7:
		class := pick("int", "float", "str", "bool", "list", "dict").(string)
		return term.Relate(term.IsA, part, term.Named(class, 0)), func(v value) (bool, bool) { return isA(v, class), true }
	case 8:
		return part, func(v value) (bool, bool) {
			length, _ := lengthOf(v)
			return v != nil && v != false && v != 0.0 && length != 0.0, true
		}
	}
	expected := pick(pick(samples...), pick(samples...), nil)
	return term.Relate(term.Equal, part, literal(expected)), func(v value) (bool, bool) { return reflect.DeepEqual(v, expected), true }
}

func randomClaim(random *rand.Rand) claim {
	part := readings[max(0, random.IntN(len(readings)+2)-2)]
	stated, test := relation(random, part.term)
	negated := random.IntN(4) == 0
	if negated {
		stated = term.Not(stated)
	}
	c := claim{stated, func(v value) bool {
		read, isThere := part.read(v)
		holds, ok := test(read)
		return isThere && ok && holds != negated
	}}
	if _, isFolded := stated.Truth(); isFolded {
		return randomClaim(random)
	}
	switch random.IntN(12) {
	case 0:
		other := randomClaim(random)
		return claim{term.Apply(term.OpAnd, c.term, other.term), func(v value) bool { return c.passes(v) && other.passes(v) }}
	case 1:
		other := randomClaim(random)
		return claim{term.Apply(term.OpOr, c.term, other.term), func(v value) bool { return c.passes(v) || other.passes(v) }}
	}
	return c
}

func proverFor(lang language.Language) *Prover {
	check := &fact.Check{Case: &fact.Case{File: &fact.File{Syntax: &syntax.File{Language: lang}}}}
	return new(Matching).prover(check, check, nil)
}

func TestWhateverPassesTheNewClaimPassesTheOld(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	claims := make([]claim, 500)
	for i := range claims {
		claims[i] = randomClaim(random)
	}
	proofs := 0
	for _, now := range claims {
		for _, then := range claims {
			if term.Same(now.term, then.term) || !proverFor(language.Python).Implies(now.term, then.term) {
				continue
			}
			proofs++
			if i := slices.IndexFunc(samples, func(v value) bool { return now.passes(v) && !then.passes(v) }); i >= 0 {
				t.Errorf("%s is said to imply %s, but f() may be %s", now.term, then.term, literal(samples[i]))
			}
		}
	}
	if proofs < 3000 {
		t.Errorf("only %d implications were tried", proofs)
	}
}

func TestAnEmptyValueIsFalseOnlyWhereTheLanguageSaysSo(t *testing.T) {
	for lang, want := range map[language.Language][2]bool{language.Python: {true, true}, language.JavaScript: {false, true}, language.Ruby: {false, false}} {
		for i, empty := range []value{[]value{}, 0.0} {
			if got := proverFor(lang).Implies(term.Relate(term.Equal, subject, literal(empty)), term.Not(subject)); got != want[i] {
				t.Errorf("%s: that %v is false: got %v", lang, empty, got)
			}
		}
	}
}
