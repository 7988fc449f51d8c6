package mutate

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/guardian/guardian/report"
)

// A fixture is a repository in an archive.
//
// A file under base/ is the base's version of the file of the same name; the word "absent" says that
// it had none. Lines marked "// changed" are the changed ones, and a fixture with neither is run with All.
//
// A comment "want OPERATOR=STATUS ..." gives the verdicts of its line: * stands for every operator,
// STATUS/STATUS adds the base's verdict, and "want none" allows no mutant. A status may end in :TEST, the killer.
// Each line of the archive's
// comment that starts with "finding:" is one that the run must make, and it must make no other.
type fixture struct {
	opts     Options
	files    fstest.MapFS
	findings []string
}

func parseFixture(archive *txtar.Archive) fixture {
	f := fixture{files: fstest.MapFS{}, opts: Options{Lines: map[string][]int{}, Workers: 2}}
	base := map[string][]byte{}
	for _, file := range archive.Files {
		if name, isBase := strings.CutPrefix(file.Name, "base/"); isBase {
			base[name] = file.Data
			continue
		}
		f.files[file.Name] = &fstest.MapFile{Data: file.Data, Mode: 0o644}
		for i, line := range strings.Split(string(file.Data), "\n") {
			if strings.Contains(line, "// changed") {
				f.opts.Lines[file.Name] = append(f.opts.Lines[file.Name], i+1)
			}
		}
	}
	before := maps.Clone(f.files)
	for name, data := range base {
		if before[name] = (&fstest.MapFile{Data: data}); string(data) == "absent\n" {
			delete(before, name)
		}
	}
	f.opts.Before = before
	f.opts.Changed = slices.AppendSeq(slices.Collect(maps.Keys(base)), maps.Keys(f.opts.Lines))
	f.opts.All = len(f.opts.Changed) == 0
	for line := range strings.Lines(string(archive.Comment)) {
		if finding, ok := strings.CutPrefix(line, "finding: "); ok {
			f.findings = append(f.findings, strings.TrimSpace(finding))
		}
	}
	return f
}

// checkOut writes a fixture of testdata to disk, for the real toolchain.
func checkOut(t *testing.T, name string) fixture {
	t.Helper()
	if testing.Short() {
		t.Skip("compiles Go code")
	}
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	f := parseFixture(archive)
	f.checkOut(t)
	return f
}

func (f *fixture) checkOut(t *testing.T) {
	t.Helper()
	f.opts.Root = filepath.Join(t.TempDir(), "café repo")
	if err := os.CopyFS(f.opts.Root, f.files); err != nil {
		t.Fatal(err)
	}
}

func (f fixture) write(t *testing.T, name, content string) {
	t.Helper()
	f.files[name] = &fstest.MapFile{Data: []byte(content)}
	if err := os.WriteFile(filepath.Join(f.opts.Root, name), []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
}

// run also makes sure that the checkout is left as it was.
func (f fixture) run(t *testing.T) Result {
	t.Helper()
	result, err := Run(t.Context(), f.opts)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(contents(t, f.files), contents(t, os.DirFS(f.opts.Root))); diff != "" {
		t.Errorf("the checkout changed (-before +after):\n%s", diff)
	}
	return result
}

func contents(t *testing.T, tree fs.FS) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var data []byte
			data, err = fs.ReadFile(tree, name)
			files[name] = string(data)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func (f fixture) verify(t *testing.T, result Result) {
	t.Helper()
	for name, file := range f.files {
		for i, line := range strings.Split(string(file.Data), "\n") {
			if _, wants, ok := strings.Cut(line, "// want "); ok {
				verifyLine(t, fmt.Sprintf("%s:%d", name, i+1), strings.Fields(wants), result.Mutants)
			}
		}
	}
	var got []string
	for _, finding := range result.Findings {
		got = append(got, strings.TrimSpace(fmt.Sprintf("%s %s %s:%d %s", finding.Severity, finding.Rule, finding.File, finding.Line, strings.Join(finding.Tests, " "))))
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(f.findings)), slices.Compact(slices.Sorted(slices.Values(got)))); diff != "" {
		t.Errorf("findings (-want +got):\n%s", diff)
	}
}

func verifyLine(t *testing.T, place string, wants []string, mutants []report.Mutant) {
	t.Helper()
	for _, want := range wants {
		operator, status, _ := strings.Cut(want, "=")
		found := false
		for _, m := range mutants {
			if fmt.Sprintf("%s:%d", m.File, m.Line) != place || !slices.Contains([]string{m.Operator, "*", "none"}, operator) {
				continue
			}
			found = true
			statuses, _, namesKiller := strings.Cut(status, ":")
			got, killer := string(m.Status), m.KilledBy
			if strings.Contains(statuses, "/") {
				got, killer = got+"/"+string(m.BaseStatus), m.BaseKilledBy
			}
			if namesKiller {
				got += ":" + strings.ReplaceAll(killer, " ", "_")
			}
			if got != status {
				t.Errorf("%s: %s is %s, want %s", place, m.Description, got, want)
			}
		}
		if !found && operator != "none" {
			t.Errorf("%s: no mutant for %s", place, want)
		}
	}
}

func verdicts(result Result) map[string]report.Status {
	byID := map[string]report.Status{}
	for _, m := range result.Mutants {
		byID[fmt.Sprintf("%s:%d %s %s", m.File, m.Line, m.Operator, m.ID)] = m.Status
	}
	return byID
}

func arithmeticIn(t *testing.T, result Result, function string) report.Mutant {
	t.Helper()
	at := slices.IndexFunc(result.Mutants, func(m report.Mutant) bool { return m.Function == function && m.Operator == "arithmetic" })
	if at < 0 {
		t.Fatalf("no arithmetic mutant in %s", function)
	}
	return result.Mutants[at]
}
