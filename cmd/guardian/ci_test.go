package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/guardian/guardian/report"
)

func repositoryFile(t *testing.T, name string) string {
	t.Helper()
	content, err := os.ReadFile(filepath.Join("..", "..", filepath.FromSlash(name)))
	if err != nil {
		t.Fatal(err)
	}
	return string(content)
}

func decodeRepositoryYAML(t *testing.T, name string, into any) {
	t.Helper()
	if err := yaml.Unmarshal([]byte(repositoryFile(t, name)), into); err != nil {
		t.Fatal(err)
	}
}

// GitHub pastes an expression into a script before the shell reads it, so none may stand in one.
func TestTheActionPassesInputsAsVariables(t *testing.T) {
	var action struct {
		Inputs map[string]struct{}
		Runs   struct {
			Steps []struct {
				ID, Run string
				Env     map[string]string
			}
		}
	}
	decodeRepositoryYAML(t, "action.yml", &action)
	steps, script := action.Runs.Steps, repositoryFile(t, "scripts/action")
	var variables map[string]string
	for _, step := range steps {
		if step.ID == "run" {
			variables = step.Env
		}
		if strings.Contains(step.Run, "${{") {
			t.Errorf("an expression in the script %q", step.Run)
		}
	}
	for input := range action.Inputs {
		variable := "INPUT_" + strings.ToUpper(input)
		if variables[variable] != "${{ inputs."+input+" }}" || !strings.Contains(script, variable) {
			t.Errorf("the input %s does not reach scripts/action", input)
		}
	}
}

func TestTheExamplesUseRealCommandsAndFlags(t *testing.T) {
	var hooks []struct{ Entry string }
	var jobs map[string]struct{ Script []string }
	decodeRepositoryYAML(t, ".pre-commit-hooks.yaml", &hooks)
	decodeRepositoryYAML(t, "examples/gitlab-ci.yml", &jobs)
	lines := []string{jobs["guardian-shard"].Script[0], jobs["guardian-verdict"].Script[0]}
	for _, hook := range hooks {
		lines = append(lines, hook.Entry)
	}
	for _, line := range lines {
		fields := strings.Fields(line)
		cmd, _, err := newRootCommand().Find(fields[1:2])
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		for _, field := range fields {
			if flag, ok := strings.CutPrefix(field, "--"); ok && cmd.Flags().Lookup(flag) == nil {
				t.Errorf("%s: no flag %s", line, field)
			}
		}
	}
}

func TestTheCIPageIsCurrent(t *testing.T) {
	var action struct{ Inputs map[string]struct{} }
	var schema struct{ Properties map[string]struct{} }
	decodeRepositoryYAML(t, "action.yml", &action)
	decodeRepositoryYAML(t, "docs/report.schema.json", &schema)
	wanted := []string{repositoryFile(t, "examples/github.yml")}
	for _, format := range report.Formats() {
		wanted = append(wanted, "| `"+string(format)+"` |")
	}
	for input := range action.Inputs {
		wanted = append(wanted, "| `"+input+"` |")
	}
	for field := range schema.Properties {
		wanted = append(wanted, "`"+field+"`")
	}
	page := repositoryFile(t, "docs/ci.md")
	for _, text := range wanted {
		if !strings.Contains(page, text) {
			t.Errorf("docs/ci.md lacks %s", text)
		}
	}
}
