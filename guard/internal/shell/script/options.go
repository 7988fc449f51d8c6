package script

import (
	"slices"
	"strings"
)

// grammar says how a program reads its arguments.
type grammar struct {
	// valued lists, between spaces, the options that take a value, such as "-n --lines".
	valued string
	// attached lists the short options whose optional value is the rest of their word.
	attached string
	// ordered says that the options end at the first operand.
	ordered bool
}

type option struct{ name, value string }

// arguments is a parsed command line.
type arguments struct {
	options  []option
	operands []string
	// dashes is the number of operands before "--", or -1 without one.
	dashes int
}

func listed(list, word string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

func (g grammar) parse(args []string) arguments {
	parsed := arguments{dashes: -1}
	for i := 0; i < len(args); i++ {
		next := func() string {
			if i++; i < len(args) {
				return args[i]
			}
			return ""
		}
		switch arg := args[i]; {
		case arg == "--":
			parsed.dashes = len(parsed.operands)
			parsed.operands = append(parsed.operands, args[i+1:]...)
			return parsed
		case len(arg) < 2 || arg[0] != '-':
			if g.ordered {
				parsed.operands = args[i:]
				return parsed
			}
			parsed.operands = append(parsed.operands, arg)
		case arg[1] == '-':
			name, value, hasValue := strings.Cut(arg, "=")
			if !hasValue && listed(g.valued, name) {
				value = next()
			}
			parsed.options = append(parsed.options, option{name, value})
		default:
			parsed.options = append(parsed.options, g.cluster(arg[1:], next)...)
		}
	}
	return parsed
}

// cluster splits a word of short options, such as "rf" or "n5".
func (g grammar) cluster(letters string, next func() string) []option {
	var options []option
	for i := range len(letters) {
		name, rest := "-"+letters[i:i+1], letters[i+1:]
		switch {
		case listed(g.valued, name) && rest == "":
			return append(options, option{name, next()})
		case listed(g.valued, name) || listed(g.attached, name):
			return append(options, option{name, rest})
		}
		options = append(options, option{name: name})
	}
	return options
}

// has reports whether one of the options, listed between spaces, is given.
func (a arguments) has(names string) bool { return len(a.values(names)) > 0 }

// abbreviates reports whether the long option is given, in full or by a prefix.
func (a arguments) abbreviates(long string) bool {
	return slices.ContainsFunc(a.options, func(o option) bool { return len(o.name) > 2 && strings.HasPrefix(long, o.name) })
}

func (a arguments) values(names string) []string {
	var values []string
	for _, o := range a.options {
		if listed(names, o.name) {
			values = append(values, o.value)
		}
	}
	return values
}

// value returns the last value of one of the options, or "".
func (a arguments) value(names string) string {
	if values := a.values(names); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// shift splits a list into its first word, or "", and the rest.
func shift(words []string) (string, []string) {
	if len(words) == 0 {
		return "", nil
	}
	return words[0], words[1:]
}

// only reports whether no option is given but those listed.
func (a arguments) only(names string) bool { return len(a.values(names)) == len(a.options) }

// optionWords writes the options out again, one a word.
func (a arguments) optionWords() []string {
	var words []string
	for _, o := range a.options {
		words = append(words, strings.TrimSuffix(o.name+"="+o.value, "="))
	}
	return words
}

func (a arguments) revisionsAndPaths() []string {
	if a.dashes < 0 {
		return a.operands
	}
	return slices.Insert(slices.Clone(a.operands), a.dashes, "--")
}
