package match

import (
	"slices"
	"strings"
	"unicode"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// isRespelled reports whether two strings differ in one word whose spelling was mended all through
// a file, where the tests pass that word in and expect it back, or pass it in as part of a sentence.
func (r *reasoner) isRespelled(now, then string) bool {
	const shortest, longestText = 6, 2000
	if len(now) > longestText || max(len(now)-len(then), len(then)-len(now)) > 2 {
		return false
	}
	word, was, ok := differingWord(now, then)
	if !ok || min(len(word), len(was)) < shortest || !isOneSlip(word, was) || !r.m.code.IsUnchanged() || strings.Contains(r.next.Syntax.Source, was) {
		return false
	}
	return r.inInput && len(now) == len(then) && strings.Contains(now, " ") || r.m.echoesOf(r.old)[was]
}

func isInWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || r == '_' }

func wordsIn(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !isInWord(r) })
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
func (m *Matching) echoesOf(file *fact.File) map[string]bool {
	v := m.vocabularyOf(file)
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
		for _, step := range m.setupOf(check).steps {
			words(step.Term, note)
		}
		words(atom.Expected, func(word string) { v.echoes[word] = v.echoes[word] || given[word] })
	}
	return v.echoes
}

// isReindented reports whether two inputs of several lines differ only in their common margin, and in the blanks that end lines.
func (r *reasoner) isReindented(now, then string) bool {
	if lines := strings.Count(now, "\n"); !r.inInput || lines < 2 || lines != strings.Count(then, "\n") {
		return false
	}
	return slices.Equal(withoutMargins(now), withoutMargins(then)) && r.m.code.IsUnchanged()
}

func withoutMargins(text string) []string {
	lines, margin := strings.Split(text, "\n"), len(text)
	for i, line := range lines {
		if lines[i] = strings.TrimRight(line, " \t\r"); lines[i] != "" {
			margin = min(margin, len(line)-len(strings.TrimLeft(line, " \t")))
		}
	}
	for i, line := range lines {
		lines[i] = line[min(margin, len(line)):]
	}
	return lines
}
