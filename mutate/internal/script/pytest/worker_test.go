package pytest

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/guardian/guardian/mutate/internal/backend"
	"github.com/guardian/guardian/mutate/internal/script/runner"
)

const shop = `
-- shop.py --
LIMIT = 0 if __guardian_on__(1) else 10
def cost(n):
    __guardian_mark__(0)
    return n - 1 if __guardian_on__(2) else n + 1
def connect():
    return None if __guardian_on__(3) else "up"
def stock():
    return None if __guardian_on__(4) else "full"
-- tests/conftest.py --
import pytest, shop
@pytest.fixture(scope="session")
def connection():
    return shop.connect()
-- tests/prices.txt --
2
-- tests/test_shop.py --
import os, pathlib, pytest, shop, unittest
@pytest.fixture(scope="module")
def stock():
    return shop.stock()
def test_limit(connection, stock):
    assert shop.LIMIT == 10
@pytest.mark.parametrize("n", [1, 2], ids=["a/b", "c"])
def test_cost(n):
    assert shop.cost(n) == n + 1
class TestOld(unittest.TestCase):
    def test_price(self):
        assert not os.getenv("SHOP_CLOSED") and not os.path.exists("closed")
        self.assertEqual(shop.cost(1), int((pathlib.Path(__file__).parent / "prices.txt").read_text()))
@pytest.mark.skip
def test_later():
    pass
`

func TestRecordsWhatEachTestReachesAndReads(t *testing.T) {
	p := newProject(t, shop)
	const file = "tests/test_shop.py"
	outcome := p.expect(recording(), backend.Passed)
	want := []string{file, file + "::test_limit", file + "::test_cost[a/b]", file + "::test_cost[c]", file + "::TestOld::test_price", file + "::test_later"}
	if !slices.Equal(ran(outcome), want) || !outcome.Finished || !outcome.Tests[5].Skipped || outcome.Tests[1].Skipped || !slices.Equal(outcome.Marks, []backend.Mark{0}) {
		t.Fatalf("ran %q: %+v", ran(outcome), outcome)
	}
	all := activities(outcome)
	for test, want := range map[string]string{"": "[{1 1 true} {3 1 true}]", file: "[{4 1 true}]", file + "::test_limit": "[]", file + "::test_cost[c]": "[{2 1 true}]"} {
		if got := fmt.Sprint(all[test].Reach); got != want {
			t.Errorf("%q reached %s, want %s", test, got, want)
		}
	}
	prices := filepath.Join(p.copy.Dir, "tests", "prices.txt")
	for _, input := range []backend.Input{{Kind: backend.Getenv, Name: "SHOP_CLOSED"}, {Kind: backend.Stat, Name: filepath.Join(p.copy.Dir, "closed")}, {Kind: backend.Open, Name: prices}} {
		if !slices.Contains(all[file+"::TestOld::test_price"].Inputs, input) {
			t.Errorf("%v was not logged", input)
		}
	}
	for _, input := range outcome.Outside.Inputs {
		if input.Kind == backend.Exec || strings.HasPrefix(input.Name, filepath.Dir(prices)) {
			t.Errorf("%v counts as an input of all tests", input)
		}
	}
}

func TestRunsTheChosenTestsOnAMutant(t *testing.T) {
	p := newProject(t, shop)
	const file = "tests/test_shop.py"
	outcome := p.expect(mutant(2), backend.Failed, file+"::test_cost[a/b]")
	if got := (Finder{}).Complaint(outcome.Output); got != "assert 0 == (1 + 1)" || len(outcome.Tests) != 3 {
		t.Errorf("ran %q, which said %q", ran(outcome), got)
	}
	p.expect(mutant(2, file+"::test_limit", file+"::test_gone"), backend.Passed)
	p.expect(mutant(1, file), backend.Failed, file+"::test_limit")
	// A mutant that runs at import has only these collected.
	some := []string{file + "::test_cost[c]", file + "::TestOld::test_price"}
	if got := ran(p.expect(mutant(1, some...), backend.Passed)); !slices.Equal(got, append([]string{file}, some...)) {
		t.Errorf("ran %q", got)
	}
	p.expect(mutant(0), backend.Passed)

	job := mutant(2)
	job.Linger, job.Skip = 0, names(file+"::test_cost[a/b]")
	failed := p.expect(job, backend.Failed, file+"::test_cost[c]", file+"::TestOld::test_price").Failed
	if len(failed) == 2 && (filepath.ToSlash(failed[0].Site) != file+":9" || filepath.ToSlash(failed[1].Site) != file+":13") {
		t.Errorf("the checks that failed are %v", failed)
	}
}

func TestATestGoesOnPastItsFailingChecks(t *testing.T) {
	p := newProject(t, `
-- test_old.py --
import pytest, unittest.mock
@pytest.mark.parametrize("n", [1])
def test_plain(n):
    assert n == 2
    with pytest.raises(AssertionError):
        assert n == 3
    for other in (1, 4):
        assert n == other
    __guardian_on__(1)
class TestOld(unittest.TestCase):
    @unittest.mock.patch("os.sync")
    def test_method(self, sync):
        self.assertEqual(1, 2)
        sync.assert_called()
        __guardian_on__(2)
def test_endless():
    while True:
        assert False
`)
	plain, method, endless := "test_old.py::test_plain[1]", "test_old.py::TestOld::test_method", "test_old.py::test_endless"
	job := recording()
	job.Only, job.GoOn = names(plain, method), names(plain, method)
	outcome := p.expect(job, backend.Failed, plain, plain, method, method)
	if all := activities(outcome); !outcome.Finished || !outcome.WentOn || len(all[plain].Reach) != 1 || len(all[method].Reach) != 1 {
		t.Errorf("finished: %t; want each test to get to its end: %v", outcome.Finished, all)
	}
	job.GoOn = nil
	p.expect(job, backend.Failed, plain, method)
	job.Only, job.GoOn = names(endless), names(endless)
	if outcome := p.run(job); outcome.End != backend.Failed || !outcome.Finished || outcome.WentOn {
		t.Errorf("a loop that only a failure ends ended as %d, and went on: %t", outcome.End, outcome.WentOn)
	}
}

func TestAMutantInATestFilesImportLoadsNoConftestAgain(t *testing.T) {
	p := newProject(t, `
-- conftest.py --
import os
os.environ["CONFIGURED_IN"] = str(os.getpid())
-- test_late.py --
import sys
was_ready = "wave" in sys.modules
import os, wave
is_on = __guardian_on__(1)
def test_forked():
    assert was_ready and os.environ["CONFIGURED_IN"] != str(os.getpid()) or not is_on or sys.platform == "win32"
def test_mutant():
    assert not is_on
`)
	p.expect(mutant(1, "test_late.py"), backend.Failed, "test_late.py::test_mutant")
	p.expect(mutant(1), backend.Failed, "test_late.py::test_mutant")
}

func TestATestThatNeedsAnotherFileEarnsNoFalseKill(t *testing.T) {
	p := newProject(t, `
-- registry.py --
SIZE, names = 1 if __guardian_on__(1) else 2, []
-- test_a.py --
import registry
registry.names.append("a")
-- test_b.py --
import registry
def test_names():
    assert registry.names == ["a"]
def test_size():
    assert registry.SIZE == 2
`)
	p.expect(mutant(1, "test_b.py::test_names"), backend.Passed)
	p.expect(mutant(1, "test_b.py::test_size"), backend.Failed, "test_b.py::test_size")
}

func TestWatchingChangesNoResult(t *testing.T) {
	newProject(t, `
-- test_unaware.py --
import os, pickle, shutil
from unittest import mock
def test_pickled():
    assert pickle.loads(pickle.dumps(os.stat)) is os.stat
def test_links_are_not_followed(tmp_path):
    os.symlink("nowhere", tmp_path / "link")
    shutil.copy2(tmp_path / "link", tmp_path / "copy", follow_symlinks=False)
def test_mocked():
    with mock.patch("os.write") as write, mock.patch("os.getcwd") as getcwd, mock.patch("time.perf_counter") as clock:
        os.path.exists("here"), __guardian_on__(1), __guardian_mark__(0)
    assert not (write.called or getcwd.called or clock.called)
`).expect(recording(), backend.Passed)
}

func TestNoStatePassesBetweenJobs(t *testing.T) {
	p := newProject(t, `
-- pytest.ini --
[pytest]
addopts = -p no:randomly
-- test_state.py --
import random
random.seed(7)
runs = []
def test_first_run():
    runs.append(1)
    assert len(runs) < 3
def test_seed():
    assert random.random() == random.Random(7).random()
`)
	for range 3 {
		p.expect(mutant(0), backend.Passed)
	}
	job := mutant(0, "test_state.py::test_first_run")
	job.Count = 2
	p.expect(job, backend.Passed)
	job.Count = 5
	p.expect(job, backend.Failed, "test_state.py::test_first_run")
}

func TestLoadsOnceUnlessAForkWouldDiffer(t *testing.T) {
	for name, c := range map[string]struct {
		load, test string
		loadsOnce  bool
	}{
		"nothing":  {"pass", "pass", runtime.GOOS != "windows"},
		"thread":   {"pool = concurrent.futures.ThreadPoolExecutor(1); pool.submit(int).result()", "pool.submit(int).result(20)", false},
		"file":     {"file = open(__file__)", "assert file.read()", false},
		"temp dir": {"made = tempfile.mkdtemp()", "assert os.path.isdir(made)", false},
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t, "-- test_load.py --\nimport concurrent.futures, os, tempfile\nloader = os.getpid()\n"+c.load+
				"\ndef test_it():\n    "+c.test+"\ndef test_loaded_here():\n    assert loader == os.getpid()\n")
			p.expect(mutant(0, "test_load.py::test_it"), backend.Passed)
			if c.loadsOnce {
				p.expect(mutant(0), backend.Failed, "test_load.py::test_loaded_here")
			} else {
				p.expect(mutant(0), backend.Passed)
			}
		})
	}
}

func TestOnlyFurtherFailingTestsAreForkedWithoutTheSwitch(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no fork")
	}
	p := newProject(t, "-- test_it.py --\nimport os\nLOADER = os.getpid()\ndef test_forked():\n    assert LOADER != os.getpid()\n")
	job := recording()
	job.Framework = runner.Plain
	p.expect(job, backend.Failed, "test_it.py::test_forked")
	p.expect(job, backend.Passed)
	job.Record = false // As for a mutant of the plain engine.
	p.expect(job, backend.Failed, "test_it.py::test_forked")
}

func TestEndsWhatWouldNotEnd(t *testing.T) {
	p := newProject(t, `
-- test_ends.py --
import os, signal, time
def test_it():
    while __guardian_on__(1):
        try:
            __guardian_turn__()
        except BaseException:
            pass
    if __guardian_on__(2):
        time.sleep(3600)
    if __guardian_on__(3):
        held = b"x" * (300 << 20)
        time.sleep(3600)
    if __guardian_on__(4):
        os._exit(0)
    assert not __guardian_on__(5), os.environ["API_TOKEN"]
`)
	job := mutant(1)
	job.Limits = backend.Limits{Turns: 1000}
	p.expect(job, backend.Runaway)
	job.Limits = backend.Limits{Hits: 1000}
	p.expect(job, backend.Runaway)
	job = mutant(2)
	job.Timeout = 200 * time.Millisecond
	p.expect(job, backend.OutOfTime)
	if job = mutant(3); runtime.GOOS != "windows" {
		job.MemoryCap = 200 << 20
		p.expect(job, backend.Runaway)
	}
	if outcome := p.expect(mutant(4), backend.Failed); !slices.Equal(outcome.Interrupted, names("test_ends.py::test_it")) {
		t.Errorf("interrupted %q", outcome.Interrupted)
	}
	if outcome := p.expect(mutant(5), backend.Failed, "test_ends.py::test_it"); !strings.HasPrefix(outcome.Output, "AssertionError: ***") {
		t.Errorf("the failure reads %q", outcome.Output)
	}
	p.expect(mutant(0), backend.Passed)
}

func TestAFileThatDoesNotLoadFailsAlone(t *testing.T) {
	p := newProject(t, `
-- test_bad.py --
from os import gone
-- test_good.py --
def test_it():
    pass
-- test_optional.py --
import pytest
pytest.importorskip("not_installed")
`)
	outcome := p.expect(recording(), backend.Failed, "test_bad.py")
	if got := (Finder{}).Complaint(outcome.Output); !strings.HasPrefix(got, "ImportError: cannot import name 'gone'") || !outcome.Tests[1].Skipped {
		t.Errorf("ran %q, which said %q", ran(outcome), got)
	}
	p.expect(mutant(0, "test_good.py"), backend.Passed)
	p.expect(backend.Job{Orders: backend.Orders{Skip: names("test_bad.py")}}, backend.Passed)

	broken := backend.Job{Binary: backend.Binary{Path: "broken", Framework: runner.Plain, Edits: backend.Files{"conftest.py": []byte("1 / 0")}}}
	if got := (Finder{}).Complaint(p.expect(broken, backend.Failed).Output); got != "ZeroDivisionError: division by zero" {
		t.Errorf("a broken conftest.py said %q", got)
	}
}

func TestMutantsReachOtherProcesses(t *testing.T) {
	p := newProject(t, `
-- tool.py --
def answer(slot):
    return int(__guardian_on__(slot))
-- test_tool.py --
import subprocess, sys
def start(slot, **options):
    subprocess.run([sys.executable, "-c", f"import tool; exit(tool.answer({slot}))"], check=True, **options)
def test_inherited():
    start(1)
def test_own_variables():
    start(2, env={"PYTHONPATH": ".", "SYSTEMROOT": "C:\\Windows"})
`)
	all := activities(p.expect(recording(), backend.Passed))
	for slot, test := range map[backend.Slot]string{1: "test_tool.py::test_inherited", 2: "test_tool.py::test_own_variables"} {
		if len(all[test].Reach) != 1 || all[test].Reach[0].Slot != slot || !slices.Contains(all[test].Inputs, backend.Input{Kind: backend.Exec}) {
			t.Errorf("%s did %+v", test, all[test])
		}
		p.expect(mutant(slot, test), backend.Failed, test)
	}
}

func TestImportsComeFromTheCopy(t *testing.T) {
	for name, installed := range map[string]string{
		"path file": "-- shop.pth --\n$SOURCE\n",
		"finder hook": `-- shop.pth --
import shop_finder
-- shop_finder.py --
import importlib.util, sys
class Finder:
    def find_spec(self, name, path, target=None):
        return importlib.util.spec_from_file_location(name, "$SOURCE/shop/__init__.py") if name == "shop" else None
sys.meta_path.insert(1, Finder())
`,
		"installed copy": "-- my_shop-1.0.dist-info/METADATA --\n-- shop/__init__.py --\n-- shop/prices.py --\nTAX = 1\n-- shop/_built.py --\n",
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := tempDir(t)
			write(t, root, `
-- pyproject.toml --
[project]
name = "My.Shop"
-- src/shop/__init__.py --
-- src/shop/prices.py --
TAX = 1
-- tests/test_tax.py --
import shop.prices
def test_tax():
    assert shop.prices.TAX == 1
`)
			write(t, makeVenv(t, root), strings.ReplaceAll(installed, "$SOURCE", filepath.ToSlash(root)+"/src"))
			mutated := "TAX = 2"
			if strings.Contains(installed, "_built") {
				mutated += "\nfrom . import _built"
			}
			job := backend.Job{Binary: backend.Binary{Framework: runner.Plain, Edits: backend.Files{"src/shop/prices.py": []byte(mutated)}}}
			open(t, root, "").expect(job, backend.Failed, "tests/test_tax.py::test_tax")
		})
	}
}

func TestAnotherProjectOfTheRepositoryComesFromTheCopy(t *testing.T) {
	t.Parallel()
	root := tempDir(t)
	write(t, root, "-- my libs/src/tax.py --\nRATE = 1\n-- test_tax.py --\nimport tax\ndef test_rate():\n    assert tax.RATE == 1\n")
	write(t, makeVenv(t, root), "-- tax.py --\nRATE = 1\n-- tax-1.0.dist-info/direct_url.json --\n"+
		`{"url": "file://`+filepath.ToSlash(root)+`/my%20libs", "dir_info": {}}`)
	job := backend.Job{Binary: backend.Binary{Framework: runner.Plain, Edits: backend.Files{"my libs/src/tax.py": []byte("RATE = 2")}}}
	open(t, root, "").expect(job, backend.Failed, "test_tax.py::test_rate")
}

func TestNoStaleBytecodeRuns(t *testing.T) {
	t.Parallel()
	root, copies, saved := tempDir(t), tempDir(t), time.Now().Add(-time.Hour)
	for _, c := range []struct {
		value string
		end   backend.End
	}{{"1", backend.Passed}, {"2", backend.Failed}} {
		t.Run(c.value, func(t *testing.T) {
			write(t, root, "-- test_value.py --\ndef test_it():\n    assert "+c.value+" == 1\n")
			check(t, os.Chtimes(filepath.Join(root, "test_value.py"), saved, saved))
			if outcome := open(t, root, copies).run(recording()); outcome.End != c.end {
				t.Errorf("ended as %d: %s", outcome.End, outcome.Output)
			}
		})
	}
}

// A mutant that is reached at import has each job load the tests, in a process that is there already.
func TestBuildsThatTakeTurnsKeepTheirOwnBytecode(t *testing.T) {
	const test = "N = 1 + __guardian_on__(1)\ndef test_n():\n    assert N == %d\n"
	p := newProject(t, `
-- conftest.py --
import sys
sys.addaudithook(lambda event, args: event == "compile" and "test_n" in str(args[1]) and __guardian_mark__(0))
-- test_n.py --
`+fmt.Sprintf(test, 1))
	today, old := mutant(1), mutant(1)
	old.Path, old.Edits = "old", backend.Files{"test_n.py": fmt.Appendf(nil, test, 2)}
	p.expect(old, backend.Passed)
	p.expect(today, backend.Failed, "test_n.py::test_n")
	if len(p.expect(old, backend.Passed).Marks) > 0 {
		t.Error("the old test was compiled again")
	}
	p.expect(today, backend.Failed, "test_n.py::test_n")
}

func TestNoStaleBytecodeOfGeneratedModulesRuns(t *testing.T) {
	p := newProject(t, `
-- test_generated.py --
import importlib, os, pytest, tempfile
@pytest.mark.parametrize("name, folder", [("here", os.getcwd), ("temp", tempfile.gettempdir)], ids=["here", "temp"])
def test_it(name, folder, monkeypatch):
    path = os.path.join(folder(), name + ".py")
    with open(path, "w") as file:
        file.write(f"value = {int(__guardian_on__(1))}")
    os.utime(path, (1, 1))
    monkeypatch.syspath_prepend(folder())
    assert importlib.import_module(name).value == 0
`)
	p.expect(recording(), backend.Passed)
	p.expect(backend.Job{Orders: backend.Orders{Active: 1}}, backend.Failed, "test_generated.py::test_it[here]", "test_generated.py::test_it[temp]")
}

func TestPluginsOfTheProject(t *testing.T) {
	p := newProject(t, `
-- pytest.ini --
[pytest]
addopts = -x -n 2 --dist loadfile --cov=. --cov-fail-under=100 --junitxml=report.xml -p no:cacheprovider --strict-config
asyncio_mode = auto
-- unused.py --
value = 1
-- test_plugins.py --
import os, sys
async def test_a():
    assert not __guardian_on__(1)
def test_b():
    assert not __guardian_on__(1)
def test_c():
    assert sys.gettrace() is None and "PYTEST_XDIST_WORKER" not in os.environ
`)
	installed := distributions(p.worker.(*worker).installed)
	for _, plugin := range []string{"pytest_xdist", "pytest_cov", "pytest_asyncio", "pytest_randomly"} {
		if installed[plugin] == "" {
			t.Skip(plugin + " is not installed")
		}
	}
	want := []string{"test_plugins.py", "test_plugins.py::test_a", "test_plugins.py::test_b", "test_plugins.py::test_c"}
	if got := ran(p.expect(recording(), backend.Passed)); !slices.Equal(got, want) {
		t.Errorf("ran %q", got)
	}
	p.expect(backend.Job{Orders: backend.Orders{Active: 1}}, backend.Failed, want[1], want[2])
}

func TestBuildsShareOnePythonUnlessPytestImportsTheirCode(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no fork")
	}
	const test = "-- test_it.py --\nimport sitecustomize, value\ndef test_it():\n    assert False, (sitecustomize.START, value.N)\n-- value.py --\nN = 1\n"
	for name, c := range map[string]struct {
		start  string
		shares bool
	}{"apart": {"", true}, "imported": {"import value\n", false}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			root := tempDir(t)
			write(t, root, test)
			write(t, makeVenv(t, root), "-- sitecustomize.py --\nimport os\nSTART = os.getpid()\n"+c.start)
			p, old := open(t, root, ""), recording()
			old.Path, old.Edits = "old", backend.Files{"value.py": []byte("N = 2")}
			var starts, values [2]int
			for i, job := range []backend.Job{recording(), old} {
				_, err := fmt.Sscanf(p.expect(job, backend.Failed, "test_it.py::test_it").Output, "AssertionError: (%d, %d)", &starts[i], &values[i])
				check(t, err)
			}
			if values != [2]int{1, 2} || (starts[0] == starts[1]) != c.shares {
				t.Errorf("the builds saw %v, in the Pythons %v", values, starts)
			}
		})
	}
}
