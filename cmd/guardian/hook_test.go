package main

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// sandbox is a repository in which whole guardian processes run.
type sandbox struct {
	testing.TB
	program, dir string
	env          []string
}

func newSandbox(tb testing.TB, program string, files map[string]string) sandbox {
	home := tb.TempDir()
	s := sandbox{tb, program, tb.TempDir(), []string{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}}
	for name, content := range files {
		s.put(name, content)
	}
	s.run("", "git", "init", "-q")
	s.run("", "git", "add", "-A")
	s.run("", "git", "-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "gc.auto=0", "commit", "-q", "-m", "base")
	return s
}

func (s sandbox) put(name, content string) {
	file := filepath.Join(s.dir, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte(content), 0o644)); err != nil {
		s.Fatal(err)
	}
}

func (s sandbox) run(input, program string, args ...string) string {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = s.dir, s.env
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), &stdout, &stderr
	if err := cmd.Run(); err != nil {
		s.Errorf("%s %v: %v\n%s", program, args, err, &stderr)
	}
	return stdout.String()
}

// hook sends the event of a tool call, and returns the reply. The id names the call and its prompt; an empty one is fresh.
func (s sandbox) hook(event, id, tool string, input fields) string {
	id = cmp.Or(id, rand.Text())
	payload, err := json.Marshal(fields{
		"hook_event_name": event, "session_id": "session", "prompt_id": id, "cwd": s.dir,
		"tool_name": tool, "tool_input": input, "tool_use_id": id,
	})
	if err != nil {
		s.Error(err)
	}
	return s.run(string(payload), s.program, "hook")
}

func TestFiftyHooksShareOneAllowance(t *testing.T) {
	s := newSandbox(t, "guardian", map[string]string{"a.golden": "5"})
	edit := func(description string) string {
		return s.hook("PreToolUse", "", "Write", fields{"file_path": "a.golden", "content": "6", "description": description})
	}
	edit("first")
	s.run("", "guardian", "allow")

	var (
		group  sync.WaitGroup
		passed atomic.Int32
	)
	for i := range 50 {
		group.Go(func() {
			if edit(fmt.Sprint("try ", i)) == "" {
				passed.Add(1)
			}
		})
	}
	group.Wait()
	log := s.run("", "guardian", "log")
	if refused := strings.Count(log, " refused "); passed.Load() != 1 || refused != 50 || strings.Count(log, " let-through ") != 1 {
		t.Errorf("%d calls passed and %d refusals are logged, want 1 and 50:\n%s", passed.Load(), refused, log)
	}
}
