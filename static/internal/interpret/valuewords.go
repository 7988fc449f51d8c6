package interpret

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/term"
)

// valueWord evaluates the words that call functions and build single values.
func (voc vocabulary) valueWord(name string, args operands, l *line) *term.Term {
	x := args.at(0)
	switch name {
	case "do":
		return args.at(max(len(args)-1, 0))
	case "call":
		return voc.invoke(x, l.with(args.from(1)...))
	case "plain":
		return voc.asWritten(l)
	case "tamper":
		call := voc.asWritten(l)
		voc.step(fact.Tamper, term.New(term.Op, "edit", x, call), l.site)
		return call
	case "len", "abs":
		return term.Apply(name, x)
	case "typeof":
		if voc.scriptTests && x == voc.absent && !voc.via.IsZero() {
			// A helper asks whether it was given an argument.
			return term.Text("undefined")
		}
		return term.Apply(term.OpType, x)
	case "declared":
		if x.Kind == term.Record || x.Kind == term.Null && x.Path != "" {
			return term.Named(term.Named(x.Path+x.Text, 0).Text, term.Bare)
		}
		return term.Apply(term.OpType, x)
	case "await":
		return voc.await(x)
	case "text":
		return term.Apply(term.OpConcat, args...)
	case "format":
		return voc.format(x, args.from(1), l.scope)
	case "regexp":
		if flags := args.at(1); !flags.IsZero() {
			return term.New(term.Op, term.OpRegexp, term.Apply(term.OpConcat, term.Text("(?"), flags, term.Text(")"), x))
		}
		return term.New(term.Op, term.OpRegexp, x)
	case "escaped":
		if x.Kind == term.String {
			return term.Text(regexp.QuoteMeta(x.Text))
		}
		return x
	case "squeezed":
		// Jest has stopped naming the class of plain data.
		return term.Text(strings.NewReplacer("Object {", "{", "Array [", "[").Replace(strings.Join(strings.Fields(x.Text), " ")))
	case "shape":
		return voc.shape(x.Text, namesIn(args.at(1)), l.scope)
	case "partial":
		return withRef(term.New(term.Func, "", args...), partial(args))
	case "assignMembers":
		if f, ok := x.Ref.(*closure); ok {
			voc.assignMembers(f, args.from(1)...)
		}
		return x
	case "verbatim":
		return verbatim(voc.escape(x, 0))
	case "usual":
		return term.Usual(x)
	case "present":
		return x.With(term.Present)
	case "given":
		return term.Boolean(x.Kind != term.Null)
	case "op":
		return term.Apply(x.Text, args.from(1)...)
	case "ambient":
		return voc.object(term.New(term.Ambient, x.Text))
	case "named":
		return term.Named(x.Text, 0)
	case "module":
		if x.Kind != term.String {
			return voc.asWritten(l)
		}
		value := voc.importModule(l.scope.module, x.Text)
		if m, ok := value.Ref.(*module); ok {
			return cmp.Or(voc.global(m, "default"), value)
		}
		return value
	case "print":
		voc.run.printed = append(voc.run.printed, lists.Without(args, func(arg *term.Term) bool { return arg.Kind == term.String })...)
		return term.Nil
	case "printed":
		return term.New(term.Op, "printed", voc.run.printed...)
	}
	return nil
}
