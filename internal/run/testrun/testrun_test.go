package testrun

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func tree(t *testing.T, files map[string]string) string {
	t.Helper()
	content := fstest.MapFS{}
	for name, text := range files {
		content[name] = &fstest.MapFile{Data: []byte(text)}
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err := errors.Join(err, os.CopyFS(root, content)); err != nil {
		t.Fatal(err)
	}
	return root
}

func checkDetection(t *testing.T, root string, want map[string]string) {
	t.Helper()
	for changed, commands := range want {
		if got := fmt.Sprint(Detect(t.Context(), root, strings.Fields(changed))); got != "["+commands+"]" {
			t.Errorf("for %s: got %s, want [%s]", changed, got, commands)
		}
	}
}

func TestDetect(t *testing.T) {
	root := tree(t, map[string]string{
		"web/package.json":                 `{"scripts": {"test": "vitest"}}`,
		"web/ui/package.json":              `{"name": "ui"}`,
		"web/test/fixtures/app/Cargo.toml": ``,
		"bare/package.json":                `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`,
		"mixed/Cargo.toml":                 ``,
		"mixed/pyproject.toml":             ``,
		"app/Package.swift":                ``,
	})
	checkDetection(t, root, map[string]string{
		"web/a.ts web/ui/b.ts":         "`npm test` in web",
		"web/test/fixtures/app/lib.rs": "`npm test` in web",
		"bare/a.js loose.py":           "",
		"mixed/src/lib.rs":             "`cargo test` in mixed",
		"mixed/pyproject.toml":         "`pytest` in mixed",
		"mixed/data.csv":               "`cargo test` in mixed `pytest` in mixed",
		"app/Sources/A.swift":          "`swift test` in app",
	})
}

func TestDetectGo(t *testing.T) {
	if testing.Short() {
		t.Skip("runs the go command")
	}
	root := tree(t, map[string]string{
		"svc/go.mod": "module m\ngo 1.22", "svc/a/a.go": "package a", "svc/b/b.go": "package b\nimport _ \"m/a\"",
		"svc/c/c_test.go": "package c_test\nimport _ \"m/b\"", "svc/d/d.go": "package d",
	})
	checkDetection(t, root, map[string]string{
		"svc/a/a.go":             "`go test ./a ./b ./c` in svc",
		"svc/d/testdata/x/in.go": "`go test ./d` in svc",
		"svc/gone/gone.go":       "`go test ./...` in svc",
		"svc/go.mod":             "`go test ./...` in svc",
	})
}

func TestIsDocs(t *testing.T) {
	for file, want := range map[string]bool{
		"README.md": true, "LICENSE": true, "LICENSE-MIT.txt": true, "docs/flow.png": true, "a/guide.rst": true, "tests/README.md": true,
		"requirements.txt": false, "a/testdata/in.md": false, "tests/expected.md": false, "docs/docs.go": false, "Makefile": false,
	} {
		if got := IsDocs(file); got != want {
			t.Errorf("IsDocs(%s) = %v", file, got)
		}
	}
}

const token = "token-that-must-not-show"

// TestMain sets the secret before anything is masked, since the environment is read once.
func TestMain(m *testing.M) {
	_ = os.Setenv("API_TOKEN", token)
	m.Run()
}

func TestSecretsAreMaskedEvenWhereALineIsCut(t *testing.T) {
	var out output
	padding := strings.Repeat("x", maxLineSize-10)
	for _, piece := range []string{"--- FAIL: TestA/" + token[:9], token[9:] + "\n", padding + token + padding + "\n", "\x1b[31m" + token + "\x1b[0m"} {
		_, _ = out.Write([]byte(piece))
	}
	tail, names := out.finish()
	if diff := cmp.Diff([]string{"--- FAIL: TestA/***\n" + padding + "***xxxxxxx\n***", "TestA/***"}, append([]string{tail}, names...)); diff != "" {
		t.Error(diff)
	}
}

func namesIn(text string) []string {
	var out output
	for _, piece := range strings.SplitAfter(text, " ") {
		_, _ = out.Write([]byte(piece))
	}
	_, names := out.finish()
	return names
}

func TestFailureNames(t *testing.T) {
	for text, want := range map[string][]string{
		"--- FAIL: TestA (0.01s)\n    --- FAIL: TestA/1.5 (0.00s)\nFAIL\nFAIL\tm/a\t0.002s": {"TestA", "TestA/1.5", "m/a"},
		"a/a.go:3:1: undefined: x\nFAIL\tm/a [build failed]\n":                              {"undefined: x", "m/a [build failed]"},
		"FAILED tests/test_a.py::test_b[1 2] - assert 1 == 2\n1 failed in 0.03s":            {"tests/test_a.py::test_b[1 2]"},
		"test cart::adds ... FAILED\r\n":                                                    {"cart::adds"},
		"\x1b[31m  ● cart › adds\x1b[0m\n":                                                  {"cart › adds"},
		"✖ adds (1.25ms)\nnot ok 3 - removes\n":                                             {"adds", "- removes"},
	} {
		if diff := cmp.Diff(want, namesIn(text)); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}

func TestUnnamedFailuresGoByTheirText(t *testing.T) {
	first := namesIn("12:00:01 wanted 5 in /tmp/a1/x, took 3 ms")
	if again := namesIn("12:00:09 wanted 5 in /tmp/b2/x, took 14 ms"); !cmp.Equal(first, again) {
		t.Error("times and temporary names make it another failure")
	}
	if other := namesIn("12:00:01 wanted 6 in /tmp/a1/x, took 3 ms"); cmp.Equal(first, other) {
		t.Error("another message is the same failure")
	}
}
