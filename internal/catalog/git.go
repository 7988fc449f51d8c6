package catalog

// ChangeNotRead is the rule for what git keeps from view.
const ChangeNotRead = "change-not-read"

var gitRules = []Rule{
	{ChangeNotRead, "a change may weaken tests in a submodule, behind a git filter, or in a file that git is told to overlook"},
}
