package script

import "strings"

const statusOptions = "-s --short --porcelain -z -u --untracked-files --ignored -b --branch --no-renames"

// gitStatus prints the real listing, and remembers its lines.
func gitStatus(c call) {
	args := grammar{attached: "-u"}.parse(c.args)
	if !args.only(statusOptions) {
		c.print(Unknown)
		return
	}
	listing := c.ask(append([]string{"status"}, c.args...)...)
	for _, line := range records(listing) {
		c.view.listed[line] = c.fileAtEndOf(line)
	}
	c.print(listing)
	if !c.plan.ReadOnly {
		c.print(Unknown + "\n") // The command may have changed more by now.
	}
}

// fileAtEndOf takes the longest end of a line that names a file, or "".
func (c call) fileAtEndOf(line string) string {
	for rest, more := line, true; more && c.spend(1, 0); _, rest, more = strings.Cut(rest, " ") {
		if name := strings.Trim(rest, "\t\" "); name != "" && c.view.kind(c.abs(name)) != missing {
			return name
		}
	}
	return ""
}

// keepingListedFiles runs a program. If that reads lines of `git status`, and what it prints cannot be told, it
// is taken to pass on their files: there are countless ways to cut off the letters before the names.
func (c call) keepingListedFiles(program func() status) status {
	if len(c.view.listed) == 0 || c.in == nil || c.out == nil {
		return program()
	}
	lines, start := records(c.in.text), c.out.Len()
	result := program()
	if printed := c.out.String()[start:]; !Known(printed) && c.spend(0, len(lines)*len(printed)/64) {
		for _, line := range lines {
			if name := c.view.listed[line]; name != "" && !strings.Contains(printed, name) {
				c.print("\n" + name + "\n")
			}
		}
	}
	return result
}
