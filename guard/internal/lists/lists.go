// Package lists makes the lists that the guard misses in the standard library.
package lists

import (
	"slices"
	"strings"
	"unicode"
)

// Filter returns a new list of the items that keep accepts.
func Filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}

// Words lists the runs of letters and digits in a text.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// Union gives the items of all the lists, sorted and once each.
func Union(all ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(all...))))
}
