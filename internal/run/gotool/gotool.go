// Package gotool runs the go command for one module, with files overlaid.
package gotool

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"github.com/guardian/guardian/internal/run/proc"
)

// Tool is the go command, set up for one module.
type Tool struct {
	settings Settings
	dir      string
	scratch  string
	env      []string
	// flags go to every list and build.
	flags     []string
	linkFlags bool
	// These two do not decide what a build yields, so they are not among the Settings.
	buildCache       string
	outsideWorkspace bool
}

// Open reads the go command's settings in a module's folder. All temporary files go under scratch.
func Open(ctx context.Context, dir, scratch string, tags []string) (*Tool, error) {
	t := &Tool{dir: dir, scratch: scratch, env: append(os.Environ(), "PWD="+dir, "GOTMPDIR="+scratch, "TMPDIR="+scratch)}
	out, err := t.run(ctx, append([]string{"env", "-json", "GOCACHE"}, settingNames()...)...)
	if errors.Is(err, exec.ErrNotFound) {
		return nil, errors.New("mutation testing and fuzzing need the go command on PATH; install Go or pass --no-mutation --no-fuzz")
	}
	if err != nil {
		return nil, err
	}
	var folders struct{ GOCACHE string }
	if err := errors.Join(json.Unmarshal(out, &t.settings), json.Unmarshal(out, &folders)); err != nil {
		return nil, fmt.Errorf("reading go env: %w", err)
	}
	t.buildCache = folders.GOCACHE
	kept, tags := usableFlags(t.settings.GOFLAGS, tags)
	// An empty GOFLAGS would bring back the value that `go env -w` saved.
	t.env = append(t.env, "GOFLAGS="+strings.Join(append(kept, "-vet=off"), " "))
	t.flags = []string{"-tags=" + strings.Join(tags, ",")}
	t.linkFlags = strings.Contains(t.settings.GOFLAGS, "-ldflags")
	if !inWorkspace(t.settings.GOWORK, dir) {
		t.outsideWorkspace = t.settings.GOWORK != "" && t.settings.GOWORK != "off"
		t.settings.GOWORK = ""
		t.env = append(t.env, "GOWORK=off")
	}
	return t, nil
}

// Failure is a go command that ran and failed.
type Failure struct {
	Command string
	Output  string
}

func (f *Failure) Error() string { return "go " + f.Command + " failed:\n" + f.Output }

func (t *Tool) run(ctx context.Context, args ...string) ([]byte, error) {
	cmd := proc.Command(ctx, "go", args...)
	var stdout, stderr bytes.Buffer
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = t.dir, t.env, &stdout, &stderr
	err := proc.Run(cmd, 0)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	if _, ran := errors.AsType[*exec.ExitError](err); ran {
		return nil, &Failure{Command: args[0], Output: strings.TrimSpace(stderr.String())}
	}
	return stdout.Bytes(), err
}

// Settings returns the settings that the go command runs with.
func (t *Tool) Settings() Settings { return t.settings }

// BuildCache is the go command's cache folder.
func (t *Tool) BuildCache() string { return t.buildCache }

// OutsideWorkspace reports whether the module lies under a go.work file that omits it.
func (t *Tool) OutsideWorkspace() bool { return t.outsideWorkspace }
