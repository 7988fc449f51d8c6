package script

import (
	"os"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/guardian/guardian/snapshots"
)

func textVariable(text string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.String, Str: text}
}

func listVariable(list []string) expand.Variable {
	return expand.Variable{Set: true, Kind: expand.Indexed, List: append([]string{}, list...)}
}

// environ shows a shell's variables to package expand.
type environ struct {
	*shell
	// optional names the variables for which the word has a default.
	optional []string
	// short makes long values unknown, where they would multiply the size of the word.
	short bool
}

func (e environ) Get(name string) expand.Variable {
	const maxShort = 512
	variable := e.lookup(name)
	size := len(variable.Str)
	for _, element := range variable.List {
		size += 1 + len(element)
	}
	if !e.spend(0, size) || e.short && size > maxShort {
		return textVariable(Unknown)
	}
	return variable
}

func (e environ) lookup(name string) expand.Variable {
	if variable, ok := e.vars[name]; ok {
		return variable
	}
	if position, err := strconv.Atoi(name); err == nil && position > 0 {
		if position > len(e.params) {
			return expand.Variable{}
		}
		return textVariable(e.params[position-1])
	}
	switch name {
	case "PWD":
		return textVariable(e.dir)
	case "@", "*":
		return listVariable(e.params)
	case "#":
		return textVariable(strconv.Itoa(len(e.params)))
	case "IFS":
		return expand.Variable{}
	case "TMPDIR":
		return textVariable(os.TempDir())
	}
	// Only places are taken from the environment: other values could be secrets, and would be quoted.
	value, inherited := os.LookupEnv(name)
	switch {
	case inherited && (name == "HOME" || name == "CLAUDE_PROJECT_DIR" || strings.HasPrefix(name, "XDG_")):
		return textVariable(value)
	case !inherited && slices.Contains(e.optional, name):
		return expand.Variable{}
	}
	return textVariable(Unknown)
}

func (environ) Each(func(string, expand.Variable) bool) {}

func (e environ) Set(name string, variable expand.Variable) error {
	e.store(name, variable)
	return nil
}

func (sh *shell) store(name string, variable expand.Variable) {
	if sh.vars == nil {
		sh.vars = map[string]expand.Variable{}
	}
	sh.vars[name] = variable
}

func (sh *shell) set(name, value string) { sh.store(name, textVariable(value)) }

// export sets a variable that programs may see.
func (sh *shell) export(name, value string) {
	sh.set(name, value)
	if name == "PATH" || strings.HasPrefix(name, "GIT_") || strings.HasPrefix(name, "LD_") {
		// From here on, a name such as cat may start another program.
		sh.mayChangeAnything()
	}
	if name == strings.ToUpper(name) && snapshots.AcceptedByVariable(name, value) {
		sh.emit(AcceptSnapshots{name + "=" + value})
	}
}

// saveVariable returns the function that gives a variable its present value again.
func (sh *shell) saveVariable(name string) func() {
	old, existed := sh.vars[name]
	return func() {
		if existed {
			sh.store(name, old)
		} else {
			delete(sh.vars, name)
		}
	}
}

func (sh *shell) assign(assign *syntax.Assign) {
	if assign.Name == nil || assign.Naked {
		sh.substitutionsIn(assign)
		return
	}
	name := assign.Name.Value
	var old expand.Variable
	if assign.Append {
		old = sh.vars[name]
		sh.spend(len(old.List)/8, len(old.Str))
	}
	switch {
	case assign.Index != nil:
		sh.substitutionsIn(assign)
		sh.set(name, Unknown)
	case assign.Array != nil:
		list := slices.Clone(old.List)
		for _, element := range assign.Array.Elems {
			if element.Value != nil {
				list = append(list, sh.fields(element.Value)...)
			}
		}
		sh.store(name, listVariable(list))
	default:
		sh.export(name, old.Str+sh.literal(assign.Value))
	}
}

func (sh *shell) declare(clause *syntax.DeclClause) {
	for _, arg := range clause.Args {
		if arg.Name != nil || arg.Value == nil {
			sh.assign(arg)
			continue
		}
		for _, field := range sh.fields(arg.Value) {
			if name, value, ok := cutAssignment(field); ok {
				sh.export(name, value)
			}
		}
	}
}

func cutAssignment(word string) (name, value string, ok bool) {
	name, value, ok = strings.Cut(word, "=")
	return name, value, ok && syntax.ValidName(name)
}
