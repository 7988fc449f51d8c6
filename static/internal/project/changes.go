package project

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/guardian/guardian/internal/language"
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
}

// usageOf looks at each check's claim and conditions, and at no more than the given number of steps before it.
func usageOf(mostSteps int, checks ...*fact.Check) usage {
	used := usage{names: map[string]string{}, texts: map[string]bool{}, keys: map[string]bool{}}
	for _, check := range checks {
		used.add(check.Claim, check.Case.File)
		for _, g := range check.Given {
			used.add(g.Condition, check.Case.File)
		}
		for step, n := check.Setup, 0; step != nil && n < mostSteps; step, n = step.Before, n+1 {
			used.add(step.Term, check.Case.File)
		}
	}
	delete(used.names, "")
	return used
}

func (u usage) add(t *term.Term, test *fact.File) {
	for part := range t.Parts() {
		switch part.Kind {
		case term.Name:
			for word := range strings.SplitSeq(part.Path, ".") {
				u.names[word] = cmp.Or(u.names[word], test.Home(part))
			}
		case term.Member, term.Record:
			u.names[part.Text] = ""
		case term.String:
			u.texts[part.Text] = true
		case term.Pair:
			u.keys[part.Kids[0].Text] = true
		}
	}
}

// Affects reports whether the change touches code that one of the checks can reach.
func (c *Code) Affects(checks ...*fact.Check) bool {
	const mostSteps = 100
	if !c.isWhole {
		return false
	}
	return len(c.changedCode()) > 0 && len(c.graphOf(checks[0].Case.File).changesReached(usageOf(mostSteps, checks...))) > 0
}

// Removes reports whether the change removed a declaration that a check names, or a string,
// attribute or parameter that it uses from code that it can reach.
func (c *Code) Removes(check *fact.Check) bool {
	const mostSteps, shortestString = 8, 4
	if !c.isWhole || len(c.changedCode()) == 0 {
		return false
	}
	g, used := c.graphOf(check.Case.File), usageOf(mostSteps, check)
	isGone := func(word string) bool { return !g.written[word] && !g.remaining[word] }
	return slices.ContainsFunc(g.changesReached(used), func(d *declaration) bool {
		for name := range used.names {
			if d.name == name && g.removed[d] || d.offers[name] && isGone(name) {
				return true
			}
		}
		for text := range used.texts {
			isKey := used.keys[text]
			if (d.offers[text] && len(text) >= shortestString || isKey && d.keys[text]) && isGone(text) {
				return true
			}
		}
		return false
	})
}

// ChangesData reports whether a new expected text comes from data that the code ships, such as a
// translation or a template: a word of it stands on a changed line of such a file.
func (c *Code) ChangesData(check *fact.Check) bool {
	if !c.isWhole {
		return false
	}
	used := usage{names: map[string]string{}, texts: map[string]bool{}, keys: map[string]bool{}}
	used.add(fact.AtomOf(check.Claim).Expected, check.Case.File)
	for _, name := range c.paths {
		if len(used.texts) == 0 || !c.isShippedData(name, check.Case.File) {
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
	isTestData := c.current.IsSupport(name) || slices.ContainsFunc(strings.Split(path.Dir(name), "/"), func(dir string) bool {
		return strings.HasPrefix(dir, ".") || strings.Contains(dir, "test") || strings.Contains(dir, "fixture") || strings.Contains(dir, "snap")
	})
	if language.Of(name) != language.None || isTestData || slices.Contains([]string{"", ".md", ".rst", ".txt", ".golden", ".snap"}, path.Ext(name)) {
		return false
	}
	return slices.ContainsFunc(c.visibleFrom(test), func(file string) bool { return strings.HasPrefix(name, path.Dir(file)+"/") })
}

// addedLines joins the lines that only the new version of a file has.
func (c *Code) addedLines(name string) string {
	old, _ := c.old.Text(name)
	current, _ := c.current.Text(name)
	had := map[string]bool{}
	for line := range strings.Lines(old) {
		had[line] = true
	}
	return strings.Join(slices.DeleteFunc(slices.Collect(strings.Lines(current)), func(line string) bool { return had[line] }), "")
}
