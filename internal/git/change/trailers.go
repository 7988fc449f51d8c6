package change

import (
	"context"
	"strings"

	"github.com/guardian/guardian/internal/git"
)

// Trailer is the value of one trailer line, and the commit that carries it.
type Trailer struct {
	Commit string
	Value  string
	// Misplaced marks a line that looks like a trailer, but is not in the message's last paragraph.
	Misplaced bool
}

// Trailers lists the trailers with this key on the commits of the change, newest first.
func (c *Change) Trailers(ctx context.Context, key string) ([]Trailer, error) {
	if c.BaseCommit == c.HeadCommit {
		return nil, nil
	}
	out, err := c.Repo.Run(ctx, "log", "-z", "--no-show-signature", "--topo-order",
		"--format=%H%n%(trailers:key="+key+",valueonly,unfold)%x01%B", c.BaseCommit+".."+c.HeadCommit, "--")
	var trailers []Trailer
	for _, record := range git.Fields(out) {
		commit, rest, _ := strings.Cut(record, "\n")
		values, message, _ := strings.Cut(rest, "\x01")
		for value := range strings.Lines(values) {
			trailers = append(trailers, Trailer{Commit: commit, Value: strings.TrimSpace(value)})
		}
		for line := range strings.Lines(message) {
			if value, found := strings.CutPrefix(strings.TrimSpace(line), key+":"); found && !strings.Contains(values, strings.TrimSpace(value)) {
				trailers = append(trailers, Trailer{Commit: commit, Value: strings.TrimSpace(value), Misplaced: true})
			}
		}
	}
	return trailers, err
}
