package mirror

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

var checkout = map[string]string{"a.txt": "a", "p/p.go": "p", "p/testdata/deep/café one.txt": "one"}

func check(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func write(root, name, content string) error {
	name = filepath.Join(root, name)
	return errors.Join(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o644))
}

func newCheckout(t *testing.T) string {
	t.Helper()
	root, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	for name, content := range checkout {
		check(t, write(root, name, content))
	}
	return root
}

func mirrorOf(t *testing.T, root string) *Mirror {
	t.Helper()
	tree, err := Scan(root)
	check(t, err)
	m, err := tree.Copy(filepath.Join(t.TempDir(), "m"))
	check(t, err)
	t.Cleanup(m.Close)
	return m
}

func expect(t *testing.T, what, root string, want map[string]string) {
	t.Helper()
	got := map[string]string{}
	check(t, fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if inside, _ := os.ReadDir(filepath.Join(root, name)); err == nil && (!entry.IsDir() || len(inside) == 0) {
			data, _ := os.ReadFile(filepath.Join(root, name))
			got[name] = string(data)
		}
		return err
	}))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func TestResetUndoesAnyDamage(t *testing.T) {
	root := newCheckout(t)
	m := mirrorOf(t, root)
	in := func(name string) string { return filepath.Join(m.Dir, name) }
	for what, damage := range map[string]func() error{
		"nothing":            func() error { return nil },
		"same size":          func() error { return write(m.Dir, "p/testdata/deep/café one.txt", "two") },
		"new files":          func() error { return write(m.Dir, "p/new/deeper/x", "") },
		"deleted file":       func() error { return os.Remove(in("a.txt")) },
		"deleted folder":     func() error { return os.RemoveAll(in("p")) },
		"deleted mirror":     func() error { return os.RemoveAll(filepath.Dir(m.Dir)) },
		"renamed folder":     func() error { return os.Rename(in("p/testdata"), in("moved")) },
		"file for a folder":  func() error { return errors.Join(os.RemoveAll(in("p")), write(m.Dir, "p", "")) },
		"folder for a file":  func() error { return errors.Join(os.Remove(in("a.txt")), write(m.Dir, "a.txt/x", "")) },
		"read-only leavings": func() error { return errors.Join(write(m.Dir, "p/ro/x", ""), os.Chmod(in("p/ro"), 0o500)) },
	} {
		// The second time shows that what was repaired is watched again.
		for range 2 {
			check(t, damage(), m.Reset(nil))
			expect(t, what, m.Dir, checkout)
		}
	}
	expect(t, "the checkout", root, checkout)
}

func TestEdits(t *testing.T) {
	m := mirrorOf(t, newCheckout(t))
	check(t, m.Reset(map[string][]byte{"a.txt": []byte("b"), "q/r/empty": {}, "p/testdata/deep/café one.txt": nil}))
	expect(t, "edited", m.Dir, map[string]string{"a.txt": "b", "q/r/empty": "", "p/p.go": "p"})

	check(t, m.Reset(map[string][]byte{"a.txt": []byte("c")}))
	want := maps.Clone(checkout)
	want["a.txt"] = "c"
	expect(t, "edited again", m.Dir, want)

	check(t, m.Reset(nil))
	expect(t, "unedited", m.Dir, checkout)
}

func TestLinksStayInTheMirror(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links")
	}
	root, elsewhere := newCheckout(t), t.TempDir()
	check(t, write(elsewhere, "x", "x"), os.Symlink(filepath.Join(root, "p"), filepath.Join(root, "inside")),
		os.Symlink(elsewhere, filepath.Join(root, "outside")), os.Chmod(filepath.Join(root, "a.txt"), 0o755))
	m := mirrorOf(t, root)
	check(t, os.Remove(filepath.Join(m.Dir, "inside/p.go")))
	for _, name := range []string{filepath.Join(root, "p/p.go"), filepath.Join(m.Dir, "outside/x")} {
		_, err := os.Stat(name)
		check(t, err)
	}
	if info, err := os.Stat(filepath.Join(m.Dir, "a.txt")); err != nil || info.Mode() != 0o755 {
		t.Errorf("a script lost its mode: %v, %v", info, err)
	}
	if _, ok := m.tree.Digest(); ok {
		t.Error("a folder elsewhere is taken to be unchanging")
	}
}

func TestOnlyBulkWithoutTestsIsLinked(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs symbolic links")
	}
	root := newCheckout(t)
	for _, name := range []string{"build/image", "p/testdata/big"} {
		check(t, write(root, name, ""), os.Truncate(filepath.Join(root, name), bulkyBytes+1))
	}
	m := mirrorOf(t, root)
	for name, linked := range map[string]bool{"build": true, "p/testdata/big": false} {
		if info, err := os.Lstat(filepath.Join(m.Dir, name)); err != nil || (info.Mode()&fs.ModeSymlink != 0) != linked {
			t.Errorf("%s is %v, %v", name, info, err)
		}
	}
	if files := m.tree.Files(); !slices.Contains(files, "build/image") || len(files) != len(checkout)+2 {
		t.Errorf("listed %q", files)
	}
}

func TestMirrorHasARepositoryOfItsOwn(t *testing.T) {
	root := newCheckout(t)
	git := func(dir string, args ...string) string {
		out, err := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=test", "-c", "user.email=test@example.com"}, args...)...).CombinedOutput()
		if err != nil {
			t.Fatalf("git %v: %v\n%s", args, err, out)
		}
		return strings.TrimSpace(string(out))
	}
	git(root, "init", "-q")
	git(root, "add", "-A")
	git(root, "commit", "-q", "--no-gpg-sign", "-m", "first")
	m, head := mirrorOf(t, root), git(root, "rev-parse", "HEAD")
	if got := git(m.Dir, "rev-parse", "HEAD") + git(m.Dir, "status", "--porcelain"); got != head {
		t.Errorf("the mirror is at %q, want a clean %s", got, head)
	}
	git(m.Dir, "commit", "-q", "--no-gpg-sign", "--allow-empty", "-m", "second")
	check(t, m.Reset(nil))
	if git(root, "rev-parse", "HEAD") != head || git(m.Dir, "rev-parse", "HEAD") != head || len(m.tree.Files()) != len(checkout) {
		t.Error("a commit in the mirror had a lasting effect, or git's files are listed")
	}
}

func TestDigest(t *testing.T) {
	root := newCheckout(t)
	digest := func() []byte {
		tree, err := Scan(root)
		check(t, err)
		sum, ok := tree.Digest()
		if !ok {
			t.Fatal("no digest")
		}
		return sum
	}
	for what, c := range map[string]struct {
		name, content string
		same          bool
	}{"saved again": {"a.txt", "a", true}, "edited": {"p/p.go", "q", false}, "added": {"p/empty", "", false}} {
		before := digest()
		check(t, write(root, c.name, c.content))
		if bytes.Equal(before, digest()) != c.same {
			t.Errorf("%s: want same to be %t", what, c.same)
		}
	}
}
