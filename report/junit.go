package report

import (
	"encoding/xml"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/words"
)

const (
	// maxJUnitFindings keeps the longest findings, escaped, under GitLab's 30 MB for a file.
	maxJUnitFindings  = 1000
	maxJUnitSurvivors = 200
)

type junitCounts struct {
	Tests    int `xml:"tests,attr"`
	Failures int `xml:"failures,attr"`
	Errors   int `xml:"errors,attr"`
	Skipped  int `xml:"skipped,attr"`
}

type junitDocument struct {
	XMLName xml.Name `xml:"testsuites"`
	Name    string   `xml:"name,attr"`
	junitCounts
	Time  string     `xml:"time,attr"`
	Suite junitSuite `xml:"testsuite"`
}

type junitSuite struct {
	Name string `xml:"name,attr"`
	junitCounts
	Time   string      `xml:"time,attr"`
	Cases  []junitCase `xml:"testcase"`
	Output string      `xml:"system-out"`

	names ordinals
}

type junitCase struct {
	Class   string        `xml:"classname,attr"`
	Name    string        `xml:"name,attr"`
	File    string        `xml:"file,attr,omitempty"`
	Line    int           `xml:"line,attr,omitempty"`
	Failure *junitProblem `xml:"failure"`
	Error   *junitProblem `xml:"error"`
	Skipped *junitProblem `xml:"skipped"`
}

type junitProblem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr,omitempty"`
	Text    string `xml:",chardata"`
}

// writeJUnit makes each error a failed case and each lesser finding a skipped one. Survivors fail
// no run, so they are listed under the low score that they add up to.
func writeJUnit(w io.Writer, r Report) error {
	suite := junitSuite{
		Name:   "guardian " + shorten(r.Command, 40),
		Time:   fmt.Sprintf("%.3f", float64(r.Durations.Total)/1000),
		Output: shorten(strings.Join(append([]string{r.summary()}, r.notes()...), "\n"), 8000),
		names:  ordinals{},
	}
	suite.addFindings(r)
	suite.addStages(r)
	document, err := xml.MarshalIndent(junitDocument{Name: suite.Name, junitCounts: suite.junitCounts, Time: suite.Time, Suite: suite}, "", "  ")
	if err != nil {
		return err
	}
	_, err = io.WriteString(w, xml.Header+inertMarkup(string(document))+"\n")
	return err
}

func (s *junitSuite) addFindings(r Report) {
	for i, f := range r.findingsByCause() {
		if i == maxJUnitFindings {
			f = Finding{Severity: f.Severity, Message: words.Count(len(r.Findings)-i, "more finding"), Fix: "The JSON report has them all."}
		}
		// The name leaves out the line, so that a finding is the same case from run to run.
		c := junitCase{Class: strings.TrimSuffix("guardian."+shorten(f.Rule, 100), "."), Name: f.Message, File: shorten(f.File, 300), Line: f.Line}
		problem := &junitProblem{Message: shorten(f.Message, 300), Type: shorten(f.Rule, 100), Text: r.explain(f)}
		if f.File != "" {
			c.Name, problem.Text = f.File+": "+c.Name, shorten(f.place(), 300)+": "+problem.Text
		}
		if f.Rule == catalog.LowScore {
			problem.Text += listSurvivors(r.survivorLines())
		}
		if f.Severity == Error {
			c.Failure = problem
		} else {
			problem.Message, problem.Type = string(f.Severity)+": "+problem.Message, ""
			c.Skipped = problem
		}
		if s.add(c); i == maxJUnitFindings {
			return
		}
	}
}

func listSurvivors(lines []survivorLine) string {
	var text strings.Builder
	for _, s := range lines[:min(len(lines), maxJUnitSurvivors)] {
		text.WriteString("\n" + shorten(s.place()+": "+s.details(), 600))
	}
	if len(lines) > maxJUnitSurvivors {
		fmt.Fprintf(&text, "\n… and %s", words.Count(len(lines)-maxJUnitSurvivors, "more line"))
	}
	return text.String()
}

// addStages gives a case to each stage without an error, and one to the run where it is not whole.
func (s *junitSuite) addStages(r Report) {
	caveats := shorten(strings.Join(r.caveats(), "\n"), 8000)
	problem := &junitProblem{Message: shorten(caveats, 300), Text: caveats}
	whole := junitCase{Class: "guardian", Name: "the whole change was judged"}
	switch {
	case r.Incomplete != "":
		whole.Error = problem
		s.add(whole)
		return
	case caveats != "":
		whole.Skipped = problem
		s.add(whole)
	}
	for _, stage := range r.Ran {
		if slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Check == stage && f.Severity == Error }) {
			continue
		}
		c := junitCase{Class: "guardian", Name: string(stage)}
		switch {
		case stage != CheckStatic && caveats != "":
			c.Skipped = problem
		case !r.judgedAnything(stage):
			c.Skipped = &junitProblem{Message: "nothing was checked"}
		}
		s.add(c)
	}
}

func (r Report) judgedAnything(stage Check) bool {
	switch stage {
	case CheckMutation:
		return slices.ContainsFunc(r.Mutation.Mutants, func(m Mutant) bool { return m.Status.Caught() || m.Status.Survived() })
	case CheckFuzz:
		return slices.ContainsFunc(r.Fuzz, func(run FuzzRun) bool { return run.Status == FuzzPassed || run.Status == FuzzCrashed })
	}
	return !r.checkedNothing()
}

func (s *junitSuite) add(c junitCase) {
	c.Name = shorten(words.Line(c.Name), 300)
	// Of cases with one name, GitLab shows only the first.
	if n := s.names.next(c.Class + " " + c.Name); n > 1 {
		c.Name += fmt.Sprintf(" (%d)", n)
	}
	s.Cases = append(s.Cases, c)
	s.Tests++
	switch {
	case c.Failure != nil:
		s.Failures++
	case c.Error != nil:
		s.Errors++
	case c.Skipped != nil:
		s.Skipped++
	}
}
