package reach

import (
	"bytes"
	"slices"
	"strings"
)

// DeclsNotIn lists the declarations of a file whose lines another version of it does not hold.
func (x *Index) DeclsNotIn(file string, other []byte) []*Decl {
	lines := bytes.Split(x.read(file), []byte("\n"))
	return slices.DeleteFunc(slices.Clone(x.Decls(file)), func(d *Decl) bool {
		isWhole := 0 < d.Line && d.Line <= d.EndLine && d.EndLine <= len(lines)
		return isWhole && bytes.Contains(other, append(bytes.Join(lines[d.Line-1:d.EndLine], []byte("\n")), '\n'))
	})
}

// TestsUsing lists the tests, fuzz targets and examples that can run some declarations of a library for tests. It finds
// none if that package has tests of its own or any code imports it, since it is then more than that.
func (x *Index) TestsUsing(home string, decls []*Decl) (tests []*Decl) {
	if len(x.filesOf(unitKey{dir: home, tests: true})) > 0 {
		return nil
	}
	helpers := x.readAll(unitKey{dir: home})
	var leads []Set
	for _, d := range decls {
		leads = append(leads, helpers.To(d.FullName()))
	}
	for _, dir := range x.Folders() {
		if slices.Contains(x.importsOf(unitKey{dir: dir}), home) {
			return nil
		}
		key := unitKey{dir: dir, tests: true}
		if !slices.Contains(x.importsOf(key), home) {
			continue
		}
		users := x.readAll(key).Through(leads...)
		for _, testFile := range x.filesOf(key) {
			for _, d := range x.Decls(testFile) {
				if d.isTest() && (users.Always || users.Names["TestMain"] || users.Names[d.Name]) {
					tests = append(tests, d)
				}
			}
		}
	}
	return tests
}

func (x *Index) readAll(key unitKey) *Package {
	var sources [][]byte
	for _, name := range x.filesOf(key) {
		sources = append(sources, x.read(name))
	}
	return Read(sources)
}

// isTest is true of a function that `go test` runs unasked.
func (d *Decl) isTest() bool {
	return d.isEntry(test) || d.isEntry(FuzzTarget) || strings.HasPrefix(d.FullName(), "Example") && d.statesOutput
}
