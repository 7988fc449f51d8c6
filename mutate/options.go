package mutate

import (
	"cmp"
	"errors"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/internal/run/gotool"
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

// holds reports whether the item at a place in a list falls to this shard.
func (s Shard) holds(place int) bool { return s.Count == 0 || place%s.Count == s.Index-1 }

// holdsID is for the mutants of a comparison, whose list may differ between machines with what tests reach there.
func (s Shard) holdsID(id string) bool { return s.holds(int(crc32.ChecksumIEEE([]byte(id)) >> 1)) }

// Options says what to mutate and how. Paths other than Root and the folders are relative to Root,
// with forward slashes.
type Options struct {
	// Root is the absolute path of the repository.
	Root string
	// Dir is the absolute folder that relative Packages start from. It defaults to Root.
	Dir string
	// Packages holds patterns of folders or packages that narrow the run.
	Packages []string
	// Exclude holds globs of files and folders that are not mutated. It and SkipOperators are Go's: each other language
	// has its own.
	Exclude            []string
	Python, JavaScript config.Script
	Tests              config.Tests

	// All treats every line as changed.
	All bool
	// Lines holds the changed line numbers of each changed file of code.
	Lines map[string][]int
	// Changed lists every added, edited or deleted path, tests and testdata included.
	Changed []string
	// Before is the whole tree at the base. Without it no old tests run.
	Before fs.FS
	// Edits holds test files to treat as having this content (nil: as deleted), without writing them.
	// They count as Changed, and Before then defaults to the checkout.
	Edits map[string][]byte
	// Findings holds what reading found. Each test that they affect gets an entry in Result.OldTests.
	Findings []report.Finding
	// Helpers lists changed files of code that only serve the tests which their findings affect. Those tests meet their
	// old version, as they do that of data, and their packages are not mutated.
	Helpers []string
	// Read lists the changed test files that reading compared, so that a lack of findings speaks for them.
	Read []string
	// History lets the fixes that edited tests guard be undone. The zero value knows of none.
	History History
	// OnlyCompare leaves out all that is not about those tests or Lines.
	OnlyCompare bool
	// Only, if it is not empty, takes the place of All and Lines, and no old tests run.
	Only Picks

	Engine Engine
	// Workers is how many tests run at a time. It defaults to the number of processors.
	Workers int
	// Flags are those of `go test`.
	Flags gotool.Flags
	// Deadline is when the run ends, with whatever has been judged. The zero value sets none.
	Deadline      time.Time
	SkipOperators []string
	Shard         Shard
	// CacheDir is where verdicts are kept between runs, and CopiesDir where copies of the checkout are. Empty keeps none.
	CacheDir, CopiesDir string
	// Progress is called, one call at a time, as mutants get their verdicts.
	Progress func(done, total int)
}

// Picks names single mutants, and lines all of whose mutants are wanted.
type Picks struct {
	IDs   []string
	Lines map[string][]int
}

// IsEmpty is true if nothing is named.
func (p Picks) IsEmpty() bool { return len(p.IDs)+len(p.Lines) == 0 }

// Result is the outcome of a run. The shards of a run have no mutant in common, and the union of
// their findings is that of the whole run.
type Result struct {
	Mutants  []report.Mutant
	Findings []report.Finding
	// Sampled is set when the budget left some mutants not run.
	Sampled bool
	// Compared is the number of mutants for which it is known whether a kill was lost.
	// ComparedAcross counts those of them that the old tests met on the base's code, and Waived the others that a
	// spot check left out.
	Compared, ComparedAcross, Waived int
	OldTests                         []report.OldTest
	// Unfinished says which comparison of old tests the budget cut short, if any.
	Unfinished string
	// Reused is the number of mutants whose verdict is from an earlier run, and Replayed is set if all of the result is.
	Reused   int
	Replayed bool
	// Functions is the number of changed functions.
	Functions int
}

// complete fills in the defaults.
func (o Options) complete() (_ Options, err error) {
	switch {
	case o.Engine != "" && o.Engine != Switch && o.Engine != Plain:
		return o, errors.New("the engine must be switch or plain")
	case o.Shard != Shard{} && (o.Shard.Index < 1 || o.Shard.Index > o.Shard.Count):
		return o, errors.New("a shard's index must run from 1 to the number of shards")
	case !filepath.IsAbs(o.Root):
		return o, errors.New("the repository's root must be an absolute path")
	}
	if o.Root, err = filepath.EvalSymlinks(o.Root); err != nil {
		return o, err
	}
	if o.Dir, err = filepath.EvalSymlinks(cmp.Or(o.Dir, o.Root)); err != nil {
		return o, err
	}
	if o.Workers < 1 {
		o.Workers = runtime.GOMAXPROCS(0)
	}
	if len(o.Edits) > 0 && o.Before == nil {
		o.Before = os.DirFS(o.Root)
	}
	o.Engine = cmp.Or(o.Engine, Switch)
	o.Changed = slices.Compact(slices.Sorted(slices.Values(slices.Concat(o.Changed, slices.Collect(maps.Keys(o.Edits)), slices.Collect(maps.Keys(o.Lines))))))
	return o, nil
}
