package reach

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/guardian/guardian/internal/directive"
	"github.com/guardian/guardian/internal/run/scope"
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

	in   *file
	node ast.Node
	refs *references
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

// Decls lists the declarations of a file, or of as much of it as parses.
func (x *Index) Decls(name string) []*Decl { return x.file(name).decls }

func (x *Index) file(name string) *file {
	if known := x.files[name]; known != nil {
		return known
	}
	fset := token.NewFileSet()
	syntax, _ := parser.ParseFile(fset, name, x.read(name), parser.ParseComments)
	f := &file{name: name, pkg: syntax.Name.Name, generated: ast.IsGenerated(syntax), ignored: isIgnored(syntax)}
	x.files[name] = f
	for _, spec := range syntax.Imports {
		importPath, _ := strconv.Unquote(spec.Path.Value)
		if dir, ok := x.resolve(path.Dir(name), importPath); ok {
			found := imported{dir: dir}
			if spec.Name != nil {
				found.as = spec.Name.Name
			}
			f.imports = append(f.imports, found)
		}
	}
	reader := declReader{f, fset, syntax.Comments}
	for _, decl := range syntax.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			reader.function(decl)
		case *ast.GenDecl:
			reader.group(decl)
		}
	}
	return f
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
	d.Func = function
	if function.Recv.NumFields() > 0 {
		d.Receiver = typeName(function.Recv.List[0].Type)
	}
	for ; len(r.comments) > 0 && r.line(r.comments[0].Pos()) <= d.EndLine; r.comments = r.comments[1:] {
		if group := r.comments[0]; group == function.Doc || group.Pos() > function.Pos() {
			r.directives(d, group)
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
			r.add(Type, spec.Name.Name, spec)
		case *ast.ValueSpec:
			// A constant without a value repeats the type and value before it.
			if kind == Variable || len(spec.Values) > 0 || repeated == nil {
				repeated = spec
			}
			for _, name := range spec.Names {
				r.add(kind, name.Name, spec).node = repeated
			}
		}
	}
}

// unitKey names the test files of a folder, or its other files.
type unitKey struct {
	dir   string
	tests bool
}

// unit holds the declarations of those files, for every platform and build tag at once.
type unit struct {
	// pkg is the name under which other packages import it.
	pkg     string
	named   map[string][]*Decl
	methods map[string][]*Decl
	setUp   []*Decl
	// blank lists the folders that it imports for their init functions.
	blank []string
}

func (x *Index) filesOf(key unitKey) []string {
	return slices.DeleteFunc(slices.Clone(x.GoFiles(key.dir)), func(name string) bool { return scope.IsTest(name) != key.tests })
}

func (x *Index) unit(key unitKey) *unit {
	if known := x.units[key]; known != nil {
		return known
	}
	u := &unit{named: map[string][]*Decl{}, methods: map[string][]*Decl{}}
	x.units[key] = u
	for _, name := range x.filesOf(key) {
		if f := x.file(name); !f.ignored {
			u.add(f)
		}
	}
	return u
}

func (u *unit) add(f *file) {
	if u.pkg == "" || u.pkg == "main" {
		u.pkg = f.pkg
	}
	for _, imp := range f.imports {
		if imp.as == "_" {
			u.blank = append(u.blank, imp.dir)
		}
	}
	for _, d := range f.decls {
		switch {
		case d.Receiver != "":
			u.methods[d.Receiver] = append(u.methods[d.Receiver], d)
		case d.isSetUp():
			u.setUp = append(u.setUp, d)
		default:
			u.named[d.Name] = append(u.named[d.Name], d)
		}
	}
}
