package golang

import (
	"go/ast"
	"go/token"
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/syntax"
)

func (t *translator) block(b *ast.BlockStmt) *syntax.Node { return t.statements(b, b.List) }

func (t *translator) statements(from ast.Node, list []ast.Stmt) *syntax.Node {
	n := t.node(from, syntax.Node{Kind: syntax.Block})
	for _, s := range list {
		if decl, ok := s.(*ast.DeclStmt); ok {
			n.List = append(n.List, t.declaration(decl.Decl)...)
		} else if statement := t.statement(s); statement != nil {
			n.List = append(n.List, statement)
		}
	}
	return n
}

func (t *translator) statement(s ast.Stmt) *syntax.Node {
	defer t.leave()
	if !t.enter() {
		return nil
	}
	switch s := s.(type) {
	case nil, *ast.EmptyStmt:
		return nil
	case *ast.BlockStmt:
		return t.block(s)
	case *ast.ExprStmt:
		return t.expression(s.X)
	case *ast.LabeledStmt:
		return t.statement(s.Stmt)
	case *ast.AssignStmt:
		return t.assignStatement(s)
	case *ast.IncDecStmt:
		one := t.node(s, syntax.Node{Kind: syntax.Number, Text: "1"})
		return t.node(s, syntax.Node{Kind: syntax.Assign, Text: s.Tok.String()[:1], X: t.expression(s.X), Y: one})
	case *ast.SendStmt:
		return t.builtin(s, "->", t.expression(s.Chan), t.expression(s.Value))
	case *ast.GoStmt:
		body := t.node(s, syntax.Node{Kind: syntax.Block, List: []*syntax.Node{t.expression(s.Call)}})
		return t.builtin(s, "go", t.node(s, syntax.Node{Kind: syntax.Func, Flags: syntax.Goroutine, Body: body}))
	case *ast.DeferStmt:
		return t.node(s, syntax.Node{Kind: syntax.Defer, X: t.expression(s.Call)})
	case *ast.ReturnStmt:
		n := t.node(s, syntax.Node{Kind: syntax.Return})
		if len(s.Results) > 0 {
			n.X = t.several(s, t.expressions(s.Results))
		}
		return n
	case *ast.BranchStmt:
		return t.branch(s)
	}
	return t.compound(s)
}

func (t *translator) compound(s ast.Stmt) *syntax.Node {
	switch s := s.(type) {
	case *ast.IfStmt:
		return t.after(s.Init, t.node(s, syntax.Node{Kind: syntax.If, X: t.expression(s.Cond), Body: t.block(s.Body), Else: t.statement(s.Else)}))
	case *ast.ForStmt:
		return t.after(s.Init, t.node(s, syntax.Node{Kind: syntax.Loop, X: t.expression(s.Cond), Y: t.statement(s.Post), Body: t.block(s.Body)}))
	case *ast.RangeStmt:
		return t.node(s, syntax.Node{Kind: syntax.ForEach, Else: t.expression(s.Key), X: t.expression(s.Value), Y: t.expression(s.X), Body: t.block(s.Body)})
	case *ast.SwitchStmt:
		return t.after(s.Init, t.node(s, syntax.Node{Kind: syntax.Switch, X: t.expression(s.Tag), List: t.arms(s.Body, t.expression)}))
	case *ast.TypeSwitchStmt:
		return t.after(s.Init, t.typeSwitch(s))
	case *ast.SelectStmt:
		return t.selectStatement(s)
	}
	return t.node(s, syntax.Node{Kind: syntax.Error})
}

// after puts the statement that opens an if, for or switch before it.
func (t *translator) after(first ast.Stmt, n *syntax.Node) *syntax.Node {
	opening := t.statement(first)
	if opening == nil {
		return n
	}
	return &syntax.Node{Kind: syntax.Block, Start: n.Start, End: n.End, List: []*syntax.Node{opening, n}}
}

func (t *translator) branch(s *ast.BranchStmt) *syntax.Node {
	switch s.Tok {
	case token.BREAK:
		return t.node(s, syntax.Node{Kind: syntax.Break})
	case token.CONTINUE:
		return t.node(s, syntax.Node{Kind: syntax.Continue})
	case token.GOTO:
		// What lies between a goto and its label does not run, and the label is not tracked.
		return t.node(s, syntax.Node{Kind: syntax.Return})
	}
	return nil
}

func (t *translator) assignStatement(s *ast.AssignStmt) *syntax.Node {
	if s.Tok == token.DEFINE {
		return t.assignment(s, s.Lhs, s.Rhs, syntax.Declare)
	}
	n := t.assignment(s, s.Lhs, s.Rhs, 0)
	n.Text = strings.TrimSuffix(s.Tok.String(), "=")
	return n
}

func (t *translator) assignment(from ast.Node, targets, sources []ast.Expr, flags syntax.Flags) *syntax.Node {
	values := t.expressions(sources)
	if len(targets) == 2 && len(values) == 1 {
		switch source := sources[0].(type) {
		case *ast.TypeAssertExpr:
			values = append(values, t.hasType(values[0], source.Type))
		case *ast.IndexExpr:
			values = append(values, t.node(source, syntax.Node{Kind: syntax.Binary, Text: "in", X: values[0].Y, Y: values[0].X}))
		}
	}
	return t.node(from, syntax.Node{Kind: syntax.Assign, Flags: flags, X: t.several(from, t.expressions(targets)), Y: t.several(from, values)})
}

func (t *translator) hasType(value *syntax.Node, typ ast.Expr) *syntax.Node {
	if typ == nil {
		return value
	}
	return t.node(typ, syntax.Node{Kind: syntax.Binary, Text: "instanceof", X: value, Y: t.typeExpression(typ)})
}

func (t *translator) arms(body *ast.BlockStmt, test func(ast.Expr) *syntax.Node) []*syntax.Node {
	var arms []*syntax.Node
	for _, s := range body.List {
		if clause, ok := s.(*ast.CaseClause); ok {
			arm := t.node(clause, syntax.Node{Kind: syntax.Arm, Body: t.statements(clause, clause.Body)})
			for _, e := range clause.List {
				arm.List = append(arm.List, test(e))
			}
			arms = append(arms, arm)
		}
	}
	return arms
}

func (t *translator) typeSwitch(s *ast.TypeSwitchStmt) *syntax.Node {
	value := t.statement(s.Assign)
	if value == nil {
		return t.node(s, syntax.Node{Kind: syntax.Error})
	}
	n := t.node(s, syntax.Node{Kind: syntax.Block})
	if value.Kind == syntax.Assign {
		n.List, value = append(n.List, value), value.X
	}
	arms := t.arms(s.Body, func(typ ast.Expr) *syntax.Node { return t.hasType(value, typ) })
	n.List = append(n.List, t.node(s, syntax.Node{Kind: syntax.Switch, List: arms}))
	return n
}

// selectStatement is a Switch on which channel is ready.
func (t *translator) selectStatement(s *ast.SelectStmt) *syntax.Node {
	var deadlines []*syntax.Node
	n := t.node(s, syntax.Node{Kind: syntax.Switch})
	for _, statement := range s.Body.List {
		clause, ok := statement.(*ast.CommClause)
		if !ok {
			continue
		}
		arm := t.node(clause, syntax.Node{Kind: syntax.Arm, Body: t.statements(clause, clause.Body)})
		if exchange := t.statement(clause.Comm); exchange != nil {
			if exchange.Kind == syntax.Assign {
				arm.Body.List = append([]*syntax.Node{exchange}, arm.Body.List...)
				exchange = exchange.Y
			}
			arm.List = []*syntax.Node{t.node(clause.Comm, syntax.Node{Kind: syntax.Opaque, Text: "ready", List: []*syntax.Node{exchange}})}
		}
		if isDeadline(clause) {
			deadlines = append(deadlines, arm)
		} else {
			n.List = append(n.List, arm)
		}
	}
	n.List = append(n.List, deadlines...)
	if len(n.List) > 1 && !slices.ContainsFunc(n.List, func(arm *syntax.Node) bool { return arm.List == nil }) {
		// It waits, so the last arm is taken if no other is.
		n.List[len(n.List)-1].List = nil
	}
	return n
}

// isDeadline reports whether an arm of a select waits on a timer or a context.
func isDeadline(clause *ast.CommClause) (found bool) {
	if statement, ok := clause.Comm.(*ast.ExprStmt); ok {
		ast.Inspect(statement, func(n ast.Node) bool {
			name, ok := n.(*ast.Ident)
			found = found || ok && slices.Contains([]string{"After", "C", "Done", "timeout", "deadline"}, name.Name)
			return !found
		})
	}
	return found
}
