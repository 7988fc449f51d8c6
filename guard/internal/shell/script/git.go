package script

import (
	"cmp"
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
	c.args = c.withListedPaths()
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

// withListedPaths gives the arguments with the paths of --pathspec-from-file in that option's place.
func (c call) withListedPaths() []string {
	const option = "--pathspec-from-file"
	at := slices.IndexFunc(c.args, func(arg string) bool { return arg == option || strings.HasPrefix(arg, option+"=") })
	if at < 0 {
		return c.args
	}
	file, rest := strings.TrimPrefix(c.args[at], option+"="), c.args[at+1:]
	if file == option {
		file, rest = shift(rest)
	}
	others := slices.DeleteFunc(slices.Concat(c.args[:at], rest), func(arg string) bool { return arg == "--" || arg == "--pathspec-file-nul" })
	return slices.Concat(others, []string{"--"}, records(c.inputs([]string{file})))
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
