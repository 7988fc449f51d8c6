package host

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/guardian/guardian/guard/hook"
)

// The markers of the apply_patch format, which Codex and Copilot share.
const (
	beginPatch = "*** Begin Patch"
	endPatch   = "*** End Patch"
	addFile    = "*** Add File: "
	deleteFile = "*** Delete File: "
	updateFile = "*** Update File: "
	moveTo     = "*** Move to: "
	endOfFile  = "*** End of File"
)

// patchEdits reads an apply_patch. It accepts more than the hosts do, since a patch that they reject
// does no harm. A fault inside one file's section is the error of that file's edit alone.
func patchEdits(patch string) ([]hook.Edit, error) {
	lines := strings.Split(strings.ReplaceAll(patch, "\r\n", "\n"), "\n")
	begin := slices.IndexFunc(lines, func(line string) bool { return strings.TrimSpace(line) == beginPatch })
	end := len(lines) - 1
	for end > begin && strings.TrimSpace(lines[end]) != endPatch {
		end--
	}
	if begin < 0 || end == begin {
		return nil, fmt.Errorf("the patch must start with %q and end with %q", beginPatch, endPatch)
	}
	var edits []hook.Edit
	for rest := lines[begin+1 : end]; len(rest) > 0; {
		header := strings.TrimSpace(rest[0])
		var body []string
		body, rest = cutSection(rest[1:], strings.HasPrefix(header, updateFile))
		edits = append(edits, sectionEdits(header, body)...)
	}
	if len(edits) == 0 {
		return nil, errors.New("the patch names no file")
	}
	return edits, nil
}

// cutSection splits lines at the next file's header. In an update, an indented header is a context line.
func cutSection(lines []string, inUpdate bool) (body, rest []string) {
	for i, line := range lines {
		if !inUpdate {
			line = strings.TrimSpace(line)
		}
		if strings.HasPrefix(line, addFile) || strings.HasPrefix(line, deleteFile) || strings.HasPrefix(line, updateFile) {
			return lines[:i], lines[i:]
		}
	}
	return lines, nil
}

func sectionEdits(header string, body []string) []hook.Edit {
	if path, ok := strings.CutPrefix(header, addFile); ok {
		var content strings.Builder
		for _, line := range body {
			content.WriteString(strings.TrimPrefix(line, "+") + "\n")
		}
		return []hook.Edit{hook.Write(path, content.String())}
	}
	if path, ok := strings.CutPrefix(header, deleteFile); ok {
		return []hook.Edit{{Path: path, Delete: true}}
	}
	path, ok := strings.CutPrefix(header, updateFile)
	if !ok {
		return nil
	}
	if len(body) == 0 || !strings.HasPrefix(body[0], moveTo) {
		return []hook.Edit{{Path: path, Apply: patchUpdate(body).apply}}
	}
	destination := trimEnd(strings.TrimPrefix(body[0], moveTo))
	// The source is removed after the destination is written, even where they are the same file.
	return []hook.Edit{{Path: path, Apply: patchUpdate(body[1:]).apply, MoveTo: destination}, {Path: path, Delete: true}}
}
