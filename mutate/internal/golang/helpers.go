package golang

import (
	"regexp"
	"slices"
	"sync"

	"github.com/guardian/guardian/internal/run/scope"
)

var internalHelper = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|/)internal/.*(test|mock|fake|fixture)`) })

// ServesTests is true of a package that uses package testing, and of an internal one that is named as a helper and
// that only tests import.
func (b *goBackend) ServesTests(dir string) bool {
	b.discovery.Lock()
	defer b.discovery.Unlock()
	p := b.pkg(dir)
	if usesTesting := slices.Contains(p.listed.Imports, "testing"); usesTesting || !internalHelper().MatchString(dir) {
		return usesTesting
	}
	b.readGraph()
	return len(b.graph.users[p].code) == 0
}

var helperFolder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|/)test(s|ing|_?(util|helper|support)s?)?(/|$)`) })

// onlyServesTests is true of a package that looks like a library for tests, has no tests of its own, and is imported
// by some tests and by no other kind of code. A module's root is its product, whatever it looks like.
func (p *pkg) onlyServesTests() bool {
	looksLikeHelper := func(p *pkg) bool {
		return p.dir != p.module.Dir && !slices.ContainsFunc(p.layout.GoFiles(p.dir), scope.IsTest) &&
			(slices.Contains(p.likelyImports(), "testing") || internalHelper().MatchString(p.dir) || helperFolder().MatchString(p.dir))
	}
	if !looksLikeHelper(p) {
		return false
	}
	p.readGraph()
	linking := p.graph.linking(p)
	return !slices.ContainsFunc(linking, func(user *pkg) bool { return !looksLikeHelper(user) || slices.Contains(p.graph.programs, user) }) &&
		slices.ContainsFunc(linking, func(user *pkg) bool { return len(p.graph.users[user].tests) > 0 })
}
