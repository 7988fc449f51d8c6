package proc

import (
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
	"testing/fstest"
)

// fenced makes a folder that holds a read-only checkout, with a cache inside it and a copy beside it.
func fenced(t *testing.T) (dir string, fence Fence) {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	files := fstest.MapFS{"checkout/p/file": {Data: []byte("kept")}, "checkout/cache/file": {}, "copy/file": {}, "loose": {}}
	if err := errors.Join(err, os.CopyFS(dir, files), os.Symlink("../checkout/p", filepath.Join(dir, "copy", "link")), os.Symlink("checkout", filepath.Join(dir, "alias"))); err != nil {
		t.Fatal(err)
	}
	return dir, Fence{ReadOnly: []string{filepath.Join(dir, "checkout")}, Except: []string{filepath.Join(dir, "checkout", "cache")}}
}

// onItsOwnThread runs code on a thread that ends with it.
func onItsOwnThread(code func() error) error {
	done := make(chan error)
	go func() {
		runtime.LockOSThread()
		done <- code()
	}()
	return <-done
}

var ways = map[string]func(Fence) error{"mounts": Fence.mountReadOnly, "landlock": Fence.landlock}

func TestEachWayKeepsWritesOutOfTheFence(t *testing.T) {
	for way, enter := range ways {
		t.Run(way, func(t *testing.T) {
			dir, fence := fenced(t)
			in := func(name string) string { return filepath.Join(dir, name) }
			write := func(name string) error { return os.WriteFile(in(name), nil, 0o600) }
			var refused, allowed map[string]error
			if err := onItsOwnThread(func() error {
				if err := enter(fence); err != nil {
					return err
				}
				refused = map[string]error{
					"write": write("checkout/p/file"), "create": write("checkout/new"), "truncate": os.Truncate(in("checkout/p/file"), 0),
					"write through a link": write("copy/link/file"), "write through an alias": write("alias/p/file"),
					"make a folder": os.Mkdir(in("checkout/p/dir"), 0o700), "link out": os.Link(in("checkout/p/file"), in("copy/hard")),
					"move out": os.Rename(in("checkout/p/file"), in("copy/moved")), "move all": os.Rename(in("checkout"), in("copy/all")),
					"remove": os.RemoveAll(in("checkout/p")),
				}
				_, readErr := os.ReadFile(in("checkout/p/file"))
				allowed = map[string]error{
					"read": readErr, "write the cache": write("checkout/cache/new"), "write beside": write("loose"),
					"move in the copy":  errors.Join(os.Mkdir(in("copy/dir"), 0o700), os.Rename(in("copy/file"), in("copy/dir/file"))),
					"write to a device": os.WriteFile(os.DevNull, []byte("x"), 0),
				}
				return nil
			}); err != nil {
				t.Skipf("this system does not offer it: %v", err)
			}
			for what, err := range refused {
				if err == nil {
					t.Errorf("it could %s", what)
				}
			}
			for what, err := range allowed {
				if err != nil {
					t.Errorf("it could not %s: %v", what, err)
				}
			}
			if data, err := os.ReadFile(in("checkout/p/file")); string(data) != "kept" || write("checkout/new") != nil {
				t.Errorf("the file holds %q, %v, or the fence holds other threads too", data, err)
			}
		})
	}
}

func TestOnlyConfinedCommandsAreFenced(t *testing.T) {
	dir, fence := fenced(t)
	if onItsOwnThread(fence.mountReadOnly) != nil && onItsOwnThread(fence.landlock) != nil {
		t.Skip("this system offers no fence")
	}
	s, err := Supervise(t.TempDir(), fence)
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	var workers sync.WaitGroup
	for range 4 {
		workers.Go(func() {
			for range 3 {
				cmd := Command(t.Context(), "sh", "-c", "touch ../../copy/file && ! rm file")
				cmd.Dir = filepath.Join(dir, "checkout", "p")
				if err := s.RunConfined(cmd, 0); err != nil {
					t.Errorf("confined: %v", err)
				}
				if err := s.Run(Command(t.Context(), "touch", filepath.Join(dir, "checkout", "new"))); err != nil {
					t.Errorf("trusted: %v", err)
				}
			}
		})
	}
	workers.Wait()
}
