package rules

import (
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
)

type kindInFile struct {
	file *syntax.File
	kind syntax.Kind
}

// nodesLike lists the nodes of a file that read as one does.
func (e *explainer) nodesLike(node *syntax.Node, file *syntax.File) []*syntax.Node {
	return e.byShape.Get(kindInFile{file, node.Kind}, func() map[uint64][]*syntax.Node {
		index := map[uint64][]*syntax.Node{}
		syntax.Walk(file.Root, func(n *syntax.Node) bool {
			if n.Kind == node.Kind {
				index[n.Shape()] = append(index[n.Shape()], n)
			}
			return true
		})
		return index
	})[node.Shape()]
}

// copies lists the places in the new version of a file that read as an old place does.
func (e *explainer) copies(old fact.Site) []*syntax.Node {
	file := e.newFiles[old.Path()]
	if file == nil || old.IsZero() {
		return nil
	}
	return e.nodesLike(old.Node, file.Syntax)
}

// unused returns a place that reads as an old one did, and at which no check is made any more.
func (e *explainer) unused(old fact.Site) fact.Site {
	nodes := e.copies(old)
	if len(nodes) == 0 || len(nodes) < len(e.nodesLike(old.Node, old.File)) {
		return fact.Site{}
	}
	file := e.newFiles[old.Path()]
	isChecked := e.checkedAt.Get(file, func() map[*syntax.Node]bool {
		places := map[*syntax.Node]bool{}
		for _, check := range file.Checks {
			if check.Case.Helper == "" {
				places[check.Site.Node], places[check.Call.Node] = true, true
			}
		}
		return places
	})
	const farthest = 200
	for _, n := range lists.First(nodes, farthest) {
		if !isChecked[n] {
			return fact.Site{File: file.Syntax, Node: n}
		}
	}
	return fact.Site{}
}
