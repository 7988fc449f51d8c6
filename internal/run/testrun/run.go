// Package testrun finds the commands that test a project's changed files, and runs them.
package testrun

import (
	"context"
	"errors"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/guardian/guardian/internal/run/proc"
	"github.com/guardian/guardian/internal/words"
)

// Command is one run of a test tool.
type Command struct {
	root string
	// dir is relative to root, with forward slashes.
	dir  string
	args []string
	// line is the command as the user wrote it, if they did.
	line string
	// nothingToRun is the exit status with which the tool says that it found no tests, or 0.
	nothingToRun int
}

// Shell returns the command that runs a line of the system's shell in root.
func Shell(root, line string) Command {
	args := []string{"sh", "-c", line}
	if runtime.GOOS == "windows" {
		args = []string{"cmd", "/C", line}
	}
	return Command{root: root, dir: ".", args: args, line: line}
}

// String names the command in a sentence.
func (c Command) String() string {
	line := c.line
	if line == "" {
		line = words.Clip(strings.Join(append([]string{filepath.Base(c.args[0])}, c.args[1:]...), " "), 200)
	}
	if c.dir == "." {
		return "`" + line + "`"
	}
	return "`" + line + "` in " + c.dir
}

// Failure is a run that did not pass.
type Failure struct {
	Command Command
	// Tail is the last lines of its output.
	Tail string
	// Names identify what failed. They are the same when the same things fail again.
	Names []string
}

// Run returns nil if the tests pass. An error means that they gave no verdict: it is ctx's if that
// ended, and then every process of the run has been killed.
func (c Command) Run(ctx context.Context) (*Failure, error) {
	var out output
	cmd := proc.Command(ctx, c.args[0], c.args[1:]...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = filepath.Join(c.root, c.dir), &out, &out
	if c.args[0] == "npm" {
		// Otherwise some runners wait for changes, and write the snapshots that are missing.
		cmd.Env = append(cmd.Environ(), "CI=true")
	}
	err := proc.Run(cmd, 0)
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case err == nil:
		return nil, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case !exited:
		return nil, err
	case exit.ExitCode() == c.nothingToRun:
		return nil, nil
	}
	tail, names := out.finish()
	for i := range names {
		names[i] = c.dir + ": " + names[i]
	}
	if tail == "" {
		tail = "(no output; " + exit.Error() + ")"
	}
	return &Failure{Command: c, Tail: tail, Names: names}, nil
}
