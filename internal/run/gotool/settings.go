package gotool

import (
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"golang.org/x/mod/modfile"
)

// Settings are the go command's own settings that decide what a build yields. Each field bears the
// name that `go env` has for it.
type Settings struct {
	GOVERSION, GOROOT, GOOS, GOARCH, GOFLAGS, GOWORK, GOEXPERIMENT string
	GOAMD64, GOARM64, GOFIPS140, CC                                string
	CGO_ENABLED                                                    string //nolint:staticcheck // As `go env` spells it.
}

func settingNames() []string {
	var names []string
	for field := range reflect.TypeFor[Settings]().Fields() {
		names = append(names, field.Name)
	}
	return names
}

// BuildsWithin reports whether all of a module's source that can change lies under root. A workspace
// or a replace directive can bring in a folder from elsewhere.
func (s Settings) BuildsWithin(root, moduleDir string) bool {
	outside := func(path string) bool {
		inside, err := filepath.Rel(root, path)
		return err != nil || !filepath.IsLocal(inside)
	}
	modules := []string{moduleDir}
	var folders []string
	if s.GOWORK != "" {
		work, err := readWorkspace(s.GOWORK)
		if err != nil {
			return false
		}
		modules = workspaceModules(s.GOWORK, work)
		folders = append(replacedFolders(filepath.Dir(s.GOWORK), work.Replace), s.GOWORK)
	}
	for _, dir := range modules {
		data, _ := os.ReadFile(filepath.Join(dir, "go.mod"))
		file, err := modfile.Parse("go.mod", data, nil)
		if err != nil {
			return false
		}
		folders = append(append(folders, dir), replacedFolders(dir, file.Replace)...)
	}
	return !slices.ContainsFunc(folders, outside) && !strings.Contains(s.GOFLAGS, "-modfile")
}

func replacedFolders(base string, directives []*modfile.Replace) []string {
	var folders []string
	for _, replace := range directives {
		if replace.New.Version == "" {
			folders = append(folders, resolve(base, replace.New.Path))
		}
	}
	return folders
}

func readWorkspace(workFile string) (*modfile.WorkFile, error) {
	data, err := os.ReadFile(workFile)
	if err != nil {
		return nil, err
	}
	return modfile.ParseWork(workFile, data, nil)
}

func workspaceModules(workFile string, work *modfile.WorkFile) []string {
	var dirs []string
	for _, use := range work.Use {
		dirs = append(dirs, resolve(filepath.Dir(workFile), use.Path))
	}
	return dirs
}

// inWorkspace reports whether a go.work file lists the module. The go command refuses one that it omits.
func inWorkspace(workFile, moduleDir string) bool {
	if workFile == "" || workFile == "off" {
		return false
	}
	work, err := readWorkspace(workFile)
	// The go command will explain what is wrong with a file that cannot be read.
	return err != nil || slices.Contains(workspaceModules(workFile, work), moduleDir)
}

// usableFlags takes from GOFLAGS what would break a run: under coverage the go command ignores
// overlays, and -mod=mod lets it write go.mod. Its tags join those asked for.
func usableFlags(goflags string, tags []string) (kept, allTags []string) {
	allTags = slices.Clone(tags)
	for _, flag := range strings.Fields(goflags) {
		name, value, _ := strings.Cut(strings.TrimLeft(flag, "-"), "=")
		switch {
		case name == "tags":
			allTags = append(allTags, strings.Split(value, ",")...)
		case strings.HasPrefix(name, "cover"), name == "json", name == "mod" && value == "mod":
		default:
			kept = append(kept, flag)
		}
	}
	return kept, allTags
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}
