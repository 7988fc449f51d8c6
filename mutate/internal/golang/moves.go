package golang

import (
	"io/fs"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/mod/modfile"

	"github.com/guardian/guardian/internal/run/scope"
	"github.com/guardian/guardian/mutate/internal/backend"
)

// packageVersion is a package as one side of a change has it.
type packageVersion struct {
	dir, name, importPath string
	declared              map[string]bool
}

// FollowMoves finds the packages that went to another folder, and the modules that got another path. It gives the
// base as if that had happened already.
func FollowMoves(checkout backend.Checkout, before fs.FS) (backend.Moves, error) {
	moves := backend.Moves{To: map[string]string{}, Base: backend.Files{}}
	moved, err := findMoves(checkout, before)
	modules := renamedModules(checkout, before)
	if len(moved)+len(modules) == 0 || err != nil {
		return moves, err
	}
	for _, name := range checkout.Changed {
		content, err := backend.Read(before, nil, name)
		if err != nil {
			return moves, err
		}
		if content == nil {
			continue
		}
		if path.Ext(name) == ".go" {
			content = followMoves(backend.File{Path: name, Source: content}, moved, modules)
		} else if module, isRenamed := modules[name]; isRenamed {
			content = renameModule(content, module.to)
		}
		if place := placeAfter(moved, name, checkout.Files); place != name {
			moves.To[name], moves.Base[name], name = place, nil, place
		}
		moves.Base[name] = content
	}
	return moves, nil
}

type move struct{ from, to packageVersion }

// moduleRenames holds the old and new path of modules, by their go.mod.
type moduleRenames map[string]struct{ from, to string }

func renamedModules(checkout backend.Checkout, before fs.FS) moduleRenames {
	renames := moduleRenames{}
	for _, name := range checkout.Changed {
		if path.Base(name) != "go.mod" || scope.Hidden(name) {
			continue
		}
		old, _ := backend.Read(before, nil, name) // One that cannot be read names no module.
		today, _ := backend.Read(checkout.Tree, nil, name)
		if from, to := modfile.ModulePath(old), modfile.ModulePath(today); from != "" && to != "" && from != to {
			renames[name] = struct{ from, to string }{from, to}
		}
	}
	return renames
}

// renameModule drops what the module has retracted, since the go command takes no versions of another major one.
func renameModule(goMod []byte, to string) []byte {
	file, err := modfile.Parse("go.mod", goMod, nil)
	if err != nil || file.AddModuleStmt(to) != nil {
		return goMod // The go command will say what is wrong with it.
	}
	for _, retracted := range slices.Clone(file.Retract) {
		_ = file.DropRetract(retracted.VersionInterval) // It returns no error.
	}
	file.Cleanup()
	return modfile.Format(file.Syntax)
}

// apply gives an import path of the base its module's new path. Of nested modules, the innermost counts.
func (r moduleRenames) apply(importPath string) string {
	renamed, longest := importPath, 0
	for _, module := range r {
		if rest, isInside := strings.CutPrefix(importPath+"/", module.from+"/"); isInside && len(module.from) > longest {
			renamed, longest = path.Join(module.to, rest), len(module.from)
		}
	}
	return renamed
}

// findMoves pairs each package that is gone with the new one that declares most of what it did, and over half.
func findMoves(checkout backend.Checkout, before fs.FS) (moves []move, err error) {
	var layout *scope.Layout
	gone, added := map[string][]backend.File{}, map[string][]backend.File{}
	for _, name := range checkout.Changed {
		if !(Names{}).IsCode(name) {
			continue
		}
		if _, err := fs.Stat(checkout.Tree, name); err == nil {
			continue
		}
		if layout == nil {
			layout = scope.Read(checkout.Tree, checkout.Files)
		}
		if dir := path.Dir(name); len(layout.GoFiles(dir)) == 0 {
			source, err := backend.Read(before, nil, name)
			if gone[dir] = append(gone[dir], backend.File{Path: name, Source: source}); err != nil {
				return nil, err
			}
		}
	}
	if len(gone) == 0 {
		return nil, nil
	}
	for _, dir := range layout.Folders() {
		code := slices.DeleteFunc(slices.Clone(layout.GoFiles(dir)), scope.IsTest)
		if slices.ContainsFunc(code, func(name string) bool { _, err := fs.Stat(before, name); return err == nil }) {
			continue
		}
		for _, name := range code {
			source, err := backend.Read(checkout.Tree, nil, name)
			if added[dir] = append(added[dir], backend.File{Path: name, Source: source}); err != nil {
				return nil, err
			}
		}
	}
	candidates := readVersions(layout, added)
	for _, from := range readVersions(layout, gone) {
		best, most := -1, len(from.declared)/2
		for i, to := range candidates {
			if shared := countShared(from.declared, to.declared); shared > most || shared == most && best >= 0 && to.name == from.name {
				best, most = i, shared
			}
		}
		if best >= 0 {
			moves, candidates = append(moves, move{from, candidates[best]}), slices.Delete(candidates, best, best+1)
		}
	}
	return moves, nil
}

func readVersions(layout *scope.Layout, code map[string][]backend.File) (versions []packageVersion) {
	for _, dir := range slices.Sorted(maps.Keys(code)) {
		module, inModule := layout.ModuleOf(dir)
		if !inModule {
			continue
		}
		version := packageVersion{dir: dir, importPath: module.ImportPath(dir), declared: map[string]bool{}}
		for _, file := range code[dir] {
			if name := readHeader(file.Source).Name.Name; version.name == "" || version.name == "main" {
				version.name = name // A script beside the package does not name it.
			}
			outline, _ := syntax{}.Outline(file)
			for _, declaration := range outline.Declarations {
				version.declared[declaration.Name] = true
			}
		}
		versions = append(versions, version)
	}
	return versions
}

func countShared(some, others map[string]bool) (count int) {
	for name := range some {
		if others[name] {
			count++
		}
	}
	return count
}

// placeAfter moves a package's own files and testdata with it, and any other file below it that is seen to have gone along.
func placeAfter(moves []move, name string, today []string) string {
	if at := slices.IndexFunc(moves, func(m move) bool { return m.from.dir == path.Dir(name) }); at >= 0 && path.Ext(name) == ".go" {
		return path.Join(moves[at].to.dir, path.Base(name))
	}
	for _, m := range moves {
		inside, isBelow := strings.CutPrefix(name, strings.TrimPrefix(m.from.dir+"/", "./"))
		place := path.Join(m.to.dir, inside)
		if isBelow && !slices.Contains(today, name) && (strings.HasPrefix(inside, "testdata/") || slices.Contains(today, place)) {
			return place
		}
	}
	return name
}

// followMoves gives a file of the base the new name of its package, and the new paths of its imports. No line moves.
func followMoves(file backend.File, moves []move, modules moduleRenames) []byte {
	header, source := parsedFile{readHeader(file.Source), file.Source}, file.Source
	replace := func(span backend.Span, text string) {
		source = slices.Concat(source[:span.Start], []byte(text), source[span.End:])
	}
	for _, spec := range slices.Backward(header.Imports) {
		importPath := modules.apply(strings.Trim(spec.Path.Value, "\"`"))
		text := strconv.Quote(importPath)
		if at := slices.IndexFunc(moves, func(m move) bool { return m.from.importPath == importPath }); at >= 0 {
			if text = strconv.Quote(moves[at].to.importPath); spec.Name == nil && moves[at].from.name != moves[at].to.name {
				text = moves[at].from.name + " " + text
			}
		}
		replace(header.span(spec.Path), text)
	}
	for _, m := range moves {
		if own, isExternal := strings.CutSuffix(header.Name.Name, "_test"); m.from.dir == path.Dir(file.Path) && own == m.from.name {
			replace(header.span(header.Name), m.to.name+map[bool]string{true: "_test"}[isExternal])
		}
	}
	return source
}
