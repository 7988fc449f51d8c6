package git

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// newRepo stages the files, and returns a function that runs git there.
func newRepo(t *testing.T, files map[string]string) (Repo, func(args ...string)) {
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	repo := Repo{Root: t.TempDir()}
	run := func(args ...string) {
		t.Helper()
		if _, err := repo.Run(t.Context(), args...); err != nil {
			t.Fatal(err)
		}
	}
	for name, content := range files {
		if err := os.WriteFile(filepath.Join(repo.Root, name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	run("init", "-q")
	run("add", "-A")
	return repo, run
}

func TestSpecial(t *testing.T) {
	repo, run := newRepo(t, map[string]string{"plain": "", "left out é": "", "assumed": "", "both": ""})
	run("update-index", "--skip-worktree", "left out é", "both")
	run("update-index", "--assume-unchanged", "assumed", "both")
	run("update-index", "--add", "--cacheinfo", SubmoduleMode+","+strings.Repeat("1", 40)+",lib")
	got, err := repo.Special(t.Context())
	want := Special{Submodules: []string{"lib"}, SkipWorktree: []string{"both", "left out é"}, AssumeUnchanged: []string{"assumed"}}
	if diff := cmp.Diff(want, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
}

func TestFiltersAndSmudge(t *testing.T) {
	repo, run := newRepo(t, map[string]string{".gitattributes": "*.txt filter=upper\noff.txt -filter\n", "a é.txt": "a\n"})
	got, err := repo.Filters(t.Context(), []string{"a é.txt", "gone.txt", "off.txt", "b.md"})
	if diff := cmp.Diff(map[string]string{"a é.txt": "upper", "gone.txt": "upper"}, got); err != nil || diff != "" {
		t.Errorf("%v (-want +got):\n%s", err, diff)
	}
	if content, err := repo.Smudge(t.Context(), ":0", "a é.txt", "upper"); err == nil {
		t.Errorf("a filter that is not set up gives %q", content)
	}
	run("config", "filter.upper.smudge", "tr a-z A-Z")
	if content, err := repo.Smudge(t.Context(), ":0", "a é.txt", "upper"); err != nil || string(content) != "A\n" {
		t.Errorf("got %q, %v", content, err)
	}
}
