package report

import (
	"strings"
	"unicode/utf16"
)

// sourceLines is the text of a file, line by line. It is empty where the report does not hold the file.
type sourceLines []string

func (r Report) linesOf(file string) sourceLines {
	source, ok := r.Sources[file]
	if !ok {
		return nil
	}
	return strings.Split(strings.TrimSuffix(withLF(source), "\n"), "\n")
}

// line counts from 1, and is empty outside the file.
func (s sourceLines) line(number int) string {
	if number < 1 || number > len(s) {
		return ""
	}
	return s[number-1]
}

// around returns what stands before a mutant on its first line, and after it on its last.
// It fails where the source is missing, or is not what was mutated.
func (s sourceLines) around(m Mutant) (before, after string, ok bool) {
	original := withLF(m.Original)
	last := m.Line + strings.Count(original, "\n")
	if m.Line < 1 || m.Line > len(s) || last > len(s) || m.Column < 1 || m.Column-1 > len(s.line(m.Line)) {
		return "", "", false
	}
	text := strings.Join(s[m.Line-1:last], "\n")
	after, ok = strings.CutPrefix(text[m.Column-1:], original)
	if !ok {
		return "", "", false
	}
	return text[:m.Column-1], after, true
}

// position counts from 1. Its column is in UTF-16 code units, as SARIF and Stryker's viewers count.
type position struct {
	Line   int `json:"line"`
	Column int `json:"column"`
}

// span returns where a mutant starts, and the position just past its end.
func (s sourceLines) span(m Mutant) (start, end position) {
	start = position{max(m.Line, 1), max(m.Column, 1)}
	if before, _, ok := s.around(m); ok {
		start.Column = utf16Length(before) + 1
	}
	lines := strings.Split(withLF(m.Original), "\n")
	end = position{start.Line + len(lines) - 1, utf16Length(lines[len(lines)-1]) + 1}
	if len(lines) == 1 {
		end.Column += start.Column - 1
	}
	return start, end
}

func utf16Length(text string) int { return len(utf16.Encode([]rune(text))) }

// sourceCache splits each file of a report once.
type sourceCache struct {
	report Report
	files  map[string]sourceLines
}

func (r Report) sourceCache() sourceCache { return sourceCache{r, map[string]sourceLines{}} }

func (c sourceCache) of(file string) sourceLines {
	if _, ok := c.files[file]; !ok {
		c.files[file] = c.report.linesOf(file)
	}
	return c.files[file]
}
