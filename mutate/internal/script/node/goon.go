package node

import (
	"io/fs"
	"slices"
	"strings"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/script/code"
)

// Neither runner can be told to carry on after a failed check, so the test files are rewritten to catch each.

// goingOn gives a job's build with the checks caught in the files of its GoOn.
func (p *project) goingOn(job backend.Job) backend.Binary {
	build, caught := job.Binary, backend.Files{}
	files, _ := byFile(job.GoOn)
	for _, name := range files {
		source, isEdited := job.Edits[name]
		if !isEdited {
			source, _ = fs.ReadFile(p.Tree, name) // The runner tells of a file that is missing.
		}
		if source != nil {
			caught[name] = catchChecks(code.Parse(backend.File{Path: name, Source: source}))
		}
	}
	build.Path, build.Edits = strings.Join(append([]string{job.Path}, files...), "\x00"), backend.Merged(job.Edits, caught)
	return build
}

// catchChecks keeps every line in its place.
func catchChecks(f *code.File) (source []byte) {
	done := 0
	code.Walk(f.Root, func(n *code.Node) bool {
		if f.Broken || !isCheck(f, n) || !failsItsTest(f, n) {
			return true
		}
		source = append(source, f.Source[done:n.Start]+"try { "+f.Text(n)+" } catch (error) { globalThis.__guardian.failed(error) }"...)
		done = n.End
		return false
	})
	return append(source, f.Source[done:]...)
}

func isCheck(f *code.File, n *code.Node) bool {
	if !f.Is(n, code.Statement) {
		return false
	}
	chain := f.Chain(code.Part(n, 0))
	return len(chain) > 0 && (chain[0] == "expect" || chain[0] == "assert")
}

// failsItsTest is false where something may expect the failure, as a `try` does, or whatever calls a helper.
func failsItsTest(f *code.File, check *code.Node) bool {
	for n := check.Parent; n != nil && !n.Is("try_statement"); n = n.Parent {
		if !f.Is(n, code.Function) {
			continue
		}
		if !n.Parent.Is("arguments") {
			return false
		}
		if chain := f.Chain(n.Parent.Parent); f.Called(n.Parent.Parent) != "forEach" {
			return len(chain) > 0 && (chain[0] == "it" || chain[0] == "test") && !slices.Contains(chain, "fails") && !slices.Contains(chain, "failing")
		}
	}
	return false
}
