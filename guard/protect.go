package guard

import (
	"fmt"
	"slices"
	"strings"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/internal/directive"
	"github.com/guardian/guardian/report"
)

// protectSelf objects to a change that would loosen the guard itself.
func (d *draft) protectSelf() []report.Finding {
	switch role := d.role(); {
	case role == guardFile && d.isConfig() && d.made && d.before == nil && holdsDefaults(d.after):
		// That is what `guardian init` writes.
	case role == guardFile && d.isConfig():
		return []report.Finding{selfProtection(d.path, "Guardian's config is the user's to write")}
	case role == guardFile:
		return []report.Finding{selfProtection(d.path, "this file is part of Guardian's state or installation")}
	case role == hostSettings && d.err != nil:
		return []report.Finding{selfProtection(d.path, "this file can turn Guardian off, and "+d.err.Error())}
	case role == hostSettings:
		name := d.settingsName()
		return lostHooks(d.path, d.w.hosts.Summarize(name, d.before), d.w.hosts.Summarize(name, d.after))
	case d.err == nil && takesDirectives(d.path):
		return d.addedDirectives()
	}
	return nil
}

func holdsDefaults(content []byte) bool {
	cfg, err := config.Parse(content)
	return err == nil && len(config.Loosened(config.Default(), cfg))+len(config.Loosened(cfg, config.Default())) == 0
}

func lostHooks(file string, before, after hook.Settings) []report.Finding {
	var findings []report.Finding
	for _, loss := range hook.Losses(before, after) {
		findings = append(findings, selfProtection(file, loss))
	}
	return findings
}

func takesDirectives(path string) bool {
	return strings.HasSuffix(path, ".go") && !slices.Contains(strings.Split(path, "/"), "testdata")
}

func (d *draft) addedDirectives() []report.Finding {
	var findings []report.Finding
	for _, added := range directive.Added(d.before, d.after) {
		f := objection(ruleSelfProtection, d.path, fmt.Sprintf("a new guardian:%s directive opts code out of a check", added.Kind),
			"Write the test, fuzz target or benchmark instead. Only the user may opt code out; if that is right here, stop and tell them why.")
		f.Line = added.Line
		findings = append(findings, f)
	}
	return findings
}
