package change

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/textfile"
)

// Gap is a place where the change may hold more than its trees and paths show.
type Gap struct {
	Path string
	Kind GapKind
	// Detail is the commit that a submodule had, or the name of a filter.
	Detail string
}

// GapKind says what is in the way.
type GapKind int

const (
	// InSubmodule is a submodule that was edited, moved to another commit, or removed.
	InSubmodule GapKind = iota
	// BehindFilter is a changed file whose smudge filter could not be run.
	BehindFilter
	// FiltersChanged is an attributes file that assigns other filters than it did. Git applies today's to both trees.
	FiltersChanged
	// Unreported is a file that differs on disk although git sees no change, because of a clean
	// filter or of a mark in the index.
	Unreported
)

// Gaps lists the changed submodules, and the gaps that concern files for which matters holds.
func (c *Change) Gaps(ctx context.Context, matters func(path string) bool) ([]Gap, error) {
	gaps := c.submoduleGaps(ctx)
	for _, name := range c.Paths {
		if filter := c.filters[name]; filter != "" && matters(name) && (c.smudgeFails(ctx, c.Before, c.BaseCommit, name) || c.smudgeFails(ctx, c.After, c.afterRev, name)) {
			gaps = append(gaps, Gap{name, BehindFilter, filter})
		}
		if path.Base(name) == ".gitattributes" && slices.ContainsFunc(c.Paths, matters) && !slices.Equal(filterLines(c.Before, name), filterLines(c.After, name)) {
			gaps = append(gaps, Gap{Path: name, Kind: FiltersChanged})
		}
	}
	if c.afterRev != "" {
		return gaps, ctx.Err()
	}
	unreported, err := c.unreported(matters)
	return append(gaps, unreported...), cmp.Or(err, ctx.Err())
}

// unreported compares the disk with the base for the files that git's own comparison could miss.
func (c *Change) unreported(matters func(path string) bool) (gaps []Gap, err error) {
	names := slices.Concat(c.special.SkipWorktree, c.special.AssumeUnchanged)
	for name, filter := range c.filters {
		if filter != "lfs" { // That one stores a hash of the content, so it hides no change.
			names = append(names, name)
		}
	}
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if _, reported := slices.BinarySearch(c.Paths, name); reported || !matters(name) {
			continue
		}
		onDisk, err := Content(os.DirFS(c.Repo.Root), name)
		if err != nil {
			return nil, err
		}
		if _, sparse := slices.BinarySearch(c.special.SkipWorktree, name); sparse && onDisk == nil {
			continue
		}
		committed, err := Content(c.Before, name)
		if err != nil {
			return nil, err
		}
		if !bytes.Equal(textfile.Decode(committed), textfile.Decode(onDisk)) {
			gaps = append(gaps, Gap{Path: name, Kind: Unreported})
		}
	}
	return gaps, nil
}

// smudgeFails is false for the work tree, whose rev is empty, and for a file that the tree lacks.
func (c *Change) smudgeFails(ctx context.Context, tree fs.FS, rev, name string) bool {
	if rev == "" {
		return false
	}
	if _, err := c.Repo.Smudge(ctx, rev, name, c.filters[name]); err == nil {
		return false
	}
	_, err := fs.Stat(tree, name)
	return !errors.Is(err, fs.ErrNotExist)
}

func filterLines(tree fs.FS, name string) []string {
	content, _ := Content(tree, name) // Git cannot read it either.
	lines := strings.Split(string(textfile.Decode(content)), "\n")
	return slices.DeleteFunc(lines, func(line string) bool { return !strings.Contains(line, "filter=") })
}

func (c *Change) submoduleGaps(ctx context.Context) (gaps []Gap) {
	// A commit that is not checked out may have submodules that the index lacks.
	isCommit := c.afterRev != "" && c.afterRev != stagedRev
	if !isCommit && len(c.special.Submodules) == 0 && !slices.Contains(c.Paths, ".gitmodules") {
		return nil
	}
	out, err := c.diff(ctx, []string{"--raw", "-z", "--no-abbrev", "--no-renames", "--ignore-submodules=none"})
	if err != nil {
		// Git gives up on all submodules if it cannot enter one, so any of them may have changed.
		for _, name := range c.special.Submodules {
			gaps = append(gaps, Gap{Path: name, Kind: InSubmodule})
		}
	}
	// The fields come in twos: ":oldmode newmode oldid newid status", and the path.
	for fields := git.Fields(out); len(fields) >= 2; fields = fields[2:] {
		if meta := strings.Fields(fields[0]); meta[0] == ":"+git.SubmoduleMode {
			gaps = append(gaps, Gap{fields[1], InSubmodule, meta[2]})
		}
	}
	return gaps
}
