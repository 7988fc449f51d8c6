// Package lists has what the standard package slices lacks.
package lists

import (
	"iter"
	"slices"
)

// All reports whether something holds for every item.
func All[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// Any reports whether something holds for an item of a sequence.
func Any[T any](items iter.Seq[T], holds func(T) bool) bool {
	for item := range items {
		if holds(item) {
			return true
		}
	}
	return false
}

// Filter returns a new list of the items that keep accepts.
func Filter[T any](items []T, keep func(T) bool) []T {
	return Without(items, func(item T) bool { return !keep(item) })
}

// Union gives the items of all the lists, sorted and once each.
func Union(all ...[]string) []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(all...))))
}

// Without returns a new list that lacks the unwanted items.
func Without[S ~[]T, T any](items S, isUnwanted func(T) bool) S {
	return slices.DeleteFunc(slices.Clone(items), isUnwanted)
}

// First returns at most so many items from the start.
func First[S ~[]T, T any](items S, most int) S { return items[:min(len(items), most)] }
