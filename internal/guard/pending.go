package guard

import (
	"context"

	"github.com/guardian/guardian/internal/agent"
	"github.com/guardian/guardian/report"
)

func (r *request) afterTool(context.Context) agent.Verdict             { return agent.Verdict{} }
func (r *request) stop(context.Context) agent.Verdict                  { return agent.Verdict{} }
func (w *workspace) armGate(context.Context, bool)                     {}
func (w *workspace) forgiveIdleTime(context.Context)                   {}
func (d *draft) updateWatches(context.Context)                         {}
func testFirst(context.Context, []*draft) ([]report.Finding, []*draft) { return nil, nil }
func (w *workspace) possibleNewHomes(context.Context, []*draft, []report.Finding) []string {
	return nil
}
