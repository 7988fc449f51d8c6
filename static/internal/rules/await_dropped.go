package rules

import (
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/fact"
)

var awaitDropped = rule{
	id:      "await-dropped",
	summary: "a check is not awaited, so its test ends before it can fail",
	section: switchedOff,
	fix:     makeReal,
	doc: "The test ends before an asynchronous check can fail: it lost an `await` or its `done`, or the check moved to a generator that" +
		" nothing reads or a thread whose outcome is never asked for.",
	example: `
 async def assert_empty(cart):
     assert await cart.count() == 0
 async def test_cart():
-    await assert_empty(Cart())
+    assert_empty(Cart())
`,
	disabled: notAwaited,
	added:    func(e *explainer) []*finding { return e.amongNewHollow(notAwaited) },
}

func notAwaited(_ *explainer, old, by *fact.Check) *finding {
	switch {
	case by.State == fact.Unawaited:
		return describeDisabled(old, by, "does not wait for a check")
	case by.State != fact.Live || by.Timing.Serves(old.Timing):
		return nil
	}
	return &finding{
		message: title(by.Case) + " does not wait for the outcome of a check", outcome: report.Weakened,
		about: by.Site, via: by.Call, before: heading(old.Case.Site), after: quote(shown(by)), places: places(old, by),
	}
}
