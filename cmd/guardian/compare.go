package main

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/state"
	"github.com/guardian/guardian/harden"
	"github.com/guardian/guardian/internal/git"
	"github.com/guardian/guardian/internal/git/change"
)

// compareFlags are those that check and harden share.
type compareFlags struct {
	outputFlags
	spec  change.Spec
	allow []string
}

func (f *compareFlags) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.spec.Base, "base", "HEAD", "compare from where this work parted from `REF`")
	cmd.Flags().StringArrayVar(&f.allow, "allow", nil, "approve the change of `PATH`, a file or folder: its errors become warnings (repeatable)")
	f.outputFlags.register(cmd)
}

// load finds the change and the options that do not depend on the command. The caller closes the change.
func (f *compareFlags) load(ctx context.Context, cmd *cobra.Command) (*change.Change, harden.Options, error) {
	opts := harden.Options{Command: cmd.Name(), Base: f.spec.Base, Version: currentVersion()}
	if f.spec.Base == "" {
		return nil, opts, errors.New("--base is empty; pass a branch or commit, such as --base main")
	}
	repo, err := git.Open(".")
	if err != nil {
		return nil, opts, err
	}
	diff, err := change.Load(ctx, repo, f.spec)
	if err != nil {
		return nil, opts, err
	}
	for _, written := range f.allow {
		if written != "" {
			opts.Allow = append(opts.Allow, allowedPath(diff, written))
		}
	}
	if opts.Config, err = config.Read(diff.After); err != nil {
		diff.Close()
		return nil, opts, err
	}
	// State that cannot be read allows nothing, which is the safe side.
	if stored, err := state.Open(repo.Root, repo.GitDir).Read(); err == nil {
		opts.AllowedLocally = stored.Allowed
	}
	return diff, opts, nil
}

// allowedPath takes a path as a report prints it, or else as the shell completes it from the working folder.
func allowedPath(diff *change.Change, written string) string {
	fromRoot := path.Clean(filepath.ToSlash(written))
	absolute, err := filepath.Abs(written)
	fromHere, inside := diff.Repo.Rel(absolute)
	if _, statErr := os.Stat(written); err != nil || !inside || slices.Contains(diff.Paths, fromRoot) ||
		statErr != nil && !slices.Contains(diff.Paths, fromHere) {
		return fromRoot
	}
	return fromHere
}
