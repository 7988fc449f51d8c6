package script

import (
	"slices"
	"strings"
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
		return c.editInPlace(code, args)
	}
	if args.has(l.code) {
		return c.inline(code, args.operands)
	}
	return c.interpretFile(args.operands)
}

// editInPlace simulates Perl's substitutions as sed's, where nothing in them is Perl's own.
func (c call) editInPlace(code string, args arguments) status {
	program := sedProgram{inserted: unescaped(code)}
	if strings.HasPrefix(code, "s") {
		program = readSed(code)
		program.extended = true
		program.exact = program.exact && c.name == "perl" && args.has("-p") && args.only("-p -i -e -E -w -l") &&
			!slices.ContainsFunc(program.steps, func(s sedStep) bool {
				return s.command != 's' || strings.ContainsAny(s.text, "$@&") || strings.Contains(s.pattern, `\n`)
			})
	}
	c.editEach(args.operands, program)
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
	c.runsTestScript(name, args)
	return c.inline(c.view.changed[c.abs(name)].content, args)
}
