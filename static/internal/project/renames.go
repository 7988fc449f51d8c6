package project

import (
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
)

// Renames reports whether the change replaces a declaration that a test can reach by one of the
// same kind and owner under a new name.
func (c *Code) Renames(test *fact.File, then, now string) bool {
	for _, file := range c.changedDeclaring()[then] {
		old, current := c.outline(c.old, file), c.outline(c.current, file)
		for _, d := range old {
			named := func(name string) func(*declaration) bool {
				return func(other *declaration) bool {
					return other.name == name && other.owner == d.owner && other.kind == d.kind
				}
			}
			if d.name == then && d.kind != syntax.Import && !slices.ContainsFunc(current, named(then)) &&
				slices.ContainsFunc(current, named(now)) && !slices.ContainsFunc(old, named(now)) &&
				sameFamily(file, test.Path) && c.leadsTo(test, file) {
				return true
			}
		}
	}
	return false
}

// listChangedDeclaring gives, for each name, the changed files that declared it.
func (c *Code) listChangedDeclaring() map[string][]string {
	files := map[string][]string{}
	for _, file := range c.changedCode() {
		for _, d := range c.outline(c.old, file) {
			files[d.name] = slices.Compact(append(files[d.name], file))
		}
	}
	return files
}

// Deletes reports whether the change deletes, and does not just rename, a declaration that one of
// the checks names and can reach.
func (c *Code) Deletes(checks ...*fact.Check) bool {
	const mostSteps = 8
	if !c.changesCode() {
		return false
	}
	g, used := c.graphOf(checks[0].Case.File), c.usageOf(mostSteps, checks...)
	var deleted []*declaration
	for name := range used.names {
		for _, d := range g.lost[loss{kind: lostName, word: name}] {
			if d.name == name && !c.isRenamed(d) {
				deleted = append(deleted, d)
			}
		}
	}
	return len(deleted) > 0 && g.reachesAny(used, deleted) || c.deletesUnnamed(g, used)
}

// isRenamed reports whether an old declaration's file has gained one that differs only in its name.
func (c *Code) isRenamed(d *declaration) bool {
	return slices.ContainsFunc(c.outline(c.current, d.file), func(twin *declaration) bool {
		return twin.namelessHash == d.namelessHash && twin.owner == d.owner &&
			!slices.ContainsFunc(c.outline(c.old, d.file), func(old *declaration) bool { return old.name == twin.name && old.owner == twin.owner })
	})
}

// RequiresMore reports whether the change gives a function one more argument that it cannot do without.
func (c *Code) RequiresMore(test *fact.File, name string) bool {
	if len(c.changedCode()) == 0 {
		return false
	}
	old, current := slices.Concat(c.signaturesIn(c.old, test, name)...), slices.Concat(c.signaturesIn(c.current, test, name)...)
	return len(old) > 0 && len(current) > 0 && fewestRequired(current) == fewestRequired(old)+1
}

func fewestRequired(overloads []Signature) int {
	count := 0
	for !slices.ContainsFunc(overloads, func(s Signature) bool { return s.Takes(count) }) {
		count++
	}
	return count
}
