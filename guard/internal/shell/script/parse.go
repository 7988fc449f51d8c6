package script

import (
	"errors"
	"io"
	"runtime"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

var errTooDeep = errors.New("it is nested too deeply")

// parse reads a script as Bash, or else as Zsh, which is what hosts run on macOS. Where both
// fail, it returns the simple commands that can be made out, and whole is false.
func (p *pass) parse(script string) (stmts []*syntax.Stmt, whole bool) {
	for _, dialect := range []syntax.LangVariant{syntax.LangBash, syntax.LangZsh} {
		if stmts, ok := p.parseAs(dialect, script); ok {
			return stmts, true
		}
	}
	return p.salvage(script), false
}

func (p *pass) parseAs(dialect syntax.LangVariant, script string) ([]*syntax.Stmt, bool) {
	if !p.spend(1+len(script)/64, len(script)) {
		return nil, false
	}
	file, err := syntax.NewParser(syntax.Variant(dialect)).Parse(shallowReader{strings.NewReader(script)}, "")
	if errors.Is(err, errTooDeep) {
		p.fail(err)
	}
	if err != nil {
		return nil, false
	}
	return file.Stmts, true
}

// salvage matters because a shell runs the lines before a syntax error, and may accept what the
// parser does not.
func (p *pass) salvage(script string) []*syntax.Stmt {
	var stmts []*syntax.Stmt
	for line := range strings.Lines(script) {
		if parsed, ok := p.parseAs(syntax.LangBash, line); ok {
			stmts = append(stmts, parsed...)
			continue
		}
		for piece := range strings.FieldsFuncSeq(line, func(c rune) bool { return strings.ContainsRune(";&|()", c) }) {
			parsed, _ := p.parseAs(syntax.LangBash, piece)
			stmts = append(stmts, parsed...)
		}
	}
	return stmts
}

// shallowReader stops a parser that has recursed too far. The parser has no limit of its own, and
// an overflowing stack cannot be recovered from.
type shallowReader struct{ io.Reader }

func (s shallowReader) Read(p []byte) (int, error) {
	const maxFrames = 4000
	var frame [1]uintptr
	if runtime.Callers(maxFrames, frame[:]) > 0 {
		return 0, errTooDeep
	}
	return s.Reader.Read(p)
}
