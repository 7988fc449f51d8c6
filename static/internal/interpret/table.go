package interpret

import (
	"slices"
	"strings"
	"unicode"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// vocabulary evaluates the lines of a table, and the words that they are written in.
type vocabulary struct{ runner }

func (in *interpreter) framework() vocabulary { return vocabulary{runner{in}} }

// line is a table's line while it is being evaluated.
type line struct {
	*invocation
	// first is the number of checks that were made before it.
	first int
	// tookAll is set once it has used the call as it is written, with every argument.
	tookAll bool
}

// word gives a name in a table that is not a parameter.
func (l *line) word(name string, in *interpreter) *term.Term {
	switch {
	case name == "hole":
		return term.Hole
	case name == "member":
		return term.Text(l.name)
	case name == "statement":
		return term.Boolean(l.isStatement)
	case name == "testInstance" && in.run.self != nil:
		return in.current(in.run.self)
	case name == "inTest":
		return term.Boolean(in.run.isTest)
	case name == "acted":
		return term.Boolean(in.run.acted)
	case name == "annotated":
		return term.Text(in.annotated)
	case name == "undefined":
		return in.absent
	case name == "generic" && l.generic != nil:
		return l.generic
	case name == "this" && l.receiver != nil:
		return l.receiver
	case name == "it" && l.receiver != nil:
		if h := l.handle(); h != nil {
			return h.value
		}
		return in.current(l.receiver)
	case name == "generic" || name == "it" || name == "this":
		return term.Nil
	}
	return term.Named(name, term.Bare)
}

func (l *line) handle() *handle {
	if l.receiver == nil {
		return nil
	}
	h, _ := l.receiver.Ref.(*handle)
	return h
}

// handle is an object of a framework, such as what expect(x) returns.
type handle struct {
	kind                        string
	value                       *term.Term
	isSubject, negated, isAsync bool
	isDetached, isPolled        bool
	// first is the number of checks that were made before an async handle.
	first int
	// words are the members read from it that no table knows.
	words []string
	// options are the arguments that it was made with and no line took. They bear on its checks.
	options []*term.Term
}

func (h handle) term() *term.Term {
	t := term.New(term.Ambient, h.kind, h.value)
	t.Ref = &h
	return t
}

func (h handle) word(name string) *term.Term {
	h.words = append(slices.Clip(h.words), name)
	return h.term()
}

func (voc vocabulary) callHandle(callee *term.Term, h *handle, c *invocation) *term.Term {
	if h.isSubject && len(h.words) > 1 {
		// A word that no table knows may change what the last one means, as in include.members.
		return voc.unknownMatcher(h, c.args, c.site)
	}
	key := h.kind
	if len(h.words) > 0 {
		key += "." + h.words[len(h.words)-1]
	}
	c.receiver, c.name = callee, key
	if result := voc.consult(c, key); result != nil {
		return result
	}
	if h.isSubject && len(h.words) > 0 {
		return voc.unknownMatcher(h, c.args, c.site)
	}
	for _, arg := range c.args {
		voc.escape(arg, 0)
	}
	plain := *h
	plain.words = nil
	return plain.term()
}

// unknownMatcher records an assertion that no table knows. It is equal only to itself.
func (voc vocabulary) unknownMatcher(h *handle, args []*term.Term, site fact.Site) *term.Term {
	voc.unknown(h.value, strings.Join(h.words, "."), args, h.negated, site)
	next := *h
	if next.words = nil; h.isAsync {
		return voc.later(term.Nil, h.first, site)
	}
	return next.term()
}

func (voc vocabulary) unknown(subject *term.Term, name string, args []*term.Term, negated bool, site fact.Site) {
	operands := []*term.Term{term.Text(name)}
	for _, arg := range args {
		operands = append(operands, voc.escape(arg, 0))
	}
	claim := term.New(term.Relation, string(term.Unknown), voc.escape(subject, 0), term.New(term.List, "", operands...))
	if negated {
		claim = term.Not(claim)
	}
	voc.check(claim, site)
}

// consultPath applies the table's line for a call of a name.
func (voc vocabulary) consultPath(callee *term.Term, c *invocation) *term.Term {
	if callee.Kind != term.Name {
		return nil
	}
	if function := voc.overridden(callee.Path); function != nil && c.scope.line == nil {
		return voc.invoke(function, c)
	}
	c.receiver, c.name = nil, callee.Path
	if result := voc.consult(c, callee.Path, "*."+callee.Text); result != nil {
		return result
	}
	owner := strings.TrimSuffix(callee.Path, callee.Text)
	for _, pair := range voc.table.Words("forward") {
		if from, to, _ := strings.Cut(pair, "="); from+"." == owner {
			forwarded := *c
			forwarded.args = append([]*term.Term{term.Named(from, 0)}, c.args...)
			return voc.consult(&forwarded, to+"."+callee.Text)
		}
	}
	for _, pair := range voc.table.Words("forward-plain") {
		if from, to, _ := strings.Cut(pair, "="); from+"." == owner {
			if len(c.args) > 0 && isTestInstance(c.args[0]) {
				c = c.with(c.args[1:]...)
			}
			return voc.consult(c, to+"."+callee.Text)
		}
	}
	return nil
}

// consultMember applies the table's line for a member of a value.
func (voc vocabulary) consultMember(owner *term.Term, name string, c *invocation) *term.Term {
	c.receiver, c.name = owner, name
	if h, ok := owner.Ref.(*handle); ok {
		if len(h.words) > 0 && h.isSubject {
			return nil
		}
		if matcher := voc.overridden(h.kind + "." + name); matcher != nil && !c.isRead {
			taught := *c
			taught.args = append([]*term.Term{matcher}, c.args...)
			return voc.consult(&taught, h.kind+".<taught>")
		}
		return voc.consult(c, h.kind+"."+name, h.kind+".*")
	}
	if isTestInstance(owner) {
		return nil
	}
	return voc.consult(c, kindOf(owner)+"."+name, "."+name)
}

// kindOf names the values that have members of their own in a table.
func kindOf(t *term.Term) string {
	switch {
	case t.Is(term.OpThrown):
		return "Error"
	case t.Is(term.OpRegexp):
		return "Regexp"
	case t.Kind == term.Index && t.Kids[0].Text == "calls":
		return "Called"
	case t.Has(term.Double):
		return "Mock"
	case t.Kind == term.List:
		return "List"
	case t.Kind == term.Map:
		return "Map"
	case t.Kind == term.String:
		return "Text"
	case t.Kind == term.Func:
		return "Func"
	case t.Kind == term.Pattern:
		return "Pattern"
	}
	return "Other"
}

// consult evaluates the first line that fits under any of the keys. It returns nil if there is none.
func (voc vocabulary) consult(c *invocation, keys ...string) *term.Term {
	for _, key := range keys {
		for _, entry := range voc.table.Entries(key) {
			if !entry.Applies(!c.isRead, c.scope.module.imports) || len(voc.active) > 2*deepestCall {
				continue
			}
			definition := entry.Definition()
			own := *c
			sc := &scope{module: c.scope.module, function: true, self: c.scope.self, class: c.scope.class, line: &line{invocation: &own, first: len(voc.out.Checks)}}
			if extra, ok := voc.fits(definition.Params, c.args, sc); ok {
				voc.active = append(voc.active, nil)
				if c.isStatement {
					voc.statement = definition.Body
				}
				result := voc.eval(definition.Body, sc)
				voc.active = voc.active[:len(voc.active)-1]
				return voc.withOptions(result, voc.options(entry, extra, sc.line), sc.line)
			}
		}
	}
	return nil
}

// fits binds arguments to a line's parameters, if they are of the kinds that it is for, and returns those that are left.
func (voc vocabulary) fits(params []framework.Param, args []*term.Term, sc *scope) (extra []*term.Term, ok bool) {
	positional, named := splitArguments(args)
	sc.params = make([]param, 0, len(params))
	for _, param := range params {
		var value *term.Term
		given := slices.IndexFunc(named, func(arg *term.Term) bool { return arg.Kids[0].Text == param.Name })
		switch {
		case param.Rest:
			others := lists.Without(named, func(arg *term.Term) bool {
				return slices.ContainsFunc(params, func(p framework.Param) bool { return p.Name == arg.Kids[0].Text && !p.Rest })
			})
			value, positional = term.New(term.List, "", slices.Concat(positional, others)...), nil
			named = slices.DeleteFunc(named, func(arg *term.Term) bool { return slices.Contains(others, arg) })
		case given >= 0:
			value = named[given].Kids[1]
			named = slices.Delete(named, given, given+1)
		case len(positional) > 0:
			value, positional = positional[0], positional[1:]
		case param.Default == nil:
			return nil, false
		default:
			sc.bindParam(param.Name, voc.eval(param.Default, sc))
			continue
		}
		if kind, not := strings.CutPrefix(param.Kind, "!"); kind != "" && hasKind(value, kind) == not {
			return nil, false
		}
		sc.bindParam(param.Name, value)
	}
	return slices.Concat(positional, named), true
}

func hasKind(t *term.Term, kind string) bool {
	switch kind {
	case "func":
		return t.Kind == term.Func
	case "text":
		return t.Kind == term.String || t.Is(term.OpConcat)
	case "number":
		return t.Kind == term.Number
	case "bool":
		return t.Kind == term.Bool
	case "nil":
		return t.Kind == term.Null && !t.Has(term.Open)
	case "scalar":
		return t.IsScalar() || t.Is(term.OpSentinel)
	case "class":
		_, ok := t.Ref.(*class)
		return ok
	case "literal":
		return t.Has(term.Literal)
	case "regexp":
		return t.Is(term.OpRegexp) || t.Callee() == syntax.Regexp
	case "name":
		return t.Kind == term.Name
	case "ambient":
		return t.Kind == term.Ambient
	case "record":
		return t.Kind == term.Record
	case "call":
		return t.Kind == term.Call
	case "failure":
		return t.IsRaisable()
	case "pattern":
		return t.Kind == term.Pattern
	case "condition":
		return t.IsCondition()
	case "type":
		return t.Kind == term.Name && strings.IndexFunc(t.Text, unicode.IsUpper) == 0
	}
	if h, ok := t.Ref.(*handle); ok {
		return h.kind == kind
	}
	return strings.EqualFold(kindOf(t), kind)
}
