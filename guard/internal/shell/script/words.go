package script

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// A word that expands to more than firstPassFields is left unknown in the first pass.
const firstPassFields = 64

var errExpansion = errors.New("a brace or glob in it expands to too many words")

// fields expands the words of a command line.
func (sh *shell) fields(words ...*syntax.Word) []string {
	var all []string
	for _, word := range words {
		if text := word.Lit(); text != "" && !strings.ContainsAny(text, `\*?[{~`) {
			sh.spend(1, len(text))
			all = append(all, text)
			continue
		}
		all = append(all, sh.fieldsOf(word)...)
	}
	return all
}

func (sh *shell) fieldsOf(word *syntax.Word) (fields []string) {
	globSkipped := false
	ok := sh.expanding(word, func(cfg *expand.Config) error {
		cfg.ReadDir2 = func(dir string) ([]fs.DirEntry, error) {
			if !sh.mayInvestigate() || !Known(dir) {
				globSkipped = true
				return nil, fs.ErrNotExist
			}
			if filepath.Base(dir) == "node_modules" && strings.Contains(word.Lit(), "**") {
				return nil, nil
			}
			entries, err := os.ReadDir(sh.view.onDisk(dir))
			if !sh.spend(10+len(entries)/4+len(sh.view.changed)/64, 0) {
				return nil, errExpansion
			}
			if errors.Is(err, fs.ErrPermission) || err != nil && sh.view.changed[dir].kind == folder {
				err = nil
			}
			return sh.view.withNew(dir, entries), err
		}
		for field, err := range expand.FieldsSeq(cfg, word) {
			if err != nil {
				if len(fields) > firstPassFields {
					sh.fail(errExpansion)
				}
				return err
			}
			if !sh.spend(1, len(field)) || len(fields) == firstPassFields && !sh.mayInvestigate() {
				return errExpansion
			}
			fields = append(fields, field)
		}
		return nil
	})
	if !ok || globSkipped {
		return []string{Unknown}
	}
	return fields
}

func (sh *shell) literal(word *syntax.Word) string  { return sh.single(word, expand.Literal) }
func (sh *shell) document(word *syntax.Word) string { return sh.single(word, expand.Document) }
func (sh *shell) pattern(word *syntax.Word) string  { return sh.single(word, expand.Pattern) }

func (sh *shell) single(word *syntax.Word, how func(*expand.Config, *syntax.Word) (string, error)) (text string) {
	if word == nil {
		return ""
	}
	ok := sh.expanding(word, func(cfg *expand.Config) (err error) {
		text, err = how(cfg, word)
		return err
	})
	if !ok || !sh.spend(1, len(text)) {
		return Unknown
	}
	return text
}

// expanding runs one expansion of the word, and reports whether it gave an answer. Either way,
// the commands that are substituted into the word have been simulated.
func (sh *shell) expanding(word *syntax.Word, run func(*expand.Config) error) bool {
	env, tractable := sh.environFor(word)
	simulated := map[syntax.Node]bool{}
	cfg := &expand.Config{
		Env: env, GlobStar: true, ExtGlob: true,
		CmdSubst: func(w io.Writer, subst *syntax.CmdSubst) error {
			simulated[subst] = true
			_, err := io.WriteString(w, sh.capture(subst.Stmts))
			return errors.Join(err, sh.err)
		},
		ProcSubst: func(subst *syntax.ProcSubst) (string, error) {
			simulated[subst] = true
			return sh.view.pipe(sh.capture(subst.Stmts)), sh.err
		},
	}
	ok := sh.err == nil && tractable
	if ok {
		err := recovering(func() error { return run(cfg) })
		if _, unset := errors.AsType[expand.UnsetParameterError](err); unset && sh.fault == wrongFolder {
			sh.jump = exiting // That is what ${name:?} is for.
		}
		ok = err == nil
	}
	sh.substitutionsExcept(word, simulated)
	return ok
}

// recovering is needed because package expand panics on forms that it does not implement.
func recovering(run func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	return run()
}

// substitutionsIn simulates the commands substituted anywhere in a node whose value is of no interest.
func (sh *shell) substitutionsIn(node syntax.Node) { sh.substitutionsExcept(node, nil) }

func (sh *shell) substitutionsExcept(node syntax.Node, simulated map[syntax.Node]bool) {
	syntax.Walk(node, func(node syntax.Node) bool {
		var stmts []*syntax.Stmt
		switch node := node.(type) {
		case *syntax.CmdSubst:
			stmts = node.Stmts
		case *syntax.ProcSubst:
			stmts = node.Stmts
		default:
			return sh.spend(0, 16)
		}
		if !simulated[node] {
			sh.subshell(stmts, streams{})
		}
		return false
	})
}

// environFor returns the variables as this word is to see them. A word is not tractable if its
// value would be wrong where a variable is unknown, or could be vast.
func (sh *shell) environFor(word *syntax.Word) (env environ, tractable bool) {
	const maxReplacement, maxBraces = 128, 64
	env, tractable = environ{shell: sh}, true
	braces := 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok && !strings.Contains(lit.Value, "\n") {
			braces += strings.Count(lit.Value, "{")
		}
	}
	if braces > maxBraces {
		sh.fail(errExpansion)
	}
	syntax.Walk(word, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CmdSubst, *syntax.ProcSubst:
			return false
		case *syntax.ArithmExp:
			tractable = tractable && constant(node.X)
		case *syntax.ParamExp:
			if node.Repl != nil {
				// In ${a//?/$a} the size of a is squared, so a replacement must be small.
				tractable = tractable && !env.short && node.End().Offset()-node.Pos().Offset() < maxReplacement && !substitutes(node)
				env.short = true
			}
			if node.Param != nil && hasDefault(node) {
				env.optional = append(env.optional, node.Param.Value)
			}
			if node.Param == nil || (node.Length || node.Slice != nil) && !Known(env.Get(node.Param.Value).String()) {
				tractable = false
			}
		}
		return tractable
	})
	return env, tractable
}

func hasDefault(param *syntax.ParamExp) bool {
	if param.Exp == nil {
		return false
	}
	op := param.Exp.Op
	return op == syntax.DefaultUnset || op == syntax.DefaultUnsetOrNull || op == syntax.AssignUnset || op == syntax.AssignUnsetOrNull
}

func substitutes(node syntax.Node) bool {
	for node := range syntax.Preorder(node) {
		if _, ok := node.(*syntax.CmdSubst); ok {
			return true
		}
	}
	return false
}

// constant reports whether arithmetic is on numbers alone. Counters are not followed.
func constant(expr syntax.ArithmExpr) bool {
	if expr == nil {
		return false
	}
	for node := range syntax.Preorder(expr) {
		if word, ok := node.(*syntax.Word); ok && (word.Lit() == "" || strings.Trim(word.Lit(), "0123456789") != "") {
			return false
		}
	}
	return true
}
