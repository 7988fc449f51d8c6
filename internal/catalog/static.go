package catalog

// The rules of the static comparison.
const (
	TestRemoved      = "test-removed"
	CheckRemoved     = "check-removed"
	HelperGutted     = "helper-gutted"
	RowChanged       = "row-changed"
	ExpectedChanged  = "expected-changed"
	InputChanged     = "input-changed"
	CheckLoosened    = "check-loosened"
	MatcherVague     = "matcher-vague"
	TestSkipped      = "test-skipped"
	TestFocused      = "test-focused"
	TestHidden       = "test-hidden"
	CheckUnreachable = "check-unreachable"
	AwaitDropped     = "await-dropped"
	CheckCannotFail  = "check-cannot-fail"
	FailureSwallowed = "failure-swallowed"
	SubjectMocked    = "subject-mocked"
	RunBypassed      = "run-bypassed"
	TestUnreadable   = "test-unreadable"
)

var staticRules = []Rule{
	{TestRemoved, "a test was removed or commented out"},
	{CheckRemoved, "a check was removed or commented out"},
	{HelperGutted, "a helper or fixture no longer makes a check that tests relied on"},
	{RowChanged, "a row of a table of cases was removed or changed"},
	{ExpectedChanged, "a check expects another value, or the opposite"},
	{InputChanged, "a check is made on another input, subject or set-up"},
	{CheckLoosened, "a check accepts more: a bound, a wider margin, a looser equality or a broader error"},
	{MatcherVague, "an exact check became one that nearly any value passes"},
	{TestSkipped, "a test is newly skipped, pending or expected to fail"},
	{TestFocused, "a focus mark keeps the other tests from running"},
	{TestHidden, "a test is still there, but its runner no longer finds it"},
	{CheckUnreachable, "a check is in code that no longer runs, or runs only under a new condition"},
	{AwaitDropped, "a check is not awaited, so its test ends before it can fail"},
	{CheckCannotFail, "a check is true whatever the code under test does"},
	{FailureSwallowed, "a check's failure is caught and dropped"},
	{SubjectMocked, "the value that is checked now comes from a mock, or from the test itself"},
	{RunBypassed, "a file takes over the run and hides its result"},
	{TestUnreadable, "a changed test file is past a limit of size or nesting, so it was not compared"},
}
