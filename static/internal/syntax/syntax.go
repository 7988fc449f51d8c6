// Package syntax is the one small tree that every language is translated into.
//
// A front end keeps what a program does and drops how it is spelled: comments,
// docstrings, parentheses, type annotations, type arguments, casts, access
// modifiers, unwrapping marks (!! try) and pointer
// dereferences. It knows no test framework: a test is an ordinary function or
// call here. Statements and expressions share one node type, and any
// expression may stand as a statement.
package syntax

// Kind says what a Node is, and so which of its fields are set. Fields that a
// kind does not list are zero. Those marked with ? may be nil.
type Kind uint8

// Values.
const (
	// Opaque is anything without a kind of its own. Text: what it is, such as
	// the grammar's node type, or the source text of a leaf. List: its parts,
	// which are still evaluated, so checks inside them count.
	Opaque Kind = iota
	// Error is a region that did not parse. List: whatever statements could
	// be recovered from it.
	Error
	// Name is an identifier. Text: the name, without backticks; a PHP variable keeps its $.
	// this, $this, self:: and static:: are all the name [Self]; Ruby's @x is a
	// Member of it. The base class is [Super]. JavaScript's undefined is a Name.
	Name
	// String is a string, character or symbol. Text: the value, escapes
	// decoded. A regular expression is a Call of [Regexp] on its pattern and flags.
	String
	// Number is a numeric literal. Text: as [NormalNumber] gives it.
	Number
	// Bool is a boolean literal. Text: "true" or "false".
	Bool
	// Null is nil, null or None.
	Null
	// Template is an interpolated string. List: String parts and expressions.
	Template
	// List is an array, tuple or set literal, or several values that are
	// returned or assigned together. List: the items, which may be Spread.
	// Text: "set" for a set, else empty. X?: the Name of its type in Go, as also for a Map.
	List
	// Map is a dictionary or untyped object literal. List: Pair and Spread.
	// An identifier key, as in {a: 1} and the shorthand {a}, is a String.
	Map
	// Record is a literal of a declared type: a Go or Rust struct, a C# object
	// initializer. X?: the type, as a Name, Member or, if anonymous, a Class.
	// List: Pairs with String keys, or bare values in the order of the fields.
	Record
	// Pair is an entry of a Map or Record, or a named argument. X: the key,
	// a String for a name. Y: the value.
	Pair
	// Spread is *x, **x, ...x or x... in a call, literal or pattern. X: the
	// operand. Text: "**" where it spreads named arguments.
	Spread
	// Member is x.name, x::name, x->name or x\name. X: the owner. Text: the
	// name. Foo.class, Foo::class, Foo.self and typeof(Foo) are just Foo.
	Member
	// Index is x[y]. X: the collection. Y: the key.
	Index
	// Slice is x[low:high:step]. X: the collection. List: the three bounds,
	// each of which may be nil.
	Slice
	// Call is a call, a constructor (new Foo(a) is Foo(a)), a macro (its name
	// ends in !, also in Swift) or a keyword that acts as a function: the assert
	// statement calls the Name "assert", and so for typeof, del and delete.
	// X: the callee. List: the arguments, as values, Pairs and Spreads; a
	// trailing block is a last argument of kind Func. Y?: the first type
	// argument, as in Assert.Throws<T>(). An infix call, a shouldBe b, is
	// a.shouldBe(b). A Ruby call with neither receiver, arguments nor
	// block is a Name.
	Call
	// Unary applies Text to X: "!" (also for not), "-", "+", "~", or "&" where
	// a variable is handed out to be written (&x, &mut x, out x, ref x).
	// Flags: Declare for out, which is written without being read; on X too for out var x.
	Unary
	// Binary applies Text to X and Y. Operators with a shared meaning have one
	// spelling: && || == != < <= > >= + - * / % and
	//
	//	"===" "!=="   identity or strict equality, also Python's is and is not
	//	"~=" "!~="    equality that converts types: == and != in JavaScript and PHP
	//	"in"          X is an item of Y; not in is Unary "!" around it
	//	"instanceof"  X has the type Y, also is in Kotlin, C# and Swift
	//	"=~"          X matches the pattern Y
	//	".." "..="    a range without and with its end
	//
	// Others keep their own spelling. A chain, a < b < c, is joined by &&.
	Binary
	// Await waits for X.
	Await
	// Func is a function, method, closure or block. Text: its name, if it has
	// one; a constructor is named [Constructor]. List: Params. Body?: a Block;
	// an expression body is a Block holding a Return. Notes: annotations.
	// X?: for a method declared outside its type, as in Go, the type's Name.
	// Flags: Async, Static, Getter, Private. A closure that declares no
	// parameters has none here; the interpreter binds it, $0 and _1.
	Func
	// Param is a parameter. X: a Name, or a pattern as in Assign. Y?: the
	// default value. Text: the declared type without pointer marks or type
	// arguments, such as "testing.T". Flags: Rest, NamedRest, Receiver.
	// Notes: annotations.
	Param
	// Comprehension builds a collection. Body: a ForEach, around further
	// ForEach and If nodes, around a Yield of the item (a Pair for a map).
	// Text: "set" or "map", else empty.
	Comprehension
)

// Statements. If, Switch, Try and Block may also stand as values.
const (
	// Block is a sequence. List: the statements.
	Block Kind = iota + Comprehension + 1
	// Assign binds or stores. X: the target, which is a Name, Member or Index,
	// or a pattern: a List of targets, or a Map of Pairs from key to target;
	// in a pattern, Spread takes the rest and an Assign gives a default.
	// Y?: the value. Text: the operator of a compound assignment ("+" for +=
	// and ++), else empty. Flags: Declare, Static. Notes: a field's annotations.
	Assign
	// If is a conditional statement or expression; unless and guard negate X.
	// X: the condition. Body?, Else?: the branches. A statement that belongs
	// to the condition (if x := f(); ..., if let) goes before the If, in a
	// Block around both.
	If
	// Switch chooses among arms. X?: the value; without it each arm's tests
	// are conditions. List: Arms.
	Switch
	// Arm is one branch of a Switch. List: the values it is taken for; none
	// for the default. Body: the branch.
	Arm
	// ForEach loops over a collection. X?: the target for each item, as in
	// Assign. Else?: the target for the index or key, where the loop itself
	// yields both, as in Go and PHP. Y: the collection. Body: the body.
	ForEach
	// Loop is any other loop. X?: the condition. Y?: the step, such as i++.
	// Body: the body. Its initializer goes before it, in a Block around both.
	Loop
	// Try guards Body. List: Catches. Else?: runs if nothing was thrown.
	// Y?: the finally block. A Ruby body with rescue clauses is a Try.
	Try
	// Catch is a handler. List: the types caught; none for all. X?: the Name
	// that the error is bound to. Body: the handler.
	Catch
	// With runs Body inside a context manager or resource; several are nested.
	// Y: the manager. X?: the target it is bound to.
	With
	// Return leaves the function, with X? as its value.
	Return
	// Yield hands X? to the caller of a generator, fixture or Ruby method.
	Yield
	// Throw raises X, or without X the error being handled.
	Throw
	// Break leaves a loop or Switch.
	Break
	// Continue starts a loop's next turn.
	Continue
	// Defer runs X, a Call or a Block, when the function returns.
	Defer
	// Class is a class, struct, object, module, extension or impl block;
	// namespaces are dropped and their contents kept. Text: its name.
	// List: its bases and interfaces. Body?: a Block of methods (Func), fields
	// (Assign with Declare, in order) and nested Classes. Notes: annotations.
	// Y?: a Func that it passes to its base's constructor. Flags: Abstract.
	// Else?: for Go's named slice or map, an empty List or Map whose X is the type of its items.
	Class
	// Import binds one name from another module. Text: the module as written
	// ("os.path", "./cart", ".helpers", "net/http"). Y?: a String, the name
	// taken from the module; nil for the module itself or its default export.
	// X?: the local Name; nil where every name is taken (import *). JavaScript's
	// require stays a Call, and export is dropped from what it declares.
	Import
)

// Names with a meaning of their own.
const (
	Self        = "self"
	Super       = "super"
	Constructor = "<init>"
	Regexp      = "<regexp>"
	// Yielded is the item of a loop that stands for yield from.
	Yielded = "<item>"
	// CompiledIf is called on its condition by the note on a declaration inside #if. Where only
	// an attribute is inside, that is a second argument.
	CompiledIf = "<if>"
	// Extended is a base of a Class that adds to a type declared in another file.
	Extended = "<extended>"
	// Inferred is the owner in Swift's .name, whose type is left to the compiler.
	Inferred = "<inferred>"
	// TargetTyped names the class of C#'s new(), where no declaration supplies it.
	TargetTyped = "<new>"
)

// Flags are the modifiers that change what a declaration does.
type Flags uint16

// The modifiers.
const (
	Declare   Flags = 1 << iota // the Assign makes a new variable or field: let, var, val, :=
	Async                       // calling the Func gives a promise
	Static                      // the member belongs to the class, not to an instance
	Getter                      // reading the member calls the Func: a computed property
	Private                     // the member is private or protected, so a runner may not see it
	Abstract                    // the Class cannot be instantiated
	Rest                        // the Param takes the remaining positional arguments
	NamedRest                   // the Param takes the remaining named arguments
	Trailing                    // the Func is the block of a Ruby call, or the Param takes that block
	Receiver                    // the Param is the method's own instance, as in Go and Rust
	Optional                    // the Member is read with ?. or &., so only if its owner is there
	Lazy                        // the Comprehension runs only as its items are read
	Valued                      // the Func declares a result, where it could be void
	Extending                   // the Param takes a function that is called as a method, as Kotlin's Cart.() -> Unit
	Goroutine                   // the Func is the body of a go statement
)

// Node is a statement or expression.
type Node struct {
	Kind  Kind
	Flags Flags
	// Start and End are byte offsets into the file's Source.
	Start, End int
	Text       string
	X, Y       *Node
	Body, Else *Node
	List       []*Node
	// Notes are the annotations, attributes and decorators on a declaration,
	// in source order, each a Name, Member or Call. A tag in a documentation
	// comment that a runner obeys (@dataProvider rows) is a Call on Strings.
	Notes []*Node

	// shape caches [Node.Shape].
	shape uint64
}

// Has reports whether the node carries the flag.
func (n *Node) Has(flag Flags) bool { return n.Flags&flag != 0 }

// Walk calls visit on n and then, while visit returns true, on all below it.
func Walk(n *Node, visit func(*Node) bool) {
	if n == nil || !visit(n) {
		return
	}
	for _, note := range n.Notes {
		Walk(note, visit)
	}
	Walk(n.X, visit)
	Walk(n.Y, visit)
	for _, item := range n.List {
		Walk(item, visit)
	}
	Walk(n.Body, visit)
	Walk(n.Else, visit)
}
