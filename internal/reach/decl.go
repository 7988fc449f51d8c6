package reach

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/guardian/guardian/internal/directive"
)

// Kind is what a Decl declares.
type Kind uint8

// The kinds of declaration.
const (
	Function Kind = iota
	Variable
	Constant
	Type
)

// Decl is one name that is declared at the top level of a file.
type Decl struct {
	Kind Kind
	Name string
	// Receiver is the name of a method's type.
	Receiver      string
	File          string
	Line, EndLine int
	// Func is set for functions and methods.
	Func *ast.FuncDecl
	// HotLine is the line of a function's guardian:hot comment, or 0.
	HotLine int
	// Reasons holds the reason, which may be empty, of each directive on a function.
	Reasons map[directive.Kind]string

	// usedAs is what other code must mention to use it: a method's type, or any name that is declared with it.
	usedAs []string
	// runsAtStart is set on init, and on a variable whose value takes a call.
	runsAtStart bool
	// statesOutput is set on a function with the comment that makes an example run.
	statesOutput bool

	in   *file
	node ast.Node
	// mentions holds every identifier in it, and refs only those that can be of other declarations.
	mentions []string
	refs     *references
}

// Uses makes a Decl a Node.
func (d *Decl) Uses() (names []string, parts []*Decl) { return d.mentions, nil }

// keepOnlyNames notes what d mentions, and frees its syntax.
func (d *Decl) keepOnlyNames() {
	seen := map[string]bool{}
	for node := range ast.Preorder(d.node) {
		if name, ok := node.(*ast.Ident); ok && !seen[name.Name] {
			seen[name.Name], d.mentions = true, append(d.mentions, name.Name)
		}
	}
	d.node, d.Func = nil, nil
}

// FullName is the name, after that of a method's type.
func (d *Decl) FullName() string { return strings.TrimPrefix(d.Receiver+"."+d.Name, ".") }

// Callable reports whether d is a function, written by hand, that a test could call.
func (d *Decl) Callable() bool {
	return !d.in.generated && !d.in.ignored && !d.isSetUp() && d.Name != "_" && d.FullName() != "main"
}

// isSetUp is true of functions that run before any target without being called.
func (d *Decl) isSetUp() bool { return d.FullName() == "init" || d.FullName() == "TestMain" }

func (d *Decl) isEntry(kind EntryKind) bool {
	prefix, parameter := kind.prefixAndParameter()
	rest, named := strings.CutPrefix(d.FullName(), prefix)
	if next, _ := utf8.DecodeRuneInString(rest); !named || unicode.IsLower(next) || d.in.ignored ||
		d.Func == nil || d.Receiver != "" || d.Func.Type.Params.NumFields() != 1 {
		return false
	}
	pointer, ok := d.Func.Type.Params.List[0].Type.(*ast.StarExpr)
	return ok && typeName(pointer.X) == parameter
}

// Receiver is the name of a method's type, or "" for a function.
func Receiver(function *ast.FuncDecl) string {
	if function.Recv.NumFields() == 0 {
		return ""
	}
	return typeName(function.Recv.List[0].Type)
}

// Names lists what a type, variable or constant spec declares.
func Names(spec ast.Spec) (names []string) {
	switch spec := spec.(type) {
	case *ast.TypeSpec:
		names = append(names, spec.Name.Name)
	case *ast.ValueSpec:
		for _, name := range spec.Names {
			names = append(names, name.Name)
		}
	}
	return names
}

// HasCall reports whether there is a call or a conversion anywhere in some code.
func HasCall(code ast.Node) bool {
	for node := range ast.Preorder(code) {
		if _, ok := node.(*ast.CallExpr); ok {
			return true
		}
	}
	return false
}

// typeName is T for T, *T, pkg.T and T[K].
func typeName(expr ast.Expr) string {
	switch e := ast.Unparen(expr).(type) {
	case *ast.Ident:
		return e.Name
	case *ast.SelectorExpr:
		return e.Sel.Name
	case *ast.StarExpr:
		return typeName(e.X)
	case *ast.IndexExpr:
		return typeName(e.X)
	case *ast.IndexListExpr:
		return typeName(e.X)
	}
	return ""
}

type file struct {
	name, pkg string
	// ignored is set for a file that no build includes.
	generated, ignored bool
	imports            []imported
	decls              []*Decl
}

// imported is an import of a package of the repository.
type imported struct {
	// as is the name given in the import, if any.
	as, dir string
}

// readFile lists the declarations of a file, or of as much of it as parses.
func readFile(name string, source []byte, mode parser.Mode) (*file, []*ast.ImportSpec) {
	fset := token.NewFileSet()
	syntax, _ := parser.ParseFile(fset, name, source, mode)
	f := &file{name: name, pkg: syntax.Name.Name, generated: ast.IsGenerated(syntax), ignored: isIgnored(syntax)}
	reader := declReader{f, fset, syntax.Comments}
	for _, decl := range syntax.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			reader.function(decl)
		case *ast.GenDecl:
			reader.group(decl)
		}
	}
	return f, syntax.Imports
}

func isIgnored(syntax *ast.File) bool {
	for _, group := range syntax.Comments {
		if group.Pos() < syntax.Package && slices.ContainsFunc(group.List, func(c *ast.Comment) bool { return c.Text == "//go:build ignore" }) {
			return true
		}
	}
	return false
}

type declReader struct {
	*file
	fset *token.FileSet
	// comments are those that no function has passed yet.
	comments []*ast.CommentGroup
}

// line ignores //line comments, as a diff does.
func (r *declReader) line(pos token.Pos) int { return r.fset.PositionFor(pos, false).Line }

func (r *declReader) add(kind Kind, name string, node ast.Node) *Decl {
	d := &Decl{Kind: kind, Name: name, File: r.name, Line: r.line(node.Pos()), EndLine: r.line(node.End()), in: r.file, node: node}
	r.decls = append(r.decls, d)
	return d
}

func (r *declReader) function(function *ast.FuncDecl) {
	d := r.add(Function, function.Name.Name, function)
	d.Func, d.Receiver = function, Receiver(function)
	d.usedAs, d.runsAtStart = []string{cmp.Or(d.Receiver, d.Name)}, d.FullName() == "init"
	for ; len(r.comments) > 0 && r.line(r.comments[0].Pos()) <= d.EndLine; r.comments = r.comments[1:] {
		if group := r.comments[0]; group == function.Doc || group.Pos() > function.Pos() {
			r.directives(d, group)
			d.statesOutput = strings.HasPrefix(strings.TrimPrefix(strings.ToLower(group.Text()), "unordered "), "output:")
		}
	}
}

func (r *declReader) directives(d *Decl, group *ast.CommentGroup) {
	for _, comment := range group.List {
		found, ok := directive.Parse(comment.Text)
		switch {
		case !ok:
		case found.Kind == directive.Hot:
			d.HotLine = r.line(comment.Pos())
		case d.Reasons == nil:
			d.Reasons = map[directive.Kind]string{found.Kind: found.Reason}
		default:
			d.Reasons[found.Kind] = found.Reason
		}
	}
}

func (r *declReader) group(group *ast.GenDecl) {
	kind := Variable
	if group.Tok == token.CONST {
		kind = Constant
	}
	var repeated ast.Node
	for _, spec := range group.Specs {
		switch spec := spec.(type) {
		case *ast.TypeSpec:
			r.add(Type, spec.Name.Name, spec).usedAs = Names(spec)
		case *ast.ValueSpec:
			// A constant without a value repeats the type and value before it.
			if kind == Variable || len(spec.Values) > 0 || repeated == nil {
				repeated = spec
			}
			names, runsAtStart := Names(spec), kind == Variable && HasCall(spec)
			for _, name := range names {
				d := r.add(kind, name, spec)
				d.node, d.usedAs, d.runsAtStart = repeated, names, runsAtStart
			}
		}
	}
}
