package interpret

import (
	"cmp"
	"slices"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// allocate makes an instance whose fields hold the given values, or else their defaults.
func (in *interpreter) allocate(c *class, args []*term.Term, isTest bool) *term.Term {
	self := in.object(term.New(term.Record, c.name))
	self.Ref, self.Flags = &instance{c, isTest}, self.Flags|term.Local
	if len(in.active) > deepestCall || slices.Contains(in.active, c.node) && in.results {
		return self
	}
	in.active = append(in.active, c.node)
	defer func() { in.active = in.active[:len(in.active)-1] }()
	positional, named := splitArguments(args)
	var kids []*term.Term
	lineage := in.lineageOf(c)
	if in.results {
		lineage = lineage[:1]
	}
	for _, owner := range slices.Backward(lineage) {
		sc := owner.scope.child()
		sc.self = self
		for _, field := range owner.fields {
			key := term.Text(field.X.Text)
			switch given := slices.IndexFunc(named, func(arg *term.Term) bool { return arg.Kids[0].Text == key.Text }); {
			case given >= 0:
				kids, named = append(kids, named[given]), slices.Delete(named, given, given+1)
			case in.explicitSelf && slices.ContainsFunc(kids, func(kid *term.Term) bool { return term.Same(kid.Kids[0], key) }):
			case len(positional) > 0:
				kids, positional = append(kids, term.New(term.Pair, "", key, positional[0])), positional[1:]
			case in.results:
				kids = append(kids, term.New(term.Pair, "", key, in.eval(field.Y, owner.scope.parent)))
			case in.explicitSelf && len(args) > 0 && !isTest:
				kids = append(kids, term.New(term.Pair, "", key, cmp.Or(in.memberIn(lineage, key.Text, nil), term.Nil)))
			case !in.explicitSelf:
				// A later field's value may read this one.
				kids = append(kids, term.New(term.Pair, "", key, in.fieldValue(field, sc)))
				in.update(self, self.WithKids(slices.Clone(kids)))
			}
		}
	}
	filled := self.WithKids(slices.Concat(kids, named, positional))
	if in.heap[self.Object] != nil {
		in.update(self, filled)
	}
	return filled
}

func (in *interpreter) construct(c *class, call *invocation) *term.Term {
	if in.results && len(call.args) == 1 {
		// Go has no constructors: this converts a value's type.
		return namedAs(call.args[0], c.name)
	}
	if c.isExtension() && c.declares(syntax.Constructor) == term.Nil && c.declares("==") == term.Nil {
		return in.plainCall(withRef(term.Named(c.name, term.Bare), c), call)
	}
	return in.instantiate(c, call, false)
}

// addedMember returns what an extension adds to a value that the code under test made, or nil. A
// method that calls its own name only adds a kind of argument.
func (in *interpreter) addedMember(made *term.Term, name string) *term.Term {
	c, ok := made.Kids[0].Ref.(*class)
	if !ok || !c.isExtension() {
		return nil
	}
	if f, ok := c.declares(name).Ref.(*closure); !ok || mentions(f.node.Body, name) {
		return nil
	}
	return in.classMember(c, name, made)
}

func (in *interpreter) instantiate(c *class, call *invocation, isTest bool) *term.Term {
	if in.memberIn(in.lineageOf(c), syntax.Constructor, nil) == nil {
		self := in.allocate(c, call.args, isTest)
		if method := in.special(self, "constructed"); method != nil {
			in.invoke(method, call.with())
		}
		return in.current(self)
	}
	self := in.allocate(c, nil, isTest)
	in.invoke(in.classMember(c, syntax.Constructor, self), call)
	return in.current(self)
}

func (in *interpreter) record(n *syntax.Node, sc *scope) *term.Term {
	kind := in.eval(n.X, sc)
	c, isOurs := kind.Ref.(*class)
	switch {
	case !isOurs:
		return in.object(term.New(term.Record, kind.Text, in.values(n.List, sc)...))
	case c.node.Else != nil:
		return in.literalOf(c, n, sc)
	}
	return in.allocate(c, in.values(n.List, sc), false)
}

// exercise runs the methods of a fake, as the code under test may once it has been handed one.
// It returns, as Pairs, the answers that they always give.
func (in *interpreter) exercise(c *class, self *term.Term) (answers []*term.Term) {
	if in.run.exercising {
		return nil
	}
	in.run.exercising = true
	defer in.detach(len(in.out.Checks))
	for _, name := range c.names {
		if method := in.classMember(c, name, self); method != nil && name != syntax.Constructor {
			if f, ok := method.Ref.(*closure); ok {
				if did := in.callback(f).Kids; len(did) > 0 && in.isFixedAnswer(did[len(did)-1]) {
					answers = append(answers, term.New(term.Pair, "", term.Text(name+term.Answered), did[len(did)-1]))
				}
			}
		}
	}
	in.run.exercising = false
	return answers
}

// isFixedAnswer reports whether a method's result is written out, or is an error that it makes. No result at all is not.
func (lang *dialect) isFixedAnswer(value *term.Term) bool {
	if value.Kind == term.List && len(value.Kids) > 0 && !value.IsAnswer() {
		return lists.All(value.Kids, lang.isFixedAnswer)
	}
	return value.IsAnswer() || value.IsScalar() && value != lang.absent && value != term.Nil || value.Is(term.OpRaise) || value.Has(term.Present)
}

// special returns an instance's method that has one of the names in a set, or nil.
func (in *interpreter) special(self *term.Term, set string) *term.Term {
	for _, name := range in.table.Words(set) {
		if method := in.own(self, name); method != nil {
			return method
		}
	}
	return nil
}

// ownEquality compares two values by a method that the tests' own class of either has for that. It returns nil if there is none.
func (in *interpreter) ownEquality(n *syntax.Node, x, y *term.Term, sc *scope) *term.Term {
	if n.Text != "==" && n.Text != "!=" {
		return nil
	}
	for _, sides := range [...][2]*term.Term{{x, y}, {y, x}} {
		if method := in.special(sides[0], "equality"); method != nil && sides[1].Kind != term.Record {
			same := in.invoke(method, &invocation{args: sides[1:], site: at(n, sc), scope: sc})
			if n.Text == "!=" {
				return term.Not(same)
			}
			return same
		}
	}
	return nil
}

// managedField returns a field as a subject where other code has a say in its value, as a base class
// or a decorator of the code under test has. It returns nil for any other, and inside the class itself.
func (in *interpreter) managedField(owner *term.Term, name string, value *term.Term, sc *scope) *term.Term {
	if in.typed || !value.IsScalar() || !value.Has(term.Fixed) || isTestInstance(owner) {
		return nil
	}
	c, isClass := owner.Ref.(*class)
	if i, ok := owner.Ref.(*instance); ok {
		c = i.class
	}
	if c == nil || slices.Contains(in.lineageOf(c), sc.class) || !in.isManaged(c) {
		return nil
	}
	if isClass {
		owner = term.New(term.Record, c.name, term.New(term.Pair, "", term.Text(name), value)).With(term.Local)
	}
	return term.New(term.Member, name, owner)
}

func (lang *dialect) isManaged(c *class) bool {
	others := slices.Clone(c.foreign)
	for _, ancestor := range c.lineage {
		for _, note := range ancestor.node.Notes {
			others = append(others, calleeOf(note).Text)
		}
	}
	isSuite := lang.table.Has("test-classes", c.name) || slices.ContainsFunc(c.foreign, func(base string) bool { return lang.table.Has("test-bases", base) })
	return !isSuite && slices.ContainsFunc(others, func(name string) bool { return !lang.table.Has("plain-classes", name) })
}

// calleeOf returns the name in an annotation, which may have arguments.
func calleeOf(note *syntax.Node) *syntax.Node {
	if note.Kind == syntax.Call && note.X != nil {
		return note.X
	}
	return note
}
