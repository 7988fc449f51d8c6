package workspace

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"
)

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func folderOf(t *testing.T, files map[string]string) string {
	t.Helper()
	tree := fstest.MapFS{}
	for name, content := range files {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err, os.CopyFS(dir, tree))
	return dir
}

func exists(name ...string) bool {
	_, err := os.Stat(filepath.Join(name...))
	return err == nil
}

// start begins a run with one copy.
func start(t *testing.T, root, copiesDir string) (c *Copy, end func()) {
	t.Helper()
	w, err := Open(root, copiesDir)
	check(t, err)
	c, err = w.NewCopy(t.Context())
	check(t, err)
	check(t, c.Reset(t.Context(), nil))
	return c, func() {
		c.Close()
		if check(t, w.Close()); exists(w.Scratch) {
			t.Error("the scratch folder is left")
		}
	}
}

func TestCopiesLastAndAreNeverShared(t *testing.T) {
	root, copies := folderOf(t, map[string]string{"a": "a"}), folderOf(t, nil)
	first, endFirst := start(t, root, copies)
	second, endSecond := start(t, root, copies)
	endFirst()
	third, endThird := start(t, root, copies)
	endSecond()
	endThird()
	if first.Dir == second.Dir || first.Dir != third.Dir || !Within(copies, first.Dir) || !exists(first.Dir, "a") || filepath.Base(first.Dir) != filepath.Base(root) {
		t.Errorf("got the copies %s, %s and %s", first.Dir, second.Dir, third.Dir)
	}
	for _, unusable := range []string{"", filepath.Join(root, "a", "copies")} {
		c, end := start(t, root, unusable)
		made := exists(c.Dir, "a")
		if end(); !made || exists(c.Dir) {
			t.Errorf("with %q, the copy is not for just one run", unusable)
		}
	}
}

func TestWhatWasAbandonedIsCleared(t *testing.T) {
	root := folderOf(t, nil)
	temp := folderOf(t, map[string]string{
		scratchPrefix + "-killed/" + rootFile: root, scratchPrefix + "-killed/1/t/x": "", scratchPrefix + "-not-ours/x": "", "other/" + rootFile: root,
	})
	copies := folderOf(t, map[string]string{
		"recent/" + rootFile: root, "old/" + rootFile: root, "orphan/" + rootFile: filepath.Join(root, "gone"), "not-ours/x": "",
	})
	longAgo := time.Now().Add(-keptFor - time.Hour)
	t.Setenv("TMPDIR", temp)
	t.Setenv("TMP", temp)
	live, endLive := start(t, folderOf(t, nil), copies)
	defer endLive()
	check(t, os.Chtimes(filepath.Join(copies, "old", rootFile), longAgo, longAgo), os.Chtimes(filepath.Join(live.workspace.home, rootFile), longAgo, longAgo))
	_, end := start(t, root, copies)
	end()
	live.workspace.tidying.Wait()
	for dir, want := range map[string]bool{
		filepath.Join(temp, scratchPrefix+"-killed"): false, filepath.Join(temp, scratchPrefix+"-not-ours"): true, filepath.Join(temp, "other"): true,
		filepath.Join(copies, "recent"): true, filepath.Join(copies, "old"): false, filepath.Join(copies, "orphan"): false, filepath.Join(copies, "not-ours"): true,
		live.workspace.Scratch: true, live.Dir: true,
	} {
		if exists(dir) != want {
			t.Errorf("%s: want it kept to be %t", dir, want)
		}
	}
}

func TestBulkThatATestNeededIsThereInLaterRuns(t *testing.T) {
	root, copies := folderOf(t, map[string]string{".gitignore": "*/\n", "needed/big": "", "idle/big": ""}), folderOf(t, nil)
	check(t, exec.Command("git", "init", "-q", root).Run(), os.Truncate(filepath.Join(root, "needed", "big"), 5<<20), os.Truncate(filepath.Join(root, "idle", "big"), 5<<20))
	c, end := start(t, root, copies)
	if exists(c.Dir, "needed", "big") {
		end()
		t.Skip("this file system keeps no access time for links, so all is copied")
	}
	for _, want := range []bool{true, false} {
		again, err := c.Supply(nil)
		if check(t, err, c.Reset(t.Context(), nil)); again != want || !exists(c.Dir, "needed", "big") {
			t.Errorf("running again is %t, want %t and the file", again, want)
		}
	}
	end()
	c, end = start(t, root, copies)
	defer end()
	if postponed := c.workspace.Tree.Postponed(); !exists(c.Dir, "needed", "big") || !slices.Equal(postponed, []string{"idle"}) {
		t.Errorf("the next run postpones %q", postponed)
	}
}

func TestCachesInsideTheCheckoutAreWritableAndNotCopied(t *testing.T) {
	root := folderOf(t, map[string]string{"a": "", "ci/build/x": ""})
	t.Setenv("GOCACHE", filepath.Join(root, "ci", "build"))
	copies := filepath.Join(root, "ci", "copies")
	for range 2 {
		c, end := start(t, root, copies)
		if files := c.workspace.Tree.Files(); !slices.Equal(files, []string{"a"}) || !slices.Equal(c.workspace.fence().Except, []string{copies, os.Getenv("GOCACHE")}) {
			t.Errorf("it copies %q, with the fence %v", files, c.workspace.fence())
		}
		end()
	}
}

func TestTheFenceHoldsTheGitFolderOfALinkedWorkTree(t *testing.T) {
	dir := folderOf(t, nil)
	main, linked := filepath.Join(dir, "main"), filepath.Join(dir, "linked")
	git := func(args ...string) error {
		return exec.Command("git", append([]string{"-C", main, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...).Run()
	}
	check(t, os.Mkdir(main, 0o700), git("init", "-q"), git("commit", "--no-gpg-sign", "--allow-empty", "-m", "first"), git("worktree", "add", linked))
	for root, want := range map[string][]string{main: {main}, linked: {linked, filepath.Join(main, ".git")}} {
		if diff := cmp.Diff(want, (&Workspace{Root: root}).fence().ReadOnly); diff != "" {
			t.Error(diff)
		}
	}
}

func TestNoVariableLeadsIntoTheCheckout(t *testing.T) {
	root := folderOf(t, map[string]string{"cache/x": ""})
	t.Setenv("GIT_CEILING_DIRECTORIES", "")
	t.Setenv("GOCACHE", filepath.Join(root, "cache"))
	c, end := start(t, root, filepath.Join(root, "co$1pies"))
	defer end()
	places := strings.NewReplacer("ROOT", root, "COPY", c.Dir, "OWN", c.temp)
	for variable, want := range map[string]string{
		"A=ROOT":                       "COPY",
		"A=ROOT/a:ROOT:ROOT;ROOT":      "COPY/a:COPY:COPY;COPY",
		"A=-f=ROOT/a 'ROOT' -IROOT/a":  "-f=COPY/a 'COPY' -ICOPY/a",
		"A=file://ROOT/a.db":           "file://COPY/a.db",
		"A=ROOT-old:/mntROOT:ROOTROOT": "ROOT-old:/mntROOT:ROOTROOT",
		"A=":                           "",
		"PATH=ROOT/bin":                "ROOT/bin",
		"A=ROOT/cache/go":              "ROOT/cache/go",
		"TMPDIR=/elsewhere":            "OWN",
		"GOTMPDIR=/elsewhere":          "OWN",
		"GIT_DIR=ROOT/.git":            "unset",
		"GIT_INDEX_FILE=.git/index":    "unset",
	} {
		name, value, _ := strings.Cut(variable, "=")
		got := "unset"
		for _, set := range c.environment([]string{name + "=" + places.Replace(value)}) {
			if value, ok := strings.CutPrefix(set, name+"="); ok {
				got = value
			}
		}
		if got != places.Replace(want) {
			t.Errorf("%s became %s, want %s", variable, got, want)
		}
	}
}

func TestGitFindsNoRepositoryAboveACopy(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs sh")
	}
	root := folderOf(t, map[string]string{"p/a": ""})
	check(t, exec.Command("git", "init", "-q", root).Run())
	c, end := start(t, root, filepath.Join(root, "copies"))
	defer end()
	var out strings.Builder
	cmd := c.Command(t.Context(), "p", []string{"A=a"}, "sh", "-c", `echo "$A $PWD"; git rev-parse --show-toplevel; rm -rf ../.git; ! git rev-parse --show-toplevel`)
	cmd.Stdout = &out
	if err := c.Run(cmd, 0); err != nil || out.String() != "a "+c.Dir+"/p\n"+c.Dir+"\n" {
		t.Errorf("got %q, %v", &out, err)
	}
}
