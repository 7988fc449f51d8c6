package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/guardian/guardian/guard/hook"
)

func claudeWrite(input []byte) ([]hook.Edit, error) {
	var write struct {
		Path    string  `json:"file_path"`
		Content *string `json:"content"`
	}
	if err := json.Unmarshal(input, &write); err != nil {
		return nil, err
	}
	if write.Path == "" || write.Content == nil {
		return nil, errors.New("tool_input needs file_path and content")
	}
	return []hook.Edit{hook.Write(write.Path, *write.Content)}, nil
}

// claudeEdits reads an Edit, or the MultiEdit of older versions.
func claudeEdits(input []byte) ([]hook.Edit, error) {
	var edit struct {
		claudeReplacement
		Path  string              `json:"file_path"`
		Steps []claudeReplacement `json:"edits"`
	}
	if err := json.Unmarshal(input, &edit); err != nil {
		return nil, err
	}
	if edit.Path == "" {
		return nil, errors.New("tool_input has no file_path")
	}
	if len(edit.Steps) == 0 {
		edit.Steps = []claudeReplacement{edit.claudeReplacement}
	}
	edits := make([]hook.Edit, len(edit.Steps))
	for i, step := range edit.Steps {
		edits[i] = hook.Edit{Path: edit.Path, Apply: step.apply}
	}
	return edits, nil
}

// claudeReplacement reproduces what Claude Code does with an Edit.
type claudeReplacement struct {
	Old string `json:"old_string"`
	New string `json:"new_string"`
	All bool   `json:"replace_all"`
}

func (r claudeReplacement) apply(text string) (string, error) {
	if r.Old == "" {
		if strings.TrimSpace(text) != "" {
			return "", errors.New("old_string is empty, but the file is not")
		}
		return r.New, nil
	}
	old, found := spellingIn(text, r.Old)
	if !found {
		return "", errors.New("old_string is not in the file")
	}
	if count := strings.Count(text, old); count > 1 && !r.All {
		return "", fmt.Errorf("old_string occurs %d times and replace_all is not set", count)
	}
	replacement := r.New
	if old != r.Old {
		replacement = curlLike(old, replacement)
	}
	// A deletion takes its line end along, even where that joins two lines.
	if replacement == "" && !strings.HasSuffix(old, "\n") && strings.Contains(text, old+"\n") {
		old += "\n"
	}
	return strings.ReplaceAll(text, old, replacement), nil
}

// spellingIn finds want in text, literally or else with curly quotes read as
// straight ones, and returns it as text spells it.
func spellingIn(text, want string) (string, bool) {
	if strings.Contains(text, want) {
		return want, true
	}
	prefix, _, found := strings.Cut(strings.Map(straighten, text), strings.Map(straighten, want))
	if !found {
		return "", false
	}
	start := utf8.RuneCountInString(prefix)
	return string([]rune(text)[start : start+utf8.RuneCountInString(want)]), true
}

func straighten(r rune) rune {
	switch r {
	case '‘', '’':
		return '\''
	case '“', '”':
		return '"'
	}
	return r
}

// curlLike curls the kinds of quote in text that are curly in model.
func curlLike(model, text string) string {
	double, single := strings.ContainsAny(model, "“”"), strings.ContainsAny(model, "‘’")
	opens := true
	return strings.Map(func(r rune) rune {
		opening := opens
		opens = unicode.IsSpace(r) || strings.ContainsRune("([{—–", r)
		switch {
		case r == '"' && double && opening:
			return '“'
		case r == '"' && double:
			return '”'
		case r == '\'' && single && opening:
			return '‘'
		case r == '\'' && single:
			return '’'
		}
		return r
	}, text)
}
