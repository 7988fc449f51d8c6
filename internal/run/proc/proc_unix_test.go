//go:build unix

package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"testing"
	"time"
)

const hogVariable = "PROC_TEST_HOG"

func TestMain(m *testing.M) {
	if os.Getenv(hogVariable) != "" {
		held := make([]byte, 256<<20)
		for i := range held {
			held[i] = 1
		}
		time.Sleep(time.Hour)
	}
	os.Exit(m.Run())
}

func TestNoGrandchildOutlivesTheRun(t *testing.T) {
	for script, cancelled := range map[string]bool{"sleep 3600 & echo up": false, "sleep 3600 & echo up; wait": true} {
		out, in, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		cmd := Command(ctx, "sh", "-c", script)
		cmd.Stdout = in
		go func() {
			if _, err := out.Read(make([]byte, 3)); err == nil && cancelled {
				cancel()
			}
		}()
		if err := Run(cmd, 0); (err != nil) != cancelled {
			t.Errorf("%q: %v", script, err)
		}
		cancel()
		// The pipe ends only once the grandchild, which holds it too, is gone.
		if err := errors.Join(in.Close(), out.SetReadDeadline(time.Now().Add(time.Minute))); err != nil {
			t.Fatal(err)
		}
		if _, err := io.ReadAll(out); err != nil {
			t.Errorf("%q left a process behind: %v", script, err)
		}
	}
}

func TestMemoryCap(t *testing.T) {
	cmd := Command(t.Context(), os.Args[0])
	cmd.Env = append(os.Environ(), hogVariable+"=1")
	if err := Run(cmd, 64<<20); !errors.Is(err, ErrMemory) {
		t.Errorf("got %v, want ErrMemory", err)
	}
	if err := Run(Command(t.Context(), "sleep", "0.1"), 64<<20); err != nil {
		t.Errorf("a small process: %v", err)
	}
}
