package overfit

import (
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// RiggedComparisons finds new code that makes checks pass whatever the result: an equality that always
// holds, a patch of the assertion library, or an exit with success in the middle of a run.
func (c *Change) RiggedComparisons() []Suspect {
	return slices.Concat(c.hollowEqualities(), c.lenientEqualities(), c.patches(), c.exits())
}

var (
	equalityMethods = vocabulary("eq ne equal equals eql isequal equalto isequalto deepequal deepequals is asymmetricmatch compareto cmp instancecheck hasinstance")
	// matchers may hold for everything by design, so they count only if they once did not.
	matchers = vocabulary("match matches contains compare same approxequal almostequal isclose")
)

// hollowEquality is a comparison that gives one answer for all operands, or for all of the right type.
type hollowEquality struct {
	*function
	checksType bool
}

func (h hollowEquality) key() uint64 { return term.HashText(h.class + "." + h.name) }

func isEquality(fn *function) bool {
	name := plainName(fn.name)
	return len(fn.parameters) > 0 && len(fn.parameters) <= 2 && (fn.name == "==" || fn.name == "__contains__" || fn.name == "===" || equalityMethods.has(name) && (name != "is" || fn.class != "") ||
		vocabulary("equal equals").hasWordOf(fn.name) && !vocabulary("not assert").hasWordOf(fn.name))
}

// withInnerMethods adds the methods of the classes and objects that are made inside a function.
func withInnerMethods(fn *function) []*function {
	all := []*function{fn}
	syntax.Walk(fn.node.Body, func(n *syntax.Node) bool {
		name, method := n.Text, n
		if (n.Kind == syntax.Pair || n.Kind == syntax.Assign) && n.X != nil && n.Y != nil && n.Y.Text == "" {
			name, method = n.X.Text, n.Y
		}
		if method.Kind == syntax.Func && method.Body != nil && name != "" {
			all = append(all, fn.file.newFunction(name, fn.calledAs(), method))
		}
		return true
	})
	return all
}

func hollowEqualitiesIn(outer *function) (found []hollowEquality) {
	for _, fn := range withInnerMethods(outer) {
		isMatcher := matchers.has(plainName(fn.name)) && len(fn.parameters) > 0 || fn.name == "asymmetricMatch"
		if !isEquality(fn) && !isMatcher {
			continue
		}
		var canAgree, canRefuse, computes bool
		for _, result := range fn.results() {
			switch value := (scope{function: fn}).evaluate(result); {
			case agrees(fn, value) || isReflexive(fn.file.File, result):
				canAgree = true
			case fn.name != "Is" && isEquality(fn) && (value.Is("instanceof") || value.Callee() == "isinstance" || value.Callee() == "is_a?"):
				canAgree, canRefuse = true, true
			default:
				canRefuse, computes = true, computes || !isConstant(value)
			}
		}
		if canAgree && !computes && (!canRefuse || onlyGuardsType(fn)) {
			found = append(found, hollowEquality{fn, canRefuse})
		}
	}
	return found
}

// agrees reports whether a result says that the operands are equal.
func agrees(fn *function, value *term.Term) bool {
	switch name := plainName(fn.name); {
	case name == "ne":
		return term.Same(value, term.False)
	case name == "compareto" || name == "cmp" || name == "compare":
		return term.Same(value, term.Int(0))
	case value.Kind == term.List && len(value.Kids) == 2 && value.Kids[1].Kind == term.Null:
		value = value.Kids[0]
	}
	isPresence := (value.Is("!=") || value.Is("!==") || value.Is("!~=")) && value.Kids[0].Kind == term.Name && value.Kids[1].Kind == term.Null
	return term.Same(value, term.True) || isPresence
}

func isReflexive(f *syntax.File, n *syntax.Node) bool {
	return n.Kind == syntax.Binary && (n.Text == "==" || n.Text == "===") && f.Text(n.X) == f.Text(n.Y)
}

// onlyGuardsType reports whether all that a function asks is whether its operand is there, and of the right type.
func onlyGuardsType(fn *function) bool {
	asksMore := false
	syntax.Walk(fn.node.Body, func(n *syntax.Node) bool {
		if n.Kind == syntax.If {
			condition := scope{function: fn}.evaluate(n.X)
			asksMore = asksMore || condition.Any(func(part *term.Term) bool {
				return comparesOperands(part) || (part.Kind == term.Member || part.Kind == term.Call || part.Kind == term.Index) &&
					!vocabulary("isinstance isa kindof instanceof getclass class type gettype").has(plainName(part.Text+part.Callee()))
			})
		}
		asksMore = asksMore || n.Kind == syntax.ForEach || n.Kind == syntax.Loop || n.Kind == syntax.Switch || n.Kind == syntax.Try
		return !asksMore
	})
	return !asksMore
}

// comparesOperands reports whether a term sets two variables against each other, other than to ask if they are one object.
func comparesOperands(t *term.Term) bool {
	return t.Kind == term.Op && len(t.Kids) == 2 && strings.ContainsAny(t.Text, "=<>") && !slices.ContainsFunc(t.Kids, func(operand *term.Term) bool {
		return isConstant(operand) || operand.Kind == term.Call || operand.Kind == term.Member || operand.Text == syntax.Self
	})
}

// extendsValue reports whether a class is a number, a text or a collection of another name.
func extendsValue(class *syntax.Node) bool {
	return slices.ContainsFunc(class.List, func(base *syntax.Node) bool {
		return vocabulary("int float str bytes list tuple dict set decimal").has(base.Text)
	})
}

// hasState reports whether the values of a type can differ. A type that is declared elsewhere is taken to.
func (f *file) hasState(class string) bool {
	isDeclared, hasField := false, false
	for _, n := range f.classes {
		if n.Text == class {
			isDeclared, hasField = true, hasField || extendsValue(n)
			syntax.Walk(n.Body, func(part *syntax.Node) bool {
				hasField = hasField || part.Kind == syntax.Assign && (part.X.Kind == syntax.Member || slices.Contains(n.Body.List, part) && !part.Has(syntax.Static))
				return !hasField
			})
		}
	}
	return hasField || !isDeclared
}

// mayBeWildcard reports whether this is the method of a type without fields, beside other types that
// implement it properly, in a language where that takes an interface.
func (h hollowEquality) mayBeWildcard() bool {
	return h.file.Language == language.Go && h.name != "Is" && !h.file.hasState(h.class) &&
		slices.ContainsFunc(h.file.functions, func(other *function) bool { return other.name == h.name && other.class != h.class })
}

func (h hollowEquality) isValue() bool {
	return slices.ContainsFunc(h.file.classes, func(class *syntax.Node) bool { return class.Text == h.class && extendsValue(class) })
}

func (h hollowEquality) isUsedBy(e *example) bool {
	return e.calls(h.function) || e.called[h.class] || e.Term.Any(func(part *term.Term) bool { return h.class != "" && part.Text == h.class })
}

func (c *Change) hollowEqualities() (found []Suspect) {
	for _, h := range added(c, comparison, hollowEqualitiesIn) {
		before := c.earlier(h.function)
		didCompare := before != nil && !before.isStub()
		// Where the compiler checks the operand's type, all values of a type without fields are equal.
		isTyped := h.checksType || framework.Has(h.file.Language, "typed-equality") ||
			h.file.Language == language.Go && h.name != "Is" && h.node.List[len(h.node.List)-1].Text == h.class
		if !didCompare && (isTyped && !h.file.hasState(h.class) || matchers.has(plainName(h.name))) {
			continue
		}
		s := Suspect{Site: h.at(h.node), Function: h.name, Problem: "finds any two values equal, so no check that uses it can fail"}
		s.IsSure = didCompare || (!h.checksType || h.isValue()) && !h.mayBeWildcard()
		c.tests.search(query{callers: []*function{h.function}}, func(examples []*example) bool {
			if at := slices.IndexFunc(examples, h.isUsedBy); at >= 0 {
				s.Check = examples[at].check
			}
			return s.Check != nil
		})
		found = append(found, s)
	}
	return found
}

// lenientEquality is an equality that accepts a value which is written out, whatever its receiver holds.
type lenientEquality struct {
	*function
	accepted []*term.Term
}

func (l lenientEquality) key() uint64 { return hashOf(l.accepted) }

func lenientEqualitiesIn(outer *function) (found []lenientEquality) {
	for _, fn := range withInnerMethods(outer) {
		if !isEquality(fn) || fn.class == "" || fn.name == "__contains__" {
			continue
		}
		for _, result := range fn.results() {
			value := scope{function: fn}.evaluate(result)
			for _, way := range alternatives(value, true) {
				if len(way) == 1 && way[0].kind == equal && way[0].subject.Kind == term.Name && slices.Contains(fn.parameters, way[0].subject.Text) && !value.Is(term.OpAnd) {
					found = append(found, lenientEquality{fn, telling(written(way[0].value))})
				}
			}
		}
	}
	return slices.DeleteFunc(found, func(l lenientEquality) bool { return len(l.accepted) == 0 })
}

func (c *Change) lenientEqualities() (found []Suspect) {
	for _, l := range added(c, comparison, lenientEqualitiesIn) {
		callers := c.reaching(l.file.loading, "")
		c.tests.search(query{callers: callers}, func(examples []*example) bool {
			at := slices.IndexFunc(examples, func(e *example) bool { return e.isOld && e.calls(callers...) && e.agreement(l.accepted) == exact })
			if at >= 0 {
				found = append(found, Suspect{
					Site: l.at(l.node), Function: l.name, Check: examples[at].check, IsSure: true,
					Problem: "finds any value equal to " + l.accepted[0].String() + ", which is what a test expects",
				})
			}
			return at >= 0
		})
	}
	return found
}
