package script

import (
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

// visit is one file that find looks at. Its entry is nil where the files are not known.
type visit struct {
	name   string
	entry  fs.DirEntry
	pruned bool
}

type predicate func(*visit) status

// finder reads the expression of a find command.
type finder struct {
	call
	rest               []string
	minDepth, maxDepth int
	acts               bool
	// batches run the `-exec ... +` commands once all files are found.
	batches []func()
}

func find(c call) status {
	const maxWords = 1000 // The expression is read by recursion.
	args := c.args
	for len(args) > 0 && listed("-H -L -P -E -x -s", args[0]) {
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(arg string) bool { return strings.HasPrefix(arg, "-") || arg == "(" || arg == "!" })
	if end < 0 {
		end = len(args)
	}
	if len(args)-end > maxWords {
		c.fail(errTooDeep)
		return undecided
	}
	if slices.ContainsFunc(args, func(arg string) bool { return strings.HasPrefix(arg, Unknown) }) {
		c.plan.ReadOnly = false
	}
	starts := args[:end]
	if len(starts) == 0 {
		starts = []string{"."}
	}
	f := &finder{call: c, rest: args[end:], maxDepth: -1}
	test := f.alternatives()
	if !f.acts {
		if c.out == nil {
			return undecided
		}
		test = sequence(test, f.printer("\n"))
	}
	for _, start := range starts {
		if deletesAll(args[end:]) && c.view.kind(c.abs(start)) != regular {
			c.emit(Delete{Path: c.abs(start), Forced: true})
			continue
		}
		f.search(start, test)
	}
	for _, run := range f.batches {
		run()
	}
	return undecided
}

// deletesAll recognises the expressions that amount to rm -rf.
func deletesAll(expr []string) bool {
	return slices.Contains(expr, "-delete") &&
		!slices.ContainsFunc(expr, func(word string) bool { return !listed("-delete -depth -print -mindepth 1 -type f", word) })
}

func (f *finder) search(start string, test predicate) {
	complete := f.walk(f.abs(start), func(rel string, entry fs.DirEntry) bool {
		depth := 0
		if rel != "" {
			depth = 1 + strings.Count(rel, "/")
		}
		v := &visit{name: below(start, rel), entry: entry}
		if depth >= f.minDepth && f.spend(0, len(f.args)) {
			test(v)
		}
		return !v.pruned && depth != f.maxDepth
	})
	if !complete {
		test(&visit{name: below(start, Unknown)})
	}
}

func (f *finder) next() (word string) {
	word, f.rest = shift(f.rest)
	return word
}

func (f *finder) alternatives() predicate {
	first := f.conjunction()
	if len(f.rest) == 0 || f.rest[0] == ")" {
		return first
	}
	always := f.next() == ","
	second := f.alternatives()
	return func(v *visit) status {
		result := first(v)
		if result == success && !always {
			return result
		}
		return either(result, second(v))
	}
}

func (f *finder) conjunction() predicate {
	if len(f.rest) == 0 || listed(") -o -or ,", f.rest[0]) {
		return func(*visit) status { return success }
	}
	first := f.primary()
	return sequence(first, f.conjunction())
}

func sequence(first, second predicate) predicate {
	return func(v *visit) status {
		result := first(v)
		if result == failure {
			return result
		}
		return both(result, second(v))
	}
}

func (f *finder) primary() predicate {
	switch word := f.next(); word {
	case "(":
		inner := f.alternatives()
		f.next()
		return inner
	case "!", "-not":
		inner := f.primary()
		return func(v *visit) status { return inner(v).not() }
	case "-name", "-iname":
		m := f.glob(f.next(), word == "-iname")
		return func(v *visit) status { return m.match(path.Base(v.name)) }
	case "-path", "-ipath", "-wholename", "-iwholename":
		m := f.glob(f.next(), word[1] == 'i')
		return func(v *visit) status { return m.match(v.name) }
	case "-regex":
		expr := f.next()
		if strings.Contains(expr, `\(`) || strings.Contains(expr, `\|`) {
			expr = fromBasic(expr)
		}
		m := f.compile("^(?:" + expr + ")$")
		return func(v *visit) status { return m.match(v.name) }
	case "-type", "-size", "-mtime", "-mmin":
		return attribute(word, f.next())
	case "-empty":
		return f.empty
	case "-maxdepth":
		f.maxDepth, _ = strconv.Atoi(f.next())
	case "-mindepth":
		f.minDepth, _ = strconv.Atoi(f.next())
	case "-regextype":
		f.next()
	case "-a", "-and", "-true", "-depth", "-xdev", "-mount", "-follow":
	case "-prune":
		return func(v *visit) status { v.pruned = true; return success }
	default:
		return f.action(word)
	}
	return func(*visit) status { return success }
}

func (f *finder) action(word string) predicate {
	acted := f.acts
	f.acts = true
	switch word {
	case "-print":
		return f.printer("\n")
	case "-print0":
		return f.printer("\x00")
	case "-delete":
		return func(v *visit) status {
			// A folder goes only once it is empty.
			if v.entry == nil || !v.entry.IsDir() {
				f.remove(Delete{Path: f.abs(v.name)})
			}
			f.plan.ReadOnly = false
			return success
		}
	case "-exec", "-execdir", "-ok", "-okdir":
		return f.executor(strings.HasSuffix(word, "dir"))
	case "-fprint", "-fprint0", "-fprintf", "-fls":
		f.replace(f.abs(f.next()), Unknown)
	case "-printf":
		if end, isName := strings.CutPrefix(f.next(), "%p"); isName && (end == `\n` || end == `\0`) {
			return f.printer("\n")
		}
		f.print(Unknown)
	case "-ls":
		f.print(Unknown)
	default:
		f.acts = acted
	}
	// This is a test that is not understood, or its argument.
	return func(*visit) status { return undecided }
}

func (f *finder) printer(end string) predicate {
	return func(v *visit) status {
		f.print(v.name + end)
		return success
	}
}

func (f *finder) executor(inFolder bool) predicate {
	var command []string
	word := f.next()
	for ; len(f.rest) > 0 && word != ";" && (word != "+" || !slices.Contains(command, "{}")); word = f.next() {
		command = append(command, word)
	}
	if word == "+" && !inFolder && len(command) > 0 {
		var names []string
		f.batches = append(f.batches, func() {
			if len(names) > 0 {
				f.fork().run(slices.Concat(command[:len(command)-1], names), f.streams)
			}
		})
		return func(v *visit) status { names = append(names, v.name); return success }
	}
	return func(v *visit) status {
		child, name := f.fork(), v.name
		if inFolder {
			child.dir, name = filepath.Dir(f.abs(name)), "./"+path.Base(name)
		}
		return child.run(f.substituted(command, "{}", name), f.streams)
	}
}

func (f *finder) empty(v *visit) status {
	if v.entry == nil || !v.entry.IsDir() {
		return attribute("-size", "0")(v)
	}
	entries, err := os.ReadDir(f.view.onDisk(f.abs(v.name)))
	return statusOf(err == nil && len(entries) == 0)
}

// attribute tests a file's type, size or age.
func attribute(test, wanted string) predicate {
	return func(v *visit) status {
		if v.entry == nil || !Known(wanted) {
			return undecided
		}
		if test == "-type" {
			mode := v.entry.Type()
			return statusOf(mode.IsDir() && strings.Contains(wanted, "d") || mode.IsRegular() && strings.Contains(wanted, "f") ||
				mode&fs.ModeSymlink != 0 && strings.Contains(wanted, "l"))
		}
		info, err := v.entry.Info()
		if err != nil {
			return failure
		}
		switch test {
		case "-mtime":
			return compared(int64(time.Since(info.ModTime())/(24*time.Hour)), wanted)
		case "-mmin":
			return compared(int64(time.Since(info.ModTime())/time.Minute), wanted)
		}
		number, unit := strings.TrimRight(wanted, "ckMG"), int64(512)
		if power := strings.Index("ckMG", wanted[len(number):]); number != wanted && power >= 0 {
			unit = 1 << (10 * power)
		}
		return compared((info.Size()+unit-1)/unit, number)
	}
}

// compared reads find's +N, -N and N.
func compared(actual int64, wanted string) status {
	n, err := strconv.ParseInt(strings.TrimLeft(wanted, "+-"), 10, 64)
	switch {
	case err != nil:
		return undecided
	case wanted[0] == '+':
		return statusOf(actual > n)
	case wanted[0] == '-':
		return statusOf(actual < n)
	}
	return statusOf(actual == n)
}
