package approval

import (
	"errors"
	"testing"

	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/decision"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/guardtest"
	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/report"
)

// refused stores a refusal of session s, in which two tests become "new".
func refused(t *testing.T, made bool) (guardtest.Project, Queue) {
	p := guardtest.NewRepo(t, nil)
	w := p.Open(hook.Event{Session: "s", Call: hook.Call{Digest: "d"}})
	var (
		findings []report.Finding
		changes  []*workspace.Change
	)
	for _, path := range []string{"tests/a.py", "tests/b.py"} {
		findings = append(findings, finding.New(finding.RuleLocked, path, "m", ""))
		changes = append(changes, &workspace.Change{File: w.File(path), Before: []byte("old\n"), After: []byte("new\n")})
	}
	decision.StoreRefusal(t.Context(), w, findings, changes).Made = made
	w.Commit()
	q, err := Open(p.Root, "")
	p.Must(err)
	return p, q
}

func isAllowed(p guardtest.Project, path string) bool {
	return p.Open(hook.Event{}).File(path).Allowed([]byte("new\n"))
}

func TestAllowNeedsTheRightSessionAndFile(t *testing.T) {
	p, q := refused(t, false)
	other, err := Open(p.Root, "other")
	p.Must(err)
	if _, err := other.Give(t.Context(), Answer{File: ""}); !errors.Is(err, errNothingPending) {
		t.Errorf("from another session: %v", err)
	}
	if _, err := q.Give(t.Context(), Answer{File: "c.py"}); err == nil || isAllowed(p, "tests/a.py") {
		t.Errorf("for another file: %v", err)
	}
	if _, err := q.Give(t.Context(), Answer{File: "a.py"}); err != nil || !isAllowed(p, "tests/a.py") || !isAllowed(p, "tests/b.py") {
		t.Errorf("the whole call is not allowed: %v", err)
	}
	if text, err := q.Dismiss(t.Context()); err != nil || isAllowed(p, "tests/a.py") {
		t.Errorf("the allowance is not withdrawn: %q, %v", text, err)
	}
	if text, err := Approve(t.Context(), git.Repo(q.places[0])); err != nil {
		t.Errorf("a withdrawn allowance still waits for its trailer: %q, %v", text, err)
	}
}

func TestDamageIsAllowedFileByFile(t *testing.T) {
	p, q := refused(t, true)
	_, err := q.Give(t.Context(), Answer{File: "a.py"})
	p.Must(err)
	status, err := q.Status()
	p.Must(err)
	if !isAllowed(p, "tests/a.py") || isAllowed(p, "tests/b.py") || len(status.Allowed) > 0 {
		t.Errorf("more or less than a.py is allowed: %+v", status)
	}
	if want := "--- a/tests/b.py\n+++ b/tests/b.py\n@@ -1 +1 @@\n-old\n+new\n"; status.Refusal == nil || status.Refusal.Diff != want {
		t.Errorf("b.py is not what is pending: %+v", status.Refusal)
	}
}
