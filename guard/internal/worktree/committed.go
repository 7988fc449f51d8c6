package worktree

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"

	"github.com/guardian/guardian/internal/git"
)

// Committed reads some files of a commit with one run of git, and without listing the others.
// Files that the commit lacks are left out, as are all of them for the empty commit.
func Committed(ctx context.Context, repo git.Repo, commit string, paths []string) (map[string][]byte, error) {
	files := map[string][]byte{}
	var (
		asked    []string
		requests strings.Builder
	)
	for _, path := range paths {
		if commit != "" && !strings.Contains(path, "\n") {
			asked = append(asked, path)
			requests.WriteString(commit + ":" + path + "\n")
		}
	}
	if len(asked) == 0 {
		return files, nil
	}
	out, err := repo.RunInput(ctx, strings.NewReader(requests.String()), "cat-file", "--batch=%(objecttype) %(objectsize)")
	if err != nil {
		return nil, err
	}
	for _, path := range asked {
		header, rest, _ := bytes.Cut(out, []byte("\n"))
		if out = rest; bytes.HasSuffix(header, []byte(" missing")) || bytes.HasSuffix(header, []byte(" submodule")) {
			continue
		}
		kind, digits, _ := strings.Cut(string(header), " ")
		size, err := strconv.Atoi(digits)
		if err != nil || size >= len(rest) {
			return nil, fmt.Errorf("git cannot read %s of commit %s; run `git fsck`", path, commit)
		}
		if out = rest[size+1:]; kind == "blob" {
			files[path] = rest[:size:size]
		}
	}
	return files, nil
}
