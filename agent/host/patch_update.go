package host

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// patchUpdate is the lines that change one file.
type patchUpdate []string

type patchChunk struct {
	// anchors are lines to pass, in order, before the search for the chunk starts.
	anchors []string
	lines   []patchLine
	atEnd   bool
}

type patchLine struct {
	sign byte // ' ', '-' or '+'
	text string
}

func (u patchUpdate) chunks() ([]patchChunk, error) {
	chunks := []patchChunk{{}}
	for _, line := range u {
		last := &chunks[len(chunks)-1]
		switch marker := trimEnd(line); {
		case marker == "@@" || strings.HasPrefix(marker, "@@ "):
			if len(last.lines) > 0 {
				chunks = append(chunks, patchChunk{})
				last = &chunks[len(chunks)-1]
			}
			if marker != "@@" {
				last.anchors = append(last.anchors, strings.TrimPrefix(marker, "@@ "))
			}
		case marker == endOfFile:
			last.atEnd = true
		case marker == "" && last.atEnd:
		case line == "":
			last.lines = append(last.lines, patchLine{sign: ' '})
		case line[0] == ' ' || line[0] == '-' || line[0] == '+':
			last.lines = append(last.lines, patchLine{line[0], line[1:]})
		default:
			return nil, fmt.Errorf("the patch line %q starts with none of space, -, + and @@", line)
		}
	}
	return chunks, nil
}

func (u patchUpdate) apply(text string) (string, error) {
	chunks, err := u.chunks()
	if err != nil {
		return "", err
	}
	lines := strings.Split(text, "\n")
	if last := len(lines) - 1; lines[last] == "" {
		lines = lines[:last]
	}
	plan, cursor := patchPlan{added: map[int][]string{}, removed: map[int]bool{}}, 0
	for _, chunk := range chunks {
		for _, anchor := range chunk.anchors {
			if cursor = seekLines(lines, []string{anchor}, cursor) + 1; cursor == 0 {
				return "", fmt.Errorf("the line %q, named after @@, is not in the file", anchor)
			}
		}
		if len(chunk.without('+')) == 0 {
			plan.place(chunk, len(lines))
			continue
		}
		start, err := chunk.locate(lines, cursor)
		if err != nil {
			return "", err
		}
		cursor = plan.place(chunk, start)
	}
	return plan.rewrite(lines), nil
}

// patchPlan holds, by the index of an old line, what goes before it and whether it goes away.
type patchPlan struct {
	added   map[int][]string
	removed map[int]bool
}

// place records a chunk that starts at this line, and returns where it ends.
func (p patchPlan) place(chunk patchChunk, at int) int {
	run := at
	for _, line := range chunk.lines {
		switch line.sign {
		case '+':
			p.added[run] = append(p.added[run], line.text)
		case '-':
			p.removed[at] = true
			at++
		default:
			at++
			run = at
		}
	}
	return at
}

func (p patchPlan) rewrite(lines []string) string {
	var result []string
	for i, line := range lines {
		result = append(result, p.added[i]...)
		if !p.removed[i] {
			result = append(result, line)
		}
	}
	return strings.Join(slices.Concat(result, p.added[len(lines)], []string{""}), "\n")
}

func (c *patchChunk) without(sign byte) []string {
	var texts []string
	for _, line := range c.lines {
		if line.sign != sign {
			texts = append(texts, line.text)
		}
	}
	return texts
}

// locate finds the chunk's old lines. If only a blank last line is in the way, it takes that out of the chunk.
func (c *patchChunk) locate(lines []string, cursor int) (int, error) {
	seek := func() int {
		old := c.without('+')
		if c.atEnd && len(old) > 0 {
			return seekLines(lines, old, max(cursor, len(lines)-len(old)))
		}
		return seekLines(lines, old, cursor)
	}
	old, start := c.without('+'), seek()
	if start < 0 && old[len(old)-1] == "" {
		c.dropFinalBlank()
		start = seek()
	}
	if start < 0 {
		return 0, fmt.Errorf("the patch's lines from %q on are not in the file", old[0])
	}
	return start, nil
}

// dropFinalBlank shortens the old side by its last line, and the new side too if that ends in a blank.
func (c *patchChunk) dropFinalBlank() {
	lastWithout := func(sign byte) int {
		i := len(c.lines) - 1
		for i >= 0 && c.lines[i].sign == sign {
			i--
		}
		return i
	}
	// A context line stays on the other side.
	drop := func(i int, remaining byte) {
		if c.lines[i].sign == ' ' {
			c.lines[i].sign = remaining
		} else {
			c.lines = slices.Delete(c.lines, i, i+1)
		}
	}
	drop(lastWithout('+'), '+')
	if i := lastWithout('-'); i >= 0 && c.lines[i].text == "" {
		drop(i, '-')
	}
}

// seekLines returns the first place, from start on, at which want stands, or -1. A strict match
// anywhere beats a looser one before it.
func seekLines(lines, want []string, start int) int {
	for _, normal := range []func(string) string{strings.Clone, trimEnd, strings.TrimSpace, plainPunctuation} {
		same := func(a, b string) bool { return normal(a) == normal(b) }
		for i := start; i+len(want) <= len(lines); i++ {
			if slices.EqualFunc(lines[i:i+len(want)], want, same) {
				return i
			}
		}
	}
	return -1
}

func trimEnd(line string) string { return strings.TrimRightFunc(line, unicode.IsSpace) }

func plainPunctuation(line string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case '\u2010' <= r && r <= '\u2015', r == '\u2212':
			return '-'
		case '\u2018' <= r && r <= '\u201B':
			return '\''
		case '\u201C' <= r && r <= '\u201F':
			return '"'
		case '\u2002' <= r && r <= '\u200A', strings.ContainsRune("\u00A0\u202F\u205F\u3000", r):
			return ' '
		}
		return r
	}, strings.TrimSpace(line))
}
