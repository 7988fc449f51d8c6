package guard

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/agent"
	"github.com/guardian/guardian/internal/directive"
	"github.com/guardian/guardian/internal/hostsettings"
	"github.com/guardian/guardian/internal/state"
	"github.com/guardian/guardian/report"
)

// protectSelf objects to a change that would loosen the guard itself.
func (d *draft) protectSelf() []report.Finding {
	switch role := d.role(); {
	case role == guardFile && d.isConfig():
		return []report.Finding{selfProtection(d.path, "Guardian's config is the user's to write")}
	case role == guardFile:
		return []report.Finding{selfProtection(d.path, "this file is part of Guardian's state or installation")}
	case role == hostSettings && d.err != nil:
		return []report.Finding{selfProtection(d.path, "this file can turn Guardian off, and "+d.err.Error())}
	case role == hostSettings:
		name := d.settingsName()
		return lostHooks(d.path, hostsettings.Summarize(name, d.before), hostsettings.Summarize(name, d.after))
	case d.err == nil && takesDirectives(d.path):
		return d.addedDirectives()
	}
	return nil
}

func lostHooks(file string, before, after hostsettings.Summary) []report.Finding {
	var findings []report.Finding
	for _, loss := range hostsettings.Losses(before, after) {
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

// rememberSettings notes how the settings files stand that the host has just loaded.
func (w *workspace) rememberSettings(ctx context.Context) {
	settings := map[string]hostsettings.Summary{}
	for _, name := range slices.Concat(hostsettings.InProject(), hostsettings.OfUser()) {
		t := w.locate(absolute(w.repo.Root, name))
		if content, _ := t.onDisk(); content != nil {
			settings[t.abs()] = hostsettings.Summarize(t.settingsName(), content)
		}
	}
	w.session(ctx).Settings = settings
}

// settingsChanged keeps the hooks alive for this session. The host does not say who changed the
// file, so the person is told how to make a change of their own count.
func (r *request) settingsChanged(ctx context.Context) agent.Verdict {
	if r.event.File == "" {
		return agent.Verdict{}
	}
	t, w := r.locate(r.event.File), r.project()
	content, _ := t.onDisk() // The host finds no hooks in an unreadable file either.
	after := hostsettings.Summarize(t.settingsName(), content)
	session := w.session(ctx)
	before, known := session.Settings[t.abs()]
	if !known {
		committed, _ := t.atHead(ctx) // Without it, switches are still seen.
		before = hostsettings.Summarize(t.settingsName(), committed)
	}
	findings := lostHooks(t.path, before, after)
	if len(findings) == 0 || t.allowed(ctx, content) {
		if session.Settings == nil {
			session.Settings = map[string]hostsettings.Summary{}
		}
		session.Settings[t.abs()] = after
		return agent.Verdict{}
	}
	if w.answeredAlready(ctx, "", nil) {
		return agent.Verdict{}
	}
	w.markAnswered(ctx, "", nil, true)
	w.log(ctx, state.Refused, findings)
	text := paragraphs("Guardian kept this settings change out of the running session.", signals(findings),
		"The file stays changed, and a new session will load it. If the user did not make this change, undo it.")
	return agent.Verdict{Decision: agent.Deny, Reason: text, Notice: text}
}
