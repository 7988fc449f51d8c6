package golang

import (
	"context"
	"fmt"
	"os"

	"github.com/guardian/guardian/internal/run/gotool"
	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/internal/run/scope"
	"github.com/guardian/guardian/internal/run/workspace"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/golang/instrument"
)

// Tool is the go command, set up for one module.
type Tool interface {
	Settings() gotool.Settings
	Folders() gotool.Folders
	Flags() gotool.Flags
	TestEnv() []string
	// HookedStd gives the files that make package testing report on each test.
	HookedStd() (map[string][]byte, error)
	List(ctx context.Context, overlay gotool.Overlay, patterns ...string) ([]gotool.Package, error)
	Linked(ctx context.Context, overlay gotool.Overlay, pattern string) ([]gotool.Linked, error)
	Exports(ctx context.Context, importPaths []string) (map[string]string, error)
	Check(ctx context.Context, packages []gotool.Package, goVersion string, exports map[string]string) (map[string]gotool.Checked, error)
	BuildTests(ctx context.Context, build gotool.Build) (string, error)
}

// OpenTool sets the go command up in the absolute folder of a module.
type OpenTool func(ctx context.Context, dir string) (Tool, error)

// Command is the go command on PATH.
func Command(w *workspace.Workspace, flags gotool.Flags) OpenTool {
	return func(ctx context.Context, dir string) (Tool, error) {
		tool, err := gotool.Open(ctx, w, dir, flags)
		return &hookedTool{Tool: tool}, err
	}
}

type hookedTool struct {
	*gotool.Tool
	std parallel.Once[map[string][]byte]
}

func (t *hookedTool) HookedStd() (map[string][]byte, error) {
	return t.std.Get(func() (map[string][]byte, error) { return instrument.HookTesting(t.ReadStd) })
}

func (b *goBackend) tool(ctx context.Context, module scope.Module) (Tool, error) {
	return b.tools.Get(module, func() (Tool, error) { return b.open(ctx, b.absolute(module.Dir)) })
}

// runtimeVariables are read where no log shows it.
var runtimeVariables = []string{"GODEBUG", "GOMAXPROCS", "GOGC", "GOMEMLIMIT", "GORACE", "TZ"}

func (b *goBackend) Open(ctx context.Context, dir string) (backend.Settings, error) {
	tool, err := b.tool(ctx, b.pkg(dir).module)
	if err != nil {
		return backend.Settings{}, err
	}
	folders := tool.Folders()
	key := fmt.Sprint(tool.Settings(), tool.Flags(), folders.GOWORK == "")
	for _, variable := range runtimeVariables {
		key += fmt.Sprintf(" %q", os.Getenv(variable))
	}
	return backend.Settings{Key: key, Foreign: []string{folders.GOROOT, folders.GOCACHE, folders.GOMODCACHE}}, nil
}

func (b *goBackend) overlay(layers ...backend.Files) gotool.Overlay {
	overlay := gotool.Overlay{}
	for _, files := range layers {
		for name, content := range files {
			overlay[b.absolute(name)] = content
		}
	}
	return overlay
}
