package guard

import (
	"context"
	"maps"
	"os"
	"slices"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/internal/git/change"
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static"
)

// contents holds one version of some files, by path from the root.
type contents map[string][]byte

func versions(drafts []*draft) (before, after contents) {
	before, after = contents{}, contents{}
	for _, d := range drafts {
		before[d.path], after[d.path] = d.before, d.after
	}
	return before, after
}

// compare runs the weakening check over two versions of some files, with the rest of the tree as
// it is on disk. The checks of the files elsewhere may stand in for lost ones.
func (w *workspace) compare(before, after contents, elsewhere []string) []report.Finding {
	if len(before) == 0 {
		return nil
	}
	disk, changed := os.DirFS(w.repo.Root), slices.Sorted(maps.Keys(before))
	result, err := static.Compare(change.Overlay(disk, before), change.Overlay(disk, after),
		static.Options{Changed: changed, IsTest: w.isTest, Elsewhere: elsewhere})
	if err != nil {
		return []report.Finding{unjudged(changed[0], err)}
	}
	return w.cfg.Apply(result.Findings)
}

// excused reports whether the drafts, despite the errors, lose nothing that must be kept.
func (w *workspace) excused(ctx context.Context, drafts []*draft, errors []report.Finding) bool {
	before, after := versions(drafts)
	if earlier := w.earlierVersions(drafts); earlier != nil {
		if !objects(without(w.compare(earlier, after, nil), w.compare(earlier, before, nil))) {
			for _, d := range drafts {
				d.revises = w.recalled().DamageTo(d.path) == nil
			}
			return true
		}
	}
	elsewhere := w.possibleNewHomes(ctx, drafts, errors)
	return len(elsewhere) > 0 && !objects(w.compare(before, after, elsewhere))
}

// earlierVersions returns the files as they were before the agent's own checks, and before any
// damage, or nil if that makes no difference to the drafts. It covers every file of the turn, so
// that old checks do not become the agent's own by moving to a new file.
func (w *workspace) earlierVersions(drafts []*draft) contents {
	session := w.recalled()
	earlier, _ := versions(drafts)
	differs := false
	for _, d := range drafts {
		written, damage := session.WrittenTo(d.path), session.DamageTo(d.path)
		var err error
		switch {
		case damage != nil:
			earlier[d.path], err = w.kept(damage.Before)
		case w.cfg.Guard.OwnTests == config.Revisable && d.continues(written):
			earlier[d.path], err = w.kept(written.Base)
		default:
			continue
		}
		if err != nil {
			return nil
		}
		differs = true
	}
	if !differs {
		return nil
	}
	for _, written := range session.Written {
		if _, drafted := earlier[written.Path]; drafted || (target{w, written.Path}).role() == snapshotFile {
			continue
		}
		if base, err := w.kept(written.Base); err == nil {
			earlier[written.Path] = base
		}
	}
	return earlier
}

// without returns the findings that known lacks. One that quotes nothing could stand for any
// change, so it is never known.
func without(findings, known []report.Finding) []report.Finding {
	type signal struct{ rule, file, before, after string }
	count := map[signal]int{}
	for _, f := range known {
		if f.Before != "" || f.After != "" {
			count[signal{f.Rule, f.File, f.Before, f.After}]++
		}
	}
	return only(findings, func(f report.Finding) bool {
		key := signal{f.Rule, f.File, f.Before, f.After}
		count[key]--
		return count[key] < 0
	})
}
