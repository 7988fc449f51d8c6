package mutate

import (
	"bytes"
	"cmp"
	"context"
	"slices"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/decls"
	"github.com/guardian/guardian/mutate/internal/suite"
)

// atBase returns the edits that put files back as they were at the base.
func (s *session) atBase(files []string) (map[string][]byte, error) {
	return readAll(s.Before, s.moves.Base, files)
}

// followMoves makes a package that went to another folder look like one that was edited there. It returns the
// checkout for the language's back end.
func (s *session) followMoves(l language, checkout backend.Checkout) (_ backend.Checkout, err error) {
	if l.followMoves == nil || s.Before == nil {
		return checkout, nil
	}
	if s.moves, err = l.followMoves(checkout, s.Before); len(s.moves.To) > 0 {
		s.Changed = slices.DeleteFunc(s.placesToday(s.Changed), func(name string) bool {
			today, _ := s.read(name) // Then it differs.
			return l.IsData(name) && today != nil && s.moves.Base[name] != nil && bytes.Equal(today, s.moves.Base[name])
		})
		s.Read = s.placesToday(s.Read)
		checkout.Changed = s.Changed
	}
	return checkout, err
}

// placeToday is the path that a file of the base has, or would have, after the moves.
func (s *session) placeToday(file string) string { return cmp.Or(s.moves.To[file], file) }

func (s *session) placesToday(files []string) (places []string) {
	for _, file := range files {
		places = append(places, s.placeToday(file))
	}
	return slices.Compact(slices.Sorted(slices.Values(places)))
}

// changedCodeFiles returns the two versions of the changed Go files that are no tests.
func (s *session) changedCodeFiles() (before, today backend.Files, err error) {
	names := slices.DeleteFunc(without(s.Changed, s.Helpers), func(name string) bool { return !s.lang.IsCode(name) })
	if before, err = s.atBase(names); err == nil {
		today, err = readAll(s.checkout, nil, names)
	}
	return before, today, err
}

// locateBase makes the package's base tests those of the base's whole tree.
func (p *pkg) locateBase() error {
	_, err := p.base.starting.Get(func() (_ struct{}, err error) {
		if p.base.edits, err = p.atBase(p.Changed); err == nil {
			err = p.base.readIndex()
		}
		return struct{}{}, err
	})
	return err
}

// startBase runs some old tests on the base's code, with the mutants that it shares with today's behind the switch.
func (p *pkg) startBase(ctx context.Context, only []string) error {
	err := p.locateBase()
	if err == nil && p.base.suite == nil {
		err = p.base.build(ctx)
	}
	if err != nil {
		return backend.UnlessBuildError(err)
	}
	return p.base.runSome(ctx, only)
}

// newBaseBoard wires the base's code with the mutants on lines that it shares with today's, in the same slots.
func (r *run) newBaseBoard() (*switchboard, error) {
	before, today, err := r.changedCodeFiles()
	if err != nil {
		return nil, err
	}
	b := &switchboard{run: r, extent: r.board.extent, wired: map[string][]*trial{}, counterparts: map[*backend.Mutant]*trial{}}
	shared, sources := decls.Share(r.lang, today, before), map[string]*sourceFile{}
	b.retuned = shared.Retuned
	for _, t := range r.trials {
		counterpart := t
		if today[t.File] != nil {
			span := t.Extent()
			file, shift, isShared := shared.Find(t.File, span.Start, span.End)
			if !isShared {
				continue
			}
			if sources[file] == nil {
				sources[file] = &sourceFile{source: before[file]}
			}
			counterpart = &trial{Mutant: t.Moved(file, shift), pkg: t.pkg, file: sources[file], slot: t.slot}
		}
		if b.counterparts[t.Mutant] = counterpart; t.slot != 0 {
			b.wired[counterpart.File] = append(b.wired[counterpart.File], counterpart)
		}
	}
	return b, nil
}

// baseTests builds the package's tests as they were, on the code as it was. It is nil if they do not build.
func (p *pkg) baseTests(ctx context.Context) (*backend.Binary, error) {
	if err := p.locateBase(); err != nil {
		return nil, err
	}
	binary, err := p.base.buildOriginal(ctx)
	if backend.IsBuildError(err) || err == nil && binary.Path == "" {
		return nil, nil
	}
	return binary, err
}

// runAtBase runs one test of the base, by itself or among all others.
func (p *pkg) runAtBase(ctx context.Context, test string, amongOthers bool) (suite.Result, error) {
	binary, err := p.baseTests(ctx)
	if err != nil || binary == nil {
		return suite.Absent, err
	}
	if !amongOthers {
		results, err := p.runOnce(ctx, binary, test)
		return results.Of(test), err
	}
	results, err := p.baseResults.Get(func() (suite.Results, error) { return p.runOnce(ctx, binary, "") })
	return results.Of(test), err
}

// runOnce runs one test of a binary or, with no name, all.
func (p *pkg) runOnce(ctx context.Context, binary *backend.Binary, test string) (suite.Results, error) {
	return suite.RunOnce(ctx, p.memory.watch(p.runner, p.settings), *binary, test)
}

// onlyTestsChanged is true where the base has today's code.
func (p *pkg) onlyTestsChanged() bool { return len(without(p.Changed, p.changedTests)) == 0 }
