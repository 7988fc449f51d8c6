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

func TestIgnoreDirective(t *testing.T) {
	tree := fstest.MapFS{"svc/go.mod": {Data: []byte("module m\ngo 1.25\nignore ./top\nignore (\n\tany/where\n\tgen/\n)\n")}, "svc/own/go.mod": {}}
	for _, dir := range strings.Fields("top svc svc/top svc/top/deep svc/topper svc/p/top svc/any svc/any/where svc/p/any/where/deep svc/p/gen svc/regen svc/own/gen") {
		tree[dir+"/a_test.go"] = &fstest.MapFile{}
	}
	files := slices.Sorted(maps.Keys(tree))
	l, want := Read(tree, files), strings.Fields("svc svc/any svc/own/gen svc/p/top svc/regen svc/topper top")
	if diff := cmp.Diff(want, l.Folders()); diff != "" {
		t.Error(diff)
	}
	if diff := cmp.Diff(want, slices.Sorted(maps.Keys(l.ChangedTests(files)))); diff != "" {
		t.Error(diff)
	}
}

func TestResolveLooksInOtherModules(t *testing.T) {
	l := layout()
	tools, _ := l.ModuleOf("svc/tools")
	for importPath, want := range map[string]string{"example.com/tools": "svc/tools", "example.com/svc/p": "svc/p", "example.com/svcp": "", "fmt": ""} {
		if dir, ok := l.Resolve(tools, importPath); dir != want || ok != (want != "") {
			t.Errorf("%s is at %q, %t", importPath, dir, ok)
		}
	}
}

func TestTestdataThatAHelperKnowsBelongsToItsUsers(t *testing.T) {
	tree := fstest.MapFS{
		"go.mod": {Data: []byte("module m")}, "golden/golden.go": {Data: []byte(`filepath.Join(here, "testdata", name)`)},
		"user/u_test.go": {Data: []byte(`import "m/golden"`)}, "other/o_test.go": {Data: []byte(`import "m/goldenrod"`)},
	}
	got := Read(tree, slices.Sorted(maps.Keys(tree))).ChangedTests([]string{"golden/testdata/x"})
	if diff := cmp.Diff(map[string][]string{"user": {"golden/testdata/x"}}, got); diff != "" {
		t.Error(diff)
	}
}
