package scope

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

func layout() *Layout {
	tree := fstest.MapFS{}
	for name, content := range map[string]string{
		"svc/go.mod": "module example.com/svc\ngo 1.22.1\n", "svc/tools/go.mod": "module example.com/tools\n",
		"loose.go": "", "svc/main.go": "", "svc/p/p.go": "", "svc/p/p_test.go": "", "svc/pq/q.go": "", "svc/tools/t.go": "",
		"svc/e2e/e_test.go": `filepath.Join("..", "p", "testdata")`, "svc/pq/q_test.go": `"testdata/x"`,
		"svc/vendor/v/v.go": "", "svc/p/testdata/go.mod": "", "svc/p/testdata/x.go": "", "svc/_old/o.go": "", ".cache/c.go": "",
	} {
		tree[name] = &fstest.MapFile{Data: []byte(content)}
	}
	return Read(tree, slices.Sorted(maps.Keys(tree)))
}

func TestModules(t *testing.T) {
	l := layout()
	svc := Module{"svc", "example.com/svc", "go1.22.1"}
	for dir, want := range map[string]Module{".": {}, "svc": svc, "svc/p/deleted": svc, "svc/tools": {"svc/tools", "example.com/tools", "go1.16"}} {
		if got, ok := l.ModuleOf(dir); got != want || ok != (dir != ".") {
			t.Errorf("%s is in %v, want %v", dir, got, want)
		}
	}
	for importPath, want := range map[string]string{
		"example.com/svc": "svc", "example.com/svc/p": "svc/p", "example.com/svcp": "", "example.com/svc/tools": "", "example.com/svc/none": "", "p": "",
	} {
		if dir, ok := l.Folder(svc, importPath); ok != (want != "") || ok && (dir != want || svc.ImportPath(dir) != importPath) {
			t.Errorf("%s is at %q, %t", importPath, dir, ok)
		}
	}
}

func TestMatch(t *testing.T) {
	l := layout()
	for patterns, want := range map[string]string{
		"":                    ". svc svc/e2e svc/p svc/pq svc/tools",
		"./...":               "svc svc/e2e svc/p svc/pq svc/tools",
		". p/":                "svc svc/p",
		"./p/...":             "svc/p",
		"./p...":              "svc/p svc/pq",
		"..":                  ".",
		"example.com/svc/...": "svc svc/e2e svc/p svc/pq",
		"./p ./typo":          "",
		"./vendor/...":        "",
		"../../...":           "",
	} {
		matches, err := l.Match("svc", strings.Fields(patterns))
		var got []string
		if err == nil {
			got = slices.DeleteFunc(l.Folders(), func(dir string) bool { return !matches(dir) })
		}
		if strings.Join(got, " ") != want || (err != nil) != (want == "") {
			t.Errorf("%q matches %q, %v; want %q", patterns, got, err, want)
		}
	}
}

func TestChangedTests(t *testing.T) {
	got := layout().ChangedTests([]string{
		"svc/p/p.go", "svc/p/testdata/a/b_test.go", "svc/gone/g_test.go", "svc/gone/testdata/x", "svc/vendor/v/v_test.go", "testdata/unused",
	})
	want := map[string][]string{
		"svc/p": {"svc/p/testdata/a/b_test.go"}, "svc/e2e": {"svc/p/testdata/a/b_test.go"}, "svc/gone": {"svc/gone/g_test.go", "svc/gone/testdata/x"},
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}
