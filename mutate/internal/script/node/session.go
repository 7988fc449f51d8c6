package node

import (
	"cmp"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/guardian/guardian/internal/run/mirror"
	"github.com/guardian/guardian/internal/run/workspace"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/script/node/warm"
)

//go:embed shim/*.cjs shim/*.mjs
var shims embed.FS

const (
	// startLimit is for a runner's start and the project's global set-up, and teardownLimit for the end of that.
	startLimit    = 2 * time.Minute
	teardownLimit = 10 * time.Second
	// closeLimit is for a runner to end its own workers, where there is nothing to tear down.
	closeLimit = time.Second
)

// shimFolder is under node_modules, so that no runner transpiles it. It lasts, since Jest's cache is keyed by its path.
func shimFolder(in *workspace.Copy) string {
	return filepath.Join(in.Cache(), "node_modules", "guardian-shim")
}

func installShims(in *workspace.Copy) error {
	files, err := fs.Sub(shims, "shim")
	return errors.Join(err, mirror.RemoveAll(shimFolder(in)), os.CopyFS(shimFolder(in), files))
}

// session is a runner's process, which serves one build at a time in one copy.
type session struct {
	*warm.Process
	copy  *workspace.Copy
	build backend.Binary
	// changed lists the files that differ from what it last ran, and held those that it cannot load anew. Both are absolute.
	changed []string
	held    map[string]bool
	// folder holds the orders, the log and the runner's own temporary files.
	folder string
	// start is what happened before it was ready, and files lists the test files from the repository's root.
	start *fileRun
	files []string
	// loaded holds those that it has run on this build.
	loaded map[load]bool
	// home is the folder that it works in, which a mutant may remove.
	home fs.FileInfo
	gone bool
}

// startSession has the job's mutant on from the start, for code that the project's settings run.
func (p *project) startSession(ctx context.Context, in *workspace.Copy, job backend.Job) (*session, error) {
	folder, err := os.MkdirTemp(in.Scratch(), "n")
	if err != nil {
		return nil, err
	}
	s := &session{copy: in, build: job.Binary, folder: folder, loaded: map[load]bool{}, held: map[string]bool{}}
	s.home, err = os.Stat(filepath.Join(in.Dir, p.Dir))
	if err = errors.Join(err, s.write(commonOrders(job, in.Temp()))); err != nil {
		return nil, err
	}
	if s.Process, err = warm.Start(in, p.program(in, folder)); err != nil {
		return nil, err
	}
	stop, err := s.Wait(ctx, warm.Limits{Timeout: startLimit})
	if err == nil {
		s.start, err = s.read("", stop, 0)
	}
	if err != nil {
		s.close()
		return nil, err
	}
	for _, file := range s.start.Files {
		inside, _ := filepath.Rel(in.Dir, file) // Both are absolute.
		s.files = append(s.files, filepath.ToSlash(inside))
	}
	return s, nil
}

func (p *project) program(in *workspace.Copy, folder string) warm.Program {
	shim := func(name string) string { return filepath.Join(shimFolder(in), name) }
	socket := folder + ".s"
	if runtime.GOOS == "windows" {
		socket = `\\.\pipe\` + filepath.Base(in.Scratch()) + filepath.Base(folder)
	}
	nodeOptions := os.Getenv("NODE_OPTIONS")
	for _, variable := range p.env {
		if value, is := strings.CutPrefix(variable, "NODE_OPTIONS="); is {
			nodeOptions += " " + value
		}
	}
	// As in a script of npm, the programs of the project's packages are on PATH.
	var programs []string
	for _, dir := range upwards(p.Dir) {
		programs = append(programs, filepath.Join(in.Dir, filepath.FromSlash(dir), "node_modules", ".bin"))
	}
	env := slices.Concat(p.env, []string{
		"GUARDIAN_SHIM=" + folder, "GUARDIAN_SOCKET=" + socket, "GUARDIAN_RUNNER=" + p.folder, "TMPDIR=" + folder, "TMP=" + folder, "TEMP=" + folder,
		"NODE_OPTIONS=" + strings.TrimSpace("--require "+strconv.Quote(filepath.ToSlash(shim("switch.cjs")))+" "+nodeOptions),
		"NODE_COMPILE_CACHE=" + filepath.Join(in.Cache(), "v8"),
		"PATH=" + strings.Join(append(programs, filepath.Dir(p.node), os.Getenv("PATH")), string(os.PathListSeparator)),
	})
	args := slices.Concat(p.nodeArgs, []string{shim("vitest-main.mjs")}, p.args)
	if p.tool == jest {
		args = slices.Concat(p.nodeArgs, []string{shim("jest-main.cjs"), filepath.Join(p.folder, "bin", "jest.js")}, p.args, []string{
			"--runInBand", "--ci", "--coverage=false", "--watchman=false", "--passWithNoTests", "--forceExit", "--reporters=default",
			"--cacheDirectory=" + filepath.Join(in.Cache(), "jest"),
		})
	}
	return warm.Program{Dir: p.Dir, Path: p.node, Env: env, Args: args}
}

func (s *session) write(o orders) error {
	text, err := json.Marshal(o)
	// A process that a test has left running may read them at any time.
	next := filepath.Join(s.folder, "next")
	return errors.Join(err, os.WriteFile(next, text, 0o600), os.Rename(next, filepath.Join(s.folder, "orders")))
}

func (s *session) run(ctx context.Context, o orders, limits warm.Limits) (*fileRun, error) {
	o.Changed, s.changed = s.changed, nil
	if err := s.write(o); err != nil {
		return nil, err
	}
	began := time.Now()
	stop, err := s.Ask(ctx, "", limits)
	if err != nil {
		return nil, err
	}
	s.loaded[o.load()] = true
	return s.read(o.name, stop, time.Since(began))
}

// read takes what has been logged, and tells how the run ended.
func (s *session) read(file string, stop warm.Stop, elapsed time.Duration) (*fileRun, error) {
	name := filepath.Join(s.folder, "log")
	log, err := os.ReadFile(name)
	if err = errors.Join(err, os.Truncate(name, 0)); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	r := readLog(log, file, elapsed)
	for _, held := range r.Held {
		s.held[filepath.Clean(held)] = true
	}
	printed := s.Output()
	r.Output = cmp.Or(warm.Tidy(r.Output, s.copy.Dir), colours().ReplaceAllString(printed, ""))
	s.gone, r.Finished = stop != warm.Answered, stop == warm.Answered
	if s.gone && !r.ranAway {
		r.Interrupted = r.underWay()
	}
	switch {
	case r.ranAway:
		r.End = backend.Runaway
	case len(r.Failed) > 0:
		r.End = backend.Failed
	case stop == warm.OutOfMemory, s.gone && strings.Contains(printed, "heap out of memory"):
		r.End = backend.Runaway
	case stop == warm.OutOfTime:
		r.End = backend.OutOfTime
	case stop == warm.Crashed, stop == warm.Exited && file != "": // Jest exits at once if there are no tests.
		r.End = backend.Failed
	}
	return r, nil
}

func (s *session) close() {
	grace := closeLimit
	if s.start != nil && s.start.HasGlobalSetup {
		grace = teardownLimit
	}
	s.Close(grace)
	_ = mirror.RemoveAll(s.folder) // It goes with the scratch folder otherwise.
}
