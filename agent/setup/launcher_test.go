//go:build unix

package setup

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// The layout in which Claude Code installs a plugin from a git repository.
const (
	installedPlugin = "plugins/cache/market/guardian/0.1.0"
	marketplace     = "plugins/marketplaces/market"
)

// fakeGo counts its runs, and builds a program that names the source folder.
const fakeGo = `#!/bin/sh
echo run >>"$HOME/builds"
[ ! -f broken ] || exit 1
printf '#!/bin/sh\necho "guardian built from %s: $*"\n' "${PWD##*/}" >"$3" && chmod +x "$3"
`

// machine is a home folder that holds the plugin's launcher.
type machine struct {
	t    *testing.T
	home string
}

func newMachine(t *testing.T) machine {
	m := machine{t, filepath.Join(t.TempDir(), "José *")}
	launcher, err := os.ReadFile("../../plugin/bin/guardian")
	check(t, err)
	for _, plugin := range []string{installedPlugin, "older"} {
		m.put(plugin+"/bin/guardian", string(launcher))
		m.put(plugin+"/hooks/register.js", "")
	}
	check(t, os.Mkdir(filepath.Join(m.home, "system"), 0o755))
	for _, name := range []string{"basename", "cat", "chmod", "git", "grep", "mkdir", "mv", "readlink", "rm"} {
		path, err := exec.LookPath(name)
		check(t, err)
		check(t, os.Symlink(path, filepath.Join(m.home, "system", name)))
	}
	return m
}

func (m machine) put(name, content string) {
	check(m.t, os.MkdirAll(filepath.Dir(filepath.Join(m.home, name)), 0o755))
	check(m.t, os.WriteFile(filepath.Join(m.home, name), []byte(content), 0o755))
}

func (m machine) putProgram(folder string) {
	m.put(folder+"/guardian", "#!/bin/sh\necho \"guardian in "+filepath.Base(folder)+": $*\"\n")
}

func (m machine) launch(event string, args ...string) (string, error) {
	path := []string{"."}
	for _, folder := range []string{"older/bin", installedPlugin + "/bin", "path", "system"} {
		path = append(path, filepath.Join(m.home, folder))
	}
	cmd := exec.Command("/bin/sh", append([]string{filepath.Join(m.home, installedPlugin, "bin", "guardian")}, args...)...)
	cmd.Dir, cmd.Env = m.home, []string{"HOME=" + m.home, "PATH=" + strings.Join(path, ":")}
	cmd.Stdin = strings.NewReader(`{"hook_event_name":"` + event + `"}`)
	out, err := cmd.CombinedOutput()
	return strings.TrimSpace(string(out)), err
}

func (m machine) startSession() string {
	out, err := m.launch("SessionStart", "--prepare", "hook")
	check(m.t, err)
	return out
}

func (m machine) wantCall(want string) {
	m.t.Helper()
	if got, err := m.launch("PreToolUse", "hook"); got != want || err != nil {
		m.t.Errorf("a call gives %q, %v; want %q", got, err, want)
	}
}

func (m machine) wantNotice(reply, want string) {
	m.t.Helper()
	var notice struct{ SystemMessage string }
	if err := json.Unmarshal([]byte(reply), &notice); err != nil || !strings.Contains(notice.SystemMessage, want) {
		m.t.Errorf("the reply is %q (%v), want a notice with %q", reply, err, want)
	}
}

func TestLauncherPrefersTheNearestProgram(t *testing.T) {
	m := newMachine(t)
	m.putProgram(".")
	m.wantCall("")
	for _, folder := range []string{"go/bin", "path", installedPlugin + "/libexec"} {
		m.putProgram(folder)
		m.wantCall("guardian in " + filepath.Base(folder) + ": hook")
	}
}

func TestLauncherWithoutAProgramSaysSoAndBlocksNothing(t *testing.T) {
	m := newMachine(t)
	m.wantNotice(m.startSession(), "Guardian is OFF")
	m.wantCall("")
	reply, err := m.launch("UserPromptSubmit", "hook")
	check(t, err)
	m.wantNotice(reply, "go install ./cmd/guardian")
	if out, err := m.launch("", "check"); err == nil {
		t.Errorf("check succeeds without the program: %s", out)
	}

	m.put(marketplace+"/cmd/guardian/main.go", "")
	m.wantNotice(m.startSession(), "building it needs Go")
	m.put("path/go", fakeGo)
	m.put(marketplace+"/broken", "")
	m.wantNotice(m.startSession(), "building it failed")
}

func TestLauncherPassesOverANamesakeUntilItWorks(t *testing.T) {
	m := newMachine(t)
	m.put("path/guardian", "#!/bin/sh\nexit 2\n")
	m.wantNotice(m.startSession(), "Guardian is OFF")
	m.wantCall("")
	m.putProgram("path")
	m.startSession()
	m.wantCall("guardian in path: hook")
}

func TestLauncherBuildsOnceForEachCommit(t *testing.T) {
	m := newMachine(t)
	m.put("path/go", fakeGo)
	m.put(marketplace+"/cmd/guardian/main.go", "")
	git := func(args ...string) {
		cmd := exec.Command("git", append([]string{"-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...)
		cmd.Dir, cmd.Env = filepath.Join(m.home, marketplace), []string{"HOME=" + m.home}
		check(t, cmd.Run())
	}
	startTwice := func(wantBuilds int) {
		t.Helper()
		m.startSession()
		m.startSession()
		m.wantCall("guardian built from market: hook")
		if builds, _ := os.ReadFile(filepath.Join(m.home, "builds")); strings.Count(string(builds), "run") != wantBuilds {
			t.Errorf("builds: %q, want %d", builds, wantBuilds)
		}
	}
	git("init")
	git("commit", "--allow-empty", "-m", "one")
	startTwice(1)
	git("commit", "--allow-empty", "-m", "two")
	startTwice(2)

	// A commit that does not build is tried again, and the last good program serves meanwhile.
	m.put(marketplace+"/broken", "")
	git("commit", "--allow-empty", "-m", "three")
	startTwice(4)
}

// BenchmarkLauncher shows what the launcher adds to a call, beside a program that does nothing.
func BenchmarkLauncher(b *testing.B) {
	nothing, err := exec.LookPath("true")
	check(b, err)
	dir := b.TempDir()
	check(b, os.Symlink(nothing, filepath.Join(dir, "guardian")))
	for name, argv := range map[string][]string{"direct": {nothing}, "launcher": {"/bin/sh", "../../plugin/bin/guardian"}} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				cmd := exec.Command(argv[0], append(argv[1:], "hook")...)
				cmd.Env = []string{"HOME=" + dir, "PATH=" + strings.Repeat("/missing:", 20) + dir}
				check(b, cmd.Run())
			}
		})
	}
}
