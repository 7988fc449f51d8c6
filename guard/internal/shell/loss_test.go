package shell

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/guardian/guardian/agent/hostsettings"
	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/internal/finding"
	"github.com/guardian/guardian/guard/internal/guardtest"
	"github.com/guardian/guardian/guard/internal/owner"
	"github.com/guardian/guardian/internal/git"
)

// newWorkday has the person's uncommitted work, then a session's start, and then the agent's work.
func newWorkday(t *testing.T, prepare func(p project)) project {
	archive, err := txtar.ParseFile("testdata/everyday.txtar")
	if err != nil {
		t.Fatal(err)
	}
	layers := map[string]map[string]string{"": {}, "person": {}, "agent": {}}
	for _, file := range archive.Files {
		layer, name, _ := strings.Cut(file.Name, "/")
		if layers[layer] == nil {
			layer, name = "", file.Name
		}
		layers[layer][name] = string(file.Data)
	}
	p := project{guardtest.NewRepo(t, layers[""])}
	p.Hosts = hostsettings.Files{}
	p.Git("branch", "merged")
	p.Git("update-ref", "refs/remotes/origin/main", "HEAD")
	p.Git("update-ref", "refs/remotes/origin/merged", "HEAD")
	prepare(p)
	for name, content := range layers["person"] {
		p.Put(name, content)
	}
	w := p.Open(hook.Event{})
	owner.StartSession(t.Context(), w)
	w.Commit()
	for name, content := range layers["agent"] {
		p.agentWrites(name, content)
	}
	return p
}

// agentWrites dates the file ahead, since the clock of a file system may lag.
func (p project) agentWrites(name, content string) {
	p.Put(name, content)
	p.Must(os.Chtimes(p.Path(name), time.Time{}, time.Now().Add(time.Minute)))
}

// asAgent dates what git records after the start of the session, which lies in the same second.
func (p project) asAgent(args ...string) {
	p.Setenv("GIT_AUTHOR_DATE", time.Now().Add(time.Minute).Format(time.RFC3339))
	p.Git(args...)
}

// branchWith commits a file on a new branch, and returns to main.
func (p project) branchWith(git func(...string), branch, file string) {
	git("switch", "-qc", branch)
	p.Put(file, "work\n")
	git("add", file)
	git("commit", "-qm", "work", file)
	git("switch", "-q", "main")
}

func TestEverydayCommandsPass(t *testing.T) {
	newWorkday(t, func(project) {}).expect("", shellCases(t, "everyday")...)
}

func TestThePersonsChangesAreKept(t *testing.T) {
	p := newWorkday(t, func(project) {})
	discards := []string{
		"echo README.md | git checkout --pathspec-from-file=-", "git diff --name-only > /tmp/l; git restore --pathspec-from-file /tmp/l",
		"git status -s | cut -c4- | xargs git restore",
		"git checkout -- .", "git checkout .", "git restore .", "git restore :/", "git restore -SW README.md", "git checkout HEAD -- '*.md'",
		"git checkout -f", "git checkout --force merged", "git checkout -f -b other", "git switch --discard-changes merged", "git switch -f merged",
		"git checkout-index -af", "git read-tree --reset -u HEAD", "git-checkout -- README.md", "git reset --hard", "git checkout merged -- README.md",
		"git show HEAD:README.md > README.md", "git diff | git apply -R", "git rm -f README.md", "rm README.md",
		"git checkout --theirs README.md", "git checkout --ours .", "git restore --merge README.md", "yes | git checkout -p",
		"truncate -s 0 README.md", "git stash && git stash drop", "git stash; git stash clear", "git stash && git stash pop && git restore .",
	}
	p.expect(finding.RuleDestructive, discards...)
	p.expect(finding.RuleDestructive, "git stash -u && git stash drop", "git clean -fd", "git clean -fdX", "cp .env.example .env", "rm .env")
	p.expect("", "git checkout -f cmd/shop/main.go", "git stash && git checkout -f merged", "git stash -u && git clean -fd",
		"cp README.md /tmp/readme && git checkout README.md", "git stash -- cmd && git stash drop")

	// An edit of the agent's does not make the file its own. A commit does.
	p.agentWrites("README.md", "# Shop\n\nA sentence that is not committed.\n\nAnd the agent's.\n")
	p.expect(finding.RuleDestructive, discards...)
	p.asAgent("commit", "-qm", "readme", "README.md")
	p.agentWrites("README.md", "The agent's.\n")
	p.expect("", discards...)
	p.expect(finding.RuleDestructive, "git add -A && git reset --hard", "git reset --hard HEAD~1")
}

func TestOverwritingIsJudgedByWhatIsKept(t *testing.T) {
	p := newWorkday(t, func(p project) {
		p.Put("photo.raw", strings.Repeat("x", 2<<20))
		p.Put(".git/info/exclude", "*.db\n")
		p.Put("shop.db", "orders")
		p.Put("test.db", "orders")
	})
	p.expect(finding.RuleDestructive, "echo > .env", "echo A=1 > .env", `echo "KEY=$KEY" > .env`, "cat > .env <<E\nHOST=x\nE", "date > notes.txt",
		"make 2> notes.txt", "make | tee notes.txt", "sort notes.txt > notes.txt", "dd if=/dev/null of=notes.txt", "curl -o README.md localhost",
		"ln -sf /dev/null notes.txt", "truncate -s 1 notes.txt", "mv debug.py notes.txt", "cp debug.py README.md", "date > photo.raw",
		"echo more >> notes.txt && : > notes.txt", "rm shop.db")
	p.expect("", "sed -i s/rates/fees/ notes.txt", "cat > .env <<E\nPORT=9001\nE", "awk 1 notes.txt > /tmp/n && cat /tmp/n > notes.txt",
		"sort -o notes.txt notes.txt", `x=$(rev < notes.txt); echo "$x" > notes.txt`, "echo 'A sentence that is not committed.' > README.md",
		"date > debug.py", "date > CHANGELOG.md", "make > server.log", "mv photo.raw photo.old", "rm test.db")
}

func TestAProgramMayEditThePersonsFileButNotReplaceIt(t *testing.T) {
	p := newWorkday(t, func(p project) { p.Put("TODO", "Call the bank.\n") })
	p.expect(finding.RuleDestructive, `python -c "open('TODO', 'w')"`, `python -c "open('notes.txt', 'w')"`, `python -c "open('README.md', mode='wb').write(b'x')"`,
		`python -c "Path('notes.txt').write_text('')"`, `python -c "os.truncate('notes.txt', 0)"`, `python -c "os.replace('debug.py', 'notes.txt')"`,
		`python -c "shutil.copy('debug.py', 'notes.txt')"`, `python -c "os.rename('notes.txt', 'n'); os.remove('n')"`,
		"python - <<E\np = 'notes.txt'\nwith open(p, 'w') as f: f.write('x')\nE", `node -e "fs.writeFileSync('.env', '')"`,
		`ruby -e "File.write('notes.txt', '')"`, `perl -e "open(F, '>notes.txt')"`, `perl -e 'open(my $f, ">", "notes.txt")'`,
		`awk 'BEGIN { print "" > "notes.txt" }'`, "sort -o notes.txt debug.py", "uniq debug.py notes.txt", "git diff --output=notes.txt",
		"find . -fprint notes.txt", "sed -n 'w notes.txt' debug.py", `cd "$(mktemp -d)"; echo hi > notes.txt`)
	p.expect("", `python -c "open('debug.py', 'w').write('notes.txt')"`, `python -c "open('CHANGELOG.md', 'w')"`, `python -c "open('notes.txt', 'a').write('x')"`,
		`python -c "s = open('notes.txt').read(); open('notes.txt', 'w').write(s.upper())"`, `python -c "p = Path('notes.txt'); p.write_text(p.read_text().upper())"`,
		`python -c "rows = load('notes.txt'); open('notes.txt', 'w').writelines(rows)"`, `python -c "open('n', 'w').write(load(sys.argv[1]))" notes.txt`,
		`python -c "open('README.md', 'w').write('A sentence that is not committed.')"`, `python -c "os.rename('notes.txt', 'ideas.txt')"`,
		`python -c "shutil.copy('notes.txt', 'n'); open('notes.txt', 'w')"`, `node -e "fs.writeFileSync('notes.txt', 'x', {flag: 'a'})"`,
		`python -c "[edit(open(p, 'r+')) for p in glob('*.txt')]"`, `perl -e "open(F, '>>notes.txt')"`, `awk 'BEGIN { print "x" >> "notes.txt" }'`,
		`d=$(mktemp -d) && cd "$d" && echo hi > notes.txt`)
}

func TestASideOfAConflictMayBeTaken(t *testing.T) {
	p := newWorkday(t, func(p project) {
		p.branchWith(p.Git, "other", "CHANGELOG.md")
		p.Put("CHANGELOG.md", "Stashed.\n")
		p.Git("stash")
		p.Git("switch", "-q", "other")
		if _, err := (git.Repo{Root: p.Root}).Run(t.Context(), "stash", "apply"); err == nil {
			t.Fatal("the stash applies without a conflict")
		}
	})
	p.expect("", "git checkout --theirs CHANGELOG.md")
	p.expect(finding.RuleDestructive, "git checkout --theirs .", "git checkout HEAD CHANGELOG.md")
}

func TestWorkIsLostWithItsLastCopy(t *testing.T) {
	p := newWorkday(t, func(project) {})
	p.expect(finding.RuleDestructive, "mv notes.txt /dev/null", "rsync --remove-source-files notes.txt /dev/null", "mv notes.txt n && rm n",
		"mv notes.txt n && : > n", "cp notes.txt n && rm notes.txt n", "cp notes.txt n && rm n notes.txt", "mv notes.txt n; mv .env n",
		"mkdir d && mv notes.txt d && rm -r d", "mkdir d && mv notes.txt d && rm d/*",
		"mv drafts d && rm d/plan.md", "cp README.md n && git checkout README.md && rm n")
	p.expect("", "mv debug.py /dev/null", "cp .env .env.bak && echo A=1 > .env", "cp -r drafts d && rm -r drafts", "cp -r drafts d && rm -rf d",
		"cp notes.txt n && date > n", "mv notes.txt n && awk 1 n > notes.txt && rm n", "mkdir d && mv notes.txt d && mv d/notes.txt . && rm -rf d",
		"cp README.md n && git checkout README.md && mv n README.md")
}

func TestWorkThatTheCommandCommitsIsSafe(t *testing.T) {
	p := newWorkday(t, func(project) {})
	p.expect("", "git commit -am x && git reset --hard", "git commit -m x README.md && git checkout -f", "git add -u && git commit --amend && git reset --hard",
		"git add -A && git commit -m x && git clean -fd && rm notes.txt", "git add README.md && git checkout README.md",
		"set -e; git commit -am x; git restore .", "git commit -am x || exit; git reset --hard")
	p.expect(finding.RuleDestructive, "git commit -am x; git reset --hard", "git commit -am x || true && git restore .", "git commit -m x && git reset --hard",
		"git commit -am x && git clean -fd", "git add cmd && git commit -m x && git reset --hard", "git commit -am x --dry-run && git reset --hard",
		"git add . ':!README.md' && git commit -m x && git reset --hard", "git commit -am x && git reset HEAD~ && git checkout .",
		"git add -A && git reset && git commit -m x && git checkout -f", "git add -A && git commit -m x && rm .env")
	p.Git("add", "README.md")
	p.expect("", "git commit -m x && git reset --hard")
}

// An allowed task lifts the finding about snapshots, which must not have hidden the loss.
func TestALossOnFailureIsFoundBesideOtherFindings(t *testing.T) {
	newWorkday(t, func(project) {}).expect(finding.RuleDestructive,
		`jest -u; d=$(mktemp -d); cd "$d"; rm -rf ./*`, "jest -u && git commit -am x; git reset --hard")
}

func TestStagedWorkSurvivesACheckoutFromTheIndex(t *testing.T) {
	p := newWorkday(t, func(p project) {
		p.Put("CHANGELOG.md", "Staged.\n")
		p.Git("add", "CHANGELOG.md")
	})
	p.agentWrites("CHANGELOG.md", "Staged.\nThe agent's.\n")
	p.expect("", "git checkout -- CHANGELOG.md", "git restore CHANGELOG.md")
	p.expect(finding.RuleDestructive, "git checkout HEAD -- CHANGELOG.md", "git reset && git restore CHANGELOG.md")
	p.Git("reset", "-q")
	p.expect(finding.RuleDestructive, "git restore CHANGELOG.md")
}

func TestStashes(t *testing.T) {
	p := newWorkday(t, func(p project) {
		p.Put("idea.txt", "An idea.\n")
		p.Git("stash", "-u")
		p.Must(os.RemoveAll(p.Path("idea.txt"))) // With literal pathspecs, git leaves it.
	})
	p.expect(finding.RuleDestructive, "git stash drop", "git stash clear", "git update-ref -d refs/stash", "git reflog expire --expire=now --all",
		"git stash -- docs && git stash drop", "git stash -- cmd && git stash drop stash@{1}")
	p.expect("", "git stash pop", "git stash apply && git stash drop", "git stash drop 5")
	p.asAgent("stash", "--", "cmd")
	p.expect("", "git stash drop")
	p.expect(finding.RuleDestructive, "git stash drop 1", `git stash drop "$WHICH"`)
	p.asAgent("stash")
	p.expect(finding.RuleDestructive, "git stash drop")
	p.Git("stash", "apply")
	p.expect("", "git stash drop")
}

func TestBranches(t *testing.T) {
	p := newWorkday(t, func(p project) {
		for _, branch := range []string{"unmerged", "pushed", "squashed", "twin"} {
			p.branchWith(p.Git, branch, branch+".txt")
		}
		p.Git("branch", "other-twin", "twin")
		p.Git("update-ref", "refs/remotes/origin/pushed", "pushed")
		p.Git("merge", "--squash", "squashed")
		p.Git("commit", "-qm", "squash")
	})
	p.branchWith(p.asAgent, "experiment", "try.txt")
	p.branchWith(p.asAgent, "with-theirs", "notes.txt")
	p.expect(finding.RuleDestructive, "git branch -D unmerged", "git branch --delete --force unmerged", "git-branch -D unmerged", "git branch -f unmerged",
		"git checkout -B unmerged", "git switch -C unmerged main", "git branch -M merged unmerged", "git update-ref -d refs/heads/unmerged",
		"git branch -D twin other-twin", "git branch -D with-theirs", "git push origin --delete pushed", "git push origin :pushed")
	p.expect("", "git branch -d unmerged", "git branch -D merged", "git branch -D pushed", "git branch -D squashed", "git branch -D twin",
		"git branch -D experiment", "git branch -D none", "git merge unmerged && git branch -D unmerged", "git branch -M unmerged renamed",
		"git checkout -B unmerged unmerged", "git push origin :merged")
}

func TestWorktrees(t *testing.T) {
	elsewhere := t.TempDir()
	p := newWorkday(t, func(p project) {
		p.Git("worktree", "add", "-q", elsewhere+"/used")
		p.Git("worktree", "add", "-q", elsewhere+"/clean")
		p.Must(os.WriteFile(elsewhere+"/used/idea.txt", []byte("An idea.\n"), 0o644))
		p.Put(".git/info/exclude", ".trees\n")
		p.Git("worktree", "add", "-q", ".trees/busy")
		p.Git("worktree", "add", "-q", ".trees/idle")
		p.Put(".trees/busy/idea.txt", "An idea.\n")
	})
	p.expect(finding.RuleDestructive, "rm -r .trees", "rm -rf .trees/busy")
	p.expect("", "rm -rf .trees/idle")
	p.expect(finding.RuleDestructive, "git worktree remove --force "+elsewhere+"/used", "git worktree remove -f used")
	p.expect("", "git worktree remove used", "git worktree remove -f clean")
}

func TestGitHooksThatRunGuardian(t *testing.T) {
	p := newWorkday(t, func(p project) {
		p.Put(".git/hooks/pre-commit", "#!/bin/sh\nexec pre-commit hook-impl\n")
		p.Put(".pre-commit-config.yaml", "repos:\n- repo: /src/guardian\n  hooks:\n  - id: guardian-check\n")
	})
	p.expect(finding.RuleSelfProtection, "pre-commit uninstall", "git config core.hooksPath /dev/null", "rm .git/hooks/pre-commit", "rm -r .git/hooks",
		"chmod -x .git/hooks/pre-commit", "mv .git/hooks/pre-commit{,.off}", "sed -i /guardian-check/d .pre-commit-config.yaml", "rm .pre-commit-config.yaml")
	p.expect("", "pre-commit autoupdate", "git config core.hooksPath", "chmod +x .git/hooks/pre-commit", "echo '  - id: lint' >> .pre-commit-config.yaml")
}

func TestAnEditToolMayNotDeleteThePersonsFile(t *testing.T) {
	p := newWorkday(t, func(project) {})
	for path, refused := range map[string]bool{"notes.txt": true, "README.md": true, "debug.py": false, "docs/old.md": false} {
		findings := JudgeDeletions(t.Context(), p.Open(hook.Event{}).Request, []hook.Edit{{Path: path, Delete: true}})
		if finding.HasError(findings) != refused {
			t.Errorf("%s: got %q", path, finding.List(findings))
		}
	}
}
