package testindex

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/mutate/internal/script/runner"
	"github.com/guardian/guardian/report"
)

// pattern is the parts of a title that are known, between which anything may stand.
type pattern []string

var anything = pattern{"", ""}

func (p pattern) then(more pattern) pattern {
	if p == nil {
		return more
	}
	return slices.Concat(p[:len(p)-1], pattern{p[len(p)-1] + more[0]}, more[1:])
}

func (p pattern) matches(title string) bool {
	rest, ok := strings.CutPrefix(title, p[0])
	if len(p) == 1 {
		return ok && rest == ""
	}
	for _, part := range p[1 : len(p)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, p[len(p)-1])
}

// matchesWords is matches without regard to white space, which the static check tidies.
func (p pattern) matchesWords(title string) bool {
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	var squeezed pattern
	for _, part := range p {
		squeezed = append(squeezed, squeeze(part))
	}
	return p != nil && squeezed.matches(squeeze(title))
}

var repetition = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(` ?#\d+$`) })

// written is a title without pytest's parameters, or the number that tells namesakes apart.
func written(name, title string) string {
	if isPython(name) {
		title, _, _ = strings.Cut(title, "[")
	}
	return repetition().ReplaceAllString(title, "")
}

// owners picks the tests of a file that a name may stand for. One that spells its title out rules out those that
// only might have it, unless the title is repeated.
func (x *Index) owners(unit string) []*test {
	name, title := runner.Split(unit)
	var exact, possible []*test
	plain := written(name, title)
	for _, t := range x.testsOf(name) {
		switch {
		case title == "", !t.title.matches(title) && !t.title.matches(plain):
		case len(t.title) == 1:
			exact = append(exact, t)
		default:
			possible = append(possible, t)
		}
	}
	if exact != nil && (plain == title || isPython(name)) {
		return exact
	}
	return append(exact, possible...)
}

// among picks, from the names of what ran, those that some tests may stand for.
func (x *Index) among(tests []*test, ran []string) []string {
	return slices.DeleteFunc(slices.Clone(ran), func(unit string) bool {
		return !slices.ContainsFunc(x.owners(unit), func(t *test) bool { return slices.Contains(tests, t) })
	})
}

// partsOf is among for changed tests, of which it also names those that did not run.
func (x *Index) partsOf(name string, changed []*test, ran []string) []string {
	if len(ran) == 0 {
		return []string{runner.FileTest(name)}
	}
	found, seen := x.among(changed, ran), map[*test]bool{}
	for _, unit := range found {
		for _, t := range x.owners(unit) {
			seen[t] = true
		}
	}
	for _, t := range changed {
		if seen[t] || t.isOptional {
			continue
		}
		// Its title may be other than it looks.
		strays := slices.DeleteFunc(slices.Clone(ran), func(unit string) bool {
			return slices.ContainsFunc(x.owners(unit), func(t *test) bool { return !t.isRest })
		})
		if found = append(found, strays...); len(strays) == 0 {
			found = append(found, runner.Test(name, strings.Join(t.title, "…")))
		}
	}
	slices.Sort(found)
	return slices.Compact(found)
}

// PartsOf goes by the static check's name for a test: its own, after that of the class or group around it.
func (x *Index) PartsOf(doubted report.Test, ran []string) []string {
	return slices.DeleteFunc(slices.Clone(ran), func(unit string) bool {
		name, title := runner.Split(unit)
		if name != doubted.File || title == "" {
			return true
		}
		separator, joint := separatorOf(name), map[bool]string{true: ".", false: " "}[isPython(name)]
		parts := strings.Split(written(name, title), separator)
		return strings.Join(parts[max(len(parts)-2, 0):], joint) != doubted.Name && !slices.ContainsFunc(x.owners(unit), func(t *test) bool {
			// Nothing tells apart the tests that one loop makes.
			mayBeIt := t.label == "" && !t.isRest || t.sketch.matchesWords(doubted.Name)
			return t.label == doubted.Name || mayBeIt && !x.spellsOut(name, doubted.Name)
		})
	})
}

func (x *Index) spellsOut(name, label string) bool {
	return slices.ContainsFunc(x.testsOf(name), func(t *test) bool { return t.label == label })
}

func separatorOf(name string) string {
	if isPython(name) {
		return "::"
	}
	return " > "
}

// Title is a name as the runner prints it.
func (x *Index) Title(unit string) string {
	name, title := runner.Split(unit)
	if title == "" {
		return name
	}
	return name + separatorOf(name) + title
}

// Locate finds a test as nearly as it can.
func (x *Index) Locate(unit string) (file string, line int) {
	if _, has := x.sources[fileOf(unit)]; !has {
		return "", 0
	}
	if owners := x.owners(unit); len(owners) > 0 {
		return fileOf(unit), owners[0].line
	}
	return fileOf(unit), 1
}
