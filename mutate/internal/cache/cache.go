// Package cache keeps results between runs, in bounded space, along with the facts that they rest on.
// Whatever goes wrong with it is a miss.
package cache

import (
	"compress/gzip"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"
)

const suffix = ".json.gz"

// Store is a folder of entries, which any number of processes may share.
type Store struct {
	Dir string
	// Limit is in bytes. Past it, the entries that were used longest ago go.
	Limit int64
}

func (s Store) path(key []byte) string { return filepath.Join(s.Dir, hex.EncodeToString(key)+suffix) }

// lock keeps other processes from replacing an entry between its reading and its writing. Without it only
// their additions can be lost, so it is not waited for long.
func (s Store) lock() (unlock func()) {
	ctx, cancel := context.WithTimeout(context.Background(), time.Second)
	defer cancel()
	lock := flock.New(filepath.Join(s.Dir, "lock"))
	if os.MkdirAll(s.Dir, 0o700) == nil {
		_, _ = lock.TryLockContext(ctx, 2*time.Millisecond)
	}
	return func() { _ = lock.Close() }
}

// Get returns the value stored under a key.
func Get[T any](s Store, key []byte) (value T, ok bool) {
	file, err := os.Open(s.path(key))
	if err != nil {
		return value, false
	}
	defer func() { _ = file.Close() }()
	unzipped, err := gzip.NewReader(file)
	if err != nil {
		return value, false
	}
	data, err := io.ReadAll(unzipped) // Only at the end is the checksum compared.
	if err != nil || json.Unmarshal(data, &value) != nil {
		return *new(T), false // A part of it may have been decoded.
	}
	_ = os.Chtimes(file.Name(), time.Time{}, time.Now())
	return value, true
}

// Put stores a value under a key.
func Put[T any](s Store, key []byte, value T) {
	_ = os.MkdirAll(s.Dir, 0o700)
	file, err := os.CreateTemp(s.Dir, "partial*"+suffix)
	if err != nil {
		return
	}
	zipped, _ := gzip.NewWriterLevel(file, gzip.BestSpeed)
	if errors.Join(json.NewEncoder(zipped).Encode(value), zipped.Close(), file.Close()) != nil || os.Rename(file.Name(), s.path(key)) != nil {
		_ = os.Remove(file.Name())
	}
	s.trim()
}

func (s Store) trim() {
	const block = 4 << 10
	listed, _ := os.ReadDir(s.Dir)
	var entries []fs.FileInfo
	for _, item := range listed {
		if info, err := item.Info(); err == nil && strings.HasSuffix(item.Name(), suffix) {
			entries = append(entries, info)
		}
	}
	slices.SortFunc(entries, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var used int64
	for _, entry := range entries {
		if used += max(entry.Size(), block); used > s.Limit {
			_ = os.Remove(filepath.Join(s.Dir, entry.Name()))
		}
	}
}
