package script

import (
	"cmp"
	"maps"
	"slices"

	"github.com/guardian/guardian/internal/lists"
)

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
	known := lists.Filter(pathspecs, Known)
	if slices.ContainsFunc(known, func(spec string) bool { return isPattern(spec) || c.view.kind(c.abs(spec)) == folder }) {
		names = c.differing(how.Revision, known)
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
		c.view.staged[c.abs(name)] = revision
	}
	return undecided
}
