package treesitter

import (
	"iter"
	"strconv"
	"strings"
)

// node is a node of a grammar's own tree.
type node struct {
	kind, field string
	start, end  int
	first, next *node
	// previous is the sibling before.
	previous *node
	// named is false for keywords, punctuation and comments.
	named bool
	// recovered marks an error region that is translated, or a node whose error regions all are.
	recovered bool
}

// children yields every child, also of a nil node.
func (n *node) children() iter.Seq[*node] {
	return func(yield func(*node) bool) {
		if n == nil {
			return
		}
		for child := n.first; child != nil; child = child.next {
			if !yield(child) {
				return
			}
		}
	}
}

// find returns the first node that a selector leads to, or nil. A selector is a choice of
// paths, "a/b|c", tried in order. The steps of a path are:
//
//	name:     a child in that field
//	block     a child of that kind
//	0, -1     the named child at that position
//	after =   the first named child after the child of that kind
//	*         any named child
//	.         the node itself
func (n *node) find(selector string) (found *node) {
	n.search(selector, func(match *node) bool {
		found = match
		return false
	})
	return found
}

// findAll returns every node at the end of the first path that leads to any.
func (n *node) findAll(selector string) (found []*node) {
	n.search(selector, func(match *node) bool {
		found = append(found, match)
		return true
	})
	return found
}

func (n *node) has(selector string) bool { return n.find(selector) != nil }

func (n *node) is(kind string) bool { return n != nil && n.kind == kind }

func (n *node) search(selector string, yield func(*node) bool) {
	for matched := false; n != nil && selector != "" && !matched; {
		var path string
		path, selector, _ = strings.Cut(selector, "|")
		n.follow(path, func(match *node) bool {
			matched = true
			return yield(match)
		})
	}
}

// follow reports whether yield wants more.
func (n *node) follow(path string, yield func(*node) bool) bool {
	if path == "" {
		return yield(n)
	}
	step, rest, _ := strings.Cut(path, "/")
	if step == "." {
		return n.follow(rest, yield)
	}
	if only, isSingle := n.single(step); isSingle {
		return only == nil || only.follow(rest, yield)
	}
	field, isField := strings.CutSuffix(step, ":")
	isField = isField && field != "" && field != ":"
	for child := n.first; child != nil; child = child.next {
		matches := child.kind == step
		if step == "*" {
			matches = child.named
		}
		if isField {
			matches = child.field == field
		}
		if matches && !child.follow(rest, yield) {
			return false
		}
	}
	return true
}

// single takes a step that can match only one child.
func (n *node) single(step string) (child *node, isSingle bool) {
	if kind, isAfter := strings.CutPrefix(step, "after "); isAfter {
		for child = n.first; child != nil && child.kind != kind; child = child.next {
		}
		return child.nextNamed(), true
	}
	if last := step[len(step)-1]; last < '0' || last > '9' {
		return nil, false
	}
	position, _ := strconv.Atoi(step)
	if position < 0 {
		for child = n.first; child != nil; child = child.next {
			if child.named {
				position++
			}
		}
	}
	for child = n.first; child != nil; child = child.next {
		if child.named {
			if position == 0 {
				break
			}
			position--
		}
	}
	return child, true
}

func (n *node) nextNamed() *node {
	if n == nil {
		return nil
	}
	for n = n.next; n != nil && !n.named; n = n.next {
	}
	return n
}

// token returns the first keyword or operator among the children.
func (n *node) token() string {
	for child := range n.children() {
		if !child.named && !child.isComment() {
			return child.kind
		}
	}
	return ""
}

func (n *node) isComment() bool { return strings.HasSuffix(n.kind, "comment") }

func (n *node) firstChild() *node {
	if n == nil {
		return nil
	}
	return n.first
}
