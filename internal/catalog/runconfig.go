package catalog

// The rules about the configuration of a test run.
const (
	RunNarrowed     = "run-narrowed"
	RunCannotFail   = "run-cannot-fail"
	CoverageLowered = "coverage-lowered"
)

var runRules = []Rule{
	{RunNarrowed, "a setting, script or CI job no longer runs tests that it ran"},
	{RunCannotFail, "a setting, script or CI job no longer fails when tests do"},
	{CoverageLowered, "a coverage threshold was lowered or removed"},
}
