package datafile

import (
	"bytes"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/internal/textfile"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/term"
)

// Loss is what a change took from a data file that tests read.
type Loss struct {
	Path string
	// Tests are those that read it before the change.
	Tests []*fact.Case
	// Skipped holds the additions that let cases off.
	Removed, Changed, Skipped []Record
	// Emptied says that the file stays without its records, so that a loop over them checks nothing.
	Emptied bool
	// Before and After are its content, which is nil where it is not there.
	Before, After []byte
}

// Losses compares changed data files. A file that its tests no longer read loses nothing here, since
// the change to the tests is what is to be judged.
func Losses(old, current *source.Tree, files []string, testsChanged bool) ([]Loss, error) {
	var losses []Loss
	gainedBy := map[uint64][]string{}
	for _, name := range files {
		before, errBefore := contentOf(old, name)
		after, errAfter := contentOf(current, name)
		if err := errors.Join(errBefore, errAfter); err != nil {
			return nil, err
		}
		if before == nil && len(files) == 1 {
			continue
		}
		d := compare(name, before, after)
		for _, record := range d.added {
			gainedBy[record.Hash] = append(gainedBy[record.Hash], name)
		}
		if before != nil && len(d.removed)+len(d.changed)+len(d.skipped) > 0 {
			losses = append(losses, Loss{
				Path: name, Removed: d.removed, Changed: d.changed, Skipped: d.skipped, Emptied: d.emptied && after != nil, Before: before, After: after,
			})
		}
	}
	then, now := NewReaders(old), NewReaders(current)
	var found []Loss
	for _, loss := range losses {
		tests, wasNamed := then.Of(loss.Path)
		if len(tests) == 0 {
			continue
		}
		if testsChanged {
			if left, isNamed := now.Of(loss.Path); len(left) == 0 || wasNamed && !isNamed {
				continue
			}
		}
		// A record may move to another file, if one of the same tests reads that.
		isRead := map[string]bool{}
		isDestination := func(name string) bool {
			if _, known := isRead[name]; !known && name != loss.Path {
				readers, _ := now.Of(name)
				isRead[name] = slices.ContainsFunc(readers, func(reader *fact.Case) bool {
					return slices.ContainsFunc(tests, func(test *fact.Case) bool { return test.Name == reader.Name })
				})
			}
			return isRead[name]
		}
		loss.Removed = slices.DeleteFunc(loss.Removed, func(r Record) bool { return slices.ContainsFunc(gainedBy[r.Old.Hash], isDestination) })
		if loss.Tests = tests; len(loss.Removed)+len(loss.Changed)+len(loss.Skipped) > 0 {
			found = append(found, loss)
		}
	}
	return found, nil
}

func contentOf(tree *source.Tree, name string) ([]byte, error) {
	content, err := tree.Bytes(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// LostTexts lists the keys and strings of a removed record that the file no longer has anywhere.
func (l Loss) LostTexts(r Record) *term.Term {
	const mostTexts = 50
	var texts []*term.Term
	for part := range r.Old.Parts() {
		if part.Kind == term.String && len(texts) < mostTexts && !bytes.Contains(l.After, []byte(part.Text)) {
			texts = append(texts, part)
		}
	}
	return list(texts...)
}

// Line finds a record in the new version of the file or, if it is gone, in the old. It goes by the
// lines that the other version lacks, and is 0 if there is none.
func (l Loss) Line(r Record) (number int) {
	value, text, other := r.New, l.After, l.Before
	if value == nil {
		value, text, other = r.Old, l.Before, l.After
	}
	if !isText(text) {
		return 0
	}
	const mostTexts = 20
	var texts []string
	for part := range value.Parts() {
		if part.IsScalar() && part.Kind != term.Null && len(texts) < mostTexts {
			first, _, _ := strings.Cut(part.Text, "\n")
			texts = append(texts, first)
		}
	}
	kept := map[string]int{}
	for line := range strings.Lines(string(textfile.Decode(other))) {
		kept[strings.Trim(line, " \t\n,")]++
	}
	best := 0
	for i, line := range strings.Split(string(textfile.Decode(text)), "\n") {
		line = strings.Trim(line, " \t,")
		if kept[line]--; kept[line] >= 0 || line == "" {
			continue
		}
		if score := 1 + len(lists.Without(texts, func(text string) bool { return !strings.Contains(line, text) })); score > best {
			best, number = score, i+1
		}
	}
	return number
}
