package git

import (
	"context"
	"errors"
	"strings"
)

// Filters gives, for those of the paths that have one, the name of the clean and smudge filter
// through which git stores the file. The work tree's attributes decide.
func (r Repo) Filters(ctx context.Context, paths []string) (map[string]string, error) {
	filters := map[string]string{}
	if len(paths) == 0 {
		return filters, nil
	}
	out, err := r.RunInput(ctx, strings.NewReader(strings.Join(paths, "\x00")+"\x00"), "check-attr", "-z", "--stdin", "filter")
	// The fields come in threes: path, attribute and value.
	for fields := strings.Split(string(out), "\x00"); len(fields) >= 3; fields = fields[3:] {
		if value := fields[2]; value != "unspecified" && value != "unset" && value != "set" && value != "" {
			filters[fields[0]] = value
		}
	}
	return filters, err
}

// Smudge returns a filtered file of a commit, or with the rev ":0" of the index, as a checkout would
// write it. It is an error if the filter has no smudge command here, or if that fails.
func (r Repo) Smudge(ctx context.Context, rev, path, filter string) ([]byte, error) {
	if filter == "lfs" {
		return nil, errors.New("the lfs filter is not run, because it may download")
	}
	// Unless the filter is required, git answers a failure with the stored bytes.
	out, err := r.Run(ctx, "-c", "filter."+filter+".required=true", "cat-file", "--filters", rev+":"+path)
	if err != nil {
		return nil, err
	}
	return append([]byte{}, out...), nil
}
