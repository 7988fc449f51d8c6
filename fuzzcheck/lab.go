package fuzzcheck

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"github.com/guardian/guardian/internal/run/gotool"
	"github.com/guardian/guardian/internal/run/proc"
	"github.com/guardian/guardian/internal/run/workspace"
	"github.com/guardian/guardian/internal/secret"
)

// memoryCap stops a seed or a failing input that allocates without end.
const memoryCap = 4 << 30

// lab builds targets from the checkout, to share the build cache, and runs them in a copy of it.
type lab struct {
	Options
	workspace *workspace.Workspace
	copy      *workspace.Copy
	// tools are by module folder, listed by module folder and import path, binaries by package folder.
	tools    map[string]*gotool.Tool
	listed   map[[2]string]gotool.Package
	binaries map[string]string
}

func openLab(ctx context.Context, opts Options) (*lab, error) {
	w, err := workspace.Open(opts.Root, opts.CopiesDir)
	if err != nil {
		return nil, err
	}
	copied, err := w.NewCopy(ctx)
	if err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return &lab{
		Options: opts, workspace: w, copy: copied,
		tools: map[string]*gotool.Tool{}, listed: map[[2]string]gotool.Package{}, binaries: map[string]string{},
	}, nil
}

func (l *lab) close() error {
	l.copy.Close()
	return l.workspace.Close()
}

func (l *lab) inCheckout(name string) string { return filepath.Join(l.Root, filepath.FromSlash(name)) }

func (l *lab) inCopy(name string) string { return filepath.Join(l.copy.Dir, filepath.FromSlash(name)) }

func (l *lab) built(ctx context.Context, t target) (itself, reason bool, err error) {
	own := source{t.module.ImportPath(t.dir()), t.File}
	if err := l.list(ctx, t, append([]source{own}, t.reached...)); err != nil {
		return false, false, err
	}
	// Another module builds from the checkout only through go.work or a replace directive.
	isBuilt := func(s source) bool {
		pkg := l.listed[[2]string{t.module.Dir, s.importPath}]
		return pkg.Dir == l.inCheckout(path.Dir(s.file)) && slices.Contains(slices.Concat(pkg.GoFiles, pkg.CgoFiles, pkg.TestFiles()), path.Base(s.file))
	}
	itself = isBuilt(own)
	return itself, !itself || t.edited || slices.ContainsFunc(t.reached, isBuilt), nil
}

func (l *lab) list(ctx context.Context, t target, sources []source) (err error) {
	if l.tools[t.module.Dir] == nil {
		if l.tools[t.module.Dir], err = gotool.Open(ctx, l.workspace, l.inCheckout(t.module.Dir), l.Flags); err != nil {
			return err
		}
	}
	var unknown []string
	for _, s := range sources {
		if _, known := l.listed[[2]string{t.module.Dir, s.importPath}]; !known {
			unknown = append(unknown, s.importPath)
		}
	}
	packages, err := l.tools[t.module.Dir].List(ctx, nil, unknown...)
	for _, pkg := range packages {
		l.listed[[2]string{t.module.Dir, pkg.ImportPath}] = pkg
	}
	return err
}

func (l *lab) binary(ctx context.Context, t target) (string, error) {
	if l.binaries[t.dir()] == "" {
		binary, err := l.tools[t.module.Dir].BuildTests(ctx, gotool.Build{Package: t.module.Pattern(t.dir()), Fuzz: true})
		if err != nil {
			return "", fmt.Errorf("%s does not compile, so %s cannot be fuzzed; fix this first:\n%s",
				t.module.ImportPath(t.dir()), t.Name, strings.ReplaceAll(err.Error(), l.Root+string(filepath.Separator), ""))
		}
		l.binaries[t.dir()] = binary
	}
	return l.binaries[t.dir()], nil
}

func (l *lab) start(ctx context.Context, t target, j job) (outcome, error) {
	binary, err := l.binary(ctx, t)
	if err != nil {
		return outcome{}, err
	}
	if !j.keepFiles {
		if err := l.copy.Reset(ctx, nil); err != nil {
			return outcome{}, err
		}
	}
	limited, cancel := context.WithTimeout(ctx, j.limit)
	defer cancel()
	var output tail
	cmd := l.copy.Command(limited, t.dir(), l.tools[t.module.Dir].TestEnv(), binary, l.arguments(t, j)...)
	cmd.Stdout, cmd.Stderr = &output, &output

	began := time.Now()
	err = l.copy.Run(cmd, memoryCap)
	o := outcome{elapsed: time.Since(began), output: secret.Mask(strings.ReplaceAll(output.String(), filepath.ToSlash(l.copy.Dir)+"/", ownPrefix))}
	if again, err := l.copy.Supply(nil); err != nil {
		return outcome{}, err
	} else if again && !j.keepFiles {
		return l.start(ctx, t, j)
	}
	_, exited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return outcome{}, ctx.Err()
	case err == nil:
	case errors.Is(err, proc.ErrMemory):
		o.end, o.output = failed, fmt.Sprintf("it takes more than %d GiB of memory", memoryCap>>30)
	case limited.Err() != nil:
		o.end = outOfTime
	case exited:
		o.end = failed
	default:
		return outcome{}, err
	}
	return o, nil
}

// arguments ends with those of the user's that the tests define for themselves.
func (l *lab) arguments(t target, j job) []string {
	own := slices.DeleteFunc(slices.Clone(l.Flags.Binary), func(flag string) bool { return strings.HasPrefix(flag, "-test.") })
	return append(l.testingArguments(t, j), own...)
}

func (l *lab) testingArguments(t target, j job) []string {
	if j.fuzzTime == 0 {
		return []string{"-test.paniconexit0", "-test.v", "-test.failfast", "-test.run=" + j.pattern}
	}
	cache := l.tools[t.module.Dir].Folders().GOCACHE
	if l.NoCache {
		cache = l.workspace.Scratch
	}
	// Go shrinks every input that adds coverage, for up to a minute each, and fuzzes little meanwhile.
	const shrinksPerSlot = 10
	args := []string{
		"-test.paniconexit0", "-test.run=^$", "-test.fuzz=" + j.pattern,
		"-test.fuzztime=" + j.fuzzTime.String(), "-test.fuzzminimizetime=" + (j.fuzzTime / shrinksPerSlot).String(),
		"-test.fuzzcachedir=" + filepath.Join(cache, "fuzz", filepath.FromSlash(t.module.ImportPath(t.dir()))),
	}
	if l.Workers > 0 {
		args = append(args, "-test.parallel="+strconv.Itoa(l.Workers))
	}
	return args
}

func (l *lab) keep(name string) error {
	input, err := os.ReadFile(l.inCopy(name))
	if err == nil {
		err = errors.Join(os.MkdirAll(l.inCheckout(path.Dir(name)), 0o777), os.WriteFile(l.inCheckout(name), input, 0o666))
	}
	if err != nil {
		return fmt.Errorf("fuzzing found a failing input, but could not save it as %s: %w\n%s", name, err, input)
	}
	return nil
}

func (l *lab) replay(t target, pattern string) string {
	return replayCommand(t, pattern, l.Flags.Tags, l.tools[t.module.Dir].OutsideWorkspace())
}

// replayCommand is to be run at the repository's root.
func replayCommand(t target, pattern string, tags []string, outsideWorkspace bool) string {
	command := "go"
	if outsideWorkspace {
		command = "GOWORK=off go"
	}
	if t.module.Dir != "." {
		command += " -C " + quote(t.module.Dir)
	}
	command += " test"
	if len(tags) > 0 {
		command += " -tags " + quote(strings.Join(tags, ","))
	}
	return command + " -run " + quote(pattern) + " " + quote(strings.TrimSuffix(t.module.Pattern(t.dir()), "/."))
}

func quote(word string) string {
	quoted, _ := syntax.Quote(word, syntax.LangBash) // It refuses only a null byte, which no path holds.
	return quoted
}
