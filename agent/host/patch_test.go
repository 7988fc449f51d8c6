package host

import (
	"maps"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/guardian/guardian/guard/hook"
)

type files = map[string]string

// played returns the files after the edits, or the first error.
func played(before files, edits []hook.Edit) (files, error) {
	after := maps.Clone(before)
	for _, edit := range edits {
		if edit.Delete {
			delete(after, edit.Path)
			continue
		}
		text, err := edit.Apply(after[edit.Path])
		if err != nil {
			return nil, err
		}
		after[edit.Path] = text
		if edit.MoveTo != "" {
			delete(after, edit.Path)
			after[edit.MoveTo] = text
		}
	}
	return after, nil
}

func patchOf(body string) string { return beginPatch + "\n" + body + "\n" + endPatch + "\n" }

func TestPatchUpdate(t *testing.T) {
	tests := []struct{ name, text, chunks, want, wantErr string }{
		{"ends the last line", "a\nb\nc", "-b\n+x", "a\nx\nc\n", ""},
		{"first match", "b\nb\n", "@@\n-b\n+x", "x\nb\n", ""},
		{"after an anchor", "b\nf\nb\n", "@@ f\n-b\n+x", "b\nf\nx\n", ""},
		{"the cursor moves forward", "b\nb\n", "-b\n+x\n@@\n-b\n+y", "x\ny\n", ""},
		{"exact beats an earlier loose match", " b\nb\n", "-b\n+x", " b\nx\n", ""},
		{"context keeps its spelling", "\ta \nb\n", " a\n-b\n+x", "\ta \nx\n", ""},
		{"typographic punctuation", "say(“a–b”)\n", "-say(\"a-b\")\n+x", "x\n", ""},
		{"additions alone go to the end", "a\nb\n\n", "@@ a\n+x\n@@\n-b\n+y", "a\ny\n\nx\n", ""},
		{"additions at the end keep their order", "a\n", "@@\n+x\n@@\n a\n+y", "a\nx\ny\n", ""},
		{"tied to the end", "b\nc\nb\n", "-b\n+x\n*** End of File\n\n", "b\nc\nx\n", ""},
		{"an empty line is context", "a\n\nb\n", " a\n\n-b", "a\n\n", ""},
		{"a final blank that is not there", "a\nb\n", "-b\n-\n+x", "a\nx\n", ""},
		{"a final blank before an addition", "a\nb\n", " b\n+x\n \n+y", "a\nb\nx\n\ny\n", ""},
		{"everything removed", "a\nb\n", "-a\n-b", "", ""},
		{"CRLF patch", "a\nb\n", "-a\r\n+x\r", "x\nb\n", ""},
		{"not at the end", "b\nc\n", "-b\n+x\n*** End of File", "", `from "b" on`},
		{"behind the cursor", "a\nb\n", "-b\n@@\n-a", "", `from "a" on`},
		{"line numbers", "a\n", "@@ -1 +1 @@\n-a", "", "named after @@"},
		{"an indented header is context", "a\n", "-a\n  *** Delete File: f", "", `from "a" on`},
		{"no sign", "a\n", "a\n+b", "", "starts with none"},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			edits, err := patchEdits(patchOf(updateFile + "f\n" + tt.chunks))
			if err != nil {
				t.Fatal(err)
			}
			after, err := played(files{"f": tt.text}, edits)
			checkEdit(t, after["f"], err, tt.want, tt.wantErr)
		})
	}
}

func checkEdit(t *testing.T, got string, err error, want, wantErr string) {
	t.Helper()
	if got != want || (err == nil) != (wantErr == "") || err != nil && !strings.Contains(err.Error(), wantErr) {
		t.Errorf("got %q, %v; want %q, %q", got, err, want, wantErr)
	}
}

func TestPatchFiles(t *testing.T) {
	tests := []struct {
		name, patch string
		want        files
	}{
		{
			"every kind of section",
			patchOf("*** Add File: new dir/é\n+n\n+\n*** Delete File: a\n*** Update File: b\n*** Move to: c\n@@\n-2\n+3"),
			files{"new dir/é": "n\n\n", "c": "3\n"},
		},
		{"an addition overwrites", patchOf("*** Add File: a"), files{"a": "", "b": "2\n"}},
		{"one file twice", patchOf("*** Update File: a\n-1\n+x\n*** Update File: a\n-x\n+y"), files{"a": "y\n", "b": "2\n"}},
		{"a move onto itself deletes", patchOf("*** Update File: a\n*** Move to: a\n-1\n+x"), files{"b": "2\n"}},
		{"padded headers", patchOf("*** Environment ID: x\n  *** Delete File: a \n *** Delete File: b"), files{}},
		{"heredoc around it", "<<'EOF'\n" + patchOf("*** Delete File: a") + "EOF\n", files{"b": "2\n"}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			edits, err := patchEdits(tt.patch)
			if err != nil {
				t.Fatal(err)
			}
			got, err := played(files{"a": "1\n", "b": "2\n"}, edits)
			if diff := cmp.Diff(tt.want, got); diff != "" || err != nil {
				t.Errorf("error %v, (-want +got):\n%s", err, diff)
			}
		})
	}
}

func TestPatchThatIsNone(t *testing.T) {
	for _, patch := range []string{"", "--- a\n+++ b\n", beginPatch + "\n*** Delete File: a\n", endPatch + "\n" + beginPatch, patchOf("+x")} {
		if edits, err := patchEdits(patch); err == nil {
			t.Errorf("patchEdits(%q) = %d edits, want an error", patch, len(edits))
		}
	}
}

func FuzzPatchUpdate(f *testing.F) {
	f.Add("a\nb\n", "@@ a\n-b\n+x\n*** End of File")
	f.Add("a\n", "\n@@\n-\n+\n \n")
	f.Fuzz(func(t *testing.T, text, chunks string) {
		got, err := patchUpdate(strings.Split(chunks, "\n")).apply(text)
		if err == nil && got != "" && !strings.HasSuffix(got, "\n") {
			t.Errorf("the result %q does not end its last line", got)
		}
	})
}
