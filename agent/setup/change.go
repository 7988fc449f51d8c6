package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/guardian/guardian/internal/git"
)

// Change is what is to become of one file.
type Change struct {
	// Name is the file's path, from the project's root if it lies there.
	Name string

	path          string
	before, after []byte
	exists        bool
	executable    bool
}

// Outcome says what Apply did.
type Outcome string

// The outcomes of a change.
const (
	Created   Outcome = "created"
	Updated   Outcome = "updated"
	Unchanged Outcome = "unchanged"
)

// Apply writes the file, whole or not at all. A symbolic link stays one, and permissions are kept.
func (c Change) Apply() (Outcome, error) {
	path := git.RealPath(c.path)
	outcome, mode := Created, fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		outcome, mode = Updated, info.Mode().Perm()
	}
	if c.executable && !Runnable(mode) {
		mode |= 0o111
	} else if c.exists && bytes.Equal(c.before, c.after) {
		return Unchanged, nil
	}
	if err := replaceFile(path, c.after, mode); err != nil {
		return "", fmt.Errorf("write %s: %w; make it writable and run this again", c.Name, err)
	}
	return outcome, nil
}

func replaceFile(path string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".guardian-")
	if err != nil {
		return err
	}
	_, err = file.Write(data)
	if err = errors.Join(err, file.Chmod(mode), file.Close()); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return nil
}
