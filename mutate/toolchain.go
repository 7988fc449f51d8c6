package mutate

import (
	"context"

	"github.com/guardian/guardian/internal/run/gotool"
	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/internal/run/workspace"
	"github.com/guardian/guardian/mutate/internal/instrument"
)

// toolchain is the go command, set up for one module.
type toolchain interface {
	Settings() gotool.Settings
	Folders() gotool.Folders
	Flags() gotool.Flags
	TestEnv() []string
	// HookedStd gives the files that make package testing report on each test.
	HookedStd() (map[string][]byte, error)
	List(ctx context.Context, overlay gotool.Overlay, patterns ...string) ([]gotool.Package, error)
	Linked(ctx context.Context, overlay gotool.Overlay, pattern string) ([]gotool.Linked, error)
	Exports(ctx context.Context, importPaths []string) (map[string]string, error)
	Check(ctx context.Context, pkg gotool.Package, goVersion string, exports map[string]string) (gotool.Checked, error)
	BuildTests(ctx context.Context, build gotool.Build) (string, error)
}

type hookedTool struct {
	*gotool.Tool
	std parallel.Once[map[string][]byte]
}

func openToolchain(ctx context.Context, w *workspace.Workspace, dir string, flags gotool.Flags) (toolchain, error) {
	tool, err := gotool.Open(ctx, w, dir, flags)
	return &hookedTool{Tool: tool}, err
}

func (t *hookedTool) HookedStd() (map[string][]byte, error) {
	return t.std.Get(func() (map[string][]byte, error) { return instrument.HookTesting(t.ReadStd) })
}
