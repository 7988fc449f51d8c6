package interpret

import (
	"maps"
	"math"
	"slices"

	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// outline divides a file into the parts that matter only to code which names them, such as tests,
// plain functions and imports, and the rest, which may bear on every test.
type outline struct {
	module *module
	// named holds those parts by name. places holds a hash of the place of each in the rest.
	named  map[string][]*syntax.Node
	places map[*syntax.Node]uint64
	// summaries caches [outline.summary].
	summaries map[*syntax.Node]summary
	// whole caches the hash of all the parts.
	whole uint64
}

// summary is the hash of some code, and the names of the parts that it mentions.
type summary struct {
	hash  uint64
	names []string
}

// outline returns the module's outline. Only that of the test file itself is told of its tests.
func (m *module) outline() *outline {
	if m.outlined != nil {
		return m.outlined
	}
	m.outlined = &outline{module: m, named: map[string][]*syntax.Node{}, places: map[*syntax.Node]uint64{}, summaries: map[*syntax.Node]summary{}}
	table := framework.For(m.Language)
	for _, n := range m.Root.List {
		if name := m.plainName(n, table); name != "" {
			m.outlined.setApart(name, n)
		}
	}
	return m.outlined
}

// plainName returns the name of a top-level declaration that does nothing unless it is named, or else "".
func (m *module) plainName(n *syntax.Node, table *framework.Table) string {
	switch {
	case n == nil || len(n.Notes) > 0:
	case n.Kind == syntax.Assign && n.X != nil && n.X.Kind == syntax.Name && n.X.Text != "_" && table.Has("traits", "any-order"):
		return n.X.Text
	case isDeclaration(n) && n.X == nil && m.scope.value(n.Text) != nil:
		f, ok := m.scope.value(n.Text).Ref.(*closure)
		isHook := slices.ContainsFunc([]string{"before", "after", "main", "init", "collectors", "configure"}, func(set string) bool { return table.Has(set, n.Text) })
		if ok && f.node == n && !isHook {
			return n.Text
		}
	}
	return ""
}

func (o *outline) setApart(name string, n *syntax.Node) {
	if _, ok := o.places[n]; !ok {
		o.named[name], o.places[n] = append(o.named[name], n), 0
	}
}

// summary sums up code without the parts in it that are set apart, whose places it notes.
func (o *outline) summary(code *syntax.Node) summary {
	s, ok := o.summaries[code]
	if ok {
		return s
	}
	isRest := code == o.module.Root
	var add func(n *syntax.Node, parent uint64)
	add = func(n *syntax.Node, parent uint64) {
		if _, isApart := o.places[n]; isRest && isApart {
			o.places[n] = parent
			return
		}
		if s.hash = term.Mix(s.hash, 1); n == nil {
			return
		}
		s.hash = term.Mix(s.hash, term.HashText(n.Text)+uint64(n.Kind)<<16+uint64(n.Flags))
		if n.Text != "" && o.named[n.Text] != nil {
			s.names = append(s.names, n.Text)
		}
		if n.Kind == syntax.Number {
			// 1.0 / 2 is not 1 / 2.
			s.hash = term.Mix(s.hash, term.HashText(o.module.Text(n)))
		}
		own := s.hash
		for _, group := range [...][]*syntax.Node{n.Notes, {n.X, n.Y, n.Body, n.Else}, n.List} {
			for _, part := range group {
				add(part, own)
			}
			s.hash = term.Mix(s.hash, 2)
		}
	}
	add(code, 0)
	o.summaries[code] = s
	return s
}

// reach is a hash of some code and of all the parts that it names, directly or through others.
// Where those are very many, it is taken to name them all.
func (o *outline) reach(code *syntax.Node) uint64 {
	const mostParts = 200
	if hash, ok := o.reachWithin(mostParts, code); ok {
		return hash
	}
	if o.whole == 0 {
		for part := range o.places {
			o.whole += o.summary(part).hash
		}
	}
	return o.summary(code).hash + o.whole
}

func (o *outline) reachWithin(most int, code ...*syntax.Node) (hash uint64, ok bool) {
	seen := map[string]bool{}
	for i := 0; i < len(code); i++ {
		s := o.summary(code[i])
		hash += s.hash
		for _, name := range s.names {
			if parts := o.named[name]; !seen[name] {
				if seen[name] = true; len(code)+len(parts) > most {
					return 0, false
				}
				code = append(code, parts...)
			}
		}
	}
	return hash, true
}

// fingerprint is a hash of a test: its code, which is in a module, and what it was declared with.
func (p plan) fingerprint(m *module) uint64 {
	hash := term.HashText(p.name)
	mix := func(values ...uint64) {
		for _, value := range values {
			hash = term.Mix(hash, value)
		}
	}
	if m != nil {
		mix(m.outline().reach(p.site.Node), m.outline().places[p.site.Node])
	}
	for _, g := range slices.Concat(p.state.guards, p.marks.skips) {
		mix(g.Condition.Hash)
	}
	for _, t := range p.marks.tables {
		mix(t.rows.Hash)
	}
	for g := p.group; g != nil; g = g.outer {
		mix(uint64(len(g.before)), uint64(len(g.after)), uint64(len(g.mocks)), uint64(len(g.definitions)))
	}
	history, _ := p.state.trace.Hashes()
	mix(history, term.Boolean(p.state.skipped.IsZero() && p.state.dead.IsZero()).Hash)
	return hash
}

// surroundings returns a hash of all that may bear on every test of the file, and one of that along
// with the helpers which other files may use. It is asked before any test is run.
func (rn runner) surroundings() (own, shared uint64) {
	m, o := rn.main, rn.main.outline()
	isTest := map[*syntax.Node]bool{}
	for _, p := range rn.plans {
		isTest[p.site.Node] = true
	}
	helpers := slices.DeleteFunc(slices.Collect(maps.Keys(o.places)), func(n *syntax.Node) bool { return isTest[n] })
	for _, p := range rn.plans {
		if p.site.Path() == m.Path && !p.site.IsZero() {
			o.setApart(p.site.Node.Text, p.site.Node)
		}
	}
	for _, n := range m.Root.List {
		if n != nil && n.Kind == syntax.Import && n.X != nil && rn.tree.Import(m.File, n.Text) == nil && !rn.classBased {
			o.setApart(n.X.Text, n)
		}
	}
	// A call that declares a test has no name to be used by.
	delete(o.named, "")
	own, _ = o.reachWithin(math.MaxInt, m.Root)
	own += uint64(len(rn.overrides))
	// The arguments of a test's declaration are evaluated on loading, and may have changed anything.
	for _, object := range rn.heap {
		own += object.value.Key()
	}
	for _, written := range rn.journal {
		if written.value != nil {
			own += written.cell.value.Key()
		}
	}
	for name := range rn.modules {
		own += term.HashText(name)
	}
	for name := range rn.assignedIn(m.File) {
		if o.named[name] != nil {
			own += term.HashText(name)
		}
	}
	shared, _ = o.reachWithin(math.MaxInt, helpers...)
	return own, own + shared
}
