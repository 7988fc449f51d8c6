package testindex

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/script/runner"
	"github.com/guardian/guardian/report"
)

// suite is some files, and the titles of what the runner runs of the first.
type suite struct {
	archive string
	titles  []string
}

var python = suite{`-- tests/test_a.py --
import pytest
from shop import fee
from helpers import make
from base import Shared

CASES = [(1, 2), (3, 4)]

@pytest.mark.parametrize("a, b", CASES)
def test_rows(a, b):
    assert fee(a) == b

def test_fixture(cart):
    assert cart.total == 5

class TestBox:
    def setup_method(self):
        self.box = make(6)
    def test_size(self):
        assert self.box.size == 7

class TestHeir(Shared):
    limit = 8
-- tests/conftest.py --
@pytest.fixture
def cart(item): return [item]
@pytest.fixture
def item(): return 9
@pytest.fixture(autouse=True)
def clock(): freeze(10)
-- tests/helpers.py --
def make(n): return Box(n, 11)
def unused(): return 12
-- tests/base.py --
class Root:
    def test_limit(self): assert self.limit > 13
class Shared(Root):
    kind = 15
-- other/conftest.py --
@pytest.fixture(autouse=True)
def elsewhere(): freeze(14)
`, []string{"test_rows[1-2]", "test_rows[3-4]", "test_fixture", "TestBox::test_size", "TestHeir::test_limit"}}

var javascript = suite{`-- src/a.test.ts --
import { fee } from './shop'
import { make } from '../test/helpers'
vi.mock('./clock')

describe('fee', () => {
  it.each([[1, 2], [3, 4]])('of %d', (a, b) => { expect(fee(a)).toBe(b) })
  it('is a/b', () => {
    expect(fee(5 as number)).toBe(6)
  })
})
describe('box', () => {
  let box
  beforeEach(() => { box = make(7) })
  it('has a size', () => { expect(box.size).toBe(8) })
  for (const side of ['top', 'end']) it(` + "`has ${side}`" + `, () => { expect(box[side]).toBe(9) })
})
-- test/helpers.ts --
export const make = (n) => new Box(n, 11)
export const unused = () => 12
-- vitest.setup.ts --
freeze(10)
`, []string{"fee > of 1", "fee > of 3", "fee > is a/b", "box > has a size", "box > has top", "box > has end"}}

var generated = suite{`-- a.test.ts --
import { first, last } from './words'
function group(name: string, f, cases) {
  describe(name, () => { for (const [a, b] of Object.entries(cases)) it(a, () => expect(f(a)).toBe(b)) })
}
const loose = (name, cases) => {
  describe(name, () => it('is there', () => expect(cases).toBeDefined()))
  it('counts', () => expect(cases.length).toBe(1))
}
group('first', first, { ab: 'a' })
group('last', last, { cd: 'd' })
loose('rest', [7])
function each(name, rows) {
  if (!Array.isArray(rows)) rows = Object.keys(rows)
  describe(name, () => { for (const row of rows) it(row, () => expect(last(row)).toBe('z')) })
}
each('rows', ['yz'])
`, []string{"first > ab", "last > cd", "rest > is there", "counts", "rows > yz"}}

var computed = suite{"-- a.test.js --\n" +
	"describe(`${Box.name} sums`, () => { it('adds', () => {}); it(`takes ${n} away`, () => {}) })\n" +
	"describe(Box.name, () => { it('is short', () => {}) })\n",
	[]string{"Box sums > adds", "Box sums > takes 1 away", "Box > is short"}}

var declaredElsewhere = suite{`-- test/a.test.ts --
import behaves from './behaves'
describe('box', () => { behaves(Box) })
-- test/behaves.ts --
export default function behaves(Kind) {
  it('has a size', () => expect(new Kind().size).toBe(1))
}
`, []string{"box > has a size"}}

func (s suite) index(from, to string) (x *Index, file string, ran []string) {
	var files []backend.File
	for _, f := range txtar.Parse([]byte(strings.Replace(s.archive, from, to, 1))).Files {
		files = append(files, backend.File{Path: f.Name, Source: f.Data})
	}
	for _, title := range s.titles {
		ran = append(ran, runner.Test(files[0].Path, title))
	}
	return Read(files), files[0].Path, ran
}

func TestWhichOldTestsAnEditMakesSuspects(t *testing.T) {
	for _, tc := range []struct {
		name     string
		suite    suite
		from, to string
		// want holds places among the titles.
		want []int
	}{
		{"a row is added", python, "[(1, 2),", "[(0, 1), (1, 2),", nil},
		{"a test is added", python, "class TestBox", "def test_new(): assert 1\nclass TestBox", nil},
		{"a check is added", python, "== 5", "== 5\n    assert cart", nil},
		{"a check that only reads comes first", python, "assert cart.total", "assert len(cart.items) == 1\n    assert cart.total", nil},
		{"a check of another literal comes first", python, "assert fee(a)", "assert fee(0, free=True) == 0\n    assert fee(a)", nil},
		{"a name is imported", python, "import fee", "import (Parcel, fee,)  # both", nil},
		{"a submodule is imported", python, "import pytest", "import pytest\nimport pytest.more", nil},
		{"a check gets a message", python, "== 5", "== 5, f'{cart} is off'", nil},
		{"a test is renamed", python, "test_fixture", "test_total", nil},
		{"an unused helper", python, "12", "0", nil},
		{"another folder's fixture", python, "14", "0", nil},
		{"a row is dropped", python, ", (3, 4)", "", []int{0, 1}},
		{"an import is bent", python, "from shop", "from fakes", []int{0, 1}},
		{"a submodule takes its package's name", python, "import pytest", "import pytest\nimport pytest.more as pytest", []int{0, 1, 2, 3, 4}},
		{"a name is taken over", python, "CASES =", "def fee(a): return a + 1\nCASES =", []int{0, 1}},
		{"a check that calls other code comes first", python, "assert fee(a)", "assert make(0)\n    assert fee(a)", []int{0, 1}},
		{"a check that acts on a fixture comes first", python, "assert cart.total", "assert not cart.total()\n    assert cart.total", []int{2}},
		{"a check that may use up a fixture comes first", python, "assert cart.total", "assert 0 not in cart\n    assert cart.total", []int{2}},
		{"a check that binds a name comes first", python, "assert cart.total", "assert (cart := FIVE)\n    assert cart.total", []int{2}},
		{"what is no check comes first", python, "assert cart.total", "return\n    assert cart.total", []int{2}},
		{"a test is shadowed", python, "class TestBox", "def test_fixture(): pass\nclass TestBox", []int{2}},
		{"a test is skipped", python, "def test_fixture", "@pytest.mark.skip\ndef test_fixture", []int{2}},
		{"a fixture's fixture", python, "return 9", "return 0", []int{2}},
		{"a fixture is overridden", python, "CASES =", "@pytest.fixture\ndef item(): pass\nCASES =", []int{2}},
		{"a set-up", python, "make(6)", "make(0)", []int{3}},
		{"a helper", python, "11", "0", []int{3}},
		{"a class is no longer collected", python, "class TestBox", "class Box", []int{3}},
		{"an inherited test", python, "13", "0", []int{4}},
		{"a base class gets a test", python, "kind = 15", "def test_more(self): pass\n    kind = 15", nil},
		{"a base class overrides a test", python, "kind = 15", "kind = 15\n    def test_limit(self): pass", []int{4}},
		{"a base class gets a set-up", python, "kind = 15", "kind = 15\n    def setup_method(self): pass", []int{4}},
		{"a base class gets a fixture", python, "kind = 15", "kind = 15\n    @pytest.fixture(autouse=True)\n    def test_env(self): pass", []int{4}},
		{"what an inherited test reads", python, "limit = 8", "limit = 0", []int{4}},
		{"a fixture for all", python, "10", "0", []int{0, 1, 2, 3, 4}},

		{"a row is added", javascript, "[3, 4]", "[3, 4], [5, 6]", nil},
		{"a check that only reads comes first", javascript, "expect(box.size)", "expect(box.open).not.toBe(true); expect(box.size)", nil},
		{"a check of another literal comes first", javascript, "expect(fee(5 as", "expect(() => fee(-1)).toThrow(RangeError); expect(fee(5 as", nil},
		{"a round is added", javascript, "'end'", "'end', 'side'", nil},
		{"a title is reworded", javascript, "is a/b", "works", nil},
		{"types and layout", javascript, "expect(fee(5 as number)).toBe(6)", "expect(\n fee(5),\n).toBe(6);", nil},
		{"the runner's globals are imported", javascript, "vi.mock", "import { expect, it, vi } from 'vitest'\nvi.mock", nil},
		{"one is imported as another", javascript, "vi.mock", "import { vi as expect } from 'vitest'\nvi.mock", []int{0, 1, 2, 3, 4, 5}},
		{"an arrow's parentheses", javascript, "(n) =>", "n =>", nil},
		{"an unused helper", javascript, "12", "0", nil},
		{"a row is edited", javascript, "[3, 4]", "[3, 5]", []int{0, 1}},
		{"a test is skipped", javascript, "it('is", "it.skip('is", []int{2}},
		{"a check that spies comes first", javascript, "expect(fee(5 as", "expect(vi.spyOn(fee, 'call')).toBeDefined(); expect(fee(5 as", []int{2}},
		{"a matcher is replaced first", javascript, "expect(fee(5 as", "expect.extend({ toBe: always }); expect(fee(5 as", []int{2}},
		{"a check that calls its subject comes first", javascript, "expect(box.size)", "expect(box.size).not.toThrow(); expect(box.size)", []int{3}},
		{"a round is dropped", javascript, ", 'end'", "", []int{4, 5}},
		{"a hook", javascript, "make(7)", "make(0)", []int{3, 4, 5}},
		{"a helper", javascript, "11", "0", []int{3, 4, 5}},
		{"a group is skipped", javascript, "describe('box'", "describe.skip('box'", []int{3, 4, 5}},
		{"another test is focused", javascript, "let box", "let box; it.only('new', () => {})", []int{0, 1, 2, 3, 4, 5}},
		{"a mock", javascript, "./clock", "./shop", []int{0, 1, 2, 3, 4, 5}},
		{"a set-up file", javascript, "10", "0", []int{0, 1, 2, 3, 4, 5}},

		{"a helper that declares tests", declaredElsewhere, "toBe(1)", "toBe(0)", []int{0}},
		{"the cases of one group", generated, "cd: 'd'", "cd: 'c'", []int{1}},
		{"cases that are not all in a group", generated, "[7]", "[8]", []int{0, 1, 2, 3, 4}},
		{"a row is added for a function that counts them", generated, "[7]", "[7, 8]", []int{0, 1, 2, 3, 4}},
		{"a row is added for a function that goes through them", generated, "['yz']", "['xz', 'yz']", nil},
		{"a row is dropped there", generated, "['yz']", "[]", []int{4}},
	} {
		old, file, ran := tc.suite.index("", "")
		today, _, _ := tc.suite.index(tc.from, tc.to)
		var got []int
		changes := old.ChangedFrom(today)
		for _, change := range changes {
			for _, unit := range change.Parts(ran) {
				got = append(got, slices.Index(ran, unit))
			}
		}
		if slices.Sort(got); !slices.Equal(got, tc.want) || tc.want == nil && changes != nil {
			t.Errorf("%s, %s: got %v in %d changes, want %v", file, tc.name, got, len(changes), tc.want)
		}
		if slices.ContainsFunc(changes, func(change backend.Change) bool { return change.Name != runner.FileTest(file) }) {
			t.Errorf("%s, %s: a file that the runner does not collect counts as a test", file, tc.name)
		}
		if test := runner.FileTest(file); tc.want != nil && old.Digest(test) == today.Digest(test) {
			t.Errorf("%s, %s: the digest is as it was", file, tc.name)
		}
	}
}

func TestTheStaticChecksNamesLeadToWhatRan(t *testing.T) {
	for name, tc := range map[string]struct {
		suite suite
		want  []int
	}{
		"test_rows": {python, []int{0, 1}}, "TestBox.test_size": {python, []int{3}}, "test_gone": {python, nil},
		"fee of %d": {javascript, []int{0, 1}}, "fee is a/b": {javascript, []int{2}}, "box has top": {javascript, []int{4, 5}},
		"sums adds": {computed, []int{0}}, "sums takes away": {computed, []int{1}}, "name is short": {computed, []int{2}},
	} {
		x, file, ran := tc.suite.index("", "")
		var got []int
		for _, unit := range x.PartsOf(report.Test{File: file, Name: name}, append(ran, runner.FileTest(file))) {
			got = append(got, slices.Index(ran, unit))
		}
		if diff := cmp.Diff(tc.want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", name, diff)
		}
	}
}

func TestChangedValuesAreCountedOnlyWhereNothingElseChanged(t *testing.T) {
	old, file, _ := python.index("", "")
	for to, want := range map[string]int{"(3, 5)": 1, "(4, 5)": 2, "(3, f(4))": 0} {
		today, _, _ := python.index("(3, 4)", to)
		if count, ok := old.ChangedValues(today, runner.FileTest(file)); count != want || ok != (want > 0) {
			t.Errorf("%s: got %d, %t", to, count, ok)
		}
	}
}
