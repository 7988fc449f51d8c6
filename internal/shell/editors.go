package shell

import (
	"slices"
	"strings"
)

func sed(c call) status {
	words := slices.Clone(c.args)
	if at := slices.Index(words, "-i"); at >= 0 && at+1 < len(words) && isBackupSuffix(words[at+1]) {
		// BSD's sed takes the suffix as a word of its own.
		words = slices.Delete(words, at+1, at+2)
	}
	args := grammar{valued: "-e --expression -f --file -l", attached: "-i -I"}.parse(words)
	script, names := strings.Join(args.values("-e --expression"), "\n"), args.operands
	if args.has("-f --file") {
		script += "\n" + c.content(c.abs(args.value("-f --file")))
	} else if !args.has("-e --expression") {
		script, names = shift(names)
	}
	program := readSed(script)
	if program.unclear || slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, Unknown) }) {
		c.mayChangeAnything()
	}
	for _, name := range program.outputs {
		c.write(c.abs(name), Unknown)
	}
	if args.has("-i -I") || args.abbreviates("--in-place") {
		for _, name := range names {
			c.edit(c.abs(name), program.inserted)
		}
	}
	c.print(Unknown + program.inserted + Unknown)
	return undecided
}

func isBackupSuffix(word string) bool {
	return word == "" || len(word) > 1 && word[0] == '.' && !strings.Contains(word, "/")
}

// sedProgram is what a sed script can do besides dropping text.
type sedProgram struct {
	inserted string
	outputs  []string
	// unclear says that it runs commands, or was not understood.
	unclear bool
}

func readSed(script string) sedProgram {
	program := sedProgram{unclear: !Known(script)}
	var inserted []string
	for script != "" {
		command, rest := script[0], script[1:]
		switch command {
		case '/':
			_, rest = cutDelimited(rest, '/')
		case 's', 'y':
			if rest == "" {
				break
			}
			var replacement string
			delimiter := rest[0]
			_, rest = cutDelimited(rest[1:], delimiter)
			replacement, rest = cutDelimited(rest, delimiter)
			inserted, rest = append(inserted, replacement), strings.TrimLeft(rest, "gpiImM0123456789")
		case 'a', 'i', 'c':
			var text string
			text, rest = cutDelimited(rest, '\n')
			inserted = append(inserted, text)
		case 'w', 'W':
			var name string
			name, rest, _ = strings.Cut(rest, "\n")
			program.outputs = append(program.outputs, strings.TrimSpace(name))
		case 'r', 'R', '#':
			_, rest, _ = strings.Cut(rest, "\n")
		case ':', 'b', 't', 'T':
			rest = rest[strings.IndexAny(rest+";", ";\n}"):]
		case 'e', '\\':
			program.unclear = true
			inserted, rest = append(inserted, rest), ""
		}
		script = rest
	}
	program.inserted = unescaped(strings.Join(inserted, "\n"))
	return program
}

// cutDelimited cuts at the first delimiter that no backslash escapes.
func cutDelimited(text string, delimiter byte) (before, after string) {
	for i := 0; i < len(text); i++ {
		switch text[i] {
		case delimiter:
			return text[:i], text[i+1:]
		case '\\':
			i++
		}
	}
	return text, ""
}

func unescaped(text string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	return strings.NewReplacer(`\n`, "\n", `\t`, "\t", `\`, "").Replace(text)
}

func awk(c call) status {
	args := grammar{valued: "-F -v --assign -f --file -i --include -e --source"}.parse(c.args)
	program, names := args.value("-e --source"), args.operands
	if !args.has("-f --file -e --source") {
		program, names = shift(names)
	}
	if strings.HasPrefix(args.value("-i --include"), "inplace") {
		for _, name := range names {
			c.edit(c.abs(name), program)
		}
	}
	if program == "" || !Known(program) || strings.ContainsAny(program, ">|") || strings.Contains(program, "system") {
		c.mayChangeAnything()
	}
	var printed []string
	for _, l := range literals(program) {
		printed = append(printed, l.text)
		if strings.HasSuffix(l.before, ">") {
			c.write(c.abs(l.text), Unknown)
		} else if strings.HasSuffix(l.before, "system(") {
			c.runScript(l.text, nil)
		}
	}
	c.print(Unknown + strings.Join(printed, "\n") + Unknown)
	return undecided
}

// lineEditor takes every file for changed: without a terminal, nobody opens one to look at it.
func lineEditor(c call) status {
	args := grammar{valued: "-c --cmd -S -u -p"}.parse(c.args)
	script := strings.Join(args.values("-c --cmd"), "\n") + "\n" + c.in.readAll()
	for _, name := range args.operands {
		if !strings.HasPrefix(name, "+") && name != "-" && !args.has("-R") {
			c.edit(c.abs(name), script)
		}
	}
	return c.opaque()
}
