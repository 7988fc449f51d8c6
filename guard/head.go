package guard

import (
	"bytes"
	"context"
	"slices"
	"sync"

	"github.com/guardian/guardian/guard/internal/worktree"
)

// askHead returns a function that gives the committed versions of the drafts that may return to
// them. Only an objection needs those, but git takes about as long as the comparison, so it starts
// at once where an objection is likely. The caller must call stop, which ends git.
func (w *workspace) askHead(ctx context.Context, drafts []*draft) (head func() contents, stop func()) {
	drafts = only(drafts, (*draft).mayReturnToHead)
	paths := pathsOf(drafts)
	ctx, cancel := context.WithCancel(ctx)
	head = sync.OnceValue(func() contents {
		ctx, cancel := context.WithTimeout(ctx, gitLimit)
		defer cancel()
		committed, _ := worktree.Committed(ctx, w.repo, "HEAD", paths) // A git that fails excuses nothing.
		return committed
	})
	var early sync.WaitGroup
	if slices.ContainsFunc(drafts, func(d *draft) bool { return d.isTestOrSnapshot() && !onlyInserts(d.before, d.after) }) {
		early.Go(func() {
			// A call that needs the answer raises it again.
			defer func() { _ = recover() }()
			head()
		})
	}
	return head, func() {
		cancel()
		early.Wait()
	}
}

func (d *draft) mayReturnToHead() bool {
	return d.err == nil && !d.made && d.w.inGit() && d.mayRevert()
}

// onlyInserts reports whether after is before with text put in at one place.
func onlyInserts(before, after []byte) bool {
	common := 0
	for common < min(len(before), len(after)) && before[common] == after[common] {
		common++
	}
	return bytes.HasSuffix(after[common:], before[common:])
}
