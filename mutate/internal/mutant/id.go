package mutant

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"

	"github.com/guardian/guardian/internal/catalog"
)

// mutantID counts lines from the declaration, so that an edit elsewhere in the file keeps the id.
func (d declaration) mutantID(path string, line, column int, operator string) string {
	sum := sha256.Sum256(fmt.Appendln(nil, path, d.name, d.namesake, line, column, operator))
	return hex.EncodeToString(sum[:6])
}

// Locate finds the line of a file that a mutant's id stands for, or 0. It needs no types.
func Locate(path string, source []byte, id string) int {
	fset := token.NewFileSet()
	syntax, _ := parser.ParseFile(fset, path, source, parser.SkipObjectResolution)
	for _, decl := range declarations(syntax) {
		first := fset.PositionFor(decl.node.Pos(), false).Line
		for node := range ast.Preorder(decl.node) {
			at := node.Pos()
			switch node := node.(type) {
			case *ast.BinaryExpr:
				at = node.OpPos
			case *ast.IncDecStmt:
				at = node.TokPos
			}
			places := []token.Pos{at}
			if assignment, ok := node.(*ast.AssignStmt); ok {
				places = append(places, assignment.TokPos)
			}
			for _, at := range places {
				place := fset.PositionFor(at, false)
				for _, operator := range catalog.Operators() {
					if decl.mutantID(path, place.Line-first, place.Column, operator) == id {
						return place.Line
					}
				}
			}
		}
	}
	return 0
}
