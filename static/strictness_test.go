package static

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
)

func TestStrictness(t *testing.T)            { expectStrictness(t, "strictness.txt") }
func TestStrictnessOfRelations(t *testing.T) { expectStrictness(t, "relations.txt") }
func TestStrictnessOfPresence(t *testing.T)  { expectStrictness(t, "presence.txt") }
func TestStrictnessOfSpellings(t *testing.T) { expectStrictness(t, "spellings.txt") }
func TestStrictnessOfSteps(t *testing.T)     { expectStrictness(t, "steps.txt") }

// expectStrictness reads a file of testdata that compares the bodies of two tests on each line,
// in the language of the last "@@ file" line:
//
//	a <==> b    they say the same, so either may take the other's place
//	a ==>> b    a says more: it may take b's place, and b may not take a's
//	a <!!> b    neither may take the other's place
//
// ¶ breaks a line, and what follows a § stands outside the test.
func expectStrictness(t *testing.T, name string) {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	var d dialect
	for line := range strings.Lines(string(data)) {
		line = strings.TrimSpace(line)
		if file, ok := strings.CutPrefix(line, "@@ "); ok {
			d = dialects[slices.IndexFunc(dialects, func(d dialect) bool { return d.file == file })]
			continue
		}
		signs := []string{" <==> ", " ==>> ", " <!!> "}
		sign := slices.IndexFunc(signs, func(sign string) bool { return strings.Contains(line, sign) })
		if sign < 0 {
			if line != "" {
				t.Fatalf("cannot read the line %q", line)
			}
			continue
		}
		a, b, _ := strings.Cut(line, signs[sign])
		for _, edit := range []struct {
			before, after string
			passes        bool
		}{{a, b, sign == 0}, {b, a, sign < 2}} {
			if rules := rulesOf(compareFile(t, d.file, d.around(edit.before), d.around(edit.after))); edit.passes != (len(rules) == 0) {
				t.Errorf("%s: got %v for\n- %s\n+ %s", d.file, rules, edit.before, edit.after)
			}
		}
	}
}

// around writes a file with one test.
func (d dialect) around(text string) string {
	body, outside, _ := strings.Cut(text, " § ")
	body = "    " + strings.ReplaceAll(body, "¶", "\n    ") + "\n"
	return d.head + fmt.Sprintf(d.test, 0, body) + strings.ReplaceAll(outside, "¶", "\n") + "\n" + d.tail
}
