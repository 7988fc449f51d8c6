// Package change presents a git diff as a before tree, an after tree and the paths that differ.
package change
