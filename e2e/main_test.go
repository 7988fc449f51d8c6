// Package e2e drives the real agent clients against a scripted API on loopback. Each gets an empty
// environment, a fresh home and a dummy key.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

const skipNotice = "skipped the end-to-end tests: they need Node, and GUARDIAN_CLIENTS set to the folder in which .ci/install put the agent clients"

// What TestMain finds and builds.
var nodeModules, checkout, binDir, buildCache string

func TestMain(m *testing.M) {
	if err := runAll(m); err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func runAll(m *testing.M) (err error) {
	clients := os.Getenv("GUARDIAN_CLIENTS")
	if clients == "" {
		// The second line is all that `go test ./...` repeats of a package that passes.
		fmt.Printf("%s\ntesting: warning: no tests to run\n", skipNotice)
		m.Run()
		return nil
	}
	nodeModules = filepath.Join(clients, "node_modules")
	if checkout, err = filepath.Abs(".."); err != nil {
		return err
	}
	if binDir, err = os.MkdirTemp("", "guardian-e2e-"); err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(binDir) }()
	if out, err := exec.Command("go", "build", "-o", binDir, "../cmd/guardian").CombinedOutput(); err != nil {
		return fmt.Errorf("build guardian: %w\n%s", err, out)
	}
	cache, err := exec.Command("go", "env", "GOCACHE").Output()
	if err != nil {
		return err
	}
	buildCache = strings.TrimSpace(string(cache))
	m.Run()
	return nil
}

func needClients(t *testing.T) {
	t.Helper()
	if nodeModules == "" {
		t.Skip(skipNotice)
	}
	t.Parallel()
}
