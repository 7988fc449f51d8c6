package guard

import "context"

// reviewCommand reads a POSIX shell command that starts in the absolute folder dir.
func (r *request) reviewCommand(_ context.Context, _, _ string) commandReview {
	return commandReview{}
}
