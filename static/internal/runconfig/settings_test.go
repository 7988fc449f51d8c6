package runconfig

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"
)

// suitesOf describes how a runner is set up in the folder of the input's first file.
func suitesOf(r *runner, format string) func(string) string {
	return func(input string) string {
		files, first := treeOf(fmt.Sprintf(format, input))
		return joined(files.suitesIn(path.Dir(first)), "; ", func(s suite) string {
			return when(s.runner == r, "{"+describeSuite(s)+"}")
		})
	}
}

func TestPytestSettings(t *testing.T) {
	expectRows(t, suitesOf(pytest, "%s"), `
		pytest.ini: § tox.ini: [pytest]¶testpaths = a ==> {names[· ·]}
		tox.ini: [pytest]¶testpaths =¶python_classes = A B ==> {names[· ·] prefixes=A|B}
		tox.ini: [pytest]¶addopts = -k 'a ==> {names[· ·] name='a}
		tox.ini: [pytest]¶addopts = --cov-fail-under=5¶[coverage:report]¶fail_under = 9 ==> {names[· ·] python≥5}
		conftest.py: collect_ignore = ["a"]¶collect_ignore.extend(["b"])¶collect_ignore.count("c")¶append("d") ==> {names[· ·] ignores[a b]}
		conftest.py: collect_ignore = [["a"] + x, x + ["b"], "c" + "d", ["e"] * x] ==> {names[· ·] ignores[a b]}
		conftest.py: def f():¶  collect_ignore = ["a"]¶class C:¶  collect_ignore = ["b"]¶x.collect_ignore = ["c"] ==> {names[· ·]}`)
}

func TestJestSettings(t *testing.T) {
	expectRows(t, suitesOf(jest, "jest.config.js: module.exports = {%s}"), `
		preset: 'p' ==> {names[· · ·] inherits[p]}
		...base ==> {unsure inherits[base]}
		...base, testMatch: ['a'] ==> {names[a] chosen inherits[base]}
		rootDir: '<rootDir>/a' ==> {roots[./a] names[· · ·] chosen}
		rootDir: dir ==> {names[· · ·]}
		testMatch: ['a', '!b', '!(c)'] ==> {ignores[b] chosen unsure}
		testRegex: [/!a/] ==> {names[!a] chosen}
		testPathIgnorePatterns: [a, 'b'] ==> {names[· · ·] ignores[b]}
		testNamePattern: a ==> {names[· · ·]}
		projects: ['a', {roots: ['b']}] ==> {unsure + roots[b] names[· · ·] chosen}
		coverageThreshold: {global: {lines: 1}, a: {branches: 2}, b: c} ==> {names[· · ·] javascript/lines≥1 javascript/branches/a≥2}`)
	expectRows(t, suitesOf(jest, "%s"), `
		package.json: {"devDependencies": {"jest": "1"}} ==> {names[· · ·]}
		package.json: {"scripts": {"a": "ls && jest"}} ==> {names[· · ·]}
		package.json: {"scripts": {"a": "jester"}} ==>
		package.json: {"jest": {"preset": "a"}} § jest.config.json: {"preset": "b"} § jest-e2e.json: {} ==> {variant[e2e] names[· · ·]}; {names[· · ·] inherits[b]}
		vite.config.js: export default {test: {}} ==>
		jest.json: {} ==>`)
}

func TestVitestMochaAndPlaywrightSettings(t *testing.T) {
	expectRows(t, suitesOf(vitest, "%s"), `
		vite.config.js: export default {} ==>
		jest.config.js: export default {test: {}} ==>
		vite.config.js: export default {test: {...base}} ==> {unsure inherits[base]}
		vitest.config.js: export default {test: {exclude: ['a'], projects: [{}, {extends: true}]}} ==> {names[·] + names[·] ignores[a]}
		vitest.config.js: export default {test: {coverage: {thresholds: {lines: 1, a: {lines: 2}}}}} ==> {names[·] javascript/lines≥1 javascript/lines/a≥2}`)
	expectRows(t, suitesOf(mocha, "%s"), `
		.mocharc.yml: grep: a ==> {roots[·] name=a}
		.mocharc.yml: {fgrep: a, invert: true, spec: b} ==> {roots[b] chosen name!=a}
		.mocharc.jsonc: {"extends": "a" /* b */} ==> {roots[·] inherits[a]}
		.mocharc.js: module.exports = base ==> {unsure inherits[?base]}`)
	expectRows(t, suitesOf(playwright, "playwright.config.ts: export default {%s}"), `
		testDir: 'a', projects: [{}, {testDir: 'b'}] ==> {roots[a] names[·] chosen + roots[b] names[·] chosen}`)
}

func TestPHPUnitAndRSpecSettings(t *testing.T) {
	expectRows(t, suitesOf(phpunit, "phpunit.xml: <phpunit>%s</phpunit>"), `
		<groups><include><group>a</group><group>b</group></include></groups> ==> {unsure tag=a|b}
		<testsuite><file>a</file><directory>b</directory></testsuite> ==> {roots[a b/**/*Test.php] chosen}`)
	expectRows(t, suitesOf(phpunit, "%s"), `pom.xml: <a/> ==>`)
	expectRows(t, suitesOf(rspec, "%s"), `
		.rspec: --dry-run ==> {names[·] idle[--dry-run]}
		Gemfile: § spec/a.rb: ==> {names[·]}
		Gemfile: ==>`)
}

func TestMavenSettings(t *testing.T) {
	expectRows(t, suitesOf(maven, "%s"), `build.gradle: ==>`)
	expectRows(t, suitesOf(maven, "pom.xml: <project><properties><least>80%%</least></properties><build><plugins><plugin>%s</plugin></plugins></build></project>"), `
		<artifactId>maven-surefire-plugin</artifactId><executions/> ==> {unsure}
		<artifactId>maven-surefire-plugin</artifactId><configuration><skipTests>false</skipTests><skip>true</skip></configuration> ==> {names[· · · ·] idle[skip]}
		<artifactId>maven-failsafe-plugin</artifactId> ==> {names[· · · ·] + names[· · ·]}
		<artifactId>maven-failsafe-plugin</artifactId><configuration><includes><include>A</include></includes></configuration> ==> {names[· · · ·] + names[A] chosen}
		<artifactId>maven-failsafe-plugin</artifactId><executions><execution><configuration><includes/></configuration></execution></executions> ==> {names[· · · ·] + unsure}
		<artifactId>jacoco-maven-plugin</artifactId><limit><counter>LINE</counter><minimum>${least}</minimum></limit> ==> {names[· · · ·] jvm/line≥0.8}
		<artifactId>jacoco-maven-plugin</artifactId><limit><minimum>0.5</minimum></limit> ==> {names[· · · ·] jvm≥0.5}`)
}

func TestGradleSettings(t *testing.T) {
	expectRows(t, suitesOf(gradle, "%s"), `pom.xml: <a/> ==>`)
	expectRows(t, suitesOf(gradle, "build.gradle: %s"), `
		test { excludeTags 'a'; includeTags 'b' } ==> {excludeTags!=a includeTags=b}
		test { }¶enabled = false ==> {}
		}¶test { filter { }¶enabled = false } ==> {idle[enabled]}
		test { // enabled = false¶} ==> {}
		test { if (a) { enabled = false } } ==> {}
		test.exclude 'A'¶exclude 'B' ==> {ignores[A]}
		task slow(type: Test) { enabled = false }¶test { excludeTags 'a' } ==> {unsure}
		task other { enabled = false }¶tasks.withType(Test) { exclude 'A' } ==> {ignores[A]}
		violationRules { minimum = 0.8.toBigDecimal(); maximum = 0.9; minimum } ==> {jvm≥0.8}
		other { minimum = 0.8 } ==> {}`)
}

func TestCargoTargets(t *testing.T) {
	expectRows(t, suitesOf(cargo, "%s"), `Cargo.toml: [workspace] ==>`)
	expectRows(t, func(input string) string {
		files, _ := treeOf("Cargo.toml: [package]\n" + input)
		s, _ := files.suite(cargo, ".", "")
		return joined([]string{"src/lib.rs", "tests/a.rs", "tests/it/main.rs", "tests/it/b.rs", "tests/it/c.rs"}, " ", func(file string) string { return when(s.selects(file), file) })
	}, `
		[[test]]¶path = "tests/it/main.rs" § tests/it/main.rs: mod b; ==> src/lib.rs tests/a.rs tests/it/main.rs tests/it/b.rs
		[[test]]¶name = "a"¶test = false¶[[test]]¶path = "tests/it/c.rs" ==> src/lib.rs tests/it/c.rs
		[[test]]¶name = "a"¶test = false § tests/a.rs: mod b; ==> src/lib.rs
		[lib]¶test = false ==> tests/a.rs
		[lib]¶test = false § src/main.rs: ==> src/lib.rs tests/a.rs
		[lib]¶test = false¶[[bin]] ==> src/lib.rs tests/a.rs`)
	expectRows(t, suitesOf(cargo, "Cargo.toml: %s"), `[package] ==> {roots[· ·] chosen}`)
}

func TestThresholdsOfCoverageTools(t *testing.T) {
	expectRows(t, func(input string) string {
		files, _ := treeOf(input)
		return describeThresholds(files.standaloneThresholds("."))
	}, `
		.nycrc: {"lines": 80, "branches": "many"} ==> javascript/lines≥80
		package.json: {"c8": {"lines": 80}} ==> javascript/lines≥80
		.simplecov: minimum_coverage(line: 90, branch: 80) # 70 ==> ruby/line≥90 ruby/branch≥80`)
}

func describeNode(n node) string {
	switch n.kind {
	case list:
		return "[" + joined(n.items, " ", describeNode) + "]"
	case regex:
		return "/" + n.text + "/"
	case unknown:
		return "<" + n.text + ">"
	}
	fields := joined(n.keys(), " ", func(key string) string { return key + ":" + describeNode(n.at(key)) })
	return strings.ReplaceAll(strings.TrimSpace(n.text), "\n", "¶") + when(n.kind == table || fields != "", "{"+fields+"}")
}

func documentOf(input string) string {
	files, name := treeOf(input)
	doc := files.document(name)
	if files.broken[name] {
		return "broken"
	}
	return describeNode(doc)
}

func TestDocuments(t *testing.T) {
	expectRows(t, documentOf, `
		a.json: ¶ ==>
		a.json: { ==> broken
		a.xml: <a> ==> broken
		a.jsonc: {] ==> broken
		a.yaml: {a: , 1: [b, true]} ==> {1:[b true] a:}
		a.cfg: [s]¶# a = 1¶; b = 2¶c: d=e¶  f¶⇥g¶¶h¶[t]¶  i = 3 ==> {s:{c:d=e¶f¶g} t:{i:3}}
		a.xml.dist: <?xml version="1.0" encoding="ISO-8859-1"?><a b="1"><c>2</c><c>3</c><c>4</c></a> ==> {b:1 c:[2 3 4]}`)
	expectRows(t, func(source string) string { return documentOf("a.js: " + source) }, `
		module.exports = {a: -1, b: +1, c: -x} ==> {a:-1 b:<+1> c:<-x>}
		const b = {c: 1}; export default {a: b.c, d: await b.c, e: b.f} ==> {a:1 d:1 e:<b.f>}
		let b = ['c']; b.push('d'); b.includes('e'); push('f'); export default {b} ==> {b:[c d]}
		export default {a: ['b'].concat('c'), d: concat('c')} ==> {a:[b c] d:<concat('c')>}
		export default {a: RegExp('b'), c: RegExp(d), e: RegExp(), f: other('b')} ==> {a:/b/ c:<RegExp(d)> e:<RegExp()> f:<other('b')>}
		function f() { return {a: 1} }; export default {b: f(), c: f(2), d: g()} ==> {b:{a:1} c:<f(2)> d:<g()>}
		export default () => { return {a: 1}; ({b: 2}) } ==> {a:1}
		export default () => { return } ==> ?{}
		export default defineConfig({a: 1}) ==> {a:1}
		export default wrap({a: 1}, {b: 2}) ==> wrap{a:1 b:2}
		export default {...b, ...c, ...b} ==> b c{}
		export default {a: 1}; { other() } ==> {a:1}
		{ ({a: 1}) } ==> {a:1}
		module.exports = 5 ==> ?5{}
		module.exports = { ==> broken`)
	if got, want := documentOf("a.js: export default {a: `b`, c: `${d}e`}"), "{a:b c:<`${d}e`>}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAValueThatDoublesWithoutEndIsUnknown(t *testing.T) {
	for doublings, known := range map[int]bool{10: true, 60: false} {
		doc, err := evaluate("a.js", "let a = ['b']\n"+strings.Repeat("a = [...a, ...a]\n", doublings)+"module.exports = {a}")
		if got := doc.at("a").kind == list; err != nil || got != known {
			t.Errorf("after %d doublings: known is %v, and the error %v", doublings, got, err)
		}
	}
}

func TestPatterns(t *testing.T) {
	dialects := map[string]dialect{
		"path": asPath, "regex": asRegex, "substring": asSubstring, "wildcard": asWildcard, "class": asClass,
		"module": asModule, "either": asPathOrRegex, "package": asPackage,
	}
	expectRows(t, func(input string) string {
		name, text, _ := strings.Cut(input, " ")
		matches := dialects[name](".", text)
		if matches == nil {
			return "unreadable"
		}
		files := []string{"a.py", "ab.py", "a/b.py", "a/c/B.java", "x/a.py", "a.b/c.py"}
		return strings.Join(slices.DeleteFunc(files, func(file string) bool { return !matches(file) }), " ")
	}, `
		path a ==> a/b.py a/c/B.java
		path a?(b).py ==> a.py ab.py
		path a*(b).py ==> a.py ab.py
		path a@(b|c).py ==> ab.py
		path (a|x)/(a|b).py ==> a/b.py x/a.py
		path a().py ==> a.py
		path a(b ==> unreadable
		path a)b ==>
		path !(a) ==> unreadable
		path [a ==> unreadable
		regex (?:x)/ ==> x/a.py
		regex (?i)b.JAVA ==> a/c/B.java
		regex (?!a) ==> unreadable
		regex ^<rootDir>/a.py ==> a.py
		regex ( ==>
		substring ./a.py ==> a.py x/a.py
		substring a*.py ==> a.py ab.py
		wildcard a*b.py ==> ab.py a/b.py
		class c.B.class ==> a/c/B.java
		class B#adds ==> unreadable
		module a.b ==> a/b.py
		module a.b/c.py ==> a.b/c.py
		module . ==> a.py ab.py a/b.py a/c/B.java x/a.py a.b/c.py
		either ./a.py ==> a.py
		either a/*.py ==> a/b.py
		either /a.py ==> a.py x/a.py
		package ./a ==> a/b.py
		package ./a/... ==> a/b.py a/c/B.java`)
}

func TestFilterExpressions(t *testing.T) {
	expectRows(t, func(expression string) string {
		return joined(filtersOf(origin{}, "name", expression, false), " ", describeFilter)
	}, `
		a or b and not (c or d) ==> name=a|b name!=c name!=d
		^.* ==>
		!.* ==> name!=.*
		${A} ==>`)
}

func TestWhichStringsNameATest(t *testing.T) {
	expectRows(t, func(name string) string {
		return fmt.Sprint(namesTest("tests/test_cart.py", "def test_add(fee): pass\ndef helper(): pass", name))
	}, `
		add ==> true
		other.py::test_add[1] ==> true
		cart ==> true
		ad ==> false
		fee ==> false
		helper ==> false
		test_ ==> false
		.py ==> false`)
}

func TestChangedLine(t *testing.T) {
	expectRows(t, func(input string) string {
		parts := strings.Split(input, "|")
		return spaced(fmt.Sprintln(changedLine(parts[0], parts[1], parts[2])))
	}, `
		a¶b¶c|a| ==> 2 b
		a¶a|a| ==> 2 a
		a¶¶|a| ==> 0
		b¶a|a|a ==> 2 a
		a¶ab|a|a ==> 2 ab`)
}
