package excuse

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/memo"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// addedRows keeps a check whose test is as it was, but for the rows of its tables. A table is often
// counted, copied or searched too, and then one more row changes the terms of every check.
var addedRows = excuse{name: "added-rows", whole: func(c comparison) bool {
	old, by := c.Old, c.New
	if old.Case.Name != by.Case.Name || c.oldFile().Path != c.newFile().Path || by.Implied != old.Implied || c.matching.Taken(by) {
		return false
	}
	now := c.skeletonOf(c.newFile())
	if len(now.rows) == 0 {
		return false
	}
	then := c.skeletonOf(c.oldFile())
	if !now.addsRowsTo(then) || then.hash(old.Case.Site.Node) != now.hash(by.Case.Site.Node) {
		return false
	}
	for _, pair := range [][2]fact.Site{{old.Site, by.Site}, {old.Call, by.Call}, {old.Row, by.Row}} {
		if then.hash(pair[0].Node) != now.hash(pair[1].Node) {
			return false
		}
	}
	a, b := fact.AtomOf(old.Claim), fact.AtomOf(by.Claim)
	// The table may also be what is expected, or a list of the values that are allowed.
	isRepinned := term.Same(a.Subject, b.Subject) && !term.Same(a.Expected, b.Expected) && a.Expected.Kind != term.Number
	return !isRepinned && (!now.hasPlainRows || !old.Row.IsZero() || a.Expected.Kind == term.Number && !old.Claim.Is(term.OpOr) || term.Same(old.Claim, by.Claim))
}}

// skeleton is a test file and its helpers, with the rows of their tables and the tests themselves left out.
type skeleton struct {
	// rows counts the rows by their hash, and outer the statements at the top of each file.
	rows, outer map[uint64]int
	// declarations marks those of the outer statements that do nothing until they are used.
	declarations map[uint64]bool
	// hasPlainRows is set if a row is a single value.
	hasPlainRows bool
	omitted      map[*syntax.Node]bool
	hashes       memo.Map[*syntax.Node, uint64]
	// grew holds the answer of addsRowsTo.
	grew *bool
}

func (s *Set) skeletonOf(file *fact.File) *skeleton {
	return s.skeletons.Get(file, func() *skeleton { return newSkeleton(file) })
}

func newSkeleton(file *fact.File) *skeleton {
	k := &skeleton{rows: map[uint64]int{}, outer: map[uint64]int{}, declarations: map[uint64]bool{}, omitted: map[*syntax.Node]bool{}}
	isRow := map[*syntax.Node]bool{}
	for _, check := range file.Checks {
		isRow[check.Row.Node], k.omitted[check.Case.Site.Node] = check.Row.Node != nil, check.Case.Helper == "" && check.Case.Name != ""
	}
	roots := []*syntax.Node{file.Syntax.Root}
	for _, helper := range file.Helpers {
		roots = append(roots, helper.Node)
	}
	var rows []*syntax.Node
	for _, root := range roots {
		syntax.Walk(root, func(n *syntax.Node) bool {
			if (n.Kind == syntax.List || n.Kind == syntax.Map) && slices.ContainsFunc(n.List, func(item *syntax.Node) bool { return item != nil && (isRow[item] || isRow[item.Y]) }) {
				rows = append(rows, n.List...)
			}
			return true
		})
	}
	for _, row := range rows {
		k.omitted[row] = true
	}
	for _, row := range rows {
		k.rows[k.hash(row)]++
	}
	for _, root := range roots {
		for _, n := range root.List {
			if n != nil && !k.omitted[n] {
				k.outer[k.hash(n)]++
				k.declarations[k.hash(n)] = isInert(n)
			}
		}
	}
	return k
}

// isInert reports whether a statement only declares something.
func isInert(n *syntax.Node) bool {
	isConstant := n.Kind == syntax.Assign && n.X != nil && n.X.Kind == syntax.Name && n.Has(syntax.Declare) && (n.Y == nil || n.Y.Kind != syntax.Call)
	isHelper := n.Kind == syntax.Func && len(n.Notes) == 0 && n.X == nil && n.Text != "init" && n.Text != "TestMain" && !strings.HasPrefix(strings.ToLower(n.Text), "setup")
	return n.Kind == syntax.Import || isConstant || isHelper
}

// addsRowsTo reports whether a file has a row that its old version lacks, and is otherwise the same or declares more.
func (k *skeleton) addsRowsTo(old *skeleton) bool {
	if k.grew != nil {
		return *k.grew
	}
	grew := false
	k.grew = &grew
	for hash, count := range old.outer {
		if k.outer[hash] < count {
			return false
		}
	}
	for hash, count := range k.outer {
		if old.outer[hash] < count && !k.declarations[hash] {
			return false
		}
	}
	for row, isOmitted := range k.omitted {
		if hash := k.hash(row); isOmitted && k.rows[hash] > old.rows[hash] {
			grew = true
			k.hasPlainRows = k.hasPlainRows || len(row.List) == 0 && row.Kind != syntax.Pair
		}
	}
	return grew
}

// hash covers a node and all below it that is not omitted.
func (k *skeleton) hash(n *syntax.Node) uint64 {
	return k.hashes.Get(n, func() uint64 { return k.hashAnew(n) })
}

func (k *skeleton) hashAnew(n *syntax.Node) uint64 {
	if n == nil {
		return 0
	}
	hash := term.Mix(uint64(n.Kind)<<16|uint64(n.Flags), term.HashText(n.Text))
	for _, parts := range [...][]*syntax.Node{{n.X, n.Y, n.Body, n.Else}, n.List, n.Notes} {
		for _, part := range parts {
			if part == nil || !k.omitted[part] {
				hash = term.Mix(hash, k.hashAnew(part))
			}
		}
	}
	return hash
}
