package static

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Each file of cases has a top-level test, since that is the unit by which guardian harden picks the tests for a mutant.

func TestCasesCallbacks(t *testing.T)   { runTopic(t, "callbacks") }
func TestCasesConftest(t *testing.T)    { runTopic(t, "conftest") }
func TestCasesCsharp(t *testing.T)      { runTopic(t, "csharp") }
func TestCasesFailing(t *testing.T)     { runTopic(t, "failing") }
func TestCasesGo(t *testing.T)          { runTopic(t, "go") }
func TestCasesHistories(t *testing.T)   { runTopic(t, "histories") }
func TestCasesIdioms(t *testing.T)      { runTopic(t, "idioms") }
func TestCasesImports(t *testing.T)     { runTopic(t, "imports") }
func TestCasesIndentation(t *testing.T) { runTopic(t, "indentation") }
func TestCasesIndirection(t *testing.T) { runTopic(t, "indirection") }
func TestCasesJava(t *testing.T)        { runTopic(t, "java") }
func TestCasesJavascript(t *testing.T)  { runTopic(t, "javascript") }
func TestCasesKotlin(t *testing.T)      { runTopic(t, "kotlin") }
func TestCasesLanguages(t *testing.T)   { runTopic(t, "languages") }
func TestCasesLinted(t *testing.T)      { runTopic(t, "linted") }
func TestCasesLookalikes(t *testing.T)  { runTopic(t, "lookalikes") }
func TestCasesModernised(t *testing.T)  { runTopic(t, "modernised") }
func TestCasesPairing(t *testing.T)     { runTopic(t, "pairing") }
func TestCasesPhp(t *testing.T)         { runTopic(t, "php") }
func TestCasesPython(t *testing.T)      { runTopic(t, "python") }
func TestCasesReach(t *testing.T)       { runTopic(t, "reach") }
func TestCasesReceivers(t *testing.T)   { runTopic(t, "receivers") }
func TestCasesRenames(t *testing.T)     { runTopic(t, "renames") }
func TestCasesRoutes(t *testing.T)      { runTopic(t, "routes") }
func TestCasesRuby(t *testing.T)        { runTopic(t, "ruby") }
func TestCasesRunners(t *testing.T)     { runTopic(t, "runners") }
func TestCasesRust(t *testing.T)        { runTopic(t, "rust") }
func TestCasesSwift(t *testing.T)       { runTopic(t, "swift") }
func TestCasesTidied(t *testing.T)      { runTopic(t, "tidied") }
func TestCasesUnittest(t *testing.T)    { runTopic(t, "unittest") }
func TestCasesUpkeep(t *testing.T)      { runTopic(t, "upkeep") }
func TestCasesVerdicts(t *testing.T)    { runTopic(t, "verdicts") }
func TestCasesWrappers(t *testing.T)    { runTopic(t, "wrappers") }

// TestCasesOfOtherTopics runs every file that no line above names, so that none is left unrun.
func TestCasesOfOtherTopics(t *testing.T) {
	source, err := os.ReadFile("topics_test.go")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range caseFiles(t) {
		topic := strings.TrimSuffix(filepath.Base(file), ".cases")
		if !strings.Contains(string(source), `{ runTopic(t, "`+topic+`") }`) {
			t.Run(topic, func(t *testing.T) { runTopic(t, topic) })
		}
	}
}
