package harden

import (
	"path"
	"strings"
	"unicode/utf8"

	"github.com/guardian/guardian/internal/textfile"
)

// recording is one expected value of a snapshot file. Name is empty where the whole file is the value.
type recording struct {
	name, value string
	line        int
}

// recordings splits a snapshot file into its named entries, if its format has any.
func recordings(file string, content []byte) []recording {
	if content == nil {
		return nil
	}
	text := string(textfile.Decode(content))
	if !utf8.ValidString(text) || strings.Contains(text, "\x00") {
		return []recording{{value: string(content)}}
	}
	lines := strings.Split(text, "\n")
	var entries []recording
	for i, line := range lines {
		if name, rest, starts := entryHeader(path.Ext(file), line); starts {
			entries = append(entries, recording{name: name, line: i + 1})
			lines[i] = rest
		}
	}
	if len(entries) == 0 {
		return []recording{{value: text, line: 1}}
	}
	end := len(lines)
	for i := len(entries) - 1; i >= 0; i-- {
		start := entries[i].line - 1
		entries[i].value, end = strings.TrimRight(strings.Join(lines[start:end], "\n"), "\n"), start
	}
	return entries
}

// entryHeader reads the line that starts an entry of syrupy, of Jest or Vitest, or of go-snaps.
func entryHeader(extension, line string) (name, rest string, starts bool) {
	switch {
	case extension == ".ambr":
		name, starts = strings.CutPrefix(line, "# name: ")
	case extension != ".snap":
	case strings.HasPrefix(line, "exports[`"):
		name, rest, starts = strings.Cut(strings.TrimPrefix(line, "exports[`"), "`] = ")
	case strings.HasPrefix(line, "[Test") && strings.Contains(line, " - "):
		name, starts = strings.CutSuffix(line[1:], "]")
	}
	return name, rest, starts
}

func valuesByName(recordings []recording) map[string]string {
	values := map[string]string{}
	for _, r := range recordings {
		values[r.name] = r.value
	}
	return values
}
