package cache

import (
	"os"
	"path/filepath"
	"testing"
	"time"
)

func TestDamageIsAMiss(t *testing.T) {
	store, key := Store{Dir: filepath.Join(t.TempDir(), "new"), Limit: 1 << 20}, []byte("k")
	if _, ok := Get[string](store, key); ok {
		t.Error("an empty store had a value")
	}
	Put(store, key, "value")
	if got, ok := Get[string](store, key); !ok || got != "value" {
		t.Errorf("got %q, %t", got, ok)
	}
	if _, ok := Get[int](store, key); ok {
		t.Error("a string was read as a number")
	}
	whole, err := os.ReadFile(store.path(key))
	if err != nil {
		t.Fatal(err)
	}
	for _, size := range []int{0, len(whole) - 1} {
		if err := os.WriteFile(store.path(key), whole[:size], 0o600); err != nil {
			t.Fatal(err)
		}
		if _, ok := Get[string](store, key); ok {
			t.Errorf("an entry cut to %d bytes was read", size)
		}
	}
	Put(store, []byte("unencodable"), func() {})
	if left, _ := os.ReadDir(store.Dir); len(left) != 1 {
		t.Errorf("a failed write left %v", left)
	}
}

func TestLeastRecentlyUsedGoes(t *testing.T) {
	store := Store{Dir: t.TempDir(), Limit: 2 * 4 << 10}
	foreign := filepath.Join(store.Dir, "notes.txt")
	if err := os.WriteFile(foreign, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	for i, key := range []string{"used", "idle"} {
		Put(store, []byte(key), i)
		if err := os.Chtimes(store.path([]byte(key)), time.Time{}, time.Unix(int64(1000+i), 0)); err != nil {
			t.Fatal(err)
		}
	}
	Get[int](store, []byte("used"))
	Put(store, []byte("new"), 2)
	for key, want := range map[string]bool{"used": true, "idle": false, "new": true} {
		if _, kept := Get[int](store, []byte(key)); kept != want {
			t.Errorf("%s: kept is %t", key, kept)
		}
	}
	if _, err := os.Stat(foreign); err != nil {
		t.Error(err)
	}
}
