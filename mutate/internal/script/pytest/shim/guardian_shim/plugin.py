"""The pytest plugin, which runs the tests that a job names and logs what becomes of them."""

from __future__ import annotations

import argparse
import collections
import os
import traceback
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generator, Tuple

import pytest

from . import go_on, imports, inputs
from .job import job, log
from .server import Server
from .switch import switch

if TYPE_CHECKING:
    Wrapper = Generator[None, Any, None]
    Name = Tuple[str, str]

LONGEST_TEXT = 16 << 10


def override(options: argparse.Namespace) -> None:
    vars(options).update({name: value for name, value in job.options.items() if name in options})


def turn_to(kind: str, **fields: object) -> None:
    """Logs an event after which hits and inputs are another's."""
    switch.flush()
    inputs.seen.clear()
    log.write(kind, **fields)


def relative(path: Path) -> str:
    return os.path.relpath(path, job.copy).replace(os.sep, "/")


def holders_chosen_in(path: str) -> set[str]:
    """An empty name stands for the whole file."""
    return {title.partition("::")[0].partition("[")[0].partition("#")[0] for file, title in job.only or [] if file == path}


class Brief(str):
    """The message of a mutant's failure, and its last place in the project."""

    site: str


def in_brief(failure: pytest.ExceptionInfo[BaseException], style: object = None) -> Brief:
    """Stands in for pytest's account of a failure, which takes half as long as the rest of a job."""
    places = [f"{frame.f_code.co_filename}:{line}" for frame, line in traceback.walk_tb(failure.tb)]
    own = [place for place in places if place.startswith(job.copy) and not place.startswith(tuple(job.installed))]
    brief = Brief(failure.exconly(tryshort=True))
    brief.site = (own or places)[-1]
    return brief


class Plugin:
    def __init__(self) -> None:
        self.stage = job.fork_after
        self.server = Server() if self.stage else None
        self.items: list[pytest.Item] = []
        self.names: list[Name] = []
        # For each test and file, its places in those lists.
        self.places: dict[Name, list[int]] = collections.defaultdict(list)
        self.running: dict[pytest.Item, Name] = {}
        self.chosen: dict[Path, set[str]] = {}
        self.scopes = ["function"]
        self.failed = False
        self.is_fork = False
        self.session: pytest.Session

    def fork(self) -> bool:
        """Reports whether this process has a job to do."""
        assert self.server is not None
        imports.preload()
        log.write("standard", text=" ".join(imports.standard_modules()))
        self.is_fork = self.server.serve()
        return self.is_fork

    @pytest.hookimpl(hookwrapper=True, tryfirst=True, specname="pytest_load_initial_conftests")
    def pytest_before_plugins_start(self, early_config: pytest.Config) -> Wrapper:
        override(early_config.known_args_namespace)
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_load_initial_conftests(self) -> None:
        if self.server is not None:
            self.server.note_own_files()
        if self.stage == "configuration" and not self.fork():
            os._exit(0)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Wrapper:
        override(config.option)
        yield

    @pytest.hookimpl(tryfirst=True)
    def pytest_collection(self) -> bool | None:
        """The server itself has nothing to collect."""
        return True if self.stage == "session" and not self.fork() else None

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Path) -> bool | None:
        if not job.load_chosen or collection_path.name == "__init__.py":
            return None
        start = relative(collection_path) + "/"
        return None if any((file + "/").startswith(start) for file, _ in job.only or []) else True

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: pytest.Collector, name: str) -> list[pytest.Item] | None:
        """Passes over the functions and classes of a file that hold no chosen test."""
        if not job.load_chosen or not isinstance(collector, pytest.Module):
            return None
        if collector.path not in self.chosen:
            self.chosen[collector.path] = holders_chosen_in(relative(collector.path))
        return None if self.chosen[collector.path] & {"", name} else []

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Wrapper:
        report = (yield).get_result()
        if report.failed:
            log.write("unloadable", file=relative(collector.path), text=report.longreprtext[-LONGEST_TEXT:])
        elif report.skipped:
            log.write("unloaded", file=relative(collector.path))

    def index(self, items: list[pytest.Item]) -> None:
        files = {path: relative(path) for path in {item.path for item in items}}
        counts: dict[Name, int] = collections.Counter()
        for place, item in enumerate(items):
            # A parameter may hold a path, which must read the same in every copy.
            file, title = files[item.path], (item.nodeid.partition("::")[2] or item.name).replace(job.copy + os.sep, "")
            counts[file, title] += 1
            name = (file, title if counts[file, title] == 1 else f"{title}#{counts[file, title]}")
            if self.stage == "collection":
                _ = item.location  # pytest keeps it, which spares each job the search.
            self.items.append(item)
            self.names.append(name)
            self.places[name].append(place)
            self.places[file, ""].append(place)

    def places_of(self, names: list[list[str]]) -> set[int]:
        return {place for file, title in names for place in self.places[file, title]}

    def choose(self) -> list[pytest.Item]:
        wanted = set(range(len(self.items))) if job.only is None else self.places_of(job.only)
        self.running = {self.items[place]: self.names[place] for place in sorted(wanted - self.places_of(job.skip))}
        return list(self.running)

    def let_go_on(self) -> None:
        for function in {getattr(self.items[place], "function", None) for place in self.places_of(job.go_on)}:
            go_on.allow(function)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> Wrapper:
        self.session = session
        self.index(session.items)
        if self.stage == "collection" and not self.fork():
            session.items = []
            yield
            return
        try:
            session.items = self.choose()
            self.let_go_on()
            self.repeat(session)
            if self.failed and job.stop_at_failure:
                session.items = []
            ending = (yield).excinfo
            # Fixtures are still set up if the run was stopped early.
            runner: Any = session.config.pluginmanager.get_plugin("runner")
            runner.pytest_sessionfinish(session)
            if ending is None or self.failed and issubclass(ending[0], session.Failed):
                turn_to("finish")
        finally:
            if self.is_fork and self.stage != "configuration":
                os._exit(0)  # The session is the server's to end, once.

    def repeat(self, session: pytest.Session) -> None:
        """Runs all rounds but the last. Naming its parent as the next keeps a test's wider fixtures set up."""
        for _ in range(job.count - 1):
            for item, following in zip(session.items, [*session.items[1:], None]):
                if not (self.failed and job.stop_at_failure):
                    item.config.hook.pytest_runtest_protocol(item=item, nextitem=following or item.parent)

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_protocol(self, item: pytest.Item) -> Wrapper:
        file, title = self.running[item]
        if job.active:
            vars(item).update(repr_failure=in_brief)
        turn_to("start", file=file, title=title)
        if (yield).excinfo is None:
            turn_to("end")

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_fixture_setup(self, fixturedef: Any) -> Wrapper:
        """What a shared fixture does belongs to all that may use it, and not to the first."""
        if fixturedef.scope == "function":
            yield
            return
        self.scopes.append(fixturedef.scope)
        turn_to("scope", name=self.scopes[-1])
        yield
        self.scopes.pop()
        turn_to("scope", name=self.scopes[-1])

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.skipped and not hasattr(report, "context"):  # A subtest has a context.
            log.write("skip")
        if not report.failed:
            return
        crash = getattr(report.longrepr, "reprcrash", None)
        site, text = (f"{crash.path}:{crash.lineno}", crash.message) if crash else ("", report.longreprtext)
        if isinstance(report.longrepr, Brief):
            site = report.longrepr.site
        log.write("fail", name=site, text=text[:LONGEST_TEXT])
        self.failed = True
        if job.stop_at_failure:
            self.session.shouldfail = "a test failed"
