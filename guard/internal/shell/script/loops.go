package script

import (
	"cmp"
	"io/fs"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// loopForms find the variable of a loop over what follows, and of one over what came before.
var loopForms = sync.OnceValues(func() (over, after *regexp.Regexp) {
	return regexp.MustCompile(`\bfor\s*\(?\s*(?:const |let |var )?(\w+) (?:in|of)\b\s*(?:[\w.]*[(\[])*$`),
		regexp.MustCompile(`^(?:[^;\n]*?[)\]])?\s*\.(?:forEach|map|each)\s*(?:\(\s*\(?|\{\s*\||do\s*\|)(\w+)`)
})

// loopVariable is the name that takes each item of the list which starts at a place, or "".
func (l literal) loopVariable() string {
	const near = 200
	over, after := loopForms()
	if found := over.FindStringSubmatch(l.before[max(0, len(l.before)-near):]); found != nil {
		return found[1]
	}
	if found := after.FindStringSubmatch(l.after[:min(len(l.after), near)]); found != nil {
		return found[1]
	}
	return ""
}

// eachOf reports what a loop destroys of some files, whose list starts with the literal at i. In
// a folder's listing, the loop's variable is only the end of each name.
func (p inlineProgram) eachOf(i int, names []string, isListing bool) {
	list := p.literals[i]
	if i > 0 && list.isGivenToMethod() {
		list.before = p.literals[i-1].before
	}
	variable := list.loopVariable()
	if holder := (literal{before: withoutCall(strings.TrimSuffix(list.before, "["))}).variable(); variable == "" && holder != "" {
		for _, use := range p.usesOf(holder) {
			variable = cmp.Or(variable, use.loopVariable())
		}
	}
	uses := p.usesOf(variable)
	removes := slices.ContainsFunc(uses, func(use literal) bool { return use.removesFile(isListing) })
	overwrites := slices.ContainsFunc(uses, literal.isOverwritten) && !slices.ContainsFunc(uses, func(use literal) bool {
		return use.callee() == "open" && !use.isOverwritten() || strings.Contains(use.callee()+use.method(), "read")
	})
	for _, name := range names {
		switch path := p.abs(name); {
		case !p.picks(name):
		case removes:
			p.emit(Delete{Path: path, Guessed: true})
		case overwrites && !p.isFolder(path):
			p.emit(Write{Path: path, Content: p.content, Guessed: true, Unread: true})
		}
	}
}

func (p inlineProgram) usesOf(variable string) []literal {
	if variable == "" || !p.spend(1+len(p.code)/64, 0) {
		return nil
	}
	return literal{after: p.code}.uses(variable)
}

// removesFile is isRemoved without the calls that take an item out of a collection.
func (l literal) removesFile(mayEndName bool) bool {
	if l.method() == "unlink" {
		return true
	}
	for _, call := range strings.Fields("os.remove( Deno.remove( File.delete( unlink( unlinkSync( rm( rmSync( rmtree( rm_f( rm_rf(") {
		at := strings.LastIndex(l.before, call)
		if at >= 0 && (at+len(call) == len(l.before) || mayEndName && !strings.Contains(l.before[at:], ")")) {
			return strings.ContainsAny(l.after[:min(len(l.after), 1)], "),}")
		}
	}
	return false
}

// entries lists a folder.
func (p inlineProgram) entries(folder string) (names []string) {
	p.walk(p.abs(folder), func(rel string, _ fs.DirEntry) bool {
		if rel != "" {
			names = append(names, below(folder, rel))
		}
		return rel == ""
	})
	return names
}

// items gives the list that starts with the literal at i, if one does.
func (p inlineProgram) items(i int) (names []string) {
	if first := p.literals[i]; !strings.HasSuffix(first.before, "[") && !strings.HasSuffix(first.before, "in (") {
		return nil
	}
	for names = []string{p.literals[i].text}; i+1 < len(p.literals) && p.literals[i+1].before == ","; i++ {
		names = append(names, p.literals[i+1].text)
	}
	return names
}

// comparedParts lists the texts that the program looks for in others, such as the end of a name.
func (p inlineProgram) comparedParts() (parts []string) {
	for _, l := range p.literals {
		if listed("startswith endswith startsWith endsWith includes", l.callee()) || strings.HasPrefix(l.after, "in ") || strings.HasPrefix(l.after, "not in ") {
			parts = append(parts, l.text)
		}
	}
	return parts
}

// skips reports whether the program seems to leave out a file that it finds, by a part of the name.
func (p inlineProgram) skips(name string) bool {
	const minPart = 4
	return p.calls("continue not") && p.spend(len(p.parts)/16, 0) &&
		slices.ContainsFunc(p.parts, func(part string) bool { return len(part) >= minPart && strings.Contains(name, part) })
}

// picks reports whether the program seems to take a file that it finds. Under a condition that cannot be read, it takes none.
func (p inlineProgram) picks(name string) bool {
	if !p.calls("if unless filter select") {
		return true
	}
	return len(p.parts) > 0 && p.spend(len(p.parts)/16, 0) &&
		slices.ContainsFunc(p.parts, func(part string) bool { return strings.Contains(name, part) }) != (p.calls("continue not") || strings.Contains(p.code, "!"))
}
