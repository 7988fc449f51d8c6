package instrument

import (
	"bytes"
	"embed"
	"io/fs"
	"path"
)

// RuntimePackage is the name and folder of the package that rewritten files import.
const RuntimePackage = "guardianswitch"

//go:embed _runtime/*.go
var runtimeFiles embed.FS

//go:embed protocol.go
var protocolFile []byte

// Runtime returns the files of that package, by name.
func Runtime() map[string][]byte {
	files := map[string][]byte{
		"protocol.go": bytes.Replace(protocolFile, []byte("package instrument"), []byte("package "+RuntimePackage), 1),
	}
	names, _ := fs.Glob(runtimeFiles, "_runtime/*.go") // Embedded files cannot fail to read.
	for _, name := range names {
		files[path.Base(name)], _ = runtimeFiles.ReadFile(name)
	}
	return files
}
