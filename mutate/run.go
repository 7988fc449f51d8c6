package mutate

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/report"
)

// run is one build of the switch, and all that is judged with it. A run that turns out to need more
// mutants gives way to another.
type run struct {
	*session
	// depth says, by folder, how much unchanged code to mutate for the sake of its tests, beyond what reading calls for.
	depth  map[string]depth
	trials []*trial
	// board holds today's code, and baseBoard the base's.
	board     *switchboard
	baseBoard parallel.Once[*switchboard]

	// discovery guards the packages once mutants are being judged.
	discovery sync.Mutex
	// packages holds the packages met so far, by folder.
	packages map[string]*pkg

	mu          sync.Mutex
	findings    []report.Finding
	done, total int
}

func (s *session) newRun(ctx context.Context, depths map[string]depth) (*run, error) {
	r := &run{session: s, depth: depths, packages: map[string]*pkg{}}
	return r, r.plan(ctx)
}

// judge returns the trials that there was reason to judge, in order.
func (r *run) judge(ctx context.Context) ([]*trial, error) {
	if err := r.load(ctx); err != nil {
		return nil, err
	}
	undoings, err := r.ownUndoings()
	if err == nil {
		err = r.prepare(ctx, undoings)
	}
	queue := r.queue()
	if err != nil {
		return queue, err
	}
	changed := r.sorted((*pkg).isChanged)
	fits := r.surelyFits(ctx, queue, changed)
	waiting := slices.DeleteFunc(slices.Clone(changed), func(p *pkg) bool { return p.today.started.Load() })
	started := slices.DeleteFunc(changed, func(p *pkg) bool { return slices.Contains(waiting, p) })
	compared := r.sorted((*pkg).needsOldTests)
	err = parallel.All(ctx,
		func(ctx context.Context) error { return each(ctx, r, compared, (*pkg).crossFailures) },
		func(ctx context.Context) error {
			if !fits {
				if err := r.compareAhead(ctx, queue); err != nil {
					return err
				}
			}
			return r.judgeAll(ctx, queue)
		},
		func(ctx context.Context) error { return each(ctx, r, started, (*pkg).confirmRed) })
	if err == nil {
		// The tests of a changed package must pass, whether or not a mutant needed them.
		err = each(ctx, r, waiting, (*pkg).confirmRed)
	}
	if err == nil {
		err = r.requirePassingTest()
	}
	if err == nil {
		err = r.reviewAll(ctx, queue)
	}
	if err == nil && !r.OnlyCompare {
		err = r.findIdleTests(ctx)
	}
	if err != nil {
		return queue, err
	}
	undone, err := r.tryOwnChange(ctx, undoings)
	if queue = append(queue, undone...); err != nil {
		return queue, err
	}
	optional, err := r.judgeOptional(ctx)
	return append(queue, optional...), err
}

func (r *run) result(queue []*trial, stopped error) Result {
	var result Result
	wasCutShort := slices.ContainsFunc(queue, func(t *trial) bool { return t.isSkipped })
	for _, t := range queue {
		if t.isCompared() {
			result.Compared++
		}
		if t.isCompared() && slices.ContainsFunc(t.oldTests, (*tests).isAtBase) {
			result.ComparedAcross++
		}
		if t.saysNothing() {
			continue
		}
		m := t.report(stopped)
		result.Mutants = append(result.Mutants, m)
		result.Sampled = result.Sampled || m.Reason == report.OverBudget
		if t.judged && t.reused {
			result.Reused++
		}
		if t.lost && !t.isToldAlready() {
			finding := t.lostKill()
			if wasCutShort && finding.Severity == report.Error {
				finding.Evidence = "The comparison of a test stops once it has lost a kill, so more may be lost."
			}
			r.note(finding)
		}
	}
	for _, t := range r.trials {
		if t.isWaived() && r.Shard.holdsID(t.ID) {
			result.Waived++
		}
	}
	for _, p := range r.sorted(anyPackage) {
		result.Functions += p.functions
		p.noteFlakyTests()
		for _, v := range p.comparison.reviews {
			result.OldTests = append(result.OldTests, v.result(&p.comparison))
		}
	}
	if stopped == nil {
		result.Unfinished = r.unfinished(queue)
	}
	slices.SortFunc(r.findings, func(a, b report.Finding) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Message, b.Message), cmp.Compare(a.Mutant, b.Mutant))
	})
	result.Findings = slices.CompactFunc(r.findings, func(a, b report.Finding) bool {
		return a.File == b.File && a.Line == b.Line && a.Message == b.Message && a.Mutant == b.Mutant
	})
	return result
}

func (r *run) note(finding report.Finding) {
	r.mu.Lock()
	defer r.mu.Unlock()
	finding.Check, finding.Severity = report.CheckMutation, cmp.Or(finding.Severity, report.Warning)
	r.findings = append(r.findings, finding)
}

// each does some work for each item, in order and a few at a time, until one fails.
func each[T any](ctx context.Context, r *run, items []T, work func(T, context.Context) error) error {
	return parallel.Each(ctx, r.Workers, len(items), func(ctx context.Context, i int) error { return work(items[i], ctx) })
}
