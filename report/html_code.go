package report

import (
	"go/scanner"
	"go/token"
	"slices"
	"strings"
	"unicode"
)

// codeRun is a stretch of code that is shown in one way.
type codeRun struct {
	Text string
	// Class is the kind of token, as the style sheet names it.
	Class  string
	Marked bool
}

// codeDiff is two versions of some code, with what differs marked. A side without runs is absent.
type codeDiff struct {
	Before, After []codeRun
	// Mutant is set where After is a bug that was tried, and not a change that was made.
	Mutant bool
}

func markedRuns(before, marked, after string) []codeRun {
	return slices.DeleteFunc([]codeRun{{Text: before}, {Text: marked, Marked: true}, {Text: after}}, func(r codeRun) bool { return r.Text == "" })
}

func mutantDiff(m Mutant, source sourceLines) *codeDiff {
	before, after, _ := source.around(m)
	indent := before[:len(before)-len(strings.TrimLeft(before, " \t"))]
	side := func(middle string) []codeRun {
		return markedRuns(before[len(indent):], strings.ReplaceAll(withLF(middle), "\n"+indent, "\n"), after)
	}
	return &codeDiff{Before: side(m.Original), After: side(m.Replacement), Mutant: true}
}

// findingDiff marks what lies between the words with which both sides start and end.
func findingDiff(f Finding) *codeDiff {
	if f.Before == "" || f.After == "" {
		return &codeDiff{Before: markedRuns(withLF(f.Before), "", ""), After: markedRuns(withLF(f.After), "", "")}
	}
	before, after := splitWords(withLF(f.Before)), splitWords(withLF(f.After))
	shared, head, tail := min(len(before), len(after)), 0, 0
	for head < shared && before[head] == after[head] {
		head++
	}
	for head+tail < shared && before[len(before)-1-tail] == after[len(after)-1-tail] {
		tail++
	}
	side := func(parts []string) []codeRun {
		end := len(parts) - tail
		return markedRuns(strings.Join(parts[:head], ""), strings.Join(parts[head:end], ""), strings.Join(parts[end:], ""))
	}
	return &codeDiff{Before: side(before), After: side(after)}
}

// splitWords cuts code into names, numbers and single other characters.
func splitWords(code string) []string {
	var parts []string
	start, inWord := 0, false
	for i, r := range code {
		wordy := r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r)
		if i > 0 && (!wordy || !inWord) {
			parts, start = append(parts, code[start:i]), i
		}
		inWord = wordy
	}
	return append(parts, code[start:])
}

// The classes of Go tokens, and the bit that marks a byte of any class.
const (
	plainCode byte = iota
	keywordCode
	literalCode
	commentCode
	markedCode byte = 4
)

// paintedSource is a Go file with the class of each byte.
type paintedSource struct {
	text    string
	classes []byte
	// starts holds the offset of each line, and one more past the last line's end.
	starts []int
}

func paint(lines sourceLines) paintedSource {
	p := paintedSource{text: strings.Join(lines, "\n"), starts: []int{0}}
	for i, line := range lines {
		p.starts = append(p.starts, p.starts[i]+len(line)+1)
	}
	p.classes = make([]byte, len(p.text))
	file := token.NewFileSet().AddFile("", -1, len(p.text))
	var tokens scanner.Scanner
	tokens.Init(file, []byte(p.text), nil, scanner.ScanComments)
	for {
		pos, kind, literal := tokens.Scan()
		switch {
		case kind == token.EOF:
			return p
		case kind.IsKeyword():
			p.add(keywordCode, file.Offset(pos), len(literal))
		case kind == token.COMMENT:
			p.add(commentCode, file.Offset(pos), len(literal))
		case kind.IsLiteral() && kind != token.IDENT:
			p.add(literalCode, file.Offset(pos), len(literal))
		}
	}
}

func (p paintedSource) add(class byte, offset, length int) {
	for i := offset; i < min(offset+length, len(p.classes)); i++ {
		p.classes[i] |= class
	}
}

// mark marks the first line of a mutant that is known to lie in the source.
func (p paintedSource) mark(m Mutant) {
	first, _, _ := strings.Cut(withLF(m.Original), "\n")
	p.add(markedCode, p.starts[m.Line-1]+m.Column-1, len(first))
}

func (p paintedSource) line(number int) []codeRun {
	if number < 1 || number >= len(p.starts) {
		return nil
	}
	var runs []codeRun
	for start, end := p.starts[number-1], p.starts[number]-1; start < end; {
		class, next := p.classes[start], start
		for next < end && p.classes[next] == class {
			next++
		}
		runs = append(runs, codeRun{p.text[start:next], [...]string{"", "kw", "lit", "com"}[class&^markedCode], class&markedCode != 0})
		start = next
	}
	return runs
}
