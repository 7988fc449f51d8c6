//go:build unix

package proc

import (
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime"
	"testing"
	"time"
)

const hogVariable, superviseVariable = "PROC_TEST_HOG", "PROC_TEST_SUPERVISE"

func TestMain(m *testing.M) {
	if os.Getenv(hogVariable) != "" {
		held := make([]byte, 256<<20)
		for i := range held {
			held[i] = 1
		}
		time.Sleep(time.Hour)
	}
	if script := os.Getenv(superviseVariable); script != "" {
		s, err := Supervise(".", Fence{})
		if err != nil {
			panic(err)
		}
		cmd := Command(context.Background(), "sh", "-c", script)
		cmd.Stdout = os.Stdout
		if len(os.Args) > 1 {
			panic(s.RunConfined(cmd, 0))
		}
		panic(s.Run(cmd))
	}
	os.Exit(m.Run())
}

func TestNothingOutlivesAKilledSupervisor(t *testing.T) {
	// The pause lets the supervisor list the group.
	scripts := []string{"env -i sleep 90 & sleep 0.2; echo up; wait"}
	if _, err := exec.LookPath("setsid"); err == nil && runtime.GOOS == "linux" {
		scripts = append(scripts, "setsid sh -c 'echo up; exec sleep 90' & wait")
	}
	for _, script := range scripts {
		for _, args := range [][]string{nil, {"confined"}} {
			self, selfErr := os.Executable()
			out, in, err := os.Pipe()
			supervisor := exec.Command(self, args...)
			supervisor.Dir, supervisor.Stdout, supervisor.Env = t.TempDir(), in, append(os.Environ(), superviseVariable+"="+script)
			if err := errors.Join(selfErr, err, supervisor.Start(), in.Close(), out.SetReadDeadline(time.Now().Add(time.Minute))); err != nil {
				t.Fatal(err)
			}
			_, err = out.Read(make([]byte, 3))
			if err := errors.Join(err, supervisor.Process.Kill()); err != nil || supervisor.Wait() == nil {
				t.Fatalf("%q did not run until it was killed: %v", script, err)
			}
			if _, err := io.ReadAll(out); err != nil {
				t.Errorf("%q %s left a process behind: %v", script, args, err)
			}
		}
	}
}

func TestTheReaperForgetsGroupsThatHaveEnded(t *testing.T) {
	r, err := startReaper(t.TempDir())
	bystander := Command(t.Context(), "cat")
	input, inputErr := bystander.StdinPipe()
	if err := errors.Join(err, inputErr, bystander.Start()); err != nil {
		t.Fatal(err)
	}
	r.watch(bystander.Process.Pid)() // As if it had been given the id of a group that is gone.
	r.close()
	if err := errors.Join(input.Close(), bystander.Wait()); err != nil {
		t.Error(err)
	}
}

func TestASupervisedCommandKeepsItsEnvironment(t *testing.T) {
	t.Setenv("PROC_TEST_KEPT", "yes")
	s, err := Supervise(t.TempDir(), Fence{})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if err := s.Run(Command(t.Context(), "sh", "-c", `test "$PROC_TEST_KEPT" = yes`)); err != nil {
		t.Error(err)
	}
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
