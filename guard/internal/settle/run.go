package settle

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/internal/edits"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/harden"
	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/git/change"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
)

// windDown is the time that a run gets, past its budget, to end by itself.
const windDown = 5 * time.Second

// runOldTests hands the turn to package harden, which runs the old tests beside any rewritten ones, and
// returns the errors. Where there are none, the person is told of the rewrites.
func runOldTests(ctx context.Context, w *workspace.Workspace, tests, code []*workspace.Change, deadline time.Time) []report.Finding {
	var rewrites []report.Finding
	for _, c := range tests {
		rewrites = append(rewrites, c.Unsettled...)
	}
	if len(rewrites) == 0 {
		if len(code) == 0 {
			return nil
		}
		return errorsIn(run(ctx, w, oldVersions(map[string][]byte{}, code), deadline), w.Config, nil, code)
	}
	// The old tests need all of the old source to build.
	old, err := w.ChangedInTurn(ctx, func(workspace.File) bool { return true })
	if err != nil {
		return notRun(rewrites, err.Error())
	}
	result := run(ctx, w, oldVersions(old, tests), deadline)
	if result.Incomplete != "" {
		return notRun(rewrites, result.Incomplete)
	}
	errors := errorsIn(result, w.Config, tests, code)
	if len(errors) == 0 {
		tellSettled(ctx, w, lists.Filter(result.Findings, func(f report.Finding) bool { return harden.CanSettle(f) && edits.IsAbout(f, tests) }))
	}
	return errors
}

// oldVersions adds to old what the files held before the changes.
func oldVersions(old map[string][]byte, changes []*workspace.Change) map[string][]byte {
	for _, c := range changes {
		old[c.Path] = c.Before
	}
	return old
}

func notRun(rewrites []report.Finding, why string) []report.Finding {
	rewrites[0].Evidence = "The old tests could not be run beside the new: " + why
	return rewrites
}

func run(ctx context.Context, w *workspace.Workspace, old map[string][]byte, deadline time.Time) report.Report {
	w.Commit() // Other hooks must not wait for the run.
	opts, err := harden.Configured(w.Config)
	if err != nil {
		return report.Report{Incomplete: err.Error()}
	}
	opts.Dir = w.Repo.Root
	cfg := w.Config
	cfg.Go.Mutation.Budget = min(cfg.Go.Mutation.Budget, time.Until(deadline)-windDown)
	ctx, cancel := context.WithDeadline(ctx, deadline)
	defer cancel()
	turn := harden.Turn{Root: w.Repo.Root, Before: change.Overlay(os.DirFS(w.Repo.Root), old), Paths: slices.Collect(maps.Keys(old))}
	result := harden.Settle(ctx, turn, harden.Options{Config: cfg, Running: opts})
	if ctx.Err() != nil {
		result.Incomplete = "they did not end in time; the user can raise stop.timeout_seconds"
	}
	return result
}

// errorsIn leaves out other tests that changed in the turn: those were judged at once, or the person allowed them.
func errorsIn(result report.Report, cfg config.Config, tests, code []*workspace.Change) []report.Finding {
	found := lists.Filter(result.Findings, func(f report.Finding) bool {
		return edits.IsAbout(f, tests) || catalog.IsOverfitting(f.Rule) && edits.IsAbout(f, code)
	})
	for i, f := range found {
		// `harden` only warns of a new behaviour that today's tests pin. Here that is the person's to allow, as a new value is.
		if f.Rule == catalog.OldTestFails && cfg.Rules[f.Rule] == "" {
			found[i].Severity = report.Error
		}
	}
	// What running showed comes before the rewrite that it is about.
	ran := lists.Filter(found, func(f report.Finding) bool { return f.Check != report.CheckStatic })
	return finding.Errors(append(ran, lists.Filter(found, func(f report.Finding) bool { return f.Check == report.CheckStatic })...))
}

// tellSettled says in one line what running showed.
func tellSettled(ctx context.Context, w *workspace.Workspace, settled []report.Finding) {
	if len(settled) == 0 {
		return
	}
	var shown []string
	for _, f := range settled {
		shown = append(shown, f.Message)
	}
	w.Log(ctx, finding.LogEntry(state.Settled, settled))
	w.Request.Notify("Guardian ran the old tests beside the new: %s.", finding.Quote(strings.Join(slices.Compact(shown), "; ")))
}
