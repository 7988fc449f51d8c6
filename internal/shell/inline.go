package shell

import (
	"slices"
	"strings"
	"unicode"
)

// language says how an interpreter is given a program on its command line.
type language struct {
	grammar
	// code lists the options whose value is the program.
	code string
}

func interpreter(name string) func(call) status {
	var l language
	switch strings.TrimRight(name, "0123456789.") {
	case "python", "pypy", "py":
		return python
	case "node", "nodejs", "tsx", "ts-node":
		l = language{grammar{valued: "-e --eval -p --print -r --require --import --loader --input-type"}, "-e --eval -p --print"}
	case "deno":
		return deno
	case "perl":
		l = language{grammar{valued: "-e -E -I", attached: "-i -M -m -F -C -x"}, "-e -E"}
	case "ruby":
		l = language{grammar{valued: "-e -I -r", attached: "-i -F -x"}, "-e"}
	case "php":
		l = language{grammar{valued: "-r -d -c"}, "-r"}
	default:
		return nil
	}
	l.ordered = true
	return l.start
}

func (l language) start(c call) status {
	words := slices.Clone(c.args)
	if first, _ := shift(words); first == "-pe" && listed(l.code, "-p") {
		words[0] = "-p"
	}
	args := l.parse(words)
	code := strings.Join(args.values(l.code), "\n")
	if listed(l.attached, "-i") && args.has("-i") {
		return c.editInPlace(code, args.operands)
	}
	if args.has(l.code) {
		return c.inline(code, args.operands)
	}
	return c.interpretFile(args.operands)
}

func (c call) editInPlace(code string, names []string) status {
	inserted := unescaped(code)
	if strings.HasPrefix(code, "s") {
		inserted = readSed(code).inserted
	}
	for _, name := range names {
		c.edit(c.abs(name), inserted)
	}
	return c.opaque()
}

func python(c call) status {
	for i := 0; i < len(c.args); i++ {
		// Whatever follows the module or the code is theirs, options included.
		arg, rest := c.args[i], c.args[i+1:]
		if len(arg) < 2 || arg[0] != '-' {
			return c.interpretFile(c.args[i:])
		}
		at := strings.IndexAny(arg, "cmWX")
		if at < 0 || arg[1] == '-' {
			continue
		}
		value := arg[at+1:]
		if value == "" {
			value, rest = shift(rest)
			i++
		}
		switch arg[at] {
		case 'c':
			return c.inline(value, rest)
		case 'm':
			c.mayChangeAnything()
			return c.fork().run(append([]string{value}, rest...), c.streams)
		}
	}
	return c.interpretFile(nil)
}

func deno(c call) status {
	if verb, rest := shift(grammar{}.parse(c.args).operands); verb == "eval" {
		return c.inline(shift(rest))
	}
	return c.opaque()
}

// interpretFile follows a program that comes on the standard input, or that the command itself wrote.
func (c call) interpretFile(operands []string) status {
	name, args := shift(operands)
	if name == "" || name == "-" || name == "/dev/stdin" {
		return c.inline(c.in.readAll(), args)
	}
	if strings.Contains(name, "node_modules/") || strings.Contains(name, "vendor/bin/") {
		return c.run(operands, c.streams)
	}
	return c.inline(c.view.changed[c.abs(name)].content, args)
}

// Calls are told by their names alone, the same in every language.
const (
	writingCalls = `write write_text write_bytes writelines writeFile writeFileSync writeTextFile writeTextFileSync
		appendFile appendFileSync createWriteStream outputFile outputFileSync file_put_contents binwrite truncate
		truncateSync copy copy2 copyfile copyFile copyFileSync cp cpSync symlink symlinkSync inplace`
	removingCalls = `remove removeSync unlink unlinkSync rm rmSync rm_f rm_r rm_rf rmtree remove_tree rmdirSync
		rename renameSync move mv delete`
	startingCalls = "system exec execSync execFileSync spawn spawnSync popen Popen run call check_call check_output shell_exec"
	// readingCalls take a file's name without changing the file, or take text that is no name.
	readingCalls = `readFile readFileSync readTextFile readTextFileSync createReadStream file_get_contents read readlines
		require exists existsSync isfile stat statSync getsize print log replace replaceAll sub gsub startswith endswith
		startsWith endsWith includes main write`
)

// inline judges a program in another language by what it names. If it writes at all, it is taken
// to write each file that it names, unless the name is plainly only read.
func (c call) inline(code string, args []string) status {
	c.unsure = c.unsure || !Known(code)
	if code == "" {
		return c.opaque()
	}
	// The names of these calls mislead.
	code = strings.NewReplacer("stdout.write", "print", "stderr.write", "print", "os.replace(", "rename(").Replace(code)
	found := literals(code)
	words := wordsOutside(code, found)
	calls := func(list string) bool {
		for name := range strings.FieldsSeq(list) {
			if words[name] {
				return true
			}
		}
		return false
	}
	if calls(startingCalls) {
		c.commandsIn(found)
	}
	if !calls(writingCalls) && !calls(removingCalls) && !slices.ContainsFunc(found, literal.isWriteMode) {
		return c.opaque()
	}
	var texts []string
	for _, l := range found {
		texts = append(texts, l.text)
	}
	content := Unknown + strings.Join(texts, "\n") + Unknown
	guess := func(name string) {
		if name != "" && len(name) < 1024 && !strings.Contains(name, "\n") && c.spend(1, len(content)/64) && !c.isFolder(c.abs(name)) {
			c.emit(Write{Path: c.abs(name), Content: content, Guessed: true})
		}
	}
	for _, name := range args {
		guess(name)
	}
	for i, l := range found {
		name := joinedPath(found[i:])
		switch {
		case l.onlyRead(found[i+1:]):
		case listed(removingCalls, l.callee()) && c.view.kind(c.abs(name)) != missing:
			c.emit(Delete{Path: c.abs(name)})
		case strings.Contains(l.callee(), "glob") && strings.Contains(name, "*"):
			if l.callee() == "rglob" {
				name = "**/" + name
			}
			if i > 0 && strings.HasPrefix(l.before, ").") {
				name = found[i-1].text + "/" + name
			}
			for _, match := range c.globbed([]string{name}) {
				guess(match)
			}
		case strings.ContainsAny(name, "./"+Unknown):
			// Perl puts the mode before the name.
			guess(strings.TrimLeft(name, ">+ "))
		}
	}
	return c.opaque()
}

// commandsIn plays the commands that a program starts, given as one text or as a list of words.
func (c call) commandsIn(found []literal) {
	for i, l := range found {
		if !listed(startingCalls, l.callee()) {
			continue
		}
		argv := []string{l.text}
		for _, next := range found[i+1:] {
			if strings.Trim(next.before, ", [\n") != "" {
				break
			}
			argv = append(argv, next.text)
		}
		if len(argv) == 1 {
			c.runScript(l.text, nil)
		} else {
			c.fork().run(argv, streams{})
		}
	}
}

// literal is a quoted text in a program, with the code since the last one and up to the next.
type literal struct {
	text, before, after string
	start, end          int
}

// literals finds the quoted texts of most languages. A quote that its line does not close, as in a
// comment, is passed over.
func literals(code string) []literal {
	var found []literal
	last := 0
	for i := 0; i < len(code); i++ {
		if !strings.Contains("'\"`", code[i:i+1]) {
			continue
		}
		text, end, closed := quotedAt(code, i)
		if !closed {
			i = end - 1
			continue
		}
		between := strings.TrimSpace(code[last:i])
		if len(found) > 0 {
			found[len(found)-1].after = between
		}
		found = append(found, literal{text: unescaped(text), before: between, after: strings.TrimSpace(code[end:]), start: i, end: end})
		last, i = end, end-1
	}
	return found
}

func quotedAt(code string, start int) (text string, end int, closed bool) {
	quote := code[start : start+1]
	if triple := strings.Repeat(quote, 3); strings.HasPrefix(code[start:], triple) {
		quote = triple
	}
	for i := start + len(quote); i < len(code); i++ {
		switch {
		case strings.HasPrefix(code[i:], quote):
			return code[start+len(quote) : i], i + len(quote), true
		case code[i] == '\\':
			i++
		case code[i] == '\n' && (quote == "'" || quote == `"`):
			return "", i, false
		}
	}
	return "", len(code), false
}

func notInName(c rune) bool { return c != '_' && !unicode.IsLetter(c) && !unicode.IsDigit(c) }

// wordsOutside returns the identifiers of a program.
func wordsOutside(code string, found []literal) map[string]bool {
	words, last := map[string]bool{}, 0
	for _, l := range append(slices.Clone(found), literal{start: len(code)}) {
		for word := range strings.FieldsFuncSeq(code[last:l.start], notInName) {
			words[word] = true
		}
		last = l.end
	}
	return words
}

// callee is the function whose first argument the literal is, or starts.
func (l literal) callee() string {
	code := l.before
	if open := strings.LastIndexAny(code, "(["); open >= 0 && len(code)-open <= 2 && strings.Trim(code[open+1:], "rfb") == "" {
		code = strings.TrimRight(code[:open], "( \n")
	}
	return code[strings.LastIndexFunc(code, notInName)+1:]
}

// isWriteMode recognises the second argument of open.
func (l literal) isWriteMode() bool {
	isArgument := strings.HasSuffix(l.before, ",") || strings.HasSuffix(l.before, "mode=") || l.callee() == "open"
	return isArgument && (listed("w wb wt w+ a ab a+ r+ rb+ r+b", l.text) || strings.HasPrefix(l.text, ">"))
}

func (l literal) onlyRead(following []literal) bool {
	callee := l.callee()
	if callee == "open" {
		return !l.isWriteMode() && (strings.HasPrefix(l.after, ")") || strings.HasPrefix(l.after, ", encoding") ||
			l.after == "," && len(following) > 0 && listed("r rb rt", following[0].text))
	}
	isWriteTarget := callee == "write" && strings.HasPrefix(l.after, ",")
	return listed(readingCalls, callee) && !isWriteTarget || strings.HasPrefix(l.after, ").read") || strings.HasPrefix(l.after, ").exists") ||
		strings.HasPrefix(callee, "copy") && strings.HasPrefix(l.after, ",")
}

// joinedPath puts together a path that is spelt in parts, as in Path("tests") / "a.py" or join("tests", "a.py").
func joinedPath(found []literal) string {
	const maxParts = 12
	name := found[0].text
	joins := listed("join Path resolve", found[0].callee())
	for _, next := range found[1:min(len(found), maxParts)] {
		switch glue := strings.Trim(next.before, ") "); {
		case glue == "/" || glue == "," && joins && !strings.Contains(next.before, ")"):
			name += "/" + next.text
		case glue == "+":
			name += next.text
		default:
			return name
		}
	}
	return name
}
