// Package treesitter translates nine languages and notebooks into the neutral
// tree. One walker serves them all; a language is a table from the kinds of
// node in its grammar to rules.
package treesitter

import (
	"errors"
	"fmt"
	"path"
	"strings"
	"sync"

	"github.com/guardian/guardian/internal/concrete"
	"github.com/guardian/guardian/internal/language"
	"github.com/guardian/guardian/internal/textfile"
	"github.com/guardian/guardian/static/internal/syntax"
)

// grammar describes one language to the walker.
type grammar struct {
	language language.Language
	// prepare rewrites what the parser is too old to read. It keeps every offset.
	prepare func(source string) string
	// survey notes what rules will need to know of the whole text.
	survey func(t *translator, root *node)
	// sigil starts the names of variables, and is no part of a word.
	sigil string
	// directives translates a run of statements that starts with a node of the kind "directive", and returns the rest.
	directives func(t *translator, nodes []*node) (*syntax.Node, []*node)
	// rules are keyed by one or more kinds of node, separated by spaces.
	rules map[string]rule
	// operators respells operators as the neutral tree has them. A leading "not " negates.
	operators map[string]string
	// modifiers are the keywords that set flags on a declaration.
	modifiers map[string]syntax.Flags
	// notes are the kinds of node that are annotations.
	notes []string
	// merged are the kinds of node of which several may add up to one class.
	merged []string
	// comment gives the notes in a comment before a declaration.
	comment func(t *translator, n *node) []*syntax.Node
	// values are the keywords that are expressions, where the grammar gives them no node of their own.
	values []string
}

// grammars is filled by the file of each language.
var grammars = map[language.Language]func() *grammar{}

// register makes a grammar read the files of some languages, as the first of them. It is built on
// first use, so that a process pays only for the languages it reads.
func register(build func() grammar, languages ...language.Language) {
	load := sync.OnceValue(func() *grammar {
		g := build()
		rules := map[string]rule{"ERROR": errorRegion}
		for kinds, r := range g.rules {
			for kind := range strings.FieldsSeq(kinds) {
				rules[kind] = r
			}
		}
		g.language, g.rules = languages[0], rules
		return &g
	})
	for _, lang := range languages {
		grammars[lang] = load
	}
}

// node is a node of a grammar's own tree.
type node = concrete.Node

func parseConcrete(file, source string, values []string) (root *node, broken bool, err error) {
	if root, broken, err = concrete.Parse(file, source, values...); errors.Is(err, concrete.ErrTooDeep) {
		err = syntax.ErrTooDeep
	}
	return root, broken, err
}

// Language returns the language that Parse reads a file as, if it reads it. A notebook is Python.
func Language(file string) (language.Language, bool) {
	load, ok := grammars[language.Of(file)]
	if !ok {
		return "", false
	}
	return load().language, true
}

// Parse translates a file. Syntax errors are no failure: the result is Broken,
// and holds whatever could be recovered.
func Parse(file string, source []byte) (*syntax.File, error) {
	load, ok := grammars[language.Of(file)]
	if !ok {
		return nil, fmt.Errorf("no grammar reads %s files", path.Ext(file))
	}
	text := string(textfile.Decode(source))
	t := &translator{grammar: load(), file: file}
	if language.Of(file) == language.Notebook {
		return t.notebook(text)
	}
	return t.result(text, t.parse(text, 0))
}

func (t *translator) result(source string, statements []*syntax.Node) (*syntax.File, error) {
	if t.err != nil {
		return nil, t.err
	}
	root := &syntax.Node{Kind: syntax.Block, End: len(source), List: statements, Notes: t.fileNotes}
	return &syntax.File{Path: t.file, Language: t.language, Source: source, Root: root, Broken: t.broken}, nil
}
