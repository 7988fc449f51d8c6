package workspace

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/run/mirror"
)

const (
	scratchPrefix = "guardian-run"
	// lockFile is held by each run that uses its folder. The system lets go of it when a run is killed.
	lockFile = "in-use"
	// rootFile names the checkout that a folder of copies is of. Its time is that of their last use.
	rootFile = "checkout"
	// keptFor is how long unused copies last.
	keptFor = 7 * 24 * time.Hour
)

func (w *Workspace) hold(dir string) error {
	lock := flock.New(filepath.Join(dir, lockFile))
	w.locks = append(w.locks, lock)
	return lock.RLock()
}

// makeScratch marks the folder as Guardian's only once it is locked, so that no other run clears it.
func (w *Workspace) makeScratch() error {
	dir, err := os.MkdirTemp("", scratchPrefix)
	if err != nil {
		return err
	}
	w.Scratch = git.RealPath(dir)
	return errors.Join(w.hold(dir), os.WriteFile(filepath.Join(dir, rootFile), []byte(w.Root), 0o600))
}

func (w *Workspace) claimHome(copiesDir string) error {
	w.home = filepath.Join(git.RealPath(copiesDir), fmt.Sprintf("%.6x", sha256.Sum256([]byte(w.Root))))
	if err := os.MkdirAll(w.home, 0o700); err != nil {
		return err
	}
	return errors.Join(w.hold(w.home), os.WriteFile(filepath.Join(w.home, rootFile), []byte(w.Root), 0o600))
}

// clearAbandoned removes the scratch folders of runs that were killed, and the copies of checkouts that
// are gone or out of use. What it cannot remove is left for the next run.
func clearAbandoned(copiesDir string) {
	clearUnused(os.TempDir(), scratchPrefix, func(string, time.Time) bool { return true })
	clearUnused(copiesDir, "", func(root string, used time.Time) bool {
		_, err := os.Stat(root)
		return errors.Is(err, fs.ErrNotExist) || time.Since(used) > keptFor
	})
}

func clearUnused(parent, prefix string, obsolete func(root string, used time.Time) bool) {
	entries, _ := os.ReadDir(parent)
	for _, entry := range entries {
		if !entry.IsDir() || !strings.HasPrefix(entry.Name(), prefix) {
			continue
		}
		dir := filepath.Join(parent, entry.Name())
		root, _ := os.ReadFile(filepath.Join(dir, rootFile))
		if info, err := os.Stat(filepath.Join(dir, rootFile)); err != nil || len(root) == 0 || !obsolete(string(root), info.ModTime()) {
			continue
		}
		lock := flock.New(filepath.Join(dir, lockFile))
		if free, _ := lock.TryLock(); free {
			// The lock keeps a run that starts now from using the folder as it goes. Windows cannot remove that open file.
			if err := mirror.RemoveAll(dir); errors.Join(lock.Close(), err) != nil {
				_ = mirror.RemoveAll(dir)
			}
		}
	}
}
