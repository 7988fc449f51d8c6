package runconfig

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"slices"
	"strconv"
	"strings"

	"github.com/guardian/guardian/internal/lists"
	"github.com/guardian/guardian/static/internal/wordlist"
)

// trigger holds what is known of an ordinary push or pull request, by the names that conditions use.
// A value that ends in a hole is known by its start.
type trigger map[string]string

// githubTriggers lists the pushes to branches and the pull requests that start a workflow.
func githubTriggers(on node) (triggers []trigger) {
	push := on.at("push")
	onlyTags := push.at("tags").exists() && !push.at("branches").exists() && !push.at("branches-ignore").exists()
	for _, event := range slices.Concat(on.texts(), on.keys()) {
		known := trigger{"github.event_name": event, "github.event.schedule": "", "github.ref": "refs/heads/" + hole, "github.ref_type": "branch"}
		switch event {
		case "push":
			if !onlyTags {
				triggers = append(triggers, known)
			}
		case "pull_request":
			known["github.ref"] = "refs/pull/" + hole
			triggers = append(triggers, known)
		case "pull_request_target", "merge_group", "workflow_run":
			triggers = append(triggers, known)
		case "workflow_call":
			// The event is that of the caller.
			triggers = append(triggers, githubTriggers(listOf("push", "pull_request", "merge_group"))...)
		}
	}
	return triggers
}

func gitlabTriggers() []trigger {
	return []trigger{{"CI_PIPELINE_SOURCE": "push", "CI_COMMIT_TAG": ""}, {"CI_PIPELINE_SOURCE": "merge_request_event", "CI_COMMIT_TAG": ""}}
}

// meeting keeps the triggers for which a condition may hold. GitHub's and GitLab's conditions both read as Go,
// once their quotes are changed. One that does not may always hold.
func meeting(triggers []trigger, condition node) []trigger {
	source := strings.NewReplacer("${{", "", "}}", "", "$", "", "'", `"`, "\n", " ", ".*.", ".").Replace(condition.text)
	expression, err := parser.ParseExpr(source)
	return lists.Without(triggers, func(t trigger) bool { return err == nil && isFalse(t.value(expression)) })
}

func isFalse(value string) bool { return value == "" || value == "false" || value == "0" }

// value works out an expression, as text. It is a hole where that cannot be done.
func (t trigger) value(expression ast.Expr) string {
	switch e := ast.Unparen(expression).(type) {
	case *ast.BasicLit:
		return strings.Trim(e.Value, `"`)
	case *ast.Ident, *ast.SelectorExpr:
		name := types.ExprString(e)
		switch value, isKnown := t[name]; {
		case isKnown:
			return value
		case name == "true" || name == "false":
			return name
		case name == "null" || strings.HasPrefix(name, "github.event.inputs."):
			return ""
		}
	case *ast.UnaryExpr:
		if e.Op == token.NOT {
			return not(t.value(e.X))
		}
	case *ast.BinaryExpr:
		return operate(e.Op, t.value(e.X), t.value(e.Y))
	case *ast.CallExpr:
		return t.call(strings.ToLower(types.ExprString(e.Fun)), e.Args)
	}
	return hole
}

func not(value string) string {
	if isComputed(value) {
		return hole
	}
	return strconv.FormatBool(isFalse(value))
}

func operate(operator token.Token, left, right string) string {
	switch operator {
	case token.LAND:
		return not(operate(token.LOR, not(left), not(right)))
	case token.LOR:
		if not(left) == "false" || not(right) == "false" {
			return "true"
		}
		if isFalse(left) && isFalse(right) {
			return "false"
		}
	case token.NEQ:
		return not(operate(token.EQL, left, right))
	case token.EQL:
		if !isComputed(left + right) {
			return strconv.FormatBool(strings.EqualFold(left, right) || isFalse(left) && isFalse(right))
		}
		if startApart(left, right) {
			return "false"
		}
	}
	return hole
}

// startApart reports whether two values differ within the part that is known of both.
func startApart(a, b string) bool {
	a, b = strings.TrimSuffix(a, hole), strings.TrimSuffix(b, hole)
	return !strings.HasPrefix(a, b) && !strings.HasPrefix(b, a)
}

func (t trigger) call(function string, arguments []ast.Expr) string {
	switch {
	case function == "failure" || function == "cancelled":
		return "false"
	case function == "success" || function == "always":
		return "true"
	case len(arguments) != 2:
		return hole
	}
	subject, text, part := types.ExprString(arguments[0]), t.value(arguments[0]), t.value(arguments[1])
	switch {
	case function == "contains" && wordlist.HasWordOf("message title body labels", subject):
		// An ordinary change does not ask for anything by a keyword or a label.
		return "false"
	case function == "contains" && !isComputed(text+part):
		return strconv.FormatBool(strings.Contains(text, part))
	case function == "startswith" && startApart(text, part):
		return "false"
	}
	return hole
}
