package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/catalog"
)

const (
	// contextLines is how much source stands above and below a mutated line.
	contextLines = 3
	// maxUnfoldedMutants is as many as a browser lays out without a pause. Later files start folded.
	maxUnfoldedMutants = 1500
)

// listing is the mutated source, with each mutant on its line.
type listing struct {
	files []sourceFile
	tally Tally
	// anchors gives the id of each mutated line, by its place.
	anchors map[string]string
	lost    map[string]bool
}

type sourceFile struct {
	Name   string
	Tally  Tally
	Open   bool
	Blocks []sourceBlock
}

// sourceBlock is a run of lines of one function.
type sourceBlock struct {
	Function string
	Tally    Tally
	Lines    []sourceLine
}

type sourceLine struct {
	Number int
	Anchor string
	Code   []codeRun
	// Status is that of the line's worst mutant.
	Status  Status
	Mutants []mutantNote
}

type mutantNote struct {
	Mutant
	Label, Change, Need string
	Lost                bool
	Diff                *codeDiff
}

func newListing(r Report) *listing {
	l := &listing{anchors: map[string]string{}, lost: map[string]bool{}}
	for _, f := range r.Findings {
		if f.Rule == catalog.LostKill {
			l.lost[f.Mutant] = true
		}
	}
	shown := 0
	for _, mutants := range r.mutantsByFile() {
		file := l.file(mutants, r.linesOf(mutants[0].File))
		if file.Open = shown == 0 || shown+len(mutants) <= maxUnfoldedMutants; file.Open {
			shown += len(mutants)
		}
		l.files = append(l.files, file)
	}
	return l
}

func (l *listing) file(mutants []Mutant, source sourceLines) sourceFile {
	file, painted := sourceFile{Name: mutants[0].File}, paint(source)
	for _, m := range mutants {
		l.tally.add(m.Status)
		file.Tally.add(m.Status)
		if _, _, ok := source.around(m); ok && m.Status.Survived() {
			painted.mark(m)
		}
	}
	listed := 0
	for len(mutants) > 0 {
		size := blockSize(mutants)
		first, last := source.widen(mutants[0].Line, mutants[size-1].Line)
		first = min(max(first, listed+1), mutants[0].Line)
		if size < len(mutants) {
			// The lines between two blocks that are close go half to each.
			last = min(last, (mutants[size-1].Line+mutants[size].Line-1)/2)
		}
		block := sourceBlock{Function: mutants[0].Function}
		for number := first; number <= last; number++ {
			line := sourceLine{Number: number, Code: painted.line(number)}
			for ; size > 0 && mutants[0].Line == number; size, mutants = size-1, mutants[1:] {
				block.Tally.add(mutants[0].Status)
				l.attach(&line, mutants[0], source)
			}
			block.Lines = append(block.Lines, line)
		}
		file.Blocks, listed = append(file.Blocks, block), last
	}
	return file
}

// widen adds context to a range of lines, but none from beyond its declaration.
func (s sourceLines) widen(first, last int) (int, int) {
	inside := func(number int) bool { return s.line(number) == "" || strings.ContainsAny(s.line(number)[:1], " \t") }
	for range contextLines {
		if first > 1 && first <= len(s) && inside(first) {
			first--
		}
		if last < len(s) && (inside(last) || strings.HasSuffix(s.line(last), "{")) {
			last++
		}
	}
	return first, last
}

// blockSize counts the leading mutants that stand close together in one function.
func blockSize(mutants []Mutant) int {
	for i, m := range mutants[1:] {
		gap := m.Line - mutants[i].Line
		if gap > 2*contextLines+1 || gap > 0 && m.Function != mutants[i].Function {
			return i + 1
		}
	}
	return len(mutants)
}

func (l *listing) attach(line *sourceLine, m Mutant, source sourceLines) {
	if line.Anchor == "" {
		line.Anchor = fmt.Sprintf("f%d-L%d", len(l.files)+1, line.Number)
		l.anchors[m.place()] = line.Anchor
	}
	byConcern := []Status{"", Invalid, Ignored, Timeout, Killed, NotRun, Uncovered, Lived}
	if slices.Index(byConcern, m.Status) > slices.Index(byConcern, line.Status) {
		line.Status = m.Status
	}
	note := mutantNote{Mutant: m, Label: statusLabel(m.Status), Change: m.change(), Lost: m.ID != "" && l.lost[m.ID], Diff: mutantDiff(m, source)}
	if m.Status.Survived() {
		note.Need = m.need()
	}
	line.Mutants = append(line.Mutants, note)
}

// Facts says how the mutant came by its verdict.
func (n mutantNote) Facts() string {
	facts := []string{n.Reason}
	if n.KilledBy != "" {
		facts = append(facts, "caught by "+n.KilledBy)
	}
	switch {
	case n.BaseStatus.Caught():
		facts = append(facts, "the old "+cmp.Or(n.BaseKilledBy, "tests")+" caught it")
	case n.BaseStatus.Survived():
		facts = append(facts, "the old tests missed it")
	}
	if !n.Changed {
		facts = append(facts, "on an unchanged line, so not in the score")
	}
	facts = append(facts, strings.TrimSpace(n.Operator+" "+n.ID))
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · ")
}
