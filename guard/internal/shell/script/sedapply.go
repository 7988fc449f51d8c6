package script

import (
	"slices"
	"strconv"
	"strings"
)

// applySed returns what the program makes of the text, or else what it puts in, between two Unknown.
func (p *pass) applySed(program sedProgram, text string) string {
	// Up to these sizes, no substitution can outgrow the limit on text by much.
	const maxSedText, maxSedStep = 256 << 10, 256
	vague := Unknown + program.inserted + Unknown
	if !program.exact || !Known(text) {
		return vague
	}
	body, ended := strings.CutSuffix(text, "\n")
	var lines []sedLine
	if text != "" {
		for line := range strings.SplitSeq(body, "\n") {
			lines = append(lines, sedLine{text: line})
		}
	}
	for _, step := range program.steps {
		if len(text) > maxSedText || step.command == 's' && len(step.text) > maxSedStep || !p.applySedStep(step, program.extended, lines) {
			return vague
		}
		text = joinSedLines(lines)
		if !p.spend(1, len(text)) {
			return vague
		}
	}
	if !ended {
		return strings.TrimSuffix(text, "\n")
	}
	return text
}

// sedLine is a line of input, with the text that was put before and after it.
type sedLine struct {
	before, text, after string
	deleted             bool
}

func joinSedLines(lines []sedLine) string {
	var out strings.Builder
	for _, line := range lines {
		out.WriteString(line.before)
		if !line.deleted {
			out.WriteString(line.text + "\n")
		}
		out.WriteString(line.after)
	}
	return out.String()
}

// applySedStep changes the lines, and reports whether the step was understood.
func (p *pass) applySedStep(step sedStep, extended bool, lines []sedLine) bool {
	chosen, ok := p.sedSelection(step.addresses, extended, lines)
	added := unescaped(strings.TrimPrefix(strings.TrimLeft(step.text, " "), "\\\n")) + "\n"
	if !ok || step.command == 'c' && len(step.addresses) > 1 || len(chosen)*len(added) > maxStream {
		return false
	}
	var m matcher
	if step.command == 's' {
		if m = p.sedPattern(step.pattern, extended, strings.ContainsAny(step.flags, "iI")); m.Regexp == nil {
			return false
		}
	}
	for _, at := range chosen {
		switch line := &lines[at]; step.command {
		case 's':
			line.text = m.substitute(line.text, step.text, strings.Contains(step.flags, "g"))
		case 'a':
			line.after += added
		case 'i':
			line.before += added
		case 'c':
			line.before, line.deleted = line.before+added, true
		case 'd':
			line.deleted = true
		}
	}
	return true
}

// sedSelection lists the lines that the addresses name.
func (p *pass) sedSelection(addresses []string, extended bool, lines []sedLine) (chosen []int, ok bool) {
	var tests []func(at int) bool
	for _, address := range addresses {
		number, _ := strconv.Atoi(strings.Replace(address, "$", strconv.Itoa(len(lines)), 1))
		isEnd := len(tests) == 1
		test := func(at int) bool { return at+1 == number || isEnd && at+1 > number }
		if pattern, isPattern := strings.CutPrefix(address, "/"); isPattern {
			m := p.sedPattern(pattern, extended, false)
			if m.Regexp == nil {
				return nil, false
			}
			test = func(at int) bool { return m.MatchString(lines[at].text) }
		}
		tests = append(tests, test)
	}
	inRange := false
	for at, line := range lines {
		switch {
		case line.deleted:
			continue
		case inRange:
			inRange = !tests[1](at)
		case len(tests) > 0 && !tests[0](at):
			continue
		case len(tests) > 1:
			// A pattern that ends a range is first tried on the next line.
			inRange = addresses[1][0] == '/' || !tests[1](at)
		}
		chosen = append(chosen, at)
	}
	return chosen, len(addresses) <= 2 && !slices.Contains(addresses, "0")
}

func (p *pass) sedPattern(pattern string, extended, ignoreCase bool) matcher {
	if pattern == "" { // It stands for the last one used.
		return matcher{}
	}
	pattern = strings.NewReplacer(`\<`, `\b`, `\>`, `\b`).Replace(pattern)
	if !extended {
		pattern = fromBasic(pattern)
	}
	if ignoreCase {
		pattern = "(?i)" + pattern
	}
	return p.compile(pattern)
}

// substitute takes the replacement in sed's form, with & and \1.
func (m matcher) substitute(line, replacement string, all bool) string {
	count := 1
	if all {
		count = -1
	}
	matches := m.FindAllStringSubmatchIndex(line, count)
	if matches == nil {
		return line
	}
	pairs := []string{"$", "$$", `\$`, "$$", "&", "${0}", `\&`, "&", `\n`, "\n", `\t`, "\t", `\\`, `\`}
	for _, digit := range "0123456789" {
		pairs = append(pairs, `\`+string(digit), "${"+string(digit)+"}")
	}
	template := strings.NewReplacer(append(pairs, `\`, "")...).Replace(replacement)
	var out []byte
	last := 0
	for _, match := range matches {
		out, last = m.ExpandString(append(out, line[last:match[0]]...), template, line, match), match[1]
	}
	return string(out) + line[last:]
}
