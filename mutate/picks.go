package mutate

import (
	"fmt"
	"maps"
	"slices"

	"github.com/guardian/guardian/internal/run/scope"
	"github.com/guardian/guardian/mutate/internal/mutant"
)

// locatePicks makes the lines of the picked mutants the changed ones.
func (s *session) locatePicks() error {
	if s.Only.IsEmpty() {
		return nil
	}
	// A mutant that someone asks for is most likely from the change at hand.
	files := slices.Sorted(maps.Keys(s.Lines))
	for _, dir := range s.layout.Folders() {
		files = append(files, slices.DeleteFunc(slices.Clone(s.layout.GoFiles(dir)), scope.IsTest)...)
	}
	s.All, s.Lines = false, map[string][]int{}
	for file, lines := range s.Only.Lines {
		if !slices.Contains(files, file) {
			return fmt.Errorf("%s is not Go code that can be mutated; name a file of a package that is no test", file)
		}
		s.Lines[file] = slices.Clone(lines)
	}
	for _, id := range s.Only.IDs {
		if !slices.ContainsFunc(files, func(file string) bool {
			source, _ := read(s.checkout, s.Edits, file) // One that cannot be read has no mutants.
			line := mutant.Locate(file, source, id)
			if line > 0 {
				s.Lines[file] = append(s.Lines[file], line)
			}
			return line > 0
		}) {
			return errNoSuchMutant(id)
		}
	}
	return nil
}

func errNoSuchMutant(id string) error {
	return fmt.Errorf("there is no mutant %q; an edit of its function can change its id, so name its line instead, as in `guardian harden FILE:LINE`", id)
}

// isPicked is true of every mutant where none is picked.
func (s *session) isPicked(m *mutant.Mutant) bool {
	return len(s.Only.IDs) == 0 || slices.Contains(s.Only.IDs, m.ID) || slices.Contains(s.Only.Lines[m.File], m.Line)
}

// checkPicks keeps a pick that names nothing from passing for a kill.
func (r *run) checkPicks() error {
	for _, id := range r.Only.IDs {
		if !slices.ContainsFunc(r.trials, func(t *trial) bool { return t.ID == id }) {
			return errNoSuchMutant(id)
		}
	}
	for _, file := range slices.Sorted(maps.Keys(r.Only.Lines)) {
		if !slices.ContainsFunc(r.trials, func(t *trial) bool { return t.File == file }) {
			return fmt.Errorf("%s:%d has no mutant; name a line that a report lists", file, r.Only.Lines[file][0])
		}
	}
	return nil
}
