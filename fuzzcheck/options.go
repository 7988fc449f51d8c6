package fuzzcheck

import (
	"time"

	"github.com/guardian/guardian/internal/run/gotool"
	"github.com/guardian/guardian/report"
)

// Options says what changed and how long to fuzz it. Paths other than Root and Dir are relative to
// Root, with forward slashes.
type Options struct {
	// Root is the absolute path of the repository.
	Root string
	// Dir is the absolute folder that relative Packages start from. It defaults to Root.
	Dir string
	// Packages holds Go package patterns. Changes outside them are left out.
	Packages []string

	// All treats every line as changed.
	All bool
	// Lines holds the added and edited line numbers of each changed Go file.
	Lines map[string][]int
	// Cuts holds, for each changed Go file, the lines after which others were deleted.
	Cuts map[string][]int
	// Changed lists every added, edited or deleted path, tests included.
	Changed []string

	// FuzzTime is how long each target is fuzzed. With zero, Run only suggests.
	FuzzTime time.Duration
	// Budget bounds the fuzzing time of all targets together. Zero sets no limit.
	Budget time.Duration
	// Workers is how many processes fuzz a target. It defaults to the number of processors.
	Workers int
	// Flags are those of `go test`. The ones that choose tests do not apply.
	Flags gotool.Flags
	// CopiesDir is where copies of the checkout last between runs. If it is empty, each run makes its own.
	CopiesDir string
	// NoCache starts from the seeds alone, and adds nothing to the go command's fuzz cache.
	NoCache bool
	// BenchPackages holds Go package patterns, relative to Root, whose every function should have a benchmark.
	BenchPackages []string
	// Progress is called before the first target and after each.
	Progress func(done, total int)
}

// Result is the outcome of a run.
type Result struct {
	// Runs has every target that concerns the change, those that did not run included.
	Runs     []report.FuzzRun
	Findings []report.Finding
	// Functions is the number of changed functions.
	Functions int
}
