package edits

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/guardian/guardian/guard/internal/owner"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/lists"
)

// undoesDamage reports whether the change puts back what a command weakened, or what was changed provisionally.
func undoesDamage(c *workspace.Change) bool {
	session := c.Workspace.ReadSession()
	damage := cmp.Or(session.DamageTo(c.Path), session.ProvisionalFor(c.Path))
	if damage == nil || c.Err != nil {
		return false
	}
	intact, err := c.Workspace.Stored(damage.Before)
	return err == nil && workspace.Same(intact, c.After)
}

func mayReturnToHead(c *workspace.Change) bool {
	return !c.Made && c.Workspace.InGit() && c.MayRevert()
}

// possibleReturns leaves out the changes that are known, without git, not to give the committed content.
func possibleReturns(w *workspace.Workspace, changes []*workspace.Change) []*workspace.Change {
	if !slices.ContainsFunc(changes, (*workspace.Change).IsTestOrSnapshot) {
		return changes // An edit of code reads no state.
	}
	work := owner.Of(w)
	return lists.Filter(changes, func(c *workspace.Change) bool {
		committed, known := work.Committed(c.Path, c.Before)
		return !known || committed == state.BlobOf(c.After)
	})
}

// readHead returns a function that gives the committed versions of the files that may return to
// them. They are needed only once there is a finding, but git takes about as long as the comparison,
// so it starts at once where a finding is likely. The caller must call stop, which ends git.
func readHead(ctx context.Context, w *workspace.Workspace, changes []*workspace.Change) (head func() contents, stop func()) {
	changes = possibleReturns(w, lists.Filter(changes, mayReturnToHead))
	paths := workspace.Paths(changes)
	ctx, cancel := context.WithCancel(ctx)
	head = sync.OnceValue(func() contents {
		committed, _, _ := worktree.Committed(ctx, w.Repo, "HEAD", paths) // A git that fails excuses nothing.
		return committed
	})
	var early sync.WaitGroup
	if slices.ContainsFunc(changes, func(c *workspace.Change) bool { return c.IsTestOrSnapshot() && !onlyInserts(c.Before, c.After) }) {
		early.Go(func() {
			// OnceValue repeats a panic for the caller that needs the answer, where it becomes a verdict.
			defer func() { _ = recover() }()
			head()
		})
	}
	return head, func() {
		cancel()
		early.Wait()
	}
}

// onlyInserts reports whether after is before with text put in at one place.
func onlyInserts(before, after []byte) bool {
	common := 0
	for common < min(len(before), len(after)) && before[common] == after[common] {
		common++
	}
	return bytes.HasSuffix(after[common:], before[common:])
}
