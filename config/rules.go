package config

import (
	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/report"
)

// ruleConfigRelaxed takes no level: a config that could excuse itself would protect nothing.
const ruleConfigRelaxed = catalog.ConfigRelaxed

// Apply returns the findings with the severities that the `rules` key sets, less those it turns off.
func (c Config) Apply(findings []report.Finding) []report.Finding {
	var kept []report.Finding
	for _, f := range findings {
		switch c.Rules[f.Rule] {
		case LevelOff:
			continue
		case LevelWarning:
			f.Severity = report.Warning
		case LevelError:
			f.Severity = report.Error
		}
		kept = append(kept, f)
	}
	return kept
}
