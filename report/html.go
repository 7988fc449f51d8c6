package report

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/words"
)

var (
	//go:embed html/page.tmpl
	pageTemplate string
	//go:embed html/page.css
	pageStyle string
)

// unfoldedFindings is how many findings of a section show before the fold. One gutted test can
// lose hundreds of kills, and the test itself is in the next section.
const unfoldedFindings = 5

// htmlPage is what the template shows. The page has no script, so it works where a CI server forbids them.
type htmlPage struct {
	Report
	Outcome         outcome
	Title, Coverage string
	Notes, Steps    []string
	Stages          []stageTile
	Sections        []findingSection
	History         *history
	Filters         []statusCount
	Files           []sourceFile
}

type stageTile struct {
	Name, Figure, Detail string
	Ran                  bool
	// Bar divides the mutants on changed lines by status.
	Bar []statusCount
}

type statusCount struct {
	Status Status
	Count  int
}

type findingSection struct {
	ID, Title, Lead string
	Shown, Folded   []findingCard
}

type findingCard struct {
	Finding
	Place string
	// Anchor is the id of the line in the source listing, if it is there.
	Anchor string
	Diff   *codeDiff
}

// writeHTML shows the newest report in full, and the scores of all.
func writeHTML(w io.Writer, reports []Report) error {
	page, err := template.New("page").Funcs(template.FuncMap{
		"phrases": func(text string) []phrase { return phrases(withLF(text)) },
		"score":   scoreText,
		"percent": percent,
		"commit":  shortCommit,
		"count":   words.Count,
		"when":    func(t time.Time) string { return t.UTC().Format("2 Jan 2006 15:04 UTC") },
		"took":    func(ms int64) time.Duration { return roundedDuration(time.Duration(ms) * time.Millisecond) },
		"bar":     Tally.byStatus,
	}).Parse(pageTemplate)
	if err != nil {
		return err
	}
	var head, body strings.Builder
	content := newHTMLPage(reports)
	if err := page.ExecuteTemplate(&head, "head", content); err != nil {
		return err
	}
	if err := page.ExecuteTemplate(&body, "body", content); err != nil {
		return err
	}
	_, err = io.WriteString(w, inertMarkup(head.String())+"<style>\n"+pageStyle+"</style>\n"+inertMarkup(body.String()))
	return err
}

func roundedDuration(d time.Duration) time.Duration {
	if d < time.Second {
		return d
	}
	return d.Round(100 * time.Millisecond)
}

func newHTMLPage(reports []Report) htmlPage {
	r, others := featured(reports)
	listing := newListing(r)
	page := htmlPage{
		Report: r, Outcome: r.outcome(), Title: r.title(), Coverage: r.scope(),
		Notes: r.notes(), Steps: r.nextSteps(), Stages: r.stageTiles(), Sections: r.findingSections(listing.anchors),
		History: newHistory(reports), Filters: listing.tally.byStatus(), Files: listing.files,
	}
	for _, other := range others {
		page.Notes = append(page.Notes, fmt.Sprintf("Another run of this commit, `guardian %s`: %s.", other.Command, other.summary()))
	}
	return page
}

// featured picks, of the runs of the newest commit, the one that sets the exit status. It returns the rest too.
func featured(reports []Report) (Report, []Report) {
	newest := reports[len(reports)-1].Commit
	runs := slices.DeleteFunc(slices.Clone(reports), func(r Report) bool { return r.Commit != newest })
	gravity := func(r Report) int { return slices.Index([]outcome{failed, unjudged}, r.outcome()) }
	slices.SortStableFunc(runs, func(a, b Report) int { return gravity(a) - gravity(b) })
	return runs[len(runs)-1], runs[:len(runs)-1]
}

// byStatus lists the statuses that occur, the ones to act on first.
func (t Tally) byStatus() []statusCount {
	return slices.DeleteFunc([]statusCount{
		{Lived, t.Lived}, {Uncovered, t.Uncovered}, {Killed, t.Killed}, {Timeout, t.Timeout},
		{NotRun, t.NotRun}, {Ignored, t.Ignored}, {Invalid, t.Invalid},
	}, func(s statusCount) bool { return s.Count == 0 })
}

func (r Report) stageTiles() []stageTile {
	var tiles []stageTile
	add := func(check Check, tile stageTile) {
		if tile.Ran = slices.Contains(r.Ran, check); tile.Ran {
			tiles = append(tiles, tile)
		} else if r.Command == "harden" {
			tiles = append(tiles, stageTile{Name: tile.Name, Figure: "not run"})
		}
	}
	add(CheckStatic, stageTile{Name: "Static check", Figure: r.findingsOf(CheckStatic), Detail: words.Count(r.Scope.TestFiles, "test file") + " compared"})
	add(CheckMutation, r.mutationTile())
	add(CheckFuzz, stageTile{Name: "Fuzzing", Figure: r.findingsOf(CheckFuzz), Detail: r.fuzzOutcome()})
	return tiles
}

func (r Report) findingsOf(stage Check) string {
	var totals Totals
	totals.countFindings(slices.DeleteFunc(slices.Clone(r.Findings), func(f Finding) bool { return f.Check != stage }))
	switch {
	case totals.Errors > 0:
		return words.Count(totals.Errors, "problem")
	case totals.Warnings > 0:
		return words.Count(totals.Warnings, "warning")
	case r.Incomplete != "" || !r.judgedAnything(stage):
		return "–"
	}
	return "no problems"
}

func (r Report) mutationTile() stageTile {
	tile := stageTile{Name: "Mutation score", Figure: scoreText(r.wholeScore()), Detail: r.mutationOutcome(), Bar: r.Totals.Mutants.byStatus()}
	if !r.Scope.All {
		tile.Name += " of the changed lines"
	}
	if r.wholeScore() != nil {
		tile.Detail += "; the minimum is " + percent(r.Mutation.MinScore)
	}
	return tile
}

// wholeScore is the score, unless it is only that of a shard or of a run that broke off.
func (r Report) wholeScore() *float64 {
	if r.Incomplete != "" || r.Shard != nil {
		return nil
	}
	return r.Mutation.Score
}

func (r Report) findingSections(anchors map[string]string) []findingSection {
	lost := &findingSection{ID: "lost-kills", Title: "Lost kills", Lead: "The old tests caught these bugs, and today's tests miss them."}
	weakened := &findingSection{ID: "weakened", Title: "Weakened checks"}
	other := &findingSection{ID: "findings", Title: "Other findings"}
	suggestions := &findingSection{ID: "suggestions", Title: "Suggestions"}
	mutants, sources := r.mutantsByID(), r.sourceCache()
	for _, f := range r.Findings {
		card := findingCard{Finding: f, Place: f.place(), Anchor: anchors[f.place()]}
		if m, ok := mutants[f.Mutant]; ok {
			card.Diff = mutantDiff(m, sources.of(m.File))
		} else if f.Before != "" || f.After != "" {
			card.Diff = findingDiff(f)
		}
		switch {
		case f.Rule == catalog.LostKill:
			lost.add(card, unfoldedFindings)
		case f.Severity == Suggestion:
			suggestions.add(card, unfoldedFindings)
		case f.Check == CheckStatic && !catalog.Advisory(f.Rule):
			weakened.add(card, 10*unfoldedFindings)
		default:
			other.add(card, 10*unfoldedFindings)
		}
	}
	if len(lost.Shown)+len(weakened.Shown) == 0 {
		other.Title = "Findings"
	}
	return slices.DeleteFunc([]findingSection{*lost, *weakened, *other, *suggestions}, func(s findingSection) bool { return s.Count() == 0 })
}

func (s *findingSection) add(card findingCard, unfolded int) {
	if len(s.Shown) < unfolded {
		s.Shown = append(s.Shown, card)
	} else {
		s.Folded = append(s.Folded, card)
	}
}

// Count is the number of findings in the section.
func (s findingSection) Count() int { return len(s.Shown) + len(s.Folded) }

// Label is the status in words.
func (s statusCount) Label() string { return statusLabel(s.Status) }

func statusLabel(s Status) string { return strings.ReplaceAll(string(s), "-", " ") }
