package script

import "slices"

// writer is a program of which only one thing is known: which files it overwrites or removes.
type writer struct {
	names, valued string
	// outputs lists the options whose value is overwritten.
	outputs string
	// changes says that the operands after the first skip are changed, given one of the options
	// in when and one of those in and, if there are any, and none of those in unless.
	changes           bool
	skip              int
	when, and, unless string
	removes           bool
}

var writers = []writer{
	{names: "curl", valued: "-o --output", outputs: "-o --output"},
	{names: "wget", valued: "-O --output-document", outputs: "-O --output-document"},
	{names: "iconv", valued: "-o --output", outputs: "-o --output"},
	{names: "truncate", valued: "-s --size -r --reference", changes: true},
	{names: "sd", valued: "-f --flags -n", changes: true, skip: 2, unless: "-p --preview"},
	{names: "yq", changes: true, when: "-i --inplace --in-place"},
	{names: "ast-grep", valued: "-p --pattern -r --rewrite -l --lang", changes: true, when: "-U --update-all"},
	{names: "gofmt", valued: "-r", changes: true, when: "-r", and: "-w"}, // With a rule it is no formatter.
	{names: "unzip", changes: true, skip: 1, when: "-o", unless: "-d -j -l -p"},
	{names: "zip", changes: true, skip: 1, when: "-m --move", removes: true},
	{names: "replace-in-file", changes: true, skip: 2, unless: "--dry"},
	{names: "emacs", valued: "--eval -f --funcall -l --load", changes: true, when: "--batch"},
}

func (c call) writeOutputs() {
	at := slices.IndexFunc(writers, func(w writer) bool { return listed(w.names, c.name) })
	if at < 0 {
		return
	}
	w := writers[at]
	args := grammar{valued: w.valued}.parse(c.args)
	c.writeResults(nil, args.values(w.outputs))
	if !w.changes || w.when != "" && !args.has(w.when) || w.and != "" && !args.has(w.and) || args.has(w.unless) {
		return
	}
	for _, name := range args.operands[min(w.skip, len(args.operands)):] {
		switch {
		case w.removes:
			c.remove(Delete{Path: c.abs(name), To: Unknown})
		case c.name == "truncate" && args.value("-s --size") == "0":
			c.write(c.abs(name), "")
		case c.name == "truncate":
			c.replace(c.abs(name), Unknown)
		default:
			c.write(c.abs(name), Unknown)
		}
	}
}

// writeResults is for a program that reads some files, and gives others a content that only running would tell.
func (c call) writeResults(inputs, outputs []string) {
	if len(outputs) > 0 {
		c.view.name(inputs...)
	}
	for _, name := range outputs {
		c.replace(c.abs(name), Unknown)
	}
}
