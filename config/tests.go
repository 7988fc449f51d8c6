package config

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/guardian/guardian/internal/language"
)

// IsTest reports whether the file is a test. The path is relative to the repository root, with
// forward slashes. Test modules inside Rust source files are found by reading, not by this.
func (c Config) IsTest(file string) bool {
	if matchesAny(c.Tests.Exclude, file) {
		return false
	}
	return matchesAny(c.Tests.Include, file) || isTestByConvention(file)
}

// matchesAny lets a glob that names a folder stand for everything in it.
func matchesAny(globs []string, file string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		glob = strings.TrimPrefix(path.Clean(glob), "/")
		return doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
	})
}

func isTestByConvention(file string) bool {
	lang := language.Of(file)
	if lang == language.None {
		return false
	}
	place := placeOf(path.Dir(file))
	switch {
	case place.foreign:
		return false
	case strings.HasSuffix(file, "_test.go"):
		return true
	case place.fixture:
		return false
	case lang != language.Go && hasTestName(path.Base(file), lang, place.underTests):
		// Runners collect these in helpers/ and data/ too: there they test the helpers or the data layer.
		return true
	}
	return place.underTests && !place.support
}

// place is what a file's folders say about it.
type place struct {
	underTests bool
	support    bool // in a folder of helpers below the innermost test folder
	fixture    bool // input for tests, whatever its name
	foreign    bool // never run as this project's tests
}

func placeOf(dir string) place {
	var p place
	for folder := range strings.SplitSeq(dir, "/") {
		switch strings.ToLower(folder) {
		case "__tests__", "test", "tests", "spec", "androidtest":
			p.underTests, p.support = true, false
		case "support", "helpers", "factories", "__mocks__", "mocks", "data":
			p.support = true
		case "fixtures":
			p.fixture = p.fixture || p.underTests
		case "__fixtures__":
			p.fixture = true
		case "testdata", "node_modules", "vendor", "site-packages", ".git":
			p.foreign = true
		default:
			// .NET keeps tests in a project of their own, such as Shop.Tests.
			if strings.Contains(folder, ".") && strings.HasSuffix(folder, "Tests") {
				p.underTests, p.support = true, false
			}
		}
	}
	return p
}

func hasTestName(name string, lang language.Language, underTests bool) bool {
	stem := strings.TrimSuffix(name, path.Ext(name))
	endsIn := func(suffixes ...string) bool {
		return slices.ContainsFunc(suffixes, func(s string) bool { return strings.HasSuffix(stem, s) })
	}
	if strings.Contains(name, ".test.") || strings.Contains(name, ".spec.") || endsIn("_test") {
		return true
	}
	switch lang {
	case language.Python, language.Notebook:
		return strings.HasPrefix(stem, "test_") || stem == "tests" || endsIn("_tests")
	case language.Ruby:
		return strings.HasPrefix(stem, "test_") && stem != "test_helper" || endsIn("_spec")
	case language.JavaScript, language.TypeScript:
		return stem == "test" || endsIn(".cy", ".e2e", ".e2e-spec", "-test", ".test-d", "_spec")
	case language.Rust:
		return stem == "tests" || endsIn("_tests")
	case language.Java, language.Kotlin, language.CSharp, language.Swift, language.PHP, language.Other:
		// Production code has names such as PageSpec and AUDIT too.
		return endsIn("Test", "Tests") || underTests && endsIn("Spec", "Specs", "IT", "TestCase")
	}
	return false
}
