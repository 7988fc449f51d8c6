package runconfig

import (
	"path"
	"slices"
	"strings"
)

// scriptConfig tells the tool and the variant from a name such as vitest.e2e.config.ts.
func scriptConfig(name string) (tool, variant string) {
	ext := path.Ext(name)
	parts := strings.FieldsFunc(strings.TrimSuffix(name, ext), func(r rune) bool { return r == '.' || r == '-' })
	switch {
	case strings.TrimSuffix(name, ext) == ".mocharc":
		return "mocha", ""
	case len(parts) < 2 || !isScriptExtension(ext) && ext != ".json":
		return "", ""
	case !slices.Contains([]string{"jest", "vitest", "vite", "playwright"}, parts[0]) || !slices.Contains(parts, "config") && ext != ".json":
		return "", ""
	}
	return parts[0], strings.Join(slices.DeleteFunc(parts[1:], func(part string) bool { return part == "config" }), ".")
}

// scriptSuites reads the JavaScript runners. One that package.json names runs by its defaults if nothing sets it up.
func (t *tree) scriptSuites(dir string) []suite {
	manifest := path.Join(dir, "package.json")
	var suites []suite
	for _, tool := range []struct {
		runner *runner
		read   func(s *suite, file string, settings node)
	}{{jest, readJest}, {vitest, readVitest}, {mocha, readMocha}, {playwright, readPlaywright}} {
		add := func(file, variant string, settings node) {
			if !slices.ContainsFunc(suites, func(s suite) bool { return s.runner == tool.runner && s.variant == variant }) {
				s := suite{runner: tool.runner, dir: dir, variant: variant, files: []string{file}, inherits: settings.text}
				tool.read(&s, file, settings)
				suites = append(suites, s)
			}
		}
		program := strings.ToLower(tool.runner.name)
		for _, name := range t.names(dir) {
			if owner, variant := scriptConfig(name); owner == program {
				add(path.Join(dir, name), variant, t.document(path.Join(dir, name)))
			}
		}
		for _, name := range t.names(dir) {
			if owner, variant := scriptConfig(name); owner == "vite" && tool.runner == vitest && t.document(path.Join(dir, name)).at("test").exists() {
				add(path.Join(dir, name), variant, t.document(path.Join(dir, name)))
			}
		}
		if doc := t.document(manifest); doc.at(program).exists() || uses(doc, program) {
			add(manifest, "", doc.at(program))
		}
	}
	return suites
}

func uses(manifest node, program string) bool {
	scripts := manifest.at("scripts")
	return manifest.at("devDependencies", program).exists() ||
		slices.ContainsFunc(scripts.keys(), func(name string) bool { return slices.Contains(strings.Fields(scripts.at(name).text), program) })
}

// eachProject adds a scope for each of a runner's projects, or one for the settings if they have none.
func (s *suite) eachProject(settings, projects node, read func(project node) scope) {
	if !projects.exists() {
		s.scopes = []scope{read(settings)}
	}
	for _, project := range projects.all() {
		files := scope{unsure: true}
		if project.kind == table {
			files = read(project)
		}
		s.scopes = append(s.scopes, files)
	}
}

// rooted is the folder that a setting such as rootDir names.
func (s *scope) rooted(file, dir string, root node) string {
	if root.kind == scalar {
		s.choose(&s.roots, file, dir, scalarOf(strings.Replace(root.text, "<rootDir>", ".", 1)), asPath)
		return path.Join(dir, strings.Replace(root.text, "<rootDir>", ".", 1))
	}
	return dir
}

// inherited drops the default names where shared settings may have replaced them.
func (s *scope) inherited(settings node) {
	if settings.text != "" && !slices.ContainsFunc(s.names, func(p pattern) bool { return p.file != "" }) {
		s.names, s.unsure = nil, true
	}
}

func asJestGlob(dir, text string) func(string) bool {
	return asPath(dir, strings.Replace(text, "<rootDir>", ".", 1))
}

const scriptTestNames = "*.{test,spec}.{,c,m}{js,ts}{,x}"

func readJest(s *suite, file string, settings node) {
	s.inherits += settings.at("preset").text
	s.eachProject(settings, settings.at("projects"), func(project node) scope {
		var files scope
		dir := files.rooted(file, s.dir, project.at("rootDir"))
		files.names = defaults(dir, asPathAnywhere, "__tests__", scriptTestNames, "{test,spec}.{js,ts}{,x}")
		files.choose(&files.roots, file, dir, project.at("roots"), asJestGlob)
		files.choose(&files.names, file, dir, project.at("testMatch"), asJestGlob)
		files.choose(&files.names, file, dir, project.at("testRegex"), asRegex)
		files.ignore(file, dir, project.at("testPathIgnorePatterns"), asRegex)
		files.ignore(file, dir, project.at("modulePathIgnorePatterns"), asRegex)
		files.inherited(project)
		return files
	})
	s.filterBy(file, "name", settings.at("testNamePattern"), false)
	if settings.at("testFailureExitCode").is("0") {
		s.lenient = append(s.lenient, origin{file, "testFailureExitCode"})
	}
	thresholds := settings.at("coverageThreshold")
	s.thresholds = metricThresholds(file, "", thresholds.at("global").or(thresholds))
	s.partThresholds(file, thresholds)
}

func (s *suite) partThresholds(file string, thresholds node) {
	for _, part := range thresholds.keys() {
		if part != "global" && thresholds.at(part).kind == table {
			s.thresholds = append(s.thresholds, metricThresholds(file, part, thresholds.at(part))...)
		}
	}
}

func (s *suite) filterBy(file, kind string, setting node, drops bool) {
	var choices []string
	for _, value := range setting.all() {
		if value.kind == scalar || value.kind == regex {
			choices = append(choices, value.text)
		}
	}
	if len(choices) > 0 {
		s.filters = append(s.filters, filtersOf(origin{file, choices[0]}, kind, strings.Join(choices, "|"), drops)...)
	}
}

func readVitest(s *suite, file string, settings node) {
	test := settings.at("test")
	s.inherits += test.text
	s.eachProject(settings, test.at("projects").or(test.at("workspace")), func(project node) scope {
		own := merge(node{text: project.text}, project.at("test"))
		if project.at("extends").exists() {
			own = merge(test, own)
		}
		var files scope
		dir := files.rooted(file, files.rooted(file, s.dir, own.at("root").or(project.at("root"))), own.at("dir"))
		files.names = defaults(dir, asPathAnywhere, scriptTestNames)
		files.choose(&files.names, file, dir, own.at("include"), asPath)
		files.ignore(file, dir, own.at("exclude"), asPath)
		files.inherited(own)
		return files
	})
	s.filterBy(file, "name", test.at("testNamePattern"), false)
	thresholds := test.at("coverage", "thresholds").or(test.at("coverage"))
	s.thresholds = metricThresholds(file, "", thresholds)
	s.partThresholds(file, test.at("coverage", "thresholds"))
}

func readMocha(s *suite, file string, settings node) {
	s.inherits += settings.at("extends").text
	s.scopes = []scope{{unsure: true}}
	files := &s.scopes[0]
	if spec := settings.at("spec"); spec.exists() {
		files.unsure = false
		files.choose(&files.roots, file, s.dir, spec, asPath)
	} else if settings.text == "" {
		// A command may name other files, so these count only as those that surely ran.
		*files = scope{roots: defaults(s.dir, asPath, "test")}
	}
	files.ignore(file, s.dir, settings.at("ignore").or(settings.at("exclude")), asPath)
	s.filterBy(file, "name", settings.at("grep").or(settings.at("fgrep")), settings.at("invert").is("true"))
	s.idle = switchedOn(file, settings, "dry-run", "dryRun")
	s.lenient = switchedOn(file, settings, "pass-on-failing-test-suite", "passOnFailingTestSuite")
}

func readPlaywright(s *suite, file string, settings node) {
	s.eachProject(settings, settings.at("projects"), func(project node) scope {
		own := merge(settings, project)
		files := scope{names: defaults(s.dir, asPathAnywhere, scriptTestNames)}
		files.choose(&files.roots, file, s.dir, own.at("testDir"), asPath)
		files.choose(&files.names, file, s.dir, own.at("testMatch"), asPathAnywhere)
		files.ignore(file, s.dir, own.at("testIgnore"), asPathAnywhere)
		return files
	})
	s.filterBy(file, "name", settings.at("grep"), false)
	s.filterBy(file, "name", settings.at("grepInvert"), true)
}
