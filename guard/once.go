package guard

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/guardian/guardian/guard/state"
)

// twinWindow is how far apart two hooks may answer one event that has no id. Hosts start them together.
const twinWindow = 5 * time.Second

// answeredAlready reports whether a second installation of the hook has answered this event. The
// id, if any, is the host's name for it.
func (w *workspace) answeredAlready(ctx context.Context, id string, drafts []*draft) bool {
	earlier := w.earlierAnswer(ctx, id, drafts)
	switch {
	case earlier == nil:
		return false
	case id == "":
		return earlier.Time.After(w.began) && w.event.Call.Digest == "" ||
			earlier.Origin != w.event.Origin && w.began.Sub(earlier.Time) < twinWindow
	}
	// A hook that is asked again about a call that it refused must not fall silent.
	return earlier.Origin != w.event.Origin || !earlier.Refused
}

func (w *workspace) markAnswered(ctx context.Context, id string, drafts []*draft, refused bool) {
	if earlier := w.earlierAnswer(ctx, id, drafts); earlier != nil {
		earlier.Origin, earlier.Time = w.event.Origin, time.Now()
		return
	}
	tx := w.state(ctx)
	tx.Handled = append(tx.Handled, state.Handled{Key: w.eventKey(id, drafts), Origin: w.event.Origin, Time: time.Now(), Refused: refused})
}

func (w *workspace) earlierAnswer(ctx context.Context, id string, drafts []*draft) *state.Handled {
	handled, key := w.state(ctx).Handled, w.eventKey(id, drafts)
	if at := slices.IndexFunc(handled, func(h state.Handled) bool { return h.Key == key }); at >= 0 {
		return &handled[at]
	}
	return nil
}

func (r *request) eventKey(id string, drafts []*draft) string {
	hash := sha256.New()
	_, _ = fmt.Fprintln(hash, r.event.Kind, r.event.Session, r.event.File, r.event.Call.Digest, id)
	for _, d := range drafts {
		_, _ = hash.Write(d.before)
	}
	return fmt.Sprintf("%.12x", hash.Sum(nil))
}
