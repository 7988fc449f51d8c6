package runconfig

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v3"
)

// node is a value of a configuration file in any format. The zero node is a value that is absent.
type node struct {
	kind   nodeKind
	text   string
	items  []node
	fields map[string]node
}

type nodeKind uint8

const (
	absent nodeKind = iota
	// scalar has text, also for a number or a boolean.
	scalar
	regex
	list
	// table has fields. Its text names whatever it inherits from that could not be read.
	table
	// unknown is computed at run time. Its text is its source.
	unknown
)

func scalarOf(text string) node { return node{kind: scalar, text: text} }

func (n node) exists() bool { return n.kind != absent }

func (n node) at(keys ...string) node {
	for _, key := range keys {
		n = n.fields[key]
	}
	return n
}

func (n node) keys() []string { return slices.Sorted(maps.Keys(n.fields)) }

func (n node) is(text string) bool { return n.kind == scalar && strings.EqualFold(n.text, text) }

func (n node) or(fallback node) node {
	if n.exists() {
		return n
	}
	return fallback
}

// all takes a single value as a list of one.
func (n node) all() []node {
	switch n.kind {
	case absent:
		return nil
	case list:
		return n.items
	}
	return []node{n}
}

// texts lists the scalars of a list, however nested.
func (n node) texts() []string {
	if n.kind == scalar {
		return []string{n.text}
	}
	var texts []string
	for _, item := range n.items {
		texts = append(texts, item.texts()...)
	}
	return texts
}

func (n node) number() (float64, bool) {
	value, err := strconv.ParseFloat(strings.TrimSuffix(n.text, "%"), 64)
	return value, n.kind == scalar && err == nil
}

// document parses a file by its name.
func (t *tree) document(name string) node {
	return t.documents.Get(name, func() node {
		source := t.source(name)
		if strings.TrimSpace(source) == "" {
			return node{}
		}
		doc, err := parseDocument(name, source)
		t.broken[name] = err != nil
		return doc
	})
}

func parseDocument(name, source string) (node, error) {
	var decoded any
	var err error
	switch ext := path.Ext(strings.TrimSuffix(name, ".dist")); {
	case isScriptExtension(ext):
		return evaluate(name, source)
	case ext == ".jsonc":
		return evaluate(name+".js", "module.exports = "+source)
	case ext == ".ini" || ext == ".cfg" || ext == ".coveragerc":
		return parseINI(source), nil
	case ext == ".xml":
		return parseXML(source)
	case ext == ".toml":
		err = toml.Unmarshal([]byte(source), &decoded)
	case ext == ".yml" || ext == ".yaml":
		err = yaml.Unmarshal([]byte(source), &decoded)
	default:
		err = json.Unmarshal([]byte(source), &decoded)
	}
	return nodeOf(decoded), err
}

func nodeOf(decoded any) node {
	switch value := decoded.(type) {
	case nil:
		return scalarOf("")
	case []any:
		n := node{kind: list}
		for _, item := range value {
			n.items = append(n.items, nodeOf(item))
		}
		return n
	case map[string]any:
		return tableOf(value)
	case map[any]any:
		return tableOf(value)
	}
	return scalarOf(fmt.Sprint(decoded))
}

func tableOf[K comparable](decoded map[K]any) node {
	n := node{kind: table, fields: map[string]node{}}
	for key, value := range decoded {
		n.fields[fmt.Sprint(key)] = nodeOf(value)
	}
	return n
}

// parseINI reads Python's dialect, where an indented line continues a value.
func parseINI(source string) node {
	sections := node{kind: table, fields: map[string]node{}}
	section, key := map[string]node{}, ""
	for line := range strings.Lines(source) {
		text := strings.TrimSpace(line)
		switch {
		case text == "" || text[0] == '#' || text[0] == ';':
		case key != "" && (line[0] == ' ' || line[0] == '\t'):
			section[key] = scalarOf(strings.TrimSpace(section[key].text + "\n" + text))
		case text[0] == '[':
			name, _, _ := strings.Cut(text[1:], "]")
			section, key = map[string]node{}, ""
			sections.fields[name] = node{kind: table, fields: section}
		case strings.ContainsAny(text, "=:"):
			at := strings.IndexAny(text, "=:")
			key = strings.TrimSpace(text[:at])
			section[key] = scalarOf(strings.TrimSpace(text[at+1:]))
		}
	}
	return sections
}

type element struct {
	XMLName    xml.Name
	Attributes []xml.Attr `xml:",any,attr"`
	Text       string     `xml:",chardata"`
	Children   []element  `xml:",any"`
}

func parseXML(source string) (node, error) {
	// The text is decoded already, so its declaration, which may name another encoding, has to go.
	if strings.HasPrefix(source, "<?xml") {
		_, source, _ = strings.Cut(source, "?>")
	}
	var root element
	err := xml.Unmarshal([]byte(source), &root)
	return root.node(), err
}

// node makes fields of attributes and children. Children of the same name become a list.
func (e element) node() node {
	n := node{kind: scalar, text: strings.TrimSpace(e.Text), fields: map[string]node{}}
	for _, attribute := range e.Attributes {
		n.fields[attribute.Name.Local] = scalarOf(attribute.Value)
	}
	for _, child := range e.Children {
		value := child.node()
		if earlier := n.fields[child.XMLName.Local]; earlier.exists() {
			value = node{kind: list, items: append(earlier.all(), value)}
		}
		n.fields[child.XMLName.Local] = value
	}
	return n
}
