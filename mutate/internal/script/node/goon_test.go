package node

import (
	"slices"
	"testing"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/script/runner"
)

func TestATestGoesOnPastItsChecks(t *testing.T) {
	const project = `
-- old.test.js --
import assert from "node:assert";
const expectOne = (n) => { expect(n).toBe(1); };
describe("old", () => {
  test.each([2])("of %d", async (n) => {
    if (n) expect(n).toBe(1); else expect(n).toBe(0)
    assert.equal(n, 3);
    [2, 4].forEach((other) => { expect(n).toBe(other) });
    await expect(Promise.resolve(n)).resolves.toBe(5);
    expect(() => { expectOne(n); }).toThrow();
    try { expect(n).toBe(6); } catch {}
    globalThis.__guardian.on(1);
  });
});
test("by a helper", () => { expectOne(2); globalThis.__guardian.on(1); });
test("endless", () => { for (;;) expect(1).toBe(2); });
`
	withEach(t, nil, func(t *testing.T, in install) {
		f := in.open(t, []byte(project))
		for _, c := range []struct {
			title        string
			goOn, wentOn bool
			failures     int
		}{{"old > of 2", true, true, 4}, {"old > of 2", false, false, 1}, {"by a helper", true, false, 1}, {"endless", true, false, 1001}} {
			test := runner.Test("old.test.js", c.title)
			job := backend.Job{Orders: backend.Orders{Record: true, Only: []string{test}}}
			if c.goOn {
				job.GoOn = job.Only
			}
			o := f.expect(job, backend.Failed, test)
			gotToTheEnd := slices.ContainsFunc(o.Tests, func(test *backend.Test) bool { return len(test.Reach) > 0 })
			if !o.Finished || o.WentOn != c.wentOn || gotToTheEnd != c.wentOn || len(o.Failed) != c.failures {
				t.Errorf("%+v: finished: %t, went on: %t, got to the end: %t, %d failures", c, o.Finished, o.WentOn, gotToTheEnd, len(o.Failed))
			}
		}
	})
}
