package harden

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/internal/run/gotool"
	"github.com/guardian/guardian/mutate"
)

// Configured gives the options that the config and the machine decide.
func Configured(cfg config.Config) (opts Running, err error) {
	if opts.Flags, err = gotool.ParseFlags(cfg.Go.TestFlags); err != nil {
		return opts, fmt.Errorf("%s: go.test_flags: %w", config.FileName, err)
	}
	if cache := cacheFolder(); cache != "" {
		opts.CopiesDir, opts.CacheDir = filepath.Join(cache, "copies"), filepath.Join(cache, "verdicts")
	}
	opts.Engine = mutate.Switch
	return opts, nil
}

// cacheFolder is empty on a machine that has none, which only loses speed.
func cacheFolder() string {
	if chosen := os.Getenv("GUARDIAN_CACHE_DIR"); chosen != "" {
		absolute, _ := filepath.Abs(chosen)
		return absolute
	}
	if cache, err := os.UserCacheDir(); err == nil {
		return filepath.Join(cache, "guardian")
	}
	return ""
}
