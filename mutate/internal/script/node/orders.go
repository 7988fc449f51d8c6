package node

import (
	"slices"
	"time"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/script/runner"
)

// orders are for the run of one test file. shim/types.d.ts describes them.
type orders struct {
	// name is that of the file, from the repository's root.
	name string

	File          int          `json:"file"`
	Changed       []string     `json:"changed"`
	WholeProgram  bool         `json:"wholeProgram"`
	Only          []string     `json:"only"`
	Skip          []string     `json:"skip"`
	Count         int          `json:"count"`
	StopAtFailure bool         `json:"stopAtFailure"`
	MayShare      bool         `json:"mayShare"`
	Active        backend.Slot `json:"active"`
	Record        bool         `json:"record"`
	HitLimit      uint32       `json:"hitLimit"`
	TurnLimit     uint32       `json:"turnLimit"`
	Grace         int64        `json:"grace"`
	Temp          string       `json:"temp"`
}

// load is the work that only the first of some orders has to do.
type load struct {
	file         string
	wholeProgram bool
}

func (o orders) load() load { return load{o.name, o.WholeProgram} }

// commonOrders hold what is the same for each file of a job.
func commonOrders(job backend.Job, temp string) orders {
	return orders{
		Count: max(job.Count, 1), StopAtFailure: job.Linger > 0, Active: job.Active, Record: job.Record, Temp: temp,
		HitLimit: job.Limits.Hits, TurnLimit: job.Limits.Turns, Grace: int64(job.Limits.Grace / time.Millisecond),
	}
}

// forEachFile gives the orders for those of a runner's files that a job wants, in the job's order.
func (o orders) forEachFile(job backend.Job, files []string) (all []orders) {
	wanted, only := byFile(job.Only)
	_, skip := byFile(job.Skip)
	for _, file := range files {
		o.name, o.Only, o.Skip = file, only[file], skip[file]
		if slices.Contains(o.Only, "") {
			o.Only = nil
		}
		if (job.Only == nil || only[file] != nil) && !slices.Contains(o.Skip, "") {
			all = append(all, o)
		}
	}
	slices.SortStableFunc(all, func(a, b orders) int {
		return slices.Index(wanted, a.name) - slices.Index(wanted, b.name)
	})
	return all
}

// byFile sorts the titles of tests by their files. A whole file has an empty one.
func byFile(tests []string) (files []string, titles map[string][]string) {
	titles = map[string][]string{}
	for _, test := range tests {
		file, title := runner.Split(test)
		if titles[file] == nil {
			files = append(files, file)
		}
		titles[file] = append(titles[file], title)
	}
	return files, titles
}
