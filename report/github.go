package report

import (
	"fmt"
	"io"
	"strings"

	"github.com/guardian/guardian/internal/words"
)

// GitHub Actions silently drops what is past these: annotations of one level in a step, and the
// length of a message.
const (
	maxAnnotations     = 10
	maxAnnotationBytes = 4096
)

type annotation struct {
	level, title, message, file string
	line                        int
}

// annotator writes workflow commands for as long as GitHub shows them, and then lines of the log.
type annotator struct {
	commands, log strings.Builder
	used          ordinals
	unshown       int
}

func writeGitHub(w io.Writer, r Report) error {
	a := annotator{used: ordinals{}}
	for i, caveat := range r.caveats() {
		level := "warning"
		if i == 0 && r.Incomplete != "" {
			level = "error"
		}
		a.add(annotation{level: level, title: "Guardian: " + r.title(), message: caveat})
	}
	a.used.next("notice") // The last notice is kept for the count of what is not shown.
	for _, f := range r.findingsByCause() {
		level := [...]string{"error", "warning", "notice"}[f.Severity.rank()]
		a.add(annotation{level, "Guardian: " + f.Rule, r.explain(f), f.File, f.Line})
	}
	for _, s := range r.survivorLines() {
		a.add(annotation{"notice", "Guardian: " + survivorRule, s.explain(), s.File, s.Line})
	}
	if a.unshown > 0 {
		a.commands.WriteString(annotation{level: "notice", title: "Guardian: " + r.title(), message: fmt.Sprintf(
			"GitHub shows %d annotations of each level. The log of this step lists the other %d.", maxAnnotations, a.unshown)}.command())
	}
	headline := words.Line(strings.TrimSpace("guardian " + r.Command + ": " + r.summary() + " " + r.Evidence))
	_, err := io.WriteString(w, words.WithoutWorkflowCommands(headline+"\n")+a.commands.String()+words.WithoutWorkflowCommands(a.log.String()))
	return err
}

func (a *annotator) add(note annotation) {
	if a.used.next(note.level) <= maxAnnotations {
		a.commands.WriteString(note.command())
		return
	}
	a.unshown++
	message, _, _ := strings.Cut(note.message, "\n")
	fmt.Fprintln(&a.log, words.Line(strings.TrimPrefix(Finding{File: note.file, Line: note.line}.place()+": "+note.level+": "+message, ": ")))
}

func (a annotation) command() string {
	data := strings.NewReplacer("%", "%25", "\r", "%0D", "\n", "%0A")
	property := func(value string) string {
		return strings.NewReplacer(":", "%3A", ",", "%2C").Replace(data.Replace(words.Inert(value)))
	}
	var place string
	if a.file != "" {
		place = fmt.Sprintf("file=%s,line=%d,", property(a.file), max(a.line, 1))
	}
	return fmt.Sprintf("::%s %stitle=%s::%s\n", a.level, place, property(shorten(a.title, 255)), data.Replace(shorten(a.message, maxAnnotationBytes)))
}
