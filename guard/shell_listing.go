package guard

import (
	"context"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/git"
)

// projectFile is a file that is somebody's work, as opposed to build output.
type projectFile struct {
	path    string
	tracked bool
}

// listing holds a work tree's project files, sorted. One serves a whole command, however many paths it names.
type listing struct {
	files []projectFile
	err   error
}

// filesIn lists the project files at or below the target.
func (j *commandJudge) filesIn(ctx context.Context, t target) []projectFile {
	if !t.w.inGit() {
		return walkFiles(t)
	}
	l := j.listings[t.w]
	if l == nil {
		l = &listing{}
		l.files, l.err = t.w.listFiles(ctx)
		j.listings[t.w] = l
	}
	if l.err != nil {
		return walkFiles(t)
	}
	if t.path == "." {
		return l.files
	}
	from := func(path string) int {
		at, _ := slices.BinarySearchFunc(l.files, path, func(f projectFile, path string) int { return strings.Compare(f.path, path) })
		return at
	}
	if at := from(t.path); at < len(l.files) && l.files[at].path == t.path {
		return l.files[at : at+1]
	}
	// The digit 0 follows the slash in sort order.
	return l.files[from(t.path+"/"):from(t.path+"0")]
}

func (w *workspace) listFiles(ctx context.Context) ([]projectFile, error) {
	records, err := w.gitFields(ctx, "ls-files", "-z", "-t", "--cached", "--others", "--exclude-standard")
	var files []projectFile
	for _, record := range records {
		// A record reads "tag path", and ends in a slash for a repository within this one.
		file := projectFile{path: strings.TrimSuffix(record[2:], "/"), tracked: record[0] != '?'}
		if file.tracked || !hasName(file.path, isCache) {
			files = append(files, file)
		}
	}
	if slices.ContainsFunc(files, func(f projectFile) bool { return f.tracked && hasName(f.path, isOutputIfIgnored) }) {
		// Output that was committed by force is still output.
		forced, _ := w.gitFields(ctx, "ls-files", "-z", "--cached", "--ignored", "--exclude-standard")
		files = slices.DeleteFunc(files, func(f projectFile) bool {
			_, ignored := slices.BinarySearch(forced, f.path)
			return ignored && hasName(f.path, isOutputIfIgnored)
		})
	}
	slices.SortFunc(files, func(a, b projectFile) int { return strings.Compare(a.path, b.path) })
	return files, err
}

func (w *workspace) gitFields(ctx context.Context, args ...string) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, gitLimit)
	defer cancel()
	out, err := w.repo.Run(ctx, args...)
	return git.Fields(out), err
}

// walkFiles stands in for git, and tells build output by its name.
func walkFiles(t target) []projectFile {
	const maxWalked = 20_000
	if hasName(t.path, isOutput) && t.w == t.w.project() {
		return nil
	}
	var files []projectFile
	_ = filepath.WalkDir(t.abs(), func(file string, entry fs.DirEntry, _ error) error {
		switch {
		case len(files) == maxWalked:
			return filepath.SkipAll
		case entry == nil:
		case !entry.IsDir():
			rel, _ := filepath.Rel(t.w.repo.Root, file)
			files = append(files, projectFile{path: filepath.ToSlash(rel)})
		case file != t.abs() && (isOutput(entry.Name()) || entry.Name() == ".git"):
			return filepath.SkipDir
		}
		return nil
	})
	return files
}
