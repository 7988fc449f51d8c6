package static

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/interpret"
	"github.com/guardian/guardian/static/internal/source"
)

// TestLowering holds the trees of the cases to the facts in testdata/facts. A comparison cannot show a
// fault that misreads both of its sides alike.
func TestLowering(t *testing.T) {
	isTest := config.Config{}.IsTest
	for _, file := range caseFiles(t) {
		var listing strings.Builder
		var last map[string]string
		for _, e := range readCases(t, file) {
			if maps.Equal(e.before, last) {
				continue
			}
			last = e.before
			tree, _ := source.Pair(treeOf(last), treeOf(last), isTest)
			for _, name := range slices.Sorted(maps.Keys(last)) {
				if !source.Readable(name) || !holdsTests(name, isTest) {
					continue
				}
				lowered, err := interpret.Read(tree, name)
				if err != nil {
					t.Fatalf("%s: %s: %v", file, name, err)
				}
				for _, c := range lowered.Cases {
					listCase(&listing, c)
				}
			}
		}
		expectRecorded(t, filepath.Join("testdata", "facts", strings.TrimSuffix(filepath.Base(file), ".cases")+".txt"), listing.String())
	}
}

// listCase writes each asserted check under the steps that lead to it, leaving out those that it has written.
func listCase(w *strings.Builder, c *fact.Case) {
	roles := [...]string{fact.Query: "ask", fact.Action: "do", fact.Tamper: "edit", fact.Store: "store"}
	states := [...]string{
		fact.Live: "check", fact.Skipped: "skipped", fact.Unreachable: "unreachable",
		fact.Swallowed: "swallowed", fact.Unawaited: "unawaited", fact.Constant: "constant",
	}
	listed := map[*fact.Step]bool{}
	var listSteps func(*fact.Step)
	listSteps = func(step *fact.Step) {
		if step != nil && !listed[step] {
			listed[step] = true
			listSteps(step.Before)
			fmt.Fprintf(w, "  %s %s\n", roles[step.Role], step.Term)
		}
	}
	fmt.Fprintf(w, "%s:%d %s\n", c.File.Path, c.Site.Line(), c.Name)
	for _, check := range c.Checks {
		if check.Implied {
			continue
		}
		listSteps(check.Setup)
		fmt.Fprintf(w, "  %s %s", states[check.State], check.Claim)
		for _, guard := range check.Given {
			fmt.Fprintf(w, ", if %s", guard.Condition)
		}
		w.WriteString("\n")
	}
}
