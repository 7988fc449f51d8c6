package rules

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// A check may read as it did and yet say something else, through a constant, a helper or its
// set-up. A finding then quotes the edited lines that hold what differs.

type wordSet map[string]bool

func (s wordSet) add(text string) wordSet {
	for word := range words.Runs(text) {
		s[word] = true
	}
	return s
}

func (s wordSet) countIn(other wordSet) (count int) {
	for word := range s {
		if other[word] {
			count++
		}
	}
	return count
}

// editedLine is a line that only one version of a file has.
type editedLine struct {
	text   string
	offset int
	// site is set once the line has been chosen for a finding.
	site  fact.Site
	words wordSet
}

// lineDiff holds the edited lines of a file, and for each word the positions of those that have it.
type lineDiff struct {
	lines  []editedLine
	byWord map[string][]int
	counts [][2]int
}

// count gives, for each line, how many words of each set it has. The next call overwrites the result.
func (d lineDiff) count(sets [2]wordSet) [][2]int {
	clear(d.counts)
	for which, set := range sets {
		for word := range set {
			for _, i := range d.byWord[word] {
				d.counts[i][which]++
			}
		}
	}
	return d.counts
}

// diffOf finds the lines of a file that its other version, which may be nil, lacks.
func (e *explainer) diffOf(file, other *syntax.File) lineDiff {
	if file == other {
		return lineDiff{}
	}
	return e.diffs.Get([2]*syntax.File{file, other}, func() lineDiff { return newLineDiff(file, other) })
}

func newLineDiff(file, other *syntax.File) lineDiff {
	const mostLines = 2000
	kept := map[string]int{}
	if other != nil {
		for line := range strings.Lines(other.Source) {
			kept[strings.TrimSpace(line)]++
		}
	}
	for line := range strings.Lines(file.Source) {
		kept[strings.TrimSpace(line)]--
	}
	d, end := lineDiff{byWord: map[string][]int{}}, 0
	for whole := range strings.Lines(file.Source) {
		end += len(whole)
		if text := strings.TrimSpace(whole); kept[text] < 0 && len(d.lines) < mostLines {
			line := editedLine{text: text, offset: end - 1, words: wordSet{}.add(text)}
			for word := range line.words {
				d.byWord[word] = append(d.byWord[word], len(d.lines))
			}
			d.lines = append(d.lines, line)
		}
	}
	d.counts = make([][2]int, len(d.lines))
	return d
}

// filesOf maps the paths that a check, the steps before it and its helpers are written in to their files.
func filesOf(check *fact.Check) (paths []string, files map[string]*syntax.File) {
	files = map[string]*syntax.File{}
	add := func(sites ...fact.Site) {
		for _, site := range sites {
			if site.File != nil && !slices.Contains(paths, site.Path()) {
				paths, files[site.Path()] = append(paths, site.Path()), site.File
			}
		}
	}
	add(fact.Site{File: check.Case.File.Syntax}, check.Site)
	for step := range check.Steps(fact.LongestHistory) {
		add(step.Site)
	}
	add(check.Case.File.Helpers...)
	return paths, files
}

// bestLine returns the edited line behind a check that best shows the wanted words, or else is most like another line.
func (e *explainer) bestLine(check, counterpart *fact.Check, wanted, like wordSet) editedLine {
	paths, files := filesOf(check)
	_, others := filesOf(counterpart)
	var best editedLine
	most := 0
	for _, path := range paths {
		other := others[path]
		if path == check.Case.File.Path {
			other = counterpart.Case.File.Syntax
		}
		if other == nil && !slices.Contains(e.Edited, path) {
			continue // Only one side goes through this helper, but none of its lines was edited.
		}
		file, own := files[path], check.Case.Site
		d := e.diffOf(file, other)
		for i, counts := range d.count([2]wordSet{wanted, like}) {
			line, score := &d.lines[i], 8*counts[0]
			if shared := counts[1]; score > 0 || 2*shared > len(line.words) {
				score += shared
			}
			if score > 0 && own.File == file && own.Node.Start <= line.offset && line.offset <= own.Node.End {
				score += 4
			}
			if score > most {
				best, most = *line, score
				best.site = fact.Site{File: file, Node: &syntax.Node{Start: line.offset, End: line.offset}}
			}
		}
	}
	return best
}

// firstDifference returns the smallest parts in which two terms first differ.
func firstDifference(then, now *term.Term) (*term.Term, *term.Term) {
	for then.Kind == now.Kind && then.Text == now.Text && len(then.Kids) == len(now.Kids) {
		i := 0
		for i < len(then.Kids) && term.Same(then.Kids[i], now.Kids[i]) {
			i++
		}
		if i == len(then.Kids) {
			break
		}
		then, now = then.Kids[i], now.Kids[i]
	}
	return then, now
}

func wordsIn(t *term.Term) wordSet {
	set := wordSet{}
	for part := range t.Parts() {
		if part.Kind != term.Op && part.Kind != term.Relation {
			set.add(part.Text).add(part.Path)
		}
	}
	return set
}

// ownWords gives the words of each term that the other lacks.
func ownWords(then, now *term.Term) (lost, gained wordSet) {
	lost, gained = wordsIn(then), wordsIn(now)
	if lost.countIn(gained) == max(len(lost), len(gained)) {
		// They differ in order or punctuation.
		return lost, gained
	}
	for word := range lost {
		if gained[word] {
			delete(lost, word)
			delete(gained, word)
		}
	}
	return lost, gained
}

// contrast replaces two quotes that read the same by the source of what differs between two terms.
func (e *explainer) contrast(f *finding, old, by *fact.Check, then, now *term.Term) {
	const longest = 400
	then, now = firstDifference(then, now)
	lost, gained := ownWords(then, now)
	after := e.bestLine(by, old, gained, nil)
	before := e.bestLine(old, by, lost, after.words)
	after = e.bestLine(by, old, gained, before.words)
	f.places = append(f.places, after.site)
	if cause := cmp.Or(after.site, before.site); before.text != after.text {
		// One edited line is one finding, however many checks it changes.
		f.about, f.via = cause, fact.Site{}
		if !by.Case.Site.Contains(after.site) {
			f.places = slices.Insert(f.places, 0, after.site)
		}
	}
	switch {
	case before.text != after.text:
		before, after := fromDifference(before.text, after.text)
		f.before, f.after = words.Clip(before, longest), words.Clip(after, longest)
	case isPlain(then) && isPlain(now) && then.String() != now.String():
		f.before, f.after = then.String(), now.String()
	default:
		f.after = ""
	}
}

// fromDifference cuts the start off two long texts that agree for most of a line.
func fromDifference(a, b string) (string, string) {
	const mostShared, context = 120, 40
	x, y := []rune(a), []rune(b)
	shared := 0
	for shared < min(len(x), len(y)) && x[shared] == y[shared] {
		shared++
	}
	if shared <= mostShared {
		return a, b
	}
	return "…" + string(x[shared-context:]), "…" + string(y[shared-context:])
}

// isPlain reports whether a term prints as it would be written, and briefly.
func isPlain(t *term.Term) bool {
	const longest = 60
	return (t.Has(term.Literal) || t.Kind == term.Name) && len(t.String()) <= longest
}

// nameAt names the test around a place where no case is known: the nearest call with a title and a function.
func nameAt(site fact.Site) (name string) {
	if site.IsZero() {
		return ""
	}
	syntax.Walk(site.File.Root, func(n *syntax.Node) bool {
		around := n.Start <= site.Node.Start && site.Node.End <= n.End
		if around && n.Kind == syntax.Call && len(n.List) > 1 && n.List[0] != nil && n.List[0].Kind == syntax.String &&
			slices.ContainsFunc(n.List, func(arg *syntax.Node) bool { return arg != nil && arg.Kind == syntax.Func }) {
			name = n.List[0].Text
		}
		return around
	})
	return name
}
