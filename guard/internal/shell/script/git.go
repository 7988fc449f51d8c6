package script

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strings"
)

// gitReaders change no file in the work tree, and run none of the repository's hooks.
const gitReaders = `status log diff show blame ls-files ls-tree rev-parse rev-list grep describe shortlog cat-file
	merge-base name-rev show-ref for-each-ref reflog diff-tree check-ignore branch tag remote add version`

func gitCommand(c call) status {
	global := grammar{valued: "-C -c --git-dir --work-tree --namespace --config-env", ordered: true}.parse(c.args)
	c.shell = c.fork()
	for _, dir := range global.values("-C --work-tree") {
		c.dir = c.abs(cmp.Or(dir, "."))
	}
	c.name, c.args = shift(global.operands)
	for _, setting := range global.values("-c") {
		if c.name == "clean" && strings.HasPrefix(strings.ToLower(setting), "clean.requireforce") {
			c.args = append([]string{"-f"}, c.args...)
		}
		if meaning, ok := strings.CutPrefix(setting, "alias."+c.name+"="); ok {
			if script, isScript := strings.CutPrefix(meaning, "!"); isScript {
				return c.runScript(script+` "$@"`, c.args)
			}
			return c.run(slices.Concat([]string{"git"}, strings.Fields(meaning), c.args), c.streams)
		}
	}
	if !listed(gitReaders, c.name) || global.has("-c") {
		c.mayChangeAnything()
	}
	if first, _ := shift(c.args); first == "--help" || first == "-h" {
		return c.opaque()
	}
	switch c.name {
	case "add":
		gitAdd(c)
	case "stash":
		return gitStash(c)
	case "branch":
		gitBranch(c)
	case "update-ref", "reflog":
		gitDropRef(c)
	case "worktree":
		return gitWorktree(c)
	case "config":
		return gitConfig(c)
	case "checkout-index", "read-tree":
		return gitFromIndex(c)
	case "rm":
		return gitRemove(c)
	case "mv":
		if (grammar{}).parse(c.args).has("-n --dry-run") {
			return c.opaque()
		}
		return move(c)
	case "update-index":
		if args := (grammar{}).parse(c.args); args.has("--force-remove --assume-unchanged --skip-worktree") {
			for _, name := range args.operands {
				c.emit(Untrack{c.abs(name)})
			}
		}
	case "checkout", "switch":
		return gitCheckout(c)
	case "restore":
		return gitRestore(c)
	case "apply", "am":
		return gitApply(c)
	case "reset":
		return gitReset(c)
	case "clean":
		return gitClean(c)
	case "push":
		return gitPush(c)
	case "commit", "merge", "commit-tree":
		return gitCommit(c)
	case "archive":
		return gitArchive(c)
	case "interpret-trailers":
		return gitAddTrailers(c)
	case "rebase", "filter-branch", "bisect", "submodule":
		return gitRunsCommand(c)
	}
	if !listed(gitReaders, c.name) {
		return c.opaque()
	}
	return gitQuery(c)
}

func gitRemove(c call) status {
	args := grammar{}.parse(c.args)
	if args.has("-n --dry-run") {
		return c.opaque()
	}
	paths := args.operands
	if slices.ContainsFunc(paths, isPattern) {
		paths = c.gitList("ls-files", nil, paths)
	}
	for _, name := range paths {
		if args.has("--cached") {
			c.view.unstage()
			c.emit(Untrack{c.abs(name)})
		} else {
			c.remove(Delete{Path: c.abs(name), Forced: args.has("-r") && args.has("-f --force") && c.isFolder(c.abs(name))})
		}
	}
	return undecided
}

func isPattern(pathspec string) bool {
	return strings.ContainsAny(pathspec, "*?") || strings.HasPrefix(pathspec, ":")
}

const conflictOptions = "--ours --theirs -m --merge --conflict"

func gitCheckout(c call) status {
	args := grammar{valued: "-b -B -c -C --create --force-create --orphan --conflict"}.parse(c.args)
	revision, paths := shift(args.operands)
	if name := args.value("-B -C --force-create"); name != "" {
		c.dropBranch("", name, cmp.Or(revision, "HEAD"))
	}
	namesPaths := len(paths) > 0 || args.dashes == 0 || args.dashes < 0 && c.view.kind(c.abs(revision)) != missing
	switch {
	case c.name == "switch" || args.has("-b -B --orphan --detach -t --track"):
		paths, namesPaths = nil, false
	case args.dashes == 0 || args.dashes < 0 && (len(paths) == 0 || c.view.kind(c.abs(revision)) != missing || args.has("--ours --theirs")):
		// A single word may be a branch, which as a path names nothing.
		revision, paths = "", args.operands
	}
	c.restore(Restore{Revision: revision, KeepsStaged: revision == "", Resolves: args.has(conflictOptions)}, paths)
	if !namesPaths && (args.has("-f -p --patch") || args.abbreviates("--force") || args.abbreviates("--discard-changes")) {
		c.restore(Restore{}, []string{":/"})
	}
	return undecided
}

func gitRestore(c call) status {
	args := grammar{valued: "-s --source --conflict"}.parse(c.args)
	revision := args.value("-s --source")
	staged := args.has("-S --staged")
	if !staged || args.has("-W --worktree") || !isPresent(revision) {
		c.restore(Restore{Revision: revision, KeepsStaged: revision == "" && !staged, Resolves: args.has(conflictOptions)}, args.operands)
	}
	if staged {
		c.view.unstage()
	}
	return undecided
}

// gitFromIndex follows the plumbing that does what a forced checkout does.
func gitFromIndex(c call) status {
	switch args := (grammar{valued: "--prefix"}).parse(c.args); {
	case args.has("--prefix"):
	case c.name == "read-tree" && args.has("-u") && args.has("--reset"):
		c.restore(Restore{}, []string{":/"})
	case c.name == "checkout-index" && args.has("-f --force") && args.has("-a --all"):
		c.restore(Restore{KeepsStaged: true}, []string{"."})
	case c.name == "checkout-index" && args.has("-f --force"):
		c.restore(Restore{KeepsStaged: true}, args.operands)
	}
	return c.opaque()
}

func isPresent(revision string) bool {
	return revision == "" || listed("HEAD @ HEAD~0 HEAD^0", revision)
}

// restore reports a file that is named outright in any case, and of a folder those that would change.
func (c call) restore(how Restore, pathspecs []string) {
	fromIndex := how.KeepsStaged
	how.KeepsStaged = fromIndex && !c.view.unstaged
	if isPresent(how.Revision) {
		how.Revision = ""
		c.restoreStaged(pathspecs)
	}
	names := pathspecs
	if slices.ContainsFunc(pathspecs, func(spec string) bool { return isPattern(spec) || c.view.kind(c.abs(spec)) == folder }) {
		names = c.differing(how.Revision, pathspecs)
	}
	for _, name := range names {
		if how.Path = c.abs(name); fromIndex && c.view.isJustAdded(how.Path) {
			continue
		}
		c.view.put(how.Path, file{regular, Unknown})
		c.emit(how)
	}
}

// restoreStaged follows a rollback in two steps: a reset of the index, and a checkout from it.
func (c call) restoreStaged(pathspecs []string) {
	for _, path := range slices.Sorted(maps.Keys(c.view.staged)) {
		for _, spec := range pathspecs {
			if _, isInside := Inside(c.abs(spec), path); isInside {
				c.restore(Restore{Revision: c.view.staged[path]}, []string{path})
			}
		}
	}
}

func gitReset(c call) status {
	args := grammar{}.parse(c.args)
	revision, paths := shift(args.operands)
	if isPresent(revision) || args.dashes == 0 || c.view.kind(c.abs(revision)) != missing {
		revision, paths = "", nil
	}
	if args.abbreviates("--hard") {
		c.emit(HardReset{c.dir, revision, c.view.restaged})
	}
	if c.view.unstage(); revision != "" && len(paths) == 0 {
		c.plan.Effects = slices.DeleteFunc(c.plan.Effects, isSave) // It may take back the command's own commit.
	}
	for _, name := range paths {
		if c.view.staged == nil {
			c.view.staged = map[string]string{}
		}
		c.view.staged[c.abs(name)] = revision
	}
	return undecided
}

// gitRunsCommand follows the commands that git runs on the caller's behalf.
func gitRunsCommand(c call) status {
	const scripts = "-x --exec --tree-filter --index-filter"
	args := grammar{valued: scripts, ordered: c.name != "rebase"}.parse(c.args)
	for _, script := range args.values(scripts) {
		c.runScript(script, nil)
	}
	switch verb, rest := shift(args.operands); {
	case c.name == "bisect" && verb == "run":
		c.run(rest, streams{})
	case c.name == "submodule" && verb == "foreach":
		c.dir = filepath.Join(c.dir, Unknown)
		c.runScript(strings.Join(grammar{ordered: true}.parse(rest).operands, " "), nil)
	}
	return c.opaque()
}

func gitClean(c call) status {
	args := grammar{valued: "-e --exclude"}.parse(c.args)
	forced := args.has("-f") || args.abbreviates("--force")
	if !forced || args.has("-n -i") || args.abbreviates("--dry-run") || args.abbreviates("--interactive") {
		c.print(Unknown)
		return undecided
	}
	names := args.operands
	if len(names) == 0 || slices.ContainsFunc(names, isPattern) {
		names = []string{"."}
	}
	for _, name := range names {
		c.emit(Clean{Path: c.abs(name), Untracked: !args.has("-X"), Ignored: args.has("-x -X")})
	}
	return undecided
}
