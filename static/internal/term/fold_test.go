package term

import (
	"fmt"
	"strings"
	"testing"
)

func TestReadingMembersAndItems(t *testing.T) {
	expectRows(t, write, `
		(. shop total) => shop.total
		(. (call f) a)
		(. (map (: 'a' 1) (: 'b' 2) (: 'a' 3)) a) => 3
		(. (record (: 'a' 0)) a) => 0
		(. (map (: a 1)) a)
		(. (map (list 'a' 1)) a)
		(. ~(map (: 'a' 1)) a) => ~1
		(. ~(map (: 'a' 0)) a)
		(. ~(map (: 'a' 1)) b)
		(. ~(map (: 'a' (list))) a)
		(. ~(map (: 'a' (list 1))) a) => ~(list 1)
		(. ~(map (: 'a' x)) a) => x
		(. (choice c (map (: 'a' 1)) (map (: 'a' 2))) a) => (choice c 1 2)
		(. (choice c (map (: 'a' 1)) x) a)
		(. (choice c x (map (: 'a' 1))) a)
		(. (pick c (map) (map)) a)
		(at xs (key xs)) => (each xs)
		(at xs (key ys))
		(at xs (each xs))
		(at xs (- (len xs) 1)) => (at xs -1)
		(at xs (- (len xs) 2)) => (at xs -2)
		(at xs (- (len xs) 0))
		(at xs (- (len xs) n))
		(at xs (- (len xs)))
		(at xs (- (len ys) 1))
		(at xs (- (abs xs) 1))
		(at xs (+ (len xs) 1))
		(at x 'a') => x.a
		(at x ~'a')
		(at (list 1) 'a')
		(at (choice c (list 1) (list 2)) 0) => (choice c 1 2)
		(at (choice c (list 1) x) 0)
		(at (choice c x (list 1)) 0)
		(at (pick c (list 1) (list 2)) 0)
		(at (list a b) 0) => a
		(at (list a b) 1) => b
		(at (list a b) 2)
		(at (list a b) -1) => b
		(at (list a b) -2) => a
		(at (list a b) -3)
		(at (list a b) i)
		(at (set a b) 0)
		(at (list a b) ~0)
		(at (list a b) 0.5)
		(at (list (spread a) b) 1)
		(at ~(list 0 1) 0)
		(at ~(list 0 1) 1) => ~1
		(at (record (: 'a' 5) (: 'b' 6)) 0) => 5
		(at (record (: 'a' 5) (: 'b' 6)) 1) => 6
		(at (record (: 'a' 5)) 1)
		(at (record (: 'a' 5)) -1)
		(at (record (: 'a' 5)) i)
		(at (record 5) 0)
		(at (call f (: 1 5)) 1)
		(at (map (: 1 a) (: 0 b) (: 1 c)) 1) => c
		(at (map (: 1 a) (: 0 b)) 1) => a
		(at (map (list 1 a)) 1)
		(at (map (: 1 a)) ~1)
		(at (map (: 1 a)) 2)`)
}

func TestArithmeticIsDoneWhereEveryLanguageAgrees(t *testing.T) {
	expectRows(t, write, `
		(+ 2 3) => 5
		(- 2 3) => -1
		(* 2 3) => 6
		(/ 6 3) => 2
		(/ 1 4)
		(/ 1.5 2) => 0.75
		(/ 1 0.4) => 2.5
		(/ 1.5 0)
		(% 7 4) => 3
		(% 0 4) => 0
		(% 7 1) => 0
		(% -1 4)
		(% 7 0)
		(% 7 -4)
		(** 2 3) => 8
		(** 1 3) => 1
		(** 0 0)
		(<< 3 2) => 12
		(<< 3 0) => 3
		(<< 4 -1)
		(^ 3 2)
		(+ 9007199254740990 1) => 9007199254740991
		(+ 9007199254740991 1)
		(- 9007199254740993 5)
		(- 5 9007199254740993)
		(- ~2 3)
		(- 2 ~3)
		(+ 2 x) => (+ x 2)
		(* 2 x) => (* x 2)
		(- 2 x)
		(+ x 2)
		(+ x y)
		(+ y x)
		(+ x) => x
		(- 2) => -2
		(- -2) => 2
		(- 0) => 0
		(- 9007199254740993) => -9007199254740993
		(- ~2)
		(- x)
		(abs -2) => 2
		(abs x)
		(round 2)`)
	if a, b := read("(+ ~2 ~3)"), read("(+ ~3 ~2)"); !Same(a, b) {
		t.Errorf("%s differs from %s", write(a), write(b))
	}
}

func TestOperatorsOnTextAndCollections(t *testing.T) {
	expectRows(t, write, `
		(await 1) => 1
		(await (list x)) => (list x)
		(await (await x)) => (await x)
		(await (thrown x)) => (thrown x)
		(len (list a b)) => 2
		(len (map (: a 1))) => 1
		(len nil) => 0
		(len 'abc') => 3
		(len 'é')
		(len 12)
		(len ~(list 1))
		(len (list (spread x)))
		(len (record 1))
		(type (list 1))
		(+ 'a' x) => (concat 'a' x)
		(+ x 'a') => (concat x 'a')
		(+ (+ 'a' x) y) => (concat 'a' x y)
		(+ y (+ x 'a')) => (concat y x 'a')
		(- 'a' x)
		(+ (list a) (list b)) => (list a b)
		(+ (set a) (set b)) => (set a b)
		(+ (list a) x)
		(+ x (list a))
		(- (list a) (list b))
		(& (! a) (! b)) => (&& (! a) (! b))
		(| (! a) (! b)) => (|| (! a) (! b))
		(& true (! b)) => (! b)
		(& a (! b))
		(& (! a) b)
		(^ (! a) (! b))
		(| (map (: 'a' 1) (: 'b' 2)) (map (: 'b' 3) (: 'c' 4))) => (map (: 'a' 1) (: 'b' 3) (: 'c' 4))
		(| (map (: k 1)) (map (: k 2))) => (map (: k 1) (: k 2))
		(| (map (spread 1)) (map (spread 1))) => (map (spread 1) (spread 1))
		(| (map) x)
		(| x (map))
		(& (map) (map))
		(* 'ab' 2) => 'abab'
		(* 'ab' 0) => ''
		(* 'ab' -1)
		(* 'ab' n)
		(* (list a b) 2) => (list a b a b)
		(* (list a b) 200) => (list `+strings.TrimSpace(strings.Repeat("a b ", 200))+`)
		(* (list a b) 201)
		(* 'ab' 201)
		(* '' 400) => ''
		(* '' 401)
		(* ~(list a) 2)
		(% 'ab' 2)
		(?? nil y) => y
		(?? 0 y) => 0
		(?? ~nil y)
		(?? x y)
		(concat) => ''
		(concat '' x '') => (concat x)
		(concat 'a' 1 'b') => 'a1b'
		(concat 1) => '1'
		(concat 'a' true)
		(concat x 'a' 'b') => (concat x 'ab')
		(concat true 'a')
		(concat ~'a' 'b')
		(concat 'a' ~'b')
		(concat (concat x#399) y) => (concat x#399 y)
		(concat (concat x#400) y)`)
}

func TestFoldingStopsBeforeAValueGrowsVast(t *testing.T) {
	for length, want := range map[int]Kind{longestText - 1: String, longestText: Op} {
		if got := Apply("+", Text(strings.Repeat("a", length)), Text("b")); got.Kind != want {
			t.Errorf("a text of %d bytes and one more give the kind %d, want %d", length, got.Kind, want)
		}
	}
	for length, want := range map[int]Kind{longestText - 2: List, longestText - 1: Op} {
		if got := read(fmt.Sprintf("(+ (list a*%d) (list b))", length)); got.Kind != want {
			t.Errorf("a list of %d items and one more give the kind %d, want %d", length, got.Kind, want)
		}
	}
}

func TestSlices(t *testing.T) {
	expectRows(t, write, `
		(slice x nil nil nil) => x
		(slice x 0 (len x) nil) => x
		(slice x 0 2 nil) => (slice x nil 2 nil)
		(slice x 1 (len x) nil) => (slice x 1 nil nil)
		(slice x i (len y) nil)
		(slice x 1 (abs x) nil)
		(slice x 0 (len x) -1)
		(slice x nil nil 2)
		(slice x nil 0 nil) => (list)
		(slice x nil 0 -1)
		(slice x 1 2)
		(other x nil nil nil)
		(slice (list a b c d) 1 3 nil) => (list b c)
		(slice (list a b c d) nil 1 nil) => (list a)
		(slice (list a b c d) -1 nil nil) => (list d)
		(slice (list a b c d) -9 9 nil) => (list a b c d)
		(slice (list a b c d) 0 nil 2) => (list a c)
		(slice (list a b c d) nil nil 5) => (list a)
		(slice (list a b c d) nil nil -1)
		(slice (list a b c d) nil nil 0)
		(slice (list a b) i nil nil)
		(slice (list a b) nil j nil)
		(slice (list a b) nil nil k)
		(slice ~(list a b) 1 nil nil)
		(slice (list a (spread b)) 1 nil nil)
		(slice (map (: a 1) (: b 2)) 1 nil nil)`)
}

func TestChoicesAndConnectives(t *testing.T) {
	expectRows(t, write, `
		(choice 1 a b) => a
		(choice '' a b) => b
		(choice c a a) => a
		(choice c 1 ~1)
		(choice c true (! a)) => (|| c (! a))
		(choice c false (! a)) => (&& (! c) (! a))
		(choice c false true) => (! c)
		(choice c true a)
		(choice c ~true false)
		(choice c 1 false)
		(choice (throws f) (thrown f) nil) => (thrown f)
		(choice (throws g nil) (thrown f) nil)
		(choice (throws f nil) (thrown f) 0)
		(choice (throws f nil) (len f) nil)
		(choice (! c) a b) => (choice c b a)
		(choice 1 a b c)
		(pick 1 a b)
		(&&) => true
		(||) => false
		(&& a) => a
		(&& 0 a) => 0
		(&& a 0)
		(&& a false b) => false
		(&& 1 a) => a
		(&& a 1 b) => (&& a b)
		(&& a 1)
		(&& a true) => a
		(&& 1 2) => 2
		(&& 1 ~true) => ~true
		(|| 1 a) => 1
		(|| a true) => true
		(|| a false) => a
		(|| a '')
		(&& a b a) => (&& a b)
		(&& (object 1 a) (object 2 a)) => (&& a a)
		(&& (&& a b) c) => (&& a b c)
		(&& (|| a b) c)
		(&& (&& a#23) c) => (&& a#23 c)
		(&& (&& a#24) c)
		(! 0) => true
		(! 'a') => false
		(! (! a)) => a
		(! (choice c 'a' '')) => (! c)
		(! (choice c 0 1)) => c
		(! (choice c a 1))
		(! (choice c 1 a))
		(! (pick c 1 0))
		(! (some (less (each x) 1))) => (! (less (each x) 1))
		(! (some true))
		(! (&& a b)) => (|| (! a) (! b))
		(! (|| a b)) => (&& (! a) (! b))
		(! (&& a (|| b (&& c d)))) => (|| (! a) (&& (! b) (|| (! c) (! d))))
		(! (&& a (|| b (&& c (|| d e)))))`)
}

func TestTruth(t *testing.T) {
	expectRows(t, func(x *Term) string {
		if holds, known := x.Truth(); known {
			return fmt.Sprint(holds)
		}
		return "unknown"
	}, `
		nil => false
		0 => false
		'0' => true
		'false' => true
		~1 => unknown
		x => unknown
		(func) => true
		(list) => false
		(list 0) => true
		(list (spread x)) => unknown
		(record 1) => unknown
		(concat 'a' x) => true
		(concat ~'' x) => unknown
		(concat x y) => unknown`)
}

func TestWhatIsACondition(t *testing.T) {
	expectRows(t, func(x *Term) string { return fmt.Sprint(x.IsCondition()) }, `
		(less a 1) => true
		(! a) => true
		(some a) => true
		(&& a (! b)) => true
		(|| a (! b)) => true
		(|| (! a) b) => false
		(+ a (! b)) => false
		a => false`)
}

func TestACollectionOfProblemsIsEmptyIfNoneArose(t *testing.T) {
	expectRows(t, write, `
		(! (list (spread (many (when c x))))) => (! c)
		(! (map (spread (many (when c x))))) => (! c)
		(! (list (spread (many (when c (when d x)))))) => (|| (! c) (! d))
		(! (list (spread (many (when c x))) (spread (many (when d x))))) => (&& (! c) (! d))
		(! (list (spread (list (spread (many (when c x))))))) => (! c)
		(! ~(list (spread (many (when c x)))))
		(! (record (spread (many (when c x)))))
		(! (list (spread (many x))))
		(! (list (spread (few (when c x)))))
		(! (list (spread (many (when c x))) (len (many (when c x)))))
		(! (list (spread (many (when c x))) (spread y)))
		(! (list (spread (list))))
		(! (list (spread (many (when (equal (each xs) 1) x))))) => (! (contains xs 1))
		(equal (list (spread (many (when c x)))) (list)) => (! c)
		(loose (list (spread (many (when c x)))) nil) => (! c)
		(equal (len (list (spread (many (when c x))))) 0) => (! c)
		(equal (len (list (spread (many (when c x))))) 1)
		(equal (abs (list (spread (many (when c x))))) 0)
		(equal (list (spread (many (when c x)))) (list 1))
		(equal (list (spread (many (when c x)))) 0)
		(equal (+ (choice c 1 0) 1) 0) => false
		(equal (+ (choice c 0 (+ n 1)) 1) 0) => false
		(equal (+ (choice c 1 0) 1) 1)
		(equal (+ (choice c 1 0) 1) '')
		(equal (+ (choice c 1 0) 2) 0)
		(equal (+ (choice c a 0) 1) 0)
		(equal (+ (choice (+ a b) a 0) 1) 0)
		(equal (+ (pick c 1 0) 1) 0)
		(equal (- (choice c 1 0) 1) 0)
		(equal (+ (choice c 1 0) 1 x) 0)`)
	expectRows(t, func(x *Term) string { return fmt.Sprint(x.Varies()) }, `
		(call f (each xs)) => true
		(call f (key xs)) => true
		(call f xs) => false`)
}
