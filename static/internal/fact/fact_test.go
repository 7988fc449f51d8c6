package fact

import (
	"fmt"
	"testing"

	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

func TestASiteContainsWhatLiesWithinItsBounds(t *testing.T) {
	file := &syntax.File{}
	outer := Site{File: file, Node: &syntax.Node{Start: 2, End: 8}}
	for name, row := range map[string]struct {
		inner Site
		want  bool
	}{
		"itself":          {outer, true},
		"a part":          {Site{File: file, Node: &syntax.Node{Start: 3, End: 7}}, true},
		"an earlier one":  {Site{File: file, Node: &syntax.Node{Start: 1, End: 7}}, false},
		"a later one":     {Site{File: file, Node: &syntax.Node{Start: 3, End: 9}}, false},
		"in another file": {Site{File: &syntax.File{}, Node: outer.Node}, false},
		"no place":        {Site{File: file}, false},
	} {
		if got := outer.Contains(row.inner); got != row.want {
			t.Errorf("%s: got %v", name, got)
		}
	}
	if nowhere := (Site{File: file}); nowhere.Contains(outer) || nowhere.Line() != 0 || nowhere.Text() != "" {
		t.Error("no place must hold nothing")
	}
}

func TestWhichTimingsServe(t *testing.T) {
	for now, want := range map[Timing][4]bool{
		InStep:    {true, true, true, true},
		Signalled: {true, true, true, true},
		Unwatched: {true, false, true, true},
		Detached:  {false, false, true, true},
	} {
		if got := [4]bool{now.Serves(InStep), now.Serves(Signalled), now.Serves(Unwatched), now.Serves(Detached)}; got != want {
			t.Errorf("timing %d serves %v, want %v", now, got, want)
		}
	}
}

func TestAClaimOfABooleanIsAnEquality(t *testing.T) {
	x := term.Named("x", 0)
	for claim, want := range map[*term.Term]string{
		x:                                     "false x equal true",
		term.Not(x):                           "false x equal false",
		term.Relate(term.Equal, x, term.True): "false x equal true",
		term.Not(term.Relate(term.Equal, x, term.True)):   "false x equal false",
		term.Not(term.Relate(term.Equal, x, term.False)):  "false x equal true",
		term.Not(term.Relate(term.Equal, x, term.Int(0))): "true x equal 0",
		term.Not(term.Relate(term.Loose, x, term.True)):   "true x loose true",
	} {
		a := AtomOf(claim).AsEquality()
		if got := fmt.Sprintf("%v %s %s %s", a.Not, a.Subject, a.Verb, a.Expected); got != want {
			t.Errorf("%s gives %s, want %s", claim, got, want)
		}
	}
}

func TestAQueryIsInTheHistoryButHasNoEffect(t *testing.T) {
	history := func(steps ...Step) (last *Step) {
		for _, step := range steps {
			last = last.Then(step)
		}
		return last
	}
	add, pay, ask := Step{Term: term.Text("add"), Role: Action}, Step{Term: term.Text("pay"), Role: Store}, Step{Term: term.Text("ask"), Role: Query}
	plain, asked, swapped := history(add, pay), history(add, ask, pay), history(pay, add)
	if plain.Effects != asked.Effects || plain.Hash == asked.Hash {
		t.Error("a query must change the hash of all steps, and only that")
	}
	if plain.Effects == swapped.Effects || plain.Hash == swapped.Hash || plain.Effects == history(pay).Effects {
		t.Error("every action and its place must count")
	}
	if plain.Before.Term != add.Term || plain.Before.Before != nil {
		t.Error("the steps must link backwards")
	}
}
