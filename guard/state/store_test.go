package state

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func newStore(t *testing.T) Store { return Open("", t.TempDir()) }

func update(t *testing.T, store Store, change func(*Tx)) {
	t.Helper()
	if err := store.Update(t.Context(), func(tx *Tx) error { change(tx); return nil }); err != nil {
		t.Error(err)
	}
}

func read(t *testing.T, store Store) *State {
	t.Helper()
	state, err := store.Read()
	if err != nil {
		t.Fatal(err)
	}
	return &state
}

func TestConcurrentUpdatesAreAllKept(t *testing.T) {
	store := newStore(t)
	var group sync.WaitGroup
	for i := range 50 {
		group.Go(func() {
			update(t, store, func(tx *Tx) {
				tx.Approve(fmt.Sprint(i), nil)
				tx.Log(Entry{Outcome: Refused})
			})
		})
	}
	group.Wait()
	entries, err := store.Entries()
	if approvals := read(t, store).Approvals; len(approvals) != 50 || len(entries) != 50 || err != nil {
		t.Errorf("kept %d approvals and %d entries (%v), want 50 of each", len(approvals), len(entries), err)
	}
}

// TestKillDuringWrite kills a copy of itself that does nothing but commit.
func TestKillDuringWrite(t *testing.T) {
	const size = 256 << 10
	if dir := os.Getenv("WRITE_FOREVER_IN"); dir != "" {
		for i := 0; ; i++ {
			update(t, Store{dir}, func(tx *Tx) {
				content := fmt.Appendf(nil, "%*d", size, i)
				tx.Refusal = &Refusal{Tool: string(content), Files: []FileChange{{Path: "a", After: tx.Keep(content)}}}
			})
			fmt.Print(".")
		}
	}
	store := newStore(t)
	for round := range 12 {
		writer := exec.Command(os.Args[0], "-test.run=^TestKillDuringWrite$")
		writer.Env = append(os.Environ(), "WRITE_FOREVER_IN="+store.dir)
		progress, err := writer.StdoutPipe()
		if err := errors.Join(err, writer.Start()); err != nil {
			t.Fatal(err)
		}
		_, err = progress.Read(make([]byte, 1))
		time.Sleep(time.Duration(round) * 400 * time.Microsecond)
		if err := errors.Join(err, writer.Process.Kill()); err != nil || writer.Wait() == nil {
			t.Fatalf("the writer was not killed: %v", err)
		}
		files, err := store.RefusedEdit()
		if err != nil || len(files["a"]) != size || string(files["a"]) != read(t, store).Refusal.Tool {
			t.Fatalf("round %d: the state is torn: %d bytes, %v", round, len(files["a"]), err)
		}
	}
}

func TestRefusedEdit(t *testing.T) {
	store := newStore(t)
	if _, err := store.RefusedEdit(); !errors.Is(err, ErrNoRefusedEdit) {
		t.Errorf("with no refusal: %v", err)
	}
	want := map[string][]byte{"edited": []byte("x"), "emptied": {}, "deleted": nil}
	update(t, store, func(tx *Tx) {
		tx.Refusal = &Refusal{}
		for path, content := range want {
			tx.Refusal.Files = append(tx.Refusal.Files, FileChange{Path: path, After: tx.Keep(content)})
		}
	})
	got, err := store.RefusedEdit()
	if diff := cmp.Diff(want, got); diff != "" || err != nil {
		t.Errorf("error %v, (-want +got):\n%s", err, diff)
	}
	update(t, store, func(tx *Tx) { tx.Refusal = nil })
	if left, _ := os.ReadDir(filepath.Join(store.dir, blobDir)); len(left) != 0 {
		t.Errorf("%d blobs outlived their refusal", len(left))
	}
}

func TestAllowedGoesByPathAndText(t *testing.T) {
	var state State
	state.Approve("a", []byte("x\n"))
	state.Approve("gone", nil)
	for _, tt := range []struct {
		path    string
		content []byte
		want    bool
	}{
		{"a", []byte("x\n"), true},
		{"a", []byte("\uFEFFx\r\n"), true},
		{"a", []byte("y\n"), false},
		{"a", nil, false},
		{"b", []byte("x\n"), false},
		{"gone", nil, true},
		{"gone", []byte{}, false},
	} {
		if got := state.Allowed(tt.path, tt.content); got != tt.want {
			t.Errorf("Allowed(%q, %q) = %v", tt.path, tt.content, got)
		}
	}
}

func TestDamagedAndNewerState(t *testing.T) {
	store := newStore(t)
	write := func(text string) {
		if err := writeFile(filepath.Join(store.dir, stateFile), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	write(`{"version":1,"approvals":[{"path":"a"}],"refusal":7}`)
	if diff := cmp.Diff(&State{Version: version}, read(t, store)); diff != "" {
		t.Errorf("a damaged state is not empty:\n%s", diff)
	}
	write(`{"version":2,"refusal":7}`)
	if _, err := store.Begin(t.Context()); err == nil || !strings.Contains(err.Error(), "newer guardian") {
		t.Errorf("Begin on a newer state: %v", err)
	}
}

func TestBeginGivesUpWithItsContext(t *testing.T) {
	store := newStore(t)
	update(t, store, func(*Tx) {
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
		defer cancel()
		if _, err := store.Begin(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("Begin under another's lock: %v", err)
		}
	})
}

func TestSizeIsBounded(t *testing.T) {
	store := newStore(t)
	for i := range 2 * maxLog / (32 << 10) {
		update(t, store, func(tx *Tx) { tx.Log(Entry{File: fmt.Sprint(i), Summary: strings.Repeat("x", 32<<10)}) })
	}
	entries, err := store.Entries()
	if err != nil || len(entries) < 8 || len(entries) > 17 || entries[len(entries)-1].File != "31" {
		t.Errorf("the log has %d entries, %v; want the newest 8 to 17", len(entries), err)
	}
	update(t, store, func(tx *Tx) {
		for i := range maxApprovals + 1 {
			tx.Approve(fmt.Sprint(i), nil)
		}
	})
	if state := read(t, store); state.Allowed("0", nil) || !state.Allowed("1", nil) {
		t.Error("pruning did not drop exactly the oldest approval")
	}
}

func TestBlobOfIsGitsName(t *testing.T) {
	if got := BlobOf([]byte{}); got != "e69de29bb2d1d6434b8b29ae775ad8c2e48c5391" {
		t.Errorf("the empty blob is %s", got)
	}
}

// TestFormat1 holds the names of the stored fields, which released versions read and write.
func TestFormat1(t *testing.T) {
	stored, err := os.ReadFile("testdata/format1.json")
	var (
		state State
		want  bytes.Buffer
	)
	if err := errors.Join(err, json.Unmarshal(stored, &state), json.Compact(&want, stored)); err != nil {
		t.Fatal(err)
	}
	if got, err := json.Marshal(state); err != nil || string(got) != want.String() {
		t.Errorf("got %s, %v\nwant %s", got, err, &want)
	}
}
