// Package script tells what a shell command would do, without running it.
//
// It simulates the command: variables, loops and pipes are evaluated, and the programs
// that it knows report effects instead of having them. It reads the disk and asks git for lists of
// files, but starts nothing that the command names. Text that only a run could tell is [Unknown].
package script

import (
	"context"
	"fmt"
	"strings"
)

// Unknown marks, inside a path or a content, a stretch of text that only running would tell.
const Unknown = "\uf8fe"

// Known reports whether all of the text is known.
func Known(text string) bool { return !strings.Contains(text, Unknown) }

// Plan is what a command would do, as far as reading can tell.
type Plan struct {
	// Effects are in the order in which they would happen. Those under a condition that cannot be
	// decided are included.
	Effects []Effect
	// IfMisplaced lists what else it overwrites, deletes or discards if a `mktemp` or a `cd` fails, and it goes on
	// in the wrong folder.
	IfMisplaced []Effect
	// IfCommitFails is Effects for the case that git refuses to commit, as a hook can make it.
	IfCommitFails []Effect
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

// Read simulates a command that starts in the absolute folder dir. The error says which
// limit it exceeds.
func Read(ctx context.Context, command, dir string) (Plan, error) {
	if len(command) > maxCommand {
		return Plan{}, fmt.Errorf("it is longer than %d MiB", maxCommand>>20)
	}
	// Most commands only read or build, so a first pass leaves every costly question open.
	p := newPass(ctx, false)
	p.simulate(command, dir)
	if p.wantsSecondPass() {
		p = newPass(ctx, true)
		p.simulate(command, dir)
	}
	if p.err == nil && p.mayBeMisplaced && len(p.plan.Effects) > 0 {
		p.plan.IfMisplaced = p.lossesIfMisplaced(command)
	}
	if p.err == nil && goesOnAfterCommit(p.plan.Effects) {
		p.plan.IfCommitFails = p.again(command, failedCommit)
	}
	return p.plan, p.err
}

// fault is the step that a pass takes to fail, to see what the command does if it goes on regardless.
type fault int

const (
	nothingFails fault = iota
	wrongFolder
	failedCommit
)

func (p *pass) again(command string, with fault) []Effect {
	other := newPass(p.ctx, true)
	other.fault = with
	other.simulate(command, p.start)
	return other.plan.Effects
}

func (p *pass) lossesIfMisplaced(command string) (losses []Effect) {
	for _, effect := range p.again(command, wrongFolder) {
		switch effect.(type) {
		case Write, Delete, Restore, HardReset, Clean:
			if !p.seen[effect] {
				losses = append(losses, effect)
			}
		}
	}
	return losses
}

// pass is one simulation of a command: what all its subshells share.
type pass struct {
	ctx   context.Context
	plan  Plan
	err   error
	seen  map[Effect]bool
	view  view
	start string

	// thorough marks the second pass, which carries out globs, loops, searches and git queries.
	thorough bool
	// skipped says that the first pass left one of them out, and unsure that this may have hidden an effect.
	skipped, unsure bool
	// ranUnknown says that a program has run which may have made any file.
	ranUnknown bool
	// mayBeMisplaced says that a `mktemp` or a `cd` could fail.
	mayBeMisplaced bool
	fault          fault

	steps, text, calls, appends int
}

func newPass(ctx context.Context, thorough bool) *pass {
	disk := view{changed: map[string]file{}, staged: map[string]string{}, named: map[string]bool{}, listed: map[string]string{}}
	return &pass{ctx: ctx, thorough: thorough, seen: map[Effect]bool{}, view: disk, plan: Plan{ReadOnly: true}}
}

func (p *pass) simulate(command, dir string) {
	p.start = dir
	sh := &shell{pass: p, dir: dir}
	sh.script(command, streams{})
	sh.leave()
}

func (p *pass) wantsSecondPass() bool {
	return p.err == nil && p.skipped && (len(p.plan.Effects) > 0 || p.unsure)
}

// mayInvestigate reports whether a costly question is to be answered in this pass.
func (p *pass) mayInvestigate() bool {
	p.skipped = p.skipped || !p.thorough
	return p.thorough && p.err == nil
}

// spend counts work, and reports whether the pass may go on.
func (p *pass) spend(steps, text int) bool {
	p.steps, p.text = p.steps+steps, p.text+text
	switch {
	case p.steps > maxSteps:
		p.fail(fmt.Errorf("it takes more than %d steps to follow", maxSteps))
	case p.text > maxText:
		p.fail(fmt.Errorf("it expands to more than %d MiB of text", maxText>>20))
	case p.ctx.Err() != nil:
		p.fail(context.Cause(p.ctx))
	}
	return p.err == nil
}

func (p *pass) fail(err error) {
	if p.err == nil {
		p.err = err
	}
}

// emit leaves out a repeat, unless it can undo what came between.
func (p *pass) emit(effect Effect) {
	p.plan.ReadOnly = false
	repeats := false
	switch effect := effect.(type) {
	case Stash, UseStash, DropBranch, Save:
		p.plan.Effects = append(p.plan.Effects, effect)
		return
	case Write:
		repeats = Known(effect.Content)
	case Delete:
		repeats = Known(effect.Path)
	}
	if repeats || !p.seen[effect] {
		p.seen[effect] = true
		p.plan.Effects = append(p.plan.Effects, effect)
	}
}

// failsInThisPass marks a step that decides where the command works, and reports whether it fails in this pass.
func (p *pass) failsInThisPass() bool {
	p.mayBeMisplaced = true
	return p.fault == wrongFolder
}

// mayChangeAnything notes a program whose effects cannot be read off its arguments.
func (p *pass) mayChangeAnything() {
	p.plan.ReadOnly, p.ranUnknown = false, true
}
