package lists

import (
	"slices"
	"testing"
)

func isOdd(n int) bool { return n%2 == 1 }

func TestAllAndAny(t *testing.T) {
	for _, tt := range []struct {
		items    []int
		all, any bool
	}{{nil, true, false}, {[]int{1, 3}, true, true}, {[]int{2, 3}, false, true}, {[]int{2}, false, false}} {
		if all, some := All(tt.items, isOdd), Any(slices.Values(tt.items), isOdd); all != tt.all || some != tt.any {
			t.Errorf("%v: all is %v, and any %v", tt.items, all, some)
		}
	}
}

func TestWithoutLeavesItsInputAlone(t *testing.T) {
	items := []int{1, 2, 3}
	if got := Without(items, isOdd); !slices.Equal(got, []int{2}) || !slices.Equal(items, []int{1, 2, 3}) {
		t.Errorf("got %v, and left %v", got, items)
	}
}

func TestFirstStopsAtTheEnd(t *testing.T) {
	if few, all := First([]int{1, 2}, 1), First([]int{1, 2}, 5); !slices.Equal(few, []int{1}) || !slices.Equal(all, []int{1, 2}) {
		t.Errorf("got %v and %v", few, all)
	}
}

func TestFilterAndUnion(t *testing.T) {
	if got := Filter([]int{1, 2, 3}, isOdd); !slices.Equal(got, []int{1, 3}) {
		t.Errorf("filtered to %v", got)
	}
	if got := Union([]string{"b", "a"}, []string{"b"}); !slices.Equal(got, []string{"a", "b"}) {
		t.Errorf("the union is %v", got)
	}
}
