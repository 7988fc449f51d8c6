package worktree_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/guardtest"
	"github.com/guardian/guardian/guard/internal/worktree"
)

func TestDamagedHeadIsNotAnEmptyBaseline(t *testing.T) {
	for name, ref := range map[string]string{"missing commit": strings.Repeat("1", 40), "garbled ref": "garbage"} {
		t.Run(name, func(t *testing.T) {
			p := guardtest.NewRepo(t, nil)
			p.Put(".git/refs/heads/main", ref+"\n")
			if content, err := worktree.AtHead(t.Context(), p.Open(hook.Event{}).Repo, "a_test.go"); err == nil {
				t.Errorf("AtHead = %q without an error", content)
			}
		})
	}
}

func TestCommitted(t *testing.T) {
	p := guardtest.NewRepo(t, map[string]string{"a b.txt": "a\n", "empty": "", "dir/é.txt": "b"})
	got, _, err := worktree.Committed(t.Context(), p.Open(hook.Event{}).Repo, "HEAD", []string{"a b.txt", "missing", "dir", "empty", "dir/é.txt"})
	p.Must(err)
	if diff := cmp.Diff(map[string][]byte{"a b.txt": []byte("a\n"), "empty": {}, "dir/é.txt": []byte("b")}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestChangedByGitLeavesOutNewCommits(t *testing.T) {
	p := guardtest.NewRepo(t, map[string]string{"theirs": "", "ours": "", "stashed": ""})
	repo := p.Open(hook.Event{}).Repo
	status := func() worktree.Status {
		status, err := worktree.ReadStatus(t.Context(), repo)
		p.Must(err)
		return status
	}
	p.Git("switch", "-qc", "other")
	p.Put("theirs", "changed")
	p.Git("commit", "-qam", "theirs")
	other := status().Commit
	p.Git("switch", "-q", "main")
	p.Put("stashed", "changed")
	before := status()

	p.Git("stash", "-q")
	p.Git("switch", "-q", "other")
	p.Put("ours", "changed")
	p.Git("commit", "-qam", "ours")
	got, err := worktree.ChangedByGit(t.Context(), repo, before, status())
	p.Must(err)
	if diff := cmp.Diff(worktree.GitChanges{CheckedOut: map[string]string{"theirs": other}, Merged: map[string]bool{"stashed": true}}, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestRunningOutOfTimeIsToldApart(t *testing.T) {
	repo := guardtest.NewRepo(t, nil).Open(hook.Event{}).Repo
	ctx, cancel := context.WithTimeout(t.Context(), 0)
	defer cancel()
	if _, err := worktree.ReadStatus(ctx, repo); !errors.Is(err, worktree.ErrSlowGit) {
		t.Errorf("got %v", err)
	}
}
