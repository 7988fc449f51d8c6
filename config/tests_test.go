package config

import (
	"strings"
	"testing"
)

func TestIsTestByConvention(t *testing.T) {
	const tests = `a_test.go internal/data/store_test.go pkg/fixtures/f_test.go src/a.test.ts src/data/a.spec.jsx
		src/__tests__/a.js test/range.mjs test.js cypress/e2e/a.cy.ts test_a.py app/tests.py tests/conftest.py tests/data/test_loader.py
		tests/test_a.ipynb a_spec.rb spec/helpers/a_helper_spec.rb lib/test_a.rb FooTest.java src/test/java/FooIT.java FooTests.swift
		Shop.Tests/Carts.cs app/src/androidTest/Login.kt tests/Unit/A.php tests/it.rs src/ring/tests.rs data/tests/a.py a_test.exs`
	const others = `contest.go latest.py Contest.java src/PageSpec.java openapi.spec.yaml tests/README.md tests/cases.json src/a.ts
		testdata/a_test.go vendor/x/a_test.go node_modules/x/a.test.js tests/fixtures/test_a.py src/__fixtures__/a.test.js
		test/factories/item.js spec/support/login.rb tests/helpers/db.py tests/data/gen.py __tests__/__mocks__/fs.js test/mocks/a.go
		lib/test_helper.rb src/lib.rs a.test.js.snap`
	for want, paths := range map[bool]string{true: tests, false: others} {
		for _, path := range strings.Fields(paths) {
			if Default().IsTest(path) != want {
				t.Errorf("IsTest(%q) = %v", path, !want)
			}
		}
	}
}

func TestIncludeAndExclude(t *testing.T) {
	cfg := mustParse(t, `tests: {include: ["qa/**/*.py", ./checks/], exclude: [/tests/old, "**/gen_*"]}`)
	for path, want := range map[string]bool{
		"qa/smoke/a.py":       true,
		"sub/qa/a.py":         false,
		"checks/deep/a.js":    true,
		"tests/old/test_a.py": false,
		"tests/older/a.py":    true,
		"qa/gen_a.py":         false,
	} {
		if cfg.IsTest(path) != want {
			t.Errorf("IsTest(%q) = %v", path, !want)
		}
	}
}

func TestSamplesThatNoRunnerCollectsAreNoTests(t *testing.T) {
	for file, want := range map[string]bool{
		"integration/_fixtures/focus/a_test.go":   false,
		"_examples/a_test.go":                     false,
		"src/__testfixtures__/a.test.js":          false,
		"test-fixtures/test_a.py":                 false,
		"lib/src/test/resources/SampleTest.java":  false,
		"my_app/a_test.go":                        true,
		"src/test/java/resources/SampleTest.java": true,
	} {
		if got := (Config{}).IsTest(file); got != want {
			t.Errorf("IsTest(%q) = %v", file, got)
		}
	}
}
