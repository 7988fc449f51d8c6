package guard

import (
	"os"
	"path"
	"path/filepath"
)

// locateFolder remembers its answers, since one command can name thousands of files in few folders.
func (j *commandJudge) locateFolder(dir string) target {
	folder, known := j.folders[dir]
	if !known {
		folder = j.locate(dir)
		j.folders[dir] = folder
	}
	return folder
}

// locateFile is locate, with a short cut for a plain file on a path without links.
func (j *commandJudge) locateFile(file string) target {
	folder := j.locateFolder(filepath.Dir(file))
	if info, err := os.Lstat(file); err != nil || !info.Mode().IsRegular() || folder.abs() != filepath.Dir(file) || !folder.w.inGit() {
		return j.locate(file)
	}
	return target{folder.w, path.Join(folder.path, filepath.Base(file))}
}

// locateEntry is locate for a command that acts on the last name itself, even if that is a link or
// another repository. A folder that holds the project stands for the project.
func (j *commandJudge) locateEntry(file string) target {
	parent := j.locateFolder(filepath.Dir(file))
	entry := filepath.Join(parent.abs(), filepath.Base(file))
	for _, w := range []*workspace{j.project(), j.home()} {
		if isUnder(entry, w.repo.Root) {
			return target{w, "."}
		}
	}
	rel, _ := filepath.Rel(parent.w.repo.Root, entry) // The entry lies below that root.
	return target{parent.w, filepath.ToSlash(rel)}
}
