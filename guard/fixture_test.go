package guard

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/guardian/guardian/agent/hostsettings"
	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/internal/git"
)

// TestMain keeps the tests away from the user's own cache and git settings.
func TestMain(m *testing.M) {
	home, err := os.MkdirTemp("", "guard-home")
	if err != nil {
		panic(err)
	}
	defer func() { _ = os.RemoveAll(home) }()
	for name, value := range map[string]string{
		"HOME": home, "XDG_CACHE_HOME": home, "XDG_CONFIG_HOME": home, "LocalAppData": home, "GIT_CONFIG_NOSYSTEM": "1",
		"GIT_AUTHOR_NAME": "test", "GIT_AUTHOR_EMAIL": "test@example.com",
		"GIT_COMMITTER_NAME": "test", "GIT_COMMITTER_EMAIL": "test@example.com",
	} {
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	m.Run()
}

// project is a folder in which a test plays the agent.
type project struct {
	*testing.T
	root string
}

// newFolder makes a project outside git.
func newFolder(t *testing.T, files map[string]string) project {
	p := project{t, git.RealPath(t.TempDir())}
	for name, content := range files {
		p.put(name, content)
	}
	return p
}

// newRepo makes a project with the files committed.
func newRepo(t *testing.T, files map[string]string) project {
	p := newFolder(t, files)
	p.git("init", "-q", "-b", "main", "--template=")
	p.git("add", "-A")
	p.git("commit", "-q", "--allow-empty", "-m", "base")
	return p
}

func (p project) must(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p project) path(name string) string { return filepath.Join(p.root, name) }

func (p project) put(name, content string) {
	p.Helper()
	p.must(os.MkdirAll(filepath.Dir(p.path(name)), 0o755))
	p.must(os.WriteFile(p.path(name), []byte(content), 0o644))
}

func (p project) git(args ...string) {
	p.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir = p.root
	if out, err := cmd.CombinedOutput(); err != nil {
		p.Fatalf("git %v: %v\n%s", args, err, out)
	}
}

func (p project) request() *request {
	r := &request{event: hook.Event{Dir: p.root}, hosts: hostsettings.Files{}}
	p.Cleanup(r.close)
	return r
}
