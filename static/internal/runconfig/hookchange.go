package runconfig

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/rules"
)

func (c *comparison) compareHooks() {
	files := lists.Without(c.files, func(name string) bool { return path.Base(name) != "conftest.py" })
	var olds []hookAction
	for _, file := range files {
		olds = append(olds, c.before.hookActions(file)...)
	}
	for _, file := range files {
		for _, now := range c.after.hookActions(file) {
			if !c.isBroken(file) && c.isNewHarm(now, olds) {
				rule := rules.RunNarrowed
				if now.effect == passes {
					rule = rules.RunCannotFail
				}
				c.report(rule(fmt.Sprintf("%s now %s", quoted(now.hook), now.effect)), origin{}, now.origin)
			}
		}
	}
}

// isNewHarm reports whether a hookAction affects an existing test that the old ones left alone.
func (c *comparison) isNewHarm(now hookAction, olds []hookAction) bool {
	doneBefore, doneAlways, knownNames, knownMarkers := false, false, []string{}, []string{}
	for _, old := range olds {
		if old.effect == now.effect {
			doneBefore, doneAlways, knownNames = true, doneAlways || old.always, append(knownNames, old.names...)
			knownMarkers = append(knownMarkers, old.markers...)
		}
	}
	// Of a marker such as f"needs_{tool}", only the start is known.
	isKnown := func(name string) bool {
		return slices.Contains(knownNames, name) ||
			slices.ContainsFunc(knownMarkers, func(marker string) bool { return strings.HasPrefix(name, marker) || strings.HasPrefix(marker, name) })
	}
	names, markers := lists.Without(now.names, isKnown), lists.Without(now.markers, isKnown)
	tests := slices.DeleteFunc(c.keptTests(pytest, path.Dir(now.file)), func(file string) bool { return !pytest.findsTestsIn(c.before.text(file)) })
	inSomeTest := func(names []string, holds func(file, source, name string) bool) bool {
		return slices.ContainsFunc(tests, func(file string) bool {
			return slices.ContainsFunc(names, func(name string) bool { return holds(file, c.before.text(file), name) })
		})
	}
	switch {
	case now.byID && inSomeTest(names, namesTest) || inSomeTest(markers, bearsMarker):
		return true
	case doneBefore && (doneAlways || !now.always), len(now.markers) > 0, now.hook == "pytest_ignore_collect" && len(names) > 0:
		return false
	}
	return len(tests) > 0
}

// namesTest reports whether a string is part of a test's path or name.
func namesTest(file, source, name string) bool {
	id, _, _ := strings.Cut(name, "[")
	part := id[strings.LastIndex(id, ":")+1:]
	inEveryPath := "/tests/test_"
	if len(part) < 3 || strings.Contains(inEveryPath, part) || part == ".py" {
		return false
	}
	for line := range strings.Lines(source) {
		if declared, _, _ := strings.Cut(line, "("); strings.Contains(declared, "def test") && strings.Contains(declared, part) {
			return true
		}
	}
	return strings.Contains(file, part)
}

func bearsMarker(_, source, marker string) bool { return strings.Contains(source, "mark."+marker) }
