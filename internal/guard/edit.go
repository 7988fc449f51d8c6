package guard

import (
	"context"
	"maps"
	"os"
	"slices"

	"github.com/guardian/guardian/internal/agent"
	"github.com/guardian/guardian/internal/change"
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static"
)

func (r *request) beforeEdits(ctx context.Context) agent.Verdict {
	drafts := r.drafts(ctx, r.event.Call.Edits)
	findings, w := r.judgeDrafts(drafts)
	return w.settle(ctx, findings, drafts)
}

// judgeWrite judges giving the file at path this content, as for the host's own write tool.
func (r *request) judgeWrite(ctx context.Context, path, content string) []report.Finding {
	findings, _ := r.judgeDrafts(r.drafts(ctx, []agent.Edit{agent.Write(path, content)}))
	return findings
}

// judgeDrafts also returns the workspace that answers for them: the first that objects.
func (r *request) judgeDrafts(drafts []*draft) (findings []report.Finding, answering *workspace) {
	answering = drafts[0].w
	for _, w := range r.workspaces {
		found := w.judge(slices.DeleteFunc(slices.Clone(drafts), func(d *draft) bool { return d.w != w }))
		if objects(found) && !objects(findings) {
			answering = w
		}
		findings = append(findings, found...)
	}
	return findings, answering
}

func (w *workspace) judge(drafts []*draft) []report.Finding {
	var findings []report.Finding
	before, after := map[string][]byte{}, map[string][]byte{}
	for _, d := range drafts {
		switch {
		case d.role() == unprotected:
		case d.err != nil:
			findings = append(findings, unjudged(d.path, d.err))
		default:
			before[d.path], after[d.path] = d.before, d.after
		}
	}
	return append(findings, w.compare(before, after)...)
}

// compare runs the weakening check over two versions of some files, with the rest
// of the tree as it is on disk.
func (w *workspace) compare(before, after map[string][]byte) []report.Finding {
	if len(after) == 0 {
		return nil
	}
	disk, changed := os.DirFS(w.repo.Root), slices.Sorted(maps.Keys(after))
	result, err := static.Compare(change.Overlay(disk, before), change.Overlay(disk, after),
		static.Options{Changed: changed, IsTest: w.isTest})
	if err != nil {
		return []report.Finding{unjudged(changed[0], err)}
	}
	return w.cfg.Apply(result.Findings)
}
