package cache

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"
)

// world holds how each fact stands, by its name.
type world map[string]string

func (w world) observe(fact Fact) Digest { return Sum(w[fact.Name]) }

var key = []byte("ledger")

func all(string) bool { return true }

// save stores values under their own names. Each rests on a group for each of its letters.
func save(store Store, w world, keep func(string) bool, values ...string) {
	l := OpenLedger[string](store, key, w.observe)
	for _, value := range values {
		var groups []Group
		for _, letter := range value {
			groups = append(groups, l.Group([]Fact{{Content, string(letter)}, {Variable, "shared"}}))
		}
		l.Put(value, value, groups...)
	}
	l.Save(keep)
}

// found spells a value that is out of date in brackets.
func found(store Store, w world, names ...string) string {
	l := OpenLedger[string](store, key, w.observe)
	var values []string
	for _, name := range names {
		value, current := l.Get(name)
		values = append(values, fmt.Sprintf(map[bool]string{true: "%s", false: "(%s)"}[current], value))
	}
	return strings.Join(values, " ")
}

func TestAValueLastsWhileItsFactsStand(t *testing.T) {
	store := Store{t.TempDir(), 1 << 20}
	save(store, world{}, all, "a", "b", "ab")
	save(store, world{"b": "new"}, func(value string) bool { return value != "d" }, "b", "c", "d")
	for want, w := range map[string]world{
		"a (b) ab c ()":       {"unrelated": "new"},
		"a b (ab) c ()":       {"b": "new"},
		"(a) (b) (ab) c ()":   {"a": "new"},
		"(a) (b) (ab) (c) ()": {"shared": "new"},
	} {
		if got := found(store, w, "a", "b", "ab", "c", "d"); got != want {
			t.Errorf("in %v: got %s, want %s", w, got, want)
		}
	}
}

func TestADamagedLedgerIsEmpty(t *testing.T) {
	for name, damage := range map[string]func(Store){
		"not a page":   func(s Store) { Put(s, key, "text") },
		"not zipped":   func(s Store) { _ = os.WriteFile(s.path(key), []byte("text"), 0o600) },
		"other values": func(s Store) { Put(s, key, page[int]{Entries: map[string]entry[int]{"a": {Value: 1}}}) },
		"no such group": func(s Store) {
			Put(s, key, page[string]{Groups: [][]int{{}}, Entries: map[string]entry[string]{"a": {"a", []int{1}}}})
		},
		"no such fact": func(s Store) {
			Put(s, key, page[string]{Groups: [][]int{{-1}}, Entries: map[string]entry[string]{"a": {"a", []int{0}}}})
		},
	} {
		store := Store{t.TempDir(), 1 << 20}
		damage(store)
		before := found(store, world{}, "a")
		save(store, world{}, all, "b")
		if after := found(store, world{}, "a", "b"); before != "()" || after != "() b" {
			t.Errorf("%s: got %s, and then %s", name, before, after)
		}
	}
}

func TestRunsThatSaveAtOnceLoseNothing(t *testing.T) {
	store, values := Store{t.TempDir(), 1 << 20}, strings.Fields("a ab abc d de f g h")
	var runs sync.WaitGroup
	for _, value := range values {
		runs.Go(func() { save(store, world{}, all, value) })
	}
	runs.Wait()
	if got := found(store, world{"b": "new"}, values...); got != "a (ab) (abc) d de f g h" {
		t.Errorf("got %s", got)
	}
}

func TestALedgerIsBoundedAndKeepsTheLatestRun(t *testing.T) {
	store := Store{t.TempDir(), 8 << 20}
	l := OpenLedger[string](store, key, world{}.observe)
	for i := range mostEntries + 1 {
		l.Put(fmt.Sprint(i), "")
	}
	l.Save(all)
	for _, version := range []string{"1", "2"} {
		save(store, world{"a": version}, all, "a")
	}
	kept := readPage[string](store, key)
	if got := found(store, world{"a": "2"}, "a"); got != "a" || len(kept.Entries) != mostEntries || len(kept.Groups) != 1 || len(kept.Observations) != 2 {
		t.Errorf("got %s among %d entries, with the groups %v", got, len(kept.Entries), kept.Groups)
	}
}
