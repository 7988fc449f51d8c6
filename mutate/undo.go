package mutate

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/decls"
)

// Fix is an earlier commit that brought lines of tests which the change drops or rewrites. With its code
// undone, the bug that they were written for is back.
type Fix struct {
	Commit, Subject string
	// Before and After hold the files of code that the commit changed.
	Before, After map[string][]byte
}

// History knows which commits wrote the base's tests.
type History struct {
	// ID is the same where the answers are.
	ID string
	// Fixes returns the commits that wrote the lines which some files have lost, likeliest first.
	Fixes func(ctx context.Context, files []string) ([]Fix, error)
}

// ownChange is what can be undone of the change under review.
func (s *session) ownChange() (*decls.Reversal, error) {
	return s.reversal.Get(func() (*decls.Reversal, error) {
		before, today, err := s.changedCodeFiles()
		return decls.Reverse(s.lang, before, today, today), err
	})
}

// undoing returns a trial of today's code with some edits taken back.
func (p *pkg) undoing(change *decls.Reversal, edits []decls.Edit) *trial {
	t := &trial{Mutant: &backend.Mutant{Operator: catalog.OpUndo}, pkg: p, code: change.Apply(edits), undone: edits}
	p.discovery.Lock()
	defer p.discovery.Unlock()
	for _, edit := range edits {
		if home := p.packages[p.lang.PackageOf(edit.File)]; home != nil && home.today != nil {
			t.sites = append(t.sites, backend.Site{Dir: home.dir, Name: edit.Name})
		}
	}
	if len(edits) > 0 {
		first := edits[0]
		t.File, t.Line, t.Column, t.Function, t.Original, t.Replacement = first.File, first.Line, first.Column, first.Name, first.Text(), first.Undone
	}
	t.Description = t.undoneChange() + " was undone"
	sum := sha256.Sum256(fmt.Append(nil, t.code))
	t.ID = fmt.Sprintf("%.6x", sum[:])
	return t
}

// undoneChange names what a trial takes back.
func (t *trial) undoneChange() string {
	var names []string
	for _, edit := range t.undone {
		names = append(names, edit.Name)
	}
	return strings.TrimSuffix("the change to "+words.List(names), " to ")
}

// isWithin reports whether a trial undoes nothing but some of these edits.
func (t *trial) isWithin(edits []decls.Edit) bool {
	return len(t.undone) > 0 && !slices.ContainsFunc(t.undone, func(edit decls.Edit) bool { return !slices.Contains(edits, edit) })
}

// editsReached keeps the edits of declarations that some old tests may run: by their names and, where the
// declaration has mutants to tell, by what the tests were seen to reach.
func (t *tests) editsReached(edits []decls.Edit, units []string) []decls.Edit {
	used := t.declarationsUsed(units, nil)
	return slices.DeleteFunc(slices.Clone(edits), func(edit decls.Edit) bool {
		home := t.pkg.packages[t.pkg.lang.PackageOf(edit.File)]
		owner, _, _ := strings.Cut(edit.Name, ".")
		return home == nil || !home.reachable[owner] ||
			!used[backend.Site{Dir: home.dir, Name: edit.Name}] && slices.ContainsFunc(home.trials, func(tr *trial) bool { return tr.Function == edit.Name && t.wiring.has[tr.slot] })
	})
}

// mostFixes bounds the builds that one package's history costs.
const mostFixes = 3

// findFixes can go beside the builds.
func (p *pkg) findFixes(ctx context.Context) (err error) {
	if p.History.Fixes != nil && p.mayLoseKills() && !slices.Contains(p.SkipOperators, catalog.OpUndo) {
		p.comparison.fixes, err = p.History.Fixes(ctx, p.changedTests)
	}
	return err
}

// enlistFixes adds, as mutants, the bugs that the package's doubted tests were written for.
func (p *pkg) enlistFixes() error {
	enlisted, doubted := 0, p.old.doubted
	for _, fix := range p.comparison.fixes {
		if len(doubted) == 0 || enlisted == mostFixes {
			break
		}
		change, err := p.reverse(fix)
		if err != nil {
			return err
		}
		if len(p.old.editsReached(change.Edits, doubted)) == 0 {
			continue
		}
		t := p.undoing(change, change.Edits)
		t.fix, t.Description = &fix, fmt.Sprintf("the fix in %.7s was undone", fix.Commit)
		p.old.enlistUndoing(t)
		enlisted++
	}
	return nil
}

// enlistUndoing has old tests meet a trial that undoes something. Another package may have brought it already.
func (t *tests) enlistUndoing(tr *trial) {
	r := t.pkg.run
	if at := slices.IndexFunc(r.trials, func(other *trial) bool { return other.ID == tr.ID }); at >= 0 {
		tr = r.trials[at]
	} else {
		r.trials = append(r.trials, tr)
	}
	tr.oldTests = append(tr.oldTests, t)
}

// reverse looks for a fix's declarations in all of today's files that they can have moved to.
func (s *session) reverse(fix Fix) (*decls.Reversal, error) {
	var names []string
	for name := range fix.After {
		names = append(names, slices.DeleteFunc(s.lang.CodeOf(s.lang.PackageOf(name)), func(other string) bool {
			return s.lang.Namespace(other) != s.lang.Namespace(name) || !s.isMutated(other)
		})...)
	}
	today, err := readAll(s.checkout, nil, slices.Compact(slices.Sorted(slices.Values(names))))
	return decls.Reverse(s.lang, fix.Before, fix.After, today), err
}
