package pytest

import (
	"bytes"
	"embed"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/guardian/guardian/mutate/internal/backend"
)

var (
	//go:embed shim/sitecustomize.py shim/guardian_shim/*.py
	shim embed.FS
	//go:embed shim/probe.py
	probe string
)

// writeShim leaves alone the files that are right, so that their bytecode lasts.
func writeShim(into string) error {
	return fs.WalkDir(shim, "shim", func(name string, entry fs.DirEntry, err error) error {
		target := filepath.Join(into, filepath.FromSlash(name))
		if err != nil || entry.IsDir() {
			return errors.Join(err, os.MkdirAll(target, 0o700))
		}
		wanted, err := shim.ReadFile(name)
		if present, _ := os.ReadFile(target); err != nil || bytes.Equal(present, wanted) {
			return err
		}
		return os.WriteFile(target, wanted, 0o600)
	})
}

// The variable that names a worker's folder, and the files in that.
const (
	folderVariable = "GUARDIAN_PYTEST"
	jobFile        = "job.json"
	logFile        = "log"
	outputFile     = "output"
	// lineFile is the socket by which a server that was forked gets its orders.
	lineFile = "line"
)

// stage is how far pytest gets before it forks for each job.
type stage string

const (
	// pytest is imported by then, but has read nothing of the project. So one such server forks those of all builds.
	origin stage = "origin"
	// Plugins are loaded by then, but no conftest.py.
	configuration stage = "configuration"
	// The session has started, with the first conftest.py files, but no test file is loaded.
	sessionStart stage = "session"
	collection   stage = "collection"
)

// orders is the content of jobFile, which every Python process reads as it starts.
type orders struct {
	Checkout string `json:"checkout"`
	Copy     string `json:"copy"`
	// Installed lists the folders whose modules are not the project's, and Sources those in the copy from which its
	// code is imported. SourcesFirst puts these before the installed packages, and not after them.
	Installed    []string `json:"installed"`
	Sources      []string `json:"sources"`
	SourcesFirst bool     `json:"sources_first"`
	// Options overrides those of pytest and its plugins, where they exist.
	Options map[string]any `json:"options"`
	// ForkAfter makes the process a server, which imports the modules in Preload for its jobs.
	ForkAfter stage    `json:"fork_after"`
	Preload   []string `json:"preload,omitempty"`

	Active    backend.Slot `json:"active"`
	Record    bool         `json:"record"`
	HitLimit  uint32       `json:"hit_limit"`
	TurnLimit uint32       `json:"turn_limit"`
	// Grace and Patience are in seconds.
	Grace    float64 `json:"grace"`
	Patience float64 `json:"patience"`
	// Only, Skip and GoOn hold a file and a title, which is empty for the whole file.
	Only          [][2]string `json:"only"`
	Skip          [][2]string `json:"skip"`
	GoOn          [][2]string `json:"go_on"`
	Count         int         `json:"count"`
	StopAtFailure bool        `json:"stop_at_failure"`
	// LoadChosen leaves out the test files, and their functions and classes, that Only does not name.
	LoadChosen bool `json:"load_chosen"`
}

// overrides has the same tests run every time, in one process and one order, with nothing measured or rewritten.
// Its keys are the names that argparse stores options under.
var overrides = map[string]any{
	// pytest itself. A short traceback spares it from parsing the source of each frame.
	"continue_on_collection_errors": true, "maxfail": 0, "lf": false, "failedfirst": false, "newfirst": false,
	"stepwise": false, "usepdb": false, "trace": false, "xmlpath": nil, "log_file": os.DevNull, "basetemp": nil,
	"tbstyle": "line", "color": "no", "pastebin": nil,
	// xdist, cov, testmon, benchmark, html, syrupy
	"numprocesses": 0, "dist": "no", "distload": false, "tx": []string{}, "looponfail": false,
	"no_cov": true, "testmon": false, "benchmark_disable": true, "htmlpath": nil, "update_snapshots": false,
	// randomly, random-order, hypothesis
	"randomly_reorganize": false, "randomly_seed": 1, "random_order_enabled": false, "random_order_bucket": "none", "hypothesis_seed": "1",
}

// event is a line of logFile.
type event struct {
	Kind eventKind
	// At is in seconds, by a clock that starts anywhere.
	At                      float64
	File, Title, Name, Text string
	Number                  uint32
	Hits                    map[backend.Slot]uint32
}

type eventKind string

const (
	// The test with a File and Title starts. Up to its end, it may be skipped, or fail with a Text at the place in Name.
	startEvent eventKind = "start"
	endEvent   eventKind = "end"
	skipEvent  eventKind = "skip"
	failEvent  eventKind = "fail"
	// A check fails likewise, and its test carries on.
	caughtEvent eventKind = "caught"
	// What follows is for all tests in the fixture scope in Name.
	scopeEvent eventKind = "scope"
	// A File or folder failed to load with a Text, or skipped itself.
	unloadableEvent eventKind = "unloadable"
	unloadedEvent   eventKind = "unloaded"
	// There were Hits and a Number of turns since the last such event.
	reachEvent eventKind = "reach"
	// The function with a Number was called.
	markEvent    eventKind = "mark"
	runawayEvent eventKind = "runaway"
	finishEvent  eventKind = "finish"
	// The modules of the standard library that are named in Text have been imported.
	standardEvent eventKind = "standard"
	// The path in Name is opened for writing, or made.
	writeEvent eventKind = "write"
)

// inputEvents have a path or variable in Name.
var inputEvents = map[eventKind]backend.InputKind{
	"getenv": backend.Getenv, "stat": backend.Stat, "open": backend.Open, writeEvent: backend.Open, "exec": backend.Exec,
}

// The bytes that have a server fork: for a job, or for another server.
const (
	jobOrder    = "j"
	branchOrder = "s"
)

// answer is a line from a server. It gives an empty one when it is ready, two for each job, and one for each server.
type answer struct {
	// PID is that of the job's process, and Peak its memory in bytes once it has ended.
	PID  int
	Peak int64
}
