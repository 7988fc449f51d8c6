package rules

import (
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// layout finds the nodes of a file by their shape, whatever their spacing and comments.
type layout struct {
	shapes map[*syntax.Node]uint64
	nodes  map[uint64][]*syntax.Node
	// ran holds the places at which the file's tests make checks.
	ran map[*syntax.Node]bool
}

func newLayout() *layout {
	return &layout{shapes: map[*syntax.Node]uint64{}, nodes: map[uint64][]*syntax.Node{}}
}

func (e *explainer) layoutOf(file *syntax.File) *layout {
	l := e.layouts[file]
	if l == nil {
		l = newLayout()
		l.add(file.Root)
		e.layouts[file] = l
	}
	return l
}

func (l *layout) add(n *syntax.Node) uint64 {
	if n == nil {
		return 0
	}
	if shape, ok := l.shapes[n]; ok {
		return shape
	}
	shape := term.Mix(uint64(n.Kind), term.HashText(n.Text))
	for _, part := range [...]*syntax.Node{n.X, n.Y, n.Body, n.Else} {
		shape = term.Mix(shape, l.add(part))
	}
	for _, part := range n.List {
		shape = term.Mix(shape, l.add(part))
	}
	for _, note := range n.Notes {
		l.add(note)
	}
	l.shapes[n], l.nodes[shape] = shape, append(l.nodes[shape], n)
	return shape
}

func (e *explainer) shape(site fact.Site) uint64 {
	if site.IsZero() {
		return 0
	}
	return e.shaped.add(site.Node)
}

// copies returns the places in the new version of a file that read as an old place does.
func (e *explainer) copies(old fact.Site, n *syntax.Node) (*fact.File, []*syntax.Node) {
	file := e.newFiles[old.Path]
	if file == nil || n == nil {
		return nil, nil
	}
	return file, e.layoutOf(file.Syntax).nodes[e.layoutOf(old.File).shapes[n]]
}

// unused returns a place that reads as an old one did, and at which no check is made any more.
func (e *explainer) unused(old fact.Site) fact.Site {
	file, nodes := e.copies(old, old.Node)
	if len(nodes) == 0 || len(nodes) < len(e.layoutOf(old.File).nodes[e.shape(old)]) {
		return fact.Site{}
	}
	l := e.layoutOf(file.Syntax)
	if l.ran == nil {
		l.ran = map[*syntax.Node]bool{}
		for _, check := range file.Checks {
			if check.Case.Helper == "" {
				l.ran[check.Site.Node], l.ran[check.Call.Node] = true, true
			}
		}
	}
	const farthest = 200
	for _, n := range nodes[:min(len(nodes), farthest)] {
		if !l.ran[n] {
			return fact.Site{Path: file.Path, File: file.Syntax, Node: n}
		}
	}
	return fact.Site{}
}
