package instrument

import (
	"embed"
	"io/fs"
	"path"
	"regexp"
)

// RuntimePackage is the name and folder of the package that rewritten files import.
const RuntimePackage = "guardianswitch"

// sources holds the code that is compiled into test binaries.
//
//go:embed _runtime/*.go _hook/*.go _shared/*.go _testing/*.go protocol.go
var sources embed.FS

// Runtime returns the files of that package, by name.
func Runtime() map[string][]byte {
	files := embeddedPackage("_runtime", RuntimePackage)
	for name, source := range files {
		files[name] = WithGenerics(source)
	}
	return files
}

// embeddedPackage joins the files of a folder with those that both embedded packages need.
func embeddedPackage(dir, name string) map[string][]byte {
	own, _ := fs.Glob(sources, dir+"/*.go") // Embedded files cannot fail to read.
	shared, _ := fs.Glob(sources, "_shared/*.go")
	clause := regexp.MustCompile(`(?m)^package \w+`)
	files := map[string][]byte{}
	for _, file := range append(append(own, shared...), "protocol.go") {
		source, _ := sources.ReadFile(file)
		files[path.Base(file)] = clause.ReplaceAll(source, []byte("package "+name))
	}
	return files
}
