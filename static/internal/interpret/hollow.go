package interpret

import (
	"slices"
	"strconv"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// isMeantToFail reports whether an assertion is false by its very words, as assert False is, and
// not by a value that was followed. Beside the literal there may be a message.
func isMeantToFail(l *line) bool {
	if isTrivial(l.site) {
		return true
	}
	values := lists.Without(l.args, func(arg *term.Term) bool {
		return arg.Kind == term.String || arg.Kind != term.Bool && !arg.Has(term.Literal)
	})
	return l.handle() == nil && len(values) == 1 && slices.ContainsFunc(operandsOf(l.site.Node), func(n *syntax.Node) bool { return n.Kind == syntax.Bool })
}

// isWrittenOut reports whether an expression has no name in it, or is false whatever its names hold.
func isWrittenOut(n *syntax.Node) bool {
	if n != nil && n.Kind == syntax.Binary && n.Text == term.OpAnd {
		return isWrittenOut(n.X) || isWrittenOut(n.Y)
	}
	literal := true
	syntax.Walk(n, func(part *syntax.Node) bool {
		literal = literal && part.Kind != syntax.Name
		return literal
	})
	return literal
}

// operandsOf lists what an assertion is given along its chain of calls, but for a test's handle.
func operandsOf(n *syntax.Node) []*syntax.Node {
	var operands []*syntax.Node
	for ; n != nil && (n.Kind == syntax.Call || n.Kind == syntax.Member); n = n.X {
		for _, operand := range slices.Backward(n.List) {
			if operand != nil && (operand.Kind != syntax.Name || operand.Text != "t") {
				operands = append(operands, operand)
			}
		}
		if n.Kind == syntax.Member && n.X != nil && n.X.Kind != syntax.Call && strings.HasPrefix(strings.ToLower(n.Text), "should") {
			// In x.ShouldBe(0), the subject comes first.
			operands = append(operands, n.X)
			break
		}
	}
	slices.Reverse(operands)
	return operands
}

// isTrivial reports whether an assertion holds nothing but literals.
func isTrivial(site fact.Site) bool {
	operands := operandsOf(site.Node)
	if len(operands) > 1 && operands[0].Kind == syntax.Bool && site.Node.X != nil && strings.HasSuffix(strings.ToLower(site.Node.X.Text), operands[0].Text) {
		// In assertTrue(true, f()), the call is only the message.
		return true
	}
	return len(operands) > 0 && !slices.ContainsFunc(operands, func(n *syntax.Node) bool {
		if n.Kind == syntax.Binary && n.Text == term.OpOr {
			return !isWrittenOut(n.X) && !isWrittenOut(n.Y)
		}
		return !isWrittenOut(n)
	})
}

// isTautology reports whether an assertion compares a variable with itself.
func isTautology(site fact.Site) bool {
	operands := operandsOf(site.Node)
	return len(operands) > 0 && comparesItself(operands[0], site.File) || len(operands) > 1 && sameVariable(operands[0], operands[1], site.File)
}

func comparesItself(n *syntax.Node, file *syntax.File) bool {
	return n != nil && n.Kind == syntax.Binary && strings.HasSuffix(n.Text, "=") && sameVariable(n.X, n.Y, file)
}

func sameVariable(a, b *syntax.Node, file *syntax.File) bool {
	return a != nil && b != nil && (a.Kind == syntax.Name || a.Kind == syntax.Member) && file.Text(a) == file.Text(b) && !strings.Contains(file.Text(a), "(")
}

// markFolded marks the assertions of which nothing is left but a claim that was computed to hold.
// In a helper, a row or a branch, a claim may hold for some values only because it is meant for others.
func markFolded(checks []*fact.Check) {
	// The links of a chain, such as rejects.toThrow(), start at one offset.
	open := map[int]bool{}
	for _, check := range checks {
		if !check.Claim.Has(term.Literal) && !check.Implied && !check.Site.IsZero() {
			open[check.Site.Node.Start] = true
		}
	}
	for _, check := range checks {
		isDirect := !check.Site.IsZero() && check.Call.IsZero() && check.Row.IsZero() && len(check.Given) == 0
		if (check.State == fact.Constant || check.State == fact.Skipped) && check.Claim.Has(term.Literal) && isDirect && !open[check.Site.Node.Start] && !isTrivial(check.Site) {
			check.Folded, check.Claim = check.State == fact.Constant, unknownClaim(check.Site, false)
		}
	}
}

// unknownClaim stands for an assertion by its words, without what a formatter may change. Without
// variables, it also leaves out the names that are not called.
func unknownClaim(site fact.Site, withVariables bool) *term.Term {
	var words []string
	var callee *syntax.Node
	syntax.Walk(site.Node, func(n *syntax.Node) bool {
		switch {
		case n.Kind == syntax.Call:
			callee = n.X
		case n.Kind == syntax.String:
			words = append(words, strconv.Quote(n.Text))
		case n.Text != "" && (withVariables || n.Kind != syntax.Name || n == callee):
			words = append(words, n.Text)
		}
		return true
	})
	return term.New(term.Relation, string(term.Unknown), term.Text(strings.Join(words, " ")), term.Nil)
}
