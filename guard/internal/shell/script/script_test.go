package script

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// newFolder holds a.txt, b.txt and sub/c.txt, each with its own letter for content.
func newFolder(tb testing.TB) string {
	dir, err := filepath.EvalSymlinks(tb.TempDir())
	if err != nil {
		tb.Fatal(err)
	}
	for _, name := range []string{"a.txt", "b.txt", "sub/c.txt"} {
		file := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
			tb.Fatal(err)
		}
		if err := os.WriteFile(file, []byte(filepath.Base(name)[:1]+"\n"), 0o644); err != nil {
			tb.Fatal(err)
		}
	}
	return dir
}

// describe puts effects on one line, with paths from dir and ? for what is unknown.
func describe(plan Plan, dir string) string {
	var parts []string
	for _, effect := range plan.Effects {
		switch effect := effect.(type) {
		case Write:
			parts = append(parts, effect.Path+"="+effect.Content)
		case Delete:
			parts = append(parts, strings.TrimSuffix("-"+effect.Path+">"+effect.To, ">"))
		default:
			parts = append(parts, strings.TrimPrefix(fmt.Sprintf("%T%v", effect, effect), "script."))
		}
	}
	return strings.NewReplacer(dir+string(filepath.Separator), "", dir, ".", Unknown, "?", `\`, "/").Replace(strings.Join(parts, " "))
}

var effectCases = []struct{ command, want string }{
	{"echo hi > n", "n=hi\n"},
	{`echo -ne 'x\ty' > n`, "n=x\ty"},
	{`printf '%s,' 1 2 > n`, "n=1,2,"},
	{"echo more >> a.txt", "a.txt=a\nmore\n"},
	{"cat a.txt > a.txt", "a.txt="},
	{`echo "$(cat a.txt)b" > a.txt`, "a.txt=ab\n"},
	{"cat a.txt - b.txt <<< mid | tee n", "n=a\nmid\nb\n"},
	{"x=1; cat > n <<E\n$x \\$x $y\nE", "n=1 $x ?\n"},
	{"x=1; cat > n <<'E'\n$x \\$x\nE", "n=$x /$x\n"},
	{"cat > n <<-E\n\tx\n\tE", "n=x\n"},
	{"make > n 2>&1 < /dev/null", "n=?"},
	{"make 2> n > /dev/null", "n=?"},
	{"echo $(<a.txt) > n", "n=a\n"},
	{"sed -i 's/x/y/;2a z' a.txt", "a.txt=a\n"},
	{"sed -i '1{s/a/y/}' a.txt", "a.txt=?y?"},
	{`sed -i -e '1i x' -e 's/\(a\)/[\1&\&$]/;$a y' a.txt`, "a.txt=x\n[aa&$]\ny\n"},
	{`printf '1\n2\n3\n4\n5' | sed '/2/,/[24]/d' > n`, "n=1\n5"},
	{`printf '1\n2\n3\n' | sed '2,1d;3c z' > n`, "n=1\nz\n"},
	{`echo 'a|a A' | sed -E 's|a\|||;s/a+/b/gI' > n`, "n=b b\n"},
	{`perl -pi -e 's/\w/b/' a.txt`, "a.txt=b\n"},
	{`perl -pi -e 's/(a)/$1b/' a.txt`, "a.txt=?$1b?"},
	{"ls *.txt | sed 's/^/rm /' | sh", "-a.txt -b.txt"},
	{`echo '{"a":{"b":[1]},"c":2}' | jq '.a.b += [2] | del(.c) | .d.e = "x"' > n`, `n={"a":{"b":[1,2]},"d":{"e":"x"}}` + "\n"},
	{`echo '{"a":1}' | jq '.a += 1' > n; echo '{"a":1}' | jq '.a == 1' > m`, "n=? m=?"},
	{"cp a.txt sub", "sub/a.txt=a\n"},
	{"echo x > n; mv n m", "n=x\n -n>m m=x\n"},
	{"mv sub new; cd new; rm c.txt", "-sub>new -new/c.txt"},
	{"mv sub new && sed -i s/c/d/ new/*", "-sub>new new/c.txt=d\n"},
	{"sed s/a/b/ a.txt > n", "n=b\n"},
	{"patch a.txt <<E\n--- x\n+++ x\n@@ -9 +9,2 @@\n a\n+b\nE", "a.txt=a\nb\n"},
	{"patch -R a.txt <<E\n--- x\n+++ x\n@@ -1 +1 @@\n-z\n+a\nE", "a.txt=z\n"},
	{"patch a.txt <<E\n--- x\n+++ x\n@@ -1 +1 @@\n-z\n+b\nE", "a.txt=?b\n?"},
	{"patch a.txt <<E\n--- x\n+++ x\n@@ -1,2 +1 @@\n-a\n+b\nE", "a.txt=?b\n?"},
	{"patch a.txt <<E\n*** x\n--- x\n***************\n*** 1 ****\n! a\n--- 1 ----\n! b\nE", "a.txt=??"},
	{"make && false && rm 1; make || true || rm 2", ""},
	{"mkdir -p x/y && cd x/y && rm z", "-x/y/z"},
	{"echo x > ab.txt; rm *.txt", "ab.txt=x\n -a.txt -ab.txt -b.txt"},
	{"rm *.txt", "-a.txt -b.txt"},
	{"rm '*.txt' *.none", "-*.txt -*.none"},
	{`rm "$x" sub/$x`, "-? -sub/?"},
	{"x='a b'; rm $x; rm \"$x\"", "-a -b -a b"},
	{"x=a; x=b true; (x=c); x=d | true; rm $x", "-a"},
	{"rm n$((1+2)) m$((i+1))", "-n3 -?"},
	{"for f in 1 2 3; do [ $f = 2 ] && break; rm $f; done", "-1"},
	{"for f in 1 2; do make || break; rm $f; done", "-1 -2"},
	{"case b in a) rm 1;; b) rm 2;& c) rm 3;; *) rm 4;; esac", "-2 -3"},
	{"case $x in a) rm 1;; *) rm 2;; esac", "-1 -2"},
	{"if [ -d a.txt ]; then rm 1; elif [[ ! -f a.txt || x =~ ^y ]]; then rm 2; else rm 3; fi", "-3"},
	{"[ -f n ] && rm 1; make; [ -f n ] && rm 2", "-2"},
	{"rm 1; exit; rm 2", "-1"},
	{"f() { f; rm $1; return; rm 2; }; f 1; rm 3", "-1 -3"},
	{"printf '1 2\\n3 4\\n' | while read x y; do rm $y; done", "-2 -4"},
	{"make | while read x y; do rm $y; done", "-?"},
	{"find . -maxdepth 1 -type f ! -name 'b*' -delete", "-a.txt"},
	{"grep -rL a . | xargs rm", "-b.txt -sub/c.txt"},
	{"git -C sub checkout v1 -- c.txt", "Restore{sub/c.txt v1 false false}"},
	{"git commit -qam one -m two", "Commit{. one\n\ntwo}"},
	{"git clean -fx sub", "Clean{sub true true}"},
}

func TestEffects(t *testing.T) {
	dir := newFolder(t)
	for _, c := range effectCases {
		plan, err := Read(t.Context(), c.command, dir)
		if got := describe(plan, dir); err != nil || got != c.want {
			t.Errorf("%s\n got %q, %v\nwant %q", c.command, got, err, c.want)
		}
	}
}

func TestReadOnly(t *testing.T) {
	dir := newFolder(t)
	for want, commands := range map[bool][]string{
		true: {
			"ls -la && cat a.txt | head -5", "grep -rn x . 2>/dev/null | sort | uniq -c", "sed -n '/w x/,$p' a.txt", "rg x >&2",
			"git status; git -C sub log -3", "find . -name '*.txt' -exec wc -l {} +", "cd sub && wc -l $(git ls-files)",
			"for f in *.txt; do cat $f; done", "awk '{ print $1 }' a.txt", "timeout 5 /bin/cat a.txt", "bash -c 'echo $HOME'",
		},
		false: {
			"go test ./...", "./cat a.txt", "echo > n", "touch a.txt", "mkdir x", "echo $(make)", "sed -n '1e make' a.txt",
			"sed $flags a.txt", "sed -n p $(cat list)", `awk '{ system("make") }'`, "awk -f prog a.txt", "sort -o n a.txt", "rg --pre make x",
			"find . -exec make {} +", "find . $action", "find . -delete", "git stash", "git commit", "git -c core.pager=make log",
			"git diff --output=n", "sh script.sh", "make | sh", "$tool", "python -c 'print(1)'", "cat() { make; }; cat", "echo 'open",
			"PATH=bin cat a.txt", "for f in *.txt; do case $f in a*) make;; esac; done", "cp $files", "mv $files",
			`x=make; [ -n "$y" ] && x=cat; $x`,
		},
	} {
		for _, command := range commands {
			if plan, err := Read(t.Context(), command, dir); err != nil || plan.ReadOnly != want {
				t.Errorf("%s: ReadOnly = %v, %v", command, plan.ReadOnly, err)
			}
		}
	}
}

func TestDetaches(t *testing.T) {
	for command, want := range map[string]bool{
		"make &": true, "(make &) ; ls": true, "nohup make": true, "sh -c 'setsid make'": true, "tmux new -d make": true,
		"make && make": false, "make &> /dev/null": false, "echo '&'": false,
	} {
		if plan, err := Read(t.Context(), command, t.TempDir()); err != nil || plan.Detaches != want {
			t.Errorf("%s: Detaches = %v, %v", command, plan.Detaches, err)
		}
	}
}

func TestHarmlessCommandsNeedNoSecondPass(t *testing.T) {
	dir := newFolder(t)
	for _, command := range []string{
		"git ls-files | xargs wc -l", "find . -name '*.go' -exec grep x {} +", "gofmt -w **/*.go", "go test $(go list ./...)",
		"for i in {1..9999}; do make; done", "git ls-files | wc -l > n", "git add -A && git commit -m x", "git switch main",
		"git checkout main", "python script.py *.txt", "npm test",
	} {
		first := newPass(t.Context(), false)
		first.simulate(command, dir)
		if first.view.read+first.view.entries > 0 || first.wantsSecondPass() != strings.HasSuffix(command, "> n") {
			t.Errorf("%s: %+v", command, first)
		}
	}
}

func TestLimits(t *testing.T) {
	dir := newFolder(t)
	if err := os.Mkdir(filepath.Join(dir, "other"), 0o755); err != nil {
		t.Fatal(err)
	}
	hundred := "for i in {1..100}; do "
	for name, c := range map[string]struct{ command, want string }{
		"long":          {strings.Repeat("x", maxCommand+1), "longer than 1 MiB"},
		"parentheses":   {strings.Repeat("( ", 400_000), "nested too deeply"},
		"substitutions": {strings.Repeat("$(", 400_000), "nested too deeply"},
		"braces":        {"rm " + strings.Repeat("{a,b}", 40), "too many words"},
		"nested braces": {"rm " + strings.Repeat("{a,", 50_000) + strings.Repeat("}", 50_000), "too many words"},
		"range":         {"rm {1..99999999999}", "too many words"},
		"glob":          {"rm " + strings.Repeat("*/../", 40) + "*", "steps"},
		"loops":         {strings.Repeat(hundred, 4) + "rm $i; " + strings.Repeat("done; ", 4), "steps"},
		"doubling":      {"x=xxxxxxxx; " + strings.Repeat("x=$x$x; ", 60), "MiB of text"},
		"padding":       {"printf %999999s " + strings.Repeat("x ", 1000), "MiB of text"},
		"eval":          {`x='eval "$x"'; eval "$x"`, "deep"},
		"wrappers":      {strings.Repeat("env ", 1000) + "rm x", "deep"},
		"find":          {"find . " + strings.Repeat("! ", 5000), "nested too deeply"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := Read(t.Context(), c.command, dir); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v, want %q", err, c.want)
			}
		})
	}
	for name, command := range map[string]string{
		"fork bomb":   ":(){ :|:& };:",
		"long log":    "for i in {1..10000}; do echo $i >> m; make >> n; done",
		"endless":     "while true; do echo >> n; done",
		"big heredoc": "cat > n <<E\n" + strings.Repeat("{ \"a\": $x }\n", 20_000) + "E",
		"long list":   strings.Repeat("true && ", 20_000) + "rm x",
		"squaring":    "x=" + strings.Repeat("x", 500) + strings.Repeat("; x=${x//?/$x}", 20),
		"devices":     "cat /dev/zero /dev/stdin /proc/kmsg > n",
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := Read(t.Context(), command, dir); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := Read(ctx, "ls", t.TempDir()); err == nil {
		t.Error("a cancelled reading gave a plan")
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range effectCases {
		f.Add(c.command)
	}
	for _, seed := range []string{
		`python -c "import os; os.remove('a.txt'); open(f'b' + '.txt', 'w')"`, `perl -pi -e 's/a/b/' a.txt`, `rename s/a/b/ *`,
		"patch -p1 <<E\ndiff --git a/x b/y\n--- a/x\n+++ b/y\n+z\nE", `fd -e txt -x mv {} x`, `awk '{ print > "n" }'`,
		`sudo -u x env -C sub timeout 1 pnpm --filter w exec rm ${x:-a} "${y[@]}" <(ls) *(.)`, `ls | xargs -I% sh -c 'mv % $(basename %)'`,
		`find . \( -size +1k -o -mtime -1 \) -execdir rm {} +`, `declare -a x=(1 2); set -- "${x[@]}"; shift; trap 'rm $1' EXIT`,
		`python -c "[os.remove(os.path.join(d, f)) for f in Path('sub').glob('*') if 'a' in f]; open(mode='w', file=sys.argv[1])" a.txt`,
		`node -e "['a', 'b'].forEach(f => fs.rmSync(d + '/{f}'))"`, `git status -s | cut -c4- | git rm --pathspec-from-file -`, `tar cfz a.txt sub`,
	} {
		f.Add(seed)
	}
	dir := newFolder(f)
	f.Fuzz(func(t *testing.T, command string) {
		plan, err := Read(t.Context(), command, dir)
		if err == nil && plan.ReadOnly && len(plan.Effects) > 0 {
			t.Errorf("read-only, yet %s", describe(plan, dir))
		}
		if data, err := os.ReadFile(filepath.Join(dir, "a.txt")); err != nil || string(data) != "a\n" {
			t.Fatalf("reading changed a file: %q, %v", data, err)
		}
	})
}

func BenchmarkRead(b *testing.B) {
	dir := newFolder(b)
	for _, c := range []struct{ name, command string }{
		{"simple", "git status"},
		{"pipeline", "cd sub && go test ./... -run 'TestA|TestB' 2>&1 | tail -20"},
		{"search", "find . -name '*.go' | xargs grep -l TODO"},
		{"edit", "for f in *.txt; do sed -i 's/a/b/' \"$f\"; done"},
	} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				if _, err := Read(b.Context(), c.command, dir); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
