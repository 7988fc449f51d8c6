package node

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/guardian/guardian/internal/run/proc"
	"github.com/guardian/guardian/internal/run/workspace"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/script/runner"
)

// oldestNode is the first major version that can list what keeps a process alive.
const oldestNode = 18

// project is a folder with its runner.
type project struct {
	runner.Project
	invocation
	// folder is where the runner is installed, and node the program that runs it.
	folder, version, node string

	// switchesMutants is set once a job has had one on.
	switchesMutants atomic.Bool
	// needsTypes is set if ts-jest cannot take each file by itself. typesTried holds the test files that do not tell so.
	needsTypes atomic.Bool
	typesTried sync.Map

	mu sync.Mutex
	// slowestLoad is the longest that a process has taken to transpile and load a test file that was new to it.
	slowestLoad time.Duration
}

func (p *project) Command() string { return p.tool.command }

// settingsFile matches the files that the runners and their transpilers are set up by, or that say what is installed.
var settingsFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(package(-lock)?\.json|(yarn|bun)\.lock|pnpm-(lock|workspace)\.yaml|[tj]sconfig.*\.json|` +
		`\.(babelrc|swcrc|browserslistrc|env).*|(jest|vitest|vite|babel)\..*)$`)
})

// installRecords are written by npm, pnpm and Yarn with each install.
var installRecords = []string{"node_modules/.package-lock.json", "node_modules/.pnpm/lock.yaml", "node_modules/.yarn-integrity", "node_modules/.yarn-state.yml"}

func (p *project) Open(ctx context.Context, w *workspace.Workspace) (backend.Settings, error) {
	nodeVersion, err := p.findNode(ctx, w)
	if err != nil {
		return backend.Settings{}, err
	}
	key := sha256.New()
	_, _ = fmt.Fprintf(key, "%q", slices.Concat([]string{nodeVersion, p.tool.name, p.version}, p.env, p.nodeArgs, p.args))
	// Node reads these by itself.
	for _, name := range []string{"NODE_OPTIONS", "NODE_ENV", "BABEL_ENV", "TZ", "LANG", "LC_ALL"} {
		_, _ = fmt.Fprintf(key, "%q", os.Getenv(name))
	}
	for _, dir := range upwards(p.Dir) {
		names := slices.Clone(installRecords)
		entries, _ := fs.ReadDir(p.Tree, dir)
		for _, entry := range entries {
			if settingsFile().MatchString(entry.Name()) {
				names = append(names, entry.Name())
			}
		}
		for _, name := range names {
			content, _ := os.ReadFile(filepath.Join(p.Root, filepath.FromSlash(path.Join(dir, name))))
			_, _ = fmt.Fprintf(key, "%s %x", path.Join(dir, name), sha256.Sum256(content))
			if strings.HasPrefix(name, "tsconfig") && bytes.Contains(content, []byte("emitDecoratorMetadata")) {
				p.needsTypes.Store(true) // The code would differ without failing.
			}
		}
	}
	return backend.Settings{Key: fmt.Sprintf("%x", key.Sum(nil))}, nil
}

func (p *project) findNode(ctx context.Context, w *workspace.Workspace) (version string, err error) {
	name := cmp.Or(p.Interpreter, "node")
	if strings.ContainsAny(name, `/\`) && !filepath.IsAbs(name) {
		name = filepath.Join(p.Root, name)
	}
	var out bytes.Buffer
	if p.node, err = exec.LookPath(name); err == nil {
		// A version manager's stand-in chooses by the folder, and so is asked in the checkout.
		cmd := proc.Command(ctx, p.node, "--print", "[process.versions.node, process.execPath].join(' ')")
		cmd.Dir, cmd.Stdout = filepath.Join(p.Root, filepath.FromSlash(p.Dir)), &out
		err = w.Run(cmd)
	}
	version, p.node, _ = strings.Cut(strings.TrimSpace(out.String()), " ")
	switch remedy := fmt.Sprintf("Put Node %d or later on PATH.", oldestNode); {
	case ctx.Err() != nil:
		return "", ctx.Err()
	case err != nil:
		return "", &runner.Missing{Why: cmp.Or(p.Interpreter, "node") + " cannot be run", Remedy: remedy}
	case majorMinor(version)[0] < oldestNode:
		return "", &runner.Missing{Why: "Node " + version + " is too old", Remedy: remedy}
	}
	return version, nil
}

// loadTime takes note of one, and returns the slowest so far.
func (p *project) loadTime(seen time.Duration) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.slowestLoad = max(p.slowestLoad, seen)
	return p.slowestLoad
}
