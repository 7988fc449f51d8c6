package script

import (
	"io/fs"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const grepValued = `-e --regexp -f --file -m --max-count -A -B -C --context --include --exclude --exclude-dir`

// search is a call of grep, rg or git grep.
type search struct {
	call
	arguments
	names   []string
	matcher matcher
}

func newSearch(c call, g grammar) search {
	s := search{call: c, arguments: g.parse(c.args)}
	exprs := s.values("-e --regexp")
	if s.names = s.operands; !s.has("-e --regexp -f --file --files") {
		var expr string
		expr, s.names = shift(s.operands)
		exprs = []string{expr}
	}
	for i, expr := range exprs {
		switch {
		case s.has("-F --fixed-strings") || c.name == "fgrep":
			exprs[i] = regexp.QuoteMeta(expr)
		case c.name == "grep" && !s.has("-E --extended-regexp -P --perl-regexp"):
			exprs[i] = fromBasic(strings.NewReplacer(`\<`, `\b`, `\>`, `\b`).Replace(expr))
		}
	}
	expr := "(?m:" + strings.Join(exprs, "|") + ")"
	if s.has("-w --word-regexp") {
		expr = `\b` + expr + `\b`
	}
	if s.has("-x --line-regexp") {
		expr = "(?m:^" + expr + "$)"
	}
	if s.has("-i --ignore-case -S --smart-case") {
		expr = "(?i)" + expr
	}
	if !s.has("-f --file") && (c.out != nil || s.has("-q --quiet")) {
		s.matcher = c.compile(expr)
	}
	return s
}

func grep(c call) status {
	g := grammar{valued: grepValued}
	if c.name == "rg" {
		g.valued += " -g --glob --iglob -t --type -T --type-not -j -M -r --replace --max-depth --sort --pre"
	}
	s := newSearch(c, g)
	if s.has("--pre") {
		c.mayChangeAnything()
	}
	searchesFolder := s.has("-r -R --recursive") && c.name != "rg" || c.name == "rg" && (c.in == nil || len(s.names) > 0 || s.has("--files"))
	switch {
	case s.has("-q --quiet") && !searchesFolder && !s.has("-v"):
		return s.matcher.match(c.inputs(s.names))
	case c.out == nil:
	case s.listsFiles():
		s.printFiles(s.files(searchesFolder))
	case len(s.names) == 0 && !searchesFolder && s.matcher.Regexp != nil && !s.has("-c --count -o -n -A -B -C -m -z -r"):
		s.filter(c.in.readAll())
	default:
		c.print(Unknown)
	}
	return undecided
}

func (s search) listsFiles() bool {
	return s.has("-l --files-with-matches --files-without-match --files --name-only") || s.has("-L") && s.name != "rg"
}

// filter also passes on the lines that are not known.
func (s search) filter(text string) {
	inverted := s.has("-v --invert-match")
	for line := range strings.Lines(text) {
		if s.spend(0, len(line)) && (!Known(line) || s.matcher.MatchString(strings.TrimSuffix(line, "\n")) != inverted) {
			s.print(line)
		}
	}
}

func (s search) printFiles(names []string) {
	end, unwanted := "\n", failure
	if s.has("-Z -z -0 --null") {
		end = "\x00"
	}
	if s.has("--files-without-match") || s.has("-L") && s.name != "rg" {
		unwanted = success
	}
	all := s.has("--files -v")
	for _, name := range names {
		if all || s.matcher.match(s.content(s.abs(name))) != unwanted {
			s.print(name + end)
		}
	}
}

func (s search) files(recursive bool) []string {
	if !recursive {
		return s.names
	}
	starts := s.names
	if len(starts) == 0 {
		starts = []string{"."}
	}
	include, exclude := s.globs()
	var names []string
	for _, start := range starts {
		complete := s.walk(s.abs(start), func(rel string, entry fs.DirEntry) bool {
			hidden := s.name == "rg" && strings.HasPrefix(entry.Name(), ".") && !s.has("--hidden -u")
			if rel != "" && (hidden || matchesName(exclude, rel)) {
				return false
			}
			if entry.Type().IsRegular() && (rel == "" || len(include) == 0 || matchesName(include, rel)) {
				names = append(names, below(start, rel))
			}
			return true
		})
		if !complete {
			names = append(names, Unknown)
		}
	}
	return names
}

func (s search) globs() (include, exclude []string) {
	include, exclude = s.values("--include"), s.values("--exclude --exclude-dir")
	for _, glob := range s.values("-g --glob --iglob") {
		if negated, ok := strings.CutPrefix(glob, "!"); ok {
			exclude = append(exclude, strings.TrimSuffix(negated, "/"))
		} else {
			include = append(include, glob)
		}
	}
	for _, kind := range s.values("-t --type") {
		extension := strings.NewReplacer("rust", "rs", "ruby", "rb", "python", "py", "kotlin", "kt", "csharp", "cs", "markdown", "md").Replace(kind)
		include = append(include, "*."+extension, "*."+extension+"x")
	}
	return include, exclude
}

// matchesName tries globs against a path and against its last part.
func matchesName(globs []string, rel string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		return doublestar.MatchUnvalidated(glob, rel) || doublestar.MatchUnvalidated(glob, path.Base(rel))
	})
}
