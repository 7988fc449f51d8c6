package sandbox

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardian/guardian/internal/run/proc"
	"github.com/guardian/guardian/mutate/internal/instrument"
)

// Binary is a package's compiled tests, with the surroundings that they run in.
type Binary struct {
	Path string
	// Dir is the package's folder, relative to the repository root.
	Dir string
	// Edits holds the files that differ from the checkout; nil content deletes one.
	Edits map[string][]byte
	// GoRoot is the toolchain that tests find first on PATH, as under `go test`.
	GoRoot string
	// Slots is the last slot that the binary can record.
	Slots instrument.Slot
	// Listeners names the tests that can fail because another process has their port, without saying so.
	Listeners []string
}

// Job is one run of a test binary.
type Job struct {
	Binary
	// Only names the tests to run; nil runs all but Skip.
	Only, Skip []string
	// Active is the mutant to turn on. Record, in its place, asks for the reach.
	Active instrument.Slot
	Record bool
	// KeepGoing runs the remaining tests after one fails.
	KeepGoing bool
	// Eager ends the run when any subtest fails, where parallel ones would otherwise all finish.
	Eager bool
	// Count, above 1, runs each test that many times.
	Count int

	Timeout   time.Duration
	MemoryCap int64
	Limits    instrument.Limits
}

// End is how a run ended.
type End int

// The ends of a run. All but the first two are runs that would not have ended by themselves.
const (
	Passed End = iota
	Failed
	// Runaway is a stop for a count: of hits, stack or memory. A deadlock counts as one too.
	Runaway
	OutOfTime
)

// Outcome is the result of a job.
type Outcome struct {
	End End
	// Failed names the top-level tests that reported a failure. A crash may name none.
	Failed  []string
	Output  string
	Elapsed time.Duration
	// PeakMemory is in bytes, and 0 where the system does not tell.
	PeakMemory int64
	Reach      instrument.Reach
	Turns      instrument.Turns

	portTaken bool
}

func (job Job) arguments() []string {
	args := []string{"-test.short", "-test.paniconexit0"}
	if !job.KeepGoing {
		args = append(args, "-test.failfast")
	}
	if job.Eager {
		args = append(args, "-test.v=test2json")
	}
	if job.Count > 1 {
		args = append(args, "-test.count="+strconv.Itoa(job.Count))
	}
	if job.Only != nil {
		args = append(args, "-test.run=^("+strings.Join(job.Only, "|")+")$")
	} else if len(job.Skip) > 0 {
		args = append(args, "-test.skip=^("+strings.Join(job.Skip, "|")+")$")
	}
	return args
}

func (job Job) control() []byte {
	switch {
	case job.Record:
		return instrument.Record(job.Slots, job.Limits)
	case job.Active != 0:
		return instrument.Activate(job.Active, job.Limits)
	}
	return instrument.Deactivate()
}

func (w *worker) run(ctx context.Context, job Job) (Outcome, error) {
	control := job.control()
	if _, err := w.control.WriteAt(control, 0); err != nil {
		return Outcome{}, err
	}
	limited, cancel := context.WithTimeout(ctx, job.Timeout)
	defer cancel()
	var output transcript
	if job.Eager {
		output.onFailure = cancel
	}
	cmd := w.command(limited, job)
	cmd.Stdout, cmd.Stderr = &output, &output

	start := time.Now()
	err := proc.Run(cmd, job.MemoryCap)
	outcome := Outcome{Elapsed: time.Since(start), Failed: output.failed, Output: output.text(), portTaken: output.portTaken}
	exit, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return Outcome{}, ctx.Err()
	case err == nil:
	case errors.Is(err, proc.ErrMemory), exited && (exit.ExitCode() == instrument.RunawayExit || output.stuck):
		outcome.End = Runaway
	case job.Eager && len(output.failed) > 0:
		outcome.End = Failed
	case limited.Err() != nil:
		outcome.End = OutOfTime
	case exited:
		outcome.End = Failed
	default:
		return Outcome{}, err
	}
	if job.Record {
		outcome.PeakMemory = peakMemory(cmd.ProcessState)
		if _, err := w.control.ReadAt(control, 0); err != nil {
			return Outcome{}, err
		}
		outcome.Reach, outcome.Turns = instrument.ReadRecord(control)
	}
	return outcome, nil
}

func (w *worker) command(ctx context.Context, job Job) *exec.Cmd {
	cmd := proc.Command(ctx, job.Path, job.arguments()...)
	cmd.Dir = filepath.Join(w.mirror.Dir, filepath.FromSlash(job.Dir))
	path := filepath.Join(job.GoRoot, "bin") + string(os.PathListSeparator) + os.Getenv("PATH")
	cmd.Env = slices.Concat(w.env, []string{"PWD=" + cmd.Dir, "PATH=" + path})
	if runtime.GOOS != "windows" {
		const firstExtra = 3
		cmd.ExtraFiles = append(make([]*os.File, instrument.ControlFD-firstExtra), w.control)
	}
	return cmd
}
