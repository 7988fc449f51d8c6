package script

import (
	"context"
	"encoding/json"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/textfile"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/script/code"
)

// imports lists the other projects that the code and the tests of one import.
type imports struct{ code, tests []string }

func (b *scriptBackend) importsOf(dir string) imports {
	found, _ := b.imports.Get(dir, func() (imports, error) {
		offered := map[string][]string{}
		for _, other := range b.Packages() {
			for _, name := range b.namesOf(other) {
				if other != dir {
					offered[name] = append(offered[name], other)
				}
			}
		}
		return imports{b.importedBy(dir, b.project(dir).code, offered), b.importedBy(dir, b.project(dir).tests, offered)}, nil
	})
	return found
}

// namesOf lists those by which others import a project.
func (b *scriptBackend) namesOf(dir string) (names []string) {
	if b.family != language.Python {
		var manifest struct{ Name string }
		_ = json.Unmarshal(textfile.Decode(b.file(path.Join(dir, "package.json")).Source), &manifest) // Without one, it has no name.
		return []string{manifest.Name}
	}
	for _, name := range b.project(dir).code {
		top, _, _ := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(name, dir+"/"), "src/"), "/")
		names = append(names, code.Stem(top))
	}
	return slices.Compact(names)
}

// importedBy parses only the files that hold the name of another project, or a way up to it.
func (b *scriptBackend) importedBy(dir string, files []string, offered map[string][]string) (others []string) {
	if len(offered) == 0 {
		return nil
	}
	for _, name := range files {
		file := b.file(name)
		source, depth := string(file.Source), strings.Count(strings.TrimPrefix(name, dir+"/"), "/")
		mayImport := strings.Contains(source, strings.Repeat("../", depth+1)) || dir == "."
		for offer := range offered {
			mayImport = mayImport || offer != "" && strings.Contains(source, offer)
		}
		if !mayImport {
			continue
		}
		for _, binding := range b.parse(file).Imports() {
			target, isRelative := binding.Target(name)
			if isRelative && !strings.HasPrefix(target, "..") {
				others = append(others, b.PackageOf(path.Join(target, "_")))
			}
			for ; !isRelative && target != "." && target != "/"; target = path.Dir(target) {
				others = append(others, offered[target]...)
			}
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(others))), func(other string) bool { return other == dir || b.projects()[other] == nil })
}

// Testers lists the projects that import a declaration's own, by however long a way.
func (b *scriptBackend) Testers(_ context.Context, of backend.Site) (testers []string, _ error) {
	users := []string{of.Dir}
	for i := 0; i < len(users); i++ {
		for _, other := range b.Packages() {
			if other == of.Dir {
				continue
			}
			used := b.importsOf(other)
			if slices.Contains(used.code, users[i]) && !slices.Contains(users, other) {
				users = append(users, other)
			}
			if slices.Contains(slices.Concat(used.code, used.tests), users[i]) && !slices.Contains(testers, other) && b.IsUsable(other) {
				testers = append(testers, other)
			}
		}
	}
	return testers, nil
}

// MayRun cannot rule anything out without types.
func (b *scriptBackend) MayRun(string, string, backend.Site) bool { return true }

// ServesTests is false, since helpers are told from code file by file.
func (b *scriptBackend) ServesTests(string) bool { return false }

// CompilesIn is false, since the runners log the data that is imported too.
func (b *scriptBackend) CompilesIn(string, []string) bool { return false }
