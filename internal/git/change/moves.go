package change

import (
	"strings"
	"unicode"
)

// hunk is some lines that went, and those that took their place from a line of a file on.
type hunk struct {
	// file is empty for a file that is gone.
	file           string
	start          int
	removed, added []diffLine
}

type diffLine struct {
	// text has no spaces but those in strings.
	text string
	// moved is set once the line is paired with its like on the other side.
	moved bool
}

func readHunk(file string, start int, body string) hunk {
	h := hunk{file: file, start: start}
	for line := range strings.Lines(body) {
		switch line[0] {
		case '-':
			h.removed = append(h.removed, diffLine{text: withoutLayout(line[1:])})
		case '+':
			h.added = append(h.added, diffLine{text: withoutLayout(line[1:])})
		}
	}
	return h
}

// withoutLayout also drops the spaces between strings, which gofmt uses to align values and comments.
func withoutLayout(line string) string {
	var code strings.Builder
	var quote rune
	escaped := false
	for _, r := range strings.TrimSpace(line) {
		switch {
		case quote == 0 && unicode.IsSpace(r):
			continue
		case quote == 0 && strings.ContainsRune("\"'`", r):
			quote = r
		case r == quote && !escaped:
			quote = 0
		}
		escaped = r == '\\' && !escaped && quote != '`'
		code.WriteRune(r)
	}
	return code.String()
}

// movedLetters is how many letters and digits a run of lines needs in order to count as moved from
// elsewhere, as for `git diff --color-moved`. Shorter ones are alike by chance.
const movedLetters = 20

// mostCandidates bounds the places that are tried for a common line.
const mostCandidates = 64

// findMoves pairs added lines with removed ones. A run that stayed in its hunk may be of any length.
func findMoves(hunks []hunk) {
	type place struct{ hunk, line int }
	removedAt := map[string][]place{}
	for i, h := range hunks {
		for j, line := range h.removed {
			removedAt[line.text] = append(removedAt[line.text], place{i, j})
		}
	}
	for i, h := range hunks {
		for at := 0; at < len(h.added); at++ {
			var best []diffLine
			tried := 0
			for _, from := range removedAt[h.added[at].text] {
				rest := hunks[from.hunk].removed[from.line:]
				if rest[0].moved || tried >= mostCandidates && from.hunk != i {
					continue
				}
				tried++
				if run, letters := commonRun(rest, h.added[at:]); len(run) > len(best) && (from.hunk == i || letters >= movedLetters) {
					best = run
				}
			}
			for j := range best {
				best[j].moved, h.added[at+j].moved = true, true
			}
			at += max(len(best)-1, 0)
		}
	}
}

// commonRun returns the first of the removed lines that the added ones repeat, and the letters and digits in them.
func commonRun(removed, added []diffLine) (run []diffLine, letters int) {
	for i := 0; i < min(len(removed), len(added)) && !removed[i].moved && removed[i].text == added[i].text; i++ {
		run = removed[:i+1]
		for _, r := range removed[i].text {
			if unicode.IsLetter(r) || unicode.IsDigit(r) {
				letters++
			}
		}
	}
	return run, letters
}
