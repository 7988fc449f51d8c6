package gotool

import (
	"bytes"
	"errors"
	"fmt"
	"go/token"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/guardian/guardian/internal/run/workspace"
)

func spell(f Flags) string { return fmt.Sprint(f.Build, f.Binary, f.Tags) }

func TestParseFlags(t *testing.T) {
	for args, want := range map[string]string{
		"":                                       "[] [] []",
		"-race -short=false -skip Slow":          "[-race] [-test.short=false -test.skip=Slow] []",
		"--run=A|B=C -test.timeout 5s -p 1":      "[-p=1] [-test.run=A|B=C -test.timeout=5s] []",
		"-tags a,b -tags=c -ldflags -X=a.b=c":    "[-ldflags=-X=a.b=c] [] [a b c]",
		"-v -count 3 -cover -coverprofile=c.out": "[] [] []",
		"-mod mod -mod=vendor":                   "[-mod=vendor] [] []",
		"-update -db postgres -ginkgo.v":         "[] [-update -db=postgres -ginkgo.v] []",
		"-short -args -race x":                   "[] [-test.short -race x] []",
		"-race ./...":                            `"./..." is not a flag`,
		"-run":                                   "write -run=VALUE",
		"-fuzz=.":                                "-fuzz has no place",
		"-overlay o.json":                        "-overlay has no place",
	} {
		flags, err := ParseFlags(strings.Fields(args))
		if err == nil && spell(flags) != want || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %s, %v; want %s", args, spell(flags), err, want)
		}
	}
}

func TestGOFLAGSComeFirst(t *testing.T) {
	asked := Flags{Binary: []string{"-test.skip=Own"}, Tags: []string{"a"}}
	for goflags, want := range map[string]string{
		"-cover --covermode=set -json -mod=mod -mod=vendor -tags=b,c -race": "[-mod=vendor -race] [-test.skip=Own] [b c a]",
		" -skip=Slow\t-short=false\n":                                       "[] [-test.skip=Slow -test.short=false -test.skip=Own] [a]",
		`'-ldflags=-s -w' "-tags=x y"`:                                      "[-ldflags=-s -w] [-test.skip=Own] [x y a]",
		"-u -insecure -bench=. -count=1":                                    "[] [-test.skip=Own] [a]",
	} {
		if got := spell(asked.withDefaults(goflags)); got != want {
			t.Errorf("%q: got %s, want %s", goflags, got, want)
		}
	}
}

func TestFindPlaces(t *testing.T) {
	dir := t.TempDir()
	original, backing := filepath.Join(dir, "p", "a.go"), filepath.Join(dir, "scratch", "a.go")
	output := "# example.com/p\n" + backing + ":3:7: undefined: x\n\tmore.go:1: detail\n./my dir/b_test.go:12: no good\r\nFAIL"
	got := &CompileError{findPlaces(output, dir, map[string]string{original: backing})}
	want := original + ":3: undefined: x\n" + filepath.Join(dir, "my dir", "b_test.go") + ":12: no good"
	if diff := cmp.Diff(want, got.Error()); diff != "" {
		t.Error(diff)
	}
}

func checkout(t *testing.T, files map[string]string) string {
	t.Helper()
	tree := fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	root, err := filepath.EvalSymlinks(t.TempDir())
	if err := errors.Join(err, os.CopyFS(root, tree)); err != nil {
		t.Fatal(err)
	}
	return root
}

func TestWorkspaces(t *testing.T) {
	root := checkout(t, map[string]string{"near.work": "use ./near\n", "both.work": "use ./near\nuse ./far\n", "bad.work": "use ("})
	for work, want := range map[string]string{"": "", "off": "", "near.work": "near", "both.work": "near far", "bad.work": "near far"} {
		if strings.HasSuffix(work, ".work") {
			work = filepath.Join(root, work)
		}
		listed := slices.DeleteFunc([]string{"near", "far"}, func(module string) bool {
			tool := &Tool{workspace: &workspace.Workspace{Scratch: t.TempDir()}, dir: filepath.Join(root, module), folders: Folders{GOWORK: work}}
			if err := tool.placeGoWork(); err != nil {
				t.Error(err)
			}
			return tool.folders.GOWORK == ""
		})
		if strings.Join(listed, " ") != want {
			t.Errorf("%s lists %q, want %q", work, listed, want)
		}
	}
}

// open gives the go command for a module that takes another from beside it.
func open(t *testing.T) (*Tool, string) {
	t.Helper()
	root := checkout(t, map[string]string{
		"m/go.mod":    "module m\ngo 1.21\nrequire far v0.0.0\nreplace far => ../far\n",
		"m/m.go":      "package m\nimport \"far\"\nvar V = far.F()\n",
		"m/m_test.go": "package m\n",
		"m/tagged.go": "//go:build extra\n\npackage m\n",
		"far/go.mod":  "module far\ngo 1.21\n",
		"far/far.go":  "package far\nfunc F() map[string]int8 { return nil }\n",
	})
	t.Setenv("GOFLAGS", "-tags=extra -mod=mod")
	return openModule(t, root), root
}

func openModule(t *testing.T, root string) *Tool {
	t.Helper()
	w, err := workspace.Open(root, "")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = w.Close() })
	tool, err := Open(t.Context(), w, filepath.Join(root, "m"), Flags{})
	if err != nil {
		t.Fatal(err)
	}
	return tool
}

func TestTypesComeFromSourceWhereExportDataIsUnreadable(t *testing.T) {
	tool, _ := open(t)
	listed, err := tool.List(t.Context(), nil, ".")
	if err != nil || len(listed) != 1 || !slices.Equal(listed[0].GoFiles, []string{"m.go", "tagged.go"}) {
		t.Fatalf("listed %+v, %v", listed, err)
	}
	exports, err := tool.Exports(t.Context(), listed[0].Imports)
	archive, readErr := os.ReadFile(exports["far"])
	if err := errors.Join(err, readErr); err != nil {
		t.Fatal(err)
	}
	// The version of the format follows this mark.
	const mark = "\n$$B\nu"
	newer := slices.Clone(archive)
	newer[bytes.Index(archive, []byte(mark))+len(mark)] = 99
	for name, data := range map[string][]byte{"readable": archive, "newer": newer, "foreign": []byte("no archive")} {
		exports["far"] = filepath.Join(checkout(t, map[string]string{"far.a": string(data)}), "far.a")
		if _, err := readExports(token.NewFileSet(), []string{"far"}, exports); (err == nil) != (name == "readable") {
			t.Errorf("%s: reading it gives %v", name, err)
		}
		all, err := tool.Check(t.Context(), listed, "go1.21", exports)
		if checked := all[listed[0].ImportPath]; err != nil || checked.Problem != nil || checked.Types.Scope().Lookup("V").Type().String() != "map[string]int8" {
			t.Errorf("%s: got %v, %v", name, checked.Problem, err)
		}
	}
}

func TestLinkedHoldsReplacedModulesAndNoStandardPackage(t *testing.T) {
	tool, root := open(t)
	linked, err := tool.Linked(t.Context(), nil, ".")
	var dirs []string
	for _, pkg := range linked {
		dirs = append(dirs, pkg.Dir)
	}
	want := []string{filepath.Join(root, "far"), filepath.Join(root, "m")}
	if slices.Sort(dirs); err != nil || !slices.Equal(slices.Compact(dirs), want) {
		t.Errorf("got %q, %v", dirs, err)
	}
}
