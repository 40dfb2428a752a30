"""A pytest plugin that selects tests and records each result, whatever command started pytest."""

import os
from collections import Counter

import pytest

from forge_report import ONLY, Report, is_nested, is_selected, relative


def place(config, nodeid):
    """A node's file and id, from the project's folder wherever pytest's root is."""
    path, separator, rest = nodeid.partition("::")
    file = relative(os.path.join(str(config.rootdir), path))
    return file, file + separator + rest


class Selector:
    def __init__(self):
        self.files = ONLY["files"] | {test.split("::")[0] for test in ONLY["tests"]}

    def ignores(self, path):
        path = str(path)
        is_module = path.endswith(".py") and os.path.basename(path) != "__init__.py"
        return True if is_module and relative(path) not in self.files else None

    if int(pytest.__version__.split(".")[0]) >= 7:

        def pytest_ignore_collect(self, collection_path):
            return self.ignores(collection_path)

    @pytest.hookimpl(trylast=True)
    def pytest_collection_modifyitems(self, config, items):
        items[:] = [item for item in items if is_selected(*place(config, item.nodeid))]


class Recorder:
    def __init__(self, config):
        self.config = config
        self.report = Report()
        self.pending = set()
        self.seconds = Counter()
        self.interrupted = False

    def add(self, report, status, **more):
        file, test_id = place(self.config, report.nodeid)
        crash = getattr(report.longrepr, "reprcrash", None)
        if crash:
            more.update(error=crash.message, raisedIn=relative(crash.path))
        message = report.longrepr[2] if isinstance(report.longrepr, tuple) else report.longreprtext[-1500:]
        self.pending.discard(report.nodeid)
        self.report.add(test_id, id=test_id, file=file, status=status, message=message or None, **more)

    def pytest_collectreport(self, report):
        if not report.passed:
            self.add(report, report.outcome, load=report.failed)

    def pytest_collection_finish(self, session):
        self.pending.update(item.nodeid for item in session.items)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_logreport(self, report):
        self.seconds[report.nodeid] += report.duration
        if report.outcome == "rerun" or (report.passed and report.when != "call"):
            return
        # A subtest that is skipped leaves its test's result open.
        if hasattr(report, "context") and not report.failed:
            return
        status = "skipped" if hasattr(report, "wasxfail") and not report.failed else report.outcome
        line = report.location[1]
        self.add(report, status, line=None if line is None else line + 1, seconds=self.seconds[report.nodeid])

    def pytest_keyboard_interrupt(self):
        self.interrupted = True

    def pytest_internalerror(self):
        self.interrupted = True

    def pytest_sessionfinish(self, exitstatus):
        self.report.close(not (self.interrupted or self.pending or exitstatus == pytest.ExitCode.USAGE_ERROR))


@pytest.hookimpl(trylast=True)
def pytest_configure(config):
    is_worker = hasattr(config, "workerinput")
    if is_nested() and not is_worker:
        return
    config.option.maxfail = 0
    config.option.continue_on_collection_errors = True
    if ONLY:
        config.pluginmanager.register(Selector())
    if not is_worker:
        config.pluginmanager.register(Recorder(config))


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config):
    if not is_nested():
        config.option.stepwise = False
        config.option.maxfail = 0
