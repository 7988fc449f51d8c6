package edits

import (
	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/report"
)

// continues reports whether the change starts from what the agent last wrote. A formatter may have
// been at the file since, but nobody may have added a check.
func continues(c *workspace.Change, written *state.Written) bool {
	if written == nil {
		return false
	}
	if written.Base == state.BlobOf(c.Before) {
		// The last edit was declined or undone, so the file holds nothing new.
		return true
	}
	latest, err := c.Workspace.Stored(written.Latest)
	if err != nil || workspace.Same(latest, c.Before) {
		return err == nil
	}
	return c.Role() != workspace.Snapshot && !finding.HasError(comparer{Workspace: c.Workspace}.compare(contents{c.Path: c.Before}, contents{c.Path: latest}))
}

// IsOwn reports whether the agent created the whole file in this turn, and may revise it.
func IsOwn(c *workspace.Change) bool {
	written := c.Workspace.ReadSession().WrittenTo(c.Path)
	return c.Workspace.Config.Guard.OwnTests == config.Revisable && c.Err == nil && written != nil && written.Base == "" && continues(c, written)
}

// addedInTurn returns the errors that the changes add to the whole change since the earlier versions.
func (c comparer) addedInTurn(changes []*workspace.Change, earlier contents) []report.Finding {
	before, after := versions(changes)
	lost := finding.Errors(c.compare(earlier, after))
	if len(lost) == 0 {
		return nil
	}
	return finding.Errors(without(lost, c.compare(earlier, before)))
}

// earlierVersions returns the files as they were before the agent's own checks, and before any damage,
// and whether one of the changed files was different then. It covers every file of the turn, so that
// old checks do not become the agent's own by moving to a new file. It is nil if one is not known.
func earlierVersions(w *workspace.Workspace, changes []*workspace.Change) (earlier contents, differs bool) {
	session := w.ReadSession()
	earlier, _ = versions(changes)
	for _, c := range changes {
		written, damage := session.WrittenTo(c.Path), session.DamageTo(c.Path)
		var err error
		switch {
		case damage != nil:
			earlier[c.Path], err = w.Stored(damage.Before)
		case w.Config.Guard.OwnTests == config.Revisable && continues(c, written):
			earlier[c.Path], err = w.Stored(written.Base)
		default:
			continue
		}
		if err != nil {
			return nil, false
		}
		differs = differs || !workspace.Same(earlier[c.Path], c.Before)
	}
	for _, written := range session.Written {
		if _, changed := earlier[written.Path]; changed || w.File(written.Path).Role() == workspace.Snapshot {
			continue
		}
		if base, err := w.Stored(written.Base); err == nil {
			earlier[written.Path] = base
		}
	}
	return earlier, differs
}
