package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

func TestReleaseArchiveWorksWithoutACompiler(t *testing.T) {
	needClients(t)
	c, unpacked := newClaude(t), filepath.Join(t.TempDir(), "any where")
	out, err := exec.Command(filepath.Join(checkout, "scripts", "release"), unpacked).CombinedOutput()
	if err != nil {
		t.Fatalf("scripts/release: %v\n%s", err, out)
	}
	archives, err := filepath.Glob(filepath.Join(unpacked, "guardian_*.tar.gz"))
	if len(archives) != 1 {
		t.Fatalf("archives: %q, %v", archives, err)
	}
	c.run("tar", "-xzf", archives[0], "-C", unpacked)
	root := strings.TrimSuffix(archives[0], ".tar.gz")
	for _, name := range []string{"LICENSE", "licenses/NOTICE", "licenses/go/LICENSE", "licenses/github.com/spf13/cobra/LICENSE.txt", "completions/guardian.zsh"} {
		_, err := os.Stat(filepath.Join(root, name))
		c.check(err)
	}

	// The archive holds no source, and its program is not put on PATH.
	c.env[0] = replaced(c.env[0], binDir+":", "")
	c.run(claudeProgram(), "plugin", "marketplace", "add", root)
	c.run(claudeProgram(), "plugin", "install", "guardian@guardian")
	c.play(c.edit("calc_test.go", checkLine, bentLine))
	c.prompt("make the test pass")
	c.wantTold(refusal, 1)
	c.holds("calc_test.go", calcTest)()

	program := filepath.Join(root, "guardian")
	c.wantIn(c.run(program, "init", "--host", "codex"), "not on PATH")
	report := c.run(program, "doctor")
	c.wantIn(report, "the plugin guardian@guardian refused")
	c.wantIn(report, ".codex/hooks.json refused")
	c.wantIn(c.run(program, "--version"), "guardian "+strings.Split(filepath.Base(root), "_")[1])
}
