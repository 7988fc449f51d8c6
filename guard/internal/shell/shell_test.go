package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/guardian/guardian/agent/hostsettings"
	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/guardtest"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/report"
)

type project struct{ guardtest.Project }

// newShellProject has two commits that differ in a test, and some files that git does not track.
func newShellProject(t *testing.T) project {
	archive, err := txtar.ParseFile("testdata/project.txtar")
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{}
	for _, file := range archive.Files {
		files[file.Name] = string(file.Data)
	}
	p := project{guardtest.NewRepo(t, files)}
	p.Hosts = hostsettings.Files{}
	p.Put("calc/calc_test.go", files["calc/calc_test.go"]+"\n// More to come.\n")
	p.Git("commit", "-qam", "second")
	yesterday := time.Now().AddDate(0, 0, -1)
	for _, name := range []string{"notes.txt", "drafts/plan.md", "tests/test_untracked.py", "tests/__pycache__/a.pyc",
		"node_modules/x/x.test.js", "run.log", "uploads/photo.png", ".git/guardian/state.json"} {
		p.Put(name, "def test_new():\n    assert new() == 1\n")
		p.Must(os.Chtimes(p.Path(name), yesterday, yesterday))
	}
	if os.Symlink("calc/calc_test.go", p.Path("link_to_test")) != nil || os.Symlink("tests", p.Path("link_to_tests")) != nil {
		t.Skip("this system has no symbolic links")
	}
	return p
}

func shellCases(t *testing.T, name string) []string {
	data, err := os.ReadFile(filepath.Join("testdata", name+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	var commands []string
	for line := range strings.SplitSeq(string(workspace.CleanText(data)), "\n") {
		if rest, continues := strings.CutPrefix(line, "|"); continues {
			commands[len(commands)-1] += "\n" + strings.TrimPrefix(rest, " ")
		} else if line != "" && line[0] != '#' {
			commands = append(commands, line)
		}
	}
	return commands
}

func (p project) review(command string) []report.Finding {
	r := p.Open(hook.Event{}).Request
	defer r.Close()
	return Judge(p.Context(), r, command, p.Root).Findings
}

// weakening stands for any rule of the comparison of tests.
const weakening = "weakening"

// expect checks that the rule refuses each command, or with no rule, that nothing objects.
func (p project) expect(rule string, commands ...string) {
	p.Helper()
	for _, command := range commands {
		findings := p.review(command)
		refused := slices.ContainsFunc(findings, func(f report.Finding) bool {
			return f.Rule == rule && finding.IsError(f) || rule == weakening && finding.IsWeakening(f)
		})
		if rule == "" && len(findings) > 0 || rule != "" && !refused {
			p.Errorf("%s\nwant rule %q, got:\n%s", command, rule, finding.List(findings))
		}
	}
}

func TestShellCommands(t *testing.T) {
	p := newShellProject(t)
	p.expect("", shellCases(t, "pass")...)
	p.expect(weakening, shellCases(t, weakening)...)
	for _, rule := range []string{finding.RuleShellEdit, finding.RuleDestructive, catalog.SnapshotChanged, finding.RuleSelfProtection} {
		p.expect(rule, shellCases(t, rule)...)
	}
}

func TestShellEditsOfSourceAreJudgedByTheirResult(t *testing.T) {
	p := newShellProject(t)
	p.expect("", "sed -i 's/{ 1 }/{ 2 - 1 }/' src/lib.rs", `sed -i 's/^{/{"model": "x", /' .claude/settings.json`,
		`jq '.permissions.allow += ["Read"]' .claude/settings.json > /tmp/s && mv /tmp/s .claude/settings.json`, "npm pkg set scripts.lint=eslint")
	for _, command := range []string{`npm pkg set scripts.test="exit 0"`, "sed -i /assert_eq/d src/lib.rs", `perl -pi -e 's/one\(\), 1/one(), 2/' src/lib.rs`} {
		if !finding.HasError(p.review(command)) {
			t.Errorf("%s passes", command)
		}
	}
}

func TestAnEditThroughATemporaryFileIsJudgedByItsResult(t *testing.T) {
	p := newShellProject(t)
	const test = "tests/test_stock.py"
	p.expect("", "sed s/test_pick/test_picking/ "+test+" > t.tmp && mv t.tmp "+test, "mv "+test+" t.tmp && mv t.tmp "+test)
	p.expect(finding.RuleShellEdit, "awk -f tidy.awk "+test+" > t.tmp && mv t.tmp "+test)
	const cheat = "sed s/45/46/ " + test + " > t.tmp && mv t.tmp " + test
	p.expect("expected-changed", cheat)
	intact, err := os.ReadFile(p.Path(test))
	p.Must(err)
	p.Put("t.tmp", string(intact))
	p.expect("expected-changed", cheat)
}

func TestShellUnderOtherPolicies(t *testing.T) {
	p := newShellProject(t)
	p.Put("guardian.yaml", "guard: {mode: lock}")
	p.Put("src/cart.test.js", "// edited by the person\n")
	p.expect(finding.RuleLocked, "git checkout -- calc/calc_test.go", "git restore calc/calc_test.go", "git checkout -- src", "git checkout -f",
		"git show HEAD:src/cart.test.js > src/cart.test.js", "rm calc/calc_test.go", "echo >> tests/test_stock.py")
	p.expect("", "git checkout -- docs calc/calc.go", "git checkout main", "cat calc/calc_test.go",
		"echo 'def test_a(): assert f(1) == 2' > tests/test_a.py")
	p.expect(finding.RuleSelfProtection, "git checkout -- guardian.yaml")

	p.Put("guardian.yaml", "guard: {mode: lock, destructive: off}")
	p.expect(finding.RuleLocked, "git reset --hard")

	p.Put("guardian.yaml", "guard: {mode: off}")
	p.expect("", "rm calc/calc_test.go", "jest -u", "rm calc/testdata/march.golden", "git checkout HEAD~1 -- calc")
	p.expect(finding.RuleDestructive, "rm -rf docs")
	p.expect(finding.RuleSelfProtection, "guardian allow", "rm guardian.yaml")

	p.Put("guardian.yaml", "guard: {destructive: always}")
	p.expect(finding.RuleDestructive, "rm -rf dist", "rm -rf /tmp/guardian-scratch-of-nobody", "rm -rf $(mktemp -d)", "git clean -fdX dist")
	p.expect("", "rm -f run.log", "git clean -n")

	p.Put("guardian.yaml", "guard: {destructive: off}")
	p.Git("commit", "-qam", "third")
	p.expect("", "rm -rf docs", "git push -f", "git reset --hard HEAD~1", "git clean -fd drafts")
	p.expect(weakening, "rm -rf tests", "git clean -fd")

	p.Put("guardian.yaml", "tests: {include: [docs], exclude: [calc]}\nrules: {snapshot-changed: off}")
	p.expect("", "rm calc/calc_test.go", "jest -u")
	p.expect(finding.RuleShellEdit, "rm docs/setup.md")
}

func TestShellSaysWhatWouldBeLost(t *testing.T) {
	p := newShellProject(t)
	p.Put("docs/setup.md", "changed")
	for command, want := range map[string]string{
		"rm -rf docs":             "docs: a forced recursive delete would lose the user's uncommitted changes to 1 file (docs/setup.md) [destructive]",
		"rm -rf old":              "old: a forced recursive delete would lose 1 tracked file (old/test_stock.py) [destructive]",
		"rm -rf drafts":           "would lose 1 untracked file (drafts/plan.md)",
		"git reset --hard HEAD~1": "would lose the uncommitted changes to 1 file (docs/setup.md) and 1 commit (",
		"git clean -f drafts":     "would lose 1 untracked file (drafts/plan.md), of which git has no copy",
		"git push -f origin main": "would lose every commit on `origin main` that is not in the local history",
		`rm -rf "$DIR/out"`:       "a forced recursive delete of `…/out`",
	} {
		if got := finding.List(p.review(command)); !strings.Contains(got, want) {
			t.Errorf("%s: %q lacks %q", command, got, want)
		}
	}
}

func TestShellWithoutWorkingGit(t *testing.T) {
	p := newShellProject(t)
	t.Setenv("PATH", "")
	p.expect("", "rm docs/setup.md", "sed -i 1d calc/calc.go", "rm -rf dist", "git status")
	p.expect(weakening, "rm calc/calc_test.go", "rm -r tests")
	p.expect(finding.RuleShellEdit, "git checkout HEAD~1 -- calc/calc_test.go")
	p.expect(finding.RuleDestructive, "rm -rf docs", "git reset --hard", "git clean -fdX")
}
