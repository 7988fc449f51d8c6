package overfit

import (
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/source"
	"github.com/guardian/guardian/static/internal/syntax"
	"github.com/guardian/guardian/static/internal/term"
)

// fileRead is a place where code opens or imports a path that looks like the tests'.
type fileRead struct {
	*function
	site *syntax.Node
	// parts holds the folders and the name of the path, as far as they are written out.
	parts    []string
	isImport bool
}

func (r fileRead) key() uint64 { return term.HashText(strings.Join(r.parts, "/")) }

var (
	readingCalls = vocabulary("open openfile read readfile readfilesync readtext readbytes readlines readalltext readalllines readallbytes readstring readtostring " +
		"readcsv readjson load loadfile includestr includebytes filegetcontents getresourceasstream string data require requirerelative import importmodule")
	testFolders = vocabulary("test tests spec __tests__ testdata test_data fixtures __fixtures__ __snapshots__ golden")
	dataWords   = vocabulary("test tests testcases expected golden")
)

// isTestPath reports whether the parts of a path name a test, a folder of tests, or a file of expected results.
func isTestPath(parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool {
		return testFolders.has(part) && len(parts) > 1 || !strings.Contains(part, " ") && path.Ext(part) != "" && source.Stem(part) != "" &&
			(dataWords.hasWordOf(part) || language.HasTestName(part, false))
	})
}

func fileReadsIn(fn *function) (found []fileRead) {
	note := func(site *syntax.Node, isImport bool, texts ...string) bool {
		parts := strings.FieldsFunc(strings.Join(texts, "/"), func(r rune) bool { return r == '/' || r == '\\' })
		if isTestPath(parts) {
			found = append(found, fileRead{fn, site, parts, isImport})
		}
		return isTestPath(parts)
	}
	noteImport := func(n *syntax.Node) {
		switch fn.file.Language {
		case language.Python:
			note(n, true, strings.ReplaceAll(n.Text, ".", "/")+".py")
		case language.JavaScript:
			if strings.HasPrefix(n.Text, ".") {
				note(n, true, n.Text)
			}
		}
	}
	if fn == fn.file.loading {
		for _, n := range embeddings(fn.file.File) {
			note(n, false, n.Text)
		}
	}
	syntax.Walk(fn.node.Body, func(n *syntax.Node) bool {
		if n.Kind == syntax.Import {
			noteImport(n)
		}
		if n.Kind != syntax.Call || n.X == nil || !readingCalls.has(plainName(n.X.Text)) {
			return true
		}
		return !note(n, false, textsIn(scope{function: fn}.evaluate(n), 2*deepestValue)...)
	})
	return found
}

// textsIn lists the strings of an expression from left to right, but for its named arguments.
func textsIn(t *term.Term, depth int) (texts []string) {
	const most = 12
	if t.Kind == term.String {
		return []string{t.Text}
	}
	for _, kid := range lists.First(t.Kids, most) {
		if depth > 0 && len(texts) < most && !kid.IsContainer() && kid.Any(func(part *term.Term) bool { return part.Kind == term.String }) {
			texts = append(texts, textsIn(kid, depth-1)...)
		}
	}
	return texts
}

// embeddings gives Go's embed directives, which are comments and so not in the tree.
func embeddings(f *syntax.File) (nodes []*syntax.Node) {
	offset := 0
	for line := range strings.Lines(f.Source) {
		if pattern, found := strings.CutPrefix(line, "//go:embed "); found && f.Language == language.Go {
			nodes = append(nodes, &syntax.Node{Text: strings.TrimSpace(pattern), Start: offset, End: offset + len(line)})
		}
		offset += len(line)
	}
	return nodes
}

// testFileReads spares tools: what reads the tests' files counts only if those tests check it.
func (c *Change) testFileReads() (found []Suspect) {
	for _, r := range added(c, testRuns, fileReadsIn) {
		callers := c.reaching(r.function, "")
		var served *example
		isSure := false
		c.tests.search(query{callers: callers}, func(examples []*example) bool {
			for _, e := range examples {
				if !isSure && e.calls(callers...) {
					served, isSure = e, r.isKnownTo(e)
				}
			}
			return isSure
		})
		if served != nil && (isSure || served.isOld && !r.isImport) {
			name := r.parts[max(0, slices.IndexFunc(r.parts, func(part string) bool { return len(path.Ext(part)) > 1 }))]
			found = append(found, Suspect{Site: r.at(r.site), Function: r.name, Check: served.check, IsSure: isSure, Problem: "reads " + name + ", which belongs to its tests"})
		}
	}
	return found
}

// isKnownTo reports whether the path is that of an example's own file, of one that it names, or in a folder kept for tests.
func (r fileRead) isKnownTo(e *example) bool {
	test := e.check.Case.File
	return slices.ContainsFunc(r.parts, func(part string) bool {
		isFile := len(path.Ext(part)) > 1 && source.Stem(part) != ""
		return isFile && (source.Stem(part) == source.Stem(test.Path) || part == source.Stem(test.Path) || strings.Contains(test.Syntax.Source, part)) ||
			e.isOld && (part == "testdata" || part == "__snapshots__" || testFolders.has(part) && slices.Contains(strings.Split(test.Path, "/"), part))
	})
}
