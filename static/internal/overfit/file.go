package overfit

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// file is the outline of a file of production code.
type file struct {
	*syntax.File
	// functions starts with loading, which holds all the statements that are in no other.
	functions []*function
	loading   *function
	classes   []*syntax.Node
	imports   []*syntax.Node
	// constants holds what is assigned once, outside any function.
	constants map[string]*syntax.Node
	// uses counts how often each name is written, its declaration included.
	uses map[string]int
	// elsewhere finds the file that declares a name which this one does not.
	elsewhere func(name string) *file
	homes     map[string]*file
	// signals caches [file.flags].
	signals map[string]signal
}

// function is a function or method with the closures in it.
type function struct {
	file        *file
	name, class string
	node        *syntax.Node
	parameters  []string
	// locals holds every variable. Its value is nil unless the variable is assigned just once.
	locals map[string]*syntax.Node
	// mentions holds the names and members that it uses.
	mentions map[string]bool
	// loops holds its loops over collections.
	loops []*syntax.Node
	// values caches what its variables were given.
	values map[*syntax.Node]*term.Term
	// branches and passes cache [branchesOf] and [function.passedOn].
	branches []*branch
	passes   *signal
}

func newFile(parsed *syntax.File, elsewhere func(string) *file) *file {
	f := &file{File: parsed, constants: map[string]*syntax.Node{}, uses: map[string]int{}, elsewhere: elsewhere, homes: map[string]*file{}}
	top := &syntax.Node{Kind: syntax.Block}
	f.functions = []*function{nil}
	f.collect(parsed.Root, "", top)
	f.loading = f.newFunction("", "", &syntax.Node{Kind: syntax.Func, Body: top})
	f.functions[0] = f.loading
	writes := map[string]int{}
	syntax.Walk(parsed.Root, func(n *syntax.Node) bool {
		switch {
		case n.Kind == syntax.Name || n.Kind == syntax.Member:
			f.uses[n.Text]++
		case n.Kind == syntax.Assign && n.X != nil:
			writes[n.X.Text]++
		case n.Kind == syntax.Import:
			f.imports = append(f.imports, n)
		}
		return true
	})
	for name := range f.constants {
		if delete(f.loading.locals, name); writes[name] > 1 {
			delete(f.constants, name)
		}
	}
	return f
}

// collect sorts the declarations of a file or class, and adds the other statements to top.
func (f *file) collect(block *syntax.Node, class string, top *syntax.Node) {
	for _, n := range block.List {
		switch {
		case n == nil || source.IsForTests(f.File, n):
		case n.Kind == syntax.Func && n.Body != nil:
			owner := class
			if n.X != nil {
				owner = n.X.Text
			}
			f.functions = append(f.functions, f.newFunction(n.Text, owner, n))
		case n.Kind == syntax.Class && n.Body != nil:
			f.classes = append(f.classes, n)
			f.collect(n.Body, n.Text, top)
		case n.Kind == syntax.Opaque && strings.HasSuffix(n.Text, "operator =="):
			f.functions = append(f.functions, f.newFunction("==", class, operatorAsFunction(n)))
		case n.Kind == syntax.Assign && n.X != nil && n.Y != nil:
			if n.Y.Kind == syntax.Func && n.Y.Body != nil {
				f.functions = append(f.functions, f.newFunction(n.X.Text, class, n.Y))
				if n.X.Kind == syntax.Name {
					continue
				}
				// What is replaced matters too, but the body must not be read twice.
				n = &syntax.Node{Kind: syntax.Assign, Start: n.Start, End: n.End, X: n.X, Y: &syntax.Node{Kind: syntax.Func}}
			}
			// A field's first value is only a default.
			if n.X.Kind == syntax.Name && (class == "" || n.Has(syntax.Static) || n.X.Text == strings.ToUpper(n.X.Text) || n.Y.Kind == syntax.Map) {
				f.constants[n.X.Text] = n.Y
			}
			top.List = append(top.List, n)
		default:
			top.List = append(top.List, n)
		}
	}
}

// operatorAsFunction reads C#'s declaration of an operator, which has no kind of its own.
func operatorAsFunction(n *syntax.Node) *syntax.Node {
	fn := &syntax.Node{Kind: syntax.Func, Start: n.Start, End: n.End, Body: &syntax.Node{Kind: syntax.Block}}
	for _, part := range n.List {
		switch {
		case part.Kind == syntax.Param:
			fn.List = append(fn.List, part)
		case part.Kind == syntax.Block || part.Kind == syntax.Opaque && strings.HasPrefix(part.Text, "arrow"):
			fn.Body.List = part.List
		}
	}
	return fn
}

func (f *file) newFunction(name, class string, node *syntax.Node) *function {
	fn := &function{
		file: f, name: name, class: class, node: node,
		locals: map[string]*syntax.Node{syntax.Self: nil}, mentions: map[string]bool{}, values: map[*syntax.Node]*term.Term{},
	}
	for _, p := range node.List {
		if p != nil && p.X != nil && !p.Has(syntax.Receiver) && p.X.Text != syntax.Self && p.X.Text != "cls" {
			fn.parameters = append(fn.parameters, p.X.Text)
		}
	}
	syntax.Walk(node, func(n *syntax.Node) bool {
		switch n.Kind {
		case syntax.Name, syntax.Member:
			fn.mentions[n.Text] = true
		case syntax.Param, syntax.ForEach, syntax.Catch, syntax.With:
			if fn.assign(n.X, nil); n.Kind == syntax.ForEach {
				fn.assign(n.Else, nil)
				fn.loops = append(fn.loops, n)
			}
		case syntax.Assign:
			if n.Text == "" {
				fn.assign(n.X, n.Y)
			} else {
				fn.assign(n.X, nil)
			}
		case syntax.Call:
			// A function that is given a variable's address may write to it. In Rust that is only a borrow.
			for _, arg := range n.List {
				if arg != nil && arg.Kind == syntax.Unary && arg.Text == "&" && arg.X != nil && fn.locals[arg.X.Text] != nil && f.Language != language.Rust {
					fn.assign(arg.X, nil)
				}
			}
		case syntax.Unary:
			if n.Text == "&" && n.Has(syntax.Declare) {
				fn.assign(n.X, nil)
			}
		}
		return true
	})
	return fn
}

// assign notes a write to a target, which may be a pattern.
func (fn *function) assign(target, value *syntax.Node) {
	switch {
	case target == nil:
	case target.Kind == syntax.Name:
		if _, again := fn.locals[target.Text]; again {
			value = nil
		}
		fn.locals[target.Text] = value
	case target.Kind == syntax.List || target.Kind == syntax.Map:
		for i, item := range target.List {
			if value != nil && value.Kind == syntax.List && len(value.List) == len(target.List) {
				fn.assign(item, value.List[i])
			} else {
				fn.assign(item, nil)
			}
		}
	case target.Kind == syntax.Pair:
		fn.assign(target.Y, nil)
	case target.Kind == syntax.Spread || target.Kind == syntax.Assign:
		fn.assign(target.X, nil)
	case target.X != nil && target.X.Kind == syntax.Name && fn.locals[target.X.Text] != nil:
		// A part of it is written, so its first value no longer holds.
		fn.locals[target.X.Text] = nil
	}
}

func (f *file) declares(name string) bool { return f.constants[name] != nil || f.function(name) != nil }

// home returns the file that declares a name, or nil.
func (f *file) home(name string) *file {
	if f.declares(name) {
		return f
	}
	if _, asked := f.homes[name]; !asked {
		f.homes[name] = f.elsewhere(name)
	}
	return f.homes[name]
}

// function returns the function of a name, unless several have it.
func (f *file) function(name string) (found *function) {
	for _, fn := range f.functions[1:] {
		if fn.name == name {
			if found != nil {
				return nil
			}
			found = fn
		}
	}
	return found
}

// withCallers returns some functions, and those of the file that lead to them.
func (f *file) withCallers(start ...*function) []*function {
	found := slices.Clone(start)
	for i := 0; i < len(found); i++ {
		for _, other := range f.functions[1:] {
			if other.mentions[found[i].calledAs()] && !slices.Contains(found, other) {
				found = append(found, other)
			}
		}
	}
	return found
}

// calledAs is the name by which a test would call the function.
func (fn *function) calledAs() string {
	if fn.name == syntax.Constructor || fn.name == "initialize" || fn.name == "==" || fn.class != "" && strings.HasPrefix(fn.name, "__") && strings.HasSuffix(fn.name, "__") {
		return fn.class
	}
	return cmp.Or(fn.name, source.Stem(fn.file.Path))
}

func (fn *function) at(n *syntax.Node) fact.Site {
	return fact.Site{File: fn.file.File, Node: n}
}

// statementsOf flattens nested blocks, and ends at the first statement that leaves.
func statementsOf(n *syntax.Node) (list []*syntax.Node) {
	if n == nil {
		return nil
	}
	if n.Kind != syntax.Block || len(n.Notes) > 0 {
		return []*syntax.Node{n}
	}
	for _, item := range n.List {
		if list = append(list, statementsOf(item)...); len(list) > 0 && isExit(list[len(list)-1]) {
			break
		}
	}
	return list
}

func isExit(n *syntax.Node) bool {
	return n.Kind == syntax.Return || n.Kind == syntax.Throw || n.Kind == syntax.Continue || n.Kind == syntax.Break
}

// leaves reports whether the statements after a block are passed over once it is entered.
func leaves(block *syntax.Node) bool {
	list := statementsOf(block)
	return len(list) > 0 && isExit(list[len(list)-1])
}

// results lists the expressions that a function can end with, and the statements that throw.
func (fn *function) results() (found []*syntax.Node) {
	var visit func(n *syntax.Node, isResult bool)
	visit = func(n *syntax.Node, isResult bool) {
		switch {
		case n == nil || n.Kind == syntax.Func && !isResult:
		case n.Kind == syntax.Return:
			visit(n.X, true)
		case n.Kind == syntax.Throw:
			found = append(found, n)
		case n.Kind == syntax.Block && len(n.Notes) == 0:
			list := statementsOf(n)
			for i, item := range list {
				visit(item, isResult && i == len(list)-1)
			}
		case n.Kind == syntax.Switch || n.Kind == syntax.Try:
			for _, arm := range n.List {
				visit(arm.Body, isResult)
			}
			visit(n.Body, isResult)
		case n.Kind >= syntax.Block:
			visit(n.Body, isResult && (n.Kind == syntax.If || n.Kind == syntax.With))
			visit(n.Else, isResult && n.Kind == syntax.If)
		case isResult:
			found = append(found, n)
		}
	}
	visit(fn.node.Body, true)
	return found
}
