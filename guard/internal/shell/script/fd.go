package script

import (
	"slices"
	"strings"
)

// fd is translated into a find command.
func fd(c call) status {
	own, action := c.args, []string{"-print"}
	if at := slices.IndexFunc(own, func(arg string) bool { return listed("-x --exec -X --exec-batch", arg) }); at >= 0 {
		command := slices.DeleteFunc(slices.Clone(own[at+1:]), func(arg string) bool { return arg == ";" })
		if !strings.Contains(strings.Join(command, " "), "{") {
			command = append(command, "{}")
		}
		own, action = own[:at], slices.Concat([]string{"-exec"}, command, []string{";"})
	}
	args := grammar{valued: "-e --extension -t --type -E --exclude -d --max-depth -S --size --changed-within --changed-before"}.parse(own)
	expr, words := shift(args.operands)
	words = append(slices.Clone(words), "-mindepth", "1")
	if args.has("-d --max-depth") {
		words = append(words, "-maxdepth", args.value("-d --max-depth"))
	}
	excluded := args.values("-E --exclude")
	if !args.has("-H --hidden -u") {
		excluded = append(excluded, ".*")
	}
	for _, glob := range excluded {
		words = append(words, "-name", glob, "-prune", "-o")
	}
	if args.has("-g --glob") {
		words = append(words, "-name", expr)
	} else if rest, anchored := strings.CutPrefix(expr, "^"); anchored {
		words = append(words, "-regex", ".*/(?:"+rest+")[^/]*")
	} else {
		words = append(words, "-regex", ".*(?:"+expr+")[^/]*")
	}
	if args.has("-t --type") {
		words = append(words, "-type", (args.value("-t --type") + "f")[:1])
	}
	if args.has("-e --extension") {
		words = append(words, "-regex", `.*\.(?:`+strings.Join(args.values("-e --extension"), "|")+")")
	}
	c.args = slices.Concat(words, action)
	return find(c)
}
