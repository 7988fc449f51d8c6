package mutate

import (
	"slices"

	"github.com/guardian/guardian/internal/directive"
	"github.com/guardian/guardian/mutate/internal/backend"
)

// optOut is what a change adds to a file in order to keep mutants out of it.
type optOut struct {
	// reasons holds those of its new guardian:nomutate comments.
	reasons []string
	// isGenerated is set if it was written by hand, and now says that it is generated.
	isGenerated bool
}

// newOptOuts looks at the changed code that edited old tests can lead to. Its mutants are still compared, or
// a change could hide the kills that it loses.
func (r *run) newOptOuts() (map[string]optOut, error) {
	names := slices.DeleteFunc(slices.Clone(r.Changed), func(name string) bool {
		p := r.packages[r.lang.PackageOf(name)]
		return !r.lang.IsCode(name) || p == nil || p.reachable == nil
	})
	before, err := r.atBase(names)
	if err != nil {
		return nil, err
	}
	today, err := readAll(r.checkout, nil, names)
	found := map[string]optOut{}
	for name, source := range today {
		isGenerated := func(source []byte) bool {
			outline, _ := r.lang.Outline(backend.File{Path: name, Source: source})
			return outline.Generated
		}
		added := optOut{isGenerated: source != nil && before[name] != nil && isGenerated(source) && !isGenerated(before[name])}
		for _, comment := range directive.Added(name, before[name], source) {
			if comment.Kind == directive.NoMutate {
				added.reasons = append(added.reasons, comment.Reason)
			}
		}
		found[name] = added
	}
	return found, err
}
