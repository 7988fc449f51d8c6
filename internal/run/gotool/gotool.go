// Package gotool runs the go command for one module, with files overlaid.
package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"go/version"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/run/proc"
	"github.com/guardian/guardian/internal/run/workspace"
)

const oldestGo = "go1.21"

// Tool is the go command, set up for one module.
type Tool struct {
	workspace *workspace.Workspace
	settings  Settings
	folders   Folders
	flags     Flags
	dir       string
	env       []string
	// goRoot is the path by which the go command is to know its own folder.
	goRoot           string
	outsideWorkspace bool
}

// Open reads the go command's settings in a module's folder.
func Open(ctx context.Context, w *workspace.Workspace, dir string, flags Flags) (*Tool, error) {
	t := &Tool{workspace: w, dir: dir, env: append(os.Environ(), "PWD="+dir, "GOTMPDIR="+w.Scratch, "TMPDIR="+w.Scratch)}
	if os.Getenv("GOGC") == "" {
		t.env = append(t.env, "GOGC=300") // The compiler and linker run a tenth faster for it.
	}
	out, err := t.run(ctx, slices.Concat([]string{"env", "-json"}, fieldNames[Settings](), fieldNames[Folders]())...)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("mutation testing and fuzzing need the go command on PATH; install Go or pass --no-mutation --no-fuzz")
	}
	if err != nil {
		return nil, err
	}
	if err := errors.Join(json.Unmarshal(out, &t.settings), json.Unmarshal(out, &t.folders)); err != nil {
		return nil, fmt.Errorf("reading go env: %w", err)
	}
	if release, _, _ := strings.Cut(t.settings.GOVERSION, " "); version.IsValid(release) && version.Compare(release, oldestGo) < 0 {
		return nil, fmt.Errorf("mutation testing and fuzzing need %s or later, and this is %s; upgrade Go or pass --no-mutation --no-fuzz", oldestGo, release)
	}
	t.flags = flags.withDefaults(t.folders.GOFLAGS)
	// An empty GOFLAGS would bring back the value that `go env -w` saved.
	t.env = append(t.env, "GOFLAGS=-vet=off")
	return t, errors.Join(t.placeGoWork(), t.placeGoRoot())
}

// placeGoRoot gives a downloaded toolchain a path outside the module cache, since test binaries are
// built with files overlaid on the standard library, and the go command takes no overlay for that cache.
func (t *Tool) placeGoRoot() error {
	if t.goRoot = t.folders.GOROOT; !workspace.Within(t.folders.GOMODCACHE, t.goRoot) {
		return nil
	}
	dir, err := os.MkdirTemp(t.workspace.Scratch, "toolchain")
	t.goRoot = filepath.Join(dir, "go")
	if err := errors.Join(err, os.Symlink(t.folders.GOROOT, t.goRoot)); err != nil {
		return fmt.Errorf("cannot link to the downloaded %s (%w); install that version of Go, or allow symbolic links", t.settings.GOVERSION, err)
	}
	t.env = append(t.env, "GOROOT="+t.goRoot, "GOTOOLCHAIN=local")
	return nil
}

// Failure is a go command that ran and failed.
type Failure struct {
	Command string
	Output  string
}

func (f *Failure) Error() string { return "go " + f.Command + " failed:\n" + f.Output }

func (t *Tool) run(ctx context.Context, args ...string) ([]byte, error) {
	program := "go"
	if t.goRoot != t.folders.GOROOT {
		program = filepath.Join(t.goRoot, "bin", "go")
	}
	cmd := proc.Command(ctx, program, args...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = t.dir, slices.Clip(t.env), &stdout, &stderr
	err := t.workspace.Run(cmd)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return nil, &Failure{Command: args[0], Output: strings.TrimSpace(stderr.String())}
	}
	return stdout.Bytes(), err
}

func (t *Tool) buildFlags() []string {
	return append(slices.Clone(t.flags.Build), "-tags="+strings.Join(t.flags.Tags, ","))
}

// Settings returns the settings that the go command runs with.
func (t *Tool) Settings() Settings { return t.settings }

// Folders returns where the go command keeps things.
func (t *Tool) Folders() Folders { return t.folders }

// Flags returns the flags that were asked for, after those of GOFLAGS.
func (t *Tool) Flags() Flags { return t.flags }

// OutsideWorkspace reports whether the module lies under a go.work file that omits it.
func (t *Tool) OutsideWorkspace() bool { return t.outsideWorkspace }

// TestEnv is what `go test` adds to the environment of a test: its own toolchain, first on PATH. Caches
// inside the checkout are named outright, since a test's variables lead to a copy that lacks them.
func (t *Tool) TestEnv() []string {
	env := []string{"PATH=" + filepath.Join(t.folders.GOROOT, "bin") + string(os.PathListSeparator) + os.Getenv("PATH")}
	for name, dir := range map[string]string{"GOCACHE": t.folders.GOCACHE, "GOMODCACHE": t.folders.GOMODCACHE} {
		if workspace.Within(t.workspace.Root, dir) {
			env = append(env, name+"="+dir)
		}
	}
	return env
}
