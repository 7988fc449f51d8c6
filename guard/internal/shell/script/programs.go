package script

import (
	"path"
	"slices"
	"strings"
)

// call is one start of a program or builtin.
type call struct {
	*shell
	streams
	name string
	args []string
}

func (c call) print(text string) { c.shell.print(c.streams, text) }

func (c call) printLines(lines []string, end string) {
	for _, line := range lines {
		c.print(line + end)
	}
}

func (c call) String() string { return strings.Join(append([]string{c.name}, c.args...), " ") }

// readers change no file, whatever their arguments, and print nothing that is followed.
const readers = `b2sum cal cksum cmp column comm date df diff du expand expr fold free getconf groups hexdump id
	join locale lsof md5 md5sum nl nproc od paste pgrep printenv ps readlink rev seq sha1sum sha256sum sha512sum
	shasum sleep stat strings tput type uname uptime wait wc whereis whoami`

// detachers leave something running.
const detachers = "at batch daemonize disown launchctl pm2 screen systemd-run tmux"

// program returns the model of a program, or nil. Models report effects, and print what they can.
func program(name string) func(call) status {
	switch name {
	case "rm", "unlink", "shred", "trash", "trash-put", "rimraf", "del", "del-cli":
		return remove
	case "mv":
		return move
	case "cp", "install", "rsync", "scp":
		return copyFiles
	case "ln":
		return link
	case "rename":
		return rename
	case "gzip", "bzip2", "xz", "lzma":
		return compress
	case "tar", "gtar", "bsdtar":
		return tar
	case "chmod", "chown":
		return changeAccess
	case "touch":
		return touch
	case "mkdir":
		return makeFolders
	case "mktemp":
		return makeTemporary
	case "tee", "sponge":
		return tee
	case "dd":
		return dd
	case "sed", "gsed":
		return sed
	case "awk", "gawk", "mawk", "nawk":
		return awk
	case "ed", "ex", "vi", "vim", "nvim":
		return lineEditor
	case "patch":
		return patch
	case "find", "gfind":
		return find
	case "fd", "fdfind":
		return fd
	case "xargs", "parallel":
		return xargs
	case "grep", "egrep", "fgrep", "rg":
		return grep
	case "git":
		return gitCommand
	case "sh", "bash", "zsh", "dash", "ksh", "ash", "fish":
		return startShell
	case "npm", "pnpm", "yarn", "bun":
		return packageManager
	case "gh":
		return githubCommand
	case "tmux", "concurrently", "at", "batch":
		return startScripts
	case "go":
		return goCommand
	case "guardian":
		return guardian
	case "pre-commit", "pre_commit", "prek", "lefthook", "husky":
		return hookManager
	case "claude", "codex", "gemini", "copilot", "opencode":
		return host
	}
	return nil
}

// run simulates one command line, after expansion.
func (sh *shell) run(argv []string, std streams) status {
	if len(argv) == 0 || !sh.spend(1+len(argv)/16, 0) {
		return undecided
	}
	c := call{sh, std, programName(argv[0]), argv[1:]}
	if verb, dashed := strings.CutPrefix(c.name, "git-"); dashed {
		c.name, c.args = "git", append([]string{verb}, c.args...)
	}
	if strings.Contains(argv[0], "/") && !slices.Contains([]string{"/bin", "/usr/bin"}, path.Dir(argv[0])) {
		// Started by its path, it may be any program, whatever its name.
		sh.mayChangeAnything()
		if written := sh.view.changed[sh.abs(argv[0])].content; isShellScript(written) {
			return c.runScript(written, c.args)
		}
	}
	if c.acceptsSnapshots() {
		sh.emit(AcceptSnapshots{c.String()})
	}
	defer sh.view.name(c.args...)
	return c.keepingListedFiles(func() status { return sh.nested(c.dispatch) })
}

func (c call) dispatch() status {
	c.plan.Detaches = c.plan.Detaches || listed(detachers, c.name)
	for _, lookup := range []func(string) func(call) status{builtin, filter, program, interpreter} {
		if model := lookup(c.name); model != nil {
			return model(c)
		}
	}
	if listed(readers, c.name) {
		c.print(Unknown)
		return undecided
	}
	if result, wrapped := c.unwrap(); wrapped {
		return result
	}
	c.writeOutputs()
	c.runsTestScript(c.name, c.args)
	return c.opaque()
}

// opaque stands for a program that could do anything.
func (c call) opaque() status {
	const maxFolders = 16
	c.mayChangeAnything()
	if c.dir != c.start && Known(c.dir) && len(c.plan.Folders) < maxFolders && !slices.Contains(c.plan.Folders, c.dir) {
		c.plan.Folders = append(c.plan.Folders, c.dir)
	}
	c.unsure = c.unsure || !Known(c.name)
	c.print(Unknown)
	return undecided
}

// programName takes off the folder, and a version or a suffix that only says how it is started.
func programName(word string) string {
	if strings.HasPrefix(word, "@playwright/test") {
		return "playwright"
	}
	name := word[strings.LastIndexAny(word, `/\`)+1:]
	if at := strings.IndexByte(name, '@'); at > 0 {
		name = name[:at]
	}
	for _, suffix := range []string{".exe", ".cmd", ".js", ".mjs"} {
		name = strings.TrimSuffix(name, suffix)
	}
	return name
}

func isShellScript(text string) bool {
	first, _, _ := strings.Cut(text, "\n")
	return text != "" && (!strings.HasPrefix(first, "#!") || strings.Contains(first, "sh"))
}

func goCommand(c call) status {
	if verb, rest := shift(c.args); verb == "run" || verb == "tool" {
		for i, arg := range rest {
			if programName(strings.TrimSuffix(arg, "/")) == "guardian" || verb == "tool" && i == 0 {
				c.mayChangeAnything()
				return c.run(append([]string{strings.TrimSuffix(arg, "/")}, rest[i+1:]...), c.streams)
			}
		}
	}
	return c.opaque()
}
