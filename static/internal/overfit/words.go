package overfit

import (
	"slices"
	"strings"
	"unicode"

	"github.com/guardian/guardian/internal/words"
	"github.com/guardian/guardian/static/internal/wordlist"
)

// vocabulary is a list of words in lower case, separated by spaces. It costs nothing until it is asked.
type vocabulary string

// has ignores case.
func (v vocabulary) has(word string) bool {
	return wordlist.Has(strings.ToLower(string(v)), strings.ToLower(word))
}

// hasWordOf reports whether one of the words of an identifier is listed.
func (v vocabulary) hasWordOf(identifier string) bool {
	return slices.ContainsFunc(wordsOf(identifier), v.has)
}

// wordsOf splits at punctuation, and where camel case starts a word.
func wordsOf(identifier string) []string { return tokensOf(wordlist.Spaced(identifier)) }

// tokensOf gives the runs of letters and digits in a text, in lower case.
func tokensOf(text string) []string {
	return slices.Collect(words.Runs(strings.ToLower(text)))
}

// plainName drops how languages spell a name: start_with? is startwith, and StartsWith is startswith.
func plainName(name string) string { return strings.Join(tokensOf(name), "") }

func isCapitalized(name string) bool {
	name = strings.TrimLeft(name, "_")
	return name != "" && unicode.IsUpper(rune(name[0]))
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}
