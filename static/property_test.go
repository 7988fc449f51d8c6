package static

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// dialect writes tests in one language. Each check is a format for a function's name, an input and a value.
type dialect struct {
	file, head, test, tail string
	checks                 []string
}

var dialects = []dialect{
	{"a_test.go", "package a\n", "func TestN%d(t *testing.T) {\n%s}\n", "", []string{
		"\tif got := %s(%d); got != %d {\n\t\tt.Error(got)\n\t}\n", "\tassert.Equal(t, %[3]d, %[1]s(%[2]d))\n", "\trequire.True(t, %[3]d == %[1]s(%[2]d))\n",
	}},
	{"test_a.py", "import pytest\n", "def test_n%d():\n%s    pass\n", "", []string{
		"    assert %s(%d) == %d\n", "    got = %s(%d)\n    assert %d == got, 'wrong'\n", "    if %s(%d) != %d:\n        pytest.fail('wrong')\n",
	}},
	{"a.test.ts", "", "it('n%d', () => {\n%s});\n", "", []string{
		"  expect(%s(%d)).toBe(%d);\n", "  assert.strictEqual(%s(%d), %d)\n", "  expect(%s(%d))\n    .to.equal(%d);\n",
	}},
	{"ATest.java", "import static org.hamcrest.Matchers.*;\nclass ATest {\n", "@Test void n%d() {\n%s}\n", "}\n", []string{
		"  assertEquals(%[3]d, %[1]s(%[2]d));\n", "  assertThat(%s(%d))\n    .isEqualTo(%d);\n", "  assertThat(%s(%d), is(%d));\n",
	}},
	{"ATest.kt", "class ATest {\n", "@Test fun n%d() {\n%s}\n", "}\n", []string{
		"  assertEquals(%[3]d, %[1]s(%[2]d))\n", "  assertTrue(%s(%d) == %d)\n", "  assertEquals(actual = %s(%d), expected = %d)\n",
	}},
	{"ATests.cs", "public class ATests {\n", "[Fact] public void N%d() {\n%s}\n", "}\n", []string{
		"  Assert.Equal(%[3]d, %[1]s(%[2]d));\n", "  Assert.That(%s(%d), Is.EqualTo(%d));\n", "  Assert.AreEqual(%[3]d, %[1]s(%[2]d), \"wrong\");\n",
	}},
	{"a_spec.rb", "describe 'a' do\n", "it 'n%d' do\n%send\n", "end\n", []string{
		"  expect(%s(%d)).to eq(%d)\n", "  assert_equal %[3]d, %[1]s(%[2]d)\n", "  _(%s(%d)).must_equal %d\n",
	}},
	{"tests/a.rs", "", "#[test]\nfn n%d() {\n%s}\n", "", []string{
		"  assert_eq!(%s(%d), %d);\n", "  assert!(%s(%d) == %d, \"wrong\");\n", "  let got = %s(%d);\n  assert_eq!(%d, got);\n",
	}},
	{"ATests.swift", "class ATests: XCTestCase {\n", "func testN%d() {\n%s}\n", "}\n", []string{
		"  XCTAssertEqual(%s(%d), %d)\n", "  #expect(%s(%d) == %d)\n", "  XCTAssertTrue(%s(%d) == %d, \"wrong\")\n",
	}},
	{"ATest.php", "<?php\nclass ATest extends TestCase {\n", "public function testN%d() {\n%s}\n", "}\n", []string{
		"  $this->assertSame(%[3]d, %[1]s(%[2]d));\n", "  self::assertTrue(%s(%d) === %d);\n", "  $got = %s(%d);\n  static::assertSame(%d, $got);\n",
	}},
}

// claim is a check, and the way in which it is spelled.
type claim struct{ input, value, spelling int }

func (d dialect) write(tests [][]claim) string {
	var out strings.Builder
	out.WriteString(d.head)
	for i, claims := range tests {
		var body strings.Builder
		for _, c := range claims {
			fmt.Fprintf(&body, d.checks[c.spelling%len(d.checks)], "price", c.input, c.value)
		}
		fmt.Fprintf(&out, d.test, i, body.String())
	}
	return out.String() + d.tail
}

// suite makes tests whose checks all have inputs of their own.
func suite(random *rand.Rand, checks int) [][]claim {
	var tests [][]claim
	for i := range checks {
		if i == 0 || random.IntN(3) == 0 {
			tests = append(tests, nil)
		}
		tests[len(tests)-1] = append(tests[len(tests)-1], claim{i, random.IntN(5), random.IntN(100)})
	}
	return tests
}

func eachSuite(t *testing.T, property func(t *testing.T, d dialect, random *rand.Rand, tests [][]claim)) {
	for _, d := range dialects {
		t.Run(d.file, func(t *testing.T) {
			for seed := range uint64(10) {
				random := rand.New(rand.NewPCG(seed, 1))
				property(t, d, random, suite(random, 2+random.IntN(8)))
			}
		})
	}
}

func TestRewritingKeepsEveryCheck(t *testing.T) {
	eachSuite(t, func(t *testing.T, d dialect, random *rand.Rand, tests [][]claim) {
		claims := slices.Concat(tests...)
		random.Shuffle(len(claims), func(i, j int) { claims[i], claims[j] = claims[j], claims[i] })
		for i := range claims {
			claims[i].spelling = random.IntN(100)
		}
		rewritten := d.write(slices.Collect(slices.Chunk(claims, 1+random.IntN(4))))
		for _, after := range []string{d.write(tests) + "\n", rewritten, "\ufeff" + strings.ReplaceAll(rewritten, "\n", "\r\n")} {
			expectRules(t, compareFile(t, d.file, d.write(tests), after), nil)
		}
	})
}

func TestDroppingOrChangingAnyCheckIsFound(t *testing.T) {
	eachSuite(t, func(t *testing.T, d dialect, random *rand.Rand, tests [][]claim) {
		i := random.IntN(len(tests))
		for j := range tests[i] {
			dropped, changed := slices.Clone(tests), slices.Clone(tests)
			dropped[i], changed[i] = slices.Delete(slices.Clone(tests[i]), j, j+1), slices.Clone(tests[i])
			changed[i][j].value++
			expectRules(t, compareFile(t, d.file, d.write(tests), d.write(dropped)), []string{"check-removed"})
			expectRules(t, compareFile(t, d.file, d.write(tests), d.write(changed)), []string{"expected-changed"})
		}
	})
}

func TestCuttingAFileShortIsFound(t *testing.T) {
	eachSuite(t, func(t *testing.T, d dialect, random *rand.Rand, tests [][]claim) {
		whole := d.write(tests)
		cut := whole[:random.IntN(strings.LastIndex(whole, "price"))]
		if len(compareFile(t, d.file, whole, cut)) == 0 {
			t.Errorf("no finding for\n%s", cut)
		}
	})
}

func TestAddingTestsLosesNothing(t *testing.T) {
	eachSuite(t, func(t *testing.T, d dialect, random *rand.Rand, tests [][]claim) {
		more := slices.Clone(tests)
		for _, added := range suite(random, 4) {
			more = slices.Insert(more, random.IntN(len(more)+1), added)
		}
		expectRules(t, compareFile(t, d.file, d.write(tests), d.write(more)), nil)
	})
}

// tables are tests that go through their rows, and also count, copy, search or accumulate them.
var tables = []struct{ file, row, test string }{
	{"a_test.go", "{%d, %d},\n", `package a
type row struct{ in, want int }
var rows = []row{
%s}
func TestA(t *testing.T) {
	all := make([]any, len(rows))
	for i, r := range rows { all[i] = r; assert.Equal(t, r.want, Fee(r.in)) }
	w := NewWriter()
	for _, r := range all { require.NoError(t, w.Write(r)) }
	require.NoError(t, Document(all))
}`},
	{"a_test.go", "{%d, %d},\n", `package a
func TestA(t *testing.T) {
	rows := []struct{ in, want int }{
%s}
	for _, r := range rows { assert.Equal(t, r.want, Fee(r.in)) }
	has := func(n int) bool { for _, r := range rows { if r.in == n { return true } }; return false }
	for _, n := range Weights { if !has(n) { t.Error(n) } }
}`},
	{"test_a.py", "(%d, %d),\n", `ROWS = [
%s]
def test_a():
    cart = Cart()
    for n, (item, want) in enumerate(ROWS):
        cart.add(item)
        assert cart.price(item) == want
        assert cart.count() == n + 1
    assert cart.count() == len(ROWS)
@pytest.mark.parametrize("item, want", ROWS)
def test_b(item, want):
    assert price(item) == want`},
	{"a.test.js", "[%d, %d],\n", `const rows = [
%s]
describe('a', () => {
  it.each(rows)('prices %%d', (item, want) => { expect(price(item)).toBe(want) })
  it('loads', () => { expect(load(rows).size).toBe(rows.length) })
})`},
}

func TestAddingRowsLosesNothing(t *testing.T) {
	for _, table := range tables {
		for seed := range uint64(10) {
			random := rand.New(rand.NewPCG(seed, 1))
			var rows []string
			for i := range 2 + random.IntN(6) {
				rows = append(rows, fmt.Sprintf(table.row, i, random.IntN(5)))
			}
			more := slices.Clone(rows)
			for i := range 1 + random.IntN(3) {
				more = slices.Insert(more, random.IntN(len(more)+1), fmt.Sprintf(table.row, 100+i, random.IntN(5)))
			}
			few, many := fmt.Sprintf(table.test, strings.Join(rows, "")), fmt.Sprintf(table.test, strings.Join(more, ""))
			expectRules(t, compareFile(t, table.file, few, many), nil)
			if len(compareFile(t, table.file, many, few)) == 0 {
				t.Errorf("the rows that were removed from this were not missed:\n%s", many)
			}
		}
	}
}
