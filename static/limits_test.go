package static

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/guardian/guardian/config"
)

func TestFilesPastALimitAreRefused(t *testing.T) {
	var doubling strings.Builder
	for i := range 30 {
		fmt.Fprintf(&doubling, "func f%d() { f%d(); f%[2]d() }\n", i, i+1)
	}
	for limit, body := range map[string]string{
		"4 MiB":           "//" + strings.Repeat("x", 4<<20),
		"1000 levels":     "var x = " + strings.Repeat("f(", 2000) + strings.Repeat(")", 2000),
		"3 million steps": doubling.String() + "func f30() {}\nfunc init() { f0() }",
	} {
		findings := compareFile(t, "a_test.go", "package a\n", "package a\n"+body)
		if len(findings) != 1 || findings[0].Rule != "test-unreadable" || !strings.Contains(findings[0].Message, limit) {
			t.Errorf("%s: got %+v", limit, findings)
		}
	}
}

func TestSyntaxNewerThanTheGrammarHidesNoLostCheck(t *testing.T) {
	for _, d := range dialects {
		for _, newer := range []string{"var x = p with { a = 1; };", "x := g() ? { return }"} {
			check := func(input, value int) string { return fmt.Sprintf(d.checks[1], "price", input, value) }
			file := func(body ...string) string {
				return d.head + fmt.Sprintf(d.test, 0, "    "+newer+"\n"+strings.Join(body, "")) + d.tail
			}
			before := file(check(1, 2), check(3, 4))
			expectRules(t, compareFile(t, d.file, before, before+"\n"), nil)
			for _, after := range []string{file(check(3, 4)), file(check(1, 2), check(3, 5))} {
				if len(compareFile(t, d.file, before, after)) == 0 {
					t.Errorf("%s: no finding for\n%s", d.file, after)
				}
			}
		}
	}
}

func TestReadsGoesByName(t *testing.T) {
	for name, want := range map[string]bool{
		"a_test.go": true, "src/lib.rs": true, "conftest.py": true, "tests/support/db.py": true, "helpers.py": true, "pytest.ini": true,
		"a.go": false, "helpers.go": false, "src/cart.py": false, "tests/support/notes.txt": false, "node_modules/a/test/b.js": false,
	} {
		if got := Reads(name, config.Config{}.IsTest); got != want {
			t.Errorf("Reads(%q) = %v", name, got)
		}
	}
}

type deniedFS struct{}

func (deniedFS) Open(string) (fs.File, error) { return nil, fs.ErrPermission }

func TestAFileThatCannotBeOpenedIsAnError(t *testing.T) {
	_, err := Compare(deniedFS{}, treeOf(nil), Options{Changed: []string{"a_test.go"}, IsTest: config.Config{}.IsTest})
	if !errors.Is(err, fs.ErrPermission) {
		t.Errorf("got %v", err)
	}
}

// FuzzCompare requires that no source crashes the comparison, and that a file is no weaker than itself.
func FuzzCompare(f *testing.F) {
	for _, file := range caseFiles(f) {
		edits := readCases(f, file)
		for i := 0; i < len(edits); i += 16 {
			for _, name := range slices.Sorted(maps.Keys(edits[i].after)) {
				f.Add(path.Ext(name), edits[i].before[name], edits[i].after[name])
			}
		}
	}
	f.Add(".java", "class A { @Test void a() {} }", "class A { class { } @Test void a() {} }")
	f.Add(".php", "<?php class A {}", "<?php class A { class { } }")
	f.Fuzz(func(t *testing.T, ext, before, after string) {
		name := "tests/a_test" + ext
		if !fs.ValidPath(name) || strings.Contains(ext, "/") {
			return
		}
		compareFile(t, name, before, after)
		same := treeOf(map[string]string{name: after})
		result, err := Compare(same, same, Options{Changed: []string{name}, IsTest: config.Config{}.IsTest})
		if rules := rulesOf(result.Findings); err != nil || len(rules) > 0 && rules[0] != "test-unreadable" {
			t.Errorf("against itself: %v %v", rules, err)
		}
	})
}

// BenchmarkCompare shows time and memory for each line, which stay level if the work is linear.
func BenchmarkCompare(b *testing.B) {
	for _, d := range dialects[:3] {
		for _, lines := range []int{300, 3000, 30000} {
			random := rand.New(rand.NewPCG(1, 1))
			perCheck := float64(strings.Count(d.write(suite(random, 300)), "\n")) / 300
			before := d.write(suite(random, int(float64(lines)/perCheck)))
			edits := []struct{ name, after string }{
				{"added", before + fmt.Sprintf(d.test, lines, fmt.Sprintf(d.checks[0], "cost", 1, 1))},
				{"renamed", strings.ReplaceAll(before, "price", "cost")},
				{"changed", strings.ReplaceAll(before, "price(", "price(1")},
			}
			for _, edit := range edits {
				b.Run(fmt.Sprintf("%s/%s/%d", path.Ext(d.file)[1:], edit.name, lines), func(b *testing.B) {
					b.ReportAllocs()
					for b.Loop() {
						compareFile(b, d.file, before, edit.after)
					}
					b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*lines), "ns/line")
				})
			}
		}
	}
}

func TestAHelperTooDeepToFollowIsStillCompared(t *testing.T) {
	var doubling strings.Builder
	for i := range 20 {
		fmt.Fprintf(&doubling, "def f%d(x): f%d(x); f%[2]d(x)\n", i, i+1)
	}
	before := doubling.String() + "def f20(x): assert x.ok\ndef test_a(): f0(cart())\n"
	expectRules(t, compareFile(t, "test_a.py", before, before+"cart()\n"), nil)
	if after := strings.Replace(before, "assert x.ok", "pass", 1); !slices.Contains(rulesOf(compareFile(t, "test_a.py", before, after)), "helper-gutted") {
		t.Error("the lost check was not reported")
	}
}
