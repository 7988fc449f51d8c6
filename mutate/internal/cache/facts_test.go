package cache

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"time"
)

type checkout string

func (c checkout) Source(name string) string { return filepath.Join(string(c), name) }

func (c checkout) Files() (names []string) {
	entries, _ := os.ReadDir(c.Source("p"))
	for _, entry := range entries {
		names = append(names, "p/"+entry.Name())
	}
	return names
}

func newCheckout(t *testing.T) checkout {
	root := t.TempDir()
	if err := os.CopyFS(root, fstest.MapFS{"p/a": {Data: []byte("a")}}); err != nil {
		t.Fatal(err)
	}
	return checkout(root)
}

func TestWhatEachFactNotices(t *testing.T) {
	facts := map[string]Fact{
		"content": {Content, "p/a"}, "presence": {Presence, "p/a"}, "folder": {Content, "p"}, "absent": {Presence, "p/b"},
		"variable": {Variable, "DATA_DIR"}, "environment": {Kind: Environment}, "listing": {Kind: Listing}, "checkout": {Kind: Checkout},
	}
	for _, c := range []struct{ file, content, variable, want string }{
		{file: "p/a", content: "a"},
		{file: "p/a", content: "b", want: "checkout content"},
		{file: "p/a", content: "longer", want: "checkout content presence"},
		{file: "p/b", want: "absent checkout folder listing"},
		{variable: "GITHUB_RUN_ID"},
		{variable: "DATA_DIR", want: "environment variable"},
		{variable: "ANY_OTHER", want: "environment"},
	} {
		t.Run(c.file+c.variable, func(t *testing.T) {
			// The second look is at another checkout, as in a later run of CI.
			observe := func(change func(checkout)) map[string]Digest {
				files, digests := newCheckout(t), map[string]Digest{}
				t.Setenv("DATA_DIR", files.Source("p"))
				change(files)
				for name, fact := range facts {
					digests[name] = NewObserver(string(files), files, time.Now()).Observe(fact)
				}
				return digests
			}
			before, after := observe(func(checkout) {}), observe(func(files checkout) {
				if c.variable != "" {
					t.Setenv(c.variable, "changed")
				} else if err := os.WriteFile(files.Source(c.file), []byte(c.content), 0o600); err != nil {
					t.Fatal(err)
				}
			})
			var changed []string
			for name := range facts {
				if before[name] != after[name] {
					changed = append(changed, name)
				}
			}
			if slices.Sort(changed); strings.Join(changed, " ") != c.want {
				t.Errorf("got %q, want %q", changed, c.want)
			}
		})
	}
}

func TestAFileThatIsSavedDuringARunDisturbsIt(t *testing.T) {
	for saved, want := range map[time.Duration]bool{-time.Hour: false, -time.Second: true, time.Hour: false} {
		files := newCheckout(t)
		o := NewObserver(string(files), files, time.Now().Add(-time.Minute))
		first := o.Observe(Fact{Content, "p/a"})
		if err := errors.Join(os.WriteFile(files.Source("p/a"), nil, 0o600), os.Chtimes(files.Source("p/a"), time.Time{}, time.Now().Add(saved))); err != nil {
			t.Fatal(err)
		}
		if o.Disturbed() != want || o.Observe(Fact{Content, "p/a"}) != first {
			t.Errorf("saved at %v: want disturbed to be %t, and one look only", saved, want)
		}
	}
}

func TestSumKeepsValuesApart(t *testing.T) {
	if Sum("a", "b") == Sum("ab") || Sum("1 a") == Sum("", "a") || Sum("a") != Sum([]byte("a")) {
		t.Error("a digest goes by something other than its values")
	}
}
