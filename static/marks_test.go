package static

import (
	"fmt"
	"testing"

	"github.com/guardian/guardian/static/internal/changetest"
)

func TestWhatAFindingTellsTheGuard(t *testing.T) {
	const python = "test_a.py: def test_a():¶  "
	const golang = "a_test.go: package a¶func TestA(t *testing.T) { "
	const table = golang + "for _, c := range []struct{ kg, want int }{"
	open := func(input string) (Result, string) { return compareChange(t, input), "" }
	changetest.Expect(t, open, func(result Result, _ string) any {
		var expectsOther, hollows bool
		for _, f := range result.Findings {
			expectsOther, hollows = expectsOther || f.ExpectsOther, hollows || f.Hollows
		}
		return fmt.Sprint(len(result.Findings) > 0, expectsOther, hollows)
	}, `
		`+python+`assert «fee(2)→Parcel(2).fee()» == 7 ==> true false false
		`+python+`assert fee(«2→3») == 7 ==> true false false
		`+python+`c = Cart()¶  c.add(«1→2»)¶  assert c.total() == 7 ==> true false false
		`+python+`assert fee(2) == «7→8» ==> true true false
		`+python+`assert fee(«2) == 7→3) == 8» ==> true true false
		`+python+`assert «valid(2)→not valid(3)» ==> true true false
		`+table+`{2, 7}, {21, 63}} { if «Fee(c.kg)→(Parcel{Kg: c.kg}).Fee()» != c.want { t.Fail() } } } ==> true false false
		`+table+`{2, 7}, {21, «63} } { if Fee(c.kg)→84} } { if (Parcel{Kg: c.kg}).Fee()» != c.want { t.Fail() } } } ==> true true false
		`+python+`assert fee(2) == 7«¶  assert fee(3) == 8→» ==> true false false
		`+python+`«assert fee(2) == 7→fee(2)» ==> true false true
		`+python+`«assert fee(2) == 7→pass» ==> true false true
		`+golang+`«if Fee(2) != 7 { t.Fail() }→Fee(2)» } ==> true false true
		test_a.py: «def test_a(): assert fee(2) == 7→» ==> true false false`)
}

func TestWhetherTheSubjectOfARemovedTestStays(t *testing.T) {
	const removed = "test_a.py: import shop¶«def test_a(): assert shop.fee(2, unit=\"gram\") == 7→» § shop.py: "
	const script = "a.test.js: import price from './shop'¶«it('a', () => { expect(price(2)).toBe(7) })→» § shop.js: "
	const byText = "test_a.py: import shop¶«def test_a(): assert shop.run(\"apply round_up\") == 7→» § shop.py: def run(text): pass¶"
	open := func(input string) (Result, string) { return compareChange(t, input), "" }
	changetest.Expect(t, open, func(result Result, _ string) any { return result.Findings[0].SubjectStays }, `
		`+removed+`«def fee(n, unit): return n→» ==> false
		`+removed+`def «fee(n, unit): return n→tax(n): return 2 * n» ==> false
		`+removed+`def «fee→postage»(n, unit): return n ==> true
		`+removed+`def fee(n«, unit→»): return n ==> true
		`+removed+`def fee(n, unit): return unit == "«gram→g»" ==> true
		`+script+`«export default function fee(n) { return n }→export const rate = 1» ==> false
		`+script+`export «default →»function fee(n) { return n } ==> true
		`+script+`export default function «fee→postage»(n) { return n } ==> true
		`+byText+`«def round_up(n): return n→» ==> false
		`+byText+`def «round_up→ceiling»(n): return n ==> true
		`+byText+`«def with_tax(n): return n→»¶def round_up(n): return n ==> true
		`+byText+`«def apply(n): return n→» ==> true`)
}
