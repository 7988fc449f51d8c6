package project

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
	"github.com/guardian/guardian/static/internal/wordlist"
)

// declaration is a function, class, field or variable of the code, or a statement that stands between them.
type declaration struct {
	file, dir, owner, name string
	kind                   syntax.Kind
	hash                   uint64
	// namelessHash is the same after a rename.
	namelessHash uint64
	// isImplicit is set if it takes effect without being named: once its owner is used, or without one, always.
	isImplicit bool
	// names holds the bare names that it mentions, and members those that follow a dot, and its strings.
	names, members map[string]bool
	// offers holds the strings, attributes and, as keys, the parameters and options that a test may depend on.
	offers, keys map[string]bool
	// parameters counts those of a function, or is negative if it takes any number.
	parameters int
}

// outline lists the declarations of one version of a production file, without any tests inside it.
// Both trees get the same declarations for a file that they share.
func (c *Code) outline(tree *source.Tree, name string) []*declaration {
	file, _ := tree.Read(name)
	if file == nil {
		return nil
	}
	return c.outlines.Value(file, func() []*declaration {
		o := outliner{file: file, dir: path.Dir(file.Path)}
		o.addAll(file.Root.List, nil)
		if framework.Has(file.Language, "type-aliases") {
			o.addAliases()
		}
		return o.found
	})
}

type outliner struct {
	file  *syntax.File
	dir   string
	found []*declaration
}

func (o *outliner) addAll(nodes []*syntax.Node, class *syntax.Node) {
	for _, n := range nodes {
		if n != nil && !source.IsForTests(o.file, n) {
			o.add(n, class)
		}
	}
}

var alias = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^[ \t]*(?:\w+ )?(?:typealias|type) (\w+)[^=\n]*= *([^/\n]*)`)
})

// addAliases reads other names for types from the source, since the syntax tree has no types.
func (o *outliner) addAliases() {
	for _, found := range alias().FindAllStringSubmatch(o.file.Source, -1) {
		d := &declaration{file: o.file.Path, dir: o.dir, name: found[1], kind: syntax.Class, hash: term.HashText(found[1]), members: map[string]bool{}}
		for word := range wordlist.Names(found[2]) {
			d.members[word] = true
		}
		o.found = append(o.found, d)
	}
}

func (o *outliner) add(n, class *syntax.Node) {
	d := &declaration{file: o.file.Path, dir: o.dir, kind: n.Kind}
	if class != nil {
		d.owner = class.Text
	}
	switch {
	case n.Kind == syntax.Block:
		o.addAll(n.List, class)
		return
	case n.Kind == syntax.If && words.Has(o.file.Text(n.X), "__main__"):
		// This runs only when the file is started as a program.
		d.name = "__main__"
	case n.Kind == syntax.If:
		o.addAll([]*syntax.Node{n.X, n.Body, n.Else}, class)
		return
	case n.Kind == syntax.Class:
		heading := *n
		heading.Body, d.name = nil, n.Text
		if n.Body != nil {
			o.addAll(n.Body.List, n)
		}
		n = &heading
	case n.Kind == syntax.Func:
		o.describeFunction(d, n, class)
	case n.Kind == syntax.Assign && n.X != nil && n.X.Text == "exports" && n.Y != nil && n.Y.Kind == syntax.Map:
		o.addAll(n.Y.List, class)
		return
	case n.Kind == syntax.Assign && n.X != nil && n.X.Text != "exports", n.Kind == syntax.Pair && n.X != nil, n.Kind == syntax.Import && n.X != nil:
		d.name = n.X.Text
		// An instance's field is set up whether or not anything reads it.
		d.isImplicit = class != nil && !n.Has(syntax.Static) && n.Y != nil && n.Y.Kind == syntax.Call
	}
	d.isImplicit = d.isImplicit || d.name == "" && n.Kind != syntax.Import
	o.scan(d, n)
	o.found = append(o.found, d)
}

// protocols names the methods that a language or its library calls on a value's behalf.
var protocols = strings.Fields(`String GoString Error Format Is As Unwrap Read Write Close Scan Value Len Less Swap Equal ServeHTTP RoundTrip
	toString toJSON valueOf equals hashCode compareTo iterator invoke ToString Equals GetHashCode Dispose to_s to_str inspect subscript each call eql? hash method_missing`)

func (o *outliner) describeFunction(d *declaration, n, class *syntax.Node) {
	// A Ruby setter goes by the name of its attribute.
	if d.name = strings.TrimSuffix(n.Text, "="); n.X != nil {
		d.owner = n.X.Text
	}
	signature := signatureOf(n)
	if d.parameters = len(signature); slices.ContainsFunc(signature, func(p Parameter) bool { return p.TakesRest }) {
		d.parameters = -1
	}
	if d.owner != "" {
		// A method of a class with a base may be called from there.
		d.isImplicit = class != nil && len(class.List) > 0 || slices.Contains(protocols, n.Text) || strings.HasPrefix(n.Text, "__") ||
			strings.Contains(strings.ToLower(n.Text), "marshal") || strings.IndexFunc(n.Text, wordlist.IsInName) != 0
	} else {
		d.isImplicit = n.Text == "init" && o.file.Language == language.Go
	}
	for _, note := range n.Notes {
		if note.Kind == syntax.Call {
			note = note.X
		}
		if d.owner == "" && note != nil && note.Kind == syntax.Member && note.X != nil && note.X.Kind == syntax.Name {
			// As with @app.route, the function is registered with an object, which calls it.
			d.owner, d.isImplicit = note.X.Text, true
		}
	}
}

// scan notes what a declaration's node mentions and offers.
func (o *outliner) scan(d *declaration, root *syntax.Node) {
	d.names, d.members, d.offers, d.keys = map[string]bool{}, map[string]bool{}, map[string]bool{}, map[string]bool{}
	syntax.Walk(root, func(n *syntax.Node) bool {
		d.hash = term.Mix(d.hash, term.Mix(uint64(n.Kind)<<16|uint64(n.Flags&^syntax.Private), term.HashText(n.Text)))
		if n.Text != d.name {
			d.namelessHash = term.Mix(d.namelessHash, term.Mix(uint64(n.Kind), term.HashText(n.Text)))
		}
		switch {
		case n.Kind == syntax.Name, n.Kind == syntax.Opaque && len(n.List) == 0:
			// Outside a function a name is no local: it may be a case of an enumeration. Nor is a module's __file__.
			if d.names[n.Text] = true; d.name == "" && d.kind != syntax.Func || d.kind == syntax.Class || strings.HasSuffix(n.Text, "__") {
				d.offers[n.Text] = true
			}
		case n.Kind == syntax.Member:
			d.members[n.Text], d.keys[n.Text] = true, true
		case n.Kind == syntax.String:
			d.members[n.Text], d.offers[n.Text] = true, true
		case n.Kind == syntax.Param && n.X != nil:
			d.keys[strings.TrimPrefix(n.X.Text, "$")] = true
		case n.Kind == syntax.Assign && n.X != nil && n.X.Kind == syntax.Member:
			d.offers[n.X.Text] = true
		}
		return true
	})
	// The syntax tree has no types, yet they lead to the methods of what a function returns or a field holds.
	heading := *root
	if root.Kind == syntax.Func && root.Body != nil {
		heading.End = root.Body.Start
	} else if root.Kind != syntax.Assign || root.Y != nil && root.Y.Kind == syntax.Func {
		return
	}
	for word := range wordlist.Names(o.file.Text(&heading)) {
		if unicode.IsUpper(rune(word[0])) && word != d.name {
			d.members[word] = true
		}
	}
}

// has reports whether a declaration has or mentions a name.
func (d *declaration) has(name string) bool {
	return d.name == name || d.names[name] || d.members[name] || d.keys[name]
}
