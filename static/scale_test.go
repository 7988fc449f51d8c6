package static

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/guardian/guardian/report"
)

func TestManyTestsThatSayTheSameKeepTheirChecks(t *testing.T) {
	const test = "def test_NAME%d():\n    cart = Cart()\n    assert cart.total() == 1\n"
	before, after := numbered(strings.ReplaceAll(test, "NAME", "a"), 300), numbered(strings.ReplaceAll(test, "NAME", "b"), 300)
	expectRules(t, compareFile(t, "test_a.py", before, after), nil)
}

func TestALongTestMayMakeEachCheckStricter(t *testing.T) {
	before := "def test_a():\n" + numbered("    assert price(%d) > 0\n", 500)
	after := strings.ReplaceAll(before, "> 0", "== 1")
	expectRules(t, compareFile(t, "test_a.py", before, after), nil)
	findings := compareFile(t, "test_a.py", before, strings.Replace(after, "price(400) == 1", "price(400) == 0", 1))
	if len(findings) != 1 || findings[0].Line != 402 {
		t.Errorf("got %+v, want one finding on line 402", findings)
	}
}

func TestATableTooLongToUnrollMayGrowButNotShrink(t *testing.T) {
	test := func(items string) string {
		return fmt.Sprintf("def test_a():\n    rows = [%s]\n    for row in rows:\n        assert price(row) > 0\n", items)
	}
	few, more := test(numbered("%d, ", 4001)), test(numbered("%d, ", 4002))
	expectRules(t, compareFile(t, "test_a.py", few, more), nil)
	if len(compareFile(t, "test_a.py", more, few)) == 0 {
		t.Error("a lost row was not reported")
	}
}

func TestAWholeValueIsMatchedInPartsUpToALimit(t *testing.T) {
	for items, passes := range map[int]bool{64: true, 65: false} {
		before := "def test_a():\n    assert f() == [" + numbered("%d, ", items) + "]\n"
		after := fmt.Sprintf("def test_a():\n    x = f()\n    assert len(x) == %d\n", items) + numbered("    assert x[%[1]d] == %[1]d\n", items)
		if findings := compareFile(t, "test_a.py", before, after); passes != (len(findings) == 0) {
			t.Errorf("%d items give %v", items, rulesOf(findings))
		}
	}
}

func TestALongTableAfterAnotherSetUpIsOneRewrite(t *testing.T) {
	test := "def test_a():\n    shop = Shop()\n%s    for n, fee in [" + numbered("(%[1]d, %[1]d), ", 300) + "]:\n        assert shop.has(n)\n        assert shop.fee(n) == fee\n"
	findings := compareFile(t, "test_a.py", fmt.Sprintf(test, ""), fmt.Sprintf(test, "    shop.open()\n"))
	if len(findings) != 1 || findings[0].Outcome != report.Rewritten {
		t.Errorf("got %d findings of %v, want one rewrite", len(findings), rulesOf(findings))
	}
}

func TestALargeChangeIsExcusedOnlyWhereItReachesChangedCode(t *testing.T) {
	tests := "from shop import fee, tax\n" + numbered("def test_%[1]d(): assert fee(%[1]d) == «1→2»\n", manyLost+1) + "def test_tax(): assert tax() == «1→2»"
	c, _ := changeOf("test_a.py: " + tests + " § shop.py: def fee(n): return «1→2»¶def tax(): return 1")
	result, err := c.tests()
	if err != nil {
		t.Fatal(err)
	}
	errs := slices.DeleteFunc(slices.Clone(result.Findings), func(f report.Finding) bool { return f.Severity != report.Error })
	if len(result.Findings) != manyLost+2 || len(errs) != 1 || errs[0].Affects[0].Name != "test_tax" {
		t.Errorf("got %d findings, of which these are errors: %+v", len(result.Findings), errs)
	}
}
