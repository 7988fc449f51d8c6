package script

import (
	"slices"
	"strings"
)

func xargs(c call) status {
	args := grammar{
		valued:   "-a --arg-file -d --delimiter -E -I -J -j --jobs -L -n --max-args -P --max-procs -s",
		attached: "-i -l -e", ordered: true,
	}.parse(c.args)
	command, placeholder := args.operands, args.value("-I -J -i --replace")
	if placeholder == "" && (args.has("-i --replace") || c.name == "parallel" && strings.Contains(strings.Join(command, " "), "{}")) {
		placeholder = "{}"
	}
	var items []string
	switch at := slices.Index(command, ":::"); {
	case at >= 0:
		command, items = command[:at], command[at+1:]
	case args.has("-a --arg-file"):
		items = records(c.content(c.abs(args.value("-a --arg-file"))))
	case args.has("-0 --null -d --delimiter") || placeholder != "" || c.name == "parallel":
		items = records(c.in.readAll())
	default:
		items = strings.Fields(strings.NewReplacer(`"`, "", `'`, "").Replace(c.in.readAll()))
	}
	if len(command) == 0 {
		command = []string{"echo"}
	}
	if c.name == "parallel" && strings.Contains(command[0], " ") {
		command = append(strings.Fields(command[0]), command[1:]...)
	}
	c.in = &input{}
	if placeholder == "" && args.value("-n --max-args -L") != "1" {
		return c.fork().run(slices.Concat(command, items), c.streams)
	}
	for _, item := range items {
		if placeholder == "" {
			c.fork().run(append(slices.Clone(command), item), c.streams)
		} else {
			c.fork().run(c.substituted(command, placeholder, item), c.streams)
		}
	}
	return undecided
}

// substituted puts the item for each placeholder in a command line.
func (p *pass) substituted(command []string, placeholder, item string) []string {
	argv := make([]string, len(command))
	for i, word := range command {
		if !p.spend(0, 16+len(word)+strings.Count(word, placeholder)*len(item)) {
			return nil
		}
		argv[i] = strings.ReplaceAll(word, placeholder, item)
	}
	return argv
}
