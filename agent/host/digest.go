package host

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
)

// digestOf identifies a call by its tool and its arguments, a JSON object. Key
// order and spacing do not count, nor do the arguments named in ignored: the
// descriptions that an agent words differently when it tries again.
func digestOf(tool string, arguments []byte, ignored ...string) (string, error) {
	var fields map[string]any
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.UseNumber()
	if err := decoder.Decode(&fields); err != nil {
		return "", fmt.Errorf("read the arguments of %s: %w", tool, err)
	}
	for _, name := range ignored {
		delete(fields, name)
	}
	hash := sha256.New()
	if err := json.NewEncoder(hash).Encode([]any{tool, fields}); err != nil {
		return "", fmt.Errorf("hash the arguments of %s: %w", tool, err)
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
