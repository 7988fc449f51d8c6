package git

import (
	"context"
	"strings"
	"unicode"
)

// IndexEntry is what the index says of a path, besides its content.
type IndexEntry struct {
	Path      string
	Submodule bool
	// SkipWorktree marks, above all, the files that a sparse checkout leaves out. Git reports no
	// change on disk to such a file, or to one marked AssumeUnchanged.
	SkipWorktree, AssumeUnchanged bool
}

// IndexEntries lists the index.
func (r Repo) IndexEntries(ctx context.Context) ([]IndexEntry, error) {
	out, err := r.Run(ctx, "ls-files", "--stage", "-v", "-z")
	var entries []IndexEntry
	for _, record := range Fields(out) {
		// A record reads "tag mode id stage\tpath".
		meta, path, _ := strings.Cut(record, "\t")
		tag := rune(meta[0])
		entries = append(entries, IndexEntry{path, strings.HasPrefix(meta[2:], SubmoduleMode), unicode.ToUpper(tag) == 'S', unicode.IsLower(tag)})
	}
	return entries, err
}

// SubmoduleMode is the file mode with which git records a submodule's commit.
const SubmoduleMode = "160000"
