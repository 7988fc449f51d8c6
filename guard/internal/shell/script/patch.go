package script

import (
	"cmp"
	"path"
	"path/filepath"
	"strconv"
	"strings"
)

// patched is what a diff does to one file. A name is empty for the side on which the file is missing.
type patched struct {
	from, to string
	hunks    []*hunk
	// fromGit says that the names start at the root of the repository.
	fromGit bool
}

// readPatch accepts hunks with wrong counts, as the programs that apply them can be told to.
func readPatch(diff string) []*patched {
	var files []*patched
	current, open := &patched{}, false // open: git's header has been seen, and no hunk yet
	lines := strings.Split(strings.TrimSuffix(strings.ReplaceAll(diff, "\r\n", "\n"), "\n"), "\n")
	for i := 0; i < len(lines); i++ {
		line, next := lines[i], ""
		if i+1 < len(lines) {
			next = lines[i+1]
		}
		switch {
		case strings.HasPrefix(line, "diff --git "):
			names := strings.TrimPrefix(line, "diff --git ")
			middle := max(strings.LastIndex(names, " b/"), strings.LastIndex(names, ` "b/`), 0)
			current, open = &patched{from: patchName(names[:middle]), to: patchName(names[middle:]), fromGit: true}, true
			files = append(files, current)
		case open && strings.HasPrefix(line, "deleted file"):
			current.to = ""
		case open && (strings.HasPrefix(line, "new file") || strings.HasPrefix(line, "copy from")):
			current.from = ""
		case strings.HasPrefix(line, "--- ") && strings.HasPrefix(next, "+++ "),
			strings.HasPrefix(line, "*** ") && strings.HasPrefix(next, "--- ") && !strings.HasSuffix(line, "****"):
			if !open {
				current = &patched{}
				files = append(files, current)
			}
			current.from, current.to, open = patchName(line[4:]), patchName(next[4:]), false
			i++
		case strings.HasPrefix(line, "@@"):
			current.hunks, open = append(current.hunks, newHunk(line)), false
		case len(current.hunks) > 0:
			current.hunks[len(current.hunks)-1].read(line)
		case !open || strings.HasPrefix(line, "GIT binary") || strings.HasPrefix(line, "Binary"):
			// A form that is not read gets a hunk that fits nowhere.
			current.hunks = append(current.hunks, newHunk(""))
		}
	}
	return files
}

func patchName(field string) string {
	name, _, _ := strings.Cut(strings.TrimSpace(field), "\t")
	if unquoted, err := strconv.Unquote(name); err == nil {
		return unquoted
	}
	if name == "/dev/null" {
		return ""
	}
	return name
}

// stripped takes leading folders off a name in a diff, or all of them for a count that is no number.
func stripped(name, count string) string {
	n, err := strconv.Atoi(count)
	if err != nil || n < 0 {
		return path.Base(name)
	}
	parts := strings.Split(name, "/")
	return strings.Join(parts[min(n, len(parts)-1):], "/")
}

// applyPatch reports a diff's effects. place gives the path for a name in it.
func (c call) applyPatch(diff string, reversed bool, place func(f *patched, name string) string) {
	c.unsure = c.unsure || !Known(diff)
	for _, f := range readPatch(diff) {
		if reversed {
			f.reverse()
		}
		from, to := place(f, f.from), place(f, f.to)
		result := func(path string) string {
			if !Known(diff) {
				return f.applyTo(Unknown)
			}
			return f.applyTo(c.content(path))
		}
		switch {
		case !c.spend(1+len(f.hunks), 0):
		case f.to == "":
			c.remove(Delete{Path: from})
		case f.from == "":
			c.write(to, f.added())
		case from != to && f.fromGit:
			content := result(from)
			c.remove(Delete{Path: from, To: to})
			c.write(to, content)
		case c.view.kind(to) == missing && c.view.kind(from) != missing:
			c.write(from, result(from))
		default:
			c.write(to, result(to))
		}
	}
}

func patch(c call) status {
	args := grammar{valued: "-p --strip -i --input -d --directory -o --output -r -F -B -z -V"}.parse(c.args)
	if args.has("--dry-run -C --check") {
		return c.opaque()
	}
	c.shell = c.fork()
	if dir := args.value("-d --directory"); dir != "" {
		c.dir = c.abs(dir)
	}
	original, diffs := shift(args.operands)
	diff := c.inputs(append(args.values("-i --input"), diffs...))
	if output := args.value("-o --output"); output != "" || original != "" && len(readPatch(diff)) != 1 {
		c.edit(c.abs(cmp.Or(output, original)), diff)
		return c.opaque()
	}
	c.applyPatch(diff, args.has("-R --reverse"), func(_ *patched, name string) string {
		if original != "" {
			return c.abs(original)
		}
		if args.has("-p --strip") {
			return c.abs(stripped(name, args.value("-p --strip")))
		}
		// Without -p, versions of patch differ in what they take off.
		for _, count := range []string{"0", "1"} {
			if path := c.abs(stripped(name, count)); c.view.kind(path) == regular {
				return path
			}
		}
		return c.abs(stripped(name, ""))
	})
	return c.opaque()
}

func gitApply(c call) status {
	args := grammar{valued: "-p -C --directory --exclude --include --whitespace"}.parse(c.args)
	if args.has("--check --stat --numstat --summary --abort --continue --skip --quit") && !args.has("--apply") || args.has("--cached") {
		return c.opaque()
	}
	count := "1"
	if args.has("-p") {
		count = args.value("-p")
	}
	c.applyPatch(c.inputs(args.operands), args.has("-R --reverse"), func(f *patched, name string) string {
		name = path.Join(args.value("--directory"), stripped(name, count))
		if !c.selects(args.values("--include"), args.values("--exclude"), name) {
			return Unknown
		}
		if f.fromGit {
			return filepath.Join(c.repo().Root, name)
		}
		return c.abs(name)
	})
	return c.opaque()
}

// selects reports whether a name may pass lists of globs to include and to exclude.
func (p *pass) selects(include, exclude []string, name string) bool {
	included := statusOf(len(include) == 0)
	for _, glob := range include {
		included = either(included, p.matches(glob, name))
	}
	for _, glob := range exclude {
		included = both(included, p.matches(glob, name).not())
	}
	return included != failure
}
