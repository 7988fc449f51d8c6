package script

import (
	"regexp"
	"strings"

	"mvdan.cc/sh/v3/pattern"
)

// matcher is a compiled pattern. The zero value stands for one that is not understood.
type matcher struct{ *regexp.Regexp }

func (m matcher) match(text string) status {
	if m.Regexp == nil || !Known(text) {
		return undecided
	}
	return statusOf(m.MatchString(text))
}

func (p *pass) compile(expr string) matcher {
	const maxPattern = 4096
	if !Known(expr) || len(expr) > maxPattern || !p.mayInvestigate() || !p.spend(4, 0) {
		return matcher{}
	}
	compiled, _ := regexp.Compile(expr) // What Go's dialect lacks is left undecided.
	return matcher{compiled}
}

// glob compiles a shell pattern in which * also matches slashes.
func (p *pass) glob(glob string, ignoreCase bool) matcher {
	mode := pattern.EntireString
	if ignoreCase {
		mode |= pattern.NoGlobCase
	}
	expr, err := pattern.Regexp(glob, mode)
	if err != nil {
		return matcher{}
	}
	return p.compile(expr)
}

func (p *pass) matches(glob, text string) status { return p.glob(glob, false).match(text) }

// fromBasic turns a basic regular expression, in which the operators are escaped, into Go's form.
func fromBasic(expr string) string {
	const swapped = "(){}|+?"
	var out strings.Builder
	for i := 0; i < len(expr); i++ {
		switch c := expr[i]; {
		case c == '\\' && i+1 < len(expr):
			i++
			if !strings.Contains(swapped, expr[i:i+1]) {
				out.WriteByte(c)
			}
		case strings.IndexByte(swapped, c) >= 0:
			out.WriteByte('\\')
		}
		out.WriteByte(expr[i])
	}
	return out.String()
}
