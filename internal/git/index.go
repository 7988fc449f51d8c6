package git

import (
	"bytes"
	"context"
)

// SubmoduleMode is the file mode with which git records a submodule's commit.
const SubmoduleMode = "160000"

// Special lists, in order, the paths of the index that are not ordinary files.
type Special struct {
	Submodules []string
	// SkipWorktree holds, above all, the files that a sparse checkout leaves out. Git reports no
	// change on disk to these, or to those in AssumeUnchanged.
	SkipWorktree, AssumeUnchanged []string
}

// Special reads the index.
func (r Repo) Special(ctx context.Context) (Special, error) {
	out, err := r.Run(ctx, "ls-files", "--stage", "-v", "-z")
	var special Special
	for record := range bytes.SplitSeq(out, []byte{0}) {
		// A record reads "tag mode id stage\tpath".
		switch meta, path, ok := bytes.Cut(record, []byte("\t")); {
		case !ok:
		case bytes.HasPrefix(meta[2:], []byte(SubmoduleMode)):
			special.Submodules = append(special.Submodules, string(path))
		case meta[0] == 'S' || meta[0] == 's':
			special.SkipWorktree = append(special.SkipWorktree, string(path))
		case meta[0] == 'h':
			special.AssumeUnchanged = append(special.AssumeUnchanged, string(path))
		}
	}
	return special, err
}
