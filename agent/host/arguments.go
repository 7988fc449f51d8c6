package host

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/guardian/guardian/guard/hook"
)

// fileArguments are the arguments of Cursor's and Copilot's file tools, in each spelling that their
// documentation and their users report.
type fileArguments struct {
	FilePath string `json:"file_path"`
	Path     string `json:"path"`

	Content  *string `json:"content"`
	Contents *string `json:"contents"`
	FileText *string `json:"file_text"`

	OldString  *string `json:"old_string"`
	OldStr     *string `json:"old_str"`
	NewString  string  `json:"new_string"`
	NewStr     string  `json:"new_str"`
	All        bool    `json:"replace_all"`
	InsertLine *int    `json:"insert_line"`
	InsertText string  `json:"insert_text"`
}

// edits gives the one edit that the arguments describe. A form that is not known here is an edit that
// cannot be reproduced, so that it is refused on a test and passes elsewhere.
func (a fileArguments) edits(deletes bool) ([]hook.Edit, error) {
	path := nativePath(cmp.Or(a.FilePath, a.Path))
	content, old := cmp.Or(a.Content, a.Contents, a.FileText), cmp.Or(a.OldString, a.OldStr)
	edit := hook.Edit{Path: path}
	switch {
	case path == "":
		return nil, errors.New("its arguments name no file")
	case deletes:
		edit.Delete = true
	case old != nil:
		edit.Apply = func(text string) (string, error) { return a.replace(text, *old) }
	case content != nil:
		edit = hook.Write(path, *content)
	default:
		edit.Apply = a.insert
	}
	return []hook.Edit{edit}, nil
}

func (a fileArguments) replace(text, old string) (string, error) {
	old, replacement := strings.ReplaceAll(old, "\r\n", "\n"), cmp.Or(a.NewString, a.NewStr)
	switch count := strings.Count(text, old); {
	case old == "" && text != "":
		return "", errors.New("the text to replace is empty, but the file is not")
	case count == 0:
		return "", errors.New("the text to replace is not in the file")
	case count > 1 && !a.All:
		return "", errors.New("the text to replace is in the file more than once")
	}
	return strings.ReplaceAll(text, old, replacement), nil
}

func (a fileArguments) insert(text string) (string, error) {
	lines := strings.Split(text, "\n")
	if a.InsertLine == nil || *a.InsertLine < 0 || *a.InsertLine > len(lines) {
		return "", errors.New("its arguments give no content, text to replace, or line of the file to insert at")
	}
	inserted := strings.TrimSuffix(cmp.Or(a.InsertText, a.NewStr), "\n")
	return strings.Join(slices.Insert(lines, *a.InsertLine, inserted), "\n"), nil
}

// nativePath turns /C:/dir, as Cursor writes paths on Windows, into C:/dir.
func nativePath(path string) string {
	if len(path) > 3 && path[0] == '/' && path[2:4] == ":/" {
		return path[1:]
	}
	return path
}
