package main

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"golang.org/x/tools/txtar"
)

// TestGuardScripts plays each scenario of testdata/guard in a repository, in a linked work tree and
// outside git. A scenario starts with `project`, and can tell where it is by [repository] and [git].
func TestGuardScripts(t *testing.T) {
	dir := filepath.Join("..", "..", "testdata", "guard")
	shared, err := txtar.ParseFile(filepath.Join(dir, "shared", "project.txtar"))
	if err != nil {
		t.Fatal(err)
	}
	for _, place := range []string{"repository", "worktree", "folder"} {
		t.Run(place, func(t *testing.T) {
			t.Parallel()
			params := scriptParams(t)
			params.Dir = dir
			params.Condition = func(name string) (bool, error) { return name == place || name == "git" && place != "folder", nil }
			params.Cmds["project"] = func(ts *testscript.TestScript, _ bool, _ []string) { enterProject(ts, place, shared) }
			testscript.Run(t, params)
		})
	}
}

// enterProject adds the shared files to the scenario's own, commits the folder repo, and moves into it.
func enterProject(ts *testscript.TestScript, place string, shared *txtar.Archive) {
	for _, file := range shared.Files {
		ts.Check(os.MkdirAll(filepath.Dir(ts.MkAbs(file.Name)), 0o755))
		ts.Check(os.WriteFile(ts.MkAbs(file.Name), file.Data, 0o644))
	}
	ts.Check(ts.Chdir("repo"))
	if place != "folder" {
		commitAll(ts, false, []string{"base"})
	}
	if place == "worktree" {
		ts.Check(ts.Exec("git", "worktree", "add", "-q", "-b", "linked", "../linked tree é"))
		ts.Check(ts.Chdir("../linked tree é"))
	}
	ts.Setenv("ROOT", ts.MkAbs("."))
	playAgent(ts, false, []string{"start"})
	playAgent(ts, false, []string{"prompt"})
}
