package script

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/internal/git"
)

// A question to git costs as much as this many steps, which bounds their number.
const gitSteps = maxSteps / 200

// ask runs one of git's queries in the shell's folder, and returns Unknown if it fails.
// Of the command's own words, callers pass on only paths, revisions and listed options.
func (sh *shell) ask(args ...string) string {
	if !Known(sh.dir+strings.Join(args, "")) || !sh.mayInvestigate() || !sh.spend(gitSteps, 0) {
		return Unknown
	}
	repo := sh.repo()
	if !Known(repo.Root) {
		return Unknown
	}
	ctx, cancel := context.WithTimeout(sh.ctx, 5*time.Second)
	defer cancel()
	// The folder is the command's choice, so git may neither find another repository's settings there nor fetch.
	run := repo.Run
	if args[0] == "diff" {
		run = repo.RunOnIndexCopy
	}
	data, err := run(ctx, append([]string{
		"-C", sh.dir, "--git-dir=" + repo.GitDir, "--work-tree=" + repo.Root, "--no-literal-pathspecs",
		"-c", "core.fsmonitor=false", "-c", "protocol.allow=never",
	}, args...)...)
	if err != nil {
		return Unknown
	}
	return string(data)
}

// gitList asks for file names. Where git has no answer, the list holds Unknown.
func (sh *shell) gitList(query string, options, pathspecs []string) []string {
	out := sh.ask(slices.Concat([]string{query, "-z"}, options, []string{"--"}, pathspecs)...)
	return git.Fields([]byte(out))
}

// repo is the repository that holds the shell's folder. Where there is none, its paths are Unknown.
func (sh *shell) repo() git.Repo {
	if repo, err := git.Open(sh.dir); err == nil && Known(sh.dir) {
		return repo
	}
	return git.Repo{Root: Unknown, GitDir: Unknown}
}

// differing lists the files that a restore from the revision would change.
func (sh *shell) differing(revision string, pathspecs []string) []string {
	against := revision
	if revision == "" || strings.HasPrefix(revision, "-") {
		against = "HEAD"
	}
	names := sh.gitList("diff", []string{"--name-only", "--no-renames", "--no-relative", against}, pathspecs)
	if revision != "" && (len(names) == 0 || !Known(names[0])) {
		// The revision may yet be fetched or moved by the same command.
		return sh.gitList("ls-files", nil, pathspecs)
	}
	root := sh.repo().Root
	for i, name := range names {
		names[i] = root + "/" + name
	}
	return names
}

// gitQuery prints what a reading subcommand would, for those whose output feeds other commands.
func gitQuery(c call) status {
	args := grammar{valued: "--output"}.parse(c.args)
	c.writeResults(nil, args.values("--output"))
	if c.out == nil {
		return undecided
	}
	end := "\n"
	if args.has("-z") {
		end = "\x00"
	}
	object, _ := shift(args.operands[max(len(args.operands)-1, 0):])
	switch {
	case c.name == "rev-parse" && args.has("--show-toplevel"):
		c.print(c.repo().Root + "\n")
	case c.name == "rev-parse" && args.has("--git-dir --absolute-git-dir"):
		c.print(c.repo().GitDir + "\n")
	case c.name == "status":
		gitStatus(c)
	case c.name == "ls-files" && args.only(listOptions):
		c.printLines(c.gitList("ls-files", args.optionWords(), args.operands), end)
	case c.name == "ls-tree" && args.has("--name-only") && args.only("-r -z --name-only"):
		c.printLines(git.Fields([]byte(c.ask(slices.Concat([]string{"ls-tree", "-z"}, args.optionWords(), args.revisionsAndPaths())...))), end)
	case c.name == "diff" && args.has("--name-only") && args.only(diffOptions):
		out := c.ask(slices.Concat([]string{"diff", "-z"}, args.optionWords(), args.revisionsAndPaths())...)
		c.printLines(git.Fields([]byte(out)), end)
	case c.name == "diff" && args.only("--cached --staged -R -p --no-color --binary"):
		out := c.ask(slices.Concat([]string{"diff", "--no-ext-diff", "--no-textconv"}, args.optionWords(), args.revisionsAndPaths())...)
		if !Known(out) {
			out = Unknown + "\n" + c.diffHeaders(args.operands)
		}
		if c.ranUnknown || len(out) > maxFile {
			out = Unknown + "\n" + out[:min(len(out), maxFile)]
		}
		c.print(out)
	case (c.name == "show" || c.name == "cat-file") && strings.Contains(object, ":") && !strings.HasPrefix(object, "-"):
		c.print(c.ask("cat-file", "blob", object))
	case c.name == "show" && args.only("-R -p --no-color --binary"):
		c.print(Unknown + "\n" + c.diffHeaders(args.operands))
	case c.name == "grep":
		if s := newSearch(c, grammar{valued: grepValued}); s.listsFiles() {
			s.printFiles(c.gitList("ls-files", nil, s.names))
			break
		}
		c.print(Unknown)
	default:
		c.print(Unknown)
	}
	return undecided
}

// diffHeaders stands in for a diff of which only the files that it was asked for are known.
func (sh *shell) diffHeaders(names []string) string {
	var headers strings.Builder
	for _, name := range names {
		if rel, err := filepath.Rel(sh.repo().Root, sh.abs(name)); err == nil && sh.view.kind(sh.abs(name)) == regular {
			fmt.Fprintf(&headers, "diff --git a/%[1]s b/%[1]s\n", filepath.ToSlash(rel))
		}
	}
	return headers.String()
}

const (
	listOptions = "-z -c --cached -o --others -m --modified -d --deleted -i --ignored --exclude-standard --full-name"
	diffOptions = "-z --name-only --cached --staged --diff-filter --relative --no-renames"
)
