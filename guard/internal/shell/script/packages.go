package script

import (
	"encoding/json"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// packageVerbs are the managers' own subcommands that share a name with a program of interest.
const packageVerbs = "install rm unlink patch test set env"

// packageManager follows npm, pnpm, yarn and bun to the program or script that they start.
func packageManager(c call) status {
	g := grammar{valued: "-C --dir --cwd --prefix -F --filter --workspace --package --call -e --eval", ordered: true}
	if c.name == "npm" {
		g.valued += " -w -c"
	}
	args := g.parse(c.args)
	if c.name == "bun" && args.has("-e --eval") {
		return c.inline(args.value("-e --eval"), args.operands)
	}
	verb, rest := shift(args.operands)
	member := args.value("-F --filter --workspace -w")
	if verb == "workspace" {
		member, rest = shift(rest)
		verb, rest = shift(rest)
	}
	command := append([]string{verb}, rest...)
	if listed("exec x dlx run run-script", verb) {
		more := g.parse(rest)
		args.options, command = append(args.options, more.options...), more.operands
		if member == "" {
			member = more.value("-F --filter --workspace -w")
		}
	}
	c.mayChangeAnything()
	c.shell = c.fork()
	if dir := args.value("-C --dir --cwd --prefix"); dir != "" {
		c.dir = c.abs(dir)
	}
	if member == "" && args.has("-r --recursive --workspaces") && verb == "exec" {
		member = "*"
	}
	for _, dir := range c.memberFolders(member) {
		c.dir = dir
		c.startInPackage(verb, command, args)
	}
	return undecided
}

func (c call) startInPackage(verb string, command []string, args arguments) status {
	switch {
	case args.has("-c --call --shell-mode"):
		return c.runScript(strings.Join(append(args.values("-c --call"), command...), " "), nil)
	case verb == "pkg":
		return c.editManifest(command[1:])
	case listed("exec x dlx", verb):
		return c.run(command, c.streams)
	case listed(packageVerbs, verb) || len(command) == 0 || c.name == "npm" && !listed("run run-script", verb):
		return c.opaque()
	case c.packageScript(command) || c.name == "npm":
		return c.opaque()
	}
	return c.run(command, c.streams)
}

type manifest struct {
	Name    string            `json:"name"`
	Scripts map[string]string `json:"scripts"`
}

func readManifest(dir string) (m manifest) {
	file := filepath.Join(dir, "package.json")
	if info, err := os.Stat(file); err == nil && info.Mode().IsRegular() && info.Size() < maxFile {
		data, _ := os.ReadFile(file)
		_ = json.Unmarshal(data, &m) // A manifest that cannot be read has no scripts to run.
	}
	return m
}

// packageScript reports whether the command names a script of package.json. A script is the
// project's own doing, so all that is taken from it is whether it accepts snapshots.
func (c call) packageScript(command []string) bool {
	script, ok := readManifest(c.dir).Scripts[command[0]]
	if !ok || command[0] == "test" {
		return ok
	}
	inner := &shell{pass: newPass(c.ctx, false), dir: c.dir}
	inner.calls, inner.steps = c.calls, c.steps
	inner.params = slices.DeleteFunc(slices.Clone(command[1:]), func(arg string) bool { return arg == "--" })
	inner.script(script+` "$@"`, streams{})
	c.steps = inner.steps
	for _, effect := range inner.plan.Effects {
		if _, accepts := effect.(AcceptSnapshots); accepts {
			c.emit(AcceptSnapshots{c.String()})
		}
	}
	return true
}

// memberFolders finds the packages of a monorepo by a path, a name or a glob of either. Failing
// that, it gives the present folder.
func (c call) memberFolders(member string) []string {
	const maxDepth = 3
	if member = strings.Trim(strings.TrimSuffix(strings.TrimPrefix(member, "..."), "..."), "{}"); member == "" {
		return []string{c.dir}
	}
	if dir := c.abs(member); c.view.kind(filepath.Join(dir, "package.json")) == regular {
		return []string{dir}
	}
	var found []string
	wanted := c.glob(path.Clean(member), false)
	c.walk(c.dir, func(rel string, entry fs.DirEntry) bool {
		if !entry.IsDir() {
			return false
		}
		dir := filepath.Join(c.dir, rel)
		if name := readManifest(dir).Name; name != "" && slices.ContainsFunc([]string{name, path.Base(name), rel},
			func(text string) bool { return wanted.match(text) == success }) {
			found = append(found, dir)
		}
		return strings.Count(rel, "/") < maxDepth-1
	})
	if found == nil {
		return []string{c.dir}
	}
	return found
}
