package script

import (
	"encoding/base64"
	"os"
	"path"
	"slices"
	"strconv"
	"strings"
)

// filter returns the model of a program that commonly carries file names or content down a pipe.
func filter(name string) func(call) status {
	switch name {
	case "cat":
		return cat
	case "head", "tail":
		return headOrTail
	case "sort", "uniq", "tac":
		return sortLines
	case "cut":
		return cut
	case "tr":
		return translate
	case "base64":
		return decodeBase64
	case "jq":
		return jq
	case "ls":
		return listFolder
	case "pwd", "basename", "dirname", "realpath":
		return spellPath
	case "which":
		return which
	}
	return nil
}

// inputs returns the content of the named files, or else the standard input.
func (c call) inputs(names []string) string {
	if len(names) == 0 {
		return c.in.readAll()
	}
	var text strings.Builder
	for _, name := range names {
		if text.Len() > maxStream {
			return text.String() + Unknown
		}
		if name == "-" || name == "/dev/stdin" {
			text.WriteString(c.in.readAll())
		} else {
			text.WriteString(c.content(c.abs(name)))
		}
	}
	return text.String()
}

// transform prints the changed input, if the options are understood and anything reads the result.
func (c call) transform(names []string, understood bool, change func(text string) string) status {
	if c.out == nil {
		return undecided
	}
	text := Unknown
	if understood && c.out.Len() <= maxStream && c.text < maxText/4 {
		text = c.inputs(names)
	}
	if Known(text) {
		text = change(text)
	}
	c.print(text)
	return undecided
}

func (c call) transformLines(names []string, understood bool, change func(lines []string) []string) status {
	return c.transform(names, understood, func(text string) string {
		return strings.Join(change(slices.Collect(strings.Lines(text))), "")
	})
}

func cat(c call) status {
	args := grammar{}.parse(c.args)
	return c.transform(args.operands, len(args.options) == 0, func(text string) string { return text })
}

func headOrTail(c call) status {
	words := slices.Clone(c.args)
	if len(words) > 0 && len(words[0]) > 1 && words[0][0] == '-' && strings.Trim(words[0][1:], "0123456789") == "" {
		words[0] = "-n" + words[0][1:]
	}
	args := grammar{valued: "-n --lines -c --bytes"}.parse(words)
	given := "10"
	if args.has("-n --lines") {
		given = args.value("-n --lines")
	}
	count, err := strconv.ParseUint(given, 10, 31)
	understood := err == nil && args.only("-n --lines")
	return c.transformLines(args.operands, understood, func(lines []string) []string {
		kept := min(int(count), len(lines))
		if c.name == "head" {
			return lines[:kept]
		}
		return lines[len(lines)-kept:]
	})
}

// sortLines keeps the order, which does not change what happens to the files named.
func sortLines(c call) status {
	args := grammar{valued: "-o --output -k --key -t -S -T -f -s -w"}.parse(c.args)
	if c.name == "uniq" && len(args.operands) > 1 {
		c.writeResults(args.operands[:1], args.operands[1:2])
	} else {
		c.writeResults(args.operands, args.values("-o --output"))
	}
	understood := len(args.operands) == 0 && args.only("-u -z -r -n -V -k -t -f")
	return c.transform(nil, understood, func(text string) string { return text })
}

func cut(c call) status {
	args := grammar{valued: "-d --delimiter -f --fields -c -b"}.parse(c.args)
	delimiter := args.value("-d --delimiter")
	return c.transformLines(args.operands, delimiter != "" && args.value("-f --fields") == "1", func(lines []string) []string {
		for i, line := range lines {
			if first, _, found := strings.Cut(line, delimiter); found {
				lines[i] = first + "\n"
			}
		}
		return lines
	})
}

// translate knows only the ways of joining lines.
func translate(c call) status {
	understood := len(c.args) == 2 && c.args[0] == `\n` && (c.args[1] == " " || c.args[1] == `\0`)
	return c.transform(nil, understood, func(text string) string {
		return strings.ReplaceAll(text, "\n", strings.ReplaceAll(c.args[1], `\0`, "\x00"))
	})
}

func decodeBase64(c call) status {
	args := grammar{valued: "-w -o --output"}.parse(c.args)
	c.writeResults(args.operands, args.values("-o --output"))
	return c.transform(args.operands, args.has("-d -D --decode"), func(text string) string {
		data, err := base64.StdEncoding.DecodeString(text)
		if err != nil {
			return Unknown
		}
		return string(data)
	})
}

func listFolder(c call) status {
	args := grammar{}.parse(c.args)
	if c.out == nil || !args.only("-1 -d -a -A") || !c.mayInvestigate() {
		c.print(Unknown)
		return undecided
	}
	names := args.operands
	if len(names) == 0 {
		names = []string{"."}
	}
	for _, name := range names {
		switch kind := c.view.kind(c.abs(name)); {
		case kind == folder && !args.has("-d"):
			entries, _ := os.ReadDir(c.abs(name)) // What cannot be listed, ls cannot list either.
			c.spend(len(entries)/2, 0)
			for _, entry := range entries {
				if args.has("-a -A") || !strings.HasPrefix(entry.Name(), ".") {
					c.print(entry.Name() + "\n")
				}
			}
		case kind != missing || !Known(name):
			c.print(name + "\n")
		}
	}
	return undecided
}

func spellPath(c call) status {
	args := grammar{}.parse(c.args)
	name, rest := shift(args.operands)
	suffix, _ := shift(rest)
	switch {
	case c.name == "pwd":
		name = c.dir
	case !Known(name) || len(args.options) > 0:
		name = Unknown
	case c.name == "basename":
		name = strings.TrimSuffix(path.Base(name), suffix)
	case c.name == "dirname":
		name = path.Dir(strings.TrimSuffix(name, "/"))
	default:
		name = c.abs(name)
	}
	c.print(name + "\n")
	return success
}

// Installed is the path that a search of PATH gives for a program. It keeps the name, by which the
// program is known when it is started.
func Installed(name string) string { return Unknown + "/bin/" + name }

func which(c call) status {
	for _, name := range (grammar{}).parse(c.args).operands {
		c.print(Installed(name) + "\n")
	}
	return undecided
}
