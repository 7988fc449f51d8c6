package treesitter

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/guardian/guardian/static/internal/syntax"
)

// cellSource is the text of a cell, which is stored whole or as a list of lines.
type cellSource string

func (s *cellSource) UnmarshalJSON(data []byte) error {
	var lines []string
	if json.Unmarshal(data, &lines) != nil {
		return json.Unmarshal(data, (*string)(s))
	}
	*s = cellSource(strings.Join(lines, ""))
	return nil
}

// notebook translates the code cells one by one, so that an error in one leaves the others whole.
func (t *translator) notebook(text string) (*syntax.File, error) {
	var notebook struct {
		Cells []struct {
			Type     string     `json:"cell_type"`
			Source   cellSource `json:"source"`
			Metadata struct {
				Tags []string `json:"tags"`
			} `json:"metadata"`
		} `json:"cells"`
	}
	if strings.TrimSpace(text) == "" {
		return t.result("", nil)
	}
	if err := json.Unmarshal([]byte(text), &notebook); err != nil {
		return nil, fmt.Errorf("it is not a valid notebook: %w", err)
	}
	var source strings.Builder
	var statements []*syntax.Node
	for _, cell := range notebook.Cells {
		if cell.Type != "code" || t.err != nil {
			continue
		}
		code := strings.TrimSuffix(strings.ReplaceAll(string(cell.Source), "\r\n", "\n"), "\n") + "\n"
		if !slices.ContainsFunc(cell.Metadata.Tags, excusesCell) {
			statements = append(statements, t.parse(withoutMagics(code), source.Len())...)
		}
		source.WriteString(code)
	}
	return t.result(source.String(), statements)
}

// excusesCell reports whether a tag makes notebook runners skip a cell or accept its failure.
func excusesCell(tag string) bool {
	return tag == "skip-execution" || tag == "raises-exception" || tag == "nbval-skip" || tag == "nbval-raises-exception"
}

// withoutMagics blanks IPython's additions to Python, keeping offsets. A cell
// that a magic hands to something other than Python is dropped.
func withoutMagics(code string) string {
	if magic, isCellMagic := strings.CutPrefix(strings.TrimSpace(code), "%%"); isCellMagic {
		runsPython := []string{"time", "capture", "prun", "ipytest", "run_pytest", "pytest"}
		if !slices.ContainsFunc(runsPython, func(name string) bool { return strings.HasPrefix(magic, name) }) {
			return ""
		}
	}
	var out strings.Builder
	for line := range strings.Lines(code) {
		statement := strings.TrimLeft(line, " \t")
		indent := line[:len(line)-len(statement)]
		switch {
		case strings.HasPrefix(statement, "%time "):
			statement = "'';   " + statement[len("%time "):]
		case len(statement) > len("''") && strings.ContainsRune("%!?", rune(statement[0])) && !strings.ContainsRune("= ", rune(statement[1])):
			statement = "''" + strings.Repeat(" ", len(statement)-len("''\n")) + "\n"
		}
		out.WriteString(indent + statement)
	}
	return out.String()
}
