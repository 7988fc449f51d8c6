package harden

import (
	"path/filepath"
	"testing"
)

func TestNamedFoldersNarrowTheCrossing(t *testing.T) {
	dir := t.TempDir()
	for pattern, want := range map[string]bool{"./...": true, "./crates/...": true, "crates/a": true, dir: true, "./crate": false, "example.com/m/...": false} {
		if got := (Running{Dir: dir, Packages: []string{pattern}}).takesIn(filepath.Join(dir, "crates", "a", "lib.rs")); got != want {
			t.Errorf("%s takes it in: %v, want %v", pattern, got, want)
		}
	}
}
