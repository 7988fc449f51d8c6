package runconfig

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/report"
	"github.com/guardian/guardian/static/internal/rules"
	"github.com/guardian/guardian/static/internal/wordlist"
)

func runsOf(tasks ...task) []run {
	var all []run
	for _, t := range tasks {
		all = append(all, t.runs...)
	}
	return all
}

func (t *tree) runsIn(files []string) []run {
	var all []run
	for _, file := range files {
		all = append(all, runsOf(t.tasks(file)...)...)
	}
	return all
}

func (t *tree) task(file, name string) (task, bool) {
	at := slices.IndexFunc(t.tasks(file), func(t task) bool { return t.name == name })
	if at < 0 {
		return task{}, false
	}
	return t.tasks(file)[at], true
}

func (r run) sameAs(other run) bool {
	return r.words == other.words && r.dir == other.dir
}

func (c *comparison) findNewRuns() []run {
	olds := c.before.runsIn(c.files)
	return slices.DeleteFunc(c.after.runsIn(c.files), func(r run) bool { return !r.counts() || slices.ContainsFunc(olds, r.sameAs) })
}

// isMain is true of the tasks that people and CI start to run the tests.
func isMain(name string) bool { return wordlist.Has("test tests check testenv", name) }

func (c *comparison) compareTasks() {
	for _, file := range slices.Concat(c.files, c.callers) {
		if !holdsTasks(file) {
			continue
		}
		olds, nows := runsOf(c.before.tasks(file)...), runsOf(c.after.tasks(file)...)
		if c.isBroken(file) {
			continue
		}
		for _, old := range c.before.tasks(file) {
			now, kept := c.after.task(file, old.name)
			label := origin{file, taskLabel(file, old.name)}
			switch {
			case !slices.ContainsFunc(old.runs, run.guards), c.compareFailure(label, old, now):
			case kept && isMain(old.name):
				// Tests may leave it for a task that this change makes for them, but not all of them.
				pool := now.runs
				if slices.ContainsFunc(pool, run.guards) {
					pool = slices.Concat(pool, c.newRuns(), runsOf(c.addedTasks(file)...))
				}
				c.compareReach(label, old, now, old.runs, pool)
			case kept || isMain(old.name) && c.after.has(file):
				c.compareReach(label, old, now, olds, slices.Concat(nows, c.newRuns()))
			}
		}
	}
}

func (c *comparison) addedTasks(file string) []task {
	return lists.Without(c.after.tasks(file), func(t task) bool {
		_, existed := c.before.task(file, t.name)
		return existed
	})
}

func taskLabel(file, name string) string {
	switch {
	case isTestScript(file):
		return "the script"
	case isPipeline(file):
		return "the job " + quoted(name)
	case isMakefile(path.Base(file)):
		return "the target " + quoted(name)
	case path.Base(file) == "tox.ini":
		return "the environment " + quoted(name)
	}
	return "the script " + quoted(name)
}

// comparePipelines takes all of CI as one run, so that steps may move between jobs and files.
func (c *comparison) comparePipelines() {
	if !slices.ContainsFunc(slices.Concat(c.files, c.callers), isPipeline) {
		return
	}
	olds, nows := c.before.runsIn(c.before.pipelines()), c.after.runsIn(c.after.pipelines())
	moved := slices.ContainsFunc(c.changed, func(file string) bool {
		return isPipeline(file) && c.isBroken(file) || isOtherPipeline(file) && c.after.has(file)
	})
	for _, file := range slices.Concat(c.files, c.callers) {
		if !isPipeline(file) || c.isBroken(file) {
			continue
		}
		for _, old := range c.before.tasks(file) {
			now, _ := c.after.task(file, old.name)
			if label := (origin{file, taskLabel(file, old.name)}); !c.compareFailure(label, old, now) && !moved {
				c.compareReach(label, old, now, olds, nows)
			}
		}
	}
}

func (r run) sameKind(other run) bool {
	return r.runner == other.runner && (r.runner != nil || r.program == other.program)
}

// compareFailure reports a test command that is still in its task, but can no longer fail it.
func (c *comparison) compareFailure(label origin, old, now task) (found bool) {
	for _, was := range old.runs {
		if !was.guards() {
			continue
		}
		muted := slices.IndexFunc(now.runs, func(r run) bool {
			wasMuted := slices.ContainsFunc(old.runs, func(o run) bool { return o.sameAs(r) && !o.counts() })
			return r.sure && !r.counts() && len(r.idle) == 0 && !wasMuted && (r.sameKind(was) || !slices.ContainsFunc(old.runs, r.sameKind))
		})
		if muted < 0 || slices.ContainsFunc(now.runs, func(r run) bool {
			return r.counts() && (r.sameAs(was) || r.sameKind(was) && !slices.ContainsFunc(old.runs, r.sameAs))
		}) {
			continue
		}
		r := now.runs[muted]
		excuse := r.excuse
		if excuse == "" {
			excuse = r.lenient[0].text
		}
		found = true
		c.reportRun(rules.RunCannotFail(fmt.Sprintf("%s no longer fails when %s does, because of %s", label.text, quoted(firstLine(r.command.text)), quoted(excuse))),
			label.file, was, cmp.Or(strings.Trim(excuse, "-!&; "), firstLine(r.command.text)))
	}
	return found
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return strings.TrimRight(line, " \\")
}

// reportRun reports the loss of a command once, however many tasks lead to it.
func (c *comparison) reportRun(finding report.Finding, file string, was run, now string) {
	key := cause{"run", origin{was.command.file, was.program}}
	if c.reported[key] {
		return
	}
	c.reported[key] = true
	if !slices.Contains(c.files, file) {
		file = was.command.file
	}
	at := origin{file, now}
	if now == "" {
		at = origin{}
	}
	c.report(finding, origin{file, firstLine(was.command.text)}, at)
}

// compareReach reports the tests that a task ran and that no command of the new pool runs.
func (c *comparison) compareReach(label origin, old, now task, olds, pool []run) {
	for _, was := range old.runs {
		if !was.guards() {
			continue
		}
		c.compareOverride(was, now)
		if isSuperseded(was, olds, pool) || isSuperseded(was, old.runs, now.runs) {
			continue
		}
		successors := lists.Without(pool, func(r run) bool { return !r.counts() || r.runner == nil || r.runner != was.runner })
		message, at := c.shortfall(was, successors, olds)
		if message == "" {
			continue
		}
		if stopped := slices.IndexFunc(now.runs, func(r run) bool { return r.sameKind(was) && len(r.idle) > 0 }); stopped >= 0 && len(successors) == 0 {
			at = now.runs[stopped].idle[0].text
			message = "no longer runs any test, because of " + quoted(at)
		}
		finding := rules.RunNarrowed(label.text + " " + message)
		isUnknown := func(r run) bool { return !r.sure && r.program != "" && !slices.ContainsFunc(olds, r.sameKind) }
		if unknown := slices.IndexFunc(now.runs, isUnknown); unknown >= 0 && len(successors) == 0 && at == "" {
			at = firstLine(now.runs[unknown].command.text)
			finding.Message, finding.Outcome = finding.Message+", and "+quoted(at)+" is not known to run tests", report.Rewritten
		}
		c.reportRun(finding, label.file, was, at)
	}
}

// compareOverride reports a flag that newly sets a threshold below that of the configuration.
func (c *comparison) compareOverride(was run, now task) {
	if was.runner == nil || len(was.thresholds) > 0 {
		return
	}
	for _, r := range now.runs {
		for _, flag := range r.thresholds {
			configured, _ := c.before.suite(was.runner, was.dir, "")
			for _, old := range configured.thresholds {
				if r.sameKind(was) && flag.measure == old.measure && flag.value < old.value && old.value != computed && len(runsLike(was, now.runs)) == 1 && len(now.thresholds()) == 1 {
					c.report(rules.CoverageLowered(fmt.Sprintf("the %v was lowered from %v to %v", old, old.value, flag.value)), origin{}, flag.origin)
				}
			}
		}
	}
}

func runsLike(r run, all []run) []run {
	return lists.Without(all, func(other run) bool { return !r.sameKind(other) })
}

// isSuperseded reports whether the pool has the same command, or another runner that may do its work.
func isSuperseded(was run, olds, pool []run) bool {
	return slices.ContainsFunc(pool, func(r run) bool {
		isNew := !slices.ContainsFunc(olds, r.sameKind)
		switch {
		case !r.guards():
			return false
		case r.sameAs(was) || r.runner == nil || was.runner == nil:
			return true
		}
		return isNew && r.runner.extensions[0] == was.runner.extensions[0]
	})
}

// shortfall says what an old command ran that its successors do not, and gives text to find the cause by.
func (c *comparison) shortfall(was run, successors, olds []run) (message, at string) {
	if was.runner == nil {
		return "no longer runs " + quoted(firstLine(was.command.text)), ""
	}
	candidates := c.ranFiles(was)
	if len(successors) == 0 {
		if len(candidates) == 0 && c.wereRemoved(was) {
			return "", ""
		}
		return "no longer runs " + quoted(firstLine(was.command.text)), ""
	}
	var whole, filtered []run
	for _, r := range successors {
		if slices.ContainsFunc(r.filters, func(f filter) bool { return !f.within(was.filters) && c.affectsOldTests(f, was.suite) }) {
			filtered = append(filtered, r)
		} else {
			whole = append(whole, r)
		}
	}
	// Several new filters are taken to share the tests out.
	fresh := lists.Without(filtered, func(r run) bool { return slices.ContainsFunc(olds, r.sameAs) })
	if slices.ContainsFunc(fresh, func(r run) bool { return !r.sameAs(fresh[0]) }) || complement(filtered) {
		whole, filtered = successors, nil
	}
	lost := candidates
	for _, r := range whole {
		lost = c.lostFiles(c.resolved(was.suite), c.resolved(r.suite), lost)
	}
	switch {
	case len(whole) > 0 && len(lost) == 0:
		return "", ""
	case len(fresh) > 0 && len(filtered) > 0:
		at := slices.IndexFunc(fresh[0].filters, func(f filter) bool { return !f.within(was.filters) })
		return fresh[0].filters[at].effect(), fresh[0].filters[at].text
	case len(whole) == 0:
		return "no longer runs " + quoted(firstLine(was.command.text)), ""
	}
	return "no longer runs " + listed(lost), firstLine(whole[0].command.text)
}

// complement reports whether one command runs just what another leaves out.
func complement(runs []run) bool {
	var kept, dropped []string
	for _, r := range runs {
		for _, f := range r.filters {
			if f.drops {
				dropped = append(dropped, f.words...)
			} else {
				kept = append(kept, f.words...)
			}
		}
	}
	return len(dropped) > 0 && lists.All(dropped, func(word string) bool { return slices.Contains(kept, word) })
}

// ranFiles lists the kept test files that a command ran, as far as its runner's configuration let it.
func (c *comparison) ranFiles(r run) []string {
	configured, found := c.before.suite(r.runner, r.dir, "")
	old := c.resolved(r.suite)
	return slices.DeleteFunc(c.keptTests(r.runner, r.dir), func(file string) bool {
		return !old.selects(file) || found && r.runner != mocha && !configured.selects(file)
	})
}

// wereRemoved reports whether the tests of a command went with it.
func (c *comparison) wereRemoved(r run) bool {
	return !c.after.has(r.dir) || slices.ContainsFunc(c.changed, func(file string) bool {
		return slices.Contains(r.runner.extensions, path.Ext(file)) && c.resolved(r.suite).selects(file) && !c.after.has(file)
	})
}
