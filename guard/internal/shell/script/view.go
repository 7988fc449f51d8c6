package script

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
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
	staged map[string]string
	// restaged says that the index has changed, unstaged that it may have lost a change, and added what it has gained.
	restaged, unstaged bool
	added              []Save
	// merged lists the revisions that were merged.
	merged []string
	// named holds the last names of the files that a program may have read.
	named map[string]bool
	// listed gives, for each line that `git status` printed, the file that it names.
	listed map[string]string
	// moved lists the folders that were moved, in order.
	moved         []transfer
	read, entries int
}

func (v *view) put(path string, f file) { v.changed[path] = f }

// name notes words that a program was given, any of which may be a file that it reads.
func (v *view) name(words ...string) {
	for _, word := range words {
		v.named[filepath.Base(word[strings.LastIndexByte(word, '=')+1:])] = true
	}
}

func (v *view) isUnread(path string) bool { return !v.named[filepath.Base(path)] }

func (v *view) kind(path string) fileKind {
	if f, ok := v.changed[path]; ok {
		return f.kind
	}
	info, err := os.Stat(v.onDisk(path))
	switch {
	case err != nil:
		return missing
	case info.IsDir():
		return folder
	}
	return regular
}

// onDisk gives the place that a path has before the command moves any folder.
func (v *view) onDisk(path string) string {
	for _, move := range slices.Backward(v.moved) {
		if rest, ok := Inside(move.to, path); ok {
			path = move.from + rest
		}
	}
	return path
}

// withNew adds, to a folder's entries on disk, those that the command has made. What it has removed
// stays listed, since that step may not have run.
func (v *view) withNew(dir string, entries []fs.DirEntry) []fs.DirEntry {
	byName := func(entry fs.DirEntry, name string) int { return strings.Compare(entry.Name(), name) }
	for path, f := range v.changed {
		if f.kind == missing || filepath.Dir(path) != filepath.Clean(dir) {
			continue
		}
		if at, onDisk := slices.BinarySearchFunc(entries, filepath.Base(path), byName); !onDisk {
			entries = slices.Insert(entries, at, fs.DirEntry(newEntry{filepath.Base(path), f.kind}))
		}
	}
	return entries
}

type newEntry struct {
	name string
	kind fileKind
}

func (e newEntry) Name() string               { return e.name }
func (e newEntry) IsDir() bool                { return e.kind == folder }
func (e newEntry) Info() (fs.FileInfo, error) { return nil, fs.ErrNotExist }

func (e newEntry) Type() fs.FileMode {
	if e.IsDir() {
		return fs.ModeDir
	}
	return 0
}

// Inside gives the rest of a path that is the folder, or lies in it.
func Inside(folder, path string) (rest string, ok bool) {
	rest, ok = strings.CutPrefix(path, folder)
	return rest, ok && folder != "" && (rest == "" || os.IsPathSeparator(rest[0]))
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

func (p *pass) content(path string) string {
	if f, ok := p.view.changed[path]; ok {
		if f.kind != regular {
			return ""
		}
		p.spend(0, len(f.content))
		return f.content
	}
	if filepath.ToSlash(path) == "/dev/null" {
		return ""
	}
	if !Known(path) || isDevice(path) || !p.mayInvestigate() {
		return Unknown
	}
	path = p.view.onDisk(path)
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() == 0 && !sizeIsReal(path) || info.Size() > maxFile || p.view.read > maxRead {
		return Unknown
	}
	p.view.read += int(info.Size())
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

func (p *pass) write(path, content string) { p.put(Write{Path: path, Content: content}) }

// replace is write for a program that does not read the file itself.
func (p *pass) replace(path, content string) {
	p.put(Write{Path: path, Content: content, Unread: p.view.isUnread(path)})
}

func (p *pass) copy(t transfer, content string) {
	p.put(Write{Path: t.to, Content: content, From: t.from, Unread: p.view.isUnread(t.to)})
}

func (p *pass) put(write Write) {
	if !isDevice(write.Path) {
		p.view.put(write.Path, file{regular, write.Content})
		p.emit(write)
	}
}

func (p *pass) appendTo(path, text string) {
	const maxAppends, maxKept = 16, 4 << 10 // Appending in a loop would otherwise take quadratic time.
	before := ""
	p.appends++
	if f, ok := p.view.changed[path]; ok && (p.appends > maxAppends && len(f.content) > maxKept || !Known(f.content)) {
		before = Unknown
	} else if p.view.kind(path) != missing {
		before = p.content(path)
	}
	p.write(path, before+text)
}

// edit changes a file in place, by putting in the given text among other, unknown changes.
func (p *pass) edit(path, inserted string) { p.write(path, Unknown+inserted+Unknown) }

func (p *pass) remove(effect Delete) {
	if isDevice(effect.To) {
		effect.To = ""
	}
	p.view.put(effect.Path, file{kind: missing})
	p.emit(effect)
}

// walk visits root and what lies below it on disk, with paths from root. It stays out of
// dependencies and git's own files, and reports whether it saw all the rest.
func (p *pass) walk(root string, visit func(rel string, entry fs.DirEntry) (descend bool)) (complete bool) {
	if !Known(root) || !p.mayInvestigate() {
		return false
	}
	root = p.view.onDisk(root)
	if resolved, err := filepath.EvalSymlinks(root); err == nil {
		root = resolved
	}
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, _ error) error {
		if p.view.entries++; p.view.entries > maxEntries || !p.spend(0, 0) {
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
