package golang

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"

	"github.com/guardian/guardian/static/internal/syntax"
)

func (t *translator) expressions(list []ast.Expr) []*syntax.Node {
	nodes := make([]*syntax.Node, len(list))
	for i, e := range list {
		nodes[i] = t.expression(e)
	}
	return nodes
}

func (t *translator) expression(e ast.Expr) *syntax.Node {
	if e == nil {
		return nil
	}
	defer t.leave()
	if !t.enter() {
		return &syntax.Node{Kind: syntax.Error}
	}
	switch e := e.(type) {
	case *ast.Ident:
		return t.identifier(e)
	case *ast.BasicLit:
		return t.literal(e)
	case *ast.CompositeLit:
		return t.composite(e, nil)
	case *ast.FuncLit:
		return t.function(e, e.Type, e.Body)
	case *ast.ParenExpr:
		return t.expression(e.X)
	case *ast.StarExpr:
		return t.expression(e.X)
	case *ast.TypeAssertExpr:
		return t.expression(e.X)
	case *ast.IndexListExpr:
		return t.expression(e.X)
	case *ast.SelectorExpr:
		return t.node(e, syntax.Node{Kind: syntax.Member, X: t.expression(e.X), Text: e.Sel.Name})
	case *ast.IndexExpr:
		return t.node(e, syntax.Node{Kind: syntax.Index, X: t.expression(e.X), Y: t.expression(e.Index)})
	case *ast.SliceExpr:
		return t.node(e, syntax.Node{Kind: syntax.Slice, X: t.expression(e.X), List: t.expressions([]ast.Expr{e.Low, e.High, nil})})
	case *ast.CallExpr:
		return t.call(e)
	case *ast.UnaryExpr:
		if e.Op == token.ARROW {
			return t.builtin(e, "<-", t.expression(e.X))
		}
		return t.node(e, syntax.Node{Kind: syntax.Unary, Text: e.Op.String(), X: t.expression(e.X)})
	case *ast.BinaryExpr:
		return t.binary(e)
	case *ast.ArrayType, *ast.MapType, *ast.ChanType, *ast.FuncType, *ast.InterfaceType, *ast.StructType:
		return t.typeExpression(e)
	}
	return t.node(e, syntax.Node{Kind: syntax.Error})
}

func (t *translator) binary(e *ast.BinaryExpr) *syntax.Node {
	operands := []ast.Expr{e}
	for link, ok := e, syntax.IsAssociative(e.Op.String()); ok && link.Op == e.Op; link, ok = link.X.(*ast.BinaryExpr) {
		operands = append(operands[:len(operands)-1], link.Y, link.X)
	}
	if len(operands) < syntax.LongChain {
		return t.node(e, syntax.Node{Kind: syntax.Binary, Text: e.Op.String(), X: t.expression(e.X), Y: t.expression(e.Y)})
	}
	slices.Reverse(operands)
	return syntax.Balanced(e.Op.String(), t.expressions(operands))
}

func (t *translator) identifier(e *ast.Ident) *syntax.Node {
	switch e.Name {
	case "true", "false":
		return t.node(e, syntax.Node{Kind: syntax.Bool, Text: e.Name})
	case "nil":
		return t.node(e, syntax.Node{Kind: syntax.Null})
	case "iota":
		return t.node(e, syntax.Node{Kind: syntax.Number, Text: strconv.Itoa(t.iota)})
	}
	return t.name(e, e.Name)
}

func (t *translator) literal(e *ast.BasicLit) *syntax.Node {
	if e.Kind != token.STRING && e.Kind != token.CHAR {
		return t.node(e, syntax.Node{Kind: syntax.Number, Text: syntax.NormalNumber(e.Value)})
	}
	value, err := strconv.Unquote(e.Value)
	if err != nil {
		return t.node(e, syntax.Node{Kind: syntax.Error})
	}
	return t.text(e, value)
}

func (t *translator) call(e *ast.CallExpr) *syntax.Node {
	if len(e.Args) == 1 && conversion(e.Fun) {
		return t.expression(e.Args[0])
	}
	if len(e.Args) > 0 {
		if allocated := t.allocation(e); allocated != nil {
			return allocated
		}
	}
	n := t.node(e, syntax.Node{Kind: syntax.Call, X: t.expression(e.Fun), List: t.expressions(e.Args)})
	if generic, ok := e.Fun.(*ast.IndexExpr); ok && t.isType(generic.Index) {
		n.X, n.Y = n.X.X, n.X.Y
	}
	if last := len(n.List) - 1; e.Ellipsis.IsValid() && last >= 0 {
		n.List[last] = t.node(e.Args[last], syntax.Node{Kind: syntax.Spread, X: n.List[last]})
	}
	return n
}

// isType tells the type argument in f[int](x) from the index in fs[i](x), as far as one file can.
func (t *translator) isType(e ast.Expr) bool {
	name := typeName(e)
	return conversion(e) || t.types[name] != nil || ast.IsExported(embeddedName(e).Name)
}
