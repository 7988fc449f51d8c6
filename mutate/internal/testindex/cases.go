package testindex

import (
	"go/ast"
	"go/token"
	"slices"
	"strconv"
	"strings"
)

// cut is a case, with the node that is cut out of its parent's shell.
type cut struct {
	node ast.Node
	*piece
}

// casesIn finds the outermost cases within a node of a declaration, in source order.
func (s *source) casesIn(decl, root ast.Node) (cuts []cut) {
	ast.PreorderStack(root, nil, func(node ast.Node, stack []ast.Node) bool {
		if len(stack) == 0 {
			return true
		}
		switch node := node.(type) {
		case *ast.CallExpr:
			_, isStatement := stack[len(stack)-1].(*ast.ExprStmt)
			if isStatement || calledName(node) == "Entry" {
				if found := s.callCase(decl, node); found != nil {
					cuts = append(cuts, cut{node, found})
					return false
				}
			}
		case *ast.CompositeLit:
			if use := s.useOf(decl, node, stack); use.isTable() {
				for _, element := range node.Elts {
					found := s.piece(decl, element, element.Pos(), nil, "")
					found.role, found.labels, found.chained = row, rowLabels(element), use.chained
					cuts = append(cuts, cut{element, found})
				}
				return false
			}
		}
		return true
	})
	return cuts
}

var caseCalls = map[string]role{
	"Run": subtest, "It": spec, "Specify": spec, "Entry": spec,
	"Describe": specContainer, "Context": specContainer, "When": specContainer, "DescribeTable": specContainer,
}

// callCase reads t.Run("name", func...) and its like in Ginkgo. It is nil for any other expression.
func (s *source) callCase(decl ast.Node, expr ast.Expr) *piece {
	call, ok := expr.(*ast.CallExpr)
	if !ok || len(call.Args) < 2 {
		return nil
	}
	name := calledName(call)
	label, isNamed := stringOf(call.Args[0])
	function, endsInFunction := call.Args[len(call.Args)-1].(*ast.FuncLit)
	role := caseCalls[name]
	if role == declaration || !isNamed || !endsInFunction && name != "Entry" && name != "DescribeTable" {
		return nil
	}
	var body *ast.BlockStmt
	if endsInFunction && role != specContainer && name != "Entry" {
		body = function.Body
	}
	found := s.piece(decl, call, call.Pos(), body, "")
	found.role, found.labels = role, []string{label}
	// Ginkgo runs specs in any order, so they cannot lean on each other unless they ask for one.
	if found.chained = sharesLocals(decl, call, ""); role != subtest {
		found.chained = slices.ContainsFunc(s.tokens[s.index(decl.Pos()):s.index(call.Pos())], func(t lexeme) bool { return t.text == "Ordered" })
	}
	return found
}

func stringOf(expr ast.Expr) (string, bool) {
	literal, ok := expr.(*ast.BasicLit)
	if !ok || literal.Kind != token.STRING {
		return "", false
	}
	text, err := strconv.Unquote(literal.Value)
	return text, err == nil
}

// rowLabels leaves out numbers, which would be mistaken for the names of rows that go by their index.
func rowLabels(element ast.Expr) (labels []string) {
	depth := 0
	ast.PreorderStack(element, nil, func(node ast.Node, _ []ast.Node) bool {
		switch node := node.(type) {
		case *ast.BasicLit:
			if text, ok := stringOf(node); ok && strings.Trim(text, "0123456789") != "" {
				labels = append(labels, text)
			}
		case *ast.CompositeLit:
			depth++
			return depth == 1
		case *ast.KeyValueExpr, *ast.UnaryExpr:
			return true
		}
		return false
	})
	return labels
}

// tableUse is how code uses a list.
type tableUse struct {
	// ranged is set if a loop checks something for each element, and misused if the list matters in another way.
	ranged, misused bool
	// chained is set if one round of such a loop can affect the next.
	chained bool
}

func (u tableUse) isTable() bool { return u.ranged && !u.misused }

// tableUses is by the name of the list. Names that are declared more than once are taken together.
type tableUses map[string]tableUse

// add notes the uses in a declaration of names that are not its own locals.
func (uses tableUses) add(decl ast.Node) {
	own := locals(decl, nil)
	uses.addIf(decl, func(name string) bool { return !own[name] })
}

func (uses tableUses) addIf(decl ast.Node, wanted func(name string) bool) {
	ast.PreorderStack(decl, nil, func(node ast.Node, stack []ast.Node) bool {
		name, ok := node.(*ast.Ident)
		if !ok || !wanted(name.Name) {
			return true
		}
		use := uses[name.Name]
		switch parent := stack[len(stack)-1].(type) {
		case *ast.RangeStmt:
			if parent.X == name {
				use = use.withLoop(decl, parent, name.Name)
			}
		case *ast.ValueSpec:
			use.misused = use.misused || !slices.Contains(parent.Names, name)
		case *ast.AssignStmt:
			use.misused = use.misused || parent.Tok != token.DEFINE || !slices.Contains(parent.Lhs, ast.Expr(name))
		case *ast.IndexExpr:
			use.misused = use.misused || !slices.ContainsFunc(stack, func(outer ast.Node) bool { return isLoopKey(outer, name, parent.Index) })
		case *ast.CallExpr:
			// A helper that is handed the table after the test is taken to loop over it as well.
			use.misused = use.misused || len(parent.Args) < 2 || !isParameter(decl, parent.Args[0])
		default:
			use.misused = true
		}
		uses[name.Name] = use
		return true
	})
}

func isLoopKey(node ast.Node, list *ast.Ident, index ast.Expr) bool {
	loop, ok := node.(*ast.RangeStmt)
	return ok && identName(loop.X) == list.Name && identName(index) != "" && identName(index) == identName(loop.Key)
}

func identName(expr ast.Expr) string {
	if name, ok := expr.(*ast.Ident); ok {
		return name.Name
	}
	return ""
}

func (u tableUse) withLoop(decl ast.Node, loop *ast.RangeStmt, list string) tableUse {
	checks := false
	ast.PreorderStack(loop.Body, nil, func(node ast.Node, stack []ast.Node) bool {
		inFunction := slices.ContainsFunc(stack, func(outer ast.Node) bool { _, ok := outer.(*ast.FuncLit); return ok })
		switch node := node.(type) {
		case *ast.Ident:
			checks = checks || isParameter(decl, node) || slices.Contains([]string{"Expect", "Ω", "It"}, node.Name)
			u.chained = u.chained || !inFunction && strings.HasPrefix(node.Name, "Skip")
		case *ast.ReturnStmt:
			u.chained = u.chained || !inFunction
		case *ast.BranchStmt:
			u.chained = u.chained || !inFunction && node.Tok != token.CONTINUE
		}
		return true
	})
	u.ranged, u.misused = u.ranged || checks, u.misused || !checks
	u.chained = u.chained || sharesLocals(decl, loop, list)
	return u
}

// isParameter is true of the names by which a function can fail its test: its first parameter and its receiver.
func isParameter(decl ast.Node, expr ast.Expr) bool {
	function, ok := decl.(*ast.FuncDecl)
	return ok && slices.ContainsFunc([]*ast.FieldList{function.Recv, function.Type.Params}, func(fields *ast.FieldList) bool {
		return fields.NumFields() > 0 && len(fields.List[0].Names) > 0 && fields.List[0].Names[0].Name == identName(expr)
	})
}

// useOf says how the list that a literal makes is used.
func (s *source) useOf(decl ast.Node, literal *ast.CompositeLit, stack []ast.Node) tableUse {
	name := ""
	switch parent := stack[len(stack)-1].(type) {
	case *ast.RangeStmt:
		return tableUse{}.withLoop(decl, parent, "")
	case *ast.AssignStmt:
		if len(parent.Lhs) == 1 {
			name = identName(parent.Lhs[0])
		}
	case *ast.ValueSpec:
		if name = parent.Names[0].Name; parent == decl && len(parent.Names) == 1 {
			return s.shared[name]
		}
	}
	if name == "" || len(literal.Elts) == 0 {
		return tableUse{}
	}
	uses := tableUses{}
	uses.addIf(decl, func(other string) bool { return other == name })
	return uses[name]
}

// sharesLocals reports whether a part of a declaration uses a variable, other than one, that the code before it declares.
func sharesLocals(decl, part ast.Node, except string) bool {
	outer := locals(decl, part)
	own := locals(part, nil)
	for node := range ast.Preorder(part) {
		// A name that the part declares anew may still be assigned to, or be read first.
		if name, ok := node.(*ast.Ident); ok && outer[name.Name] && name.Name != except && name.Name != "_" && (!own[name.Name] || name.Name != "err") {
			return true
		}
	}
	return false
}

// locals lists the variables that are declared in the functions of a node. If a part of it is given, they
// are only those in scope there.
func locals(root, part ast.Node) map[string]bool {
	found := map[string]bool{}
	declare := func(names ...ast.Expr) {
		for _, name := range names {
			found[identName(name)] = true
		}
	}
	ast.Inspect(root, func(node ast.Node) bool {
		if node == nil || part != nil && node.Pos() >= part.Pos() {
			return false
		}
		encloses := part == nil || node.End() >= part.End()
		switch node := node.(type) {
		case *ast.BlockStmt, *ast.IfStmt, *ast.ForStmt:
			return encloses
		case *ast.RangeStmt:
			if encloses {
				declare(node.Key, node.Value)
			}
			return encloses
		case *ast.AssignStmt:
			if node.Tok == token.DEFINE {
				declare(node.Lhs...)
			}
		case *ast.DeclStmt:
			for _, spec := range node.Decl.(*ast.GenDecl).Specs {
				if values, ok := spec.(*ast.ValueSpec); ok && node.Decl.(*ast.GenDecl).Tok == token.VAR {
					for _, name := range values.Names {
						declare(name)
					}
				}
			}
		}
		return true
	})
	return found
}
