// Package framework holds what Guardian knows of test frameworks: one table a language, which
// restates each framework's calls in a few shared terms. README.md describes the format.
package framework

import (
	"embed"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/internal/language"
)

//go:embed tables/*.table
var tables embed.FS

var loaded sync.Map

// Table is the knowledge of one language.
type Table struct {
	entries map[string][]*Entry
	sets    map[string][]string
	// exact holds the words of all sets that have no *, and patterns the others.
	exact    map[member]bool
	patterns map[string][]string
}

type member struct{ set, word string }

func newTable() *Table {
	const usualSize = 512
	return &Table{entries: make(map[string][]*Entry, usualSize), sets: map[string][]string{}, exact: map[member]bool{}, patterns: map[string][]string{}}
}

// For returns the table of a language. It is read on first use, and is empty if there is none.
func For(lang language.Language) *Table {
	load, ok := loaded.Load(lang)
	if !ok {
		load, _ = loaded.LoadOrStore(lang, sync.OnceValue(func() *Table {
			table := newTable()
			table.read(string(lang))
			return table
		}))
	}
	return load.(func() *Table)()
}

// Has reports whether a language has a trait. README.md names them.
func Has(lang language.Language, trait string) bool { return For(lang).Has("traits", trait) }

func (t *Table) read(name string) {
	text, _ := tables.ReadFile("tables/" + name + ".table")
	t.parse(string(text))
}

func (t *Table) parse(text string) {
	var imports, messages []string
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		word, rest, _ := strings.Cut(line, " ")
		switch {
		case line == "" || line[0] == '#':
		case word == "when":
			imports = strings.Fields(rest)
		case word == "messages":
			messages = strings.Fields(rest)
		case word == "include":
			t.read(rest)
		case word == "set":
			words := strings.Fields(rest)
			t.add(words[0], words[1:])
		default:
			head, body, _ := strings.Cut(line, " = ")
			names, params, isCall := strings.Cut(head, "(")
			entry := &Entry{isCall: isCall, params: strings.TrimSuffix(params, ")"), body: body, imports: imports, messages: messages}
			expand(names, func(name string) { t.entries[name] = append(t.entries[name], entry) })
		}
	}
}

func (t *Table) add(set string, words []string) {
	t.sets[set] = append(t.sets[set], words...)
	for _, word := range words {
		if strings.Trim(word, "*") == word {
			t.exact[member{set, word}] = true
		} else {
			t.patterns[set] = append(t.patterns[set], word)
		}
	}
}

// expand yields every name that braces stand for: a{b,c} is ab and ac.
func expand(names string, yield func(string)) {
	before, rest, found := strings.Cut(names, "{")
	if !found {
		yield(names)
		return
	}
	options, after, _ := strings.Cut(rest, "}")
	for option := range strings.SplitSeq(options, ",") {
		expand(before+option+after, yield)
	}
}

// Entries returns the lines for a name, in the order in which they are tried.
func (t *Table) Entries(name string) []*Entry { return t.entries[name] }

// Words returns the words of a set.
func (t *Table) Words(set string) []string { return t.sets[set] }

// Has reports whether a set holds a word. In the set, a * at either end stands for any text.
func (t *Table) Has(set, word string) bool {
	return t.exact[member{set, word}] || slices.ContainsFunc(t.patterns[set], func(pattern string) bool {
		rest, anyStart := strings.CutPrefix(pattern, "*")
		rest, anyEnd := strings.CutSuffix(rest, "*")
		switch {
		case anyStart && anyEnd:
			return strings.Contains(word, rest)
		case anyStart:
			return strings.HasSuffix(word, rest)
		}
		return strings.HasPrefix(word, rest)
	})
}

// Validate parses every line, which is otherwise put off until the line is needed.
func (t *Table) Validate() error {
	for name, entries := range t.entries {
		for _, entry := range entries {
			if err := entry.Definition().err; err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
		}
	}
	return nil
}
