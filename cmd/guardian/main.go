// Guardian stops tests from being weakened: before an agent's edit, in a git diff, and by mutation.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/guardian/guardian/internal/words"
)

// exitStatus is returned by a command that has said all it has to say and wants this status.
type exitStatus int

const (
	exitFindings    exitStatus = 1
	exitCannotJudge exitStatus = 2
)

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() { os.Exit(run(os.Args[1:])) }

func run(args []string) (status int) {
	defer func() {
		if cause := recover(); cause != nil {
			fmt.Fprintf(os.Stderr, "guardian: internal error: %v; please report it with this trace\n%s", cause, debug.Stack())
			status = int(exitCannotJudge)
		}
	}()
	root := newRootCommand()
	root.SetArgs(args)
	err := root.Execute()
	if err == nil {
		return 0
	}
	if chosen, ok := errors.AsType[exitStatus](err); ok {
		return int(chosen)
	}
	fmt.Fprintln(os.Stderr, "guardian:", words.WithoutWorkflowCommands(words.Inert(err.Error())))
	return int(exitCannotJudge)
}

// interruptible returns a context that ends on Ctrl-C, so that a command can clean up and say so.
func interruptible(ctx context.Context) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(ctx, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
}
