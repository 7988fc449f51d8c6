// Package wordlist looks up words in lists that are written as one string, parted by spaces, and so cost nothing at start-up.
// It also splits texts and names into words.
package wordlist

import (
	"iter"
	"slices"
	"strings"
	"unicode"
)

// Has reports whether a list holds a word.
func Has(list, word string) bool {
	for from := 0; word != ""; {
		i := strings.Index(list[from:], word)
		if i < 0 {
			break
		}
		start := from + i
		if from = start + len(word); (start == 0 || list[start-1] <= ' ') && (from == len(list) || list[from] <= ' ') {
			return true
		}
	}
	return false
}

// HasWordOf reports whether a list in lower case holds any word of a name. Digits are part of no word.
func HasWordOf(list, name string) bool {
	words := strings.FieldsFunc(Spaced(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool { return Has(list, word) })
}

// Spaced gives a name in lower case, with a space wherever camel case starts a word.
func Spaced(name string) string {
	var spaced strings.Builder
	previous := ' '
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return spaced.String()
}

// Names yields the runs of the characters that names are made of.
func Names(text string) iter.Seq[string] {
	return strings.FieldsFuncSeq(text, func(r rune) bool { return !IsInName(r) })
}

// IsInName reports a letter, a digit or an underscore.
func IsInName(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }
