package runconfig

import (
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/wordlist"
)

// definition is a script, target or job as it is written.
type definition struct {
	name string
	// needs names the tasks of the same file that run with it.
	needs []string
	steps []step
}

// task is a definition with all that it starts.
type task struct {
	name string
	runs []run
}

func (t task) thresholds() []threshold {
	var all []threshold
	for _, r := range t.runs {
		if r.excuse == "" {
			all = append(all, r.thresholds...)
		}
	}
	return all
}

func isMakefile(name string) bool { return wordlist.Has("Makefile makefile GNUmakefile", name) }

// isTestScript is true of test.sh, run-tests.sh and scripts/test.
func isTestScript(file string) bool {
	name, isShell := strings.CutSuffix(path.Base(file), ".sh")
	return (isShell || wordlist.Has("scripts script bin ci .ci", path.Base(path.Dir(file)))) &&
		wordlist.Has("test tests runtests run-tests run_tests run-test run_test", name)
}

func holdsTasks(file string) bool {
	return isMakefile(path.Base(file)) || wordlist.Has("package.json composer.json tox.ini", path.Base(file)) || isTestScript(file)
}

func (t *tree) definitions(file string) []definition {
	return t.defined.Get(file, func() []definition { return t.readDefinitions(file) })
}

func (t *tree) readDefinitions(file string) []definition {
	switch name := path.Base(file); {
	case name == "package.json" || name == "composer.json":
		return manifestScripts(file, t.document(file).at("scripts"))
	case name == "tox.ini":
		return toxEnvironments(file, t.document(file))
	case isMakefile(name):
		return makeTargets(file, t.source(file))
	case name == gitlabFile:
		return gitlabJobs(file, t.document(file))
	case isPipeline(file):
		return workflowJobs(file, t.document(file))
	case isTestScript(file) && t.has(file):
		return shellScript(file, t.source(file))
	}
	return nil
}

func (t *tree) tasks(file string) []task {
	return t.taskLists.Get(file, func() (tasks []task) {
		for _, d := range t.definitions(file) {
			e := &expander{tree: t, active: map[origin]bool{}}
			e.enter(file, d.name, nil, "")
			tasks = append(tasks, task{d.name, e.runs})
		}
		return tasks
	})
}

func manifestScripts(file string, scripts node) []definition {
	var found []definition
	for _, name := range scripts.keys() {
		d := definition{name: name, needs: []string{"pre" + name, "post" + name}}
		for _, source := range scripts.at(name).texts() {
			// Composer marks its own programs and scripts with @.
			if rest, marked := strings.CutPrefix(source, "@"); marked && !strings.HasPrefix(rest, "php ") {
				source = "composer " + rest
			}
			d.steps = append(d.steps, step{file: file, dir: path.Dir(file), source: strings.TrimPrefix(source, "@")})
		}
		found = append(found, d)
	}
	return found
}

// shellScript takes the script to be started at the root, or in its own folder unless that is for scripts.
func shellScript(file, source string) []definition {
	s := step{file: file, dir: hole, source: source}
	if dir := path.Dir(file); dir == "." || wordlist.Has("scripts script bin ci .ci", dir) {
		s.dir = "."
	}
	if first, _, _ := strings.Cut(source, "\n"); strings.HasPrefix(first, "#!") {
		s.options, s.isForeign = first, !strings.Contains(first, "sh")
	}
	return []definition{{name: "test", steps: []step{s}}}
}

func toxEnvironments(file string, doc node) []definition {
	var found []definition
	for _, section := range doc.keys() {
		settings := merge(doc.at("testenv"), doc.at(section))
		if !strings.HasPrefix(section, "testenv") {
			continue
		}
		d := definition{name: section}
		for line := range strings.Lines(strings.ReplaceAll(settings.at("commands").text, "\\\n", " ")) {
			s := step{file: file, dir: within(path.Dir(file), toxText(settings.at("changedir").text))}
			if factors, rest, found := strings.Cut(line, ": "); found && !strings.Contains(factors, " ") {
				line = strings.TrimSpace(rest)
			}
			if settings.at("ignore_outcome").is("true") {
				s.excuse = "ignore_outcome"
			}
			if rest, ignored := strings.CutPrefix(line, "-"); ignored {
				s.excuse, line = "-", rest
			}
			s.source = toxText(line)
			d.steps = append(d.steps, s)
		}
		found = append(found, d)
	}
	return found
}

// toxText fills in the substitutions that have a value where tox is run plainly.
func toxText(text string) string {
	return substitute(text, "{", "}", func(name string) string {
		if fallback, found := strings.CutPrefix(name, "posargs"); found {
			return strings.TrimPrefix(fallback, ":")
		}
		if name == "toxinidir" {
			return "."
		}
		return "${UNKNOWN}"
	})
}

// substitute replaces each marked name, the innermost first.
func substitute(text, opening, closing string, value func(name string) string) string {
	for end := len(text); ; {
		start := strings.LastIndex(text[:end], opening)
		if start < 0 {
			return text
		}
		if name, rest, closed := cutBalanced(text[start+len(opening):], closing); closed {
			text = text[:start] + value(name) + rest
		}
		end = start
	}
}

// cutBalanced is strings.Cut, but passes over pairs of parentheses when it looks for a closing one.
func cutBalanced(text, closing string) (before, after string, found bool) {
	before, after, found = strings.Cut(text, closing)
	for closing == ")" && found && strings.Count(before, "(") > strings.Count(before, ")") {
		var more string
		more, after, found = strings.Cut(after, closing)
		before += closing + more
	}
	return before, after, found
}

// makefile reads rules and plain variables, in every branch of a conditional.
type makefile struct {
	file      string
	variables map[string]string
	targets   []definition
	// current holds the indexes of the targets whose recipe is being read.
	current []int
}

// shellDollar stands for a $ that is meant for the shell, while make's own are filled in.
const shellDollar = "\x00"

func makeTargets(file, source string) []definition {
	m := &makefile{file: file, variables: map[string]string{"MAKE": "make"}}
	for line := range strings.Lines(strings.NewReplacer("\\\n", " ", "$$", shellDollar).Replace(source)) {
		m.read(strings.TrimRight(line, "\n"))
	}
	ignored := slices.IndexFunc(m.targets, func(d definition) bool { return d.name == ".IGNORE" })
	for i := range m.targets {
		d := &m.targets[i]
		for j := range d.steps {
			s := &d.steps[j]
			s.source = strings.ReplaceAll(m.expand(s.source, 0), shellDollar, "$")
			s.options = m.variables["SHELL"] + " " + m.variables[".SHELLFLAGS"]
			if ignored >= 0 && (len(m.targets[ignored].needs) == 0 || slices.Contains(m.targets[ignored].needs, d.name)) {
				s.excuse = ".IGNORE"
			}
		}
	}
	return slices.DeleteFunc(m.targets, func(d definition) bool { return strings.HasPrefix(d.name, ".") })
}

func (m *makefile) read(line string) {
	if recipe, isRecipe := strings.CutPrefix(line, "\t"); isRecipe {
		m.addStep(recipe)
		return
	}
	line, _, _ = strings.Cut(line, "#")
	colon, equals := strings.Index(line, ":"), strings.Index(line, "=")
	switch {
	case equals >= 0 && (colon < 0 || equals <= colon+2 && strings.Trim(line[min(colon, equals):equals], ":") == ""):
		name, value := strings.TrimPrefix(strings.TrimRight(line[:equals], " \t:?+!"), "export "), strings.TrimSpace(line[equals+1:])
		switch earlier, isSet := m.variables[name]; {
		case strings.HasSuffix(line[:equals], "+"):
			value = earlier + " " + value
		case strings.HasSuffix(line[:equals], "!"):
			value = "$(shell " + value + ")"
		case strings.HasSuffix(line[:equals], "?") && isSet:
			value = earlier
		}
		m.variables[strings.TrimSpace(name)] = value
	case colon >= 0:
		needs, recipe, _ := strings.Cut(line[colon+1:], ";")
		m.current = nil
		for name := range strings.FieldsSeq(line[:colon]) {
			at := slices.IndexFunc(m.targets, func(d definition) bool { return d.name == name })
			if at < 0 {
				at, m.targets = len(m.targets), append(m.targets, definition{name: name})
			}
			m.targets[at].needs = append(m.targets[at].needs, strings.Fields(m.expand(needs, 0))...)
			m.current = append(m.current, at)
		}
		m.addStep(recipe)
	}
}

func (m *makefile) addStep(recipe string) {
	s := step{file: m.file, dir: path.Dir(m.file), source: strings.TrimLeft(recipe, "@+- \t")}
	if strings.Contains(strings.TrimSuffix(recipe, s.source), "-") {
		s.excuse = "-"
	}
	for _, at := range m.current {
		m.targets[at].steps = append(m.targets[at].steps, s)
	}
}

// makeFunctions lists what GNU Make 4.4 has built in.
var makeFunctions = strings.Fields(`abspath addprefix addsuffix and basename call dir error eval file filter filter-out
	findstring firstword flavor foreach guile if info intcmp join lastword let notdir or origin patsubst realpath shell
	sort strip subst suffix value warning wildcard word wordlist words`)

func (m *makefile) expand(text string, depth int) string {
	const deepest, longest = 4, 4096
	value := func(name string) string {
		if value, set := m.variables[name]; set && depth < deepest && len(value) < longest && len(text) < longest {
			return m.expand(value, depth+1)
		}
		function, arguments, _ := strings.Cut(name, " ")
		unwanted, from, _ := strings.Cut(arguments, ",")
		switch listing, isListed := strings.CutPrefix(strings.TrimSpace(from), shellDollar+"("); {
		case function == "shell":
			return shellDollar + "(" + arguments + ")"
		case function == "foreach":
			_, body, _ := strings.Cut(from, ",")
			return body
		case function == "filter-out" && isListed && !strings.Contains(unwanted, "$"):
			expression := strings.ReplaceAll(strings.Join(strings.Fields(unwanted), "|"), "%", ".*")
			return shellDollar + "(" + strings.TrimSuffix(listing, ")") + " | grep -vx '" + expression + "')"
		case arguments != "" && !strings.ContainsAny(function, ":$") && !slices.Contains(makeFunctions, function):
			// Make takes a shell's $(command ...) for a variable that nobody set.
			return ""
		}
		return "$UNKNOWN"
	}
	return substitute(substitute(text, "${", "}", value), "$(", ")", value)
}
