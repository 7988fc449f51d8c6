package interpret

import (
	"cmp"
	"slices"

	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// lookup returns what a name is bound to, or else a Name.
func (in *interpreter) lookup(name string, sc *scope) *term.Term {
	c, holder := sc.find(name)
	switch {
	case sc.line != nil && c == nil:
		return sc.line.word(name, in)
	case c != nil && holder.class != nil && holder == holder.class.scope && sc.self != nil && in.implicitSelf:
		// The instance may override what its class's scope holds.
		if value := in.own(in.current(sc.self), name); value != nil {
			return value
		}
	}
	if c != nil {
		return in.current(c.value)
	}
	if name == syntax.Self || name == syntax.Super {
		return in.selfOf(name, sc)
	}
	if value := in.ownInSight(name, sc); value != nil {
		return value
	}
	if value := in.defined(name); value != nil {
		return value
	}
	if value := cmp.Or(in.global(sc.module, name), in.starred(sc.module, name)); value != nil {
		return value
	}
	return term.Named(name, term.Bare)
}

// ownInSight returns a member of the running instance, or of one whose method its class was declared in.
func (in *interpreter) ownInSight(name string, sc *scope) *term.Term {
	var asked *term.Term
	for ; in.implicitSelf && sc != nil; sc = sc.parent {
		if sc.self == nil || sc.self == asked {
			continue
		}
		if value := in.own(in.current(sc.self), name); value != nil {
			return value
		}
		asked = sc.self
	}
	return nil
}

func (ex *explorer) selfOf(name string, sc *scope) *term.Term {
	self := sc.self
	if self == nil && sc.class != nil {
		self = sc.class.term
	}
	if self == nil {
		self = ex.run.self
	}
	if self == nil {
		return term.Named(name, term.Bare)
	}
	if name == syntax.Super {
		return withRef(term.New(term.Ambient, name), parent{self, sc.class})
	}
	return ex.current(self)
}

// read applies what reading a value does: a table's line for the name, or a call without parentheses.
func (in *interpreter) read(value *term.Term, site fact.Site, sc *scope) *term.Term {
	if value.Kind == term.Name {
		if result := in.framework().consult(&invocation{site: site, scope: sc, isRead: true}, value.Path, "*."+value.Text); result != nil {
			return result
		}
	} else if c, ok := value.Ref.(*closure); ok && c.node.Text != "" && (in.bareCalls || c.self != nil && in.isGetter(c)) {
		return in.enter(c, &invocation{site: site, scope: sc})
	}
	return value
}

// member reads owner.name.
func (in *interpreter) member(owner *term.Term, name string, site fact.Site, sc *scope) *term.Term {
	owner = memberOwner(owner, name)
	if value := in.own(owner, name); value != nil {
		return value
	}
	if owner.Kind == term.Name && len(in.table.Entries(owner.Path+"."+name)) > 0 {
		// A line for the whole path wins over one for the member of any value.
		return in.plainMember(owner, name)
	}
	if result := in.framework().consultMember(owner, name, &invocation{site: site, scope: sc, isRead: true}); result != nil {
		return result
	}
	return in.plainMember(owner, name)
}

// own returns a member that the tests define.
func (in *interpreter) own(owner *term.Term, name string) *term.Term {
	switch ref := owner.Ref.(type) {
	case *module:
		return in.global(ref, name)
	case *class:
		return in.classMember(ref, name, owner)
	case parent:
		return in.inherited(ref, name)
	case *instance:
		if owner.Field(name) == nil {
			return in.classMember(ref.class, name, owner)
		}
	}
	if owner.Kind == term.Call {
		return in.addedMember(owner, name)
	}
	if (owner.Kind == term.Map || owner.Kind == term.Record) && owner.Field(name) != nil {
		return in.current(term.MemberOf(owner, name))
	}
	return nil
}

func (in *interpreter) plainMember(owner *term.Term, name string) *term.Term {
	switch ref := owner.Ref.(type) {
	case *handle:
		return ref.word(name)
	case parent:
		return in.inheritedName(name)
	case *instance:
		if ref.isTest {
			return in.inheritedName(name)
		}
	case *class:
		if ref.isExtension() && !in.table.Has("test-bases", ref.name) {
			return term.MemberOf(term.Named(ref.name, term.Bare), name)
		}
		if in.classBased && len(in.lineageOf(ref)) > 0 && len(ref.foreign) > 0 {
			return in.inheritedName(name)
		}
	}
	switch {
	case owner.Kind == term.Name && in.table.Has("transparent", owner.Path):
		return term.Named(name, term.Bare)
	case owner.Kind == term.Map && owner.Sized() && !owner.Has(term.Open):
		return in.absent
	}
	return term.MemberOf(owner, name)
}

// assign stores a value in a target, or takes it apart for a pattern.
func (in *interpreter) assign(target *syntax.Node, value *term.Term, declare bool, sc *scope) {
	if target == nil {
		return
	}
	switch target.Kind {
	case syntax.Name:
		in.assignName(target.Text, value, declare, sc)
	case syntax.Member:
		in.store(in.eval(target.X, sc), term.Text(target.Text), value, at(target, sc))
	case syntax.Index:
		in.store(in.eval(target.X, sc), in.eval(target.Y, sc), value, at(target, sc))
	case syntax.Slice:
		in.cut(in.eval(target.X, sc))
	case syntax.List:
		in.unpack(target, value, declare, sc)
	case syntax.Map:
		for _, entry := range target.List {
			if entry.Kind == syntax.Pair && entry.X != nil {
				in.assign(entry.Y, in.take(value, entry.X.Text, at(entry, sc), sc), declare, sc)
			} else {
				in.assign(entry.X, value, declare, sc)
			}
		}
	case syntax.Assign:
		if value.Kind == term.Null {
			value = in.eval(target.Y, sc)
		}
		in.assign(target.X, value, declare, sc)
	case syntax.Spread, syntax.Unary, syntax.Param:
		in.assign(target.X, value, declare, sc)
	}
}

// take reads a member for a pattern. From a module, that is an import.
func (in *interpreter) take(owner *term.Term, name string, site fact.Site, sc *scope) *term.Term {
	if word := in.handedOver(owner, name); word != nil {
		return word
	}
	owner = in.canonical(owner, site, sc)
	value := in.member(owner, name, site, sc)
	if value.Kind == term.Name && value.Ref == nil && owner.Kind == term.Name && owner.Has(term.Imported) {
		return in.imported(value)
	}
	return value
}

func (in *interpreter) unpack(pattern *syntax.Node, value *term.Term, declare bool, sc *scope) {
	count := len(pattern.List)
	exact := value.Kind != term.List && in.functionScope
	for i, target := range pattern.List {
		var item *term.Term
		switch {
		case target != nil && target.Kind == syntax.Spread:
			exact = false
			item = term.Apply(term.OpSlice, value, term.Int(i), term.Nil, term.Nil)
		case value.Kind == term.List && value.Sized() && i >= len(value.Kids):
			item = in.absent
		case value.Kind == term.List || !in.results:
			item = in.index(value, term.Int(i))
		case i == 0:
			// Counted from the end, so that a function may gain a result.
			item = value
		default:
			item = term.New(term.Op, term.OpResult, value, term.Int(i-count))
		}
		in.assign(target, item, declare, sc)
	}
	if exact {
		in.imply(term.Relate(term.Equal, term.Apply(term.OpLen, value), term.Int(count)), at(pattern, sc))
	}
}

func (in *interpreter) assignName(name string, value *term.Term, declare bool, sc *scope) {
	switch {
	case name == "_":
		return
	case in.functionScope:
		in.write(sc.enclosingFunction().own(name), value)
		return
	case declare:
		in.write(sc.own(name), value)
		return
	}
	c, _ := sc.find(name)
	if c == nil && in.implicitSelf && sc.self != nil && in.current(sc.self).Field(name) != nil {
		in.store(in.current(sc.self), term.Text(name), value, fact.Site{})
		return
	}
	if c == nil && in.anyOrder && in.global(sc.module, name) != nil {
		c = in.globalCell(sc.module, name, 0)
	}
	if c == nil && in.typed && in.classBased && sc.self != nil && sc.self.Kind == term.Record {
		// Every variable is declared, so this one is a field of a base class.
		in.store(in.current(sc.self), term.Text(name), value, fact.Site{})
		return
	}
	if c == nil && in.results {
		// Every variable is declared, so this one belongs to the code under test.
		in.step(fact.Store, term.New(term.Op, term.OpStore, term.Named(name, term.Bare), in.escape(value, 0)), fact.Site{})
		return
	}
	if c == nil {
		c = sc.enclosingFunction().own(name)
	}
	in.write(c, value)
}

// store sets a field or item.
func (in *interpreter) store(owner, key, value *term.Term, site fact.Site) {
	if class, ok := owner.Ref.(*class); ok && key.Kind == term.String && !slices.Contains(class.counters, key.Text) {
		in.setMember(class, key.Text, value)
		return
	}
	if c, ok := owner.Ref.(*closure); ok && in.table.Has("marks", key.Text) {
		in.marksOf(c).hidden = value.IsZero()
		return
	}
	if f, ok := owner.Ref.(*closure); ok && in.scriptTests && key.Kind == term.String {
		in.assignMembers(f, term.New(term.Map, "", term.New(term.Pair, "", key, value)))
		return
	}
	if owner.Kind == term.List && key.Kind == term.String && key.Text == "length" {
		in.cut(owner)
		return
	}
	if owner.IsContainer() && owner.Object != 0 {
		if owner.Has(term.Open) {
			value = in.escape(value, 0)
		}
		in.update(owner, in.withEntry(owner, key, value))
		return
	}
	if in.export(in.modules[site.Path()], owner, key.Text, value) {
		return
	}
	if owner.Path == "sys.modules" && key.Kind == term.String {
		in.run.mocks = append(in.run.mocks, replacement{module: key.Text + ".", site: site})
	}
	in.storeOverFramework(owner, key.Text, value)
	place := term.IndexOf(owner, key)
	replaces := value.Kind == term.Func || value.Has(term.Double)
	stored := term.New(term.Op, term.OpStore, place, in.escape(value, 0))
	in.step(fact.Store, stored, site)
	if in.last = stored; replaces && key.Kind == term.String && !owner.Has(term.Double) {
		in.replace(key.Text, site)
	}
}
