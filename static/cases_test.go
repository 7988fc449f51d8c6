package static

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/report"
)

// A file in testdata/*.cases holds trees, and edits to them with the rules that each must raise:
//
//	@@ cart_test.go           starts a file. After an edit, it starts a new tree
//	## a name => rule rule    starts an edit of the tree. "pass" is no rule; "rule?" is a warning
//	@ other_test.go           the lines below edit this file, and not the tree's first
//	- old text                is replaced, where it first stands, by
//	+ new text                Several lines of each make one block. Without old text, it is appended
//	* old => new              replaces everywhere
//	! delete                  deletes the file
//
// "<=>" in place of "=>" also requires that undoing the edit passes.
// An edit is judged as check judges it.
type edit struct {
	name          string
	want          []string
	reversible    bool
	before, after map[string]string
}

func readCases(t testing.TB, file string) []*edit {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	var (
		edits            []*edit
		current          *edit
		tree             = map[string]string{}
		first, target    string
		removed, entered []string
	)
	flush := func() {
		old, replacement := strings.Join(removed, "\n"), strings.Join(entered, "\n")
		switch {
		case len(removed) == 0 && len(entered) > 0:
			current.after[target] += replacement + "\n"
		case len(removed) > 0 && !strings.Contains(current.after[target], old):
			t.Fatalf("%s: %s: %s does not hold %q", file, current.name, target, old)
		case len(removed) > 0:
			current.after[target] = strings.Replace(current.after[target], old, replacement, 1)
		}
		removed, entered = nil, nil
	}
	for line := range strings.Lines(strings.ReplaceAll(string(data), "\r\n", "\n")) {
		mark, rest, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		if mark != "+" && (mark != "-" || len(entered) > 0) {
			flush()
		}
		switch {
		case mark == "@@":
			if current != nil || first == "" {
				current, tree, first = nil, map[string]string{}, rest
			}
			target, tree[rest] = rest, ""
		case mark == "##":
			name, rules, _ := strings.Cut(rest, "=> ")
			current = &edit{name: strings.TrimRight(name, " <"), reversible: strings.HasSuffix(name, "<"), before: tree, after: maps.Clone(tree)}
			current.want = slices.DeleteFunc(slices.Sorted(strings.FieldsSeq(rules)), func(rule string) bool { return rule == "pass" })
			edits, target = append(edits, current), first
		case current == nil:
			tree[target] += line
		case mark == "@":
			target = rest
		case mark == "-":
			removed = append(removed, rest)
		case mark == "+":
			entered = append(entered, rest)
		case mark == "*":
			old, replacement, _ := strings.Cut(rest, " => ")
			if !strings.Contains(current.after[target], old) {
				t.Fatalf("%s: %s: %s does not hold %q", file, current.name, target, old)
			}
			current.after[target] = strings.ReplaceAll(current.after[target], old, replacement)
		case mark == "!":
			delete(current.after, target)
		case strings.TrimSpace(line) != "":
			t.Fatalf("%s: %s: cannot read the line %q", file, current.name, line)
		}
	}
	flush()
	return edits
}

func treeOf(files map[string]string) fstest.MapFS {
	tree := fstest.MapFS{}
	for name, text := range files {
		tree[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return tree
}

func compareTrees(t testing.TB, before, after map[string]string) []report.Finding {
	t.Helper()
	var changed []string
	for _, side := range []map[string]string{before, after} {
		for name := range side {
			if before[name] != after[name] && !slices.Contains(changed, name) {
				changed = append(changed, name)
			}
		}
	}
	result, err := Compare(treeOf(before), treeOf(after), Options{Changed: changed, IsTest: config.Config{}.IsTest, ExcuseChangedCode: true})
	if err != nil {
		t.Fatal(err)
	}
	return result.Findings
}

func rulesOf(findings []report.Finding) []string {
	var rules []string
	for _, f := range findings {
		if f.Severity == report.Warning {
			f.Rule += "?"
		}
		rules = append(rules, f.Rule)
	}
	slices.Sort(rules)
	return slices.Compact(rules)
}

func expectRules(t *testing.T, findings []report.Finding, want []string) {
	t.Helper()
	if got := rulesOf(findings); !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
		for _, f := range findings {
			t.Logf("%s:%d: %s: %s\n- %s\n+ %s", f.File, f.Line, f.Rule, f.Message, f.Before, f.After)
		}
	}
}

func caseFiles(t testing.TB) []string {
	t.Helper()
	files, err := filepath.Glob("testdata/*.cases")
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases: %v", err)
	}
	return files
}

var update = flag.Bool("update", false, "rewrite testdata/findings and testdata/facts")

// runTopic holds each edit of a file to its rules, and to what testdata/findings records that the user reads.
func runTopic(t *testing.T, topic string) {
	t.Helper()
	var said strings.Builder
	edits, ran := readCases(t, filepath.Join("testdata", topic+".cases")), 0
	for _, e := range edits {
		t.Run(e.name, func(t *testing.T) {
			findings := compareTrees(t, e.before, e.after)
			expectRules(t, findings, e.want)
			if e.reversible {
				expectRules(t, compareTrees(t, e.after, e.before), nil)
			}
			said.WriteString(transcript(e.name, findings))
			ran++
		})
	}
	if ran == len(edits) { // Else -run picked some.
		expectRecorded(t, filepath.Join("testdata", "findings", topic+".txt"), said.String())
	}
}

func transcript(name string, findings []report.Finding) string {
	if len(findings) == 0 {
		return ""
	}
	lines := []string{"## " + name}
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("%s:%d [%s] %s", f.File, f.Line, f.Outcome, f.Message), "- "+f.Before, "+ "+f.After)
	}
	return strings.Join(slices.DeleteFunc(lines, func(line string) bool { return line == "- " || line == "+ " }), "\n") + "\n"
}

func expectRecorded(t *testing.T, file, got string) {
	t.Helper()
	if *update {
		if err := os.WriteFile(file, []byte(got), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(strings.ReplaceAll(string(want), "\r\n", "\n"), got); diff != "" {
		t.Errorf("%s (-recorded +got); if the change is meant, run with -update:\n%s", file, diff)
	}
}

func compareFile(t testing.TB, name, before, after string) []report.Finding {
	t.Helper()
	return compareTrees(t, map[string]string{name: before}, map[string]string{name: after})
}
