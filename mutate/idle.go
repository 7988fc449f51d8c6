package mutate

import (
	"context"
	"fmt"
	"slices"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/mutate/internal/testindex"
	"github.com/guardian/guardian/report"
)

// findIdleTests warns of new and rewritten tests that kill nothing. Each is left to one shard, which
// tries it on the mutants of all shards.
func (r *run) findIdleTests(ctx context.Context) error {
	type suspect struct {
		among *tests
		testindex.Change
	}
	var suspects []suspect
	for _, m := range r.modules {
		for _, p := range m.sorted(func(p *pkg) bool { return p.distance == 1 }) {
			for _, change := range p.today.changes {
				if change.Rewritten {
					suspects = append(suspects, suspect{p.today, change})
				}
			}
		}
	}
	return r.each(ctx, len(suspects), func(ctx context.Context, i int) error {
		if !r.Shard.holds(i) {
			return nil
		}
		return suspects[i].among.checkIdle(ctx, suspects[i].Change)
	})
}

func (t *tests) checkIdle(ctx context.Context, test testindex.Change) error {
	r := t.pkg.module.run
	reached, err := t.reachedBy(ctx, []testindex.Change{test})
	if err != nil || len(reached) == 0 || slices.ContainsFunc(reached, func(tr *trial) bool { return tr.today.killer == t && tr.today.KilledBy == test.Name }) {
		return err
	}
	for _, tr := range reached {
		if r.clock.past(r.Budget) {
			return nil
		}
		if tr.today.Status.Survived() {
			continue
		}
		verdict, err := t.judgeBy(ctx, tr, test.Name)
		if err != nil || verdict.Status != report.Lived && verdict.Status != report.Invalid {
			return err
		}
	}
	r.note(report.Finding{
		Rule: catalog.KillsNothing, File: test.File, Line: test.Line,
		Message: fmt.Sprintf("%s reaches %s and catches none", test.Name, words.Count(len(reached), "mutant")),
		Fix:     "Make each test that catches nothing check the results of the code that it runs.",
	})
	return nil
}

// holds reports whether the item at a place in a list falls to this shard.
func (s Shard) holds(place int) bool { return s.Count == 0 || place%s.Count == s.Index-1 }
