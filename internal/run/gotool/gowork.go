package gotool

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/mod/modfile"
)

// placeGoWork chooses the go.work file that the go command gets.
func (t *Tool) placeGoWork() error {
	file := t.folders.GOWORK
	if file == "" || file == "off" {
		t.leaveGoWork()
		return nil
	}
	// The go command will explain what is wrong with a file that cannot be read or parsed.
	data, _ := os.ReadFile(file)
	work, _ := modfile.ParseWork(file, data, nil)
	if data == nil || work == nil {
		return nil
	}
	dir := filepath.Dir(file)
	// The go command refuses a module that go.work omits.
	if t.outsideWorkspace = !slices.ContainsFunc(work.Use, func(use *modfile.Use) bool { return resolve(dir, use.Path) == t.dir }); t.outsideWorkspace {
		t.leaveGoWork()
		return nil
	}
	// A vendor folder must lie beside go.work, and needs no checksums.
	if _, err := os.Stat(filepath.Join(dir, "vendor", "modules.txt")); err == nil {
		return nil
	}
	return t.copyGoWork(work, file)
}

func (t *Tool) leaveGoWork() {
	t.folders.GOWORK = ""
	t.env = append(t.env, "GOWORK=off")
}

// copyGoWork moves go.work out of the checkout, since the go command adds checksums to the go.work.sum
// beside it, and has no flag to forbid that.
func (t *Tool) copyGoWork(work *modfile.WorkFile, file string) error {
	for _, use := range work.Use {
		setLastToken(use.Syntax, resolve(filepath.Dir(file), use.Path))
	}
	for _, replace := range work.Replace {
		if modfile.IsDirectoryPath(replace.New.Path) {
			setLastToken(replace.Syntax, resolve(filepath.Dir(file), replace.New.Path))
		}
	}
	sums, err := os.ReadFile(file + ".sum")
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	dir, err := os.MkdirTemp(t.workspace.Scratch, "work")
	if err != nil {
		return err
	}
	copied := filepath.Join(dir, "go.work")
	t.env = append(t.env, "GOWORK="+copied)
	return errors.Join(os.WriteFile(copied, modfile.Format(work.Syntax), 0o600), os.WriteFile(copied+".sum", sums, 0o600))
}

func setLastToken(line *modfile.Line, path string) {
	line.Token[len(line.Token)-1] = modfile.AutoQuote(path)
}

func resolve(base, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(base, path)
}
