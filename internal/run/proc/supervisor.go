package proc

import (
	"os/exec"
	"runtime"
)

// Supervisor runs commands that must end even if this process is killed, and keeps those that are
// not trusted from writing where they should not.
type Supervisor struct {
	reaper  *reaper
	fence   Fence
	starts  chan func()
	closing chan struct{}
}

// Fence names folders that confined commands may not write to, and folders within those that they
// may. Its paths are absolute and hold no symbolic link. Only Linux enforces it.
type Fence struct {
	ReadOnly, Except []string
}

// Supervise returns a supervisor that keeps its files in dir. Close it after use.
func Supervise(dir string, fence Fence) (*Supervisor, error) {
	reaper, err := startReaper(dir)
	return &Supervisor{reaper: reaper, fence: fence, starts: make(chan func()), closing: make(chan struct{})}, err
}

// Close ends whatever the commands left running.
func (s *Supervisor) Close() {
	close(s.closing)
	s.reaper.close()
}

// Run is the package's Run, under supervision.
func (s *Supervisor) Run(cmd *exec.Cmd) error { return s.run(cmd, cmd.Start, 0) }

// RunConfined is Run behind the fence, and with a memory cap.
func (s *Supervisor) RunConfined(cmd *exec.Cmd, memoryCap int64) error {
	return s.run(cmd, func() error {
		started := make(chan error, 1)
		start := func() { started <- cmd.Start() }
		endWithThread(cmd)
		select {
		case s.starts <- start:
		default:
			go s.confinedThread(start)
		}
		return <-started
	}, memoryCap)
}

func (s *Supervisor) run(cmd *exec.Cmd, start func() error, memoryCap int64) error {
	cmd.Env = append(cmd.Environ(), s.reaper.marker)
	if err := start(); err != nil {
		return err
	}
	defer s.reaper.watch(cmd.Process.Pid)()
	return wait(cmd, memoryCap)
}

// confinedThread puts one thread behind the fence, which the processes that it starts inherit. The
// thread is never unlocked, so it ends with the goroutine and runs no other code.
func (s *Supervisor) confinedThread(start func()) {
	runtime.LockOSThread()
	s.fence.enter()
	for {
		start()
		select {
		case start = <-s.starts:
		case <-s.closing:
			return
		}
	}
}
