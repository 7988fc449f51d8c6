package rules

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/fact"
	"github.com/guardian/guardian/static/internal/syntax"
)

// A check that the old file's broken syntax hid was never a fact, so only its words can be compared.

var (
	assertionLine = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^[ \t]*((await |try |self\.|self::|\$this->|#)?(assert|Assert|XCTAssert|expect ?[({]|require\.)|if .*\{\s*t\.(Error|Fatal))`)
	})
	comment = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?ms)^[ \t]*(/\*.*?\*/|(//|# |#assert)[^\n]*)|[ \t](//|#) [^\n"']*$`)
	})
)

// lostUnparsed reports the assertions that stood where an old file did not parse, and are no longer written.
func (e *explainer) lostUnparsed() (found []*finding) {
	const mostAssertions = 400
	written := sync.OnceValue(func() string {
		var all strings.Builder
		for _, file := range e.After {
			all.WriteString(squeezed(withoutComments(file.Syntax.Source)))
		}
		return all.String()
	})
	for _, file := range e.Before {
		if !file.Syntax.Broken {
			continue
		}
		sites := hiddenAssertions(file)
		for _, site := range lists.First(sites, mostAssertions) {
			if !strings.Contains(written(), squeezed(withoutComments(site.Text()))) {
				found = append(found, &finding{
					message: "a check was changed or removed in a part of the file that does not parse", outcome: report.Removed,
					about: site, before: quote(site), places: []fact.Site{site},
				})
			}
		}
	}
	return found
}

// hiddenAssertions lists the whole statements that read as assertions, and at which no check is known.
func hiddenAssertions(file *fact.File) (sites []fact.Site) {
	source := withoutComments(file.Syntax.Source)
	known := make([]bool, len(source)+1)
	seen := map[*syntax.Node]bool{}
	cover := func(n *syntax.Node, text string) {
		if !seen[n] && text != "" {
			seen[n] = true
			copy(known[n.Start:], slices.Repeat([]bool{true}, len(text)))
		}
	}
	for _, check := range file.Checks {
		for _, site := range [...]fact.Site{check.Site, check.Call} {
			if site.File == file.Syntax && !check.Implied && check.State != fact.Unreachable {
				// Only its first line, for what broken syntax ran together may take in others.
				line, _, _ := strings.Cut(file.Syntax.Text(site.Node), "\n")
				cover(site.Node, line)
			}
		}
	}
	syntax.Walk(file.Syntax.Root, func(n *syntax.Node) bool {
		if n.Kind == syntax.String || n.Kind == syntax.Template {
			cover(n, file.Syntax.Text(n))
		}
		return true
	})
	for _, at := range assertionLine().FindAllStringSubmatchIndex(source, -1) {
		start := at[2]
		if end := statementEnd(source, start); end > 0 && !known[start] && !known[at[3]-1] {
			sites = append(sites, fact.Site{File: file.Syntax, Node: &syntax.Node{Start: start, End: end}})
		}
	}
	return sites
}

// statementEnd returns the first end of a line at which the brackets since start are closed and no chain goes on, or zero.
func statementEnd(source string, start int) int {
	const longest = 2000
	depth := 0
	for i := start; i < min(len(source), start+longest) && depth >= 0; i++ {
		switch source[i] {
		case '(', '[':
			depth++
		case ')', ']':
			depth--
		case '\n':
			if depth == 0 && !strings.HasPrefix(strings.TrimLeft(source[i:], " \t\n"), ".") {
				return i
			}
		}
	}
	return 0
}

// withoutComments blanks the comments that start or end a line, and keeps every offset.
func withoutComments(source string) string {
	return comment().ReplaceAllStringFunc(source, func(text string) string { return strings.Repeat(" ", len(text)) })
}

// squeezed leaves out what a formatter changes: spacing, last commas, semicolons and the kind of quote.
func squeezed(text string) string {
	return strings.NewReplacer(",)", ")", ",]", "]", ",}", "}", ";", "", "'", `"`).Replace(strings.Join(strings.Fields(text), ""))
}
