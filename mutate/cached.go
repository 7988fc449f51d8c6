package mutate

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"os"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/catalog"
	"github.com/guardian/guardian/internal/run/gotool"
	"github.com/guardian/guardian/internal/run/mirror"
	"github.com/guardian/guardian/mutate/internal/cache"
	"github.com/guardian/guardian/report"
)

const cacheLimit = 64 << 20

// executeOnce replays the result of an earlier run that had the very same inputs. A test can read any
// file of the repository, so all of them are inputs.
func (r *run) executeOnce(ctx context.Context, tree *mirror.Tree) (Result, error) {
	store := cache.Store{Dir: r.CacheDir, Limit: cacheLimit}
	key := r.cacheKey(tree)
	if key == nil {
		return r.execute(ctx)
	}
	if result, ok := cache.Get[Result](store, key); ok {
		return result, nil
	}
	result, err := r.execute(ctx)
	flaky := slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Rule == catalog.FlakyTest })
	if err != nil || flaky || r.clock.past(r.Budget) {
		return result, err
	}
	// A file that was saved during the run may have had a part in it.
	if now, err := mirror.Scan(r.Root); err == nil && bytes.Equal(key, r.cacheKey(now)) {
		cache.Put(store, key, result)
	}
	return result, nil
}

// cacheKey is nil where something that decides a verdict cannot be seen.
func (r *run) cacheKey(tree *mirror.Tree) []byte {
	if r.CacheDir == "" || len(r.modules) == 0 {
		return nil
	}
	var settings []gotool.Settings
	for _, m := range r.modules {
		if !m.tool.Settings().BuildsWithin(r.Root, r.absolute(m.Dir)) {
			return nil
		}
		settings = append(settings, m.tool.Settings())
	}
	files, seen := tree.Digest()
	base, baseErr := r.atBase(r.Changed)
	self, _ := os.Executable()
	program, programErr := os.Stat(self)
	if !seen || baseErr != nil || programErr != nil {
		return nil
	}
	sum := sha256.New()
	_ = json.NewEncoder(sum).Encode([]any{ // None of these types can fail to encode.
		self, program.Size(), program.ModTime(), settings, environment(), files, base, r.Edits,
		r.Root, r.Dir, r.Packages, r.All, r.Lines, r.Engine, r.Tags, r.SkipOperators, r.Shard,
	})
	return sum.Sum(nil)
}

// environment leaves out what a shell changes by itself, and what tests are given their own value of.
func environment() []string {
	return slices.DeleteFunc(slices.Sorted(slices.Values(os.Environ())), func(variable string) bool {
		name, _, _ := strings.Cut(variable, "=")
		return slices.Contains([]string{"_", "PWD", "OLDPWD", "SHLVL", "COLUMNS", "LINES", "TMPDIR", "TMP", "TEMP"}, name)
	})
}
