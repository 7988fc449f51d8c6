package mutate

import (
	"context"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/run/parallel"
	"github.com/guardian/guardian/internal/secret"
	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/cache"
	"github.com/guardian/guardian/mutate/internal/suite"
	"github.com/guardian/guardian/report"
)

// verdictCache keeps what one version of a package's tests made of each mutant. A verdict rests on the
// functions that its runs called, the rest of the linked code, the tests that ran and what they read.
// Its methods do nothing on nil.
type verdictCache struct {
	tests  *tests
	memory *memory
	ledger *cache.Ledger[keptVerdict]
	// linked lists the files that the binary is built from, but for its tests.
	linked []string

	outlines parallel.Memo[string, map[cache.Fact]cache.Digest]
	digests  parallel.Memo[cache.Fact, cache.Digest]
	// These are the facts that all verdicts share, that all survivors do, and that own builds add.
	code, baseline, allFunctions parallel.Once[cache.Group]
}

type keptVerdict struct {
	Status   report.Status
	KilledBy string `json:",omitempty"`
	// CoveredBy sums up the tests that ran a survivor. With others, it may be none.
	CoveredBy string `json:",omitempty"`
}

func (t *tests) openCache(ctx context.Context) error {
	p := t.pkg
	if p.memory == nil || t.isAtBase() {
		return nil
	}
	linked, err := p.lang.Linked(ctx, p.dir, t.edits)
	if err != nil {
		return backend.UnlessBuildError(err) // The build will say what is wrong.
	}
	c := &verdictCache{tests: t, memory: p.memory, linked: p.memory.sourcesOf(linked)}
	c.ledger = cache.OpenLedger[keptVerdict](p.memory.store, p.memory.key(p.settings, p.listed.Title, p.dir, fmt.Sprint(t == p.old)), c.observe)
	t.verdicts = c
	return nil
}

// sourcesOf also has a replay depend on the files, and on the folders that new ones would be taken from.
func (m *memory) sourcesOf(linked backend.Linked) (files []string) {
	for _, name := range linked.Files {
		files = append(files, m.place(name))
	}
	for _, name := range slices.Concat(linked.Files, linked.Folders) {
		m.note(cache.Fact{Kind: cache.Content, Name: m.place(name)})
	}
	return slices.Compact(slices.Sorted(slices.Values(files)))
}

func (c *verdictCache) observe(fact cache.Fact) cache.Digest {
	digest, _ := c.digests.Get(fact, func() (cache.Digest, error) { return c.look(fact), nil })
	return digest
}

func (c *verdictCache) look(fact cache.Fact) cache.Digest {
	t := c.tests
	switch fact.Kind {
	case cache.Outline, cache.Function:
		file, _, _ := strings.Cut(fact.Name, "\n")
		return c.outline(file)[fact]
	case cache.Test:
		return cache.Sum(t.index.Digest(fact.Name))
	case cache.AllTests:
		var all []string
		for _, test := range t.index.Tests() {
			all = append(all, fmt.Sprint(test, c.observe(cache.Fact{Kind: cache.Test, Name: test})))
		}
		return cache.Sum(all...)
	case cache.Linked:
		return cache.Sum(c.linked...)
	}
	return c.memory.observeWith(t.edits, fact)
}

// outline gives the digests of the parts of a file.
func (c *verdictCache) outline(file string) map[cache.Fact]cache.Digest {
	parts, _ := c.outlines.Get(file, func() (map[cache.Fact]cache.Digest, error) {
		p := c.tests.pkg
		source, _ := backend.Read(p.checkout, c.tests.edits, file) // One that is gone has no parts.
		outline, ok := p.lang.Outline(backend.File{Path: file, Source: source})
		if !ok {
			outline.Rest = source
		}
		parts := map[cache.Fact]cache.Digest{{Kind: cache.Outline, Name: file}: cache.Sum(outline.Rest)}
		for fact, function := range functionFacts(file, outline) {
			parts[fact] = cache.Sum(source[function.Body:function.End])
		}
		return parts, nil
	})
	return parts
}

// functionFacts gives each function of a file, in order, with the fact that stands for its body.
func functionFacts(file string, outline backend.Outline) iter.Seq2[cache.Fact, backend.Declaration] {
	return func(yield func(cache.Fact, backend.Declaration) bool) {
		namesakes := map[string]int{}
		for _, d := range outline.Declarations {
			if namesakes[d.Name]++; d.Body > 0 && !yield(cache.Fact{Kind: cache.Function, Name: fmt.Sprint(file, "\n", d.Name, " ", namesakes[d.Name])}, d) {
				return
			}
		}
	}
}

// markedFacts lists the functions that tell when they are called in this binary.
func (c *verdictCache) markedFacts() (facts []cache.Fact) {
	for _, function := range c.tests.pkg.board.marked {
		if c.tests.wiring.files[function.file] != nil {
			facts = append(facts, function.Fact)
		}
	}
	return facts
}

// codeFacts is all of the linked code that no mark speaks for.
func (c *verdictCache) codeFacts() []cache.Fact {
	facts := map[cache.Fact]bool{{Kind: cache.Linked}: true}
	for _, file := range c.linked {
		if c.tests.wiring.files[file] == nil {
			facts[cache.Fact{Kind: cache.Content, Name: file}] = true
			continue
		}
		for fact := range c.outline(file) {
			facts[fact] = true
		}
	}
	for _, fact := range c.markedFacts() {
		delete(facts, fact)
	}
	return slices.Collect(maps.Keys(facts))
}

func (c *verdictCache) name(tr *trial) string {
	digest := cache.Sum(tr.Original, tr.Replacement, strings.Join(c.tests.suite.Only, "\n"))
	return fmt.Sprintf("%s%.4x", tr.ID, digest[:])
}

func coverage(verdict suite.Verdict) string {
	digest := cache.Sum(verdict.CoveredBy...)
	return fmt.Sprintf("%.6x", digest[:])
}

// recall returns the verdict of an earlier run, if all that it rests on is as it was.
func (c *verdictCache) recall(tr *trial) (suite.Verdict, bool) {
	if c == nil || !c.tests.canJudge() || tr.code != nil {
		return suite.Verdict{}, false
	}
	kept, current := c.ledger.Get(c.name(tr))
	verdict := suite.Verdict{Status: kept.Status, KilledBy: kept.KilledBy}
	if current && kept.Status.Survived() {
		verdict = c.tests.suite.Survivor(c.tests.describe(tr))
		current = coverage(verdict) == kept.CoveredBy
	} else if current {
		current = c.tests.suite.Trusts(kept.KilledBy)
	}
	if !current {
		return suite.Verdict{}, false
	}
	tr.reused = true
	return verdict, true
}

// last returns the verdict of an earlier run as a guess, whether or not it still holds.
func (c *verdictCache) last(tr *trial) (kept keptVerdict) {
	if c != nil && tr.code == nil {
		kept, _ = c.ledger.Get(c.name(tr))
	}
	return kept
}

func (c *verdictCache) basisFacts(basis suite.Basis) []cache.Fact {
	facts := c.memory.inputFacts(basis, c.tests.pkg.settings)
	for mark := range basis.Marks {
		facts = append(facts, c.tests.pkg.board.marked[mark].Fact)
	}
	return facts
}

// remember passes over guesses, verdicts that took no run, and a killer that is named after a secret.
func (c *verdictCache) remember(tr *trial, verdict suite.Verdict) {
	if c == nil || tr.code != nil || verdict.IsGuess || verdict.Basis.Tests == nil || secret.Mask(verdict.KilledBy) != verdict.KilledBy {
		return
	}
	shared := func(group *parallel.Once[cache.Group], facts func() []cache.Fact) cache.Group {
		found, _ := group.Get(func() (cache.Group, error) { return c.ledger.Group(facts()), nil })
		return found
	}
	t, facts := c.tests, c.basisFacts(verdict.Basis)
	kept, groups := keptVerdict{Status: verdict.Status, KilledBy: verdict.KilledBy}, []cache.Group{shared(&c.code, c.codeFacts)}
	if verdict.Status.Survived() {
		// Any test might catch it, given other code to call.
		kept.CoveredBy, groups = coverage(verdict), append(groups, shared(&c.baseline, func() []cache.Fact {
			return append(c.basisFacts(t.suite.Basis()), cache.Fact{Kind: cache.AllTests})
		}))
	} else {
		// With no name, it is what all tests use.
		for _, test := range append(slices.Collect(maps.Keys(verdict.Basis.Tests)), "") {
			facts = append(facts, cache.Fact{Kind: cache.Test, Name: test})
		}
	}
	if tr.binaries[t] != nil {
		groups = append(groups, shared(&c.allFunctions, c.markedFacts))
	}
	c.ledger.Put(c.name(tr), kept, append(groups, c.ledger.Group(facts))...)
}

// save keeps no survivor of a suite with a test that was left out by chance.
func (c *verdictCache) save() {
	if c == nil || !c.tests.canJudge() {
		return
	}
	flaky := c.tests.suite.Flaky()
	c.ledger.Save(func(kept keptVerdict) bool {
		return len(flaky) == 0 || kept.Status.Caught() && !suite.Within(kept.KilledBy, flaky...)
	})
}
