// Package snapshots knows which files record a test's expected output (snapshot, golden and
// approval files), and which commands overwrite them with whatever the code does now.
package snapshots

import (
	"path"
	"slices"
	"strings"

	"github.com/guardian/guardian/internal/language"
)

// Is reports, by name alone, whether the file records expected output. The path is relative to the
// repository root, with forward slashes. Output that awaits approval, such as a .received. file, is not.
func Is(file string) bool {
	place := placeOf(path.Dir(file))
	name := strings.ToLower(path.Base(file))
	parts := strings.Split(name, ".")[1:]
	if place.foreign || pending(parts) {
		return false
	}
	switch path.Ext(name) {
	case ".snap", ".golden", ".approved", ".snapshot", ".ambr", ".storyshot":
		return true
	}
	marked := slices.ContainsFunc(parts, func(part string) bool {
		return part == "snap" || part == "golden" || part == "snapshot" || part == "approved" ||
			part == "verified" && (place.tests || place.data)
	})
	switch {
	case place.snapshots:
		return true
	case !marked && !place.golden:
		return false
	case !isSource(name):
		return true
	}
	// Recorded output can be source code, but so are the tests that compare it.
	return place.data || place.tests && !namesTest(name)
}

func pending(parts []string) bool {
	return slices.Contains(parts, "received") || slices.Contains(parts, "pending-snap") ||
		len(parts) > 1 && slices.Contains([]string{"new", "orig", "rej", "bak", "tmp", "actual"}, parts[len(parts)-1])
}

// place is what a file's folders say about it.
type place struct {
	tests     bool // below a folder of tests
	data      bool // below a folder of input for tests
	golden    bool // below a golden folder that is itself below one of those
	snapshots bool // below a folder that a snapshot tool owns
	foreign   bool // not this project's record
}

func placeOf(dir string) place {
	var p place
	for folder := range strings.SplitSeq(strings.ToLower(dir), "/") {
		switch folder {
		case "test", "tests", "__tests__", "spec", "specs", "e2e", "androidtest":
			p.tests = true
		case "testdata", "test-data", "test_data", "fixtures", "__fixtures__", "test-fixtures", "test_fixtures":
			p.data = true
		case "golden", "goldens", "golden_files", "golden-files":
			p.golden = p.golden || p.tests || p.data
		case "__snapshots__", "__image_snapshots__", "__file_snapshots__", "__screenshots__", "tap-snapshots":
			p.snapshots = true
		case "__diff_output__", "__received_output__", "__pycache__", "node_modules", "vendor", "site-packages", ".git":
			p.foreign = true
		default:
			// Playwright keeps the images of cart.spec.ts in cart.spec.ts-snapshots.
			if owner, ok := strings.CutSuffix(folder, "-snapshots"); ok && isSource(owner) {
				p.snapshots = true
			}
			p.tests = p.tests || strings.HasSuffix(folder, ".tests")
		}
	}
	return p
}

func isSource(name string) bool {
	return language.Of(name) != language.None ||
		slices.Contains([]string{".vue", ".svelte", ".astro", ".h", ".hpp", ".sh", ".proto"}, path.Ext(name))
}

// namesTest reports whether a lower-case file name starts or ends the way those of tests do.
func namesTest(name string) bool {
	stem := strings.TrimSuffix(name, path.Ext(name))
	return strings.HasPrefix(stem, "test_") || stem == "__init__" || stem == "mod" || stem == "main" ||
		slices.ContainsFunc([]string{"test", "tests", "spec", ".cy"}, func(end string) bool { return strings.HasSuffix(stem, end) })
}
