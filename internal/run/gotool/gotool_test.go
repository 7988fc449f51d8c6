package gotool

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

// The tests of mutate and fuzzcheck run this package against the real go command.

func TestUsableFlags(t *testing.T) {
	kept, tags := usableFlags("-cover --covermode=set -json -mod=mod -mod=vendor -tags=b,c -race", []string{"a"})
	if got := strings.Join(append(kept, tags...), " "); got != "-mod=vendor -race a b c" {
		t.Errorf("got %s", got)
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

func TestWorkspacesAndReplacements(t *testing.T) {
	root, tree := t.TempDir(), fstest.MapFS{}
	for name, content := range map[string]string{
		"near/go.mod": "module near\nreplace a => ../far\nreplace b => example.com/b v1.0.0\n", "far/go.mod": "module far\nreplace a => ../../a\n",
		"near.work": "use ./near\n", "both.work": "use ./near\nuse ./far\n", "replacing.work": "use ./near\nreplace a => ../a\n", "bad.work": "use (",
	} {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	if err := os.CopyFS(root, tree); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		work, module   string
		listed, within bool
	}{
		{"", "near", false, true},
		{"", "far", false, false},
		{"near.work", "near", true, true},
		{"near.work", "far", false, true},
		{"both.work", "near", true, false},
		{"replacing.work", "near", true, false},
		{"bad.work", "near", true, false},
	} {
		var settings Settings
		if c.work != "" {
			settings.GOWORK = filepath.Join(root, c.work)
		}
		dir := filepath.Join(root, c.module)
		if listed, within := inWorkspace(settings.GOWORK, dir), settings.BuildsWithin(root, dir); listed != c.listed || within != c.within {
			t.Errorf("%+v: listed is %t, within is %t", c, listed, within)
		}
	}
}
