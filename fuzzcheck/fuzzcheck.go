// Package fuzzcheck runs the Go fuzz targets that reach changed code, and suggests a fuzz target or
// a benchmark for changed functions that lack one.
package fuzzcheck

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Run fuzzes and suggests. It writes nothing to the checkout but failing inputs, and starts no
// process but git unless a target concerns the change. With an error, the result holds what was found so far.
func Run(ctx context.Context, opts Options) (result Result, err error) {
	if !opts.concernsGo() {
		return Result{}, nil
	}
	if opts, err = opts.resolved(); err != nil {
		return Result{}, err
	}
	change, err := readChange(os.DirFS(opts.Root), opts)
	if err != nil {
		return Result{}, err
	}
	result = Result{Findings: change.suggestions(opts.BenchPackages), Functions: len(change.functions())}
	if opts.FuzzTime <= 0 {
		return result, nil
	}
	targets := change.targets()
	if len(targets) == 0 {
		return result, nil
	}
	lab, err := openLab(ctx, opts)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, lab.close()) }()
	err = newCampaign(opts, lab, &result).run(ctx, targets)
	return result, err
}

func (o Options) concernsGo() bool {
	return o.All || slices.ContainsFunc(o.files(), func(name string) bool { return strings.HasSuffix(name, ".go") })
}

// files lists each changed path once.
func (o Options) files() []string {
	files := slices.Concat(o.Changed, slices.Collect(maps.Keys(o.Lines)), slices.Collect(maps.Keys(o.Cuts)))
	slices.Sort(files)
	return slices.Compact(files)
}

// resolved takes symbolic links out of Root and Dir, as the go command does in what it prints.
func (o Options) resolved() (Options, error) {
	if !filepath.IsAbs(o.Root) {
		return o, &fs.PathError{Op: "fuzz", Path: o.Root, Err: errors.New("the root must be an absolute path")}
	}
	dir, dirErr := filepath.EvalSymlinks(cmp.Or(o.Dir, o.Root))
	root, rootErr := filepath.EvalSymlinks(o.Root)
	o.Root, o.Dir = root, dir
	return o, cmp.Or(rootErr, dirErr)
}
