// Package backend is the seam between the mutation engine and a language. A back end lists mutants and
// tests, builds the tests with mutants behind a switch, and runs them. Scheduling, the budget, the cache
// and the comparison of old tests with new are the engine's, and know no language.
//
// Paths are relative to the repository's root, with forward slashes, unless said otherwise.
package backend

import (
	"context"
	"errors"
	"io/fs"

	"github.com/guardian/guardian/internal/run/workspace"
)

// Checkout is what a back end is opened on.
type Checkout struct {
	// Root is absolute. Tree is the disk, and Files lists what it holds.
	Root  string
	Tree  fs.FS
	Files []string
	// Edits holds test files to take as having this content, and Changed all that the change adds, edits or deletes.
	Edits   Files
	Changed []string
	// Workers is how many processes may run at a time.
	Workers int
}

// Moves describes the base as if the packages that a change moves had been in their new place already.
type Moves struct {
	// To gives the new path of each of their files, and Base holds the files in which that differs from the real base.
	To   map[string]string
	Base Files
}

// Backend serves one run in one language. It is safe for concurrent use.
type Backend interface {
	Layout
	Syntax
	Analysis
	Toolchain
}

// Names tells the part that a file plays from its path alone.
type Names interface {
	// IsCode is true of a file that may be mutated, and IsTest of one that holds tests or only serves them.
	IsCode(file string) bool
	IsTest(file string) bool
	// IsData is true of a file that by its place belongs to the tests, whether or not one is seen to read it.
	IsData(file string) bool
}

// Layout sorts files into packages. A package is a folder whose tests are built and run together, with the
// code that is at home there. That is a package in Go, and a whole project in a language without a build.
type Layout interface {
	Names
	// IsSource is true of every file that has a say in which packages, tests and mutants there are.
	IsSource(file string) bool
	// Packages lists their folders.
	Packages() []string
	// PackageOf gives the folder of a file's package. The file need not exist.
	PackageOf(file string) string
	// CodeOf lists a package's code, whether or not this system builds it, in a slice of the caller's own.
	CodeOf(dir string) []string
	// ChangedTests sorts the changed tests and data by the packages whose tests they belong to.
	ChangedTests() map[string][]string
	// Select returns a test for the files that some patterns of the command line take in, which start from a
	// folder. No patterns take in all, and one that takes in none is an error.
	Select(from string, patterns []string) (func(file string) bool, error)
	// IsUsable is false of a package in which nothing can be built or run.
	IsUsable(dir string) bool
	// LeftOut says why a file of such a package, or one that List does not have, is not built, and what to do
	// about it. It says nothing of a file that is not meant to be.
	LeftOut(file File) (why, remedy string)
}

// Package is one version of a package.
type Package struct {
	Dir string
	// Name goes before the names of its tests where another package's are meant. Title names it in a
	// message, and Command is how a person runs its tests.
	Name, Title, Command string
	// Code and Tests list the files that are built, the tests in the order in which they run.
	Code, Tests []string
	// Imports and TestImports list the other packages of the repository that those use.
	Imports, TestImports []string
	// OnlyServesTests is set on one that is surely no part of the product, so that no test is meant to catch its bugs.
	OnlyServesTests bool
}

// Site is a declaration of a package, by the name that Mutant.Function gives it.
type Site struct{ Dir, Name string }

// Analysis knows what there is to mutate, and what can reach it. Where in doubt it includes too much.
type Analysis interface {
	// List describes packages as they are in the checkout, in the order asked.
	List(ctx context.Context, dirs []string) ([]Package, error)
	// ListWith describes a listed package with some of its tests and data replaced.
	ListWith(ctx context.Context, dir string, edits Files) (Package, error)
	// Reach returns the declarations of a listed package that code can run by using some names, or just by
	// loading it, and all the names that those use in turn. A method counts under its type.
	Reach(dir string, names map[string]bool) (reached, used map[string]bool)
	// ServesTests is true of a listed package that is a library for tests.
	ServesTests(dir string) bool
	// Prepare may get ahead with what Mutants will need, while changed packages are listed and their tests compared.
	// oldTests holds the base's version of the changed tests.
	Prepare(ctx context.Context, dirs []string, oldTests Files) error
	// Mutants lists those of listed packages, in the order asked. Code that does not compile is an error.
	Mutants(ctx context.Context, wanted []Wanted) ([]Mutated, error)
	// Testers lists the other packages whose tests might run a declaration, nearest first.
	Testers(ctx context.Context, of Site) ([]string, error)
	// MayRun reports whether a top-level test of a listed package might run a declaration.
	MayRun(dir, test string, to Site) bool
	// CompilesIn reports whether some data may get into a package's tests by the build, where no run shows who uses it.
	CompilesIn(dir string, data []string) bool
}

// Wanted asks for the mutants of a package. Select is not ok for a file that is to be left alone.
type Wanted struct {
	Dir    string
	Select func(file string) (_ Selection, ok bool)
}

// Mutated holds the mutants of a package.
type Mutated struct {
	// Sources holds the files of the mutants, to which their offsets refer.
	Sources Files
	Mutants []*Mutant
	// Unread lists the files that may run, but that the back end cannot parse. LeftOut speaks of them too.
	Unread []string
	// Functions counts those that have a changed line.
	Functions int
	// Constants gives, for each declaration, those that it names and whose mutants are never switchable, or run at load.
	Constants map[string][]string
}

// Anyone stands, in Mutated.Constants, for the users that no run shows.
const Anyone = ""

// Toolchain builds and runs tests.
type Toolchain interface {
	// Open gets ready to work on a package, and describes what its verdicts depend on.
	Open(ctx context.Context, dir string) (Settings, error)
	// Instrument returns a file of code with some mutants behind the switch. No line moves.
	Instrument(file Switched) ([]byte, error)
	// Build prepares a package's tests to run. It returns a *BuildError if the code or the tests are at fault.
	Build(ctx context.Context, build Build) (Binary, error)
	// Discard frees a binary that will not run again.
	Discard(Binary)
	// Linked lists what a package's tests are built from, beside their own files. It may return a *BuildError.
	Linked(ctx context.Context, dir string, edits Files) (Linked, error)
	// NewWorker runs binaries in a copy of the checkout, which it has to itself.
	NewWorker(*workspace.Copy) (Worker, error)
	// Complaint is the first thing that a failing test said, without what would vary from run to run.
	Complaint(output string) string
	// MissesInterface reports whether a test failed as it would have failed to compile: on a name or a parameter that is not there.
	MissesInterface(output string) bool
	// LacksPackage reports whether it failed for want of a package that would have to be installed.
	LacksPackage(output string) bool
}

// Settings are what verdicts depend on where no run shows it.
type Settings struct {
	// Key sums up the versions of the tools, their flags and the variables that they read. It names no path of the checkout.
	Key string
	// Foreign lists absolute folders whose files the key speaks for, so that reading one is no input.
	Foreign []string
}

// Switched is a file of code with the mutants to put in it.
type Switched struct {
	File
	Mutants map[Slot]*Mutant
	// Marks gives the mark of each function that is to note when it is called, by its Declaration.Body.
	Marks map[int]Mark
}

// Build describes one version of a package's tests, on one version of the code.
type Build struct {
	Dir string
	// Tests holds the test files of that version, and Edits all files in which it differs from the checkout.
	Tests []File
	Edits Files
	// Code holds files to lay over those: mutated ones or, if Switched is set, those that Instrument wrote.
	Code     Files
	Switched bool
}

// BuildError is a build that the source made fail.
type BuildError struct {
	// Places may be empty.
	Places []Place
	Output string
}

func (e *BuildError) Error() string { return e.Output }

// IsBuildError reports whether the source is at fault.
func IsBuildError(err error) bool {
	_, is := errors.AsType[*BuildError](err)
	return is
}

// UnlessBuildError is nil for such an error.
func UnlessBuildError(err error) error {
	if IsBuildError(err) {
		return nil
	}
	return err
}

// Place is where a build failed, and why.
type Place struct {
	File    string
	Line    int
	Message string
}

// Linked lists files, and folders from which new files would be taken. Its paths are absolute.
type Linked struct{ Files, Folders []string }
