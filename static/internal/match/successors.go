package match

import (
	"cmp"
	"slices"

	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
)

// leastShared is the part of their words that two cases must share to be taken for one.
const leastShared = 0.6

// IsAdded reports whether the change adds a test: its file is edited, and no old test there has its name.
func (m *Matching) IsAdded(c *fact.Case) bool {
	return c.Helper == "" && len(m.formerly[nameOf(c)]) == 0 && m.code.Touches(c.File.Path)
}

// pairRenamed finds successors for the cases that were renamed and edited at once, by how alike they read.
func (m *Matching) pairRenamed(after []*fact.File) {
	const mostPairs = 20_000
	paired := map[*fact.Case]bool{}
	var unpaired, added []*fact.Case
	for _, file := range m.before {
		for _, c := range file.Cases {
			if len(m.named[nameOf(c)]) == 0 && m.successors[c] == nil && c.Helper == "" {
				unpaired = append(unpaired, c)
			}
		}
	}
	for _, file := range after {
		for _, c := range file.Cases {
			if m.IsAdded(c) {
				added = append(added, c)
			}
		}
	}
	if len(added) == 0 {
		return
	}
	unpaired = append(m.pairByTitle(unpaired, added, paired), m.unlikeNamesakes()...)
	if len(unpaired) == 0 || len(unpaired)*len(added) > mostPairs {
		return
	}
	words := make([]map[string]bool, len(added))
	for i, c := range added {
		words[i] = wordsOf(c)
	}
	type pair struct {
		old, now *fact.Case
		share    float64
	}
	var pairs []pair
	for _, old := range unpaired {
		own := wordsOf(old)
		for i, c := range added {
			if share := shared(own, words[i]); share > leastShared {
				pairs = append(pairs, pair{old, c, share})
			}
		}
	}
	// The closest go first, so that no test takes the successor of its neighbour.
	slices.SortStableFunc(pairs, func(a, b pair) int { return cmp.Compare(b.share, a.share) })
	for _, p := range pairs {
		if !paired[p.old] && !paired[p.now] {
			m.successors[p.old], paired[p.old], paired[p.now] = p.now, true, true
			if len(m.named[nameOf(p.old)]) > 0 {
				m.displaced[p.old] = p.now
			}
		}
	}
}

// unlikeNamesakes lists the old cases that lost a check, and share few words with the new one of their name.
func (m *Matching) unlikeNamesakes() (cases []*fact.Case) {
	seen := map[*fact.Case]bool{}
	for _, check := range m.Lost {
		old := check.Case
		if named := m.named[nameOf(old)]; !seen[old] && len(named) == 1 && old.Helper == "" && shared(wordsOf(old), wordsOf(named[0])) < leastShared {
			cases = append(cases, old)
		}
		seen[old] = true
	}
	return cases
}

// pairByTitle finds successors for the cases that kept their own title while their group, class or file
// changed. It returns the others.
func (m *Matching) pairByTitle(unpaired, added []*fact.Case, paired map[*fact.Case]bool) []*fact.Case {
	titled, wanted := map[string][]*fact.Case{}, map[string]int{}
	for _, c := range added {
		titled[ownTitle(c)] = append(titled[ownTitle(c)], c)
	}
	for _, old := range unpaired {
		wanted[ownTitle(old)]++
	}
	return slices.DeleteFunc(unpaired, func(old *fact.Case) bool {
		title := ownTitle(old)
		found := titled[title]
		// One declaration may give several cases, as in a loop.
		if wanted[title] > 1 || len(found) == 0 || found[0].Site != found[len(found)-1].Site || shared(wordsOf(old), wordsOf(found[0])) < leastShared/2 {
			return false
		}
		m.successors[old], paired[found[0]] = found[0], true
		return true
	})
}

// ownTitle is a case's name without that of its class or group.
func ownTitle(c *fact.Case) string {
	if n := c.Site.Node; n != nil && n.Kind == syntax.Call && len(n.List) > 0 && n.List[0] != nil && n.List[0].Kind == syntax.String {
		return n.List[0].Text
	} else if n != nil && n.Kind == syntax.Func {
		return n.Text
	}
	return c.Name
}

func wordsOf(c *fact.Case) map[string]bool {
	const longest = 4000
	text, all := c.Site.Text(), map[string]bool{}
	for word := range words.Runs(text[:min(len(text), longest)]) {
		all[word] = true
	}
	return all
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
