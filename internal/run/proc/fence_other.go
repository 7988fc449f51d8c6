//go:build !linux

package proc

import "os/exec"

func (Fence) enter() {}

func endWithThread(*exec.Cmd) {}
