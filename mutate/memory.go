package mutate

import (
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/run/workspace"
	"github.com/guardian/guardian/internal/secret"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/cache"
	"github.com/guardian/guardian/mutate/internal/suite"
	"github.com/guardian/guardian/report"
)

const cacheLimit = 64 << 20

// memory is what is kept between runs: a verdict for each mutant, and the whole result of a run, which
// is replayed with no build. Nothing in it names the place of the checkout. Its methods do nothing on nil.
type memory struct {
	session  *session
	store    cache.Store
	files    cache.Files
	observer *cache.Observer
	// program stands for this build of Guardian.
	program   cache.Digest
	replayKey []byte

	mu sync.Mutex
	// facts holds all that this run has depended on, beyond its key.
	facts map[cache.Fact]bool
}

// keptRun is a result, and how things stood for it.
type keptRun struct {
	Result       Result
	Observations []cache.Observation
}

func openMemory(s *session, files cache.Files) *memory {
	program, err := programDigest()
	if s.CacheDir == "" || err != nil {
		return nil
	}
	return &memory{
		session: s, store: cache.Store{Dir: s.CacheDir, Limit: cacheLimit}, files: files, program: program,
		observer: cache.NewObserver(s.Root, files, s.started), facts: map[cache.Fact]bool{},
	}
}

// programDigest reads the start of the executable, where the linker puts a hash of all of it.
func programDigest() (cache.Digest, error) {
	self, err := os.Executable()
	if err != nil {
		return cache.Digest{}, err
	}
	file, err := os.Open(self)
	if err != nil {
		return cache.Digest{}, err
	}
	defer func() { _ = file.Close() }()
	start, err := io.ReadAll(io.LimitReader(file, 64<<10))
	return cache.Sum(start), err
}

// key sums up some names, and the settings that all verdicts depend on.
func (m *memory) key(settings backend.Settings, names ...string) []byte {
	digest := cache.Sum(append(names, fmt.Sprint(m.program, os.Getuid() == 0, m.session.Engine), settings.Key)...)
	return digest[:]
}

// place makes a path in the checkout relative to it.
func (m *memory) place(name string) string {
	if workspace.Within(m.session.Root, name) {
		return m.session.relative(name)
	}
	return name
}

func (m *memory) note(facts ...cache.Fact) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, fact := range facts {
		m.facts[fact] = true
	}
}

// observeWith looks at a fact as it is with some files replaced.
func (m *memory) observeWith(edits map[string][]byte, fact cache.Fact) cache.Digest {
	m.note(fact)
	digest := m.observer.Observe(fact)
	parts := []string{string(digest[:])}
	for _, name := range slices.Sorted(maps.Keys(edits)) {
		switch content := edits[name]; {
		case fact.Kind == cache.Checkout || fact.Kind <= cache.Presence && name == fact.Name:
			parts = append(parts, name, fmt.Sprint(content == nil), string(content))
		case fact.Kind == cache.Listing || fact.Kind <= cache.Presence && (fact.Name == "." || strings.HasPrefix(name, fact.Name+"/")):
			parts = append(parts, name, fmt.Sprint(content == nil))
		}
	}
	return cache.Sum(parts...)
}

// inputFacts turns what runs read into facts. What belongs to the toolchain or the system's state is none.
func (m *memory) inputFacts(basis suite.Basis, settings backend.Settings) (facts []cache.Fact) {
	foreign := append([]string{"/proc", "/sys", "/dev"}, settings.Foreign...)
	for input := range basis.Inputs {
		fact := cache.Fact{Kind: cache.Content, Name: input.Name}
		switch {
		case input.Kind == backend.Getenv && slices.Contains(workspace.OwnVariables, input.Name), input.Name == "":
			continue
		case input.Kind == backend.Getenv:
			fact.Kind = cache.Variable
		case !filepath.IsAbs(input.Name):
		case slices.ContainsFunc(foreign, func(dir string) bool { return workspace.Within(dir, input.Name) }):
			continue
		case input.Kind == backend.Stat && workspace.Within(input.Name, m.session.CopiesDir):
			continue // It is on the way up from the copy.
		default:
			fact.Name = m.place(input.Name)
		}
		if input.Kind == backend.Stat {
			fact.Kind = cache.Presence
		}
		facts = append(facts, fact)
	}
	// Another program keeps no log of the variables that it reads, or the files that it misses.
	if basis.Spawned {
		facts = append(facts, cache.Fact{Kind: cache.Environment}, cache.Fact{Kind: map[bool]cache.Kind{false: cache.Listing, true: cache.Checkout}[basis.Unwatched]})
	}
	return facts
}

// watchedRunner notes what each run reads.
type watchedRunner struct {
	suite.Runner
	memory   *memory
	settings backend.Settings
}

func (m *memory) watch(runner suite.Runner, settings backend.Settings) suite.Runner {
	if m == nil {
		return runner
	}
	return watchedRunner{runner, m, settings}
}

func (w watchedRunner) Run(ctx context.Context, job backend.Job) (backend.Outcome, error) {
	outcome, err := w.Runner.Run(ctx, job)
	w.memory.note(w.memory.inputFacts(suite.BasisOf(outcome), w.settings)...)
	return outcome, err
}

// observeBoth looks at a fact today and, if the change touches it, at the base.
func (m *memory) observeBoth(fact cache.Fact) (cache.Digest, error) {
	s := m.session
	touched := slices.DeleteFunc(slices.Clone(s.Changed), func(name string) bool {
		return fact.Kind != cache.Checkout && (fact.Kind > cache.Presence || name != fact.Name)
	})
	base, err := s.atBase(touched)
	return m.observeWith(base, fact), err
}

// replay returns the result of an earlier run with the same options and code, if all that its tests read is as it was.
func (m *memory) replay(r *run) (Result, bool) {
	if m == nil {
		return Result{}, false
	}
	s := m.session
	parts := []string{fmt.Sprintf("%q %q %q %t %v %q %v %q %v %t %t %v %q %q",
		s.relative(s.Dir), s.Packages, s.Exclude, s.All, s.Lines, s.Edits, s.Only, s.SkipOperators, s.Shard, s.Before == nil, s.OnlyCompare, s.Findings, s.Read, s.History.ID)}
	for _, name := range slices.Concat(slices.DeleteFunc(m.files.Files(), func(name string) bool { return !s.lang.IsSource(name) }),
		slices.DeleteFunc(slices.Clone(s.Changed), func(name string) bool { return !s.lang.IsSource(name) && !s.lang.IsData(name) })) {
		digest, err := m.observeBoth(cache.Fact{Kind: cache.Content, Name: name})
		if err != nil {
			return Result{}, false
		}
		parts = append(parts, name, string(digest[:]))
	}
	clear(m.facts)
	packages := r.sorted(anyPackage)
	for _, p := range packages {
		parts = append(parts, p.settings.Key)
	}
	m.replayKey = m.key(packages[0].settings, parts...)
	kept, found := cache.Get[keptRun](m.store, m.replayKey)
	if !found || slices.ContainsFunc(kept.Observations, func(o cache.Observation) bool {
		digest, err := m.observeBoth(o.Fact)
		return err != nil || digest != o.Digest
	}) {
		clear(m.facts)
		return Result{}, false
	}
	kept.Result.Replayed, kept.Result.Reused = true, len(kept.Result.Mutants)
	return kept.Result, true
}

// save keeps the verdicts of a run and, if it is whole, owes nothing to chance and holds no secret, its result.
func (m *memory) save(r *run, result Result, whole bool) {
	if m == nil {
		return
	}
	kept := keptRun{Result: result}
	for _, fact := range slices.Collect(maps.Keys(m.facts)) {
		digest, err := m.observeBoth(fact)
		kept.Observations, whole = append(kept.Observations, cache.Observation{Fact: fact, Digest: digest}), whole && err == nil
	}
	if m.observer.Disturbed() {
		return
	}
	for _, p := range r.sorted(func(p *pkg) bool { return p.today != nil }) {
		if p.today.verdicts.save(); p.old != nil {
			p.old.verdicts.save()
		}
	}
	flaky := slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Rule == catalog.FlakyTest })
	said := fmt.Sprint(result)
	if whole && !flaky && secret.Mask(said) == said && m.replayKey != nil && !slices.ContainsFunc(r.trials, func(t *trial) bool {
		return t.untried > 0 || t.isWaived() && len(t.oldTests) > 0 && r.Shard.holdsID(t.ID)
	}) {
		cache.Put(m.store, m.replayKey, kept)
	}
}
