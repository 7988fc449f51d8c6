package script

import (
	"encoding/json"
	"slices"
	"strings"
)

// A JSON document has no fixed shape.
type (
	jsonValue  = any
	jsonObject = map[string]jsonValue
)

// jsonEdit gives the member at a dotted path a value, adds to its list, or removes it.
type jsonEdit struct {
	path             string
	value            jsonValue
	appends, removes bool
}

// editJSON returns the document after the edits, or Unknown. Layout and order are not kept.
func editJSON(document string, edits []jsonEdit) string {
	var root jsonObject
	if json.Unmarshal([]byte(document), &root) != nil || root == nil {
		return Unknown
	}
	for _, edit := range edits {
		if !edit.apply(root) {
			return Unknown
		}
	}
	text, _ := json.Marshal(root) // All of it was decoded from JSON.
	return string(text) + "\n"
}

func (e jsonEdit) apply(object jsonObject) bool {
	const maxPath = 256
	if len(e.path) > maxPath || strings.ContainsFunc(e.path, func(c rune) bool { return notInName(c) && !strings.ContainsRune(".:-", c) }) {
		return false
	}
	keys := strings.Split(e.path, ".")
	for _, key := range keys[:len(keys)-1] {
		if object[key] == nil {
			object[key] = jsonObject{}
		}
		var isObject bool
		if object, isObject = object[key].(jsonObject); !isObject {
			return false
		}
	}
	switch key := keys[len(keys)-1]; {
	case e.removes:
		delete(object, key)
	case e.appends && object[key] != nil:
		old, wasList := object[key].([]jsonValue)
		more, isList := e.value.([]jsonValue)
		object[key] = slices.Concat(old, more)
		return wasList && isList
	default:
		object[key] = e.value
	}
	return !slices.Contains(keys, "")
}

// jq follows the programs that only set, extend or delete members.
func jq(c call) status {
	args := grammar{}.parse(c.args)
	program, names := shift(args.operands)
	understood := args.only("-c -S -M --tab")
	var edits []jsonEdit
	for step := range strings.SplitSeq(program, "|") {
		edit, ok := readJQStep(strings.TrimSpace(step))
		edits, understood = append(edits, edit), understood && ok
	}
	return c.transform(names, understood, func(text string) string { return editJSON(text, edits) })
}

func readJQStep(step string) (edit jsonEdit, ok bool) {
	if inner, removes := strings.CutPrefix(step, "del(."); removes {
		edit.path, edit.removes = strings.CutSuffix(inner, ")")
		return edit, edit.removes
	}
	target, value, _ := strings.Cut(step, "=")
	target, edit.appends = strings.CutSuffix(target, "+")
	edit.path, ok = strings.CutPrefix(strings.TrimSpace(target), ".")
	return edit, ok && json.Unmarshal([]byte(value), &edit.value) == nil
}

// editManifest is `npm pkg`, given the words that follow.
func (c call) editManifest(words []string) status {
	args := grammar{}.parse(words)
	verb, members := shift(args.operands)
	if !listed("set delete", verb) {
		return c.opaque()
	}
	var edits []jsonEdit
	for _, member := range members {
		path, text, _ := strings.Cut(member, "=")
		edit := jsonEdit{path: path, value: text, removes: verb == "delete"}
		if args.has("--json") {
			_ = json.Unmarshal([]byte(text), &edit.value) // npm rejects what is not JSON.
		}
		edits = append(edits, edit)
	}
	manifest := c.abs("package.json")
	c.write(manifest, editJSON(c.content(manifest), edits))
	return undecided
}
