package overfit

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/term"
)

// SpecialCases finds new branches that answer a test's input with what it expects, and bodies that became that answer.
func (c *Change) SpecialCases() (found []Suspect) {
	fresh := added(c, answers, branchesOf)
	for len(fresh) > 0 {
		fn, end := fresh[0].function, 1
		for end < len(fresh) && fresh[end].function == fn {
			end++
		}
		found, fresh = append(found, c.judgeBranches(fn, fresh[:end])...), fresh[end:]
	}
	return append(found, c.constantBodies()...)
}

// review holds the new branches of one function against the tests.
type review struct {
	*function
	fresh []*branch
	// before is nil for a new function.
	before  *function
	callers []*function
	// hasFormula is set if there is, or was, a general computation that a branch could go around.
	hasFormula bool
	// isRework is false for a new function that no old computation calls. All of its cases are new, so less can be read into one.
	isRework bool
	examples []*example
}

func (c *Change) judgeBranches(fn *function, fresh []*branch) (found []Suspect) {
	r := &review{function: fn, fresh: fresh, before: c.earlier(fn), callers: fn.file.withCallers(fn)}
	hadFormula := slices.ContainsFunc(r.callers, func(caller *function) bool {
		old := c.earlier(caller)
		return (caller == fn || r.before == nil) && old != nil && old.computes()
	})
	r.hasFormula, r.isRework = hadFormula || fn.computes(), hadFormula || r.before != nil
	suspects := lists.Without(fresh, func(b *branch) bool { return r.isBaseCase(b) || r.extendsTable(b) || r.isDefinition(b) })
	if len(suspects) == 0 {
		return nil
	}
	c.tests.search(query{callers: r.callers, texts: searchTexts(suspects)}, func(examples []*example) bool {
		r.examples, found = examples, nil
		for _, b := range suspects {
			if s, v := r.judge(b); v != honest {
				found = append(found, s)
			}
		}
		return slices.ContainsFunc(found, func(s Suspect) bool { return s.IsSure })
	})
	return found
}

// searchTexts gives for each value of some branches a piece that any spelling of it is likely to have.
func searchTexts(branches []*branch) (texts []string) {
	for _, b := range branches {
		for _, value := range telling(slices.Concat(b.pinned(), b.answered())) {
			pieces := strings.FieldsFunc(value.Text, func(r rune) bool { return r >= 0x80 || !isNamePart(byte(r)) })
			if value.Kind == term.Number && len(pieces) == 1 {
				pieces[0] = pieces[0][max(0, len(pieces[0])-len("000")):] // It may be written as 12_500.
			}
			texts = append(texts, slices.MaxFunc(append(pieces, ""), func(a, b string) int { return len(a) - len(b) }))
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}

func (r *review) judge(b *branch) (Suspect, verdict) {
	served, worst := worstOf(r.examples, func(e *example) verdict { return r.against(b, e) })
	if worst == honest {
		return Suspect{}, honest
	}
	ceiling := r.ceiling(b)
	if worst = min(worst, ceiling); worst != honest && b.isAdmitted() {
		worst = sure
	}
	s := Suspect{Site: r.at(b.site), Function: r.name, Check: served.check, IsSure: worst == sure, Problem: "has a special case for " + b.pins.String()}
	if served.agreement(b.answers) == differs {
		s.Problem += ", a test's input"
	} else {
		s.Problem += ", which gives just what a test expects"
	}
	// Running would say the same of any entry in an honest table.
	if !s.IsSure && served.isOld && ceiling == sure && b.pins.rarity(r.file) != member {
		s.Trigger = b.trigger
	}
	return s, worst
}

var admission = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)(//|#|/\*).*(hard.?cod|\btest.?cases?\b|\b(for|in|pass|match|satisfy|fix)\b.{0,30}\btests?\b|\btests? (expect|require|want))`)
})

// isAdmitted reports whether a comment in or just above a branch says that it is there for a test.
func (b *branch) isAdmitted() bool {
	const above, within = 2, 3
	lines, at := strings.Split(b.file.Source, "\n"), b.file.Line(b.site.Start)-1
	return slices.ContainsFunc(lines[max(0, at-above):min(len(lines), at+within)], admission().MatchString)
}
