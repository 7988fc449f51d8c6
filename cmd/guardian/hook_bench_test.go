package main

import (
	"crypto/rand"
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

// buildProgram builds the real binary, since the test binary starts more slowly.
func buildProgram(b *testing.B) string {
	program := filepath.Join(b.TempDir(), "guardian")
	if out, err := exec.Command("go", "build", "-o", program, ".").CombinedOutput(); err != nil {
		b.Fatalf("%v\n%s", err, out)
	}
	return program
}

// besideVersion alternates the calls, which start so many processes, with `guardian version`. It
// reports the time of one process, and its ratio to that of `guardian version`.
func besideVersion(b *testing.B, s sandbox, processes int, calls func()) {
	calls()
	var hook, version time.Duration
	for b.Loop() {
		start := time.Now()
		s.run("", s.program, "version")
		version += time.Since(start)
		start = time.Now()
		calls()
		hook += time.Since(start) / time.Duration(processes)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(hook.Seconds()*1000/float64(b.N), "ms/hook")
	b.ReportMetric(version.Seconds()*1000/float64(b.N), "ms/version")
	b.ReportMetric(float64(hook)/float64(version), "x-version")
}

// benchTests gives, by file name, a header and a test of ten lines.
var benchTests = map[string][2]string{
	"cart_test.go": {"package cart\n\nimport \"testing\"\n", `
func TestCase#(t *testing.T) {
	cart := New(#)
	if err := cart.Add("tea", 2); err != nil {
		t.Fatal(err)
	}
	if got := cart.Total(); got != 100# {
		t.Errorf("total is %d", got)
	}
}
`},
	"test_cart.py": {"import pytest\nfrom cart import Cart\n", `

def test_case_#():
    cart = Cart(#)
    cart.add("tea", 2)
    assert cart.total() == 100#
    assert cart.items() == ["tea"]
    with pytest.raises(ValueError):
        cart.add("tea", -1)
    assert not cart.empty
`},
	"cart.test.ts": {"import { expect, test } from 'vitest'\nimport { Cart } from './cart'\n", `
test('Case#', () => {
  const cart: Cart = new Cart(#)
  cart.add('tea', 2)
  expect(cart.total()).toBe(100#)
  expect(cart.items()).toEqual(['tea'])
  expect(() => {
    cart.add('tea', -1)
  }).toThrow(RangeError)
})
`},
}

// BenchmarkHookEdit times an edit of a 300-line test file: one that passes, and one that is refused.
func BenchmarkHookEdit(b *testing.B) {
	program := buildProgram(b)
	for _, file := range []string{"cart_test.go", "test_cart.py", "cart.test.ts"} {
		content := benchTests[file][0]
		for n := range 30 {
			content += strings.ReplaceAll(benchTests[file][1], "#", fmt.Sprint(n))
		}
		for _, outcome := range []string{"passes", "refused"} {
			b.Run(file+"/"+outcome, func(b *testing.B) {
				s := newSandbox(b, program, map[string]string{file: content})
				// Each edit is a new one, so that the guard has to store it.
				n := 30
				besideVersion(b, s, 1, func() {
					n++
					after := strings.Replace(content, "10029", fmt.Sprint("200", n), 1)
					if outcome == "passes" {
						after = content + strings.ReplaceAll(benchTests[file][1], "#", fmt.Sprint(n))
					}
					reply := s.hook("PreToolUse", "", "Write", fields{"file_path": file, "content": after})
					if (reply == "") != (outcome == "passes") || strings.Contains(reply, "cannot-judge") {
						b.Fatalf("unexpected reply %q", reply)
					}
				})
			})
		}
	}
}

// BenchmarkHookCommand times the hooks before and after a harmless command: one that only reads,
// and one that could write and so is audited. A fifth of the files are tests.
func BenchmarkHookCommand(b *testing.B) {
	program := buildProgram(b)
	for _, size := range []int{100, 50_000} {
		b.Run(fmt.Sprint(size, "-files"), func(b *testing.B) {
			files := map[string]string{}
			for n := range size {
				name := fmt.Sprintf("area%d/pkg%d/file%d.go", n/1000, n/20, n)
				if n%5 == 0 {
					name = strings.TrimSuffix(name, ".go") + "_test.go"
				}
				files[name] = "package p\n"
			}
			s := newSandbox(b, program, files)
			// Git rereads the files that are as new as its index, which only a fresh repository has.
			time.Sleep(time.Second)
			s.run("", "git", "status")
			s.put("area0/pkg0/file0_test.go", "package p // edited\n")
			for _, command := range []string{"ls -la", "make test"} {
				b.Run(command, func(b *testing.B) {
					besideVersion(b, s, 2, func() {
						id, input := rand.Text(), fields{"command": command}
						if reply := s.hook("PreToolUse", id, "Bash", input) + s.hook("PostToolUse", id, "Bash", input); reply != "" {
							b.Fatalf("unexpected reply %q", reply)
						}
					})
				})
			}
		})
	}
}
