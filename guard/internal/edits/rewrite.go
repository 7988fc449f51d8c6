package edits

import (
	"bytes"
	"go/build"
	"io"
	"os/exec"
	"path"
	"slices"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/harden"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/run/gotool"
	"github.com/guardian/guardian/internal/run/scope"
	"github.com/guardian/guardian/report"
)

// leaveToRunning marks the changes for the end of the turn, if their errors can wait.
func leaveToRunning(w *workspace.Workspace, tests []*workspace.Change, findings []report.Finding) bool {
	errors := finding.Errors(findings)
	if !canWait(w, tests, errors) {
		return false
	}
	for _, c := range tests {
		c.Provisional, c.Unsettled = true, finding.In(c.Path, errors)
	}
	return true
}

// canWait reports errors that are all rewrites which keep what is expected, and which running can settle
// at the end of the turn. It starts no process.
func canWait(w *workspace.Workspace, tests []*workspace.Change, errors []report.Finding) bool {
	isFinal := func(f report.Finding) bool {
		return !harden.CanSettle(f) || f.ExpectsOther || !finding.TaskCovers(w.Config, f) || w.Config.Rules[f.Rule] != ""
	}
	if len(errors) == 0 || slices.ContainsFunc(errors, isFinal) || !w.Config.Stop.Enabled || w.Config.Guard.OnFinding == config.Warn {
		return false
	}
	session := w.ReadSession()
	return !session.InTask() && w.Request.SawSessionStart() && (w.InGit() || session.TurnStart != "") &&
		lists.All(tests, func(c *workspace.Change) bool { return len(finding.In(c.Path, errors)) == 0 || canRun(c) })
}

func canRun(c *workspace.Change) bool {
	if path.Ext(c.Path) == ".go" {
		return goTestRuns(c)
	}
	return harden.HasRunner(c.Workspace.Repo.Root, c.Workspace.Config, c.Path, c.Before)
}

// goTestRuns reports whether the go command is at hand, and would build the test on this machine.
func goTestRuns(c *workspace.Change) bool {
	flags, flagsErr := gotool.ParseFlags(c.Workspace.Config.Go.TestFlags)
	if _, err := exec.LookPath("go"); err != nil || flagsErr != nil || scope.Hidden(c.Path) || !inModule(c.File) {
		return false
	}
	machine := build.Default
	machine.BuildTags = flags.Tags
	machine.OpenFile = func(string) (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(c.Before)), nil }
	built, err := machine.MatchFile(path.Split(c.Path))
	return built && err == nil
}

func inModule(f workspace.File) bool {
	dir := path.Dir(f.Path)
	return workspace.Exists(f.Workspace.File(path.Join(dir, "go.mod")).Abs()) || dir != "." && inModule(f.Workspace.File(dir))
}
