package shell

import (
	"bytes"
	"context"
	"os"
	"slices"
	"strings"

	"github.com/guardian/guardian/guard/internal/shell/script"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/words"
)

// overwriteLoss lets an edit of the person's work pass, and refuses to put something else in its place.
func (j *judge) overwriteLoss(ctx context.Context, write script.Write) {
	if !script.Known(write.Path) || write.Guessed && !write.Unread {
		return
	}
	for _, path := range j.trail.origins(write.Path) {
		switch t := j.locateFile(path); {
		case j.isScratch(t) || len(j.uncommittedIn(ctx, t)) == 0:
		case slices.Contains(j.trail.origins(write.From), path) && !script.Known(write.Content), !j.replaces(ctx, t, write):
			j.trail.edit(path, write.Path)
		default:
			j.trail.destroy(write.Path)
			if lost := j.theirsIn(ctx, t); len(lost) > 0 && !j.trail.survives(path) {
				j.refuseLoss(j.nameOf(t), "overwriting it would lose "+theirWork(ctx, t.Workspace, lost))
			}
		}
	}
	if write.From != "" {
		j.trail.copy(write.From, write.Path)
	}
}

// replaces reports new content that is no edit of the file: another file of the person's, its committed
// version, or a text that keeps most words neither of the file nor of its uncommitted lines.
func (j *judge) replaces(ctx context.Context, t workspace.File, write script.Write) bool {
	source, err := os.Stat(write.From)
	isOlderFile := err == nil && write.From != t.Abs() && !j.written[write.From] && j.tree(t.Workspace).work.IsTheirTime(source.ModTime())
	if !isOlderFile && !write.Unread && !script.Known(write.Content) {
		return false
	}
	content := workspace.CleanText([]byte(write.Content))
	present, err := t.OnDisk()
	if err != nil || bytes.Contains(content, present) {
		return err != nil
	}
	committed := j.committed(ctx, t)
	kept := setOf(slices.Collect(words.Runs(string(content))))
	keepsMost := func(text string) bool {
		all := slices.Collect(words.Runs(text))
		count := len(all)
		return count > 0 && 2*len(slices.DeleteFunc(all, func(word string) bool { return kept[word] })) <= count
	}
	old := setOf(strings.Split(string(committed), "\n"))
	added := slices.DeleteFunc(strings.Split(string(present), "\n"), func(line string) bool { return old[line] })
	return isOlderFile || bytes.Equal(content, committed) || !keepsMost(string(present)) && !keepsMost(strings.Join(added, "\n"))
}

// committed asks git once for all the files that differ from HEAD. Where that fails, every line counts as uncommitted.
func (j *judge) committed(ctx context.Context, t workspace.File) []byte {
	tree, status := j.tree(t.Workspace), statusOf(ctx, t.Workspace)
	if tree.committed == nil && status.IsTracked(t.Path) {
		tree.committed, _, _ = worktree.Committed(ctx, t.Workspace.Repo, status.Commit, lists.Filter(status.Dirty, status.IsTracked))
	}
	return workspace.CleanText(tree.committed[t.Path])
}

func setOf(items []string) map[string]bool {
	set := map[string]bool{}
	for _, item := range items {
		set[item] = true
	}
	return set
}
