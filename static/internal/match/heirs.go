package match

import (
	"strings"
	"unicode"

	"github.com/guardian/guardian/static/internal/fact"
)

// pairRenamed finds heirs for the cases that were renamed and edited at once, by how alike they read.
func (m *Matching) pairRenamed(after []*fact.File) {
	const mostPairs, leastShared = 20_000, 0.6
	spoken := map[*fact.Case]bool{}
	var orphans, strangers []*fact.Case
	for _, file := range m.before {
		for _, c := range file.Cases {
			if len(m.named[nameOf(c)]) == 0 && m.heirs[c] == nil && c.Helper == "" {
				orphans = append(orphans, c)
			}
		}
	}
	for _, file := range after {
		for _, c := range file.Cases {
			if len(m.formerly[nameOf(c)]) == 0 && c.Helper == "" {
				strangers = append(strangers, c)
			}
		}
	}
	if len(orphans) == 0 || len(orphans)*len(strangers) > mostPairs {
		return
	}
	words := make([]map[string]bool, len(strangers))
	for i, c := range strangers {
		words[i] = wordsOf(c)
	}
	for _, old := range orphans {
		own, best := wordsOf(old), leastShared
		for i, c := range strangers {
			if share := shared(own, words[i]); share > best && !spoken[c] {
				m.heirs[old], best = c, share
			}
		}
		spoken[m.heirs[old]] = true
	}
}

func wordsOf(c *fact.Case) map[string]bool {
	const longest = 4000
	text, words := c.Site.Text(), map[string]bool{}
	for word := range strings.FieldsFuncSeq(text[:min(len(text), longest)], func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		words[word] = true
	}
	return words
}

// shared is the part of all the words that both sets have.
func shared(a, b map[string]bool) float64 {
	both := 0
	for word := range a {
		if b[word] {
			both++
		}
	}
	return float64(both) / float64(max(len(a)+len(b)-both, 1))
}
