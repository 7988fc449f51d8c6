package audit

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/internal/worktree"
)

// maxSubmodules bounds the time that each command waits: every submodule costs two runs of git.
const maxSubmodules = 8

// openSubmodules opens the checked-out submodules of the open workspaces, and theirs in turn. Each is
// a work tree of its own, whose changes `git status` in its parent does not list.
func openSubmodules(ctx context.Context, r *workspace.Request) {
	count := 0
	for i := 0; i < len(r.Opened); i++ {
		w := r.Opened[i]
		if !w.InGit() || w.Config.Guard.Mode == config.ModeOff || !workspace.Exists(w.File(".gitmodules").Abs()) {
			continue
		}
		// A record reads "key\npath". Git fails if there is none, or if it cannot use the file either.
		records, _ := worktree.List(ctx, w.Repo, "config", "-z", "--file", ".gitmodules", "--get-regexp", `^submodule\..*\.path$`)
		for _, record := range records {
			_, path, _ := strings.Cut(record, "\n")
			if !filepath.IsLocal(path) || w.Excludes(path) || !workspace.Exists(w.File(path+"/.git").Abs()) {
				continue
			}
			if count++; count > maxSubmodules {
				w.NotifyOnce(ctx, "Guardian audits shell commands in only %d submodules, and not in %s or those after it. List those that are not yours under tests.exclude.", maxSubmodules, path)
				w.Commit()
				return
			}
			r.WorkspaceOf(w.File(path).Abs())
		}
	}
}
