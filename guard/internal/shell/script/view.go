package script

import (
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Past these limits the disk is left unread, and what it would have told is unknown.
const (
	maxFile    = 1 << 20
	maxRead    = 128 << 20
	maxEntries = 200_000
)

type fileKind int

const (
	missing fileKind = iota
	regular
	folder
)

type file struct {
	kind    fileKind
	content string
}

// view is the disk as the command has left it so far.
type view struct {
	changed map[string]file
	// staged gives the revision to which a file or folder was reset in git's index.
	staged        map[string]string
	read, entries int
}

func (v *view) put(path string, f file) {
	if v.changed == nil {
		v.changed = map[string]file{}
	}
	v.changed[path] = f
}

func (v *view) kind(path string) fileKind {
	if f, ok := v.changed[path]; ok {
		return f.kind
	}
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return missing
	case info.IsDir():
		return folder
	}
	return regular
}

// pipe returns a name under which the text can be read.
func (v *view) pipe(text string) string {
	path := "/dev/fd/" + strconv.Itoa(64+len(v.changed))
	v.put(filepath.Clean(path), file{regular, text})
	return path
}

// abs resolves a name from the shell's folder.
func (sh *shell) abs(name string) string {
	sh.spend(0, len(sh.dir))
	switch {
	case name == "":
		return Unknown
	case strings.HasPrefix(name, Unknown):
		return name
	case filepath.IsAbs(name) || name[0] == '/':
		return filepath.Clean(name)
	}
	return filepath.Join(sh.dir, name)
}

func (r *reading) content(path string) string {
	if f, ok := r.view.changed[path]; ok {
		if f.kind != regular {
			return ""
		}
		r.spend(0, len(f.content))
		return f.content
	}
	if filepath.ToSlash(path) == "/dev/null" {
		return ""
	}
	if !Known(path) || isDevice(path) || !r.look() {
		return Unknown
	}
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 && !sizeIsReal(path) || info.Size() > maxFile || r.view.read > maxRead {
		return Unknown
	}
	r.view.read += int(info.Size())
	data, err := os.ReadFile(path)
	if err != nil {
		return Unknown
	}
	return string(data)
}

// sizeIsReal rules out the kernel's files, which claim to be empty and may never end.
func sizeIsReal(path string) bool {
	path, err := filepath.EvalSymlinks(path)
	return err == nil && !strings.HasPrefix(path, "/proc/") && !strings.HasPrefix(path, "/sys/")
}

func (r *reading) write(path, content string) {
	if !isDevice(path) {
		r.view.put(path, file{regular, content})
		r.emit(Write{Path: path, Content: content})
	}
}

func (r *reading) appendTo(path, text string) {
	const maxKept = 4 << 10 // Appending in a loop would otherwise take quadratic time.
	before := ""
	if f, ok := r.view.changed[path]; ok && (len(f.content) > maxKept || !Known(f.content)) {
		before = Unknown
	} else if r.view.kind(path) != missing {
		before = r.content(path)
	}
	r.write(path, before+text)
}

// edit changes a file in place, by putting in the given text and who knows what else.
func (r *reading) edit(path, inserted string) { r.write(path, Unknown+inserted+Unknown) }

func (r *reading) remove(effect Delete) {
	r.view.put(effect.Path, file{kind: missing})
	r.emit(effect)
}

// walk visits root and what lies below it on disk, with paths from root. It stays out of
// dependencies and git's own files, and reports whether it saw all the rest.
func (r *reading) walk(root string, visit func(rel string, entry fs.DirEntry) (descend bool)) (complete bool) {
	if !Known(root) || !r.look() {
		return false
	}
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		root = resolved
	}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		if r.view.entries++; r.view.entries > maxEntries || !r.spend(0, 0) {
			return errExpansion
		}
		if entry == nil {
			return nil
		}
		rel := strings.TrimPrefix(filepath.ToSlash(path[len(root):]), "/")
		descend := visit(rel, entry) && (rel == "" || entry.Name() != "node_modules" && entry.Name() != ".git")
		if entry.IsDir() && !descend {
			return filepath.SkipDir
		}
		return nil
	})
	return err == nil
}

// below spells a path from walk as a program does that was given start.
func below(start, rel string) string {
	if rel == "" {
		return start
	}
	return strings.TrimSuffix(start, "/") + "/" + rel
}
