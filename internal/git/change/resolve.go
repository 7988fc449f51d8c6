package change

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/guardian/guardian/internal/git"
)

// resolve returns the merge base and the head commit of spec.
func resolve(ctx context.Context, repo git.Repo, spec Spec) (base, head string, err error) {
	baseRef, headRef := cmp.Or(spec.Base, "HEAD"), cmp.Or(spec.Head, "HEAD")
	head, err = repo.Commit(ctx, headRef)
	switch {
	case errors.Is(err, git.ErrNoCommit) && spec.Head == "" && baseRef == "HEAD":
		return "", "", nil // Before the first commit, everything is new.
	case errors.Is(err, git.ErrNoCommit):
		return "", "", fmt.Errorf("%q names no commit; commit first, or check the spelling of --head", headRef)
	case err != nil || baseRef == headRef:
		return head, head, err
	}

	tip, err := repo.Commit(ctx, baseRef)
	if errors.Is(err, git.ErrNoCommit) {
		return "", "", missingBase(ctx, repo, baseRef)
	}
	if err != nil {
		return "", "", err
	}
	base, err = repo.MergeBase(ctx, tip, head)
	switch {
	case errors.Is(err, git.ErrNoMergeBase) && repo.Shallow(ctx):
		return "", "", fmt.Errorf("this shallow clone lacks the commit where %s and %s part; run `git fetch --unshallow origin`", baseRef, headRef)
	case errors.Is(err, git.ErrNoMergeBase):
		return "", "", fmt.Errorf("%s and %s share no history; pass --base the branch that this work started from", baseRef, headRef)
	}
	return base, head, err
}

func missingBase(ctx context.Context, repo git.Repo, ref string) error {
	if _, err := repo.Commit(ctx, "origin/"+ref); err == nil {
		return fmt.Errorf("base %q not found, but origin/%s is there; pass --base origin/%[2]s", ref, ref)
	}
	if repo.Shallow(ctx) {
		return fmt.Errorf("base %q is not in this shallow clone; run `git fetch --unshallow origin%s`", ref, refspecFor(ref))
	}
	return fmt.Errorf("base %q not found; check its spelling, or run `git fetch origin%s`", ref, refspecFor(ref))
}

// refspecFor returns what to add to `git fetch origin` so that ref resolves afterwards. Commit ids
// and ancestors of HEAD come with the history and need nothing.
func refspecFor(ref string) string {
	name := ref
	if i := strings.IndexAny(ref, "~^@"); i >= 0 {
		name = ref[:i]
	}
	isCommitID := len(name) >= 7 && strings.Trim(name, "0123456789abcdef") == ""
	if name == "" || name == "HEAD" || isCommitID {
		return ""
	}
	if branch, isRemote := strings.CutPrefix(name, "origin/"); isRemote {
		return " " + branch + ":refs/remotes/origin/" + branch
	}
	return " " + name + ":" + name
}
