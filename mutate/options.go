package mutate

import (
	"io/fs"
	"time"

	"github.com/guardian/guardian/report"
)

// Engine is a way of running mutants. Both give the same verdicts.
type Engine string

const (
	// Switch builds all mutants into one test binary, behind a run-time switch. It is the default.
	Switch Engine = "switch"
	// Plain builds the tests once for each mutant. It is the reference.
	Plain Engine = "plain"
)

// Shard is one of Count parts of a run. Index starts at 1; the zero value is the whole run.
type Shard struct {
	Index, Count int
}

// Options says what to mutate and how. Paths other than Root, Dir and CacheDir are relative to Root,
// with forward slashes.
type Options struct {
	// Root is the absolute path of the repository.
	Root string
	// Dir is the absolute folder that relative Packages start from. It defaults to Root.
	Dir string
	// Packages holds Go package patterns that narrow the run.
	Packages []string

	// All treats every line as changed.
	All bool
	// Lines holds the changed line numbers of each changed Go file.
	Lines map[string][]int
	// Changed lists every added, edited or deleted path, tests and testdata included.
	Changed []string
	// Before is the whole tree at the base. Without it no old tests run.
	Before fs.FS
	// Edits holds test files to treat as having this content (nil: as deleted), without writing them.
	// They count as Changed, and Before then defaults to the checkout.
	Edits map[string][]byte

	Engine Engine
	// Workers is how many tests run at a time. It defaults to the number of processors.
	Workers int
	// Tags holds build tags.
	Tags []string
	// Budget is the time after which no further mutant is started. Zero sets no limit.
	Budget        time.Duration
	SkipOperators []string
	Shard         Shard
	// CacheDir is where results are kept between runs. Empty turns the cache off.
	CacheDir string
	// Progress is called, one call at a time, as mutants get their verdicts.
	Progress func(done, total int)
}

// Result is the outcome of a run. The shards of a run have no mutant in common, and the union of
// their findings is that of the whole run.
type Result struct {
	Mutants  []report.Mutant
	Findings []report.Finding
	// Sampled is set when the budget left some mutants not run.
	Sampled bool
	// Functions is the number of changed functions.
	Functions int
}
