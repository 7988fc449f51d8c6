package interpret

import (
	"fmt"
	"testing"

	"github.com/guardian/guardian/static/internal/fact"
)

func TestASubjectIsTiedToItsPackage(t *testing.T) {
	const goTest = "func TestA(t *testing.T) { assert.False(t, %s(\"\")) }\n@@ go.mod\nmodule shop\n@@ phone/valid.go\npackage phone"
	const javaTest = "class ATest { @Test void a() { assertFalse(Valid.of(1)); } }"
	for _, tt := range []struct{ name, files, want string }{
		{"Go, its own", "email/a_test.go\npackage email\n" + fmt.Sprintf(goTest, "Valid"), "email"},
		{"Go, imported", "email/a_test.go\npackage email\nimport p \"shop/phone\"\n" + fmt.Sprintf(goTest, "p.Valid"), "phone"},
		{"Go, a library", "email/a_test.go\npackage email\nimport \"net/mail\"\n" + fmt.Sprintf(goTest, "mail.Valid"), ""},
		{"Python, relative", "email/test_a.py\nfrom .core import valid\ndef test_a(): assert valid(1)\n@@ email/core.py\n", "email/core.py"},
		{"Python, from a package", "email/test_a.py\nfrom . import valid\ndef test_a(): assert valid(1)\n@@ email/__init__.py\n", "email/__init__.py"},
		{"Python, unbound", "email/test_a.py\ndef test_a(): assert valid(1)", ""},
		{"JavaScript", "email/a.test.js\nimport { valid } from './index'\nit('a', () => { assert(valid(1)) })\n@@ email/index.js\n", "email/index.js"},
		{"Java, its own", "src/test/java/shop/email/ATest.java\n" + javaTest, "src/test/java/shop/email"},
		{"Java, imported", "src/test/java/shop/email/ATest.java\nimport shop.phone.Valid;\n" + javaTest, "src/test/java/shop/phone"},
		{"Rust", "src/email.rs\n#[cfg(test)] mod tests { use super::valid; #[test] fn a() { assert!(valid(1)); } }", "src/email.rs"},
	} {
		facts, err := Read(read(t, "@@ "+tt.files))
		if err != nil {
			t.Fatal(err)
		}
		call := fact.AtomOf(facts.Checks[len(facts.Checks)-1].Claim).Subject
		if got := facts.Home(call.Kids[0]); got != tt.want {
			t.Errorf("%s: %s comes from %q, want %q", tt.name, call, got, tt.want)
		}
	}
}
