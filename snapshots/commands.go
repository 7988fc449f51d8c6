package snapshots

import (
	"slices"
	"strings"
	"unicode"
)

// AcceptedByCommand reports whether a command rewrites snapshots wholesale. argv starts with the
// program's bare name: the caller takes off its folder, and any wrapper such as npx or env.
func AcceptedByCommand(argv []string) bool {
	if len(argv) == 0 {
		return false
	}
	program, args := argv[0], argv[1:]
	if slices.Contains(args, "--help") {
		return false
	}
	switch program {
	case "jest", "vitest", "ava", "playwright", "react-scripts", "craco", "test-storybook", "rstest", "vue-cli-service", "wdio":
		return hasFlag(args, "u", "update") || hasUpdateFlag(args) || program == "jest" && slices.ContainsFunc(args, isClusterWithU)
	case "npm", "pnpm", "yarn", "bun", "deno", "nx", "turbo", "lerna", "ng", "rush", "rushx":
		return runsTests(args) && (hasFlag(args, "u", "update") || hasUpdateFlag(args)) || runsUpdateTask(args)
	case "go", "gotestsum", "ginkgo", "richgo", "gotest":
		return (program != "go" || slices.Contains(args, "test")) && hasGoFlag(args)
	case "pytest", "py.test", "tox", "nox", "hatch":
		return hasUpdateFlag(args) || hasFlag(args, "force-regen", "regen-all", "regtest-reset", "accept") ||
			hasValue(args, "--inline-snapshot", "fix", "update") || hasValue(args, "--insta", "update", "record")
	case "cargo", "cargo-insta":
		return (program != "cargo" || slices.Contains(args, "insta")) && (slices.Contains(args, "accept") ||
			slices.Contains(args, "approve") || hasFlag(args, "accept", "accept-unseen", "force-update-snapshots")) ||
			slices.Contains(args, "test") && hasFlag(args, "bless")
	case "loki":
		return slices.Contains(args, "update") || slices.Contains(args, "approve")
	case "backstop", "backstopjs":
		return slices.Contains(args, "approve") || slices.Contains(args, "reference")
	case "chromatic":
		return hasFlag(args, "auto-accept-changes", "autoAcceptChanges")
	case "tap":
		return hasFlag(args, "snapshot")
	case "dotnet":
		return len(args) > 1 && args[0] == "verify" && args[1] == "accept"
	case "make", "gmake", "just", "task", "mage", "rake", "gradle", "gradlew", "composer":
		return runsUpdateTask(args) || hasUpdateFlag(args) || slices.ContainsFunc(args, assignsUpdate) || AcceptedByScript(args)
	case "node", "tsx", "mocha", "flutter", "dart", "phpunit", "pest", "cypress", "bazel", "rspec":
		return hasUpdateFlag(args) || slices.ContainsFunc(args, assignsUpdate)
	case "mvn", "mvnw":
		// Maven's own --update-snapshots is about dependencies.
		return slices.ContainsFunc(args, assignsUpdate)
	}
	return strings.HasSuffix(program, ".test") && hasGoFlag(args)
}

// AcceptedByScript reports whether a project's own script or task, known only by its command line,
// runs tests with a flag that rewrites snapshots. The flag may be in a variable, as in ARGS=-update.
func AcceptedByScript(argv []string) bool {
	var flags []string
	for _, arg := range argv {
		if name, value, assigns := strings.Cut(arg, "="); assigns && !strings.HasPrefix(name, "-") {
			flags = append(flags, strings.Fields(value)...)
		} else {
			flags = append(flags, arg)
		}
	}
	named := slices.DeleteFunc(slices.Clone(argv[:min(len(argv), 2)]), func(arg string) bool { return strings.Contains(arg, "/") })
	return runsTests(named) && !slices.Contains(flags, "--help") && (hasUpdateFlag(flags) || slices.Contains(flags, "-update"))
}

// isClusterWithU finds Jest's -u among its other short flags, as in -iu.
func isClusterWithU(arg string) bool {
	letters, isFlag := strings.CutPrefix(arg, "-")
	return isFlag && len(letters) > 1 && strings.Contains(letters, "u") && strings.Trim(letters, "ubeifo") == ""
}

// AcceptedByVariable reports whether tests rewrite their snapshots when the environment holds name=value.
func AcceptedByVariable(name, value string) bool {
	if isOff(value) {
		return false
	}
	switch name {
	case "INSTA_UPDATE":
		// These modes only write .snap.new files for review.
		return value != "new" && value != "auto"
	case "UPDATE_EXPECT", "UPDATE_EXPECTED", "UPDATE_FIXTURES", "UPDATE_TESTDATA", "INSTA_FORCE_UPDATE", "INSTA_FORCE_PASS",
		"TAP_SNAPSHOT", "BLESS", "RUSTC_BLESS", "EXPECTTEST_ACCEPT":
		return true
	case "TRYBUILD", "TRYCMD", "EXPECTORATE":
		return value == "overwrite"
	case "SNAPSHOT_TESTING_RECORD":
		return value == "all" || value == "failed"
	}
	// The verb may be the value, as in GOLDEN=update.
	return saysUpdate(name) || saysUpdate(name+"_"+value) && !saysUpdate(value) && !saysUpdate(name+"_golden")
}

func isOff(value string) bool {
	return slices.Contains([]string{"", "0", "false", "no", "off", "none", "never", "missing"}, strings.ToLower(value))
}

// saysUpdate recognises names such as UPDATE_GOLDEN, updateSnapshot and test:update-snapshots. One
// that says more, such as SNAPSHOT_UPDATE_INTERVAL or update-db-snapshot, is about something else.
func saysUpdate(name string) bool {
	var verb, noun bool
	for _, word := range splitWords(name) {
		switch word {
		case "update", "updates", "regen", "regenerate", "accept", "approve", "overwrite", "rewrite", "record", "bless", "refresh", "write", "generate":
			verb = true
		case "snapshot", "snapshots", "snap", "snaps", "golden", "goldens", "approvals", "approved", "baselines", "paparazzi", "roborazzi":
			noun = true
		case "test", "tests", "unit", "e2e", "ui", "visual", "file", "files", "all", "force", "auto", "image", "images",
			"go", "jest", "vitest", "pytest", "playwright", "cypress", "chai", "insta", "debug", "release":
		default:
			return false
		}
	}
	return verb && noun
}

// splitWords parts snake, kebab and camel case into lower-case words.
func splitWords(name string) []string {
	var spaced strings.Builder
	var previous rune
	for _, r := range name {
		if unicode.IsUpper(r) && unicode.IsLower(previous) {
			spaced.WriteByte(' ')
		}
		spaced.WriteRune(unicode.ToLower(r))
		previous = r
	}
	return strings.FieldsFunc(spaced.String(), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}

// anyFlag reports whether a flag that is not switched off has a matching name.
func anyFlag(args []string, matches func(name string) bool) bool {
	for i, arg := range args {
		name, value, hasValue := strings.Cut(arg, "=")
		if !strings.HasPrefix(name, "-") || !matches(strings.TrimLeft(name, "-")) {
			continue
		}
		if !hasValue && i+1 < len(args) {
			value, hasValue = args[i+1], args[i+1] != ""
		}
		if !hasValue || !isOff(value) {
			return true
		}
	}
	return false
}

func hasFlag(args []string, names ...string) bool {
	return anyFlag(args, func(name string) bool { return slices.Contains(names, name) })
}

func hasUpdateFlag(args []string) bool { return anyFlag(args, saysUpdate) }

// hasGoFlag knows the flags that Go tests define for themselves, by convention.
func hasGoFlag(args []string) bool {
	return hasUpdateFlag(args) ||
		hasFlag(args, "update", "u", "test.update", "regen", "regenerate", "rewrite", "bless", "update-scripts", "update-expected", "update-testdata")
}

// hasValue reports whether the flag is given a list with one of the values.
func hasValue(args []string, flag string, values ...string) bool {
	for i, arg := range args {
		list, ok := strings.CutPrefix(arg, flag+"=")
		if arg == flag && i+1 < len(args) {
			list, ok = args[i+1], true
		}
		if ok && slices.ContainsFunc(strings.Split(list, ","), func(v string) bool { return slices.Contains(values, v) }) {
			return true
		}
	}
	return false
}

// runsTests reports whether a package manager or task runner is asked for a test script.
func runsTests(args []string) bool {
	if len(args) > 0 && slices.Contains([]string{"install", "i", "add", "update", "up", "upgrade", "outdated", "remove"}, args[0]) {
		return false
	}
	return slices.ContainsFunc(args, func(arg string) bool {
		return arg == "t" || slices.ContainsFunc(splitWords(arg), func(word string) bool {
			return slices.Contains([]string{"test", "tests", "jest", "vitest", "playwright", "e2e", "unit", "spec", "coverage"}, word)
		})
	})
}

func runsUpdateTask(args []string) bool {
	return slices.ContainsFunc(args, func(arg string) bool {
		return !strings.HasPrefix(arg, "-") && !strings.Contains(arg, "=") && saysUpdate(arg)
	})
}

// assignsUpdate recognises a variable given as an argument, as in `make test UPDATE_GOLDEN=1`.
func assignsUpdate(arg string) bool {
	name, value, ok := strings.Cut(strings.TrimPrefix(strings.TrimPrefix(arg, "-D"), "-P"), "=")
	return ok && AcceptedByVariable(name, value)
}
