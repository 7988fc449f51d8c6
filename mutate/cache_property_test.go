package mutate

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
)

var randomEdits = flag.Int("edits", 10, "how many random edits TestTheCacheChangesNoVerdict makes")

// choices holds a project in which each {{a|b}} stands for one of its alternatives.
var choices = map[string]string{
	"go.mod": "module example.com/m\n\ngo 1.22\n",
	"dep/dep.go": `package dep
func Offset() int { return {{0|1}} }`,
	"p/p.go": `package p
import "example.com/m/dep"
const factor = {{3|1}}
var last int
func Add(a, b int) int { return a + b }
func Scale(n int) int { return n * factor }
func Shift(n int) int { return n + dep.Offset() }
func Route(n int) int {
	if n > 5 {
		return rare(n)
	}
	return n
}
func rare(n int) int { return {{n|n + 1}} }
func Keep(n int) { last = n + 2 }
func Last() int { return {{0|last}} }
func Front(n int) int { return {{n + n|back(n)}} }
func back(n int) int { return n * 2 }`,
	"p/p_test.go": `package p
import ("fmt"; "os"; "testing"; "example.com/m/dep")
func check(t *testing.T, got, want int) {
	if got != want {
		t.{{Error|Log}}(got)
	}
}
func TestAdd(t *testing.T) {
	cases, _ := os.ReadFile("testdata/cases.txt")
	var a, b int
	if fmt.Sscan(string(cases), &a, &b); Add(a, b) != a+b {
		t.Fail()
	}
}
func TestScale(t *testing.T) {
	var n int
	fmt.Sscan(os.Getenv("SCALED"), &n)
	check(t, Scale(n), n*factor)
}
func TestShift(t *testing.T) { check(t, Shift(4), 4+dep.Offset()) }
func TestRoute(t *testing.T) {
	for _, n := range []int{ {{1|5|1, 5}} } {
		t.Run(fmt.Sprint(n), func(t *testing.T) {
			if Route(n) != n {
				t.Fail()
			}
		})
	}
}
func TestKeep(t *testing.T) { Keep(5) }
func TestLast(t *testing.T) {
	if n := Last(); n != 0 && n != 7 {
		t.Fail()
	}
}
func TestFront(t *testing.T) {
	outside, _ := os.ReadFile(os.Getenv("OUTSIDE"))
	if n := len(outside); Front(n) != 2*n {
		t.Fail()
	}
}`,
	"p/testdata/cases.txt": "{{1 0|2 3|0 0}}",
	"$SCALED":              "{{0|4}}",
	"$OUTSIDE":             "{{|abc}}",
}

// TestTheCacheChangesNoVerdict edits code, tests, testdata, a variable and a file elsewhere at random.
func TestTheCacheChangesNoVerdict(t *testing.T) {
	if testing.Short() {
		t.Skip("compiles Go code")
	}
	f := fixture{files: fstest.MapFS{"p/testdata/cases.txt": {}, "dep/dep.go": {}}, opts: Options{All: true, Packages: []string{"./p"}}}
	f.checkOut(t)
	cacheDir, outside, random := t.TempDir(), filepath.Join(t.TempDir(), "outside"), rand.New(rand.NewPCG(1, 2))
	t.Setenv("OUTSIDE", outside)
	picked, places, reused := map[string]int{}, []string{}, 0
	for edit := range *randomEdits + 1 {
		edited := "nothing"
		if edit > 0 {
			edited = places[random.IntN(len(places))]
			picked[edited]++
		}
		places = nil
		for _, name := range slices.Sorted(maps.Keys(choices)) {
			parts := strings.Split(choices[name], "{{")
			for i := 1; i < len(parts); i++ {
				options, rest, _ := strings.Cut(parts[i], "}}")
				place, all := fmt.Sprint(name, " ", options), strings.Split(options, "|")
				parts[i], places = all[picked[place]%len(all)]+rest, append(places, place)
			}
			switch content := strings.Join(parts, ""); name {
			case "$SCALED":
				t.Setenv("SCALED", content)
			case "$OUTSIDE":
				if err := os.WriteFile(outside, []byte(content), 0o600); err != nil {
					t.Fatal(err)
				}
			default:
				f.write(t, name, content)
			}
		}
		f.opts.CacheDir = ""
		fresh := f.run(t)
		f.opts.CacheDir = cacheDir
		cached := f.run(t)
		if diff := cmp.Diff(verdicts(fresh), verdicts(cached)); diff != "" {
			t.Fatalf("after edit %d, of %s (-fresh +cached):\n%s", edit, edited, diff)
		}
		reused += cached.Reused
	}
	if reused == 0 {
		t.Error("no verdict was ever reused")
	}
}
