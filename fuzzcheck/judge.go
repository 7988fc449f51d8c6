package fuzzcheck

import (
	"context"
	"fmt"
	"time"

	"github.com/guardian/guardian/report"
)

const (
	// patience is the time allowed beyond a target's slot, for its set-up and its seeds.
	patience = time.Minute
	// hangTime is how long one input may take. Go's fuzzing engine allows 10 seconds.
	hangTime = 15 * time.Second
	// attempts allows for Go's engine, which now and then fails as its time runs out.
	attempts = 2

	fixCrash = "Run the replay command and fix the code. Commit the failing input with the fix: every `go test` then tries it."
)

// verdict is how fuzzing a target ended. Its message follows the target's name.
type verdict struct {
	status       report.FuzzStatus
	execs        int64
	message, fix string
	// input is the path of the failing input, if a file holds it.
	input string
}

func inconclusive(why string) verdict {
	return verdict{
		status: report.FuzzInconclusive, message: "gave no verdict: " + why,
		fix: "Run a target that gave no verdict on its own, with `go test -fuzz`, to see why.",
	}
}

// judge tries the seeds first: Go saves no input for a seed that fails, and passes one that hangs.
func (c *campaign) judge(ctx context.Context, t target) (verdict, error) {
	seeds, err := c.runner.start(ctx, t, job{pattern: t.pattern(""), limit: patience})
	switch {
	case err != nil:
		return verdict{}, err
	case seeds.end == outOfTime:
		c.spent += c.slot
		return inconclusive(fmt.Sprintf("its seeds did not finish within %v", patience)), nil
	case seeds.end == failed:
		return seedFailure(t, seeds), nil
	case seeds.skipped(t.Name):
		return inconclusive("it skipped itself"), nil
	}
	for attempt := 1; ; attempt++ {
		fuzzed, err := c.runner.start(ctx, t, job{pattern: t.pattern(""), fuzzTime: c.slot, limit: c.slot + patience})
		if err != nil {
			return verdict{}, err
		}
		if attempt < attempts && fuzzed.engineFault() {
			continue
		}
		c.spent += min(fuzzed.elapsed, c.slot)
		v, err := c.interpret(ctx, t, fuzzed)
		v.execs = fuzzed.execs()
		return v, err
	}
}

func seedFailure(t target, o outcome) verdict {
	v := verdict{status: report.FuzzCrashed, message: "fails before any fuzzing, on its own seeds: " + o.cause(), fix: "Run the replay command and fix the code."}
	if name := o.failedSeedFile(t.Name); name != "" {
		v.input, v.fix = t.corpusFile(name), fixCrash
	}
	return v
}

func (c *campaign) interpret(ctx context.Context, t target, o outcome) (verdict, error) {
	switch {
	case o.savedInput() != "":
		return c.confirm(ctx, t, o)
	case o.end == outOfTime:
		return inconclusive("it did not stop when its time was up"), nil
	case o.engineFault() || o.end == failed && o.workerDied():
		return inconclusive("the fuzzing engine stopped without a failing input: " + o.cause()), nil
	case o.end == failed:
		return seedFailure(t, o), nil
	case o.execs() == 0:
		return inconclusive("its time ran out before it had tried a new input; raise --fuzztime"), nil
	}
	return verdict{status: report.FuzzPassed}, nil
}

// confirm replays a saved input. Go blames one whenever a worker dies, even if the system killed it.
func (c *campaign) confirm(ctx context.Context, t target, found outcome) (verdict, error) {
	v := verdict{status: report.FuzzCrashed, input: t.corpusFile(found.savedInput()), fix: fixCrash}
	again, err := c.runner.start(ctx, t, job{pattern: t.pattern(v.input), limit: hangTime, keepFiles: true})
	switch {
	case err != nil:
		return verdict{}, err
	case again.end == failed:
		v.message = "found a failing input: " + again.cause()
	case again.end == outOfTime:
		v.message = fmt.Sprintf("found an input that does not finish within %v", hangTime)
	case found.workerDied():
		return inconclusive("a fuzzing process died, but the input that it was trying passes"), nil
	default:
		v.message = "found an input that failed once and passes on its own, so the failure depends on chance or on earlier inputs: " + found.cause()
	}
	return v, c.runner.keep(v.input)
}
