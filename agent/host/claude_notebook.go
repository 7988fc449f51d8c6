package host

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/guardian/guardian/guard/hook"
)

// cellEdit reproduces what Claude Code does with a NotebookEdit.
type cellEdit struct {
	Path   string `json:"notebook_path"`
	Cell   string `json:"cell_id"`
	Source string `json:"new_source"`
	Type   string `json:"cell_type"`
	Mode   string `json:"edit_mode"`
}

// jsonObject keeps the fields that an edit does not concern.
type jsonObject = map[string]any

func claudeNotebookEdit(input []byte) ([]hook.Edit, error) {
	var edit cellEdit
	if err := json.Unmarshal(input, &edit); err != nil {
		return nil, err
	}
	if edit.Path == "" {
		return nil, errors.New("tool_input has no notebook_path")
	}
	return []hook.Edit{{Path: edit.Path, Apply: edit.apply}}, nil
}

func (e cellEdit) apply(text string) (string, error) {
	var notebook jsonObject
	if err := json.Unmarshal([]byte(text), &notebook); err != nil {
		return "", fmt.Errorf("the notebook is not valid JSON: %w", err)
	}
	cells, ok := notebook["cells"].([]any)
	if !ok {
		return "", errors.New("the notebook has no list of cells")
	}
	cells, err := e.editCells(cells)
	if err != nil {
		return "", err
	}
	notebook["cells"] = cells

	// Jupyter's own layout, so that a diff against the file stays small.
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err = encoder.Encode(notebook)
	return out.String(), err
}

func (e cellEdit) editCells(cells []any) ([]any, error) {
	at, cell := findCell(cells, e.Cell)
	if cell == nil && (e.Cell != "" || e.Mode != "insert") {
		return nil, fmt.Errorf("the notebook has no cell %q", e.Cell)
	}
	switch e.Mode {
	case "insert":
		inserted := jsonObject{"cell_type": cmp.Or(e.Type, "code"), "metadata": jsonObject{}, "source": e.Source}
		return slices.Insert(cells, at+1, any(inserted)), nil
	case "delete":
		return slices.Delete(cells, at, at+1), nil
	case "replace", "":
		cell["source"] = e.Source
		if e.Type != "" {
			cell["cell_type"] = e.Type
		}
		return cells, nil
	}
	return nil, fmt.Errorf("unknown edit_mode %q", e.Mode)
}

// findCell looks for a cell's own id first, then reads id as "cell-N", a
// position from 0. It returns -1 and nil if neither fits.
func findCell(cells []any, id string) (int, jsonObject) {
	at := slices.IndexFunc(cells, func(value any) bool {
		cell, _ := value.(jsonObject)
		return id != "" && cell["id"] == id
	})
	if digits, ok := strings.CutPrefix(id, "cell-"); ok && at < 0 {
		if n, err := strconv.Atoi(digits); err == nil {
			at = n
		}
	}
	if at < 0 || at >= len(cells) {
		return -1, nil
	}
	cell, _ := cells[at].(jsonObject)
	return at, cell
}
