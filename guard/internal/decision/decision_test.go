package decision

import (
	"fmt"
	"testing"
	"time"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/guardtest"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/report"
)

var (
	weakening = report.Finding{Check: report.CheckStatic, Severity: report.Error, Message: "m"}
	warning   = report.Finding{Check: report.CheckStatic, Severity: report.Warning, Message: "m"}
)

func decide(p guardtest.Project, event hook.Event, findings ...report.Finding) Outcome {
	w := p.Open(event)
	defer w.Commit()
	_, outcome := Make(p.Context(), w, findings, nil)
	return outcome
}

func TestMakeFollowsThePolicy(t *testing.T) {
	p := guardtest.NewRepo(t, nil)
	for i, tt := range []struct {
		onFinding config.OnFinding
		canAsk    bool
		finding   report.Finding
		want      Outcome
	}{
		{config.Deny, true, weakening, Refused},
		{config.Deny, true, warning, Passed},
		{config.Ask, true, weakening, Asked},
		{config.Ask, false, weakening, Refused},
		{config.Warn, true, weakening, Passed},
		{config.Warn, true, finding.SelfProtection("", "m"), Refused},
	} {
		p.Put(config.FileName, fmt.Sprintf("guard: {on_finding: %s}", tt.onFinding))
		if got := decide(p, hook.Event{CanAsk: tt.canAsk, Call: hook.Call{ID: fmt.Sprint(i)}}, tt.finding); got != tt.want {
			t.Errorf("%+v: got %d", tt, got)
		}
	}
}

func TestAnAllowanceAndAnEventAreUsedOnce(t *testing.T) {
	p := guardtest.NewRepo(t, nil)
	w := p.Open(hook.Event{})
	w.State(t.Context()).Allowances = []state.Refusal{{Digest: "allowed", Time: time.Now()}}
	w.Commit()
	for _, step := range []struct {
		id, digest, origin string
		want               Outcome
	}{
		{"1", "other", "project", Refused},
		{"1", "other", "project", Refused},
		{"1", "other", "plugin", Duplicate},
		{"2", "allowed", "project", AllowedOnce},
		{"2", "allowed", "plugin", Duplicate},
		{"3", "allowed", "project", Refused},
	} {
		if got := decide(p, hook.Event{Origin: step.origin, Call: hook.Call{ID: step.id, Digest: step.digest}}, weakening); got != step.want {
			t.Errorf("%+v: got %d", step, got)
		}
	}
}
