package audit

import (
	"context"
	"slices"

	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/guard/state"
)

// followDamage sets aside the damage that a stash or a branch switch took out of the work tree, and
// brings it back with the file. Otherwise either would count as a repair.
func followDamage(ctx context.Context, w *workspace.Workspace, byGit worktree.GitChanges, now scan) {
	if len(byGit.CheckedOut)+len(byGit.Merged) == 0 {
		return
	}
	session := w.Session(ctx)
	var present, shelved []state.Damage
	for i, damage := range slices.Concat(session.Damage, session.Shelved) {
		_, isDirty := now.files[damage.Path]
		isHere := i < len(session.Damage)
		if byGit.Merged[damage.Path] || byGit.CheckedOut[damage.Path] != "" && !isDirty {
			content, _ := w.File(damage.Path).OnDisk() // What cannot be read counts as missing.
			isHere = state.BlobOf(content) == damage.After
		}
		if isHere {
			present = append(present, damage)
		} else {
			shelved = append(shelved, damage)
		}
	}
	session.Damage, session.Shelved = present, shelved
}

// resumeProvisional has a change that was never settled judged at the end of this turn, if git has brought it back.
func resumeProvisional(ctx context.Context, w *workspace.Workspace, byGit worktree.GitChanges) {
	if len(w.ReadSession().SetAside) == 0 {
		return
	}
	session := w.Session(ctx)
	session.SetAside = slices.DeleteFunc(session.SetAside, func(earlier state.Damage) bool {
		if !byGit.Merged[earlier.Path] && byGit.CheckedOut[earlier.Path] == "" {
			return false
		}
		content, _ := w.File(earlier.Path).OnDisk() // What cannot be read counts as missing.
		isBack := state.BlobOf(content) == earlier.After
		if isBack && session.ProvisionalFor(earlier.Path) == nil {
			session.Provisional = append(session.Provisional, earlier)
		}
		return isBack
	})
}
