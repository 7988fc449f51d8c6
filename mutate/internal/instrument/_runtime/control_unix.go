//go:build !windows

package guardianswitch

import (
	"os"
	"syscall"
	"unsafe"
)

func openControl(header []byte) (control int, ok bool) {
	if n, _ := syscall.Pread(ControlFD, header, 0); n == len(header) && *(*uint32)(unsafe.Pointer(&header[0])) == magic {
		return ControlFD, true
	}
	control, err := syscall.Open(os.Getenv(ControlEnv), syscall.O_RDWR|syscall.O_CLOEXEC, 0)
	if err != nil {
		return 0, false
	}
	n, _ := syscall.Pread(control, header, 0)
	return control, n == len(header)
}

func share(control, size int) unsafe.Pointer {
	memory, err := syscall.Mmap(control, 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		panic("guardian: cannot map the control file: " + err.Error())
	}
	return unsafe.Pointer(&memory[0])
}
