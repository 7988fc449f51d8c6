package datafile

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/memo"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/wordlist"
)

// These bound the search for the tests of one data file.
const (
	mostFolders = 5000
	mostParsed  = 200
)

// Readers finds the tests of a tree that read a file.
type Readers struct {
	tree *source.Tree

	// The rest holds the answers so far.
	code     memo.Map[string, []string]
	quoted   memo.Map[[2]string, bool]
	mentions memo.Map[string, *mentions]
	tests    memo.Map[string, []*fact.Case]
	users    memo.Map[fact.Site, []*fact.Case]
}

// NewReaders reads nothing until it is asked.
func NewReaders(tree *source.Tree) *Readers { return &Readers{tree: tree} }

// Of lists the tests that name, embed or glob a file, or that it is named after. isNamed is false if they only read all in some place.
func (r *Readers) Of(file string) (tests []*fact.Case, isNamed bool) {
	folder := testFolderOf(file)
	// The tests that own a file lie in the folder above its own. Others must spell out the way to it.
	home := path.Dir(cmp.Or(folder, path.Dir(file)))
	if tests, isNamed = r.search(file, home, home); len(tests) == 0 {
		tests = r.ofCompanions(file, home)
	}
	if len(tests) == 0 && folder != "" && home != "." {
		return r.search(file, ".", home)
	}
	if len(tests) > 0 && folder == "" && r.isShipped(file, home) {
		return nil, false
	}
	return tests, isNamed
}

// ofCompanions lists the tests that get at a file by changing the extension of another, as from a.in to a.out, or of their own.
func (r *Readers) ofCompanions(file, home string) (tests []*fact.Case) {
	for _, other := range r.tree.Siblings(path.Dir(file)) {
		switch {
		case other == file || stemOf(other) != stemOf(file) || path.Ext(file) == "":
		case r.tree.IsSupport(other) && source.Readable(other):
			tests = append(tests, r.testsIn(other)...)
		default:
			found, _ := r.search(other, home, home)
			tests = append(tests, found...)
		}
	}
	return slices.DeleteFunc(tests, func(test *fact.Case) bool {
		return !r.quotes(test.File.Path, path.Ext(file)+`"`) && !r.quotes(test.File.Path, path.Ext(file)+"'")
	})
}

// isShipped reports whether the code under test names a file too, which makes it a part of that.
func (r *Readers) isShipped(file, within string) bool {
	return slices.ContainsFunc(r.codeUnder(within), func(name string) bool {
		return !r.tree.IsSupport(name) && (r.quotes(name, path.Base(file)) || r.quotes(name, "*"+path.Ext(file)) || r.quotes(name, stemOf(file)+"."))
	})
}

// codeUnder lists the source files below a folder, nearest first.
func (r *Readers) codeUnder(root string) []string {
	return r.code.Get(root, func() []string {
		names, _ := r.tree.FilesUnder(root, mostFolders)
		return slices.DeleteFunc(names, func(name string) bool { return !source.Readable(name) })
	})
}

// quotes reports whether a file has a word after a dot, or at the start of a string or of a part of a path. It spares most files their parsing.
func (r *Readers) quotes(name, word string) bool {
	text, _ := r.tree.Text(name)
	return r.quoted.Get([2]string{name, word}, func() bool { return isQuotedIn(text, word) })
}

func isQuotedIn(text, word string) (found bool) {
	for rest := text; !found && word != ""; {
		before, after, has := strings.Cut(rest, word)
		if !has {
			break
		}
		line := before[strings.LastIndexByte(before, '\n')+1:]
		if strings.HasSuffix(line, `["`) && strings.HasPrefix(after, `"]`) || strings.HasSuffix(line, "['") && strings.HasPrefix(after, "']") {
			line = "" // It is a key.
		}
		found, rest = word[0] == '.' || line != "" && strings.ContainsAny(line[len(line)-1:], "\"'`/\\") || strings.HasPrefix(line, "//go:embed"), after
	}
	return found
}

// keywords lists what a test may say to get at a file: its name first, and then its folders, the nearest first.
func keywords(file string) []string {
	words := []string{stemOf(file)}
	top := path.Dir(cmp.Or(testFolderOf(file), file))
	for dir := path.Dir(file); dir != top; dir = path.Dir(dir) {
		if !wordlist.Has(testFolders, path.Base(dir)) {
			words = append(words, path.Base(dir))
		}
	}
	return words
}

func (r *Readers) search(file, within, home string) (tests []*fact.Case, isNamed bool) {
	candidates := lists.Without(r.codeUnder(within), func(name string) bool { return path.Ext(name) != ".rs" && !r.tree.IsSupport(name) })
	words := keywords(file)
	var relevant []string
	for _, word := range append(words, "*"+path.Ext(file), ".TestData(") {
		for _, name := range candidates {
			// What was parsed for another file is cheaper to look through than its text.
			if len(relevant) < mostParsed && !slices.Contains(relevant, name) && (r.mentions[name] != nil || r.quotes(name, word)) {
				relevant = append(relevant, name)
			}
		}
	}
	found := sites{file: file, words: words}
	for _, name := range relevant {
		if parsed, _ := r.tree.Read(name); parsed != nil {
			found.add(r, parsed, within == home)
		}
	}
	named := r.namedAfter(file, candidates)
	if found.isPicked {
		found.named = append(found.named, found.partial...)
	}
	for _, site := range found.named {
		named = append(named, r.usersOf(site, candidates)...)
	}
	if len(named) == 0 && !found.picksOthers {
		found.listed = append(found.listed, found.open...)
	}
	for _, site := range found.listed {
		tests = append(tests, r.usersOf(site, candidates)...)
	}
	seen := map[*fact.Case]bool{}
	return slices.DeleteFunc(append(named, tests...), func(test *fact.Case) (isRepeat bool) {
		isRepeat, seen[test] = seen[test], true
		return isRepeat
	}), len(named) > 0
}

// namedAfter finds the Go tests whose name is a part of a file's path, as in testdata/TestParse/empty.golden.
func (r *Readers) namedAfter(file string, candidates []string) (tests []*fact.Case) {
	for part := range strings.SplitSeq(file, "/") {
		if !strings.HasPrefix(part, "Test") && !strings.HasPrefix(part, "Fuzz") {
			continue
		}
		start := part[:strings.IndexAny(part+".", "._-")]
		for _, name := range candidates {
			if language.Of(name) != language.Go || !source.IsUnder(path.Dir(name), file) || r.ownsOtherData(name, file) {
				continue
			}
			if text, _ := r.tree.Text(name); strings.Contains(text, "func "+start) {
				tests = append(tests, lists.Without(r.testsIn(name), func(test *fact.Case) bool {
					rest, has := strings.CutPrefix(part, test.Name)
					return !has || rest != "" && !strings.ContainsAny(rest[:1], "._-")
				})...)
			}
		}
	}
	return tests
}

// ownsOtherData reports whether a test has a folder of data beside it that is named as the file's is, and is another.
func (r *Readers) ownsOtherData(test, file string) bool {
	folder := outermost(file, dataFolders)
	own := path.Join(path.Dir(test), path.Base(folder))
	return folder != "" && own != folder && len(r.tree.Entries(own)) > 0
}

// sites are the places in the tests that may lead to one file.
type sites struct {
	file  string
	words []string
	// named spell out its name, and listed read a folder or pattern that it is in.
	named, listed []fact.Site
	// open are paths into its folder that are completed at run time, and partial the strings that may complete them.
	open, partial []fact.Site
	// isPicked is set if any path that is completed at run time fits it, and picksOthers if a string completes one to another file.
	isPicked, picksOthers bool
}

func (s *sites) add(r *Readers, test *syntax.File, isAtHome bool) {
	all := r.mentions.Get(test.Path, func() *mentions { return mentionsIn(test) })
	candidates := slices.Concat(all.patterns, all.plain[path.Base(s.file)])
	for _, word := range s.words {
		candidates = append(candidates, all.plain[word]...)
	}
	// A call may take the name and the extension apart.
	s.isPicked = s.isPicked || all.plain[strings.TrimPrefix(path.Ext(s.file), ".")] != nil
	for _, m := range candidates {
		site := fact.Site{File: test, Node: m.node}
		glob, isAnchored := r.globOf(m.text, test.Path)
		if !isAnchored && (r.ownsOtherData(test.Path, s.file) || !isAtHome && !strings.Contains(strings.TrimPrefix(glob, "**/"), "/")) {
			continue
		}
		last := path.Base(m.text)
		isOpen := strings.Contains(strings.TrimLeft(m.text, hole+"/"), hole) || strings.Contains(last, hole)
		namesFolder := slices.ContainsFunc(s.words[1:], func(word string) bool { return strings.Contains("/"+m.text+"/", "/"+word+"/") })
		// A script may require a JSON file without its extension.
		isFile := doublestar.MatchUnvalidated(glob, s.file) || m.isPath && !isOpen && doublestar.MatchUnvalidated(glob+".json", s.file)
		isBeside := path.Dir(test.Path) == path.Dir(s.file) || strings.Contains(m.text, "**") && source.IsUnder(path.Dir(test.Path), s.file)
		isFolder := !isFile && namesFolder && (m.isPath || wordlist.Has(dataFolders, last)) && doublestar.MatchUnvalidated(glob+"/**/*", s.file)
		switch {
		case isOpen && (isFile || isFolder):
			if s.isPicked = true; namesFolder {
				s.open, s.picksOthers = append(s.open, site), s.picksOthers || r.namesAnother(all, s.file)
			}
		case isFile && !strings.Contains(last, "*"):
			s.named = append(s.named, site)
		case isFolder, isFile && (namesFolder || last != "*" && isBeside):
			s.listed = append(s.listed, site)
		case slices.Contains(s.words, last) && !strings.Contains(m.text, hole) && !wordlist.Has(dataFolders+" data", last):
			s.partial = append(s.partial, site)
		}
	}
}

// namesAnother reports whether a test names a neighbour of a file, and so picks its files one by one.
func (r *Readers) namesAnother(all *mentions, file string) bool {
	return slices.ContainsFunc(r.tree.Siblings(path.Dir(file)), func(other string) bool {
		return stemOf(other) != stemOf(file) && len(all.plain[path.Base(other)])+len(all.plain[stemOf(other)]) > 0
	})
}

// globOf makes a glob from the root of what a test mentions. It is anchored if the path starts with something that is
// there, as seen from the test's folder. Otherwise it may start anywhere.
func (r *Readers) globOf(text, test string) (glob string, isAnchored bool) {
	text = strings.NewReplacer("[", `\[`, "{", `\{`).Replace(text)
	for strings.HasPrefix(text, hole+"/") {
		text = text[len(hole+"/"):]
	}
	text = strings.ReplaceAll(strings.TrimPrefix(strings.TrimPrefix(text, "/"), "./"), hole, "*")
	inside := strings.TrimLeft(text, "./")
	first, _, _ := strings.Cut(inside, "/")
	if start := path.Join(path.Dir(test), strings.TrimSuffix(text, inside), first); !strings.Contains(first, "*") && r.tree.Exists(start) {
		return path.Join(path.Dir(test), text), true
	}
	return "**/" + inside, false
}
