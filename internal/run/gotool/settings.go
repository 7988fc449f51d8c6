package gotool

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"

	"golang.org/x/mod/modfile"
)

// Settings are the go command's own settings that decide what a build yields, wherever it runs. Each
// field bears the name that `go env` has for it.
type Settings struct {
	GOVERSION, GOOS, GOARCH, GOEXPERIMENT, GOAMD64, GOARM64, GOFIPS140, GODEBUG, CC string
	CGO_ENABLED, CGO_CFLAGS, CGO_LDFLAGS                                            string //nolint:staticcheck // As `go env` spells them.
}

// Folders are the settings that hold paths of this machine.
type Folders struct {
	GOROOT, GOCACHE, GOMODCACHE, GOWORK, GOFLAGS string
}

func fieldNames[T Settings | Folders | Linked]() []string {
	var names []string
	for field := range reflect.TypeFor[T]().Fields() {
		names = append(names, field.Name)
	}
	return names
}

// inWorkspace reports whether a go.work file lists the module. The go command refuses one that it omits.
func inWorkspace(workFile, moduleDir string) bool {
	if workFile == "" || workFile == "off" {
		return false
	}
	data, _ := os.ReadFile(workFile)
	work, err := modfile.ParseWork(workFile, data, nil)
	// The go command will explain what is wrong with a file that cannot be read.
	return data == nil || err != nil || slices.ContainsFunc(work.Use, func(use *modfile.Use) bool {
		return resolve(filepath.Dir(workFile), use.Path) == moduleDir
	})
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}
