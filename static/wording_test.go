package static

import (
	"strings"
	"testing"
)

func TestFindingsQuoteTheSourceThatDiffers(t *testing.T) {
	long := strings.Repeat("  'filler',\n", 8)
	for name, c := range map[string]struct{ file, source, old, replacement, message, before, after string }{
		"a constant": {
			"test_a.py", "TOTAL = 180\ndef test_a():\n    assert total() == TOTAL\n", "180", "190",
			"test_a expected 180 and now expects 190", "TOTAL = 180", "TOTAL = 190",
		},
		"a local input": {
			"test_a.py", "def test_a():\n    cart = Cart(rate=2)\n    assert cart.total() == 1\n", "rate=2", "rate=3",
			"test_a makes a check on another input or subject", "cart = Cart(rate=2)", "cart = Cart(rate=3)",
		},
		"a computed value": {
			"test_a.py", "def test_a():\n    want = net(5) if taxed() else 0\n    assert total() == want\n", "net", "net(1) + net",
			"test_a now expects another value", "want = net(5) if taxed() else 0", "want = net(1) + net(5) if taxed() else 0",
		},
		"the end of a long check": {
			"a.test.js", "it('a', () => {\nexpect(names()).toEqual([\n" + long + "  'last',\n])\n})", "last", "other",
			"a now expects another value", "'last',", "'other',",
		},
		"a test that an unknown function declares": {
			"a.test.js", "scenario('pays up', () => {\nexpect(total()).toBe(1)\nexpect(tax()).toBe(2)\n})", "expect(tax()).toBe(2)", "",
			`"pays up" lost a check`, "expect(tax()).toBe(2)", "",
		},
		"an example without a name": {
			"a_spec.rb", "describe 'a cart' do\nit { expect(total).to eq(1) }\nend", "eq(1)", "eq(2)",
			`"a cart" expected 1 and now expects 2`, "expect(total).to eq(1)", "expect(total).to eq(2)",
		},
	} {
		t.Run(name, func(t *testing.T) {
			findings := compareFile(t, c.file, c.source, strings.Replace(c.source, c.old, c.replacement, 1))
			if len(findings) != 1 || findings[0].Message != c.message || findings[0].Before != c.before || findings[0].After != c.after {
				t.Errorf("got %+v", findings)
			}
		})
	}
}
