package node

import (
	"bytes"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/script/runner"
)

// A runner's start costs as much as dozens of runs, so a session goes from one build to another where it can, as in watch mode.

// mostReturns is how often Vitest transpiles the files of a build anew before that build gets a session of its own.
// Jest keeps every version in its cache.
const mostReturns = 6

// takeSession gives an idle one that serves a job's build, or nil.
func (w *worker) takeSession(job backend.Job) *session {
	if job.Active != 0 {
		w.switchesMutants.Store(true)
	}
	// The plain engine, which switches none on, is the reference: each of its mutants gets a process of its own.
	if job.Framework == runner.Plain && !job.Record && !w.switchesMutants.Load() {
		return nil
	}
	build := job.Binary
	at := slices.IndexFunc(w.idle, func(s *session) bool { return s.build.Path == build.Path })
	if at < 0 && (w.tool == jest || w.returns[build.Path] < mostReturns) {
		if at = slices.IndexFunc(w.idle, func(s *session) bool { return w.canChange(s, build) }); at >= 0 {
			w.returns[build.Path]++
			w.idle[at].change(build)
		}
	}
	if at < 0 {
		return nil
	}
	s := w.idle[at]
	w.idle = slices.Delete(w.idle, at, at+1)
	return s
}

// canChange is false if the builds differ in a file that the runner itself has loaded, or in which modules there are.
func (p *project) canChange(s *session, to backend.Binary) bool {
	return !s.start.HasGlobalSetup && !slices.ContainsFunc(differences(s.build.Edits, to.Edits), func(name string) bool {
		mayComeAndGo := slices.Contains(s.files, name) || path.Ext(name) == ".snap"
		return s.held[s.absolute(name)] || settingsFile().MatchString(path.Base(name)) || !mayComeAndGo && p.has(s.build, name) != p.has(to, name)
	})
}

func (p *project) has(build backend.Binary, name string) bool {
	if content, isEdited := build.Edits[name]; isEdited {
		return content != nil
	}
	_, err := fs.Stat(p.Tree, name)
	return err == nil
}

func differences(a, b backend.Files) []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(backend.Merged(a, b))), func(name string) bool {
		one, inA := a[name]
		other, inB := b[name]
		return inA == inB && (one == nil) == (other == nil) && bytes.Equal(one, other)
	})
}

// change takes effect with the next orders.
func (s *session) change(to backend.Binary) {
	for _, name := range differences(s.build.Edits, to.Edits) {
		s.changed = append(s.changed, s.absolute(name))
	}
	s.build = to
	clear(s.loaded)
}

func (s *session) absolute(name string) string {
	return filepath.Join(s.copy.Dir, filepath.FromSlash(name))
}
