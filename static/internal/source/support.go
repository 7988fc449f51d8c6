package source

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// IsSupport reports whether a file is a test, or code that is only there for tests.
func (t *Tree) IsSupport(name string) bool {
	return t.isTest(name) || hasHelperPath(name) || (hasHelperName(name) || hasGoHelperName(name)) && t.holdsChecks(name)
}

// MayHelp reports, by its path alone, whether a file may be there only for tests.
func MayHelp(name string) bool {
	return hasHelperPath(name) || hasHelperName(name) || hasGoHelperName(name)
}

// hasHelperName reports whether a file has a name that helpers beside their tests often have.
func hasHelperName(name string) bool {
	stem := strings.TrimLeft(Stem(name), "_")
	return path.Ext(name) != ".go" && slices.ContainsFunc([]string{"helper", "testing", "testlib", "checks", "assert", "fixtures", "support", "contract", "mixin"}, func(word string) bool {
		return strings.HasPrefix(stem, word) || strings.HasSuffix(strings.TrimSuffix(stem, "s"), "_"+strings.TrimSuffix(word, "s"))
	})
}

// hasGoHelperName reports whether a Go file or its package is named as those are that help the tests of others.
func hasGoHelperName(name string) bool {
	stem, isGo := strings.CutSuffix(path.Base(name), ".go")
	pkg := path.Base(path.Dir(name))
	return isGo && !strings.HasSuffix(stem, "_test") && (slices.Contains(goHelperPackages, pkg) || slices.ContainsFunc([]string{stem, pkg}, func(word string) bool {
		return word != "testdata" && (strings.HasPrefix(word, "test") || strings.HasSuffix(word, "test") || word == "e2e")
	}))
}

var goHelperPackages = strings.Fields("assert assertions check checks expect fixture fixtures golden harness helper helpers must require")

var assertion = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\s*(assert |self\.assert|import pytest|(await )?expect\(|.*\btesting\.(T|TB|B|F)\b)`)
})

// holdsChecks reports whether a file asserts, on either side, and has tests beside it but none of its own.
// For Go it is enough that it names a type of the package testing.
func (t *Tree) holdsChecks(name string) bool {
	t.access.Lock()
	defer t.access.Unlock()
	if answer, ok := t.helpers[name]; ok {
		return answer
	}
	stem := Stem(name)
	asserts, hasTests, isTested := false, false, false
	for _, side := range t.sides {
		text, _ := fs.ReadFile(side, name)
		asserts = asserts || assertion().Match(text)
		entries, _ := fs.ReadDir(side, path.Dir(name))
		for _, entry := range entries {
			if other := join(path.Dir(name), entry.Name()); t.isTest(other) || entry.IsDir() && hasHelperPath(other) {
				hasTests, isTested = true, isTested || strings.Contains(entry.Name(), stem)
			}
		}
	}
	t.helpers[name] = asserts && (hasTests && !isTested || path.Ext(name) == ".go")
	return t.helpers[name]
}

// hasHelperPath reports whether a path says that its code is only there for tests.
func hasHelperPath(name string) bool {
	if path.Ext(name) == ".go" {
		return false
	}
	if stem := strings.TrimSuffix(path.Base(name), ".php"); strings.HasSuffix(stem, "TestCase") && stem != "TestCase" {
		// PHPUnit asks that of the name of a base class.
		return true
	}
	if _, inside, ok := strings.Cut("/"+name, "/src/"); ok && path.Ext(name) == ".kt" {
		// Kotlin has a source set for each platform, such as commonTest.
		if set, _, _ := strings.Cut(inside, "/"); strings.HasSuffix(set, "Test") {
			return true
		}
	}
	for part := range strings.SplitSeq(strings.ToLower(strings.TrimSuffix(name, path.Ext(name))), "/") {
		if part == "__fixtures__" {
			part = "test"
		}
		switch strings.ReplaceAll(strings.ReplaceAll(part, "_", ""), "-", "") {
		case "test", "tests", "spec", "e2e", "conftest", "testutil", "testutils", "testhelper", "testhelpers", "testsupport":
			return !strings.Contains(name, "node_modules/")
		}
	}
	return false
}
