package interpret

import (
	"slices"
	"strings"
	"unicode"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/static/internal/framework"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// dialect is the ways in which a language differs from the rest. The tables' README names the traits.
type dialect struct {
	table *framework.Table
	// absent is the value of an argument or entry that is left out.
	absent *term.Term

	functionScope, explicitSelf, implicitSelf, implicitReturn, bareCalls bool
	anyOrder, results, fixtures, publicTests, scriptTests                bool
	typed, classBased, labels, namedRows, extensions, methodNames        bool
	realDivision, identityByValue, numericBooleans                       bool
}

func newDialect(of language.Language) dialect {
	table, absent := framework.For(of), term.Nil
	has := func(trait string) bool { return table.Has("traits", trait) }
	if has("undefined") {
		absent = term.New(term.Null, "undefined")
	}
	return dialect{
		table: table, absent: absent,
		functionScope: has("function-scope"), explicitSelf: has("explicit-self"), implicitSelf: has("implicit-self"),
		implicitReturn: of.EndsWithValue(), bareCalls: has("bare-calls"), anyOrder: has("any-order"), results: has("results"),
		fixtures: has("fixtures"), publicTests: has("public-tests"), scriptTests: has("script-tests"),
		typed: has("typed"), classBased: has("class-based"), labels: has("argument-labels"), namedRows: has("named-rows"),
		extensions: has("extensions"), methodNames: has("method-names"), realDivision: has("real-division"),
		identityByValue: has("identity-by-value"), numericBooleans: has("numeric-booleans"),
	}
}

// imported is a name that is taken from a module.
func (lang *dialect) imported(name *term.Term) *term.Term {
	if lang.table.Has("globals", name.Text) && len(lang.table.Entries(name.Path)) == 0 {
		return term.Named(name.Text, term.Bare)
	}
	return term.Named(name.Path, term.Imported|term.Bare)
}

// starred returns a framework's name that a module has imported along with all the others, or nil.
func (lang *dialect) starred(m *module, name string) *term.Term {
	for _, star := range m.foreignStars {
		if path := star + "." + name; len(lang.table.Entries(path)) > 0 {
			return term.Named(path, term.Imported|term.Bare)
		}
	}
	return nil
}

// inheritedName is a member of a base class that the tests do not define.
func (lang *dialect) inheritedName(name string) *term.Term {
	if lang.classBased {
		return term.Named(name, term.Bare)
	}
	return term.Named(syntax.Self+"."+name, 0)
}

// isFailure reports whether a thrown value is a failed assertion, as against a planted error.
func (lang *dialect) isFailure(value *term.Term) bool {
	if value.Kind == term.Call {
		value = value.Kids[0]
	}
	return value.Kind == term.Name && lang.table.Has("failures", value.Text) && !lang.table.Has("broad-errors", value.Text)
}

func (lang *dialect) catchesFailures(classes *term.Term) bool {
	if classes.Kind == term.List {
		return len(classes.Kids) == 0 || slices.ContainsFunc(classes.Kids, lang.catchesFailures)
	}
	return classes.Kind == term.Null || lang.table.Has("failures", classes.Text)
}

// throws states that a call raises one of the classes.
func (lang *dialect) throws(call, classes *term.Term) *term.Term {
	if classes.Kind == term.List && len(classes.Kids) > 0 {
		options := make([]*term.Term, len(classes.Kids))
		for i, class := range classes.Kids {
			options[i] = lang.throws(call, class)
		}
		return term.Apply(term.OpOr, options...)
	}
	if classes.Kind == term.List || classes.Kind == term.Null || classes.Kind == term.Name && lang.table.Has("broad-errors", classes.Text) {
		classes = term.Nil
	}
	return term.New(term.Relation, string(term.Throws), raiser(call), classes)
}

// handedOver returns the framework's word of a name, if that is what unknown code passes to a
// callback, as in suite("cart", ({ it, expect }) => …). Otherwise it returns nil.
func (lang *dialect) handedOver(owner *term.Term, name string) *term.Term {
	if lang.scriptTests && owner.Is(term.OpArgument) && lang.table.Has("globals", name) {
		return term.Named(name, term.Bare)
	}
	return nil
}

// isAmbient reports whether an argument says nothing about the test, as its own handle does.
func (lang *dialect) isAmbient(arg *term.Term) bool {
	return arg.Kind == term.Name && lang.table.Has("ambient", arg.Path) || isTestInstance(arg)
}

// isUnknownAssertion reports whether a call looks like an assertion that no table knows.
func (lang *dialect) isUnknownAssertion(callee *term.Term, c *invocation, hasRunner, hasOperands bool) bool {
	if !c.isStatement || callee.Kind != term.Name && callee.Kind != term.Member {
		return false
	}
	if hasRunner && hasOperands {
		return true
	}
	for link := range callee.Spine() {
		// The first call of a chain such as verify(x).sent().
		if link.Kind == term.Call && link.Owner() == nil && lang.isAssertion(link.Callee()) {
			return true
		}
	}
	owner, _, _ := strings.Cut(callee.Path, ".")
	return lang.isAssertion(callee.Text) || callee.Kind == term.Name && lang.isAssertion(owner)
}

// isAssertion goes by a name's first word: checkTotal may be an assertion, and checkout is not.
func (lang *dialect) isAssertion(name string) bool {
	if !lang.table.Has("assertions", name) {
		return false
	}
	word := strings.TrimLeft(name, "_")
	if end := strings.IndexFunc(word[min(1, len(word)):], func(r rune) bool { return !unicode.IsLower(r) }); end >= 0 {
		word = word[:end+1]
	}
	return !slices.ContainsFunc([]string{"check", "expect", "require", "should", "verify"}, func(verb string) bool {
		return len(word) > len(verb) && strings.EqualFold(word[:len(verb)], verb)
	})
}
