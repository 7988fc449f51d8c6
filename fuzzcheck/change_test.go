package fuzzcheck

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"
)

// changeOf reads an archive as a module in which the lines that end in "// edited" were written, and
// others were deleted after those that end in "// cut".
func changeOf(t *testing.T, archive string, opts Options) *change {
	t.Helper()
	tree := fstest.MapFS{"go.mod": {Data: []byte("module example.com/m\n")}}
	opts.Root, opts.Dir, opts.Lines, opts.Cuts = "/repo", "/repo"+opts.Dir, map[string][]int{}, map[string][]int{}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		tree[file.Name] = &fstest.MapFile{Data: file.Data}
		for i, line := range strings.Split(string(file.Data), "\n") {
			if strings.HasSuffix(line, "// edited") {
				opts.Lines[file.Name] = append(opts.Lines[file.Name], i+1)
			} else if strings.HasSuffix(line, "// cut") {
				opts.Cuts[file.Name] = append(opts.Cuts[file.Name], i+1)
			}
		}
	}
	c, err := readChange(tree, opts)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func targetNames(c *change) string {
	var names []string
	for _, t := range c.targets() {
		names = append(names, t.Name)
	}
	return strings.Join(names, " ")
}

func TestWhatATargetReaches(t *testing.T) {
	for name, tc := range map[string]struct {
		// code has the changed line; the target's body calls body.
		code, body string
		want       bool
	}{
		"a call":                        {"func A() {} // edited", "A()", true},
		"through other functions":       {"func A() { b() }\nfunc b() { b(); c() }\nfunc c() {} // edited", "A()", true},
		"a function as a value":         {"var table = map[int]func(){1: b}\nfunc b() {} // edited", "table[1]()", true},
		"another function":              {"func A() {}\nfunc B() {} // edited", "A()", false},
		"a local of the same name":      {"func A(b int) { c := b; _ = c }\nfunc b() {} // edited\nfunc c() {} // edited", "A(1)", false},
		"a local set from its namesake": {"func A() { b := b(); _ = b }\nfunc b() int { return 1 } // edited", "A()", true},
		"a field of the same name":      {"type T struct{ b int }\nfunc A() int { return T{b: 1}.b }\nfunc b() {} // edited", "A()", false},
		"the value of a field":          {"type T struct{ f func() }\nfunc b() {} // edited", "_ = T{f: b}", true},
		"a method":                      {"type T struct{}\nfunc New() *T { return nil }\nfunc (t *T) M() {} // edited", "New().M()", true},
		"a method of a generic type":    {"type T[K, V any] struct{}\nfunc (t *T[K, V]) M() {} // edited", "new(T[int, int]).M()", true},
		"a method with one type":        {"type T[K any] struct{}\nfunc (t (T[K])) M() {} // edited", "new(T[int]).M()", true},
		"a method that is not called":   {"type T struct{}\nfunc (T) M() {}\nfunc (T) N() {} // edited", "T{}.M()", false},
		"a method of another type":      {"type T int\ntype U int\nfunc (T) M() {}\nfunc (U) M() {} // edited", "T(1).M()", false},
		"a method's namesake":           {"type T int\nfunc (T) M() {}\nfunc M() {} // edited", "T(1).M()", false},
		"through an interface":          {"type T int\nfunc A() { b(T(1)) }\nfunc b(x interface{ M() }) { c(x) }\nfunc c(x interface{ M() }) { x.M() }\nfunc (T) M() {} // edited", "A()", true},
		"an embedded type":              {"type T struct{ u }\ntype u int\nfunc (u) M() {} // edited", "T{}.M()", true},
		"a method for a library":        {"type T int\nfunc (*T) UnmarshalJSON([]byte) error { return nil } // edited", "json.Unmarshal(nil, new(T))", true},
		"a method for encoding":         {"type T int\nfunc (T) MarshalText() {} // edited", "json.Marshal(T(1))", true},
		"a repeated constant's type":    {"type T int\nconst (\nA T = iota\nB\n)\nfunc (T) String() string { return `` } // edited", "print(B)", true},
		"a constant":                    {"const limit = 3 // edited\nfunc A() int { return limit }", "A()", true},
		"a constant's neighbour":        {"const (\na = 3 // edited\nb = 4\n)", "print(b)", false},
		"a variable's neighbour":        {"var (\na = f()\nb int\n)\nfunc f() int { return 1 } // edited", "print(b)", false},
		"a type alone":                  {"type T int // edited", "_ = T(1)", false},
		"registered by init":            {"var hook func()\nfunc init() { hook = b }\nfunc b() {} // edited", "hook()", true},
		"registered through a call":     {"var hook func()\nfunc set(f func()) { hook = f }\nfunc init() { set(b) }\nfunc b() {} // edited", "hook()", true},
		"an init that fills nothing":    {"const k = 1\nvar other int\nfunc init() { other = b() + k }\nfunc b() int { return 1 } // edited", "print(k)", false},
		"a deletion inside":             {"func A() { // cut\n}", "A()", true},
		"a deletion after":              {"func A() {\n} // cut", "A()", false},
		"the last line":                 {"func A() {\n} // edited", "A()", true},
		"a comment above":               {"// A is. // edited\nfunc A() {}", "A()", false},
		"a line directive":              {"//line gen.y:90\nfunc A() {} // edited", "A()", true},
		"a half-written neighbour":      {"func A() {} // edited\nfunc B( {", "A()", true},
	} {
		t.Run(name, func(t *testing.T) {
			c := changeOf(t, fmt.Sprintf("-- p.go --\npackage p\n%s\n-- p_test.go --\npackage p\nfunc FuzzX(f *testing.F) { %s }\n", tc.code, tc.body), Options{})
			if got := targetNames(c) == "FuzzX"; got != tc.want {
				t.Errorf("reached: %v, want %v", got, tc.want)
			}
		})
	}
}

const packages = `
-- codec/v2/a.go --
//go:build ignore

package tool

func Read() {}
-- codec/v2/codec.go --
package codec

var Hook func()

func Read()  {} // edited
func Other() {}
-- codec/v2/codec_test.go --
package codec_test

import "example.com/m/codec/v2"

func FuzzExternal(f *testing.F) { helper() }
func FuzzNamesake(f *testing.F) { Read() }
func Read()                     {}
func helper()                   { codec.Read() }
-- api/api.go --
package api

import wire "example.com/m/codec/v2"

func Serve() { serve() }
func serve() { wire.Read() }
func Idle()  { wire.Other() }
-- web/web_test.go --
package web

import "example.com/m/api"

func FuzzFar(f *testing.F)      { api.Serve() }
func FuzzIdle(f *testing.F)     { api.Idle() }
func FuzzShadowed(f *testing.F) { api := T{}; api.Serve() }
-- dot/dot_test.go --
package dot

import . "example.com/m/codec/v2"

func FuzzDot(f *testing.F)         { Read() }
func Fuzzy(f *testing.F)           { Read() }
func FuzzOld(data []byte)          { Read() }
func FuzzHelper(t *testing.T)      { Read() }
func FuzzTwo(f *testing.F, n int)  { Read() }
func (s) FuzzMethod(f *testing.F)  { Read() }
func BenchmarkFuzz(b *testing.B)   { Read() }
-- plug/plug.go --
package plug

import "example.com/m/codec/v2"

func init() { codec.Hook = codec.Read }
-- user/user_test.go --
package user

import (
	"example.com/m/codec/v2"
	_ "example.com/m/plug"
)

func FuzzPlugin(f *testing.F) { codec.Hook() }
-- other/go.mod --
module example.com/other
-- other/other_test.go --
package other

import "example.com/m/codec/v2"

func FuzzModule(f *testing.F) { codec.Read() }
-- vendor/v/v_test.go --
package v

import "example.com/m/codec/v2"

func FuzzVendored(f *testing.F) { codec.Read() }
-- lone/lone_test.go --
package lone

func FuzzLone(f *testing.F) {}
`

func TestTargetsAcrossPackagesComeNearestFirst(t *testing.T) {
	for name, tc := range map[string]struct {
		opts Options
		want string
	}{
		"changed code":        {Options{}, "FuzzDot FuzzModule FuzzExternal FuzzPlugin FuzzFar"},
		"a changed test file": {Options{Changed: []string{"lone/lone_test.go", "gone_test.go"}}, "FuzzLone FuzzDot FuzzModule FuzzExternal FuzzPlugin FuzzFar"},
		"named packages":      {Options{Changed: []string{"lone/lone_test.go"}, Dir: "/lone", Packages: []string{"."}}, "FuzzLone"},
		"all lines":           {Options{All: true, Packages: []string{"./web"}}, "FuzzFar FuzzIdle FuzzShadowed"},
	} {
		if got := targetNames(changeOf(t, packages, tc.opts)); got != tc.want {
			t.Errorf("%s: got %s, want %s", name, got, tc.want)
		}
	}
}

func TestATargetKnowsTheFilesThatItReaches(t *testing.T) {
	targets := changeOf(t, `
-- svc/go.mod --
module example.com/svc
-- svc/a.go --
package main
func far() {} // edited
func near() { far(); farther() } // edited
func farther() {} // edited
-- svc/a_test.go --
package main
func FuzzA(f *testing.F) { near() }
`, Options{}).targets()
	if len(targets) != 1 {
		t.Fatalf("got %d targets, want 1", len(targets))
	}
	if got := targets[0]; got.distance != 1 || got.module.Dir != "svc" || got.Line != 2 {
		t.Errorf("distance %d, module %s, line %d", got.distance, got.module.Dir, got.Line)
	}
	if diff := cmp.Diff([]source{{"example.com/svc", "svc/a.go"}}, targets[0].reached, cmp.AllowUnexported(source{})); diff != "" {
		t.Error(diff)
	}
}
