package static

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/guardian/guardian/static/internal/changetest"
)

// Each finding is shown by its outcome and the old line that it blames, with a ! if it expects another value.
func TestWhichCheckTookWhosePlace(t *testing.T) {
	const python = "test_a.py: from shop import Cart, fee, must_fee, render, slow, tax, wrap¶def test_a():¶  "
	const branches = python + "«if slow():¶    assert fee(2) == 0¶  else:¶    assert fee(2) == 7→"
	const rows = "for kg, want in [(1, 5), (2, 7)]:¶    assert "
	const steps = "s = Store(1)¶  s.open(2)¶  s.fill(3, 4, 5)¶  "
	open := func(input string) (Result, string) { return compareChange(t, input), "" }
	changetest.Expect(t, open, func(result Result, _ string) any {
		var said []string
		for _, f := range result.Findings {
			said = append(said, fmt.Sprint(f.Outcome, map[bool]string{true: "!"}[f.ExpectsOther], " ", f.Before))
		}
		slices.Sort(said)
		return strings.Join(said, "; ")
	}, `
		`+python+`c = Cart(«1→2»)¶  «assert c.a == 1¶  →»assert c.b == 2 ==> removed assert c.a == 1; rewritten c = Cart(1)
		`+python+`«assert fee(2) == "ab"¶  →»assert "«a→c»" in fee(2) ==> rewritten! assert "a" in fee(2); rewritten! assert fee(2) == "ab"
		`+branches+`want = 0 if slow() else 7¶  assert fee(2, 1) == want» ==> rewritten! assert fee(2) == 0; rewritten! assert fee(2) == 7
		`+branches+`if slow():¶    assert fee(2) == 0» ==> removed assert fee(2) == 7
		`+python+`«→assert fee(9) > 0¶def test_b():¶  »`+rows+`«fee→must_fee»(kg) == want § shop.py: def fee(kg): pass¶def must_fee(kg): pass ==> rewritten assert fee(kg) == want
		`+python+`«`+rows+`fee(kg) == want→assert fee(1) == 5¶def test_b():¶  assert tax(2) == 7» ==> removed assert fee(kg) == want
		`+python+`x = «[1]→[2]»¶  assert len(render(x)) == len(wrap(x)) § shop.py: def wrap(x): pass¶def render(x): pass ==> rewritten x = [1]
		`+python+`assert render(7, 8) == wrap(«7→8») § shop.py: def wrap(x): pass¶def render(x): pass ==> rewritten! assert render(7, 8) == wrap(7)
		`+python+`assert render(«7) == 7→8) == 8» ==> rewritten! assert render(7) == 7
		test_a.py: from shop import *¶def «test_a():¶  `+steps+`assert load(1) is None→test_b():¶  assert load(2) is None» ==> rewritten def test_a(): s = Store(1) s.open(2) s.fill(3, 4, 5) assert load(1) is None
		test_a.py: from shop import *¶def «test_a():¶  `+steps+`assert load(1) is None→test_b():¶  assert load(2) is not None» ==> rewritten! def test_a(): s = Store(1) s.open(2) s.fill(3, 4, 5) assert load(1) is None`)
}
