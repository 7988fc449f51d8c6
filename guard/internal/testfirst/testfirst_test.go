package testfirst

import (
	"testing"

	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/guardtest"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/report"
)

func TestEditsWithoutATestAreWarnedOfAndThenRefused(t *testing.T) {
	p := guardtest.NewRepo(t, map[string]string{
		"guardian.yaml": "tdd: {enabled: true, max_edits: 2}", "cart.py": "x = 1", "shop.py": "x = 1", "test_shop.py": "",
	})
	w := p.Open(hook.Event{})
	changes := []*workspace.Change{workspace.NewChange(w.File("cart.py")), workspace.NewChange(w.File("shop.py"))}
	for _, want := range []report.Severity{report.Warning, report.Error} {
		untested := Untested(t.Context(), changes)
		if got := Judge(untested); len(got) != 1 || got[0].File != "cart.py" || got[0].Severity != want {
			t.Errorf("got %+v, want one %s for cart.py", got, want)
		}
		Count(t.Context(), untested)
	}
}
