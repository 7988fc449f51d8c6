package testindex

import (
	"slices"
)

// Change is a test that the other version does not hold whole. What the other version adds to it, as
// rows, subtests or statements at its end, does not count.
type Change struct {
	Test
	// Cases lists the rows, subtests and specs that differ. It is nil where all of the test does.
	Cases []Case
	// Rewritten is set where the test's own function differs, and not just something that it uses.
	Rewritten bool
	// Files lists the test files that hold the difference.
	Files []string
}

// Case is a part of a test that the runner may have a name for.
type Case struct {
	// path leads from the outermost case to this one.
	path []*piece
	// Rewritten is set on a suite method or spec whose own code differs.
	Rewritten bool
}

// comparison holds the pieces of one version that the other lacks, and in which of its files.
type comparison struct {
	*Index
	edited map[*piece][]string
	// redefined holds the names that the other version has more declarations for.
	redefined map[string][]string
}

// ChangedFrom lists the tests that other does not hold whole, themselves or through what they use.
// A test that was only renamed or moved is not among them.
func (x *Index) ChangedFrom(other *Index) []Change {
	c := comparison{Index: x, edited: map[*piece][]string{}, redefined: map[string][]string{}}
	for _, extra := range c.pair(x.declarations, other.declarations, func(a, b *piece) bool { return a.key == b.key }) {
		// A dot import can only add names to its file, unless it takes the place of another there.
		if extra.rebinds && (!extra.isDotImport || x.losesDotImport(extra.file, other)) {
			for _, name := range extra.names {
				c.redefined[name] = append(c.redefined[name], extra.file)
			}
		}
	}
	var changes []Change
	for _, test := range x.Tests {
		change := Change{Test: test, Rewritten: c.edited[test.code] != nil}
		if c.examine(&change, test.code, nil) {
			change.Cases = nil
		}
		if slices.Sort(change.Files); len(change.Files) > 0 {
			change.Files = slices.Compact(change.Files)
			changes = append(changes, change)
		}
	}
	return changes
}

func (x *Index) losesDotImport(file string, other *Index) bool {
	return slices.ContainsFunc(x.byName[everyTest], func(mine *piece) bool {
		return mine.isDotImport && mine.file == file &&
			!slices.ContainsFunc(other.byName[everyTest], func(theirs *piece) bool { return theirs.sum == mine.sum && theirs.file == file })
	})
}

// pair finds the other version of each piece, by content or else by kinship, and returns those that are left over.
func (c comparison) pair(mine, theirs []*piece, akin func(a, b *piece) bool) (extra []*piece) {
	type identity struct {
		sum   [32]byte
		place int
	}
	have, want := map[identity]bool{}, map[identity]bool{}
	for _, p := range theirs {
		have[identity{p.sum, p.place}] = true
	}
	for _, p := range mine {
		want[identity{p.sum, p.place}] = true
	}
	extra = slices.DeleteFunc(slices.Clone(theirs), func(p *piece) bool { return want[identity{p.sum, p.place}] })
	for _, p := range mine {
		if have[identity{p.sum, p.place}] {
			continue
		}
		c.edited[p] = []string{p.file}
		if at := slices.IndexFunc(extra, func(other *piece) bool { return akin(p, other) }); at >= 0 {
			if c.edited[p] = append(c.edited[p], extra[at].file); c.isHeldBy(p, extra[at]) {
				delete(c.edited, p)
			}
			extra = slices.Delete(extra, at, at+1)
		}
	}
	return extra
}

// isHeldBy compares the shells of two versions of a piece, and goes on to their cases.
func (c comparison) isHeldBy(mine, theirs *piece) bool {
	shell := theirs.shell
	if mine.extensible && len(shell) > len(mine.shell) {
		shell = shell[:len(mine.shell)]
	}
	if !slices.Equal(mine.shell, shell) || !keepsChains(mine.cases, theirs.cases) {
		return false
	}
	c.pair(mine.cases, theirs.cases, func(a, b *piece) bool {
		return a.role != row && a.role == b.role && a.place == b.place && slices.Equal(a.labels, b.labels)
	})
	return true
}

// keepsChains reports whether the cases that may lean on each other are all there, with nothing put before them.
func keepsChains(mine, theirs []*piece) bool {
	chains := func(cases []*piece) map[int][]*piece {
		found := map[int][]*piece{}
		for _, p := range cases {
			if chain := map[bool]int{true: p.place, false: -1}[p.role == row]; p.chained {
				found[chain] = append(found[chain], p)
			}
		}
		return found
	}
	kept := chains(theirs)
	for at, chain := range chains(mine) {
		if len(kept[at]) < len(chain) || !slices.EqualFunc(chain, kept[at][:len(chain)], func(a, b *piece) bool { return a.sum == b.sum }) {
			return false
		}
	}
	return true
}

// examine reports whether a test or case differs as a whole. If it does not, the cases in it that do
// are added to the change. It goes by names alone, so it may find too much but never too little.
func (c comparison) examine(change *Change, root *piece, path []*piece) (differs bool) {
	var cases []*piece
	seen := map[*piece]bool{}
	var visit func(*piece)
	follow := func(name string) {
		change.Files, differs = append(change.Files, c.redefined[name]...), differs || c.redefined[name] != nil
		for _, used := range c.byName[name] {
			switch {
			case used.role == declaration || slices.Contains(used.labels, name):
				visit(used)
			case path == nil && !seen[used]:
				seen[used], cases = true, append(cases, used)
			}
		}
	}
	visit = func(p *piece) {
		if seen[p] {
			return
		}
		seen[p], change.Files, differs = true, append(change.Files, c.edited[p]...), differs || c.edited[p] != nil
		for _, name := range p.mentions {
			follow(name)
		}
		for _, inner := range p.cases {
			if inner.chained {
				visit(inner)
			} else {
				cases = append(cases, inner)
			}
		}
	}
	if visit(root); path == nil {
		follow(everyTest)
	}
	for _, inner := range cases {
		if way := append(slices.Clip(path), inner); !differs && !slices.Contains(path, inner) && c.examine(change, inner, way) {
			change.Cases = append(change.Cases, Case{way, c.edited[inner] != nil && (inner.role == suiteMethod || inner.role == spec)})
		}
	}
	return differs
}
