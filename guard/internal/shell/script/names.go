package script

import (
	"cmp"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// An inline program may take a file's name from its arguments, or put it together. Both are spelt out
// first, so that the rest sees only whole names.

var argumentUse = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:(?:sys|process)\.argv|[$@]?\bARGV\b|\$argv|Deno\.args)(?:\[(-?\d+)\]|(\[1:\]|\.slice\([12]\)))?`)
})

// withArguments puts the arguments where the code asks for them. It returns those that may be used in another way too.
func withArguments(code string, args []string) (spelt string, others []string) {
	if len(args) == 0 || strings.ContainsAny(strings.Join(args, ""), "'\\\n") || len(args)*len(code) > maxFile {
		return code, args
	}
	placed := map[string]bool{}
	quoted := func(names ...string) string {
		for _, name := range names {
			placed[name] = true
		}
		return "'" + strings.Join(names, "', '") + "'"
	}
	spelt = argumentUse().ReplaceAllStringFunc(code, func(use string) string {
		parts, countsProgram := argumentUse().FindStringSubmatch(use), strings.Contains(use, "argv")
		at, err := strconv.Atoi(parts[1])
		if at < 0 {
			at += len(args)
		} else if countsProgram {
			at--
		}
		switch {
		case err == nil && at >= 0 && at < len(args):
			return quoted(args[at])
		case parts[1] == "" && (parts[2] != "" || !countsProgram):
			return "[" + quoted(args...) + "]"
		}
		return use
	})
	if argumentUse().MatchString(spelt) {
		return spelt, args
	}
	return spelt, slices.DeleteFunc(slices.Clone(args), func(name string) bool { return placed[name] })
}

var namedPath = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\(\s*(?:(mode\s*=\s*['"][\w+]+['"])\s*,\s*)?(?:file|path|src)\s*=\s*([^=,()]+)(?:,\s*dst\s*=([^,()]+))?`)
})

// byPosition restates Python's open(file=NAME) and its like as open(NAME).
func byPosition(code string) string {
	if !strings.Contains(code, "=") {
		return code
	}
	return namedPath().ReplaceAllStringFunc(code, func(call string) string {
		parts := namedPath().FindStringSubmatch(call)
		return "(" + strings.Join(slices.DeleteFunc([]string{parts[2], parts[3], parts[1]}, func(part string) bool { return part == "" }), ", ")
	})
}

// wholeNames makes one literal of each name that is spelt in parts, or with a variable that holds a literal.
func wholeNames(parts []literal) (whole []literal) {
	const maxName = 256
	variables := map[string]string{}
	for len(parts) > 0 {
		var l literal
		l, parts = joined(parts[0].afterVariable(variables), parts[1:])
		if len(l.text) <= maxName && strings.Contains(l.text, "{") {
			// Python and JavaScript fill in {name} and ${name}.
			l.text = os.Expand(strings.NewReplacer("${", "${", "{", "${", "$", "${$}").Replace(l.text), func(name string) string {
				return cmp.Or(variables[name], map[bool]string{true: "$", false: "{" + name + "}"}[name == "$"])
			})
		}
		if name := l.unwrapped().variable(); name != "" {
			variables[name] = l.text
		}
		whole = append(whole, l)
	}
	return whole
}

// afterVariable takes in the folder that a variable just before the literal holds.
func (l literal) afterVariable(variables map[string]string) literal {
	head := strings.TrimRight(l.before, " ,+/")
	at := strings.LastIndexFunc(head, notInName) + 1
	folder, known := variables[head[at:]]
	glue, before := strings.TrimSpace(l.before[len(head):]), strings.TrimSpace(head[:at])
	switch {
	case known && glue == "+":
		l.text, l.before = folder+l.text, before
	case known && (glue == "/" || glue == "," && strings.HasSuffix(before, "join(")):
		l.text, l.before = folder+"/"+l.text, before
	}
	return l
}

// joined takes in the literals that go on with a path, as in Path("tests") / "a.py" or join("tests", "a.py").
func joined(l literal, rest []literal) (literal, []literal) {
	const maxParts = 12
	for _, here := range []string{"__dirname,", "process.cwd(),", "os.getcwd(),"} {
		l.before = strings.TrimSuffix(l.before, here)
	}
	joins := listed("join Path resolve", l.callee())
	for n := 0; n < maxParts && len(rest) > 0; n++ {
		next := rest[0]
		if glue := strings.Trim(next.before, ") "); glue == "/" || joins && next.before == "," {
			l.text += "/" + next.text
		} else if glue == "+" {
			l.text += next.text
		} else {
			break
		}
		if strings.HasPrefix(next.before, ")") {
			l.before, joins = withoutCall(l.before), false
		}
		l.after, l.end, rest = next.after, next.end, rest[1:]
	}
	if after, closed := strings.CutPrefix(l.after, ")"); closed && joins && l.callee() != "Path" {
		l.before, l.after = withoutCall(l.before), strings.TrimSpace(after)
	}
	// The brackets of (Path("a") / "b").unlink() say nothing more.
	if before, opened := strings.CutSuffix(l.before, "("); opened && l.callee() == "" && strings.HasPrefix(l.after, ").") {
		l.before, l.after = before, l.after[1:]
	}
	return l, rest
}

// withoutCall takes the opening of a call, such as "os.path.join(", off the end of some code.
func withoutCall(code string) string {
	code = strings.TrimSuffix(code, "(")
	return strings.TrimSpace(strings.TrimRightFunc(code, func(c rune) bool { return c == '.' || !notInName(c) }))
}
