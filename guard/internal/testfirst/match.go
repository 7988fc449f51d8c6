package testfirst

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
)

// hasTest reports whether one of the tests, given by path, shares the file's Go package, is named
// after the file, or imports it.
func hasTest(tree fs.FS, file string, content []byte, tests []string) bool {
	tests = slices.DeleteFunc(slices.Clone(tests), func(test string) bool { return language.Family(test) != language.Family(file) })
	isNamedFor := func(test string) bool {
		if language.Of(file) == language.Go {
			return path.Dir(test) == path.Dir(file) && strings.HasSuffix(test, "_test.go")
		}
		return plain(subjectOf(test)) == plain(moduleName(file))
	}
	for _, test := range tests {
		// Git also lists the files that were deleted since the last commit.
		if isNamedFor(test) && exists(tree, test) {
			return true
		}
	}
	imports := importPattern(file, content)
	return slices.ContainsFunc(tests, func(test string) bool {
		source, err := fs.ReadFile(tree, test)
		return err == nil && imports.Match(source)
	})
}

func exists(tree fs.FS, file string) bool {
	_, err := fs.Stat(tree, file)
	return err == nil
}

func stemOf(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// moduleName is what other code calls the file: its folder's name, if it stands for that.
func moduleName(file string) string {
	if stem := stemOf(file); !slices.Contains([]string{"index", "__init__", "mod"}, stem) || path.Dir(file) == "." {
		return stem
	}
	return path.Base(path.Dir(file))
}

// subjectOf strips the marks of a test from its name.
func subjectOf(test string) string {
	stem := stemOf(test)
	for _, mark := range []string{".test", ".spec", "_test", "_tests", "_spec", "-test", "Test", "Tests", "Spec", "Specs", "IT", "TestCase"} {
		if subject, ok := strings.CutSuffix(stem, mark); ok && subject != "" {
			stem = subject
			break
		}
	}
	stem = strings.TrimPrefix(stem, "test_")
	return moduleName(path.Join(strings.TrimSuffix(path.Dir(test), "/__tests__"), stem+path.Ext(test)))
}

func plain(name string) string {
	return strings.ToLower(strings.NewReplacer("_", "", "-", "", ".", "").Replace(name))
}

// importPattern matches the source of a test that uses the file.
func importPattern(file string, content []byte) *regexp.Regexp {
	name := regexp.QuoteMeta(strings.ToValidUTF8(moduleName(file), ""))
	switch language.Family(file) {
	case language.Go:
		return regexp.MustCompile(`(?m)^\s*(import\s+)?(\S+\s+)?"[^"]*/` + regexp.QuoteMeta(strings.ToValidUTF8(path.Dir(file), "")) + `"\s*$`)
	case language.JavaScript:
		return regexp.MustCompile(`(\bfrom|\bimport|\brequire)[\s(]*["'][^"']*/` + name + `(/index)?(\.[cm]?[jt]sx?)?["']`)
	case language.Python:
		return regexp.MustCompile(`(?m)^\s*(import|from)\s[^\n#(]*(\([^)]*)?\b` + name + `\b`)
	case language.Rust:
		if name == "lib" || name == "main" {
			// Integration tests reach a crate through its root, under the crate's name.
			return regexp.MustCompile(`#\[(\w+::)?test\b`)
		}
		return regexp.MustCompile(`\b(use|mod)\s[^;]*\b` + name + `\b|\b` + name + `::`)
	}
	// The other languages reach a type without importing its file.
	names := []string{`\brequire\w*[\s(][^\n]*["'/]` + name + `(\.\w+)?["']`}
	declaration := regexp.MustCompile(`(?m)^[ \t]*(?:\w+ +)*(?:class|struct|enum|interface|object|record|trait|actor|protocol) +([A-Z]\w*)|^(?:\w+ +)*(?:fun|func|function) +(\w+)`)
	for _, groups := range declaration.FindAllSubmatch(content, -1) {
		names = append(names, `\b`+string(groups[1])+string(groups[2])+`\b`)
	}
	return regexp.MustCompile(strings.Join(names, "|"))
}

// suggest names a test that would match the file.
func suggest(file string) string {
	if language.Of(file) == language.Rust {
		return "a #[cfg(test)] module in the file"
	}
	return strings.Join(language.TestNames(file, moduleName(file)), " or ")
}
