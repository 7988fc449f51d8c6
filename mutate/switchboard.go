package mutate

import (
	"bytes"
	"context"
	"errors"
	"go/version"
	"maps"
	"path"
	"slices"
	"sync"

	"github.com/guardian/guardian/internal/run/gotool"
	"github.com/guardian/guardian/mutate/internal/instrument"
	"github.com/guardian/guardian/mutate/internal/mutant"
)

// switchboard holds a module's code with its mutants behind the switch.
type switchboard struct {
	module *module
	last   instrument.Slot

	mu sync.Mutex
	// wired holds the switched trials of each file, by absolute path.
	wired map[string][]*trial
	// current is never changed once it is made. It is nil when wired has changed since.
	current *wiring
}

// wiring is one state of a switchboard.
type wiring struct {
	overlay  gotool.Overlay
	packages []string
	has      map[*trial]bool
}

func newSwitchboard(m *module) *switchboard {
	b := &switchboard{module: m, wired: map[string][]*trial{}}
	for _, t := range m.trials {
		if t.Switch.Form != mutant.Unswitchable && t.Ignored == "" {
			b.last++
			t.slot = b.last
			b.wired[m.absolute(t.File)] = append(b.wired[m.absolute(t.File)], t)
		}
	}
	return b
}

func (m *module) runtimePath() string { return path.Join(m.Path, instrument.RuntimePackage) }

func (b *switchboard) wiring() (*wiring, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.current != nil {
		return b.current, nil
	}
	m := b.module
	w := &wiring{overlay: gotool.Overlay{}, packages: []string{m.runtimePath()}, has: map[*trial]bool{}}
	for name, content := range instrument.Runtime() {
		w.overlay[m.absolute(path.Join(m.Dir, instrument.RuntimePackage, name))] = content
	}
	for file, trials := range b.wired {
		var sites []instrument.Site
		for _, t := range trials {
			sites, w.has[t] = append(sites, instrument.Site{Slot: t.slot, Switch: t.Switch}), true
		}
		rewritten, err := instrument.Rewrite(trials[0].file.source, sites, trials[0].file.loops, m.runtimePath())
		if err != nil {
			return nil, err
		}
		w.overlay[file], w.packages = rewritten, append(w.packages, trials[0].pkg.listed.ImportPath)
	}
	w.packages = slices.Compact(slices.Sorted(slices.Values(w.packages)))
	b.current = w
	return w, nil
}

// build builds a package's tests against the switched code. Sites whose rewrite does not compile
// are taken off the switch, and get builds of their own.
func (b *switchboard) build(ctx context.Context, t *tests) (string, *wiring, error) {
	m := b.module
	edits := m.overlay(t.edits)
	for _, file := range t.files {
		if rewritten := instrument.RewriteTest(file.Source, m.runtimePath()); rewritten != nil {
			edits[m.absolute(file.Path)] = rewritten
		}
	}
	for {
		w, err := b.wiring()
		if err != nil {
			return "", nil, err
		}
		build := gotool.Build{Package: m.Pattern(t.pkg.dir), Overlay: maps.Clone(edits)}
		maps.Copy(build.Overlay, w.overlay)
		if version.Compare(m.GoVersion, "go1.18") < 0 {
			build.Generic = w.packages
		}
		binary, err := m.tool.BuildTests(ctx, build)
		if failure, ok := errors.AsType[*gotool.CompileError](err); !ok || !b.unwire(w, failure.Places) {
			return binary, w, err
		}
	}
}

// unwire takes off the sites at the places of errors or, where there is none, all of that file. It
// reports whether another build could fare better than that of failed.
func (b *switchboard) unwire(failed *wiring, places []gotool.Place) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.current != failed {
		return true
	}
	for file, trials := range b.wired {
		inFile := slices.DeleteFunc(slices.Clone(places), func(place gotool.Place) bool { return place.File != file })
		if len(inFile) == 0 {
			continue
		}
		kept := slices.DeleteFunc(slices.Clone(trials), func(t *trial) bool {
			return slices.ContainsFunc(inFile, func(place gotool.Place) bool { return t.wraps(place.Line) })
		})
		if b.wired[file], b.current = kept, nil; len(kept) == 0 || len(kept) == len(trials) {
			delete(b.wired, file)
		}
	}
	return b.current == nil
}

// wraps reports whether the code that a trial's switch goes around touches a line.
func (t *trial) wraps(line int) bool {
	lineAt := func(offset int) int { return 1 + bytes.Count(t.file.source[:offset], []byte("\n")) }
	return lineAt(t.Switch.Node.Start) <= line && line <= lineAt(t.Switch.Node.End)
}
