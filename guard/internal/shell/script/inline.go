package script

import (
	"slices"
	"strings"
)

// Calls are told by their names alone, the same in every language.
const (
	writingCalls = overwritingCalls + " " + copyingCalls + ` write_text write_bytes writelines appendFile appendFileSync
		symlink symlinkSync inplace O_WRONLY O_RDWR O_TRUNC`
	removingCalls = movingCalls + " remove removeSync unlink unlinkSync rm rmSync rm_f rm_r rm_rf rmtree remove_tree rmdirSync delete"
	// overwritingCalls drop all that the file in their first argument holds.
	overwritingCalls = `write binwrite writeFile writeFileSync writeTextFile writeTextFileSync createWriteStream
		outputFile outputFileSync file_put_contents truncate truncateSync`
	copyingCalls  = "copy copy2 copyfile copyFile copyFileSync cp cpSync"
	movingCalls   = "rename renameSync move mv"
	startingCalls = "system exec execSync execFileSync spawn spawnSync popen Popen run call check_call check_output shell_exec"
	// readingCalls take a file's name without changing the file, or take text that is no name.
	readingCalls = `readFile readFileSync readTextFile readTextFileSync createReadStream file_get_contents read readlines
		len require exists existsSync isfile stat statSync getsize print log replace replaceAll sub gsub startswith endswith
		startsWith endsWith includes main write`
)

// inlineProgram is a program in another language, of which only names and quoted texts are read.
type inlineProgram struct {
	call
	code     string
	literals []literal
	words    map[string]bool
	// parts holds the answer of comparedParts.
	parts []string
	// content is all that the program might put in a file.
	content string
}

// inline judges a program by what it names. If it writes at all, it is taken to write each file
// that it names, unless the name is plainly only read.
func (c call) inline(code string, args []string) status {
	c.unsure = c.unsure || !Known(code)
	if code == "" {
		return c.opaque()
	}
	c.shell = c.fork()
	// By their names, the first two would seem to write files, and the third to work on a string. The last two hide a call of join.
	code = strings.NewReplacer("stdout.write", "print", "stderr.write", "print", "os.replace(", "rename(",
		"require('path').", "path.", `require("path").`, "path.").Replace(code)
	code, args = withArguments(code, args)
	code = byPosition(code)
	quoted := literals(code)
	p := inlineProgram{call: c, code: code, literals: wholeNames(quoted), words: wordsOutside(code, quoted)}
	p.parts = p.comparedParts()
	texts := make([]string, len(p.literals))
	for i, l := range p.literals {
		texts[i] = l.text
	}
	writes := p.calls(writingCalls) || p.calls(removingCalls) || slices.ContainsFunc(p.literals, literal.isWriteMode)
	// Wherever else a name stands, its file may be read, and what is written may be an edit of it.
	c.view.name(args...)
	for i, text := range texts {
		if !writes || !p.onlyOverwrites(i) {
			c.view.name(strings.TrimLeft(text, "<>+ "))
		}
	}
	p.content = Unknown + strings.Join(texts, "\n") + Unknown
	for i := 0; i < len(p.literals) && c.spend(1, 0); i++ {
		switch l := p.literals[i]; {
		case l.callee() == "chdir":
			c.dir = c.abs(l.text)
		case listed("exec eval", l.callee()) && strings.HasSuffix(l.text, ")"):
			c.nested(func() status { return c.inline(l.text, nil) })
		case listed(startingCalls, l.callee()):
			i += p.start(p.literals[i:]) - 1
		case l.callee() == "Path" && strings.HasPrefix(l.after, ").replace("):
			c.emit(Delete{Path: c.abs(l.text), To: Unknown})
		case p.isTransfer(i):
			p.transfer(l, p.literals[i+1])
			i++
		case writes:
			p.mention(i)
		}
	}
	if writes {
		for _, name := range args {
			p.guess(name)
		}
	}
	return c.opaque()
}

func (p inlineProgram) calls(list string) bool {
	return slices.ContainsFunc(strings.Fields(list), func(name string) bool { return p.words[name] })
}

// start simulates a command that is given as one text or as a list of words, and returns their number.
func (p inlineProgram) start(found []literal) int {
	argv := []string{found[0].text}
	for _, next := range found[1:] {
		if strings.Trim(next.before, ", [\n") != "" {
			break
		}
		argv = append(argv, next.text)
	}
	if len(argv) == 1 {
		p.runScript(argv[0], nil)
	} else {
		p.fork().run(argv, streams{})
	}
	return len(argv)
}

// isTransfer reports a call that copies or moves an existing file, with the literals at i and i+1 as its arguments.
func (p inlineProgram) isTransfer(i int) bool {
	from := p.literals[i]
	return listed(copyingCalls+" "+movingCalls, from.callee()) && i+1 < len(p.literals) && p.literals[i+1].before == "," &&
		strings.HasPrefix(p.literals[i+1].after, ")") && p.view.kind(p.abs(from.text)) != missing
}

func (p inlineProgram) transfer(from, to literal) {
	program := "cp"
	if listed(movingCalls, from.callee()) {
		program = "mv"
	}
	p.fork().run([]string{program, "--", from.text, to.text}, streams{})
}

// onlyOverwrites reports whether each use of the literal at i drops what the file of that name holds.
func (p inlineProgram) onlyOverwrites(i int) bool {
	l := p.literals[i].unwrapped()
	if i > 0 && l.before == "," && (p.literals[i-1].text == ">" || p.isTransfer(i-1)) {
		return true
	}
	return !slices.ContainsFunc(p.places(l), func(place literal) bool { return !place.isOverwritten() })
}

// mention reports what the literal at i may do to a file, in a program that writes.
func (p inlineProgram) mention(i int) {
	l := p.literals[i].unwrapped()
	name, places := l.text, p.places(l)
	if items := p.items(i); items != nil {
		p.eachOf(i, items, false)
	}
	switch removal := slices.IndexFunc(places, literal.isRemoved); {
	case !slices.ContainsFunc(places, func(place literal) bool { return !place.onlyRead() }):
	case removal >= 0 && p.view.kind(p.abs(name)) != missing:
		p.emit(Delete{Path: p.abs(name), Forced: places[removal].isRemovedWhole() && p.isFolder(p.abs(name))})
	case listed("listdir scandir readdirSync", l.callee()) || l.method() == "iterdir":
		p.eachOf(i, p.entries(name), true)
		if p.calls(removingCalls) {
			p.emit(Write{Path: p.abs(name), Content: Unknown, Guessed: true})
		}
	case strings.Contains(l.callee(), "glob") && strings.Contains(name, "*"):
		if l.callee() == "rglob" {
			name = "**/" + name
		}
		if i > 0 && l.isGivenToMethod() {
			name = p.literals[i-1].text + "/" + name
		}
		matches := p.globbed([]string{name})
		p.eachOf(i, matches, false)
		for _, match := range matches {
			if !p.skips(match) {
				p.view.name(match)
				p.guess(match)
			}
		}
	case strings.ContainsAny(name, "./"+Unknown) || p.onlyOverwrites(i):
		// Perl puts the mode before the name.
		p.guess(strings.TrimLeft(name, ">+ "))
	}
}

// places lists where the literal is used: where it stands, or wherever the variable that holds it does.
func (p inlineProgram) places(l literal) []literal {
	const maxSearched = 64 << 10
	if variable := l.variable(); variable != "" && len(l.after) < maxSearched && p.spend(len(l.after)/1024, 0) {
		if uses := l.uses(variable); len(uses) > 0 {
			return uses
		}
	}
	return []literal{l}
}

// isRemoved holds for the whole of an argument only, not for its first part.
func (l literal) isRemoved() bool {
	return listed(removingCalls, l.callee()) && l.method() == "" && !l.startsName() || listed("unlink rename", l.method())
}

func (l literal) isRemovedWhole() bool {
	options, _, _ := strings.Cut(l.after, ")")
	return listed("rmtree rm_rf remove_tree", l.callee()) || strings.Contains(options, "recursive")
}

func (p inlineProgram) guess(name string) {
	const maxName = 1024
	if name == "" || len(name) > maxName || strings.Contains(name, "\n") || !p.spend(1+len(p.content)/4096, 0) {
		return
	}
	if path := p.abs(name); !p.isFolder(path) {
		p.emit(Write{Path: path, Content: p.content, Guessed: true, Unread: p.view.isUnread(path)})
	}
}
