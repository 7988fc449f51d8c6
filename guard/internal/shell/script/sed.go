package script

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
	program.extended = args.has("-E -r --regexp-extended")
	program.exact = program.exact && args.only("-e --expression -E -r --regexp-extended -i -I --in-place -s")
	if program.unclear || slices.ContainsFunc(names, func(name string) bool { return strings.HasPrefix(name, Unknown) }) {
		c.mayChangeAnything()
	}
	c.writeResults(names, program.outputs)
	switch {
	case args.has("-i -I") || args.abbreviates("--in-place"):
		c.editEach(names, program)
	case c.out == nil:
	case len(names) <= 1 && program.exact:
		c.print(c.applySed(program, c.inputs(names)))
	default:
		c.print(c.applySed(program, Unknown))
	}
	return undecided
}

func isBackupSuffix(word string) bool {
	return word == "" || len(word) > 1 && word[0] == '.' && !strings.Contains(word, "/")
}

func (c call) editEach(names []string, program sedProgram) {
	for _, name := range names {
		path, text := c.abs(name), Unknown
		if gone, changed := c.view.changed[path]; changed && gone.kind == missing {
			continue // A glob is expanded on the disk, which still has it.
		}
		if program.exact && c.text < maxText/2 && c.view.kind(path) == regular {
			text = c.content(path)
		}
		c.write(path, c.applySed(program, text))
	}
}

// sedProgram is a sed script, as far as it is understood.
type sedProgram struct {
	steps []sedStep
	// exact says that the steps are the whole script.
	exact bool
	// extended says that operators in its patterns need no backslash.
	extended bool
	// inserted is the text that it can put in, and outputs are the other files that it writes.
	inserted string
	outputs  []string
	// unclear says that it runs commands, or was not understood.
	unclear bool
}

// sedStep is one of the commands s, d, a, i and c.
type sedStep struct {
	// addresses holds none, one, or the two ends of a range: each a number, "$", or "/" and a pattern.
	addresses            []string
	command              byte
	pattern, text, flags string
}

func readSed(script string) sedProgram {
	program := sedProgram{unclear: !Known(script), exact: Known(script)}
	var inserted, addresses []string
	for script != "" {
		step, rest := sedStep{addresses: addresses, command: script[0]}, script[1:]
		switch step.command {
		case ' ', '\t', '\n', ';', ',':
		case '/':
			step.pattern, rest = cutDelimited(rest, '/')
			addresses = append(addresses, "/"+step.pattern)
		case '$', '0', '1', '2', '3', '4', '5', '6', '7', '8', '9':
			rest = strings.TrimLeft(rest, "0123456789")
			addresses = append(addresses, script[:len(script)-len(rest)])
		case 's', 'y', 'a', 'i', 'c', 'd':
			rest = step.readArguments(rest)
			inBrackets := step.command == 's' && strings.IndexAny(script, "{([<") == 1
			program.exact = program.exact && step.command != 'y' && !inBrackets && strings.Trim(step.flags, "giI") == ""
			program.steps, inserted, addresses = append(program.steps, step), append(inserted, step.text), nil
		default:
			var text string
			text, rest = program.skip(step.command, rest)
			inserted = append(inserted, text)
		}
		script = rest
	}
	program.inserted = unescaped(strings.Join(slices.DeleteFunc(inserted, func(text string) bool { return text == "" }), "\n"))
	return program
}

func (s *sedStep) readArguments(script string) (rest string) {
	switch {
	case s.command == 'd' || script == "":
		return script
	case s.command != 's' && s.command != 'y':
		s.text, rest = cutDelimited(script, '\n')
		return rest
	}
	delimiter := script[0]
	s.pattern, rest = cutDelimited(script[1:], delimiter)
	s.text, script = cutDelimited(rest, delimiter)
	s.pattern = strings.ReplaceAll(s.pattern, `\`+string(delimiter), "["+string(delimiter)+"]")
	rest = strings.TrimLeft(script, "gpiImM0123456789")
	s.flags = script[:len(script)-len(rest)]
	return rest
}

// skip passes over a command that is not simulated, and returns the text that it may put in.
func (p *sedProgram) skip(command byte, script string) (inserted, rest string) {
	p.exact = false
	line, afterLine, _ := strings.Cut(script, "\n")
	switch command {
	case 'w', 'W':
		p.outputs = append(p.outputs, strings.TrimSpace(line))
		return "", afterLine
	case 'r', 'R', '#':
		return "", afterLine
	case ':', 'b', 't', 'T':
		return "", script[strings.IndexAny(script+";", ";\n}"):]
	case 'e', '\\':
		p.unclear = true
		return script, ""
	}
	return "", script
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
