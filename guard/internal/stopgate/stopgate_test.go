package stopgate

import (
	"slices"
	"testing"

	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/guardtest"
	"github.com/guardian/guardian/internal/run/testrun"
)

func TestChangedSinceGreen(t *testing.T) {
	p := guardtest.NewRepo(t, map[string]string{"a.go": "", "b.go": "", "c.go": "", "README.md": ""})
	p.Put("a.go", "the person's, from before the session")
	w := p.Open(hook.Event{})
	StartFromDisk(t.Context(), w)
	expect := func(want ...string) {
		t.Helper()
		if got, err := changedSinceGreen(t.Context(), w); err != nil || !slices.Equal(got, want) {
			t.Errorf("got %q, %v; want %q", got, err, want)
		}
	}
	p.Put("README.md", "docs")
	expect()
	p.Put("b.go", "committed")
	p.Git("commit", "-qam", "all")
	p.Put("c.go", "not committed")
	expect("b.go", "c.go")
}

func TestSendBackGivesUpOnlyOnTheFailuresThatItSaw(t *testing.T) {
	w := guardtest.NewRepo(t, map[string]string{"guardian.yaml": "stop: {max_attempts: 1}"}).Open(hook.Event{})
	session := w.Session(t.Context())
	expect := func(held bool, names ...string) {
		t.Helper()
		failed := []testrun.Failure{{Command: testrun.Shell(w.Repo.Root, "make test"), Names: names}}
		if reason := sendBack(t.Context(), w, &session.Gate, failed); (reason != "") != held {
			t.Errorf("%q: got %q", names, reason)
		}
	}
	expect(true, "TestA")
	expect(false, "TestA")
	session.ForgetTurn()
	expect(false, "TestA")
	expect(true, "TestA", "TestB")
}
