package interpret

import (
	"cmp"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// retryGuard holds where more than a number of attempts fail in a row, as it takes to fail a test that is retried.
func retryGuard(spared *term.Term, site fact.Site) fact.Guard {
	return fact.Guard{Condition: term.New(term.Relation, string(term.Greater), term.New(term.Op, term.OpFailures), spared), Site: site, Reach: fact.Test}
}

// poll marks checks as ones that pass if any attempt does.
func poll(checks []*fact.Check, site fact.Site) {
	for _, check := range checks {
		if !check.Implied && !slices.ContainsFunc(check.Given, fact.Guard.IsRetry) {
			check.Given = append(slices.Clip(check.Given), retryGuard(term.Int(1), site))
		}
	}
}

// retryLoop is a loop that only tries again, and the calls whose results it waited for.
type retryLoop struct {
	site  fact.Site
	calls map[uint64]bool
}

// watchRetries runs a loop. If it only tries again, the checks in it whose failure it can get past count as polled,
// and so will later checks on what it computed.
func (in *interpreter) watchRetries(loop *syntax.Node, sc *scope, run func()) {
	first := len(in.out.Checks)
	if run(); !in.triesAgain(loop) {
		return
	}
	made := in.out.Checks[min(first, len(in.out.Checks)):]
	found := retryLoop{at(loop, sc), map[uint64]bool{}}
	for _, check := range made {
		if atom := fact.AtomOf(check.Claim); atom.Verb == term.Runs && check.Implied && !in.table.Has("ignored", atom.Subject.Callee()) {
			found.calls[atom.Subject.Hash] = true
		}
	}
	in.run.retries = append(in.run.retries, found)
	// A check that comes before every way out is made on the first turn, and must pass then.
	if way := firstOfKind(loop.Body, syntax.Try, syntax.Continue, syntax.Break, syntax.Return); way != nil {
		poll(lists.Without(made, func(check *fact.Check) bool {
			isBefore := func(site fact.Site) bool { return found.site.Contains(site) && site.Node.End <= way.Start }
			return isBefore(check.Site) || isBefore(check.Call)
		}), found.site)
	}
}

// pollIfAwaited polls a check on the result of a call that a loop made until it suited.
func (r *run) pollIfAwaited(check *fact.Check) {
	for _, loop := range r.retries {
		for part := range check.Claim.Parts() {
			if loop.calls[part.Hash] {
				poll([]*fact.Check{check}, loop.site)
				return
			}
		}
	}
}

// isFailure recognises a statement that fails the test outright.
func isFailure(n *syntax.Node) bool {
	return n != nil && n.Kind == syntax.Call && n.X != nil && slices.Contains([]string{"Error", "Errorf", "Fatal", "Fatalf", "Fail", "fail"}, n.X.Text)
}

// firstOfKind passes over the branches that fail the test, since to leave a loop there is not to succeed.
func firstOfKind(root *syntax.Node, kinds ...syntax.Kind) (found *syntax.Node) {
	syntax.Walk(root, func(n *syntax.Node) bool {
		if found == nil && slices.Contains(kinds, n.Kind) {
			found = n
		}
		return found == nil && n.Kind != syntax.Func && (n == root || n.Kind != syntax.Block || !slices.ContainsFunc(n.List, isFailure))
	})
	return found
}

// triesAgain recognises a loop that may stop early, and that counts its turns without using the count, or waits between them.
func (lang *dialect) triesAgain(loop *syntax.Node) bool {
	counter := counterOf(loop)
	isOpenEnded := loop.Kind == syntax.Loop && loop.X != nil && (counter == nil || loop.X.Text == term.OpAnd)
	if !isOpenEnded && firstOfKind(loop.Body, syntax.Break, syntax.Return) == nil {
		return false
	}
	if counter != nil {
		return !lang.takesAsInput(loop.Body, counter)
	}
	waits := false
	syntax.Walk(loop, func(n *syntax.Node) bool {
		name := strings.ToLower(n.Text)
		waits = waits || (n.Kind == syntax.Name || n.Kind == syntax.Member) && slices.ContainsFunc(
			[]string{"sleep", "delay", "deadline", "settimeout", "attempt", "tries"}, func(word string) bool { return strings.Contains(name, word) })
		return !waits
	})
	return waits && loop.Kind == syntax.Loop
}

// counterOf returns the variable in which a loop counts, or nil if it goes by anything else.
func counterOf(loop *syntax.Node) *syntax.Node {
	switch over := loop.Y; {
	case over == nil:
	case loop.Kind == syntax.Loop && over.Kind == syntax.Assign && over.X != nil && over.X.Kind == syntax.Name:
		return over.X
	case loop.Kind == syntax.ForEach && (over.Kind == syntax.Number || over.Text == ".." || over.Text == "..=" || over.Kind == syntax.Call && over.X != nil && over.X.Text == "range"):
		return cmp.Or(loop.X, loop.Else, over)
	}
	return nil
}

// takesAsInput reports whether a counter is passed on, stored or used as an index, other than to wait or log.
func (lang *dialect) takesAsInput(body, counter *syntax.Node) (isInput bool) {
	syntax.Walk(body, func(n *syntax.Node) bool {
		if n.Kind == syntax.Call && n.X != nil && (lang.table.Has("ignored", n.X.Text) || strings.HasPrefix(n.X.Text, "Log") || strings.HasPrefix(n.X.Text, "Fatal")) {
			return false
		}
		if n.Kind == syntax.Call || n.Kind == syntax.Index || n.Kind == syntax.Assign {
			isInput = isInput || slices.ContainsFunc(append(slices.Clip(n.List), n.Y), func(operand *syntax.Node) bool { return mentions(operand, counter.Text) })
		}
		return !isInput
	})
	return isInput
}
