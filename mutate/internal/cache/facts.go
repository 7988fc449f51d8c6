package cache

import (
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Kind is a sort of thing that a result can depend on.
type Kind uint8

// The kinds. Their names are paths from the repository's root, or absolute ones, unless it says otherwise.
const (
	// Content is that of a file, or the names in a folder.
	Content Kind = iota
	// Presence is whether something is there, and its mode and size.
	Presence
	// Variable names one of the environment, and Environment stands for all that a program may care about.
	Variable
	Environment
	// Listing stands for the names of all files of the checkout, and Checkout for their content too.
	Listing
	Checkout
	// The kinds from here on are about Go code, and the caller observes them.
	Outline
	Function
	Test
	AllTests
	Linked
)

// Fact is something that can be looked at again.
type Fact struct {
	Kind Kind
	Name string
}

// Digest sums up how a fact stands.
type Digest [16]byte

// Sum makes a digest of some values.
func Sum[T string | []byte](values ...T) Digest {
	sum := sha256.New()
	for _, value := range values {
		_, _ = fmt.Fprintf(sum, "%d %s", len(value), value)
	}
	return Digest(sum.Sum(nil))
}

// Files is the checkout.
type Files interface {
	Files() []string
	// Source is the absolute path of a file.
	Source(name string) string
}

// Observer looks at the machine, once for each fact. It is safe for concurrent use.
type Observer struct {
	root    string
	files   Files
	started time.Time
	seen    sync.Map
}

// NewObserver is for a run on the checkout at root that starts now.
func NewObserver(root string, files Files, started time.Time) *Observer {
	return &Observer{root: root, files: files, started: started}
}

// Observe returns how a fact stands.
func (o *Observer) Observe(fact Fact) Digest {
	digest, known := o.seen.Load(fact)
	if !known {
		digest, _ = o.seen.LoadOrStore(fact, o.look(fact))
	}
	return digest.(Digest)
}

func (o *Observer) look(fact Fact) Digest {
	switch fact.Kind {
	case Variable:
		value, isSet := os.LookupEnv(fact.Name)
		return Sum(strings.ReplaceAll(value, o.root, "ROOT"), fmt.Sprint(isSet))
	case Environment:
		return Sum(strings.ReplaceAll(strings.Join(lastingVariables(), "\x00"), o.root, "ROOT"))
	case Listing:
		return Sum(o.files.Files()...)
	case Checkout:
		var all []string
		for _, name := range o.files.Files() {
			all = append(all, fmt.Sprint(name, o.Observe(Fact{Content, name})))
		}
		return Sum(all...)
	}
	return lookAt(o.absolute(fact.Name), fact.Kind)
}

func (o *Observer) absolute(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return o.files.Source(name)
}

// largeFile is the size from which a file goes by its time, as all do for `go test`.
const largeFile = 16 << 20

func lookAt(name string, kind Kind) Digest {
	info, err := os.Stat(name)
	if err != nil {
		return Digest{}
	}
	sum := sha256.New()
	// Checkouts differ in who else may read and write.
	_, _ = fmt.Fprintln(sum, info.Mode()&(fs.ModeType|0o700))
	switch {
	case info.IsDir() && kind == Content:
		entries, _ := os.ReadDir(name)
		for _, entry := range entries {
			_, _ = fmt.Fprintln(sum, entry.Name(), entry.Type())
		}
	case !info.Mode().IsRegular():
	case kind == Presence:
		_, _ = fmt.Fprintln(sum, info.Size())
	case info.Size() > largeFile:
		_, _ = fmt.Fprintln(sum, info.Size(), info.ModTime().UnixNano())
	default:
		if file, err := os.Open(name); err == nil {
			_, _ = io.Copy(sum, file) // What cannot be read sums up as something else.
			_ = file.Close()
		}
	}
	return Digest(sum.Sum(nil))
}

// Disturbed reports whether a file of the checkout that was looked at has been saved since the run
// started. The tests may then have seen another version of it.
func (o *Observer) Disturbed() (disturbed bool) {
	for key := range o.seen.Range {
		if fact := key.(Fact); fact.Kind <= Presence && !filepath.IsAbs(fact.Name) {
			if info, err := os.Stat(o.absolute(fact.Name)); err == nil && info.Mode().IsRegular() && info.ModTime().After(o.started) && info.ModTime().Before(time.Now()) {
				return true
			}
		}
	}
	return false
}

// fleeting starts the names of variables that a shell, terminal or CI service sets anew for each run.
var fleeting = []string{
	"_=", "PWD=", "OLDPWD=", "SHLVL=", "COLUMNS=", "LINES=", "TMPDIR=", "TMP=", "TEMP=", "HOSTNAME=", "INVOCATION_ID=", "JOURNAL_STREAM=",
	"SYSTEMD_", "SSH_", "TMUX", "TERM_SESSION_ID=", "ITERM_", "WINDOWID=", "VSCODE_", "CLAUDE", "GUARDIAN",
	"GITHUB_", "RUNNER_", "ACTIONS_", "INPUT_", "EVENT_BEFORE=", "CI_", "GITLAB_", "BUILD_", "BUILDKITE_", "CIRCLE_", "JENKINS_",
}

func lastingVariables() []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(os.Environ())), func(variable string) bool {
		return slices.ContainsFunc(fleeting, func(start string) bool { return strings.HasPrefix(variable, start) })
	})
}
