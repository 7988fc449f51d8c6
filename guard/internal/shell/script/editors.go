package script

import (
	"strconv"
	"strings"
)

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
	if column, ok := printedColumn(program); ok {
		return c.transformLines(names, len(args.options) == 0, func(lines []string) []string {
			for i, line := range lines {
				if fields := strings.Fields(line); column > len(fields) {
					lines[i] = "\n"
				} else if column > 0 {
					lines[i] = fields[column-1] + "\n"
				}
			}
			return lines
		})
	}
	c.view.name(names...)
	var printed []string
	for _, l := range literals(program) {
		printed = append(printed, l.text)
		switch {
		case strings.HasSuffix(l.before, ">>"):
			c.write(c.abs(l.text), Unknown)
		case strings.HasSuffix(l.before, ">"):
			c.replace(c.abs(l.text), Unknown)
		case strings.HasSuffix(l.before, "system("):
			c.runScript(l.text, nil)
		}
	}
	c.print(Unknown + strings.Join(printed, "\n") + Unknown)
	return undecided
}

// printedColumn recognises the program { print $N }.
func printedColumn(program string) (int, bool) {
	number, prints := strings.CutPrefix(strings.Trim(strings.ReplaceAll(program, " ", ""), "{};"), "print$")
	column, err := strconv.Atoi(number)
	return column, prints && err == nil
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
