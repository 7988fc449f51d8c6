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
}

// Trailers lists the trailers with this key on the commits of the change, newest first.
func (c *Change) Trailers(ctx context.Context, key string) ([]Trailer, error) {
	if c.BaseCommit == c.HeadCommit {
		return nil, nil
	}
	out, err := c.Repo.Run(ctx, "log", "-z", "--no-show-signature", "--topo-order",
		"--format=%H%n%(trailers:key="+key+",valueonly,unfold)", c.BaseCommit+".."+c.HeadCommit, "--")
	var trailers []Trailer
	for _, record := range git.Fields(out) {
		commit, values, _ := strings.Cut(record, "\n")
		for value := range strings.Lines(values) {
			trailers = append(trailers, Trailer{commit, strings.TrimSpace(value)})
		}
	}
	return trailers, err
}
