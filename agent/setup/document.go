package setup

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const byteOrderMark = "\uFEFF"

// document is a JSON file that takes additions in its own style, and keeps every byte that it had.
type document struct {
	root                  hujson.Value
	mark, indent, newline string
}

func parseDocument(data []byte) (*document, error) {
	d := &document{indent: "  ", newline: "\n"}
	if rest, ok := bytes.CutPrefix(data, []byte(byteOrderMark)); ok {
		d.mark, data = byteOrderMark, rest
	}
	if bytes.Contains(data, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	if len(bytes.TrimSpace(data)) == 0 {
		data = []byte("{}" + d.newline)
	}
	var err error
	if d.root, err = hujson.Parse(bytes.Clone(data)); err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, ok := d.root.Value.(*hujson.Object)
	if !ok {
		return nil, errors.New("it is not a JSON object")
	}
	if len(top.Members) > 0 {
		before := string(top.Members[0].Name.BeforeExtra)
		if i := strings.LastIndex(before, "\n"); i >= 0 && strings.TrimSpace(before[i:]) == "" {
			d.indent = cmp.Or(before[i+1:], d.indent)
		}
	}
	return d, nil
}

func (d *document) bytes() []byte { return append([]byte(d.mark), d.root.Pack()...) }

// member returns the value under name, or nil. Of two, the last counts, as it does for the hosts.
func member(object *hujson.Value, name string) *hujson.Value {
	if object == nil {
		return nil
	}
	if o, ok := object.Value.(*hujson.Object); ok {
		for i, m := range slices.Backward(o.Members) {
			if m.Name.Value.(hujson.Literal).String() == name {
				return &o.Members[i].Value
			}
		}
	}
	return nil
}

// elements returns the values of an array, or none for anything else.
func elements(array *hujson.Value) []*hujson.Value {
	var values []*hujson.Value
	if array == nil {
		return nil
	}
	if a, ok := array.Value.(*hujson.Array); ok {
		for i := range a.Elements {
			values = append(values, &a.Elements[i])
		}
	}
	return values
}

func decode[T any](value *hujson.Value) (T, error) {
	var result T
	standard := value.Clone()
	standard.Standardize()
	err := json.Unmarshal(standard.Pack(), &result)
	return result, err
}

// set gives a member of the object this value. depth is the number of containers around the object.
func (d *document) set(object *hujson.Value, depth int, name string, value hujson.ValueTrimmed) *hujson.Value {
	if existing := member(object, name); existing != nil {
		existing.Value = value
		return existing
	}
	o := object.Value.(*hujson.Object)
	o.Members = append(o.Members, hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: d.openLine(&o.AfterExtra, depth), Value: hujson.String(name)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value},
	})
	return member(object, name)
}

// container returns the object's member, which becomes empty if it is missing or null.
func (d *document) container(object *hujson.Value, depth int, name string, empty hujson.ValueTrimmed) *hujson.Value {
	if existing := member(object, name); existing != nil && existing.Value.Kind() != 'n' {
		return existing
	}
	return d.set(object, depth, name, empty)
}

// add appends an element to the array.
func (d *document) add(array *hujson.Value, depth int, element any) error {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent(strings.Repeat(d.indent, depth+1), d.indent)
	if err := encoder.Encode(element); err != nil {
		return err
	}
	value, err := hujson.Parse(bytes.ReplaceAll(bytes.TrimSpace(text.Bytes()), []byte("\n"), []byte(d.newline)))
	a := array.Value.(*hujson.Array)
	value.BeforeExtra = d.openLine(&a.AfterExtra, depth)
	a.Elements = append(a.Elements, value)
	return err
}

// openLine makes room at the end of a container, whose closing space is given, and returns the space
// that goes before the new entry. A comment there stays with the entry that it follows.
func (d *document) openLine(closing *hujson.Extra, depth int) hujson.Extra {
	comments := strings.TrimRight(string(*closing), " \t\r\n")
	line := d.newline + strings.Repeat(d.indent, depth)
	*closing = hujson.Extra(line)
	return hujson.Extra(comments + line + d.indent)
}
