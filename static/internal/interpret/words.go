package interpret

import (
	"strings"

	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// operands are a primitive's arguments. One that is left out is nil.
type operands []*term.Term

func (o operands) at(i int) *term.Term {
	if i < len(o) {
		return o[i]
	}
	return term.Nil
}

func (o operands) from(i int) []*term.Term { return o[min(i, len(o)):] }

// primitive evaluates a call of one of the words that tables are written in. It returns nil for other calls.
func (voc vocabulary) primitive(n *syntax.Node, sc *scope) *term.Term {
	name, l := n.X.Text, sc.line
	if name == "choose" && len(n.List) == 3 {
		side := func(i int) func() *term.Term { return func() *term.Term { return voc.eval(n.List[i], sc) } }
		return voc.fork(voc.eval(n.List[0], sc), l.site, side(1), side(2))
	}
	args := operands(voc.values(n.List, sc))
	for _, group := range [...]func(string, operands, *line) *term.Term{voc.checkWord, voc.valueWord, voc.collectionWord, voc.errorWord, voc.testWord, voc.argumentWord, voc.receiverWord, voc.suiteWord, voc.mockWord, voc.timingWord, voc.constantWord} {
		if result := group(name, args, l); result != nil {
			return result
		}
	}
	c := l.with(args...)
	c.scope, c.generic = sc, l.generic
	if strings.HasPrefix(name, "_") {
		c.receiver, c.name = l.receiver, l.name
		if result := voc.consult(c, name); result != nil {
			return result
		}
	}
	return voc.invoke(voc.lookup(name, sc), c)
}

// asWritten makes the call that a table's line stands for, as an ordinary one.
func (voc vocabulary) asWritten(l *line) *term.Term {
	callee := term.Named(l.name, term.Bare)
	if l.tookAll = true; l.receiver != nil {
		callee = term.MemberOf(l.receiver, l.name)
		if l.receiver.IsContainer() {
			callee = term.New(term.Member, l.name, voc.escape(l.receiver, 0))
		}
	}
	if l.isRead {
		return callee
	}
	return voc.plainCall(callee, l.invocation)
}
