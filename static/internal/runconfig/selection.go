package runconfig

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/guardian/guardian/internal/lists"
)

// pattern picks files, by their paths from the repository root.
type pattern struct {
	origin
	matches func(file string) bool
}

// dialect turns a pattern that is written in a folder into a test of files. It returns nil for one
// that it cannot read.
type dialect func(dir, text string) func(file string) bool

// asPath takes a file, a folder or a glob of either.
func asPath(dir, text string) func(string) bool {
	glob := path.Join(dir, plainGlob(text))
	if strings.ContainsAny(glob, "$(") || !doublestar.ValidatePattern(glob) {
		return nil
	}
	return func(file string) bool {
		return glob == "." || doublestar.MatchUnvalidated(glob, file) || doublestar.MatchUnvalidated(glob+"/**", file)
	}
}

// asPathAnywhere is asPath at any depth.
func asPathAnywhere(dir, text string) func(string) bool { return asPath(dir, "**/"+text) }

// plainGlob rewrites the groups ?(a|b), @(a|b), +(a|b) and (a|b) with braces.
func plainGlob(text string) string {
	open := strings.LastIndex(text, "(")
	length := strings.Index(text[open+1:], ")")
	if open < 0 || length < 0 || strings.HasSuffix(text[:open], "!") {
		return text
	}
	head, choices := text[:open], strings.ReplaceAll(text[open+1:open+1+length], "|", ",")
	if strings.HasSuffix(head, "?") || strings.HasSuffix(head, "*") {
		choices += ","
	}
	if strings.TrimRight(head, "?*@+") != head {
		head = head[:len(head)-1]
	}
	return plainGlob(head + "{" + choices + "}" + text[open+length+2:])
}

// asRegex searches the path from the folder on, which starts with a slash.
func asRegex(dir, text string) func(string) bool {
	// Go's engine cannot look around.
	if strings.Contains(text, "(?") && !strings.Contains(text, "(?:") && !strings.HasPrefix(text, "(?i)") {
		return nil
	}
	if rest, rooted := strings.CutPrefix(strings.TrimPrefix(text, "^"), "<rootDir>"); rooted {
		text = "^" + rest
	}
	compiled := sync.OnceValues(func() (*regexp.Regexp, error) { return regexp.Compile(text) })
	return func(file string) bool {
		expression, err := compiled()
		inside, _ := below(dir, file)
		return err == nil && expression.MatchString("/"+inside)
	}
}

// asSubstring is how Vitest reads a file filter.
func asSubstring(dir, text string) func(string) bool {
	if strings.ContainsAny(text, "*$") {
		return asPath(dir, text)
	}
	return asRegex(dir, regexp.QuoteMeta(strings.TrimPrefix(text, ".")))
}

// asWildcard follows Python's fnmatch, where * matches slashes too.
func asWildcard(dir, text string) func(string) bool {
	expression := strings.NewReplacer(`\*`, ".*", `\?`, ".", `\[!`, "[^", `\[`, "[", `\]`, "]").Replace(regexp.QuoteMeta(path.Clean(text)))
	return asRegex(dir, "^/"+expression+"(/|$)")
}

// scope is a set of test files: those in any root, with any of the names, and not ignored.
type scope struct {
	// Without roots, or without names, any will do.
	roots, names, ignores []pattern
	// chosen is set when roots or names come from the project, not from the runner's defaults.
	chosen bool
	// unsure is set when some root or name could not be read, and so all were dropped.
	unsure bool
}

// patterns reads a setting's values, and reports whether it could read them all.
func patterns(file, dir string, values node, read dialect) (found []pattern, complete bool) {
	complete = true
	for _, value := range values.all() {
		var matches func(string) bool
		switch value.kind {
		case scalar:
			matches = read(dir, value.text)
		case regex:
			matches = asRegex(dir, value.text)
		}
		if matches == nil {
			complete = false
			continue
		}
		found = append(found, pattern{origin{file, value.text}, matches})
	}
	return found, complete
}

func listOf(texts ...string) node {
	n := node{kind: list}
	for _, text := range texts {
		n.items = append(n.items, scalarOf(text))
	}
	return n
}

// choose sets roots or names from a setting, if it is there. An entry that starts with ! ignores.
func (s *scope) choose(part *[]pattern, file, dir string, values node, read dialect) {
	if !values.exists() {
		return
	}
	wanted := node{kind: list}
	for _, value := range values.all() {
		if text, negated := strings.CutPrefix(value.text, "!"); negated && value.kind == scalar && !strings.HasPrefix(text, "(") {
			s.ignore(file, dir, scalarOf(text), read)
		} else {
			wanted.items = append(wanted.items, value)
		}
	}
	found, complete := patterns(file, dir, wanted, read)
	if len(values.all()) == 0 {
		found = []pattern{{origin{file, "[]"}, func(string) bool { return false }}}
	}
	if *part, s.chosen = found, true; !complete {
		*part, s.unsure = nil, true
	}
}

func (s *scope) ignore(file, dir string, values node, read dialect) {
	found, _ := patterns(file, dir, values, read)
	s.ignores = append(slices.Clip(s.ignores), found...)
}

func defaults(dir string, read dialect, texts ...string) []pattern {
	found, _ := patterns("", dir, listOf(texts...), read)
	return found
}

// omission says why a file is not in a scope.
type omission struct {
	origin
	ignored bool
}

func (s scope) omits(file string) (omission, bool) {
	hits := func(p pattern) bool { return p.matches(file) }
	if at := slices.IndexFunc(s.ignores, hits); at >= 0 {
		return omission{s.ignores[at].origin, true}, true
	}
	for _, part := range [][]pattern{s.roots, s.names} {
		if len(part) > 0 && !slices.ContainsFunc(part, hits) {
			return omission{origin: part[0].origin}, true
		}
	}
	return omission{}, false
}

func (s scope) String() string {
	var parts [3][]string
	for i, part := range [][]pattern{s.roots, s.names, s.ignores} {
		for _, p := range part {
			parts[i] = append(parts[i], p.text)
		}
	}
	return fmt.Sprintf("%q", parts)
}

// filter picks tests within files, by name, tag or kind.
type filter struct {
	origin
	// kind tells filters apart whose words mean different things.
	kind string
	// The filter keeps the tests that match any of the words or, if it drops, leaves out those that match its one word.
	words []string
	drops bool
}

// The kinds of filter that match no name: a flag such as -short, and pytest's python_functions and python_classes.
const (
	mode     = "mode"
	prefixes = "prefixes"
)

// filtersOf splits "a|b", or "a and not (b or c)", into filters that a test must all pass.
func filtersOf(at origin, kind, expression string, drops bool) []filter {
	var filters []filter
	for term := range strings.SplitSeq(expression, " and ") {
		term, negated := strings.TrimSpace(term), drops
		for _, not := range []string{"not ", "~", "!"} {
			if rest, found := strings.CutPrefix(term, not); found {
				term, negated = rest, !drops
			}
		}
		choices := strings.FieldsFunc(strings.ReplaceAll(term, " or ", "|"), func(r rune) bool { return strings.ContainsRune("|,()", r) })
		switch {
		case term == "" || isComputed(term) || !negated && strings.Trim(term, "^.*") == "":
		case negated:
			for _, word := range choices {
				filters = append(filters, filter{at, kind, []string{strings.TrimSpace(word)}, true})
			}
		default:
			filters = append(filters, filter{at, kind, choices, false})
		}
	}
	return filters
}

// within reports whether a filter leaves out nothing that some older ones did not.
func (f filter) within(older []filter) bool {
	return slices.ContainsFunc(older, func(old filter) bool {
		return old.kind == f.kind && old.drops == f.drops &&
			lists.All(old.words, func(word string) bool { return slices.Contains(f.words, word) })
	})
}

func (f filter) effect() string {
	switch {
	case f.kind == mode || f.kind == prefixes:
		return "now runs fewer tests, because of " + quoted(f.text)
	case f.drops:
		return "now leaves out the tests that match " + quoted(f.words[0])
	}
	return "now runs only the tests that match " + quoted(strings.Join(f.words, "|"))
}

func quoted(text string) string { return "`" + text + "`" }
