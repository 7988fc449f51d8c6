package mirror

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Digest sums up all that a test can read in the checkout. It is not ok if something could change
// unseen, as behind a link to a folder elsewhere.
func (t *Tree) Digest() (digest []byte, ok bool) {
	sum := sha256.New()
	ok = t.digest(sum, ".")
	return sum.Sum(nil), ok
}

func (t *Tree) digest(sum io.Writer, dir string) bool {
	for _, name := range slices.Sorted(maps.Keys(t.folders[dir])) {
		e, name := t.folders[dir][name], path.Join(dir, name)
		if name == gitFolder {
			continue
		}
		_, _ = fmt.Fprintf(sum, "%q %v\n", name, e.mode)
		ok := true
		switch {
		case e.mode.IsDir():
			ok = t.digest(sum, name)
		case e.bulky:
			_, _ = fmt.Fprintln(sum, e.size, e.modified.UnixNano())
		case e.mode&fs.ModeSymlink != 0 && !filepath.IsAbs(e.source):
			_, _ = fmt.Fprintf(sum, "%q\n", e.source)
		default:
			ok = digestFile(sum, e.source)
		}
		if !ok {
			return false
		}
	}
	return true
}

func digestFile(sum io.Writer, name string) bool {
	if info, err := os.Stat(name); err != nil || !info.Mode().IsRegular() {
		return err != nil
	}
	file, err := os.Open(name)
	if err != nil {
		return true // Tests cannot read it either.
	}
	defer func() { _ = file.Close() }()
	size, err := io.Copy(sum, file)
	_, _ = fmt.Fprintln(sum, size)
	return err == nil
}
