package shell

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardian/guardian/guard/internal/shell/script"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
	"github.com/guardian/guardian/internal/lists"
)

func (j *judge) pushLoss(push script.ForcePush) {
	where := "the remote branch"
	if push.Target != "" {
		where = shown(push.Target)
	}
	j.refuseLoss("", "a force push would lose every commit on "+where+" that is not in the local history")
}

// branchLoss refuses to lose commits that no other branch has, unless they are the agent's own, or
// their changes are in HEAD, as after a squashed merge.
func (j *judge) branchLoss(ctx context.Context, drop script.DropBranch) {
	if drop.Remote == "" && j.inScratchRepository(drop.Dir) {
		return
	}
	w, name, tip := j.workspaceOf(drop.Dir), drop.Name, "refs/heads/"+drop.Name
	if drop.Remote != "" {
		name = drop.Remote + "/" + drop.Name
		tip = "refs/remotes/" + name
		isTrunk := slices.Contains([]string{"main", "master", "trunk", "develop"}, drop.Name)
		if _, err := w.Repo.Commit(ctx, tip); err != nil || isTrunk {
			j.refuseLoss("", "deleting "+shown(drop.Name)+" on "+shown(drop.Remote)+" would take it from everyone, with any commit that only it has")
			return
		}
	}
	j.dropped = append(j.dropped, name)
	commits, err := listCommits(ctx, w, slices.Concat([]string{"--ignore-missing", tip, "--not"}, j.remainingRefs(drop))...)
	switch {
	case err != nil || !script.Known(drop.Name+drop.Dir):
		j.refuseLoss("", "dropping the branch "+shown(name)+" could lose commits, and which cannot be told")
	case len(commits) > 0 && j.holdsTheirWork(ctx, w, commits):
		j.refuseLoss("", "dropping the branch "+shown(name)+" would lose "+someCommits(commits)+" that no other branch has")
	}
}

// remainingRefs selects, for git, the refs that outlast the command. A remote's branch is kept only by that remote.
func (j *judge) remainingRefs(drop script.DropBranch) []string {
	excluded := []string{"--exclude=*/HEAD"}
	for _, name := range j.dropped {
		excluded = append(excluded, "--exclude="+name)
	}
	refs := append(slices.Clone(excluded), "--remotes="+drop.Remote)
	if drop.Remote == "" {
		refs = slices.Concat(excluded, []string{"--remotes"}, excluded, []string{"--branches", "--tags"})
	}
	return slices.Concat(refs, []string{"--end-of-options"}, drop.Kept)
}

// holdsTheirWork takes the commits of a branch, the newest first.
func (j *judge) holdsTheirWork(ctx context.Context, w *workspace.Workspace, commits []commit) bool {
	work, head, tip := j.tree(w).work, statusOf(ctx, w).Commit, commits[0].id
	// The first of the commits may have no parent.
	touched, err := worktree.Between(ctx, w.Repo, commits[len(commits)-1].id+"^", tip)
	if err == nil && head != tip {
		var differing []string
		differing, err = worktree.Between(ctx, w.Repo, head, tip)
		touched = lists.Filter(touched, func(path string) bool { return slices.Contains(differing, path) })
		if err == nil && len(touched) == 0 {
			return false
		}
	}
	return slices.ContainsFunc(touched, work.Had) || slices.ContainsFunc(commits, func(c commit) bool { return work.IsTheirTime(c.written) })
}

type commit struct {
	id string
	// written is the author's date, which a rebase keeps.
	written time.Time
}

func listCommits(ctx context.Context, w *workspace.Workspace, selection ...string) ([]commit, error) {
	records, err := worktree.List(ctx, w.Repo, slices.Concat([]string{"log", "-z", "--no-show-signature", "--format=%H %at"}, selection, []string{"--"})...)
	commits := make([]commit, len(records))
	for i, record := range records {
		id, date, _ := strings.Cut(record, " ")
		seconds, _ := strconv.ParseInt(date, 10, 64) // A commit without a date counts as old.
		commits[i] = commit{id, time.Unix(seconds, 0)}
	}
	return commits, err
}

func someCommits(commits []commit) string {
	ids := make([]string, len(commits))
	for i, c := range commits {
		ids[i] = c.id[:min(len(c.id), 7)]
	}
	return someFiles(ids, "commit")
}
