// Package textfile turns a file as people save it into clean text.
package textfile

import (
	"bytes"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Decode returns data as UTF-8 with LF line ends. A byte order mark picks the encoding and is
// dropped; without one the bytes are kept as they are.
func Decode(data []byte) []byte {
	// The Unicode decoders replace what they cannot read, so there is no error to report.
	text, _, _ := transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n"))
}
