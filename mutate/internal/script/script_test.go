package script

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/tools/txtar"

	"github.com/guardian/guardian/config"
	"github.com/guardian/guardian/mutate/internal/backend"
)

var (
	python     = Python(config.Script{}, config.Tests{})
	javascript = JavaScript(config.Script{}, config.Tests{})
)

func open(l Language, archive string, changed ...string) backend.Backend {
	tree := fstest.MapFS{}
	for _, file := range txtar.Parse([]byte(archive)).Files {
		tree[file.Name] = &fstest.MapFile{Data: file.Data}
	}
	return l.Open(backend.Checkout{Tree: tree, Files: slices.Sorted(maps.Keys(tree)), Changed: changed}, nil)
}

func TestThePartThatAFilePlays(t *testing.T) {
	for file, want := range map[string]string{
		"src/a.py": "code", "src/a.tsx": "code", "lib/latest.mjs": "code",
		"test_a.py": "test", "conftest.py": "test", "tests/helpers/db.py": "test", "src/a.spec.ts": "test", "src/setupTests.ts": "test", "src/__mocks__/fs.js": "test",
		"tests/cases.json": "data", "src/__snapshots__/a.test.ts.snap": "data", "test/fixtures/sample.js": "data",
		"setup.py": "", "vite.config.ts": "", "a.d.ts": "", "dist/a.js": "", ".venv/a.py": "", "node_modules/a/test/a.js": "", "a.ipynb": "", "tests/a_test.go": "",
	} {
		got := ""
		for _, l := range []Language{python, javascript} {
			for part, plays := range map[string]bool{"code": l.IsCode(file), "test": l.IsTest(file), "data": l.IsData(file)} {
				if plays && got != part {
					got += part
				}
			}
		}
		if got != want {
			t.Errorf("%s is %q, want %q", file, got, want)
		}
	}
}

func TestChangedDataBelongsToTheTestsBesideIt(t *testing.T) {
	changed := []string{"tests/fixtures/db.py", "tests/fixtures/sample.py", "cli/testdata/golden.txt"}
	b := open(python, "-- tests/test_a.py --\nfrom fixtures.db import rows\n-- tests/fixtures/db.py --\n-- tests/fixtures/sample.py --\n", changed...)
	if diff := cmp.Diff(map[string][]string{".": changed[:2]}, b.ChangedTests()); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if !b.IsTest(changed[0]) || b.IsTest(changed[1]) {
		t.Error("want the imported fixture to be a helper, and the other a sample")
	}
}

const shop = `-- shop/__init__.py --
from .fees import fee as cost, other
from . import routes
-- shop/fees.py --
LIMIT = BASE + 1
BASE = 19
UNUSED = 2
def fee(kg): return rate().apply(kg > LIMIT)
def other(): return UNUSED
class Rate:
    factor = 3
    def apply(self, heavy): return self.factor
-- shop/routes.py --
@app.get("/")
def home(): return 1
-- shop/apart.py --
def fee(): return apart()
def apart(): return 1
`

func TestReachFollowsImportsAliasesMethodsAndDecorators(t *testing.T) {
	reached, _ := open(python, shop).Reach(".", map[string]bool{"shop": true, "cost": true})
	if diff := cmp.Diff([]string{"BASE", "LIMIT", "Rate", "fee", "home"}, slices.Sorted(maps.Keys(reached))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestValuesRunAtLoadAndBelongToWhatNamesThem(t *testing.T) {
	found, err := open(python, shop).Mutants(t.Context(), []backend.Wanted{{Dir: ".", Select: func(file string) (backend.Selection, bool) {
		return backend.Selection{Changed: func(int) bool { return true }}, file == "shop/fees.py"
	}}})
	if err != nil || len(found[0].Mutants) == 0 {
		t.Fatalf("no mutants: %v", err)
	}
	for _, m := range found[0].Mutants {
		if m.RunsAtLoad != (m.Function == "LIMIT") {
			t.Errorf("%s in %s: RunsAtLoad is %t", m.Description, m.Function, m.RunsAtLoad)
		}
	}
	if uses := found[0].Constants; !slices.Contains(uses["fee"], "LIMIT") || slices.Contains(uses["fee"], "UNUSED") || !slices.Contains(uses["Rate.apply"], "Rate.factor") {
		t.Errorf("got %v", uses)
	}
}

func TestAFileThatDoesNotParseIsNamed(t *testing.T) {
	found, err := open(python, "-- a.py --\ndef (:\n").Mutants(t.Context(), []backend.Wanted{{Dir: ".", Select: func(string) (backend.Selection, bool) {
		return backend.Selection{Changed: func(int) bool { return true }}, true
	}}})
	if err != nil || !slices.Equal(found[0].Unread, []string{"a.py"}) {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestAProjectImportsOthersByNameOrByPath(t *testing.T) {
	listed, err := open(javascript, `-- app/package.json --
-- app/src/a.ts --
import {x} from '@shop/core/fees'
export * from '../../util/b'
-- core/package.json --
{"name": "@shop/core"}
-- core/fees.ts --
-- util/package.json --
-- util/b.ts --
-- apart/package.json --
-- apart/c.ts --
`).List(t.Context(), []string{"app"})
	if err != nil || !slices.Equal(listed[0].Imports, []string{"core", "util"}) {
		t.Errorf("got %+v, %v", listed, err)
	}
}

func TestAnEnvironmentWithoutPytestHasNoRunner(t *testing.T) {
	root, test := t.TempDir(), backend.File{Path: "test_a.py"}
	if err := os.CopyFS(root, fstest.MapFS{".venv/pyvenv.cfg": {}, ".venv/bin/python": {Mode: 0o755}, ".venv/Scripts/python.exe": {}}); err != nil {
		t.Fatal(err)
	}
	if python.HasRunner(root, test) {
		t.Error("a runner is found in an empty environment")
	}
	if err := os.MkdirAll(filepath.Join(root, ".venv/lib/python3.12/site-packages/pytest"), 0o755); err != nil || !python.HasRunner(root, test) {
		t.Errorf("no runner is found once pytest is installed: %v", err)
	}
}

func TestMissesInterface(t *testing.T) {
	for output, want := range map[string]bool{
		"E   ImportError: cannot import name 'fee' from 'shop'":             true,
		"E   AttributeError: 'Parcel' object has no attribute 'fee'":        true,
		"E   TypeError: fee() missing 1 required positional argument: 'to'": true,
		"E   AttributeError: 'NoneType' object has no attribute 'fee'":      false,
		"E   AttributeError: 'tuple' object has no attribute 'fee'":         false,
		"    with raises(ImportError):\nE   assert 84 == 63":                false,
	} {
		if got := open(python, "").MissesInterface(output); got != want {
			t.Errorf("%q: got %t", output, got)
		}
	}
}

func TestLacksPackage(t *testing.T) {
	for output, want := range map[string]bool{
		"E   ModuleNotFoundError: No module named 'freezegun'":                true,
		"E   ModuleNotFoundError: No module named 'shop.fee'":                 false,
		"E   ImportError: cannot import name 'fee' from 'shop'":               false,
		"E   Error: Cannot find package '@sinonjs/fake-timers' imported from": true,
		"E   Cannot find module 'nock' from 'fee.test.js'":                    true,
		"E   Cannot find module './fee' from 'fee.test.js'":                   false,
		`E   Error: Failed to resolve import "@/fee" from "fee.test.ts"`:      false,
	} {
		if got := open(python, "").LacksPackage(output); got != want {
			t.Errorf("%q: got %t", output, got)
		}
	}
}
