package runconfig

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/rules"
	"github.com/guardian/guardian/static/internal/wordlist"
)

// coveredIn gives the code that the settings of a folder measure, by the language of a measure.
func (t *tree) coveredIn(dir string) map[string]scope {
	var python, script, codecov scope
	for _, section := range [][]string{{".coveragerc", ""}, {"setup.cfg", "coverage:"}, {"tox.ini", "coverage:"}, {"pyproject.toml", "", "tool", "coverage"}} {
		file := path.Join(dir, section[0])
		for _, stage := range []string{"run", "report"} {
			omitted := t.document(file).at(section[2:]...).at(section[1]+stage, "omit").texts()
			python.ignore(file, dir, listOf(strings.Fields(strings.ReplaceAll(strings.Join(omitted, " "), ",", " "))...), asCoveragePattern)
		}
	}
	for _, name := range t.names(dir) {
		file := path.Join(dir, name)
		switch tool, variant := scriptConfig(name); {
		case name == "package.json":
			script.readCovered(file, t.document(file).at("jest"), t.document(file).at("nyc").or(t.document(file).at("c8")))
		case wordlist.Has("jest vitest vite", tool) && variant == "":
			script.readCovered(file, t.document(file), t.document(file).at("test", "coverage"))
		case wordlist.Has(".nycrc .nycrc.json .c8rc .c8rc.json", name):
			script.readCovered(file, node{}, t.document(file))
		case wordlist.Has("codecov.yml .codecov.yml", name):
			codecov.ignore(file, dir, t.document(file).at("ignore"), asPath)
		}
	}
	return map[string]scope{"python": python, "javascript": script, "any": codecov}
}

// readCovered takes Jest's settings, and those of a tool that has include and exclude.
func (s *scope) readCovered(file string, jest, other node) {
	dir := path.Dir(file)
	s.ignore(file, dir, jest.at("coveragePathIgnorePatterns"), asRegex)
	s.choose(&s.names, file, dir, jest.at("collectCoverageFrom"), asJestGlob)
	s.choose(&s.names, file, dir, other.at("include"), asPath)
	s.ignore(file, dir, other.at("exclude"), asPath)
}

// asCoveragePattern follows coverage.py, where a pattern without a slash, or with */ before it, matches at any depth.
func asCoveragePattern(dir, text string) func(string) bool {
	if rest, anywhere := strings.CutPrefix(text, "*/"); anywhere || !strings.Contains(text, "/") {
		return asPathAnywhere(dir, rest)
	}
	return asPath(dir, text)
}

// compareCovered reports code that is newly left out of a threshold.
func (c *comparison) compareCovered() {
	for _, dir := range c.settingsFolders() {
		olds, nows := c.before.coveredIn(dir), c.after.coveredIn(dir)
		for _, kind := range []string{"python", "javascript", "any"} {
			old, now := olds[kind], nows[kind]
			if old.String() == now.String() || !c.readable(dir) || !c.hadThreshold(dir, kind) {
				continue
			}
			left := slices.DeleteFunc(c.codeUnder(dir, kind), func(file string) bool {
				why, isOut := now.omits(file)
				_, wasOut := old.omits(file)
				// To first say what is measured is to leave out strays.
				return wasOut || !isOut || !why.ignored && !old.chosen
			})
			c.reportLeftOut(left, now)
		}
	}
}

func (c *comparison) reportLeftOut(files []string, now scope) {
	changed := lists.Without(files, func(file string) bool { return !slices.Contains(c.changed, file) })
	if len(changed) > 0 {
		files = changed
	}
	if len(files) == 0 {
		return
	}
	why, _ := now.omits(files[0])
	what := files[0]
	if len(files) > 1 {
		what += " and " + words.Count(len(files)-1, "more file")
	}
	finding := rules.CoverageLowered(fmt.Sprintf("the coverage threshold no longer counts %s", what))
	if c.isWhole && len(changed) == 0 {
		finding.Severity, finding.Fix = report.Warning, "Make sure that this code needs no tests."
	}
	c.report(finding, origin{}, why.origin)
}

// hadThreshold looks in a folder's settings and tasks, and in CI. One that comes with the change takes nothing away.
func (c *comparison) hadThreshold(dir, kind string) bool {
	all := c.before.standaloneThresholds(dir)
	for _, s := range c.before.suitesIn(dir) {
		all = append(all, s.thresholds...)
	}
	files := c.before.pipelines()
	for _, name := range c.before.names(dir) {
		files = append(files, path.Join(dir, name))
	}
	all = append(all, task{runs: c.before.runsIn(files)}.thresholds()...)
	return slices.ContainsFunc(all, func(t threshold) bool { return t.value > 0 && t.language == kind })
}

// codeUnder lists the production code of a kind that is written by hand.
func (c *comparison) codeUnder(dir, kind string) (files []string) {
	ignored := strings.Fields(c.after.text(".gitignore"))
	c.after.fail(fs.WalkDir(c.after, dir, func(name string, entry fs.DirEntry, err error) error {
		switch family := language.Family(name); {
		case err != nil, entry.IsDir() && name != dir && (isAside(name) || isIgnored(ignored, name)):
			return fs.SkipDir
		case entry.IsDir(), family == language.None, kind != "any" && string(family) != kind, c.isTest(name), strings.HasSuffix(name, ".d.ts"):
		case !wordlist.HasWordOf("test tests conftest mock mocks generated gen pb migrations config setup scripts stories types version", name):
			files = append(files, name)
		}
		return nil
	}))
	return files
}
