package gotool

import "reflect"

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
