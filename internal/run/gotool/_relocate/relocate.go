// Package relocate is compiled into test binaries. It makes runtime.Caller, and stack traces, name the
// files of the copy that the process runs in, although the binary was built from the checkout.
//
// Go initialises packages in the order of their import paths, as far as their imports allow. This one
// sorts first and imports nothing, so it acts before any code that could ask.
package relocate

import "unsafe"

// module is the start of the runtime's moduledata, which has had this form since Go 1.16.
type module struct {
	header    *header
	funcNames []byte
	// files holds offsets into fileNames, where each name ends in a zero.
	files     []uint32
	fileNames []byte
}

// header is the start of the table that those slices point into. Its offsets prove the form of module.
type header struct {
	_                                      [8]byte
	_, _, _                                uintptr
	funcNamesAt, filesAt, fileNamesAt, end uintptr
}

//go:linkname mainModule runtime.lastmoduledatap
var mainModule *module

//go:linkname environ syscall.runtime_envs
func environ() []string

// kept holds the new tables, since the collector does not look into moduledata.
var kept module

func init() {
	const prefix = "GUARDIAN_RELOCATE="
	for _, variable := range environ() {
		if hasPrefix(variable, prefix) {
			Files(variable[len(prefix):])
		}
	}
}

// Files moves the files under one folder to another, given on a line each. Only the first call acts.
func Files(folders string) {
	cut := 0
	for cut < len(folders) && folders[cut] != '\n' {
		cut++
	}
	if cut == len(folders) || kept.files != nil {
		return
	}
	from, to, m := folders[:cut]+"/", folders[cut+1:]+"/", mainModule
	table := uintptr(unsafe.Pointer(m.header))
	if uintptr(unsafe.Pointer(&m.files[0]))-table != m.header.filesAt || uintptr(unsafe.Pointer(&m.fileNames[0]))-table != m.header.fileNamesAt {
		panic("guardian cannot keep the tests of this Go version out of the checkout; upgrade guardian")
	}
	names := unsafe.String(&m.fileNames[0], len(m.fileNames))
	kept.files = append([]uint32(nil), m.files...)
	kept.fileNames = append(make([]byte, 0, len(names)+len(names)/4), names...)
	for i, at := range kept.files {
		if uint(at) >= uint(len(names)) || !hasPrefix(names[at:], from) {
			continue
		}
		start := int(at) + len(from)
		end := start
		for names[end] != 0 {
			end++
		}
		kept.files[i] = uint32(len(kept.fileNames))
		kept.fileNames = append(append(kept.fileNames, to...), names[start:end+1]...)
	}
	m.fileNames, m.files = kept.fileNames, kept.files
}

func hasPrefix(text, prefix string) bool {
	return len(text) >= len(prefix) && text[:len(prefix)] == prefix
}
