package host

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

// Gemini CLI's bounds on a fuzzy match.
const (
	fuzzyMinLength   = 10
	fuzzyMaxWork     = 4e8
	fuzzyMaxDistance = 0.1
	fuzzySpaceWeight = 0.1
)

// geminiReplacement reproduces Gemini CLI's replace tool, which tries ever looser matches.
type geminiReplacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
	All bool   `json:"allow_multiple"`
}

func (r geminiReplacement) apply(text string) (string, error) {
	r.Old, r.New = strings.ReplaceAll(r.Old, "\r\n", "\n"), strings.ReplaceAll(r.New, "\r\n", "\n")
	if r.Old == "" {
		if text != "" {
			return "", errors.New("old_string is empty, but the file is not")
		}
		return r.New, nil
	}
	for _, strategy := range []func(string) (string, int){r.exact, r.byLines, r.byTokens, r.fuzzy} {
		switch result, count := strategy(text); {
		case count > 1 && !r.All:
			return "", fmt.Errorf("old_string matches %d times and allow_multiple is not set", count)
		case count > 0 && strings.HasSuffix(text, "\n"):
			return strings.TrimSuffix(result, "\n") + "\n", nil
		case count > 0:
			return strings.TrimSuffix(result, "\n"), nil
		}
	}
	// Gemini CLI may now ask a model to repair the call, with a result that nobody can foresee.
	return "", errors.New("old_string is not in the file")
}

func (r geminiReplacement) exact(text string) (string, int) {
	return strings.ReplaceAll(text, r.Old, r.New), strings.Count(text, r.Old)
}

// byLines matches whole lines, whatever space is at their ends.
func (r geminiReplacement) byLines(text string) (string, int) {
	lines, want, count := slices.Collect(strings.Lines(text)), strings.Split(r.Old, "\n"), 0
	same := func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
	for i := 0; i+len(want) <= len(lines); i++ {
		end := i + len(want)
		if !slices.EqualFunc(lines[i:end], want, same) {
			continue
		}
		block := r.indentedLike(lines[i])
		if r.New != "" && strings.HasSuffix(lines[end-1], "\n") {
			block = strings.TrimSuffix(block, "\n") + "\n"
		}
		lines = slices.Replace(lines, i, end, block)
		count++
	}
	return strings.Join(lines, ""), count
}

// byTokens matches from the start of a line, with any space between words and around brackets.
func (r geminiReplacement) byTokens(text string) (string, int) {
	const space = `\s\v\p{Z}\x{FEFF}`
	const delimiters = `()\[\]{}<>:=`
	tokens := regexp.MustCompile(`[`+delimiters+`]|[^`+delimiters+space+`]+`).FindAllString(r.Old, -1)
	for i, token := range tokens {
		tokens[i] = regexp.QuoteMeta(token)
	}
	pattern, err := regexp.Compile(`(?m)^[ \t]*` + strings.Join(tokens, `[`+space+`]*`))
	if err != nil || len(tokens) == 0 {
		return "", 0
	}
	return pattern.ReplaceAllStringFunc(text, r.indentedLike), len(pattern.FindAllStringIndex(text, -1))
}

// fuzzy replaces the runs of lines within a small edit distance of the old text, nearest first.
func (r geminiReplacement) fuzzy(text string) (string, int) {
	lines, want := slices.Collect(strings.Lines(text)), slices.Collect(strings.Lines(r.Old))
	length := float64(utf8.RuneCountInString(r.Old))
	if length < fuzzyMinLength || float64(len(lines))*length*length > fuzzyMaxWork {
		return "", 0
	}
	var near, chosen []int
	distances := map[int]float64{}
	for i := 0; i+len(want) <= len(lines); i++ {
		if distances[i] = blockDistance(lines[i:i+len(want)], want); distances[i] <= fuzzyMaxDistance {
			near = append(near, i)
		}
	}
	slices.SortStableFunc(near, func(a, b int) int { return cmp.Compare(distances[a], distances[b]) })
	for _, i := range near {
		if !slices.ContainsFunc(chosen, func(j int) bool { return max(i-j, j-i) < len(want) }) {
			chosen = append(chosen, i)
		}
	}
	slices.Sort(chosen)
	for _, i := range slices.Backward(chosen) {
		block := r.indentedLike(lines[i])
		if strings.HasSuffix(lines[i+len(want)-1], "\n") {
			block += "\n"
		}
		lines = slices.Replace(lines, i, i+len(want), block)
	}
	return strings.Join(lines, ""), len(chosen)
}

// blockDistance is the edit distance for each character of want, in which space counts for little.
func blockDistance(lines, want []string) float64 {
	join := func(lines []string) (block, dense string) {
		trimmed := make([]string, len(lines))
		for i, line := range lines {
			trimmed[i] = trimEnd(line)
		}
		block = strings.Join(trimmed, "\n")
		return block, strings.Join(strings.Fields(block), "")
	}
	have, denseHave := join(lines)
	sought, denseSought := join(want)
	length := utf8.RuneCountInString(sought)
	if length == 0 || utf8.RuneCountInString(have) > 2*length {
		return 1
	}
	dense := float64(levenshtein.ComputeDistance(denseHave, denseSought))
	full := float64(levenshtein.ComputeDistance(have, sought))
	return (dense + float64((full-dense)*fuzzySpaceWeight)) / float64(length) // The conversion forbids a fused multiply-add.
}

// indentedLike shifts the new text so that its first line starts where model does.
func (r geminiReplacement) indentedLike(model string) string {
	lines := strings.Split(r.New, "\n")
	own, indent := indentOf(lines[0]), indentOf(model)
	for i, line := range lines {
		rest, aligned := strings.CutPrefix(line, own)
		switch {
		case strings.TrimSpace(line) == "":
			lines[i] = ""
		case aligned:
			lines[i] = indent + rest
		default:
			lines[i] = indent + strings.TrimLeftFunc(line, unicode.IsSpace)
		}
	}
	return strings.Join(lines, "\n")
}

func indentOf(line string) string { return strings.TrimSuffix(line, strings.TrimLeft(line, " \t")) }
