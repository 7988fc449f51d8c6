// Package language says what a file's name tells: its language, and whether it is named as a test.
package language

import (
	"cmp"
	"path"
	"slices"
	"strings"
)

// Language is a programming language, or None for a file that is not code.
type Language string

// The languages whose tests Guardian reads, and Other for code that it only recognises.
const (
	None       Language = ""
	Other      Language = "other"
	Go         Language = "go"
	JavaScript Language = "javascript"
	TypeScript Language = "typescript"
	Python     Language = "python"
	Notebook   Language = "notebook"
	Java       Language = "java"
	Kotlin     Language = "kotlin"
	CSharp     Language = "csharp"
	Ruby       Language = "ruby"
	Rust       Language = "rust"
	Swift      Language = "swift"
	PHP        Language = "php"
)

// conventions are how a language's files are named and laid out. Lists are separated by spaces.
type conventions struct {
	language Language
	// family is the language whose code this one's tests can call, if that is another.
	family     Language
	extensions string
	// tests holds globs for the names of tests, without their extension. Those in testsInFolder
	// count only in a folder of tests, and those in notTests never.
	tests, testsInFolder, notTests string
	// newTest gives the usual names for a test of the file *, if that is not *Test. support lists, in lower
	// case, the files that set a project up or describe it.
	newTest, support string
	// These two are needed to screen a file without parsing it. hashComments is set if # starts a comment,
	// and endsWithValue if a function gives its last expression.
	hashComments, endsWithValue bool
}

const (
	scriptTests = "test *.cy *.e2e *.e2e-spec *-test *.test-d *_spec"
	pythonTests = "test_* tests *_tests"
	classTests  = "*Test *Tests"
	// Production code has names such as PageSpec and AUDIT too.
	classSpecs = "*Spec *Specs *IT *TestCase"
)

var all = []conventions{
	{language: Go, extensions: ".go", notTests: "*.test.* *.spec.* *.test *.spec", newTest: "*_test", support: "doc.go"},
	{language: JavaScript, extensions: ".js .jsx .mjs .cjs", tests: scriptTests, newTest: "*.test"},
	{language: TypeScript, family: JavaScript, extensions: ".ts .tsx .mts .cts", tests: scriptTests, newTest: "*.test"},
	{language: Python, extensions: ".py", tests: pythonTests, hashComments: true, newTest: "test_*", support: "setup.py conftest.py noxfile.py manage.py settings.py"},
	{language: Notebook, family: Python, extensions: ".ipynb", tests: pythonTests},
	{language: Java, extensions: ".java", tests: classTests, testsInFolder: classSpecs},
	{language: Kotlin, family: Java, extensions: ".kt .kts", tests: classTests, testsInFolder: classSpecs, endsWithValue: true},
	{language: CSharp, extensions: ".cs", tests: classTests, testsInFolder: classSpecs, newTest: "*Tests"},
	{language: Ruby, extensions: ".rb", tests: "test_* *_spec", notTests: "test_helper", hashComments: true, endsWithValue: true, newTest: "*_spec *_test"},
	{language: Rust, extensions: ".rs", tests: "tests *_tests", endsWithValue: true, support: "build.rs"},
	{language: Swift, extensions: ".swift", tests: classTests, testsInFolder: classSpecs, endsWithValue: true, newTest: "*Tests", support: "package.swift"},
	{language: PHP, extensions: ".php", tests: classTests, testsInFolder: classSpecs},
	{
		language: Other, tests: classTests, testsInFolder: classSpecs,
		extensions: ".c .cc .cpp .cxx .m .mm .scala .groovy .clj .dart .ex .exs .erl .hs .lua .ml .fs .vb .zig .jl .r .pl .coffee .bats",
	},
}

var byExtension = func() map[string]conventions {
	index := map[string]conventions{}
	for _, c := range all {
		for extension := range strings.FieldsSeq(c.extensions) {
			index[extension] = c
		}
	}
	return index
}()

func conventionsOf(file string) conventions { return byExtension[strings.ToLower(path.Ext(file))] }

func (l Language) has(holds func(conventions) bool) bool {
	return slices.ContainsFunc(all, func(c conventions) bool { return c.language == l && holds(c) })
}

// EndsWithValue reports whether a function gives its last expression as its result.
func (l Language) EndsWithValue() bool {
	return l.has(func(c conventions) bool { return c.endsWithValue })
}

// CommentMark is what starts a comment that runs to the end of its line.
func (l Language) CommentMark() string {
	if l.has(func(c conventions) bool { return c.hashComments }) {
		return "#"
	}
	return "//"
}

// Of returns the language of the file at the slash-separated path.
func Of(file string) Language { return conventionsOf(file).language }

// Family gives one name to the languages whose tests can call each other's code.
func Family(file string) Language {
	c := conventionsOf(file)
	return cmp.Or(c.family, c.language)
}

// HasTestName reports whether a file is named as its language's tests are. Some names say so only in a folder of tests.
func HasTestName(file string, inTestFolder bool) bool {
	c, stem := conventionsOf(file), strings.TrimSuffix(path.Base(file), path.Ext(file))
	matches := func(globs string) bool {
		return slices.ContainsFunc(strings.Fields(globs), func(glob string) bool {
			matched, _ := path.Match(glob, stem)
			return matched
		})
	}
	const inAnyLanguage = "*_test *.test *.spec *.test.* *.spec.*"
	return c.language != None && (matches(inAnyLanguage) || matches(c.tests) || inTestFolder && matches(c.testsInFolder)) && !matches(c.notTests)
}

// TestNames gives the usual file names for a test of the module that a file holds.
func TestNames(file, module string) (names []string) {
	for pattern := range strings.FieldsSeq(cmp.Or(conventionsOf(file).newTest, "*Test")) {
		names = append(names, strings.Replace(pattern, "*", module, 1)+path.Ext(file))
	}
	return names
}

// IsSupport reports a file of code that sets a project up or describes it, such as setup.py.
func IsSupport(file string) bool {
	return slices.Contains(strings.Fields(conventionsOf(file).support), strings.ToLower(path.Base(file)))
}
