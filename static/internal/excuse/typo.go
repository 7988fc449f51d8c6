package excuse

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
	"github.com/guardian/guardian/static/internal/wordlist"
)

// typo lets the spelling of a word be mended all through a file, while the code stays as it is.
var typo = excuse{name: "typo", terms: func(c comparison, now, then *term.Term) bool {
	return now.Kind == term.String && then.Kind == term.String && c.isTypoMended(now.Text, then.Text)
}}

// isTypoMended reports whether two strings differ in one word whose spelling was mended all through
// a file, where the tests pass that word in and expect it back, or pass it in as part of a sentence.
func (c comparison) isTypoMended(now, then string) bool {
	const shortest, longestText = 6, 2000
	if len(now) > longestText || max(len(now)-len(then), len(then)-len(now)) > 2 {
		return false
	}
	word, was, ok := differingWord(now, then)
	if !ok || min(len(word), len(was)) < shortest || !isOneSlip(word, was) || !c.code.IsUnchanged() || strings.Contains(c.newFile().Syntax.Source, was) {
		return false
	}
	return c.inInput && len(now) == len(then) && strings.Contains(now, " ") || c.echoesOf(c.oldFile())[was]
}

func wordsIn(text string) []string {
	return slices.Collect(wordlist.Names(text))
}

// differingWord returns the word that is replaced to turn one text into the other.
func differingWord(now, then string) (word, was string, ok bool) {
	a, b := wordsIn(now), wordsIn(then)
	for i := range min(len(a), len(b)) {
		if a[i] != b[i] {
			return a[i], b[i], strings.ReplaceAll(then, b[i], a[i]) == now
		}
	}
	return "", "", false
}

// isOneSlip reports whether two words differ by one small letter or underscore within them, or by two swapped letters.
func isOneSlip(a, b string) bool {
	if len(a) < len(b) {
		a, b = b, a
	}
	i := 0
	for i < len(b) && a[i] == b[i] {
		i++
	}
	isSmall := func(c byte) bool { return c >= 'a' && c <= 'z' }
	switch {
	case i == 0 || i+1 >= len(a):
		return false
	case len(a) == len(b):
		return isSmall(a[i]) && isSmall(b[i]) && (a[i+1:] == b[i+1:] || a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:])
	}
	return (a[i] == '_' || isSmall(a[i])) && a[i+1:] == b[i:]
}

// echoesOf gives the words that some check of a file both passes in and expects.
func (c comparison) echoesOf(file *fact.File) map[string]bool {
	v := c.vocabularyOf(file)
	if v.echoes != nil {
		return v.echoes
	}
	v.echoes = map[string]bool{}
	words := func(t *term.Term, yield func(string)) {
		for part := range t.Parts() {
			if part.Kind == term.String {
				for _, word := range wordsIn(part.Text) {
					yield(word)
				}
			}
		}
	}
	for _, check := range file.Checks {
		if check.Implied {
			continue
		}
		atom, given := fact.AtomOf(check.Claim), map[string]bool{}
		note := func(word string) { given[word] = true }
		words(atom.Subject, note)
		for _, step := range c.matching.Setup(check) {
			words(step.Term, note)
		}
		words(atom.Expected, func(word string) { v.echoes[word] = v.echoes[word] || given[word] })
	}
	return v.echoes
}
