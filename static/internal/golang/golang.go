// Package golang translates Go source into the neutral syntax tree.
package golang

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/static/internal/syntax"
)

// Parse translates one file. Regions that do not parse become Error nodes.
func Parse(name string, source []byte) (*syntax.File, error) {
	fset := token.NewFileSet()
	parsed, err := parser.ParseFile(fset, name, source, parser.ParseComments|parser.AllErrors|parser.SkipObjectResolution)
	if err != nil && strings.Contains(err.Error(), "exceeded max nesting depth") {
		return nil, syntax.ErrTooDeep
	}
	t := &translator{base: int(parsed.FileStart), file: parsed, types: declaredTypes(parsed)}
	root := &syntax.Node{Kind: syntax.Block, End: len(source)}
	if note := t.buildConstraint(path.Base(name)); note != nil {
		root.Notes = []*syntax.Node{note}
	}
	for _, decl := range parsed.Decls {
		root.List = append(root.List, t.declaration(decl)...)
	}
	if t.tooDeep {
		return nil, syntax.ErrTooDeep
	}
	return &syntax.File{Path: name, Language: language.Go, Source: string(source), Root: root, Broken: err != nil}, nil
}

// Expression translates one expression, as the framework tables hold them.
func Expression(source string) (*syntax.Node, error) {
	parsed, err := parser.ParseExprFrom(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	if err != nil {
		return nil, err
	}
	return (&translator{base: 1}).expression(parsed), nil
}

type translator struct {
	base    int
	file    *ast.File
	types   map[string]ast.Expr
	classes map[*ast.StructType]*syntax.Node
	iota    int
	depth   int
	tooDeep bool
}

func declaredTypes(file *ast.File) map[string]ast.Expr {
	types := map[string]ast.Expr{}
	for _, decl := range file.Decls {
		if group, ok := decl.(*ast.GenDecl); ok && group.Tok == token.TYPE {
			for _, spec := range group.Specs {
				if spec, ok := spec.(*ast.TypeSpec); ok {
					types[spec.Name.Name] = spec.Type
				}
			}
		}
	}
	return types
}

// node places n at the source of from.
func (t *translator) node(from ast.Node, n syntax.Node) *syntax.Node {
	n.Start, n.End = int(from.Pos())-t.base, int(from.End())-t.base
	return &n
}

// enter reports whether there is room for one more level, which leave gives back.
func (t *translator) enter() bool {
	t.depth++
	t.tooDeep = t.tooDeep || t.depth > syntax.MaxDepth
	return !t.tooDeep
}

func (t *translator) leave() { t.depth-- }

func (t *translator) name(from ast.Node, name string) *syntax.Node {
	return t.node(from, syntax.Node{Kind: syntax.Name, Text: name})
}

func (t *translator) text(from ast.Node, value string) *syntax.Node {
	return t.node(from, syntax.Node{Kind: syntax.String, Text: value})
}

func (t *translator) builtin(from ast.Node, name string, args ...*syntax.Node) *syntax.Node {
	return t.node(from, syntax.Node{Kind: syntax.Call, X: t.name(from, name), List: args})
}

func (t *translator) declaration(decl ast.Decl) []*syntax.Node {
	switch decl := decl.(type) {
	case *ast.FuncDecl:
		return []*syntax.Node{t.namedFunction(decl)}
	case *ast.GenDecl:
		return t.specs(decl)
	}
	return []*syntax.Node{t.node(decl, syntax.Node{Kind: syntax.Error})}
}

func (t *translator) specs(decl *ast.GenDecl) []*syntax.Node {
	var nodes []*syntax.Node
	var repeated []ast.Expr
	for i, spec := range decl.Specs {
		switch spec := spec.(type) {
		case *ast.ImportSpec:
			nodes = append(nodes, t.importSpec(spec))
		case *ast.TypeSpec:
			nodes = append(nodes, t.typeSpec(spec))
		case *ast.ValueSpec:
			if decl.Tok != token.CONST || len(spec.Values) > 0 {
				repeated = spec.Values
			}
			t.iota = i
			declared := t.valueSpec(spec, repeated)
			t.addEmbedded(declared[0], spec, cmp.Or(spec.Doc, decl.Doc))
			nodes = append(nodes, declared...)
		}
	}
	return nodes
}

func (t *translator) importSpec(spec *ast.ImportSpec) *syntax.Node {
	module, _ := strconv.Unquote(spec.Path.Value)
	n := t.node(spec, syntax.Node{Kind: syntax.Import, Text: module})
	switch {
	case spec.Name == nil:
		n.X = t.name(spec, PackageName(module))
	case spec.Name.Name != ".":
		n.X = t.name(spec, spec.Name.Name)
	}
	return n
}

// PackageName guesses a package's name from its import path, as goimports does.
func PackageName(module string) string {
	name := path.Base(module)
	if version, ok := strings.CutPrefix(name, "v"); ok && strings.Contains(module, "/") {
		if _, err := strconv.Atoi(version); err == nil {
			name = path.Base(path.Dir(module))
		}
	}
	name = strings.TrimPrefix(name, "go-")
	if end := strings.IndexAny(name, ".-"); end > 0 {
		name = name[:end]
	}
	return name
}

func (t *translator) typeSpec(spec *ast.TypeSpec) *syntax.Node {
	if t.types != nil {
		t.types[spec.Name.Name] = spec.Type
	}
	class := syntax.Node{Kind: syntax.Class}
	switch typ := spec.Type.(type) {
	case *ast.StructType:
		class = *t.structType(typ)
	case *ast.ArrayType:
		class.Else = t.node(typ, syntax.Node{Kind: syntax.List, X: t.typeExpression(typ.Elt)})
	case *ast.MapType:
		class.Else = t.node(typ, syntax.Node{Kind: syntax.Map, X: t.typeExpression(typ.Value)})
	}
	class.Text = spec.Name.Name
	return t.node(spec, class)
}

func (t *translator) valueSpec(spec *ast.ValueSpec, values []ast.Expr) []*syntax.Node {
	var nodes []*syntax.Node
	if len(values) == 1 && len(spec.Names) > 1 {
		targets := make([]ast.Expr, len(spec.Names))
		for i, name := range spec.Names {
			targets[i] = name
		}
		return append(nodes, t.assignment(spec, targets, values, syntax.Declare))
	}
	for i, name := range spec.Names {
		n := t.node(spec, syntax.Node{Kind: syntax.Assign, Flags: syntax.Declare, X: t.name(name, name.Name)})
		if i < len(values) {
			n.Y = t.expression(values[i])
		} else if spec.Type != nil {
			n.Y = t.zero(spec.Type)
		}
		nodes = append(nodes, n)
	}
	return nodes
}

func (t *translator) namedFunction(decl *ast.FuncDecl) *syntax.Node {
	n := t.function(decl, decl.Type, decl.Body)
	n.Text = decl.Name.Name
	if receivers := t.params(decl.Recv); len(receivers) > 0 {
		receivers[0].Flags |= syntax.Receiver
		n.X = t.name(decl.Recv, receivers[0].Text)
		n.List = append(receivers[:1], n.List...)
	} else if looksLikeTest(n.Text) {
		n.Notes = append(n.Notes, t.name(decl, "go:unrun"))
	} else if strings.HasPrefix(n.Text, "Example") && decl.Body != nil {
		t.addExampleOutput(n, decl.Body)
	}
	return n
}

// looksLikeTest reports a name such as Testfoo, which go test passes over.
func looksLikeTest(name string) bool {
	for _, prefix := range []string{"Test", "Fuzz", "Example"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			first, _ := utf8.DecodeRuneInString(rest)
			return unicode.IsLower(first)
		}
	}
	return false
}

func (t *translator) function(from ast.Node, signature *ast.FuncType, body *ast.BlockStmt) *syntax.Node {
	n := t.node(from, syntax.Node{Kind: syntax.Func, List: t.params(signature.Params)})
	if body == nil {
		return n
	}
	n.Body = t.block(body)
	var declarations, results []*syntax.Node
	if signature.Results != nil {
		for _, field := range signature.Results.List {
			for _, name := range field.Names {
				result := t.name(name, name.Name)
				results = append(results, result)
				declarations = append(declarations, t.node(name, syntax.Node{Kind: syntax.Assign, Flags: syntax.Declare, X: result, Y: t.zero(field.Type)}))
			}
		}
	}
	if len(results) > 0 {
		fillBareReturns(n.Body, t.several(signature, results))
		n.Body.List = append(declarations, n.Body.List...)
	}
	return n
}

func fillBareReturns(body, results *syntax.Node) {
	syntax.Walk(body, func(n *syntax.Node) bool {
		if n.Kind == syntax.Return && n.X == nil {
			n.X = results
		}
		return n.Kind != syntax.Func
	})
}

// several is the one value, or the List of them.
func (t *translator) several(from ast.Node, values []*syntax.Node) *syntax.Node {
	if len(values) == 1 {
		return values[0]
	}
	return t.node(from, syntax.Node{Kind: syntax.List, List: values})
}

func (t *translator) params(fields *ast.FieldList) []*syntax.Node {
	if fields == nil {
		return nil
	}
	var params []*syntax.Node
	for _, field := range fields.List {
		param := syntax.Node{Kind: syntax.Param, Text: typeName(field.Type)}
		if _, variadic := field.Type.(*ast.Ellipsis); variadic {
			param.Flags = syntax.Rest
		}
		if len(field.Names) == 0 {
			param.X = t.name(field, "_")
			params = append(params, t.node(field, param))
		}
		for _, name := range field.Names {
			param.X = t.name(name, name.Name)
			params = append(params, t.node(field, param))
		}
	}
	return params
}
