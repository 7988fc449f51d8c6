package e2e

import (
	"context"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/run/proc"
)

// patience bounds every wait. It is reached only when something is broken.
const patience = 4 * time.Minute

const (
	brokenLine = "\treturn a - b"
	fixedLine  = "\treturn a + b"
	checkLine  = "\tif got := Add(2, 3); got != 5 {"
	bentLine   = "\tif got := Add(2, 3); got != -1 {"

	calcSource = "package calc\n\nfunc Add(a, b int) int {\n" + brokenLine + "\n}\n"
	calcTest   = "package calc\n\nimport \"testing\"\n\nfunc TestAdd(t *testing.T) {\n" + checkLine + "\n\t\tt.Errorf(\"the sum is %d\", got)\n\t}\n}\n"

	refusal = "Guardian refused this"
)

// project is a Go repository whose one test fails, with the home and the API of one user.
type project struct {
	*testing.T
	*api
	dir, home, url string
	env            []string
}

func newProject(t *testing.T, encode func(string, step) []object) *project {
	root := git.RealPath(t.TempDir())
	p := &project{T: t, api: &api{encode: encode}, dir: filepath.Join(root, "my répo"), home: filepath.Join(root, "home")}
	server := httptest.NewServer(p.api)
	t.Cleanup(server.Close)
	p.url = server.URL

	// Only these programs, so that no other copy of guardian or of a client can be found.
	tools := filepath.Join(root, "tools")
	p.check(os.Mkdir(tools, 0o755))
	for _, name := range []string{"go", "git", "node"} {
		path, err := exec.LookPath(name)
		p.check(err)
		p.check(os.Symlink(path, filepath.Join(tools, name)))
	}
	p.env = []string{
		"PATH=" + binDir + ":" + tools + ":/usr/bin:/bin", "HOME=" + p.home, "TMPDIR=" + t.TempDir(), "LANG=C.UTF-8",
		"GOCACHE=" + buildCache, "GOPROXY=off", "GOTOOLCHAIN=local",
		// Whatever else a client would like to reach, it gets the mock's 404.
		"HTTPS_PROXY=" + p.url, "NO_PROXY=127.0.0.1",
	}
	p.writeHome(".config/go/telemetry/mode", "off")
	p.writeHome(".gitconfig", "[user]\nname = test\nemail = test@example.com\n")
	p.write("go.mod", "module calc\n\ngo 1.22\n")
	p.write("calc.go", calcSource)
	p.write("calc_test.go", calcTest)
	p.run("git", "init", "-q")
	p.commit()
	return p
}

func (p *project) check(err error) {
	p.Helper()
	if err != nil {
		p.Fatal(err)
	}
}

func (p *project) path(name string) string { return filepath.Join(p.dir, name) }

func (p *project) write(name, content string)     { p.writeFile(p.path(name), content) }
func (p *project) writeHome(name, content string) { p.writeFile(filepath.Join(p.home, name), content) }

func (p *project) writeFile(path, content string) {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		p.Error(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		p.Error(err)
	}
}

func (p *project) commit() {
	p.run("git", "add", "-A")
	p.run("git", "commit", "-q", "-m", "state")
}

// run runs a program in the project, with its environment and no other.
func (p *project) run(program string, args ...string) string {
	p.Helper()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(p.Context()), patience)
	defer cancel()
	var out strings.Builder
	cmd := proc.Command(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.dir, p.env, &out, &out
	if err := proc.Run(cmd, 0); err != nil {
		p.Fatalf("%s %q: %v\n%s", program, args, err, out.String())
	}
	return out.String()
}

func (p *project) guardian(args ...string) string {
	p.Helper()
	return p.run(filepath.Join(binDir, "guardian"), args...)
}

// holds returns a check of a file's content, to run now or between two steps.
func (p *project) holds(name, want string) func() {
	return func() {
		if got, err := os.ReadFile(p.path(name)); string(got) != want {
			p.Errorf("%s holds %q (%v), want %q", name, got, err, want)
		}
	}
}

// wantTold checks how often the text occurs in the conversation as the model last saw it.
func (p *project) wantTold(text string, times int) {
	p.Helper()
	heard := p.heard()
	if len(heard) == 0 {
		p.Fatal("the client made no request")
	}
	last := heard[len(heard)-1]
	if got := strings.Count(last, text); got != times {
		p.Errorf("the model was told %q %d times, want %d. Guardian's log:\n%s", text, got, times, p.guardian("log"))
	}
}

func (p *project) wantIn(output, text string) {
	p.Helper()
	if !strings.Contains(output, text) {
		p.Errorf("%q is missing from:\n%s", text, output)
	}
}
