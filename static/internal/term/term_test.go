package term

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"testing"
)

func TestWhichTermsAreTheSame(t *testing.T) {
	expectRows(t, func(x *Term) string { return fmt.Sprint(Same(x.Kids[0], x.Kids[1])) }, `
		(both 1 ~1) => true
		(both 1 '1') => false
		(both a.x b.x) => false
		(both (list 1 2) (list 2 1)) => false
		(both (set 1 2) (set 2 1)) => true
		(both (set 1 2) (set 1 3)) => false
		(both (map (: a 1) (: b 2)) (map (: b 2) (: a 1))) => true
		(both (map (: a 1) (: b 2)) (map (: a 2) (: b 1))) => false
		(both (map (: a 0)) (map)) => false
		(both (record (: a 0)) (record)) => true
		(both (record (: a 1)) (record)) => false
		(both (record (list a 0)) (record)) => false`)
	if !Same(nil, nil) || Same(nil, Nil) {
		t.Error("an absent term must equal only itself")
	}
}

func TestEnumMembers(t *testing.T) {
	expectRows(t, func(x *Term) string { return fmt.Sprint(x.IsEnumMember()) }, `
		State.OPEN => true
		shop.A.Z => true
		Z.A => true
		State.open => false
		state.OPEN => false
		Shop.state.OPEN => false
		State._OPEN => false
		State.0 => false
		.OPEN => false
		OPEN => false
		'State.OPEN' => false`)
}

func TestFlagsOfAMember(t *testing.T) {
	for _, row := range []struct {
		owner *Term
		want  Flags
	}{
		{Named("shop", Imported|Local), Imported},
		{Named("cart", Imported|Bare), 0},
		{read("(call mock)").With(Double | Present), Double},
		{read("(call f)"), 0},
	} {
		if got := MemberOf(row.owner, "a").Flags; got != row.want {
			t.Errorf("a member of %s has the flags %b, want %b", row.owner, got, row.want)
		}
	}
}

func TestOtherContentsKeepTheObject(t *testing.T) {
	old := read("(object 7 (list x))").With(Double | Local | Present)
	old.Ref = "scope"
	now := old.WithKids([]*Term{Int(1)})
	if write(now) != "(list 1)" || now.Object != 7 || now.Ref != "scope" || now.Flags != Literal|Fixed|Double|Local {
		t.Errorf("got %#v", now)
	}
	if got := old.Opened().WithKids(now.Kids).Flags; got != Literal|Open|Double|Local {
		t.Errorf("an open list gets the flags %b", got)
	}
}

func TestReplacingFoldsAnew(t *testing.T) {
	expectRows(t, write, `
		(replace (+ x x) x 2) => 4
		(replace (. (call f) a) (call f) (map (: 'a' 1))) => 1
		(replace (at x 1) x (list a b)) => b
		(replace (less x 3) x 2) => true
		(replace (call f x y x) x 2) => (call f 2 y 2)
		(replace (call f (list 1) 1) 1 2) => (call f (list 1) 2)
		(replace (call f y#397 (len x)) x z) => (call f y#397 (len z))
		(replace (call f y#398 (len x)) x z) => (call f y#398 (len x))
		(closed ~1) => 1
		(closed ~(map (: 'a' ~(list ~1)))) => (map (: 'a' (list 1)))
		(closed ~(list ~(list x))) => (list ~(list x))
		(closed (call f ~1)) => (call f ~1)`)
	if whole := read("(call f (len y))"); whole.Replace(read("x"), Nil) != whole {
		t.Error("a term without the part was built anew")
	}
}

func writeAll(terms iter.Seq[*Term]) string {
	var all []string
	for t := range terms {
		all = append(all, t.String())
	}
	return strings.Join(all, "; ")
}

func TestWalks(t *testing.T) {
	expectRows(t, func(x *Term) string { return writeAll(x.Spine()) }, `
		(at (call (. (call cart) items)) 0) => cart().items()[0]; cart().items(); cart()
		(call (call f) 1) => f()(1); f()
		(len (await x)) => len(await(x)); await(x); x
		(abs x) => abs(x)
		(len) => len()`)
	expectRows(t, func(x *Term) string { return writeAll(x.Parts()) }, `(call f (len x) y) => f(len(x), y); f; len(x); y; x`)
	expectRows(t, func(x *Term) string { return "<" + x.Callee() + ">" }, `
		(call shop.total) => <total>
		(call (. (call f) add)) => <add>
		(call (len f)) => <>
		(len f) => <>`)
	if got := writeAll((*Term)(nil).Parts()); got != "" {
		t.Errorf("an absent term has the parts %s", got)
	}
}

func nested(depth int) *Term {
	t := read("x")
	for range depth {
		t = New(Member, "a", t)
	}
	return t
}

func TestWalksAreBounded(t *testing.T) {
	if got := len(slices.Collect(read("(list a*1000)").Parts())); got != reach {
		t.Errorf("got %d parts, want %d", got, reach)
	}
	if got := len(slices.Collect(nested(100).Spine())); got != 24 {
		t.Errorf("got %d owners, want 24", got)
	}
}

func TestPartsThatAreTooDeepStillCompare(t *testing.T) {
	depthOf := func(t *Term) (depth int) {
		for ; len(t.Kids) > 0; t = t.Kids[0] {
			depth++
		}
		return depth
	}
	for depth, want := range map[int]int{deepest: deepest, deepest + 1: 1, 2 * deepest: deepest, 2*deepest + 1: 1} {
		if got := depthOf(nested(depth)); got != want {
			t.Errorf("%d levels are kept as %d, want %d", depth, got, want)
		}
	}
	if !Same(nested(deepest+1), nested(deepest+1)) || Same(nested(deepest+1), nested(deepest+2)) || !Same(nested(deepest + 1).Kids[0], nested(deepest)) {
		t.Error("the hash of a deep part is lost")
	}
	literal := Int(1)
	for range deepest {
		literal = New(List, "", literal)
	}
	kids := []*Term{literal, Int(2)}
	if pruned := New(List, "", kids...); pruned.Has(Literal|Fixed) || pruned.Kids[1] != kids[1] || kids[0] != literal {
		t.Errorf("got %s with the flags %b", pruned, pruned.Flags)
	}
}

func TestString(t *testing.T) {
	expectRows(t, (*Term).String, `
		(list nil true 1.5 'a' shop.x) => [nil, true, 1.5, "a", x]
		(record (: 'a' (map (: k 1)))) => T{"a": {k: 1}}
		(call f (func x)) => f(func)
		(equal x 1) => x == 1
		(less x 1) => x < 1
		(greater x 1) => x > 1
		(contains x 1) => x contains 1
		(near x 1 0.12345) => x near 1 ± 0.123
		(near x 1 m) => x near 1
		(&& (+ a b) (- c)) => ((a + b) && -(c))
		(diff a b) => diff(a, b)`)
	for text, want := range map[string]string{
		strings.Repeat("a", 158): `"` + strings.Repeat("a", 158) + `"`,
		strings.Repeat("a", 159): `"` + strings.Repeat("a", 159) + "…",
		strings.Repeat("é", 200): `"` + strings.Repeat("é", 79) + "…",
	} {
		if got := Text(text).String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
	if got := New(Null, "undefined").String(); got != "undefined" {
		t.Errorf("got %s, want undefined", got)
	}
	vast := read("x")
	for range 100 {
		vast = New(List, "", read("a"), vast, vast)
	}
	if got, want := vast.String(), strings.Repeat("[a, ", 40)+"…"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
