package mirror

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/djherbis/times"
)

// tripwire stands in for a bulky entry. It is a link to nowhere, so nothing can be harmed through
// it, and its access time shows whether any process tried to follow it.
var tripwire = entry{mode: fs.ModeSymlink, source: "guardian-has-not-copied-this-yet"}

// armed is the access time of a tripwire that nothing has touched. It is old enough for relatime to renew it.
var armed = time.Unix(1, 0)

// isTripped is false of a tripwire that was removed or replaced, since that takes nothing of what it stands for.
func isTripped(link string) bool {
	info, err := os.Lstat(link)
	return err == nil && info.Mode().Type() == fs.ModeSymlink && !times.Get(info).AccessTime().Equal(armed)
}

// tripwiresWork tries one out in dir. A system may keep no access time for links, or have no links.
func tripwiresWork(dir string) bool {
	link := filepath.Join(dir, "tripwire")
	defer func() { _ = os.Remove(link) }()
	if errors.Join(RemoveAll(link), os.Symlink(tripwire.source, link), arm(link)) != nil || isTripped(link) {
		return false
	}
	_, _ = os.Stat(link) // It is meant to fail.
	return isTripped(link)
}

// Postponed lists the bulky files and folders that mirrors lack.
func (t *Tree) Postponed() []string { return t.current().postponed }

// Include has mirrors hold these postponed entries from their next reset on. It passes over other names.
func (t *Tree) Include(names ...string) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, name := range names {
		at := slices.Index(t.listing.postponed, name)
		if at < 0 {
			continue
		}
		source := filepath.Join(t.root, filepath.FromSlash(name))
		wider := &listing{folders: maps.Clone(t.listing.folders), postponed: slices.Delete(slices.Clone(t.listing.postponed), at, at+1)}
		info, err := os.Lstat(source)
		if err == nil && info.IsDir() {
			err = t.scan(wider, name, source, IgnoredPaths{})
		}
		if err != nil {
			return err
		}
		put(wider.folders, name, entryOf(source, info))
		t.listing = wider
	}
	return nil
}

// Missed lists the postponed entries that a process wanted since the last reset, whose run therefore
// does not count. The process may be known to have looked at some slash paths.
func (m *Mirror) Missed(lookedAt []string) []string {
	return slices.DeleteFunc(slices.Clone(m.listing.postponed), func(name string) bool {
		within := func(other string) bool { return strings.HasPrefix(other+"/", name+"/") }
		return !slices.ContainsFunc(lookedAt, within) && (!m.lacks(name) || !isTripped(m.absolute(name)))
	})
}
