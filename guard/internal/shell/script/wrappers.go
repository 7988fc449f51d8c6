package script

import (
	"slices"
	"strings"
)

// wrapper is a program that starts the command given in its arguments.
type wrapper struct {
	// names lists the program's names, and verbs the subcommands that start a command, if it has any.
	names, verbs string
	// valued lists the options that take a value. Of these, chdir give the command's folder, and
	// script give it as text for a shell.
	valued, chdir, script string
	// query lists the options with which it starts nothing.
	query string
	// skip is the number of operands before the command.
	skip int
	// joins says that the command's words are joined and handed to a shell.
	joins bool
	// transparent says that it changes no file itself.
	transparent bool
	detaches    bool
}

var wrappers = []wrapper{
	{names: "command", query: "-v -V", transparent: true},
	{names: "builtin noglob nocorrect busybox toybox", transparent: true},
	{names: "exec", valued: "-a"},
	{names: "env", valued: "-u --unset -C --chdir -S --split-string -P", chdir: "-C --chdir", script: "-S --split-string", transparent: true},
	{names: "sudo doas", valued: "-u --user -g --group -C -D --chdir -h -p -R -r -t -T -U", chdir: "-D --chdir", query: "-l -v", transparent: true},
	{names: "su", valued: "-c --command -s", script: "-c --command", skip: 1},
	{names: "timeout gtimeout", valued: "-k --kill-after -s --signal", skip: 1, transparent: true},
	{names: "time", valued: "-f --format -o --output"},
	{names: "nice", valued: "-n --adjustment", transparent: true},
	{names: "ionice", valued: "-c --class -n --classdata", transparent: true},
	{names: "stdbuf", valued: "-i -o -e", transparent: true},
	{names: "taskset chrt", skip: 1, transparent: true},
	{names: "nohup setsid", detaches: true},
	{names: "flock", valued: "-w --timeout -E -c --command", script: "-c --command", skip: 1},
	{names: "script", valued: "-c --command", script: "-c --command", skip: 1},
	{names: "watch", valued: "-n --interval", joins: true},
	{names: "caffeinate unbuffer chronic corepack shx cross-env c8 nyc"},
	{names: "cross-env-shell", joins: true},
	{names: "xvfb-run", valued: "-n -s --server-args -f -e"},
	{names: "dotenv env-cmd", valued: "-e -f -v"},
	{names: "npx pnpx bunx", valued: "-p --package -c --call -w --workspace --prefix", chdir: "--prefix", script: "-c --call"},
	{names: "uv", verbs: "run", valued: uvOptions, chdir: "--directory"},
	{names: "strace ltrace valgrind", valued: "-e -o -p -s"},
	{names: "uvx", valued: uvOptions, chdir: "--directory"},
	{names: "poetry pipenv pdm hatch rye pipx pixi", verbs: "run", valued: "-C --directory -e --env --environment --spec", chdir: "-C --directory"},
	{names: "conda mamba micromamba", verbs: "run", valued: "-n --name -p --prefix --cwd", chdir: "--cwd"},
	{names: "coverage", verbs: "run", valued: "--source --rcfile --include --omit"},
	{names: "bundle composer asdf rbenv pyenv", verbs: "exec"},
	{names: "direnv", verbs: "exec", skip: 1},
	{names: "rustup", verbs: "run", skip: 1},
	{names: "volta devbox", verbs: "run", valued: "--node --npm"},
}

const uvOptions = `--directory --project --with --with-editable --with-requirements --from -p --python --package
	--extra --group --only-group --env-file --index`

// unwrap simulates the command inside a wrapper, if the call is one.
func (c call) unwrap() (result status, wrapped bool) {
	at := slices.IndexFunc(wrappers, func(w wrapper) bool { return listed(w.names, c.name) })
	if at < 0 {
		return undecided, false
	}
	w := wrappers[at]
	args, ok := w.parse(c.args)
	if !ok {
		return undecided, false
	}
	if !w.transparent {
		c.mayChangeAnything()
	}
	c.plan.Detaches = c.plan.Detaches || w.detaches
	if c.name != "command" && c.name != "builtin" {
		c.shell = c.fork()
	}
	if dir := args.value(w.chdir); dir != "" {
		c.dir = c.abs(dir)
	}
	argv := args.operands
	for ; len(argv) > 0; argv = argv[1:] {
		if name, value, ok := cutAssignment(argv[0]); ok {
			c.export(name, value)
		} else if argv[0] != "-" {
			break
		}
	}
	switch {
	case args.has(w.script) || w.joins:
		return c.runScript(strings.Join(append(args.values(w.script), argv...), " "), nil), true
	case c.name == "command" && args.has("-v"):
		return which(c), true
	case len(argv) == 0 || args.has(w.query):
		c.print(Unknown)
		return undecided, true
	}
	return c.run(argv, c.streams), true
}

// parse gathers the options from before, between and after the wrapper's own operands.
func (w wrapper) parse(words []string) (args arguments, ok bool) {
	g := grammar{valued: w.valued, ordered: true}
	args = g.parse(words)
	own := w.skip
	if w.verbs != "" {
		if verb, _ := shift(args.operands); !listed(w.verbs, verb) {
			return args, false
		}
		own++
	}
	for range own {
		_, rest := shift(args.operands)
		more := g.parse(rest)
		args.options, args.operands = append(args.options, more.options...), more.operands
	}
	return args, true
}

// startScripts simulates the commands that a program is given as texts, or on its standard input.
func startScripts(c call) status {
	if c.name == "at" || c.name == "batch" {
		c.runScript(c.in.readAll(), nil)
	}
	for _, arg := range c.args {
		if strings.Contains(arg, " ") {
			c.runScript(arg, nil)
		}
	}
	return c.opaque()
}
