package decision

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"time"

	"github.com/guardian/guardian/guard/internal/workspace"
	"github.com/guardian/guardian/guard/state"
)

// duplicateWindow is how far apart two hooks may answer one event that has no id. Hosts start them together.
const duplicateWindow = 5 * time.Second

// Once sees to it that an event is answered once, even if the hook is installed twice.
type Once struct {
	Workspace *workspace.Workspace
	// ID is the host's name for the event, if it has one.
	ID string
	// Changes tell a repeated edit of a file that has changed since from a duplicate.
	Changes []*workspace.Change
}

// Answered reports whether the other installation has answered the event.
func (o Once) Answered(ctx context.Context) bool {
	earlier, r := o.earlier(ctx), o.Workspace.Request
	switch {
	case earlier == nil:
		return false
	case o.ID == "":
		return earlier.Time.After(r.Began) && r.Event.Call.Digest == "" ||
			earlier.Origin != r.Event.Origin && r.Began.Sub(earlier.Time) < duplicateWindow
	}
	// A hook that is asked again about a call that it refused must not fall silent.
	return earlier.Origin != r.Event.Origin || !earlier.Refused
}

// Mark records that this installation has answered the event.
func (o Once) Mark(ctx context.Context, refused bool) {
	tx, origin := o.Workspace.State(ctx), o.Workspace.Request.Event.Origin
	if earlier := o.earlier(ctx); earlier != nil {
		earlier.Origin, earlier.Time = origin, time.Now()
	} else {
		tx.Handled = append(tx.Handled, state.Handled{Key: o.key(), Origin: origin, Time: time.Now(), Refused: refused})
	}
}

func (o Once) earlier(ctx context.Context) *state.Handled {
	handled, key := o.Workspace.State(ctx).Handled, o.key()
	if at := slices.IndexFunc(handled, func(h state.Handled) bool { return h.Key == key }); at >= 0 {
		return &handled[at]
	}
	return nil
}

func (o Once) key() string {
	hash, event := sha256.New(), o.Workspace.Request.Event
	_, _ = fmt.Fprintln(hash, event.Kind, event.Session, event.File, event.Call.Digest, o.ID)
	for _, c := range o.Changes {
		_, _ = hash.Write(c.Before)
	}
	return fmt.Sprintf("%.12x", hash.Sum(nil))
}
