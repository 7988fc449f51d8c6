package script

import (
	"slices"
	"strings"
)

func gitAdd(c call) {
	args := grammar{}.parse(c.args)
	c.view.restaged = true
	if !args.only("-A --all -u --update -v --verbose -f --force") {
		return
	}
	paths := c.plainPaths(args.operands)
	if len(args.operands) == 0 && args.has("-A --all -u --update") {
		paths = []string{c.repo().Root}
	}
	for _, path := range paths {
		c.view.added = append(c.view.added, Save{Path: path, Untracked: !args.has("-u --update")})
	}
}

// plainPaths gives nothing if there is a pattern, since that may exclude what the others name.
func (c call) plainPaths(pathspecs []string) (paths []string) {
	for _, spec := range pathspecs {
		if isPattern(spec) {
			return nil
		}
		paths = append(paths, c.abs(spec))
	}
	return paths
}

func (v *view) unstage() { v.restaged, v.unstaged, v.added = true, true, nil }

// isJustAdded reports a file that the command has staged, and has not written itself.
func (v *view) isJustAdded(path string) bool {
	_, written := v.changed[path]
	return !written && slices.ContainsFunc(v.added, func(added Save) bool {
		_, isInside := Inside(added.Path, path)
		return isInside
	})
}

// save reports what a commit takes in.
func (c call) save(args arguments) {
	for _, path := range c.plainPaths(args.operands) {
		c.emit(Save{Path: path})
	}
	if len(args.operands) > 0 || args.has("-o --only") {
		return
	}
	for _, added := range c.view.added {
		c.emit(added)
	}
	if all, root := args.has("-a --all"), c.repo().Root; Known(root) && (all || !c.view.unstaged) {
		c.emit(Save{Path: root, OnlyStaged: !all})
	}
	c.view.restaged, c.view.added = false, nil
}

func isSave(effect Effect) bool {
	_, is := effect.(Save)
	return is
}

func goesOnAfterCommit(effects []Effect) bool {
	return slices.ContainsFunc(effects, isSave) && !isSave(effects[len(effects)-1])
}

func gitCommit(c call) status {
	args := grammar{valued: "-m --message -F --file --trailer -C -c -t --template --author --date --fixup --squash", attached: "-S -u"}.parse(c.args)
	paragraphs := args.values("-m --message")
	if c.name == "merge" {
		c.view.merged = append(c.view.merged, args.operands...)
	}
	if files := args.values("-F --file"); len(files) > 0 || c.name == "commit-tree" && len(paragraphs) == 0 {
		paragraphs = append(paragraphs, c.inputs(files))
	}
	if paragraphs = append(paragraphs, trailers(args)...); len(paragraphs) > 0 && !args.has("--dry-run") {
		c.emit(Commit{c.dir, strings.Join(paragraphs, "\n\n")})
	}
	if c.name == "commit" && !args.has("--dry-run --short --porcelain --long -p --patch --interactive") {
		if c.fault == failedCommit {
			return failure
		}
		c.save(args)
	}
	return c.opaque()
}

func trailers(args arguments) []string {
	var lines []string
	for _, trailer := range args.values("--trailer") {
		if at := strings.IndexAny(trailer, ":="); at >= 0 {
			lines = append(lines, trailer[:at]+": "+trailer[at+1:])
		}
	}
	return lines
}

func gitAddTrailers(c call) status {
	args := grammar{valued: "--trailer --where --if-exists --if-missing"}.parse(c.args)
	message := c.inputs(args.operands) + "\n" + strings.Join(trailers(args), "\n") + "\n"
	if !args.has("--in-place") {
		c.print(message)
		return undecided
	}
	for _, name := range args.operands {
		c.edit(c.abs(name), message)
	}
	return undecided
}

// githubCommand knows that merging a pull request writes a commit's message.
func githubCommand(c call) status {
	args := grammar{valued: "-b --body -F --body-file -t --subject -R --repo"}.parse(c.args)
	if len(args.operands) > 1 && args.operands[0] == "pr" && args.operands[1] == "merge" {
		message := args.value("-b --body")
		if files := args.values("-F --body-file"); len(files) > 0 {
			message = c.inputs(files)
		}
		c.emit(Commit{c.dir, message})
	}
	return c.opaque()
}
