package edits

import (
	"os"
	"slices"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/internal/git/change"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static"
)

// overfitting finds production code that the changes fit to a test. An edit that cannot be reproduced
// is left to the host, which will fail to make it too.
func overfitting(w *workspace.Workspace, changes []*workspace.Change) []report.Finding {
	changes = lists.Filter(changes, func(c *workspace.Change) bool { return c.Err == nil })
	if w.Config.Guard.Mode == config.ModeOff || !slices.ContainsFunc(changes, (*workspace.Change).IsProductionCode) {
		return nil
	}
	before, after := versions(changes)
	disk := os.DirFS(w.Repo.Root)
	findings, _ := static.Overfitting(change.Overlay(disk, before), change.Overlay(disk, after), static.Options{Changed: workspace.Paths(changes), IsTest: w.IsTest})
	return w.Config.Apply(findings)
}
