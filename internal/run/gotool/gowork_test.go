package gotool

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestChecksumsAreNotAddedToTheCheckout(t *testing.T) {
	root := checkout(t, map[string]string{
		"go.work":        "go 1.21\nuse (\n\t./m // the library\n)\nreplace example.com/near => \"./near by\"\n",
		"m/go.mod":       "module m\ngo 1.21\nrequire (\n\texample.com/far v1.0.0\n\texample.com/near v1.0.0\n)\n",
		"near by/go.mod": "module example.com/near\n",
	})
	dir := checkout(t, map[string]string{
		"proxy/example.com/far/@v/v1.0.0.mod":  "module example.com/far\n",
		"proxy/example.com/far/@v/v1.0.0.info": `{"Version":"v1.0.0"}`,
	})
	t.Setenv("GOPROXY", "file://"+filepath.ToSlash(dir)+"/proxy")
	t.Setenv("GOMODCACHE", filepath.Join(dir, "modules"))
	t.Setenv("GOSUMDB", "off")
	out, err := openModule(t, root).run(t.Context(), "list", "-m", "-f={{.Path}} {{.Dir}}", "all")
	if want := "example.com/near " + filepath.Join(root, "near by"); err != nil || !strings.Contains(string(out), want) || !strings.Contains(string(out), "example.com/far") {
		t.Errorf("listed %s, %v; want example.com/far and %s", out, err, want)
	}
	if sums, err := os.ReadFile(filepath.Join(root, "go.work.sum")); err == nil {
		t.Errorf("the checkout gained a go.work.sum:\n%s", sums)
	}
}
