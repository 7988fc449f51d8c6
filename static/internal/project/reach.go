package project

import (
	"maps"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// graph holds the declarations, old and new, that the tests of one file can get to. Which of them
// a check runs is estimated by name, since nothing here knows types.
type graph struct {
	all             []*declaration
	byName, byOwner map[string][]*declaration
	// outside holds, by name, the changed declarations of files that the tests do not import.
	outside map[string][]*declaration
	// changed holds those that only one side has.
	changed map[*declaration]bool
	// lost gives the old declarations that had something which the code no longer has.
	lost    map[loss][]*declaration
	answers parallel.Memo[uint64, bool]
}

// mostParsed bounds the files of one graph. Past it, a check is taken to reach all that its file does.
const mostParsed = 1000

// graphOf returns the graph for a test file. Files that see the same code share one.
func (c *Code) graphOf(test *fact.File) *graph {
	return c.graphs.Value(test.Path, func() *graph {
		files := c.visibleFrom(test)
		return c.graphsOf.Value(strings.Join(files, "\x00"), func() *graph { return c.newGraph(test, files) })
	})
}

// Prepare reads the code that some checks can reach, ahead of the questions about them.
func (c *Code) Prepare(checks []*fact.Check) {
	if c.changesCode() {
		for _, check := range checks {
			c.graphOf(check.Case.File)
		}
	}
}

func (c *Code) newGraph(test *fact.File, files []string) *graph {
	g := &graph{
		byName: map[string][]*declaration{}, byOwner: map[string][]*declaration{}, outside: map[string][]*declaration{}, lost: map[loss][]*declaration{},
		changed: map[*declaration]bool{},
	}
	var old, current []*declaration
	for _, file := range c.changedCode() {
		if slices.Contains(files, file) {
			old, current = append(old, c.outline(c.old, file)...), append(current, c.outline(c.current, file)...)
		} else if sameFamily(file, test.Path) && test.Syntax.Language != language.Go {
			// A plug-in, or an object that a fixture provides, may come from a file that nothing imports.
			for _, d := range differing(c.outline(c.old, file), c.outline(c.current, file)) {
				g.outside[d.name], g.outside[d.owner] = append(g.outside[d.name], d), append(g.outside[d.owner], d)
				g.changed[d] = true
			}
		}
	}
	if len(old)+len(current)+len(g.outside) == 0 {
		return g
	}
	for _, d := range differing(old, current) {
		g.changed[d] = true
	}
	edited := len(current)
	for _, file := range files {
		if len(files) <= mostParsed && !slices.Contains(c.changedCode(), file) {
			current = append(current, c.outline(c.current, file)...)
		}
	}
	g.noteLosses(old, current[:edited], current[edited:])
	g.all = slices.Concat(old, current)
	for _, d := range g.all {
		if len(files) <= mostParsed {
			g.byName[d.name], g.byOwner[d.owner] = append(g.byName[d.name], d), append(g.byOwner[d.owner], d)
		}
	}
	return g
}

// differing lists the declarations that only one side has as they are. An import that comes or
// goes changes nothing by itself.
func differing(old, current []*declaration) []*declaration {
	type version struct {
		owner string
		hash  uint64
	}
	sides, imports := map[version]int{}, map[[2]string]int{}
	for side, declarations := range [][]*declaration{old, current} {
		for _, d := range declarations {
			sides[version{d.owner, d.hash}] |= 1 << side
			imports[[2]string{d.file, d.name}] |= 1 << side
		}
	}
	const both = 3
	return slices.DeleteFunc(slices.Concat(old, current), func(d *declaration) bool {
		return sides[version{d.owner, d.hash}] == both || d.kind == syntax.Import && imports[[2]string{d.file, d.name}] != both
	})
}

func (g *graph) reachesAny(used usage, wanted []*declaration) bool {
	var key uint64
	for _, d := range wanted {
		key += term.Mix(d.hash, term.HashText(d.file+d.owner))
	}
	return g.reaches(used, key, func(d *declaration) bool { return slices.Contains(wanted, d) })
}

// reaches reports whether a check may run a declaration that is wanted. The key must tell those from any others,
// for many checks use the same names and the answer is kept.
func (g *graph) reaches(used usage, key uint64, wanted func(*declaration) bool) bool {
	for name, home := range used.names {
		if len(g.byName[name])+len(g.outside[name]) > 0 {
			key += term.Mix(term.HashText(name), term.HashText(home))
		}
	}
	for file := range used.defaults {
		key += term.HashText(file)
	}
	return g.answers.Value(key, func() bool { return g.search(used, wanted) })
}

// search follows the names. A check that names nothing of the code calls it in a way that cannot
// be followed, as by starting a process, and may run any of it.
func (g *graph) search(used usage, wanted func(*declaration) bool) bool {
	w := walk{graph: g, seen: map[*declaration]bool{}, named: map[string]bool{}}
	for _, name := range slices.Sorted(maps.Keys(used.names)) {
		if slices.ContainsFunc(g.byName[name], func(d *declaration) bool { return d.kind != syntax.Import }) {
			w.mention(name, used.names[name])
		} else if slices.ContainsFunc(g.outside[name], wanted) {
			return true
		}
	}
	if len(w.named) == 0 {
		return slices.ContainsFunc(g.all, wanted)
	}
	if slices.ContainsFunc(w.reached, wanted) {
		return true
	}
	for _, d := range g.byOwner[""] {
		if d.isImplicit || used.defaults[d.file] {
			if w.add(d); d.name != "" {
				w.mention(d.name, d.file)
			}
		}
	}
	return w.finds(wanted)
}

// walk follows names from declaration to declaration.
type walk struct {
	*graph
	reached []*declaration
	seen    map[*declaration]bool
	// named holds the names that were mentioned, and waiting those of them that only methods of classes not yet reached have.
	named   map[string]bool
	waiting []string
}

func (w *walk) add(declarations ...*declaration) {
	for _, d := range declarations {
		if !w.seen[d] {
			w.seen[d], w.reached = true, append(w.reached, d)
		}
	}
}

// mention reaches the declarations of a name: those in the given file or folder, if it has any.
func (w *walk) mention(name, place string) {
	isThere := func(d *declaration) bool { return d.owner == "" && (d.file == place || d.dir == place) }
	isLocal := place != "" && slices.ContainsFunc(w.byName[name], isThere)
	isFirst := !w.named[name]
	if w.named[name] = true; isFirst {
		w.waiting = append(w.waiting, name)
		for _, member := range w.byOwner[name] {
			if member.isImplicit || w.named[member.name] {
				w.add(member)
			}
		}
	}
	for _, d := range w.byName[name] {
		if isThere(d) || !isLocal && (d.owner == "" || w.named[d.owner]) {
			w.add(d)
		}
	}
}

func (w *walk) finds(wanted func(*declaration) bool) bool {
	mentioned := map[[2]string]bool{}
	mention := func(name, place string) {
		if key := [2]string{name, place}; name != "" && !mentioned[key] {
			mentioned[key] = true
			w.mention(name, place)
		}
	}
	for next, asked := 0, 0; next < len(w.reached) || len(w.waiting) > 0; {
		// To ask is cheap beside following a declaration's names, so it runs ahead.
		if slices.ContainsFunc(w.reached[asked:], wanted) {
			return true
		}
		if asked = len(w.reached); next == len(w.reached) {
			w.guessOwners()
			continue
		}
		d := w.reached[next]
		next++
		for name := range d.names {
			mention(name, scopeOf(d))
		}
		for name := range d.members {
			mention(name, "")
		}
		if d.kind == syntax.Import {
			// What it imports is declared elsewhere, mostly by the same name.
			mention(d.name, "")
		}
	}
	return false
}

// guessOwners takes every method of a name that was mentioned, where no class that has one was.
func (w *walk) guessOwners() {
	var guessed []*declaration
	for _, name := range w.waiting {
		if !slices.ContainsFunc(w.byName[name], func(d *declaration) bool { return w.seen[d] }) {
			guessed = append(guessed, w.byName[name]...)
		}
	}
	w.waiting = nil
	w.add(guessed...)
}

// scopeOf is the file or folder in which a declaration's bare names are looked up first, or empty.
func scopeOf(d *declaration) string {
	switch language.Family(d.file) {
	case language.Go:
		return d.dir
	case language.Python, language.JavaScript:
		return d.file
	}
	return ""
}
