package script

import (
	"slices"
	"strings"
)

// archiveMark starts the stand-in for what git archive prints. The revision and the paths follow, each after a NUL.
const archiveMark = Unknown + "git archive\x00"

func gitArchive(c call) status {
	args := grammar{valued: "--format --prefix -o --output --remote"}.parse(c.args)
	if !args.only("--format") {
		return c.opaque()
	}
	c.print(archiveMark + strings.Join(args.operands, "\x00"))
	return undecided
}

// tar reports the archive that it creates, the members that are named, and those that come straight from git.
// Others are left to the audit.
func tar(c call) status {
	words := slices.Clone(c.args)
	if len(words) > 0 && !strings.HasPrefix(words[0], "-") {
		// In the old style, f takes the next word wherever it stands among the letters.
		before, after, takesFile := strings.Cut(words[0], "f")
		if words[0] = "-" + before + after; takesFile {
			words[0] += "f"
		}
	}
	args := grammar{valued: "-f --file -C --directory --exclude -T -X"}.parse(words)
	if archive := args.value("-f --file"); args.has("-c --create") && archive != "" && archive != "-" {
		c.replace(c.abs(archive), Unknown)
	}
	source := c.repo().Root
	c.shell = c.fork()
	for _, dir := range args.values("-C --directory") {
		c.dir = c.abs(dir)
	}
	extracts := args.has("-x --extract --get") && !args.has("-O --to-stdout -k --keep-old-files --skip-old-files --strip-components")
	for _, name := range args.operands {
		switch {
		case args.has("--remove-files"):
			c.remove(Delete{Path: c.abs(name), To: Unknown})
		case extracts && !c.isFolder(c.abs(name)):
			c.write(c.abs(name), Unknown)
		}
	}
	if listing, fromGit := strings.CutPrefix(c.in.readAll(), archiveMark); fromGit && extracts && c.dir == source && len(args.operands) == 0 {
		revision, paths := shift(strings.Split(listing, "\x00"))
		if len(paths) == 0 {
			paths = []string{"."}
		}
		c.restore(Restore{Revision: revision}, paths)
	}
	return c.opaque()
}
