package guard

import (
	"context"
	"slices"

	"github.com/guardian/guardian/guard/hook"
	"github.com/guardian/guardian/guard/state"
)

// loadedSettings gives, by absolute path, the settings files as the host has them.
type loadedSettings map[string]hook.Settings

// rememberSettings notes how the settings files stand that the host has just loaded.
func (w *workspace) rememberSettings(ctx context.Context) {
	settings := loadedSettings{}
	for _, name := range slices.Concat(w.hosts.InProject(), w.hosts.OfUser()) {
		t := w.locate(absolute(w.repo.Root, name))
		if content, _ := t.onDisk(); content != nil {
			settings[t.abs()] = w.hosts.Summarize(t.settingsName(), content)
		}
	}
	w.session(ctx).Settings = state.KeepJSON(w.state(ctx), settings)
}

// settingsChanged keeps the hooks alive for this session. The host does not say who changed the
// file, so the person is told how to make a change of their own count.
func (r *request) settingsChanged(ctx context.Context) hook.Verdict {
	if r.event.File == "" {
		return hook.Verdict{}
	}
	t, w := r.locate(r.event.File), r.project()
	content, _ := t.onDisk() // The host finds no hooks in an unreadable file either.
	after := w.hosts.Summarize(t.settingsName(), content)
	session := w.session(ctx)
	loaded, ok := state.ReadJSON[loadedSettings](w.view(), session.Settings)
	if !ok {
		loaded = loadedSettings{}
	}
	before, known := loaded[t.abs()]
	if !known {
		committed, _ := t.atHead(ctx) // Without it, switches are still seen.
		before = w.hosts.Summarize(t.settingsName(), committed)
	}
	findings := lostHooks(t.path, before, after)
	if len(findings) == 0 || t.allowed(content) {
		loaded[t.abs()] = after
		session.Settings = state.KeepJSON(w.state(ctx), loaded)
		return hook.Verdict{}
	}
	if w.answeredAlready(ctx, "", nil) {
		return hook.Verdict{}
	}
	w.markAnswered(ctx, "", nil, true)
	w.log(ctx, state.Refused, findings)
	text := paragraphs("Guardian kept this settings change out of the running session.", signals(findings),
		"The file stays changed, and a new session will load it. If the user did not make this change, undo it.")
	return hook.Verdict{Decision: hook.Deny, Reason: text, Notice: text}
}
