package git

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

var (
	// ErrNoCommit is returned for a ref that names no commit, such as HEAD before the first one.
	ErrNoCommit = errors.New("no such commit")
	// ErrNoMergeBase is returned for two commits whose shared history is missing.
	ErrNoMergeBase = errors.New("no common ancestor")
)

// Commit returns the id of the commit that ref names.
func (r Repo) Commit(ctx context.Context, ref string) (string, error) {
	out, err := r.Run(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", ref+"^{commit}")
	if answeredNo(err) {
		return "", fmt.Errorf("%s: %w", ref, ErrNoCommit)
	}
	return strings.TrimSpace(string(out)), err
}

// MergeBase returns the best common ancestor of two commits.
func (r Repo) MergeBase(ctx context.Context, a, b string) (string, error) {
	if a == b {
		return a, nil
	}
	out, err := r.Run(ctx, "merge-base", a, b)
	if answeredNo(err) {
		return "", ErrNoMergeBase
	}
	return strings.TrimSpace(string(out)), err
}

// Shallow reports whether the clone lacks older history.
func (r Repo) Shallow(ctx context.Context) bool {
	out, _ := r.Run(ctx, "rev-parse", "--is-shallow-repository")
	return strings.TrimSpace(string(out)) == "true"
}
