package project

import (
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/wordlist"
)

// loss is something that a change took out of the code.
type loss struct {
	kind lossKind
	word string
	// count is the number of arguments that a function no longer takes.
	count int
}

type lossKind uint8

const (
	lostName     lossKind = iota // a declaration or an attribute
	lostText                     // a string
	lostKey                      // a parameter or option, which is passed by name
	lostArgument                 // a parameter, which is passed by position
)

// noteLosses compares the old declarations of the changed files with their new ones, and with those of the other files.
func (g *graph) noteLosses(old, current, others []*declaration) {
	const anyNumber = math.MaxInt
	count, takes, isWritten := map[string]int{}, map[string]int{}, map[string]bool{}
	for i, d := range slices.Concat(current, others) {
		if i < len(current) {
			for _, set := range []map[string]bool{d.names, d.members, d.keys} {
				maps.Copy(isWritten, set)
			}
		}
		if d.kind == syntax.Import {
			continue
		}
		if isWritten[d.name], takes[d.name] = true, max(takes[d.name], d.parameters); d.kind != syntax.Func || d.parameters < 0 {
			takes[d.name] = anyNumber
		}
		if i < len(current) {
			count[d.name]++
		}
	}
	old = lists.Without(old, func(d *declaration) bool { return d.kind == syntax.Import })
	for _, d := range old {
		count[d.name]--
	}
	for _, d := range old {
		if !g.changed[d] {
			continue
		}
		note := func(l loss) { g.lost[l] = append(g.lost[l], d) }
		if count[d.name] < 0 {
			note(loss{kind: lostName, word: d.name})
		}
		for n := d.parameters; n > takes[d.name]; n-- {
			note(loss{lostArgument, d.name, n})
		}
		for word := range d.offers {
			if !isWritten[word] {
				note(loss{kind: lostName, word: word})
				note(loss{kind: lostText, word: word})
				note(loss{kind: lostKey, word: word})
			}
		}
		for word := range d.keys {
			if !isWritten[word] {
				note(loss{kind: lostKey, word: word})
			}
		}
	}
}

// Removes reports whether the change removed a declaration that a check names, or a string,
// attribute or parameter that it uses, from code that it can reach.
func (c *Code) Removes(check *fact.Check) bool {
	return c.changesCode() && c.removes.Value(checkInFile{check.Case.File, check.Key()}, func() bool { return c.losesWordOf(check) })
}

// checkInFile is the same for the copies that each test makes of a fixture's check.
type checkInFile struct {
	file *fact.File
	key  uint64
}

func (c *Code) losesWordOf(check *fact.Check) bool {
	const mostSteps, shortestString = 8, 4
	g, used := c.graphOf(check.Case.File), c.usageOf(mostSteps, check)
	var lost []*declaration
	for name := range used.names {
		lost = slices.Concat(lost, g.lost[loss{kind: lostName, word: name}], g.lost[loss{lostArgument, name, used.arguments[name]}])
	}
	for text := range used.texts {
		if used.keys[text] {
			lost = append(lost, g.lost[loss{kind: lostKey, word: text}]...)
		} else if len(text) >= shortestString {
			lost = append(lost, g.lost[loss{kind: lostText, word: text}]...)
		}
	}
	return len(lost) > 0 && g.reachesAny(used, lost) || c.deletesUnnamed(g, used)
}

var defaultExport = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^(?:export default|module\.exports =) (?:async )?(?:function\b\*?|class\b)? *([\w$]*)`)
})

// deletesUnnamed reports whether the change deletes what checks use under no name of its own: a script's
// default export, or a function that is looked up by a text. One plain word in a text may be there by chance.
func (c *Code) deletesUnnamed(g *graph, used usage) bool {
	isDeleted := func(name string, isMeant func(*declaration) bool) bool {
		return slices.ContainsFunc(g.lost[loss{kind: lostName, word: name}], func(d *declaration) bool { return d.name == name && isMeant(d) && !c.isRenamed(d) })
	}
	for file := range used.defaults {
		old, _ := c.old.Text(file) // What cannot be read exports nothing.
		current, _ := c.current.Text(file)
		if found := defaultExport().FindStringSubmatch(old); found != nil && !defaultExport().MatchString(current) &&
			isDeleted(found[1], func(d *declaration) bool { return d.file == file && (d.name != "" || current == "") }) {
			return true
		}
	}
	for text := range used.texts {
		for name := range wordlist.Names(text) {
			if isDeleted(name, func(d *declaration) bool {
				return d.kind == syntax.Func && strings.ContainsAny(strings.Trim(wordlist.Spaced(name), "_"), "_ ") && !c.changeMentions(c.current, name)
			}) {
				return true
			}
		}
	}
	return false
}
