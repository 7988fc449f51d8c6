package edits

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/guardtest"
	"github.com/guardian/guardian/guard/internal/owner"
)

const (
	oneCheck  = "def test_a():\n    assert price(1) == 10\n"
	twoChecks = oneCheck + "\ndef test_b():\n    assert postage(2) == 20\n"
)

// write judges an edit, and makes it if it passes.
func write(p guardtest.Project, path, content string) (passed bool) {
	w := p.Open(hook.Event{})
	defer w.Commit()
	changes := Preview(p.Context(), w.Request, []hook.Edit{hook.Write(path, content)})
	if passed = !finding.HasError(Judge(p.Context(), w, changes)); passed {
		Record(p.Context(), changes[0], false)
		p.Put(path, content)
	}
	return passed
}

func TestOnlyTheAgentsOwnChecksMayGo(t *testing.T) {
	p := guardtest.NewRepo(t, map[string]string{"test_a.py": oneCheck})
	for _, step := range []struct {
		content string
		want    bool
	}{{twoChecks, true}, {strings.Replace(twoChecks, "20", "21", 1), true}, {strings.Replace(twoChecks, "10", "11", 1), false}} {
		if got := write(p, "test_a.py", step.content); got != step.want {
			t.Errorf("passed is %v for:\n%s", got, step.content)
		}
	}
}

func TestAPythonFileNamedTestIsGuardedIfItHoldsTests(t *testing.T) {
	const script = "def test(model):\n    assert model.size == 3\n"
	p := guardtest.NewRepo(t, map[string]string{"test.py": twoChecks, "model/test.py": script, "vendor/test.py": twoChecks})
	if write(p, "test.py", oneCheck) {
		t.Error("a test loses a check")
	}
	if !write(p, "model/test.py", "") || !write(p, "vendor/test.py", oneCheck) {
		t.Error("a file that holds none of the project's tests is guarded")
	}
}

func TestAReturnToHeadPasses(t *testing.T) {
	p := guardtest.NewRepo(t, map[string]string{"test_a.py": oneCheck})
	p.Put("test_a.py", twoChecks)
	if write(p, "test_a.py", oneCheck+"# more\n") || !write(p, "test_a.py", oneCheck) {
		t.Error("the person's uncommitted check may go only by a return to the committed text")
	}
}

func TestAReturnToHeadPassesWhateverMadeTheFileDiffer(t *testing.T) {
	later := time.Now().Add(time.Minute) // The clock of a file system may lag.
	for name, steps := range map[string]struct{ person, agent func(guardtest.Project) }{
		"the person's edit": {person: func(p guardtest.Project) { p.Put("test_a.py", twoChecks) }},
		"a command's edit": {agent: func(p guardtest.Project) {
			p.Put("test_a.py", twoChecks)
			p.Must(os.Chtimes(p.Path("test_a.py"), later, later))
		}},
		"the agent's edit": {agent: func(p guardtest.Project) {
			p.Put("guardian.yaml", "guard: {own_tests: protect}")
			write(p, "test_a.py", twoChecks)
		}},
		"a reset": {
			person: func(p guardtest.Project) { p.Put("test_a.py", twoChecks); p.Git("commit", "-qam", "more") },
			agent: func(p guardtest.Project) {
				p.Git("reset", "-q", "HEAD~")
				p.Must(os.Chtimes(p.Path(".git/logs/HEAD"), later, later))
			},
		},
	} {
		p := guardtest.NewRepo(t, map[string]string{"test_a.py": oneCheck})
		if steps.person != nil {
			steps.person(p)
		}
		startSession(p)
		if steps.agent != nil {
			steps.agent(p)
		}
		if !write(p, "test_a.py", oneCheck) {
			t.Errorf("it is refused after %s", name)
		}
	}
}

func startSession(p guardtest.Project) {
	w := p.Open(hook.Event{})
	owner.StartSession(p.Context(), w)
	w.Commit()
}

func TestACheckMayGoOnceItHasMoved(t *testing.T) {
	p := guardtest.NewRepo(t, map[string]string{"test_a.py": twoChecks})
	if write(p, "test_a.py", oneCheck) {
		t.Error("it passes before the move")
	}
	if !write(p, "test_b.py", strings.TrimPrefix(twoChecks, oneCheck)) || !write(p, "test_a.py", oneCheck) {
		t.Error("it is refused after the move")
	}
}

func TestOneSide(t *testing.T) {
	const conflict = "a\n<<<<<<< HEAD\nours\n||||||| base\nold\n=======\ntheirs\n>>>>>>> other\nz\n"
	for kept, want := range map[side]string{ours: "a\nours\nz\n", theirs: "a\ntheirs\nz\n"} {
		if got := string(oneSide([]byte(conflict), kept)); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOnlyGainsEntries(t *testing.T) {
	const a, b = "exports[`a 1`] = `1`;\n\n", "exports[`b 1`] = `2`;\n\n"
	for after, want := range map[string]bool{a + b: true, b + a: true, b: false, a + "more\n": false} {
		if got := onlyGainsEntries([]byte(a), []byte(after)); got != want {
			t.Errorf("%q: got %v", after, got)
		}
	}
}

func TestOnlyInserts(t *testing.T) {
	for after, want := range map[string]bool{
		"abc": true, "xabc": true, "abxc": true, "abcx": true, "abcabc": true,
		"": false, "ab": false, "bc": false, "axc": false, "xabcx": false,
	} {
		if got := onlyInserts([]byte("abc"), []byte(after)); got != want {
			t.Errorf("abc to %q: got %v", after, got)
		}
	}
}

func TestGitIsNotAskedAboutAFileThatWasClean(t *testing.T) {
	p := guardtest.NewRepo(t, map[string]string{"test_a.py": oneCheck})
	startSession(p)
	for _, when := range []string{"before", "after"} {
		w := p.Open(hook.Event{})
		if len(possibleReturns(w, Preview(p.Context(), w.Request, []hook.Edit{hook.Write("test_a.py", "")}))) > 0 {
			t.Errorf("git is asked %s an edit", when)
		}
		write(p, "test_a.py", twoChecks)
	}
}
