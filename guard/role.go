package guard

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/snapshots"
	"github.com/guardian/guardian/static"
)

// role is the reason for which a file is protected.
type role int

const (
	// unprotected files are none of the guard's business.
	unprotected role = iota
	// holdsChecks is a file that is no test, but can hold tests or narrow their
	// run. Only its content can tell whether a change matters.
	holdsChecks
	testFile
	snapshotFile
	// hostSettings can turn the guard's hooks off. Here too the content decides.
	hostSettings
	// guardFile is the guard's config, state or program, which the agent may never change.
	guardFile
)

func (r role) guardsTests() bool { return r == holdsChecks || r == testFile || r == snapshotFile }

// role goes by the name alone.
func (t target) role() role {
	switch {
	case t.isConfig() || t.isMachinery():
		return guardFile
	case t.w.hosts.IsSettings(t.settingsName()):
		return hostSettings
	case snapshots.Is(t.path):
		return snapshotFile
	case t.w.isTest(t.path):
		return testFile
	case static.Reads(t.path, t.w.isTest):
		return holdsChecks
	}
	return unprotected
}

// isTestOrSnapshot reports a file that is protected by its name, whatever it holds.
func (t target) isTestOrSnapshot() bool {
	role := t.role()
	return role == testFile || role == snapshotFile
}

// isFolderOfTests reports a folder in which any source file would be a test or a snapshot.
func (t target) isFolderOfTests() bool {
	if !(target{t.w, path.Join(t.path, "any.js")}).isTestOrSnapshot() {
		return false
	}
	info, err := os.Stat(t.abs())
	return err == nil && info.IsDir()
}

// isConfig ignores letter case, as some file systems do. Outside git, a config makes any folder a root.
func (t target) isConfig() bool {
	return strings.EqualFold(t.path, config.FileName) ||
		!t.w.inGit() && strings.EqualFold(path.Base(t.path), config.FileName) ||
		t.abs() == t.w.linkTargets()[config.FileName]
}

// settingsName is the absolute path by which a host would know the file.
func (t target) settingsName() string {
	if ext := path.Ext(t.path); ext == ".json" || ext == ".toml" {
		for name, real := range t.w.linkTargets() {
			if real == t.abs() {
				return absolute(t.w.project().repo.Root, name)
			}
		}
	}
	return t.abs()
}

// linkTargets gives the real places of the project's config and of the usual settings files,
// which people often keep as links into a shared folder.
func (r *request) linkTargets() map[string]string {
	if r.links == nil {
		r.links = map[string]string{}
		root := r.project().repo.Root
		for _, name := range slices.Concat([]string{config.FileName}, r.hosts.InProject(), r.hosts.OfUser()) {
			if file := absolute(root, name); exists(file) {
				r.links[name] = git.RealPath(file)
			}
		}
	}
	return r.links
}

func (t target) isMachinery() bool {
	file := t.abs()
	return slices.ContainsFunc(t.w.machinery(), func(dir string) bool { return isUnder(dir, file) }) ||
		t.w.hosts.IsPlugin(file) ||
		strings.HasPrefix(t.path, ".git/") && doublestar.MatchUnvalidated(".git/{,worktrees/*/,modules/**/}guardian/**", t.path)
}

// machinery lists the real places of the guard's state, its caches, its plugin and its program.
func (r *request) machinery() []string {
	if r.ownPlaces == nil {
		project := r.project()
		places := []string{project.store.Dir(), filepath.Dir(state.CacheDir())}
		if program, err := os.Executable(); err == nil {
			places = append(places, program)
		}
		// A plugin that is loaded from the project itself is that project's work.
		if plugin := r.pluginFolder(); plugin != "" && !isUnder(project.repo.Root, git.RealPath(plugin)) {
			places = append(places, plugin)
		}
		for _, place := range places {
			if place = git.RealPath(place); !isUnder(place, project.repo.Root) {
				r.ownPlaces = append(r.ownPlaces, place)
			}
		}
	}
	return r.ownPlaces
}

// pluginFolder is empty unless the event came through the plugin.
func (r *request) pluginFolder() string {
	if filepath.IsAbs(r.event.Origin) {
		return r.event.Origin
	}
	return ""
}

// holdsState reports whether the target is a folder with the guard's state in it.
func (t target) holdsState() bool { return isUnder(t.abs(), git.RealPath(t.w.store.Dir())) }

// carriesHooks reports whether the target is a settings file that installs Guardian today.
func (t target) carriesHooks() bool {
	if t.role() != hostSettings {
		return false
	}
	content, _ := t.onDisk() // No host reads what cannot be read.
	return len(hook.Losses(t.w.hosts.Summarize(t.settingsName(), content), hook.Settings{})) > 0
}
