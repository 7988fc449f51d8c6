package mutate

import (
	"io/fs"
	"maps"
	"path"
	"slices"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/internal/run/workspace"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/golang"
	"github.com/guardian/guardian/mutate/internal/script"
)

// language is one that has a back end.
type language struct {
	backend.Names
	mutants config.Mutants
	// open must be quick, since it is called before it is known whether there is anything to do.
	open func(backend.Checkout, *workspace.Workspace) backend.Backend
	// followMoves is nil where a package is a whole project.
	followMoves func(checkout backend.Checkout, before fs.FS) (backend.Moves, error)
}

func (o Options) languages() []language {
	all := []language{{golang.Names{}, config.Mutants{Exclude: o.Exclude, SkipOperators: o.SkipOperators}, func(checkout backend.Checkout, w *workspace.Workspace) backend.Backend {
		return golang.New(checkout, golang.Command(w, o.Flags))
	}, golang.FollowMoves}}
	for _, l := range o.scripts() {
		all = append(all, language{l, l.Settings.Mutants, l.Open, nil})
	}
	return all
}

func (o Options) scripts() []script.Language {
	return []script.Language{script.Python(o.Python, o.Tests), script.JavaScript(o.JavaScript, o.Tests)}
}

var byDefault = Options{}.languages()

// IsCode reports whether a file is code of a language that can be mutated.
func IsCode(file string) bool {
	return slices.ContainsFunc(byDefault, func(l language) bool { return l.IsCode(file) })
}

// IsTest reports whether a file holds tests of such a language, or serves them.
func IsTest(file string) bool {
	return slices.ContainsFunc(byDefault, func(l language) bool { return l.IsTest(file) })
}

// IsData reports whether a file by its place belongs to such tests.
func IsData(file string) bool {
	return slices.ContainsFunc(byDefault, func(l language) bool { return l.IsData(file) })
}

// HasRunner reports whether a test file of Python or JavaScript seems to have its runner installed.
func HasRunner(opts Options, file string, source []byte) bool {
	return slices.ContainsFunc(opts.scripts(), func(l script.Language) bool { return l.HasRunner(opts.Root, backend.File{Path: file, Source: source}) })
}

// narrowedTo gives the options of one language's session.
func (o Options) narrowedTo(l language) Options {
	o.Exclude, o.SkipOperators, o.Lines = l.mutants.Exclude, l.mutants.SkipOperators, maps.Clone(o.Lines)
	maps.DeleteFunc(o.Lines, func(file string, _ []int) bool { return !l.IsCode(file) })
	return o
}

// concerns spares a change to other files the listing of the checkout.
func (o Options) concerns(l backend.Names) bool {
	return o.All || len(o.Packages) > 0 || !o.Only.IsEmpty() || len(o.dataOfTests(l)) > 0 ||
		slices.ContainsFunc(o.Changed, func(name string) bool { return l.IsCode(name) || l.IsTest(name) || l.IsData(name) })
}

// dataOfTests gives, for each changed file that reading found to be their data, the files of a language's tests.
func (o Options) dataOfTests(l backend.Names) map[string][]string {
	data := map[string][]string{}
	for _, f := range o.Findings {
		for _, test := range f.Affects {
			if l.IsTest(test.File) && !l.IsTest(f.File) && !l.IsCode(f.File) && slices.Contains(o.Changed, f.File) {
				data[f.File] = append(data[f.File], test.File)
			}
			for _, helper := range o.Helpers {
				if l.IsTest(test.File) && path.Dir(helper) == path.Dir(f.File) {
					data[helper] = append(data[helper], test.File)
				}
			}
		}
	}
	return data
}
