package project

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// usage is what some checks, and the steps before them, take from the code.
type usage struct {
	// names maps each name to the file or folder that it comes from, where the test shows that.
	names map[string]string
	// texts holds their strings, and keys those that name an argument or a field.
	texts, keys map[string]bool
	// arguments gives the most that each function is called with.
	arguments map[string]int
	// defaults holds the scripts whose default export is used, which may go by any name there.
	defaults map[string]bool
	seen     map[uint64]bool
	homes    *parallel.Memo[inFile, string]
}

// newUsage makes room for about so many terms.
func (c *Code) newUsage(terms int) usage {
	return usage{
		names: map[string]string{}, texts: map[string]bool{}, keys: map[string]bool{}, arguments: map[string]int{},
		defaults: map[string]bool{}, seen: make(map[uint64]bool, terms), homes: &c.homes,
	}
}

// usageOf looks at each check's claim and conditions, and at no more than the given number of steps before it.
func (c *Code) usageOf(mostSteps int, checks ...*fact.Check) usage {
	used := c.newUsage(4 * mostSteps)
	for _, check := range checks {
		used.add(check.Claim, check.Case.File)
		for _, g := range check.Given {
			used.add(g.Condition, check.Case.File)
		}
		for step := range check.Steps(mostSteps) {
			used.add(step.Term, check.Case.File)
		}
	}
	delete(used.names, "")
	return used
}

func (u usage) add(t *term.Term, test *fact.File) {
	if t.Kind == term.String {
		u.texts[t.Text] = true
	}
	if t.IsScalar() || u.seen[t.Hash] {
		return
	}
	u.seen[t.Hash] = true
	switch t.Kind {
	case term.Name:
		home := u.homes.Value(inFile{test.Path, t.Path}, func() string { return test.Home(t) })
		if strings.HasPrefix(t.Path, "/") && t.Path == t.Text {
			u.defaults[home] = true
		}
		for word := range strings.SplitSeq(t.Path, ".") {
			u.names[word] = cmp.Or(u.names[word], home)
		}
	case term.Member, term.Record:
		u.names[t.Text] = ""
	case term.Call:
		u.arguments[t.Callee()] = max(u.arguments[t.Callee()], len(t.Kids)-1)
	case term.Pair:
		u.keys[t.Kids[0].Text] = true
	}
	for _, kid := range t.Kids {
		u.add(kid, test)
	}
}

// Affects reports whether the change touches code that one of the checks can reach.
func (c *Code) Affects(checks ...*fact.Check) bool {
	if !c.changesCode() {
		return false
	}
	g := c.graphOf(checks[0].Case.File)
	return len(g.changed) > 0 && g.reaches(c.usageOf(fact.LongestHistory, checks...), 0, func(d *declaration) bool { return g.changed[d] })
}

// ChangesData reports whether a new expected text comes from data that the code ships, such as a
// translation or a template: a word of it stands on a changed line of such a file.
func (c *Code) ChangesData(check *fact.Check) bool {
	return c.shipsWordsOf(fact.AtomOf(check.Claim).Expected, check.Case.File)
}

func (c *Code) shipsWordsOf(expected *term.Term, test *fact.File) bool {
	if !c.isWhole {
		return false
	}
	used := c.newUsage(0)
	used.add(expected, test)
	for _, name := range c.paths {
		if len(used.texts) == 0 || !c.isShippedData(name, test) {
			continue
		}
		added := c.addedLines(name)
		for text := range used.texts {
			for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return !unicode.IsLetter(r) }) {
				if utf8.RuneCountInString(word) > 2 && words.Has(added, word) {
					return true
				}
			}
		}
	}
	return false
}

// isShippedData reports whether a file that is not code, prose or test data lies in a folder of code that a test can see.
func (c *Code) isShippedData(name string, test *fact.File) bool {
	isTestData := c.current.IsSupport(name) || slices.Contains(c.TestData, name) || slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(dir string) bool {
		return strings.HasPrefix(dir, ".") || strings.Contains(dir, "test") || strings.Contains(dir, "fixture") || strings.Contains(dir, "snap")
	})
	if language.Of(name) != language.None || isTestData || slices.Contains([]string{"", ".md", ".rst", ".txt", ".golden", ".snap"}, path.Ext(name)) {
		return false
	}
	return slices.ContainsFunc(c.visibleFrom(test), func(file string) bool { return strings.HasPrefix(name, path.Dir(file)+"/") })
}

// addedLines joins the lines of a file that are new, or that follow another line than they did.
func (c *Code) addedLines(name string) string {
	old, _ := c.old.Text(name)
	current, _ := c.current.Text(name)
	had, previous := map[[2]string]bool{}, ""
	for line := range strings.Lines(old) {
		had[[2]string{previous, line}], previous = true, line
	}
	var added strings.Builder
	previous = ""
	for line := range strings.Lines(current) {
		if !had[[2]string{previous, line}] {
			added.WriteString(line)
		}
		previous = line
	}
	return added.String()
}
