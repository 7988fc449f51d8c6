package syntax

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/guardian/guardian/internal/language"
)

// Conversions names the function that each of Python's conversions, as in {!r}, stands for.
var Conversions = map[string]string{"r": "repr", "a": "ascii"}

// MaxDepth is the deepest nesting that a front end translates.
const MaxDepth = 1000

// ErrTooDeep is a front end's answer to a file nested past MaxDepth.
var ErrTooDeep = fmt.Errorf("it is nested deeper than the limit of %d levels", MaxDepth)

// File is one translated source file. It is never changed once built.
type File struct {
	Path string
	// Language is JavaScript for TypeScript too, and Python for a notebook.
	Language language.Language
	// Source is the text that offsets refer to: UTF-8 with \n line ends. For a
	// notebook it is the code cells, joined.
	Source string
	// Root is a Block. Its Notes apply to the whole file, as a Go build
	// constraint does.
	Root *Node
	// Broken reports that some region did not parse.
	Broken bool

	lineStarts []int
}

// Line returns the line, from 1, that holds a byte offset.
func (f *File) Line(offset int) int {
	if f.lineStarts == nil {
		f.lineStarts = []int{0}
		for i := range len(f.Source) {
			if f.Source[i] == '\n' {
				f.lineStarts = append(f.lineStarts, i+1)
			}
		}
	}
	line, _ := slices.BinarySearch(f.lineStarts, offset+1)
	return line
}

// Text returns the source of a node, or nothing for one from elsewhere.
func (f *File) Text(n *Node) string {
	if n == nil || n.Start < 0 || n.Start > n.End || n.End > len(f.Source) {
		return ""
	}
	return f.Source[n.Start:n.End]
}

// NormalNumber gives every spelling of a number the same text: 1_000, 0x3E8,
// 1e3 and 1000.0 are all "1000". The front end first removes any type suffix
// (18m, 5L, 3u8). An imaginary number ends in i. Text that is no number is returned as it is.
func NormalNumber(literal string) string {
	if size := strings.TrimRight(literal, "ij"); len(size) == len(literal)-1 && size != "" {
		return NormalNumber(size) + "i"
	}
	digits := strings.ReplaceAll(literal, "_", "")
	if n, err := strconv.ParseInt(digits, 0, 64); err == nil {
		return strconv.FormatInt(n, 10)
	}
	const longestInteger = 200
	if len(digits) <= longestInteger {
		if n, ok := new(big.Int).SetString(digits, 0); ok {
			return n.String()
		}
	}
	if f, err := strconv.ParseFloat(digits, 64); err == nil {
		return FormatNumber(f)
	}
	return literal
}

// FormatNumber spells a value as NormalNumber does.
func FormatNumber(f float64) string {
	if whole := int64(f); float64(whole) == f {
		return strconv.FormatInt(whole, 10)
	}
	return strconv.FormatFloat(f, 'g', -1, 64)
}
