package proc

import (
	"errors"
	"os"
	"os/exec"
	"strconv"
	"syscall"
)

func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: syscall.CREATE_NEW_PROCESS_GROUP}
}

// killGroup ends the tree of a process that still runs. Once it has been waited for, its id may
// belong to another process, so it is left alone.
func killGroup(p *os.Process) error {
	var killErr error
	if err := p.WithHandle(func(uintptr) {
		killErr = exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(p.Pid)).Run()
	}); err != nil {
		return errors.Join(os.ErrProcessDone, err)
	}
	return killErr
}
