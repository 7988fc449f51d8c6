package runconfig

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
)

// expectRows takes lines of `input ==> result`. In an input, ¶ breaks a line and ⇥ is a tab.
func expectRows(t *testing.T, result func(input string) string, rows string) {
	t.Helper()
	for row := range strings.Lines(strings.TrimSpace(rows)) {
		input, want, found := strings.Cut(strings.TrimSpace(row), " ==>")
		if !found {
			t.Fatalf("cannot read the row %q", row)
		}
		if got := result(strings.NewReplacer("¶", "\n", "⇥", "\t").Replace(input)); got != strings.TrimSpace(want) {
			t.Errorf("%s\n got: %s\nwant:%s", input, got, want)
		}
	}
}

// treeOf reads `name: text § name: text`, and also returns the first name.
func treeOf(input string) (*tree, string) {
	files := fstest.MapFS{}
	for file := range strings.SplitSeq(input, " § ") {
		name, text, _ := strings.Cut(file, ":")
		files[name] = &fstest.MapFile{Data: []byte(strings.TrimPrefix(text, " "))}
	}
	first, _, _ := strings.Cut(input, ":")
	return newTree(files), first
}

func joined[T any](items []T, separator string, describe func(T) string) string {
	var texts []string
	for _, item := range items {
		if text := describe(item); text != "" {
			texts = append(texts, text)
		}
	}
	return strings.Join(texts, separator)
}

func spaced(parts ...string) string { return joined(parts, " ", strings.TrimSpace) }

func labelled(label, text string) string { return when(text != "", label+"["+text+"]") }

func when(holds bool, text string) string { return map[bool]string{true: text}[holds] }

// describeScope writes a runner's default pattern as a dot.
func describeScope(s scope) string {
	texts := func(patterns []pattern) string {
		return joined(patterns, " ", func(p pattern) string { return when(p.file != "", p.text) + when(p.file == "", "·") })
	}
	return spaced(labelled("roots", texts(s.roots)), labelled("names", texts(s.names)), labelled("ignores", texts(s.ignores)), when(s.chosen, "chosen"), when(s.unsure, "unsure"))
}

func describeFilter(f filter) string {
	return f.kind + when(f.drops, "!") + "=" + strings.Join(f.words, "|")
}

func describeThresholds(all []threshold) string {
	return joined(all, " ", func(t threshold) string {
		return fmt.Sprint(joined([]string{t.language, t.metric, t.part}, "/", strings.TrimSpace), "≥", t.value)
	})
}

func describeSuite(s suite) string {
	text := func(o origin) string { return o.text }
	return spaced(
		labelled("in", when(s.dir != ".", s.dir)), labelled("variant", s.variant), joined(s.scopes, " + ", describeScope),
		labelled("named", describeScope(s.named)), when(s.trustsPaths, "trusted"), joined(s.filters, " ", describeFilter),
		labelled("idle", joined(s.idle, " ", text)), labelled("lenient", joined(s.lenient, " ", text)),
		describeThresholds(s.thresholds), labelled("inherits", spaced(s.inherits)),
	)
}

// describeRun names a known runner, and puts in quotes a program that surely runs tests. A question mark follows one that may.
func describeRun(r run) string {
	name := r.program + "?"
	switch {
	case r.runner != nil:
		name = r.runner.name
	case r.sure:
		name = `"` + r.program + `"`
	case r.program == "":
		return ""
	}
	return spaced(name, describeSuite(r.suite), labelled("excuse", r.excuse))
}
