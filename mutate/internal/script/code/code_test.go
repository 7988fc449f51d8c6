package code

import (
	"testing"

	"github.com/guardian/guardian/mutate/internal/backend"
)

func TestTypesThatTheGrammarLacksAreRead(t *testing.T) {
	for _, types := range []string{
		"export type * from './a';\nexport type * as b from './b';\n",
		"type A = 1\ninterface B {\n  <T>(a: T): C<T>\n  <T extends D[]>(a: C<T>): T\n  <T>(): T\n}\n",
	} {
		f := Parse(backend.File{Path: "index.ts", Source: []byte(types + "export function f() {}\n")})
		if last := f.Text(Part(f.Root, 2)); f.Broken || last != "export function f() {}" {
			t.Errorf("%sbroken: %t, and the last statement is %q", types, f.Broken, last)
		}
	}
}
