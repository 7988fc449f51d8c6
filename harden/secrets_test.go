package harden

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/guardian/guardian/report"
)

const token = "token-that-must-not-show"

// TestMain sets the secret before anything is masked, since the environment is read once.
func TestMain(m *testing.M) {
	_ = os.Setenv("API_TOKEN", token)
	m.Run()
}

func TestAFinishedReportHoldsNoSecret(t *testing.T) {
	const test = "TestA/" + token
	r := report.Report{
		Findings: []report.Finding{{Check: report.CheckMutation, Message: test, Fix: test}, {Check: report.CheckFuzz, Message: test}},
		Mutation: report.Mutation{Mutants: []report.Mutant{{KilledBy: test, BaseKilledBy: test, Reason: test, CoveredBy: []string{test}}}},
	}
	finish(t.Context(), &r, errors.New(test))
	if all := fmt.Sprintf("%+v", r); strings.Contains(all, token) || strings.Count(all, "TestA/***") != 8 {
		t.Errorf("got %s", all)
	}
}
