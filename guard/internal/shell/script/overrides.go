package script

import (
	"slices"
	"strings"
)

func guardian(c call) status {
	args := grammar{valued: "--host --session"}.parse(c.args)
	verb, _ := shift(args.operands)
	c.unsure = c.unsure || !Known(verb)
	if !args.has("-h --help") && listed("allow approve dismiss hook", verb) {
		c.emit(Override{"guardian " + verb})
	}
	return c.opaque()
}

func hookManager(c call) status {
	if verb, _ := shift(c.args); verb == "uninstall" {
		c.emit(DropGitHooks{c.dir, c.String()})
	}
	return c.opaque()
}

// host recognises an agent's own command line being used against Guardian.
func host(c call) status {
	given := func(words string) bool {
		return slices.ContainsFunc(c.args, func(arg string) bool { return listed(words, arg) })
	}
	starts := func(prefix string) bool {
		return slices.ContainsFunc(c.args, func(arg string) bool { return strings.HasPrefix(arg, prefix) })
	}
	removes := given("plugin plugins extensions") && given("disable uninstall remove rm") && (starts("guardian") || given("--all -a"))
	if removes || starts("/guardian:allow") || starts("/guardian-allow") || given("config") && given("set") && given("disableAllHooks") {
		c.emit(Override{c.String()})
	}
	return c.opaque()
}
