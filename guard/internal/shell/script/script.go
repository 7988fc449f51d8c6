// Package script tells what a shell command would do, without running it.
//
// It plays the command through on paper: variables, loops and pipes are evaluated, and the programs
// that it knows report effects instead of having them. It reads the disk and asks git for lists of
// files, but starts nothing that the command names. Text that only a run could tell is [Unknown].
package script

import (
	"context"
	"fmt"
	"strings"
)

// Unknown stands, inside a path or a content, for a stretch of text that only running would tell.
const Unknown = "\uf8fe"

// Known reports whether all of the text is known.
func Known(text string) bool { return !strings.Contains(text, Unknown) }

// Plan is what a command would do, as far as reading can tell.
type Plan struct {
	// Effects are in the order in which they would happen. Those under a condition that cannot be
	// decided are included.
	Effects []Effect
	// Folders lists those, besides the first, in which programs start.
	Folders []string
	// ReadOnly says that the command certainly changes no file.
	ReadOnly bool
	// Detaches says that part of it may go on running after the shell returns.
	Detaches bool
}

// The limits on one command. Past them it is an error, since the rest could hide anything.
const (
	maxCommand = 1 << 20
	maxSteps   = 500_000
	maxText    = 64 << 20
	maxCalls   = 50
)

// Read plays through a command that starts in the absolute folder dir. The error says which
// limit it exceeds.
func Read(ctx context.Context, command, dir string) (Plan, error) {
	if len(command) > maxCommand {
		return Plan{}, fmt.Errorf("it is longer than %d MiB", maxCommand>>20)
	}
	// Most commands only read or build, so a first pass leaves every costly question open.
	glance := newReading(ctx, false)
	glance.play(command, dir)
	if !glance.wantsSecondPass() {
		return glance.plan, glance.err
	}
	full := newReading(ctx, true)
	full.play(command, dir)
	return full.plan, full.err
}

// reading is one pass over a command: what all its subshells share.
type reading struct {
	ctx   context.Context
	plan  Plan
	err   error
	seen  map[Effect]bool
	view  view
	start string

	// thorough says that globs, loops, searches and git queries are carried out.
	thorough bool
	// skipped says that one of them was not, and unsure that this may have hidden what is run.
	skipped, unsure bool
	// ranUnknown says that a program has run which may have made any file.
	ranUnknown bool

	steps, text, calls int
}

func newReading(ctx context.Context, thorough bool) *reading {
	return &reading{ctx: ctx, thorough: thorough, plan: Plan{ReadOnly: true}}
}

func (r *reading) play(command, dir string) {
	r.start = dir
	sh := &shell{reading: r, dir: dir}
	sh.script(command, streams{})
	sh.leave()
}

func (r *reading) wantsSecondPass() bool {
	return r.err == nil && r.skipped && (len(r.plan.Effects) > 0 || r.unsure)
}

// look reports whether a costly question is to be answered in this pass.
func (r *reading) look() bool {
	r.skipped = r.skipped || !r.thorough
	return r.thorough && r.err == nil
}

// spend counts work, and reports whether the reading may go on.
func (r *reading) spend(steps, text int) bool {
	r.steps, r.text = r.steps+steps, r.text+text
	switch {
	case r.steps > maxSteps:
		r.fail(fmt.Errorf("it takes more than %d steps to follow", maxSteps))
	case r.text > maxText:
		r.fail(fmt.Errorf("it expands to more than %d MiB of text", maxText>>20))
	case r.ctx.Err() != nil:
		r.fail(context.Cause(r.ctx))
	}
	return r.err == nil
}

func (r *reading) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

func (r *reading) emit(effect Effect) {
	r.plan.ReadOnly = false
	if write, isWrite := effect.(Write); isWrite && Known(write.Content) || !r.seen[effect] {
		if r.seen == nil {
			r.seen = map[Effect]bool{}
		}
		r.seen[effect] = true
		r.plan.Effects = append(r.plan.Effects, effect)
	}
}

// mayChangeAnything notes a program whose effects cannot be read off its arguments.
func (r *reading) mayChangeAnything() {
	r.plan.ReadOnly, r.ranUnknown = false, true
}
