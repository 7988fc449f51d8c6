package gotool

import (
	_ "embed"
	"os"
	"path/filepath"
)

// RelocatePackage is the import path of the package in _relocate, which every test binary holds.
const RelocatePackage = "0guardian/relocate"

//go:embed _relocate/relocate.go
var relocateSource []byte

// ReadStd reads a file of the standard library, by its slash path.
func (t *Tool) ReadStd(name string) ([]byte, error) { return os.ReadFile(t.inStd(name)) }

func (t *Tool) inStd(name string) string {
	return filepath.Join(t.goRoot, "src", filepath.FromSlash(name))
}

// withStd returns the whole overlay of a build.
func (t *Tool) withStd(build Build) Overlay {
	overlay := Overlay{
		t.inStd(RelocatePackage + "/relocate.go"): relocateSource,
		t.inStd("testing/guardian_relocate.go"):   []byte("package testing\n\nimport _ \"" + RelocatePackage + "\"\n"),
	}
	for name, content := range build.Std {
		overlay[t.inStd(name)] = content
	}
	for name, content := range build.Overlay {
		overlay[name] = content
	}
	return overlay
}
