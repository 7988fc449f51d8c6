package golang

import (
	"bytes"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/run/scope"
	"github.com/guardian/guardian/mutate/internal/backend"
)

// Linked gives the answer for today's tests also for other versions that link no more than they do.
func (b *goBackend) Linked(ctx context.Context, dir string, edits backend.Files) (backend.Linked, error) {
	p := b.pkg(dir)
	isKnown := slices.Concat(p.listed.Imports, p.listed.TestImports, p.listed.XTestImports)
	isNew := func(importPath string) bool { return !slices.Contains(isKnown, importPath) }
	for name, content := range edits {
		if !scope.IsTest(name) || bytes.Contains(content, []byte("//go:embed")) || slices.ContainsFunc(importPaths(readHeader(content)), isNew) {
			return p.listLinked(ctx, edits)
		}
	}
	p.linked.Lock()
	defer p.linked.Unlock()
	if p.linked.Files != nil {
		return p.linked.Linked, nil
	}
	linked, err := p.listLinked(ctx, b.Edits)
	if err == nil {
		p.linked.Linked = linked
	}
	return linked, err
}

func (p *pkg) listLinked(ctx context.Context, edits backend.Files) (found backend.Linked, err error) {
	tool, err := p.tool(ctx, p.module)
	if err != nil {
		return found, err
	}
	linked, err := tool.Linked(ctx, p.overlay(edits), p.pattern())
	if work := tool.Folders().GOWORK; work != "" {
		found.Files = append(found.Files, work)
	}
	for _, l := range linked {
		for _, name := range l.Files() {
			// The only file with an absolute path is the main function that the go command writes.
			if !scope.IsTest(name) && !filepath.IsAbs(name) {
				found.Files = append(found.Files, filepath.Join(l.Dir, name))
			}
		}
		for _, name := range l.EmbedFiles {
			found.Folders = append(found.Folders, filepath.Dir(filepath.Join(l.Dir, name)))
		}
		// New Go files of the checkout are seen without that.
		if !filepath.IsLocal(p.relative(l.Dir)) {
			found.Folders = append(found.Folders, l.Dir)
		}
		if l.Module.GoMod != "" {
			found.Files = append(found.Files, l.Module.GoMod, strings.TrimSuffix(l.Module.GoMod, ".mod")+".sum")
		}
	}
	return found, p.asBuildError(err)
}
