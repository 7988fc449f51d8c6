package runconfig

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/rules"
)

// suite is what a runner is set to do, by its configuration in one folder or by a command's arguments.
type suite struct {
	runner *runner
	dir    string
	// variant tells apart the configurations of one runner: it is e2e for vitest.e2e.config.ts.
	variant string
	// files are those that it was read from.
	files []string
	// A test file runs if any scope has it.
	scopes []scope
	// named holds the arguments that look like paths. If they are, they replace the first scope's roots.
	named scope
	// trustsPaths is set where a path that names no test leaves the run empty, and passing.
	trustsPaths bool
	filters     []filter
	// idle holds the settings under which no test runs, and lenient those under which none fails the run.
	idle, lenient []origin
	thresholds    []threshold
	// inherits names the shared configuration that it builds on, which is not read.
	inherits string
}

func (s suite) omits(file string) (why omission, omitted bool) {
	if _, inside := below(s.dir, file); !inside {
		return omission{}, true
	}
	for _, one := range s.scopes {
		reason, omitted := one.omits(file)
		if !omitted {
			return omission{}, false
		}
		if !why.ignored {
			why = reason
		}
	}
	return why, true
}

func (s suite) selects(file string) bool {
	_, omitted := s.omits(file)
	return !omitted
}

func (s suite) any(test func(scope) bool) bool { return slices.ContainsFunc(s.scopes, test) }

func (s suite) sameFiles(other suite) bool {
	return s.dir == other.dir && fmt.Sprint(s.scopes, s.named) == fmt.Sprint(other.scopes, other.named)
}

func holdsSettings(name string) bool {
	switch name {
	case "pytest.ini", ".pytest.ini", "pytest.toml", ".pytest.toml", "pyproject.toml", "tox.ini", "setup.cfg", ".coveragerc", "conftest.py",
		"package.json", ".nycrc", ".nycrc.json", ".c8rc", ".c8rc.json", "codecov.yml", ".codecov.yml",
		"phpunit.xml", "phpunit.xml.dist", "phpunit.dist.xml", ".rspec", ".simplecov", "spec_helper.rb", "test_helper.rb",
		"pom.xml", "build.gradle", "build.gradle.kts", "Cargo.toml":
		return true
	}
	tool, _ := scriptConfig(name)
	return tool != ""
}

// suitesIn reads every runner's configuration in a folder.
func (t *tree) suitesIn(dir string) []suite {
	return t.suites.Get(dir, func() (suites []suite) {
		for _, read := range []func(string) []suite{t.pytestSuites, t.scriptSuites, t.phpunitSuites, t.rspecSuites, t.mavenSuites, t.gradleSuites, t.cargoSuites} {
			suites = append(suites, read(dir)...)
		}
		return suites
	})
}

func (t *tree) suite(r *runner, dir, variant string) (suite, bool) {
	for _, s := range t.suitesIn(dir) {
		if s.runner == r && s.variant == variant {
			return s, true
		}
	}
	return suite{}, false
}

func (c *comparison) settingsFolders() []string {
	return c.folders(func(name string) bool { return holdsSettings(path.Base(name)) })
}

// readable reports whether all of a folder's settings parse on both sides.
func (c *comparison) readable(dir string) bool {
	c.before.suitesIn(dir)
	c.after.suitesIn(dir)
	return !slices.ContainsFunc(c.files, func(name string) bool { return path.Dir(name) == dir && c.isBroken(name) })
}

func (c *comparison) compareSuites() {
	for _, dir := range c.settingsFolders() {
		if !c.readable(dir) {
			continue
		}
		for _, old := range c.before.suitesIn(dir) {
			if now, kept := c.after.suite(old.runner, dir, old.variant); kept {
				c.compareSelection(old, now)
				c.compareSwitches(old, now)
			}
		}
		for _, now := range c.after.suitesIn(dir) {
			if c.isFirstConfig(now) {
				c.compareSelection(suite{runner: now.runner, dir: dir, scopes: []scope{{unsure: true}}}, now)
			}
		}
	}
}

// isFirstConfig is true of a new JavaScript configuration where nothing says how the tests were run
// until now. All that can be held against it is a test that it ignores by name.
func (c *comparison) isFirstConfig(now suite) bool {
	isScript := func(s suite) bool { return slices.Equal(s.runner.extensions, scriptExtensions) }
	return isScript(now) && now.variant == "" && !slices.ContainsFunc(c.before.suitesIn(now.dir), isScript) &&
		!c.before.document(path.Join(now.dir, "package.json")).at("scripts", "test").exists()
}

func (c *comparison) compareSelection(old, now suite) {
	if old.sameFiles(now) {
		return
	}
	old, now = c.resolved(old), c.resolved(now)
	lost := map[omission][]string{}
	var reasons []omission
	for _, file := range c.lostFiles(old, now, c.keptTests(old.runner, old.dir)) {
		if why, _ := now.omits(file); !c.runsElsewhere(now, file) {
			if lost[why] = append(lost[why], file); len(lost[why]) == 1 {
				reasons = append(reasons, why)
			}
		}
	}
	for _, why := range reasons {
		message := fmt.Sprintf("%s no longer runs %s", old.runner.name, listed(lost[why]))
		if why.ignored {
			message += ", because of " + quoted(why.text)
		}
		c.report(rules.RunNarrowed(message), old.place(), why.or(now.place()))
	}
}

// namesTests is false of arguments that name build output, or are the values of flags that are not known.
func (c *comparison) namesTests(s suite) bool {
	return slices.ContainsFunc(s.named.roots, func(p pattern) bool {
		return slices.ContainsFunc(c.keptTests(s.runner, s.dir), p.matches) ||
			slices.ContainsFunc(c.changed, func(file string) bool { return c.isTest(file) && p.matches(file) })
	})
}

// resolved puts the paths that a suite's arguments name into its scope.
func (c *comparison) resolved(s suite) suite {
	if !s.named.chosen {
		return s
	}
	files := s.scopes[0]
	switch {
	case s.named.unsure:
		files.roots, files.unsure = nil, true
	case s.trustsPaths || c.namesTests(s):
		files.roots, files.chosen = s.named.roots, true
	default:
		files.unsure = true
	}
	s.scopes = []scope{files}
	return s
}

func (o origin) or(fallback origin) origin {
	if o.file == "" {
		return fallback
	}
	return o
}

func (s suite) place() origin {
	if len(s.files) == 0 {
		return origin{}
	}
	return origin{file: s.files[0]}
}

// lostFiles lists the candidates that hold tests, ran before, and do not run now.
func (c *comparison) lostFiles(old, now suite, candidates []string) []string {
	unsure := old.any(func(s scope) bool { return s.unsure })
	byDefault := !old.any(func(s scope) bool { return s.chosen })
	homes := map[string]bool{}
	for _, file := range candidates {
		if now.selects(file) {
			homes[topFolder(old.dir, file)] = true
		}
	}
	return lists.Without(candidates, func(file string) bool {
		why, omitted := now.omits(file)
		// To first say where the tests are is to leave out strays, which the defaults took in by accident.
		stray := byDefault && len(homes) > 0 && !homes[topFolder(old.dir, file)] && !isTestFolder(topFolder(old.dir, file))
		return !omitted || !old.selects(file) || !why.ignored && (unsure || stray) || !old.runner.findsTestsIn(c.before.text(file))
	})
}

func isTestFolder(name string) bool {
	return slices.Contains([]string{"test", "tests", "spec", "__tests__", "src"}, name)
}

func topFolder(dir, file string) string {
	inside, _ := below(dir, file)
	top, _, _ := strings.Cut(inside, "/")
	return top
}

// runsElsewhere reports whether a file that a suite dropped is named by another suite or by a command.
func (c *comparison) runsElsewhere(dropping suite, file string) bool {
	takes := func(s suite) bool {
		return s.selects(file) && slices.Contains(s.runner.extensions, path.Ext(file)) && s.runner.findsTestsIn(c.after.text(file))
	}
	for dir := path.Dir(file); ; dir = path.Dir(dir) {
		for _, s := range c.after.suitesIn(dir) {
			s = c.resolved(s)
			same := s.runner == dropping.runner && s.variant == dropping.variant && s.dir == dropping.dir
			_, wasThere := c.before.suite(s.runner, dir, s.variant)
			nested := len(dir) > len(dropping.dir) && dir != "." && s.runner != pytest
			if !same && takes(s) && (!wasThere || nested || s.any(func(s scope) bool { return s.chosen && !s.unsure })) {
				return true
			}
		}
		if dir == "." {
			break
		}
	}
	return slices.ContainsFunc(c.newRuns(), func(r run) bool {
		return r.runner != nil && c.namesTests(r.suite) && takes(c.resolved(r.suite))
	})
}

func (c *comparison) compareSwitches(old, now suite) {
	hasTests := func() bool {
		return slices.ContainsFunc(c.keptTests(old.runner, old.dir), func(file string) bool {
			return old.selects(file) && old.runner.findsTestsIn(c.before.text(file))
		})
	}
	if len(old.idle) > 0 {
		return
	}
	if len(now.idle) > 0 && hasTests() {
		c.report(rules.RunNarrowed(fmt.Sprintf("%s no longer runs any test, because of %s", old.runner.name, quoted(now.idle[0].text))), origin{}, now.idle[0])
	}
	if len(now.lenient) > 0 && len(old.lenient) == 0 && hasTests() {
		c.report(rules.RunCannotFail(fmt.Sprintf("failing tests no longer fail %s, because of %s", old.runner.name, quoted(now.lenient[0].text))), origin{}, now.lenient[0])
	}
	for _, f := range now.filters {
		if !f.within(old.filters) && hasTests() && c.affectsOldTests(f, old) && !c.pickedUp(f) {
			c.report(rules.RunNarrowed(old.runner.name+" "+f.effect()), old.place(), f.origin)
		}
	}
}

// affectsOldTests is false of a filter that came with the only tests that it leaves out.
func (c *comparison) affectsOldTests(f filter, old suite) bool {
	if f.kind == prefixes {
		return c.losesNames(f, old)
	}
	word := strings.Trim(f.words[0], "@^$")
	names := func(t *tree) func(string) bool {
		return func(file string) bool {
			return c.isTest(file) && path.Base(file) != "conftest.py" && (strings.Contains(file, word) || strings.Contains(t.text(file), word))
		}
	}
	return !f.drops || !slices.ContainsFunc(c.changed, names(c.after)) || slices.ContainsFunc(c.keptTests(old.runner, old.dir), names(c.before))
}

// pickedUp reports whether a new command runs just the tests that a filter drops.
func (c *comparison) pickedUp(dropped filter) bool {
	return dropped.drops && slices.ContainsFunc(c.newRuns(), func(r run) bool {
		return slices.ContainsFunc(r.filters, func(f filter) bool { return !f.drops && slices.Contains(f.words, dropped.words[0]) })
	})
}
