package guardianswitch

import (
	"os"
	"syscall"
	"unsafe"
)

func openControl(header []byte) (control *os.File, ok bool) {
	control, err := os.OpenFile(os.Getenv(ControlEnv), os.O_RDWR, 0)
	if err != nil {
		return nil, false
	}
	_, err = control.ReadAt(header, 0)
	return control, err == nil
}

func share(control *os.File, size int) unsafe.Pointer {
	defer control.Close()
	mapping, err := syscall.CreateFileMapping(syscall.Handle(control.Fd()), nil, syscall.PAGE_READWRITE, 0, 0, nil)
	if err != nil {
		panic("guardian: cannot map the control file: " + err.Error())
	}
	address, err := syscall.MapViewOfFile(mapping, syscall.FILE_MAP_WRITE, 0, 0, uintptr(size))
	if err != nil {
		panic("guardian: cannot map the control file: " + err.Error())
	}
	return *(*unsafe.Pointer)(unsafe.Pointer(&address))
}
