package state

import (
	"crypto/sha1"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
)

const blobDir = "blobs"

// Blob names a file's content as git does, so that content which git already
// holds needs no copy. The zero Blob stands for a missing file.
type Blob string

// BlobOf names content. Nil is a missing file, unlike an empty slice.
func BlobOf(content []byte) Blob {
	if content == nil {
		return ""
	}
	hash := sha1.New()
	_, _ = fmt.Fprintf(hash, "blob %d\x00", len(content))
	_, _ = hash.Write(content)
	return Blob(hex.EncodeToString(hash.Sum(nil)))
}

// Keep stores content for as long as the state refers to the result.
func (tx *Tx) Keep(content []byte) Blob {
	blob := BlobOf(content)
	if tx.blobs == nil {
		tx.blobs = map[Blob][]byte{}
	}
	tx.blobs[blob] = content
	return blob
}

// Content returns what was kept as blob.
func (tx *Tx) Content(blob Blob) ([]byte, error) {
	if content, ok := tx.blobs[blob]; ok {
		return content, nil
	}
	return tx.store.Content(blob)
}

// Content returns what was kept as blob, and nil for the zero Blob.
func (s Store) Content(blob Blob) ([]byte, error) {
	if blob == "" {
		return nil, nil
	}
	return os.ReadFile(s.BlobPath(blob))
}

// BlobPath is the file that holds a kept blob.
func (s Store) BlobPath(blob Blob) string {
	return filepath.Join(s.dir, blobDir, string(blob))
}

func (tx *Tx) writeBlobs(used map[Blob]bool) error {
	for blob, content := range tx.blobs {
		if blob == "" || !used[blob] {
			continue
		}
		if _, err := os.Stat(tx.store.BlobPath(blob)); err == nil {
			continue
		}
		if err := writeFile(tx.store.BlobPath(blob), content); err != nil {
			return err
		}
	}
	return nil
}

// sweepBlobs ignores failures: the next commit sweeps again.
func (tx *Tx) sweepBlobs(used map[Blob]bool) {
	entries, _ := os.ReadDir(filepath.Join(tx.store.dir, blobDir))
	for _, entry := range entries {
		if blob := Blob(entry.Name()); !used[blob] {
			_ = os.Remove(tx.store.BlobPath(blob))
		}
	}
}

// KeepJSON is Keep for a value that is plain data, and so cannot fail to encode.
func KeepJSON[T any](tx *Tx, value T) Blob {
	data, _ := json.Marshal(value)
	return tx.Keep(data)
}

// ReadJSON reports false if blob is the zero Blob, or is lost.
func ReadJSON[T any](tx *Tx, blob Blob) (value T, ok bool) {
	data, err := tx.Content(blob)
	ok = err == nil && json.Unmarshal(data, &value) == nil
	return value, ok
}
