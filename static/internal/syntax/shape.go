package syntax

import "hash/maphash"

var shapeSeed = maphash.MakeSeed()

// Shape is a hash that two nodes share if they read the same, whatever their spacing, comments and
// notes. That of nil is zero. It is kept in the node, so it is not for concurrent use.
func (n *Node) Shape() uint64 {
	if n == nil {
		return 0
	}
	if n.shape == 0 {
		shape := maphash.String(shapeSeed, n.Text) + uint64(n.Kind)
		for _, parts := range [...][]*Node{{n.X, n.Y, n.Body, n.Else}, n.List} {
			for _, part := range parts {
				shape = maphash.Comparable(shapeSeed, [2]uint64{shape, part.Shape()})
			}
		}
		n.shape = shape
	}
	return n.shape
}
