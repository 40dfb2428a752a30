"""Selects and records the tests of any runner that is built on unittest's, Django's among them."""

import os
import sys
import time
import traceback
import unittest

from forge_report import ONLY, RUN, Report, is_nested, is_selected, relative

# Taken before the tests can mock it.
clock = time.monotonic

OUTCOMES = {
    "addSuccess": "passed",
    "addFailure": "failed",
    "addError": "failed",
    "addSkip": "skipped",
    "addExpectedFailure": "skipped",
    "addUnexpectedSuccess": "failed",
}


def file_of(module_name):
    file = getattr(sys.modules.get(module_name), "__file__", None)
    stem = module_name.replace(".", os.sep)
    guesses = [os.path.join(root, stem + ending) for root in sys.path for ending in (".py", os.sep + "__init__.py")]
    return relative(file or next(filter(os.path.isfile, guesses), os.path.join(RUN["dir"], stem + ".py")))


def describe(test):
    """A test's file and id, as pytest would give them."""
    kind = type(test)
    if kind.__module__ == "unittest.loader":
        file = file_of(test._testMethodName)
        return {"file": file, "id": file, "load": True}
    if kind.__module__ == "doctest":
        file = relative(test._dt_test.filename or RUN["dir"])
        return {"file": file, "id": "%s::%s" % (file, test.id())}
    file = file_of(kind.__module__)
    name = getattr(test, "_testMethodName", test.id())
    code = getattr(getattr(kind, name, None), "__code__", None)
    line = code.co_firstlineno if code and relative(code.co_filename) == file else None
    return {"file": file, "id": "%s::%s::%s" % (file, kind.__qualname__.replace(".", "::"), name), "line": line}


def tests_in(suite):
    return [test for part in suite for test in tests_in(part)] if isinstance(suite, unittest.BaseTestSuite) else [suite]


def fault_of(detail):
    if not isinstance(detail, tuple):
        return {"message": detail and str(detail)}
    frames = [frame for frame in traceback.extract_tb(detail[2]) if os.sep + "unittest" + os.sep not in frame.filename]
    error = "".join(traceback.format_exception_only(*detail[:2]))
    return {
        "message": ("".join(traceback.format_list(frames)) + error)[-1500:],
        "error": error[:300],
        "raisedIn": relative(frames[-1].filename) if frames else None,
    }


class Recorder:
    def __init__(self, tests):
        self.report = Report()
        self.tests = tests
        self.last_end = clock()

    def add(self, test, status, detail=None):
        if isinstance(test, unittest.case._SubTest):
            return
        # A fixture's fault, named as "setUpClass (module.Class)", is that of each test that it serves.
        is_fixture = not isinstance(test, unittest.TestCase)
        scope = test.id().rpartition("(")[2].rstrip(")") + "."
        for one in [one for one in self.tests if one.id().startswith(scope)] if is_fixture else [test]:
            self.report.add(id(one), status=status, **describe(one), **fault_of(detail))

    def watch(self, result):
        def tap(name, record):
            original = getattr(result, name)
            setattr(result, name, lambda *args: (record(*args), original(*args))[1])

        for name, status in OUTCOMES.items():
            tap(name, lambda test, detail=None, status=status: self.add(test, status, detail))
        tap("addSubTest", lambda test, _, error: error and self.add(test, "failed", error))
        tap("stopTest", self.settle)
        return result

    def settle(self, test):
        """A test whose subtests were all skipped ends with no word of its own."""
        if id(test) not in self.report.tests:
            self.add(test, "skipped")
        # From the end of the one before, so that its class's set-up counts.
        began, self.last_end = self.last_end, clock()
        self.report.tests.get(id(test), {})["seconds"] = self.last_end - began


def run(runner, suite, original=unittest.TextTestRunner.run):
    if is_nested():
        return original(runner, suite)
    if ONLY and type(suite) is unittest.TestSuite:
        described = [(test, describe(test)) for test in tests_in(suite)]
        suite = unittest.TestSuite(test for test, it in described if is_selected(it["file"], it["id"]))
    recorder = Recorder(tests_in(suite))
    make_result = runner._makeResult
    runner._makeResult = lambda: recorder.watch(make_result())
    runner.failfast = suite.failfast = False
    result = original(runner, suite)
    recorder.report.close(not result.shouldStop)
    return result


unittest.TextTestRunner.run = run
