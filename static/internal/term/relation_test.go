package term

import (
	"fmt"
	"strings"
	"testing"
)

func TestEqualities(t *testing.T) {
	expectRows(t, write, `
		(equal 1 x) => (equal x 1)
		(equal x y)
		(identical x 1) => (equal x 1)
		(strict x State.OPEN) => (equal x State.OPEN)
		(identical x y)
		(loose x 1)
		(equal 1 1) => true
		(equal 1 2) => false
		(loose 1 1) => true
		(loose 1 '1')
		(equal ~1 1)
		(equal ~1 ~1)
		(equal (object 1 (sentinel)) (object 1 (sentinel))) => true
		(equal (object 1 (sentinel)) (object 2 (sentinel))) => false
		(equal (sentinel) 1) => false
		(equal (sentinel) (list x)) => false
		(equal (sentinel) x)
		(equal (call f) (sentinel))
		(equal (func) nil) => false
		(equal (func) 0)
		(equal (func) ~nil)
		(equal (present x) nil) => false
		(equal (concat 'a' x) nil) => false
		(equal (concat x) nil)
		(equal (+ x y) nil)
		(equal (list x) nil) => false
		(equal ~(list x) nil) => false
		(equal ~(list) nil)
		(equal (fallback x 0) 1) => (equal x 1)
		(equal (fallback x 1) 1)
		(equal (fallback x 1) 0) => (equal x 0)
		(equal (fallback x 0) y)
		(equal (fallback x (default)) 1) => (equal x 1)
		(equal (fallback x (default)) 0)
		(equal x (pattern (less it 3))) => (less x 3)
		(equal (less x 1) true) => (less x 1)
		(equal (less x 1) false) => (! (less x 1))
		(equal (less x 1) ~true)
		(equal (less x 1) 1)
		(equal x true)
		(equal (position xs a) -1) => (! (contains xs a))
		(equal (position xs a) false) => (! (contains xs a))
		(loose (position xs a) false)
		(equal (position xs a) '-1')
		(equal (position xs a) 0)
		(equal (diff a 1) '') => (equal a 1)
		(equal (order a 1) 0) => (equal a 1)
		(equal (order a 1) 1)
		(equal (len (diff a 1)) 0) => (equal a 1)
		(equal (len (diff a 1)) 1)
		(equal (abs (diff a 1)) 0)
		(equal (len x) 0)
		(equal (choice c 1 x) 1) => (|| c (equal x 1))
		(equal (choice c 2 x) 1) => (&& (! c) (equal x 1))
		(equal (choice c x 1) 1) => (|| (! c) (equal x 1))
		(equal (choice c x 2) 1) => (&& c (equal x 1))
		(equal (choice c x y) 1)
		(loose (choice c 1 x) 1)
		(equal (choice c (list) x) (list))`)
}

func TestCollectionsThatOnlyGroupValuesAreComparedByItem(t *testing.T) {
	expectRows(t, write, `
		(equal (list a b) (list 1 2)) => (&& (equal a 1) (equal b 2))
		(equal (list a b) (list 1))
		(equal (set a b) (set 1 2))
		(equal ~(list a) (list 1))
		(equal (list a) ~(list 1))
		(equal (list (spread a)) (list 1))
		(equal (list a) (list (spread b)))
		(equal (list a) (map (: 1 2)))
		(equal (map (: a 1)) (list 1))
		(equal (list a*23) (list 1*23)) => (equal a 1)
		(equal (list a*24) (list 1*24))
		(equal (map (: 'a' x) (: 'b' y)) (map (: 'b' 2) (: 'a' 1))) => (&& (equal x 1) (equal y 2))
		(equal (map (: 'a' x)) (map (: 'b' 1)))
		(equal (map (: 'a' x)) (map (: 'a' 1) (: 'b' 2)))
		(equal (map (spread 'a')) (map (: 'a' 1)))
		(equal ~(map (: 'a' x)) (map (: 'a' 1)))
		(equal (map (: 'a' x)) ~(map (: 'a' 1)))
		(equal (record (: 'a' x)) (map (: 'a' 1)))
		(equal (map (: 'a' x)) (record (: 'a' 1)))`)
	for size, split := range map[int]bool{widestJoin - 1: true, widestJoin: false} {
		got := read(fmt.Sprintf("(equal (map %s) (map %s))", strings.Repeat("(: 'a' x)", size), strings.Repeat("(: 'a' 1)", size)))
		if Same(got, read("(equal x 1)")) != split {
			t.Errorf("maps of %d entries give %s", size, got)
		}
	}
}

func TestBoundsAndMargins(t *testing.T) {
	expectRows(t, write, `
		(less 1 x) => (greater x 1)
		(greater 1 x) => (less x 1)
		(greater x y) => (less y x)
		(less x y)
		(greater (abs x) (call f))
		(less (call f) (abs x)) => (greater (abs x) (call f))
		(less (abs x) (abs y))
		(less 1 2) => true
		(less 2 2) => false
		(less 3 2) => false
		(greater 3 2) => true
		(greater 2 2) => false
		(greater 1 2) => false
		(less ~1 2)
		(less ~1 ~2)
		(less 'a' 2)
		(less 1 'a')
		(less (abs (- x 5)) 0.1) => (near x 5 0.1 nil)
		(greater (abs (- x 5)) 0.1) => (! (near x 5 0.1 nil))
		(less (abs (+ x 5)) 0.1)
		(less (abs (- x)) 0.1)
		(less (round (- x 5)) 0.1)
		(greater (position xs a) -1) => (contains xs a)
		(less (position xs a) 0) => (! (contains xs a))
		(greater (position xs a) 0)
		(greater (position xs a) ~-1)
		(less (position xs a) -1)
		(less (position xs a) n)
		(greater x -1)
		(less x 0)
		(less (len x) 0) => false
		(less (len x) 1) => (equal (len x) 0)
		(less (len x) 2)
		(less (len x) n)
		(greater (len x) -1) => true
		(greater (len x) 0) => (! (equal (len x) 0))
		(greater (len x) 1)
		(near 5 x 0.1) => (near x 5 0.1 nil)
		(near x y 0.1 nil)
		(near x 5 0) => (equal x 5)
		(near x 5 0 0.1)
		(near x 5 nil nil)
		(near 4 5 1) => true
		(near 3 5 1) => false
		(near 7 5 1) => false
		(near ~4 5 1 nil)
		(near 4 5 m nil)
		(near 'a' 5 9 nil)
		(near 4 'a' 9 nil)`)
	expectRows(t, func(x *Term) string {
		if margin, known := x.Margin(); known {
			return fmt.Sprint(margin)
		}
		return "unknown"
	}, `
		(near x y 2) => 2
		(near x -8 nil 0.5) => 4
		(near x 8 5 0.5) => 5
		(near x y nil 0.5) => unknown
		(near x 8 nil r) => unknown
		(near x 8 m) => unknown`)
}

func TestMembershipAndTypes(t *testing.T) {
	expectRows(t, write, `
		(truthy x) => x
		(throws f) => (throws f nil)
		(subset x (list 1 2)) => (&& (contains x 1) (contains x 2))
		(subset x (map (: 'a' 1) (: 'b' (map (: 'c' 2))))) => (&& (equal x.a 1) (equal x.b.c 2))
		(subset x (map (: 'a' (map)))) => (equal x.a (map))
		(subset x (map (: 'a' (list 1)))) => (equal x.a (list 1))
		(subset x (list))
		(subset x (list (spread y)))
		(sameItems x (list 1 2)) => (sameItems x (set 1 2))
		(sameItems x y)
		(sameItems (list 2 1) (list 1 2)) => true
		(sameItems (list 2 3) (list 1 2)) => false
		(sameItems 'ab' (list 1)) => (sameItems 'ab' (set 1))
		(contains (list 1 2) x) => (|| (equal x 1) (equal x 2))
		(contains ~(list 1 2) x)
		(contains (list (spread y)) x)
		(contains (list 1*23) x) => (equal x 1)
		(contains (list 1*24) x)
		(contains (list 1*24) 1) => true
		(contains (list 1*24) 2) => false
		(contains (map (: 'a' 1)) 'a') => true
		(contains (map (: 'a' 1)) 1) => false
		(contains (map (: 'a' 1)) x)
		(contains (call (. (call f) keys)) 'a') => (contains (call f) 'a')
		(contains (call (. (call f) values)) 'a')
		(contains (call (. (call f) keys) 1) 'a')
		(contains (call keys) 'a')
		(prefix (call (. (call f) keys)) 'a')
		(prefix (list 1) 1)
		(prefix (map (: 1 2)) 1)
		(contains 'abc' 'b') => true
		(contains 'abc' 'd') => false
		(contains 'abc' 1)
		(contains 12 '1')
		(contains ~'abc' 'b')
		(contains 'abc' ~'b')
		(prefix 'abc' 'a') => true
		(prefix 'abc' 'c') => false
		(suffix 'abc' 'c') => true
		(suffix 'abc' 'a') => false
		(prefix x '') => true
		(suffix x '') => true
		(prefix x ~'')
		(prefix x nil)
		(contains x '')
		(throws x '')
		(throws 'a' 'a')
		(throws x object)
		(throws x (| A B))
		(isa x object) => true
		(isa x any) => true
		(isa x A)
		(isa x (| A B)) => (|| (isa x A) (isa x B))
		(isa x (| A B C))
		(isa x (& A B))
		(isa x (list A B)) => (|| (isa x A) (isa x B))
		(isa x (list (spread ts)))
		(isa x (map (: A B)))
		(some (equal (each xs) 1)) => (contains xs 1)
		(some (equal (call f) (each xs))) => (contains xs (call f))
		(some (less (each xs) 1))
		(some (equal (len xs) 1))
		(some false) => false
		(some x)`)
}

func TestAPatternThatIsOnlyTextIsThatText(t *testing.T) {
	expectRows(t, write, `
		(matches x 'ab') => (contains x 'ab')
		(matches x (regexp 'ab')) => (contains x 'ab')
		(matches x '.*ab.*') => (contains x 'ab')
		(matches x '^ab') => (prefix x 'ab')
		(matches x '\Aab') => (prefix x 'ab')
		(matches x 'ab$') => (suffix x 'ab')
		(matches x 'ab\z') => (suffix x 'ab')
		(matches x '^ab\Z') => (equal x 'ab')
		(matches x '\\a\.b\$') => (contains x '\a.b$')
		(matches x 'a.b')
		(matches x 'a\d')
		(matches x 'a\')
		(matches x 'a$b')
		(matches x p)`)
}

func TestWhatLooksLikeAnExpectedValue(t *testing.T) {
	expectRows(t, func(x *Term) string { return fmt.Sprint(x.Certainty()) }, `
		0 => 5
		(pattern it) => 5
		~1 => 4
		~(list 1) => 4
		(list x) => 3
		(concat x y) => 3
		x => 2
		~0 => 1
		~(list) => 1
		~(list x) => 1
		(call f) => 1`)
}
