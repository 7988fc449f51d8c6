package rules

import (
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
)

type kindInFile struct {
	file *syntax.File
	kind syntax.Kind
}

// nodesLike lists the nodes of a file that read as one does.
func (e *explainer) nodesLike(node *syntax.Node, file *syntax.File) []*syntax.Node {
	key := kindInFile{file, node.Kind}
	if e.byShape[key] == nil {
		index := map[uint64][]*syntax.Node{}
		syntax.Walk(file.Root, func(n *syntax.Node) bool {
			if n.Kind == node.Kind {
				index[n.Shape()] = append(index[n.Shape()], n)
			}
			return true
		})
		e.byShape[key] = index
	}
	return e.byShape[key][node.Shape()]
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
	if e.checkedAt[file] == nil {
		places := map[*syntax.Node]bool{}
		for _, check := range file.Checks {
			if check.Case.Helper == "" {
				places[check.Site.Node], places[check.Call.Node] = true, true
			}
		}
		e.checkedAt[file] = places
	}
	const farthest = 200
	for _, n := range nodes[:min(len(nodes), farthest)] {
		if !e.checkedAt[file][n] {
			return fact.Site{File: file.Syntax, Node: n}
		}
	}
	return fact.Site{}
}
