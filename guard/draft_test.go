package guard

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/guardian/guardian/guard/hook"
)

func TestDrafts(t *testing.T) {
	p := newRepo(t, map[string]string{"a_test.go": "\uFEFFa\r\n", "b.go": "b", "gone_test.go": "old", "gone.txt": "old"})
	p.must(errors.Join(os.Remove(p.path("gone_test.go")), os.Remove(p.path("gone.txt"))))
	double := func(text string) (string, error) { return text + text, nil }
	fail := func(string) (string, error) { return "", errors.New("no match") }
	tests := []struct {
		name  string
		edits []hook.Edit
		want  []string
	}{
		{"edits build on each other", []hook.Edit{{Path: "b.go", Apply: double}, {Path: p.path("b.go"), Apply: double}}, []string{`b.go "b" "bbbb"`}},
		{"text is clean", []hook.Edit{{Path: "a_test.go", Apply: double}}, []string{`a_test.go "a\n" "a\na\n"`}},
		{"delete", []hook.Edit{{Path: "b.go", Delete: true}}, []string{`b.go "b" none`}},
		{"empty is not missing", []hook.Edit{hook.Write("b.go", "")}, []string{`b.go "b" ""`}},
		{"move", []hook.Edit{{Path: "b.go", Apply: double, MoveTo: "c.go"}}, []string{`b.go "b" none`, `c.go none "bb"`}},
		{"move onto itself", []hook.Edit{{Path: "b.go", MoveTo: "./b.go"}}, []string{`b.go "b" "b"`}},
		{"HEAD stands in for a missing test", []hook.Edit{hook.Write("gone_test.go", "new")}, []string{`gone_test.go "old" "new"`}},
		{"git is not asked about other files", []hook.Edit{hook.Write("gone.txt", "new")}, []string{`gone.txt none "new"`}},
		{
			"a failure follows a move", []hook.Edit{{Path: "b.go", Apply: fail, MoveTo: "a_test.go"}},
			[]string{"b.go the edit cannot be reproduced: no match", "a_test.go the edit cannot be reproduced: no match"},
		},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			var got []string
			for _, d := range p.request().drafts(t.Context(), tt.edits) {
				got = append(got, describeDraft(d))
			}
			if diff := cmp.Diff(tt.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func describeDraft(d *draft) string {
	if d.err != nil {
		return d.path + " " + d.err.Error()
	}
	show := func(content []byte) string {
		if content == nil {
			return "none"
		}
		return fmt.Sprintf("%q", content)
	}
	return d.path + " " + show(d.before) + " " + show(d.after)
}

func TestDamagedHeadIsNotAnEmptyBaseline(t *testing.T) {
	for name, ref := range map[string]string{"missing commit": strings.Repeat("1", 40), "garbled ref": "garbage"} {
		t.Run(name, func(t *testing.T) {
			p := newRepo(t, nil)
			p.put(".git/refs/heads/main", ref+"\n")
			if content, err := p.request().locate("a_test.go").atHead(t.Context()); err == nil {
				t.Errorf("atHead = %q without an error", content)
			}
		})
	}
}

func TestLocate(t *testing.T) {
	p := newRepo(t, map[string]string{"shared/check.py": "", "tests/real.py": "", "inner/x": ""})
	p.git("init", "-q", "inner")
	p.must(errors.Join(os.Symlink("shared", p.path("spec")), os.Symlink("tests", p.path("link"))))
	tests := []struct {
		name, root, path string
		role             role
	}{
		{"shared/check.py", "", "shared/check.py", unprotected},
		{"spec/check.py", "", "shared/check.py", testFile},
		{"link/real.py", "", "tests/real.py", testFile},
		{"tests/new/../b.py", "", "tests/b.py", testFile},
		{"inner/a_test.go", "inner", "a_test.go", testFile},
	}
	for _, tt := range tests {
		got := p.request().locate(tt.name)
		if got.w.repo.Root != p.path(tt.root) || got.path != tt.path || got.role() != tt.role {
			t.Errorf("%s is %s in %s with role %d; want %+v", tt.name, got.path, got.w.repo.Root, got.role(), tt)
		}
	}
}
