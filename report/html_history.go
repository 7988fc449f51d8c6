package report

import (
	"cmp"
	"fmt"
	"slices"
)

// maxAxisLabels is how many commit ids fit side by side on a phone.
const maxAxisLabels = 5

// history is the plot of the score over several runs. Coordinates are percentages of the plot, so
// that it stretches to any width while its text keeps its size.
type history struct {
	// Runs are the newest first, as the table lists them.
	Runs   []historyRun
	Points []plotPoint
	Lines  [][2]plotPoint
	Grid   []plotLevel
	Gate   plotLevel
}

type historyRun struct {
	Report
	Outcome outcome
	Title   string
	Score   *float64
}

type plotPoint struct {
	historyRun
	X, Y string
	// Labelled points have their commit on the axis and their score above them.
	Labelled bool
}

type plotLevel struct{ Y, Label string }

func newHistory(reports []Report) *history {
	if len(reports) < 2 {
		return nil
	}
	h := &history{}
	for _, r := range reports {
		h.Runs = append(h.Runs, historyRun{r, r.outcome(), r.title(), r.wholeScore()})
	}
	h.plot(slices.DeleteFunc(slices.Clone(h.Runs), func(run historyRun) bool { return run.Score == nil }))
	slices.Reverse(h.Runs)
	return h
}

// plot spaces the runs evenly, since commits come in bursts.
func (h *history) plot(scored []historyRun) {
	if len(scored) == 0 {
		return
	}
	gate := scored[len(scored)-1].Mutation.MinScore
	lowest := *slices.MinFunc(scored, func(a, b historyRun) int { return cmp.Compare(*a.Score, *b.Score) }).Score
	floor := 100.0
	for floor > 0 && floor >= min(lowest, gate) {
		floor -= 20
	}
	level := func(score float64) plotLevel {
		return plotLevel{fmt.Sprintf("%.2f%%", 100*(100-score)/(100-floor)), percent(score)}
	}
	h.Gate = level(min(max(gate, floor), 100))
	for score := floor; score <= 100; score += 20 {
		h.Grid = append(h.Grid, level(score))
	}
	stride := (len(scored) + maxAxisLabels - 1) / maxAxisLabels
	for i, run := range scored {
		x := 100 * (float64(i) + 0.5) / float64(len(scored))
		h.Points = append(h.Points, plotPoint{run, fmt.Sprintf("%.2f%%", x), level(*run.Score).Y, (len(scored)-1-i)%stride == 0})
		if i > 0 {
			h.Lines = append(h.Lines, [2]plotPoint(h.Points[i-1:]))
		}
	}
}
