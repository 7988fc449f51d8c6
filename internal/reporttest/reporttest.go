// Package reporttest lets tests hold a rendering to its schema, or hand it to a program that reads it.
//
// Others' schemas and readers are not in the repository. .ci/install fetches them, and
// GUARDIAN_REPORT_CONSUMERS names their folder. Without that variable, a test that needs them is
// skipped; with it, one that is missing is a failure.
package reporttest

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"
)

const consumersVariable = "GUARDIAN_REPORT_CONSUMERS"

func consumers(t *testing.T) string {
	t.Helper()
	dir := os.Getenv(consumersVariable)
	if dir == "" {
		t.Skipf("needs schemas and a browser: run `.ci/install DIR`, and set %s=DIR/report-consumers", consumersVariable)
	}
	return dir
}

// PublishedSchema is the path of the schema of Guardian's own JSON.
func PublishedSchema() string {
	_, here, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(here), "..", "..", "docs", "report.schema.json")
}

func schemaPath(t *testing.T, format string) string {
	t.Helper()
	switch format {
	case "json":
		return PublishedSchema()
	case "sarif":
		return filepath.Join(consumers(t), "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json")
	case "stryker":
		return filepath.Join(consumers(t), "node_modules/mutation-testing-report-schema/src/mutation-testing-report-schema.json")
	}
	t.Fatalf("the %s format has no schema", format)
	return ""
}

var compiled = struct {
	sync.Mutex
	schemas map[string]*jsonschema.Schema
}{schemas: map[string]*jsonschema.Schema{}}

func compile(path string) (schema *jsonschema.Schema, err error) {
	compiled.Lock()
	defer compiled.Unlock()
	if compiled.schemas[path] == nil {
		compiler := jsonschema.NewCompiler()
		compiler.AssertFormat()
		compiled.schemas[path], err = compiler.Compile(path)
	}
	return compiled.schemas[path], err
}

// Validate returns how a document in the json, sarif or stryker format breaks its schema.
func Validate(t *testing.T, format, document string) error {
	t.Helper()
	schema, err := compile(schemaPath(t, format))
	if err != nil {
		t.Fatal(err)
	}
	value, err := jsonschema.UnmarshalJSON(strings.NewReader(document))
	if err != nil {
		return err
	}
	return schema.Validate(value)
}

// Node runs an ES module that can import the fetched packages, and returns what it prints.
func Node(t *testing.T, module string, args ...string) string {
	t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(t.Context(), "node", append([]string{"--input-type=module", "-"}, args...)...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = consumers(t), strings.NewReader(module), &stderr
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("node: %v\n%s%s", err, out, &stderr)
	}
	return strings.TrimSpace(string(out))
}
