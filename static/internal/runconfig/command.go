package runconfig

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/wordlist"
)

// run is a command that may run tests. Its suite has a runner if the command is a known one.
type run struct {
	suite
	// command is the text of the command, and the file that holds it.
	command origin
	// words is the command with its variables filled in, and program the start of that, without flags.
	words, program string
	// sure is set if it does run tests. A command that is not known is not taken to.
	sure bool
	// excuse is what keeps its failure from counting, if anything does.
	excuse string
}

func (r run) counts() bool { return r.excuse == "" && len(r.idle) == 0 && len(r.lenient) == 0 }

// guards is true of a command that fails when tests do.
func (r run) guards() bool { return r.sure && r.counts() }

// maxCalls bounds the scripts that one task is followed into.
const maxCalls = 200

// expander follows the commands of a task into the scripts and targets that they start.
type expander struct {
	*tree
	runs []run
	// active holds the tasks being expanded, against cycles.
	active map[origin]bool
	calls  int
}

// step is one script, and how a shell starts it.
type step struct {
	file, dir, source string
	// options are those of `set`.
	options   string
	variables map[string]string
	excuse    string
	// isForeign is set if it is not for a POSIX shell.
	isForeign bool
}

func within(dir, name string) string {
	if path.IsAbs(name) || isComputed(name) {
		return hole
	}
	return path.Join(dir, name)
}

func (e *expander) step(s step) {
	sh := &shell{dir: s.dir, variables: map[string]string{}}
	maps.Copy(sh.variables, s.variables)
	sh.set(strings.Fields(s.options))
	sh.call = func(words []string, text string, sh *shell, excuse string) {
		e.command(words, run{command: origin{s.file, text}, excuse: excuse, suite: suite{dir: sh.dir, thresholds: flagThresholds(s.file, words)}}, sh.variables)
	}
	if s.isForeign || !sh.run(s.source, s.excuse) {
		e.runs = append(e.runs, run{command: origin{s.file, s.source}, words: s.source, program: s.source, excuse: s.excuse, sure: mentionsRunner(s.source)})
	}
}

const (
	// wrappers run a command that is among their arguments.
	wrappers = "env cross-env dotenv time timeout sudo nice exec xvfb-run npx bunx pnpx uv uvx poetry pipenv pdm hatch pixi conda bundle " +
		"python py pypy coverage nyc c8 istanbul xargs node tsx php docker docker-compose retry"
	// otherTools surely run no tests.
	otherTools = "echo printf true false : exit test [ ls cat mkdir rm cp mv touch chmod sleep tee grep sed awk tail head curl wget git export source . popd " +
		"apt apt-get brew pip pip3 gem rustup tsc eslint prettier biome ruff flake8 black isort mypy pyright pylint rubocop gofmt golangci-lint codecov rimraf"
	// taskRunners run tests when they are asked for a task with such a name.
	taskRunners = "make just task rake turbo nx lerna mage invoke poe bazel composer npm yarn pnpm bun deno ng react-scripts vue-cli-service " +
		"manage.py setup.py rails mix sbt flutter dart xcodebuild hatch pdm cross " +
		"mise pixi moon rush pants buck2 bazelisk earthly dagger gmake ninja meson zig stack cabal dune lein  vp"
	otherRunners = "tox nox ava tap tape karma jasmine uvu cypress ctest nosetests pest gotestsum ginkgo"
)

func programOf(word string) string {
	name := strings.TrimSuffix(strings.TrimSuffix(path.Base(word), ".js"), ".exe")
	if strings.HasPrefix(name, "python") {
		return "python"
	}
	name, _, _ = strings.Cut(name, "@")
	return name
}

func (e *expander) command(words []string, r run, variables map[string]string) {
	if r.words = strings.Join(words, " "); e.followFile(words, r, variables) {
		return
	}
	words = unwrapped(words)
	program := programOf(words[0])
	r.words = strings.Join(words, " ")
	r.program = strings.Join(append([]string{program}, operands(words[1:], 2)...), " ")
	switch known, arguments := runnerOf(words); {
	case known != nil:
		e.start(&r, known, arguments, variables)
	case e.follow(words, r):
		return
	case wordlist.Has(otherRunners, program), strings.Contains(words[0], "/") && namesTests(program),
		wordlist.Has(taskRunners, program) && slices.ContainsFunc(operands(words[1:], 3), namesTests):
		r.sure = true
	case program == "include":
		r.sure = slices.ContainsFunc(strings.Fields(r.words), func(file string) bool { return mentionsRunner(e.text(path.Join(".", file))) })
	case runsNoTests(words):
		r.program = ""
	}
	e.runs = append(e.runs, r)
}

// start makes r a run of a known runner. In a folder that is not known, nothing is known of its files.
func (e *expander) start(r *run, known *runner, arguments []string, variables map[string]string) {
	if r.sure = true; isComputed(r.dir) {
		return
	}
	r.runner, r.scopes = known, []scope{{}}
	switch known {
	case goTest:
		r.scopes[0] = scope{roots: defaults(r.dir, asPackage, "."), chosen: true}
	case pytest:
		arguments = append(splitWords(variables["PYTEST_ADDOPTS"]), arguments...)
		r.words += variables["PYTEST_ADDOPTS"]
	}
	arguments, r.scopes[0].ignores = e.readListings(arguments, *r)
	r.apply(r.command.file, arguments)
}

func runsNoTests(words []string) bool {
	program := programOf(words[0])
	switch first := strings.Join(operands(words[1:], 1), ""); {
	case wordlist.Has("node python", program):
		return len(words) > 1 && wordlist.Has("-e -c --version", words[1]) || wordlist.Has(otherTools, first)
	case program == "go" || byProgram(program) != nil && byProgram(program).isBuildTool:
		return wordlist.Has("build vet fmt mod check clippy restore compile assemble version", first)
	case wordlist.Has("npm pnpm yarn bun uv poetry bundle composer", program) && wordlist.Has("install ci i add sync", first):
		return true
	case wordlist.Has(taskRunners, program):
		return slices.ContainsFunc(operands(words[1:], 2), namesChore)
	}
	return wordlist.Has(otherTools, program)
}

// operands lists the first few arguments that are not flags.
func operands(arguments []string, most int) []string {
	found := lists.Without(arguments, func(word string) bool { return strings.HasPrefix(word, "-") })
	return found[:min(most, len(found))]
}

func namesChore(name string) bool {
	return wordlist.HasWordOf("lint types type typecheck format fmt build install setup clean deps docs", name)
}

func namesTests(name string) bool {
	return wordlist.HasWordOf("test tests spec specs runtests unittest", name) && !namesChore(name)
}

// unwrapped drops words such as `uv run` from before the command that they start.
func unwrapped(words []string) []string {
	program := programOf(words[0])
	executes := len(words) > 1 && wordlist.Has("npm pnpm yarn bun", program) && wordlist.Has("exec dlx x", words[1])
	if program == "node" && len(words) > 2 && words[1] == "--run" {
		return append([]string{"npm"}, words[2:]...)
	}
	if !wordlist.Has(wrappers, program) && !isComputed(words[0]) && !executes || program == "node" && slices.Contains(words, "--test") {
		return words
	}
	for i := 1; i < len(words) && !wordlist.Has("install add pip sync", words[i]); i++ {
		inner := programOf(words[i])
		known, _ := runnerOf(words[i:])
		if !wordlist.Has("--with --group --extra -p", words[i-1]) && (known != nil || wordlist.Has(otherRunners, inner) || wordlist.Has(taskRunners, inner) || wordlist.Has(otherTools, inner) && inner != "test" && inner != ".") {
			return words[i:]
		}
	}
	return words
}

// runnerOf knows a command that runs tests, and returns the arguments that say which.
func runnerOf(words []string) (*runner, []string) {
	arguments := words[1:]
	without := func(verbs string) []string {
		return lists.Without(arguments, func(word string) bool { return wordlist.Has(verbs, word) })
	}
	program := programOf(words[0])
	switch known := byProgram(program); {
	case program == "unittest":
		return unittest, without("discover")
	case program == "vitest" && !slices.Contains(arguments, "bench"):
		return vitest, without("run watch dev")
	case program == "go":
		measures := slices.ContainsFunc(arguments, func(word string) bool { return strings.HasPrefix(word, "-bench") || strings.HasPrefix(word, "-fuzz") })
		if len(arguments) > 0 && arguments[0] == "test" && !measures {
			return goTest, arguments[1:]
		}
	case known == nil:
	case known == cargo && slices.Contains(arguments, "nextest"):
		return cargo, without("nextest run")
	case known.verbs == "", known == maven && len(operands(arguments, 1)) == 0: // The pom names the goals.
		return known, arguments
	default:
		if at := slices.IndexFunc(arguments, func(word string) bool { return wordlist.Has(known.verbs, word) }); at >= 0 && known == gradle {
			return gradle, arguments
		} else if at >= 0 {
			return known, slices.Delete(slices.Clone(arguments), at, at+1)
		}
	}
	return nil, nil
}

// follow expands a command that starts a task of the repository, and reports whether it was one.
func (e *expander) follow(words []string, r run) bool {
	arguments := words[1:]
	switch program := programOf(words[0]); {
	case wordlist.Has("npm pnpm yarn bun composer", program):
		return e.followScript(program, arguments, r)
	case program == "uses" && len(arguments) == 1 && strings.HasPrefix(arguments[0], "./"):
		return e.followAction(path.Clean(arguments[0]), r)
	case wordlist.Has("run-s run-p npm-run-all", program):
		return e.followEach(path.Join(r.dir, "package.json"), operands(arguments, len(arguments)), r)
	case program == "make":
		if at := slices.Index(arguments, "-C"); at >= 0 && at+1 < len(arguments) {
			r.dir, arguments = within(r.dir, arguments[at+1]), slices.Delete(slices.Clone(arguments), at, at+2)
		}
		if slices.Contains(arguments, "-i") || slices.Contains(arguments, "--ignore-errors") {
			r.excuse = cmp.Or(r.excuse, "-i")
		}
		targets := slices.DeleteFunc(operands(arguments, len(arguments)), func(word string) bool { return strings.Contains(word, "=") })
		return e.followEach(e.first(r.dir, "GNUmakefile", "makefile", "Makefile"), targets, r)
	case wordlist.Has("sh bash", program) && len(arguments) == 2 && strings.HasPrefix(arguments[0], "-") && strings.HasSuffix(arguments[0], "c"):
		e.step(step{file: r.command.file, dir: r.dir, source: arguments[1], options: arguments[0], excuse: r.excuse})
		return true
	}
	return false
}

func (e *expander) followScript(manager string, arguments []string, r run) bool {
	manifest := "package.json"
	if manager == "composer" {
		manifest = "composer.json"
	}
	arguments = lists.Without(arguments, func(word string) bool { return wordlist.Has("run run-script -s --silent --if-present --", word) })
	elsewhere := slices.ContainsFunc(arguments, func(word string) bool {
		return wordlist.Has("-w -ws --workspace --workspaces --prefix", strings.Split(word, "=")[0])
	})
	if len(arguments) == 0 || elsewhere || manager == "bun" && arguments[0] == "test" {
		return false
	}
	if e.enter(path.Join(r.dir, manifest), arguments[0], arguments[1:], r.excuse) {
		return true
	}
	// These managers also start the programs of dependencies.
	known, _ := runnerOf(arguments)
	if known != nil && manager != "npm" {
		e.command(arguments, r, nil)
	}
	return known != nil && manager != "npm"
}

// followEach expands the tasks that some names or globs match, if each matches one.
func (e *expander) followEach(file string, names []string, r run) bool {
	var matched []string
	for _, name := range names {
		count := len(matched)
		for _, d := range e.definitions(file) {
			if matches, _ := path.Match(name, d.name); matches {
				matched = append(matched, d.name)
			}
		}
		if len(matched) == count {
			return false
		}
	}
	for _, name := range matched {
		e.enter(file, name, nil, r.excuse)
	}
	return len(matched) > 0
}

// enter expands a task by its name, with further arguments for its last command.
func (e *expander) enter(file, name string, arguments []string, excuse string) bool {
	definitions := e.definitions(file)
	at := slices.IndexFunc(definitions, func(d definition) bool { return d.name == name })
	key := origin{file, name}
	if e.calls++; at < 0 || e.active[key] || e.calls > maxCalls {
		return false
	}
	e.active[key] = true
	defer delete(e.active, key)
	for _, needed := range definitions[at].needs {
		e.enter(file, needed, nil, excuse)
	}
	for i, s := range definitions[at].steps {
		if s.excuse = cmp.Or(excuse, s.excuse); i == len(definitions[at].steps)-1 {
			for _, argument := range arguments {
				s.source += " '" + strings.ReplaceAll(argument, "'", "") + "'"
			}
		}
		e.step(s)
	}
	return true
}
