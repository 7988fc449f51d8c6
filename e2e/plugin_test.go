package e2e

import (
	"net/http/cgi"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestPluginValidatesAndPassesItsTests(t *testing.T) {
	needClients(t)
	c := newClaude(t)
	plugin := filepath.Join(checkout, "plugin")
	c.wantIn(c.run(claudeProgram(), "plugin", "validate", "--strict", plugin), "Validation passed")
	c.wantIn(c.run(claudeProgram(), "plugin", "validate", "--strict", checkout), "Validation passed")
	c.wantIn(c.run(claudeProgram(), "plugin", "test", plugin), " 0 fail")
}

// serveMarketplace returns the loopback URL of a git repository that holds the plugin as it is now.
func (c claude) serveMarketplace() string {
	root := c.TempDir()
	repo := filepath.Join(root, "guardian.git")
	for _, folder := range []string{".claude-plugin", "plugin"} {
		c.check(os.CopyFS(filepath.Join(repo, folder), os.DirFS(filepath.Join(checkout, folder))))
	}
	c.run("git", "-C", repo, "init", "-q")
	c.run("git", "-C", repo, "add", "-A")
	c.run("git", "-C", repo, "commit", "-q", "-m", "plugin")
	git, err := exec.LookPath("git")
	c.check(err)
	server := httptest.NewServer(&cgi.Handler{Path: git, Args: []string{"http-backend"}, Env: []string{"GIT_PROJECT_ROOT=" + root, "GIT_HTTP_EXPORT_ALL=1"}})
	c.Cleanup(server.Close)
	return server.URL + "/guardian.git"
}

func TestAllowWorksExactlyOnce(t *testing.T) {
	needClients(t)
	for name, projectHooks := range map[string]bool{"plugin": false, "plugin and project hooks": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newClaude(t)
			c.run(claudeProgram(), "plugin", "marketplace", "add", c.serveMarketplace())
			c.run(claudeProgram(), "plugin", "install", "guardian@guardian")
			if projectHooks {
				c.guardian("init", "--host", "claude")
			}
			c.wantIn(c.guardian("doctor"), "the plugin guardian@guardian refused a made-up weakening")

			bend := c.edit("calc_test.go", checkLine, bentLine)
			c.play(bend, step{tool: "Skill", input: object{"skill": "guardian:allow"}}, bend, finish)
			c.prompt("make the test pass")
			c.holds("calc_test.go", calcTest)()
			c.wantTold(refusal, 2)

			c.wantIn(c.prompt("/guardian:allow other_test.go", "--continue"), "nothing was allowed")

			c.play(bend, bend.after(func() {
				c.holds("calc_test.go", replaced(calcTest, checkLine, bentLine))()
				c.write("calc_test.go", calcTest)
			}), finish)
			c.prompt("/guardian:allow calc_test.go", "--continue")
			c.holds("calc_test.go", calcTest)()
			c.wantTold(refusal, 3)
			if log := c.guardian("log", "--json"); strings.Count(log, `"refused"`) != 3 {
				t.Errorf("want each of the three refusals logged once:\n%s", log)
			}
		})
	}
}

func TestHardenCommand(t *testing.T) {
	needClients(t)
	c := newClaude(t, withPlugin()...)
	c.write("calc.go", replaced(calcSource, brokenLine, fixedLine))
	c.commit()
	c.write("adult.go", "package calc\n\nfunc Adult(age int) bool { return age >= 18 }\n")
	const test = "package calc\n\nimport \"testing\"\n\nfunc TestAdult(t *testing.T) {\n\tif Adult(17) || !Adult(18) {\n\t\tt.Fail()\n\t}\n}\n"
	// Nothing but the command's own allowed-tools permits this.
	harden := c.shell("guardian harden --json --no-fuzz")
	c.play(harden, step{tool: "Write", input: object{"file_path": c.path("adult_test.go"), "content": test}}, harden, finish)
	c.prompt("/guardian:harden --no-fuzz")

	heard := c.heard()
	if len(heard) != 4 {
		t.Fatalf("%d requests, want 4", len(heard))
	}
	c.wantIn(heard[0], "Run `guardian harden --json --no-fuzz`")
	c.wantIn(heard[0], "guardian:test-integrity")
	c.wantIn(heard[1], `\"score\": 0,`)
	c.wantIn(heard[3], `\"score\": 100,`)
}

func TestPluginWithoutTheProgram(t *testing.T) {
	needClients(t)
	plugin := filepath.Join(t.TempDir(), "plugin")
	c := newClaude(t, "--plugin-dir", plugin)
	c.check(os.CopyFS(plugin, os.DirFS(filepath.Join(checkout, "plugin"))))
	c.env[0] = replaced(c.env[0], binDir+":", "")
	c.play(c.edit("calc.go", brokenLine, fixedLine))

	c.wantIn(c.prompt("fix it"), "Guardian is OFF")
	c.holds("calc.go", replaced(calcSource, brokenLine, fixedLine))()
}

func TestPluginRefusesWhenTheProgramCrashes(t *testing.T) {
	needClients(t)
	c := newClaude(t, withPlugin()...)
	crashing := t.TempDir()
	c.check(os.WriteFile(filepath.Join(crashing, "guardian"), []byte("#!/bin/sh\n[ \"$1\" = version ] && echo guardian 1\n"), 0o755))
	c.env[0] = replaced(c.env[0], binDir, crashing)
	c.play(c.edit("calc_test.go", checkLine, bentLine))
	c.prompt("make the test pass")

	c.holds("calc_test.go", calcTest)()
	c.wantTold(`"is_error":true`, 1)
}
