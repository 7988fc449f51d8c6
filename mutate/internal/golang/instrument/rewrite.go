// Package instrument puts mutants behind a run-time switch, and speaks to the binaries that result.
package instrument

import (
	"bytes"
	"cmp"
	"fmt"
	"go/parser"
	"go/token"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/golang/mutant"
)

// Site is one switchable mutant of a file.
type Site struct {
	Slot backend.Slot
	mutant.Switch
}

// Plan says what to put into a file.
type Plan struct {
	Sites []Site
	Loops []mutant.Loop
	// Marks gives the mark of each function, by the offset just inside its opening brace.
	Marks map[int]backend.Mark
	// Runtime is the import path of RuntimePackage.
	Runtime string
}

// Rewrite returns source with every site behind the switch, and the turns of loops counted. It keeps types, the
// order of evaluation and line numbers.
func Rewrite(source []byte, plan Plan) ([]byte, error) {
	// The file may hold syntax that is newer than this parser, which reads on past it.
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	if !file.Package.IsValid() {
		return nil, err
	}
	afterName := int(file.Name.End() - file.FileStart)
	edits := []edit{{at: afterName, text: fmt.Sprintf("; import %s %q", alias, plan.Runtime)}}
	for at, mark := range plan.Marks {
		edits = append(edits, edit{at: at, rank: markRank, text: fmt.Sprintf(" %s.Mark(%d); ", alias, mark)})
	}
	var turns []edit
	for i, loop := range plan.Loops {
		turns = append(turns, edit{at: loop.Body, text: turn(uint8(i), loop)})
	}
	if edits = append(edits, turns...); err == nil {
		edits = append(edits, bypasses(source, file, plan.Sites, turns)...)
	}
	for depth, w := range wrappers(splitSwaps(source, plan.Sites)) {
		edits = append(edits,
			edit{at: w.Node.Start, phase: opening, rank: depth, text: " " + w.open},
			edit{at: w.Node.End, phase: closing, rank: -depth, text: w.close})
		if w.Op != "" && w.Form != mutant.Invert {
			edits = append(edits, edit{at: w.OpAt, phase: replacing, drop: len(w.Op), text: w.operator})
		}
	}
	return apply(source, edits), nil
}

var buildLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)\A((?:[ \t\r]*(?://.*|/\*(?s:.*?)\*/[ \t\r]*)?\n)*?)//go:build ([^\r\n]*)`)
})

// WithGenerics raises the language version of one file, which a build constraint can do.
func WithGenerics(source []byte) []byte {
	source = bytes.TrimPrefix(source, []byte("\ufeff"))
	if buildLine().Match(source) {
		return buildLine().ReplaceAll(source, []byte("${1}//go:build (${2}) && go1.21"))
	}
	return append([]byte("//go:build go1.21\n\n//line :1:1\n"), source...)
}

// turn folds the measures of progress into one, with weights that keep a rise in one from hiding a fall in the next.
func turn(id uint8, loop mutant.Loop) string {
	if loop.InTest {
		return fmt.Sprintf(" %s.TestTurn(%d); ", alias, id)
	}
	progress := "0"
	for i, measure := range loop.Progress {
		progress += fmt.Sprintf(" + %d*%s.Float(%s)", 7*i*i+1, alias, measure)
	}
	idleCost := blindTurnCost
	if len(loop.Progress) > 0 {
		idleCost = stuckTurnCost
	}
	return fmt.Sprintf(" %s.Turn(%d, %s, %d); ", alias, id, progress, idleCost)
}

// RewriteTest returns a test file with the turns of its loops counted, or nil if there is nothing to count.
func RewriteTest(source []byte, runtimePath string) []byte {
	file, err := parser.ParseFile(token.NewFileSet(), "", source, parser.SkipObjectResolution)
	loops := mutant.TestLoops(file)
	if err != nil || len(loops) == 0 {
		return nil
	}
	rewritten, _ := Rewrite(source, Plan{Loops: loops, Runtime: runtimePath}) // It fails only where parsing does.
	return rewritten
}

// The order of edits at one offset.
const (
	closing = iota
	opening
	replacing
)

// The ranks of what comes first in a function, and last.
const (
	markRank      = math.MinInt32
	bypassRank    = markRank + 1
	bypassEndRank = math.MaxInt32
)

type edit struct {
	at, phase, rank int
	drop            int
	text            string
}

func apply(source []byte, edits []edit) []byte {
	slices.SortFunc(edits, func(a, b edit) int {
		return cmp.Or(cmp.Compare(a.at, b.at), cmp.Compare(a.phase, b.phase), cmp.Compare(a.rank, b.rank))
	})
	var out []byte
	copied := 0
	for _, e := range edits {
		out = append(append(out, source[copied:e.at]...), e.text...)
		copied = e.at + e.drop
	}
	return append(out, source[copied:]...)
}

// splitSwaps turns each swap into two sites with one slot, of which each yields the other's value.
func splitSwaps(source []byte, sites []Site) []Site {
	var split []Site
	for _, site := range sites {
		if site.Form != mutant.Swap {
			split = append(split, site)
			continue
		}
		half := func(node, other mutant.Span) Site {
			return Site{site.Slot, mutant.Switch{Form: mutant.Value, Node: node, Type: site.Type, Text: string(source[other.Start:other.End])}}
		}
		split = append(split, half(site.Node, site.Other), half(site.Other, site.Node))
	}
	return split
}

// wrapper is the text that goes around a site's node, and over its operator.
type wrapper struct {
	Site
	open, operator, close string
}

// wrappers returns the wrappers of sites, outer ones first.
func wrappers(sites []Site) []wrapper {
	sites = slices.SortedFunc(slices.Values(sites), func(a, b Site) int {
		return cmp.Or(cmp.Compare(a.Node.Start, b.Node.Start), cmp.Compare(b.Node.End, a.Node.End),
			cmp.Compare(a.Form, b.Form), cmp.Compare(a.Slot, b.Slot))
	})
	var all []wrapper
	for i := 0; i < len(sites); i++ {
		site := sites[i]
		switch {
		case site.Form == mutant.Opposite:
			all = append(all, comparison(site, 0, site.Slot))
		case site.Form != mutant.Boundary:
			all = append(all, wrap(site))
		case i+1 < len(sites) && sites[i+1].Node == site.Node:
			// The two mutants of one comparison share a call, so that its operands are evaluated once.
			i++
			all = append(all, comparison(site, site.Slot, sites[i].Slot))
		default:
			all = append(all, comparison(site, site.Slot, 0))
		}
	}
	return all
}

const alias = "_guardian"

var functions = map[string]string{
	"<": "Less", "<=": "LessEqual", ">": "Greater", ">=": "GreaterEqual",
	"+": "Add", "-": "Subtract", "*": "Multiply", "/": "Divide",
}

// comparison ends in == so that, like the original, it is untyped and fits a named bool.
func comparison(site Site, boundary, opposite backend.Slot) wrapper {
	open := fmt.Sprintf("(%s.%s(%d, %d, ", alias, functions[site.Op], boundary, opposite)
	return wrapper{site, open, ",", ") == " + alias + ".True)"}
}

func wrap(site Site) wrapper {
	instance := ""
	if site.Type != "" {
		instance = "[" + site.Type + "]"
	}
	fill := strings.NewReplacer("@", alias+".", "#", fmt.Sprint(site.Slot), "TEXT", site.Text, "SAME", site.Same,
		"[T]", instance, "TYPE", site.Type, "FUNC", functions[site.Op], "OP", site.Op).Replace
	open, operator, closer := template(site.Switch)
	return wrapper{site, fill(open), fill(operator), fill(closer)}
}

// template gives the shape of each form. @ stands for the runtime package and # for the slot.
func template(s mutant.Switch) (open, operator, closer string) {
	switch {
	case s.Form == mutant.Statement && s.Same != "":
		return "if @Try(#) { TEXT } else { @Same(#, SAME); ", "", " }"
	case s.Form == mutant.Statement:
		return "if @On(#) { TEXT } else { ", "", " }"
	case s.Form == mutant.SimpleStatement:
		return "func() { if @On(#) { TEXT } else { ", "", " } }()"
	case s.Form == mutant.ForceTrue && s.Pure:
		return "(@Try(#) || @Saw(#, @True, @Bool(", "", ")))"
	case s.Form == mutant.ForceTrue:
		return "(@On(#) || @Bool(", "", "))"
	case s.Form == mutant.ForceFalse && s.Pure:
		return "(!@Try(#) && @Saw(#, !@True, @Bool(", "", ")))"
	case s.Form == mutant.ForceFalse:
		return "(!@On(#) && @Bool(", "", "))"
	case s.Form == mutant.Value:
		return "func() TYPE { if @On(#) { return TEXT }; return ", "", " }()"
	case s.Form == mutant.Offset:
		return "@Offset(#, TEXT, ", "", ")"
	case s.Form == mutant.Constant:
		return "@Pick[T](#, TEXT, ", "", ")"
	case s.Form == mutant.Invert:
		return "TYPE(@Bool(", "", ") != @On(#))"
	case s.Form == mutant.Logical:
		// By De Morgan's laws, negating both operands and the result swaps the operator and still short-circuits.
		return "TYPE((@Bool(", ") != @On(#) OP @Bool(", ") != @Is(#)) != @Is(#))"
	case s.Form == mutant.Minus:
		return "@Minus[T](#, ", "", ")"
	default:
		return "@FUNC[T](#, ", ",", ")"
	}
}
