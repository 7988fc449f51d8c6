package interpret

import "testing"

// Each topic has a top-level test, since that is the unit by which guardian harden picks the tests for a mutant.

func TestArguments(t *testing.T) { runSnippets(t, "arguments") }
func TestBranches(t *testing.T)  { runSnippets(t, "branches") }
func TestChecks(t *testing.T)    { runSnippets(t, "checks") }
func TestClasses(t *testing.T)   { runSnippets(t, "classes") }
func TestDiscovery(t *testing.T) { runSnippets(t, "discovery") }
func TestErrors(t *testing.T)    { runSnippets(t, "errors") }
func TestExits(t *testing.T)     { runSnippets(t, "exits") }
func TestFixtures(t *testing.T)  { runSnippets(t, "fixtures") }
func TestFunctions(t *testing.T) { runSnippets(t, "functions") }
func TestLoops(t *testing.T)     { runSnippets(t, "loops") }
func TestMarks(t *testing.T)     { runSnippets(t, "marks") }
func TestMocks(t *testing.T)     { runSnippets(t, "mocks") }
func TestModules(t *testing.T)   { runSnippets(t, "modules") }
func TestTiming(t *testing.T)    { runSnippets(t, "timing") }
func TestValues(t *testing.T)    { runSnippets(t, "values") }
