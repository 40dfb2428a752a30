"""What the two recorders share: the selection of tests, and the report."""

import json
import os
import sys
import time

from forge_start import LAYOUT, in_worktree

RECORDING = "FORGE_PYTHON_RECORDING"
RANKS = {"passed": 0, "skipped": 1, "failed": 2}

with open(os.environ["FORGE_PYTHON_RUN"], encoding="utf-8") as file:
    RUN = json.load(file)
ONLY = RUN.get("only") and {key: set(values) for key, values in RUN["only"].items()}


def relative(path):
    return os.path.relpath(str(path), RUN["dir"])


def is_selected(file, test_id):
    return not ONLY or file in ONLY["files"] or test_id.split("[")[0] in ONLY["tests"]


def is_nested():
    """A runner that a test starts is not the project's runner."""
    return RECORDING in os.environ


def foreign_modules():
    """Modules that came from another checkout after all."""
    files = [vars(module).get("__file__") for module in list(sys.modules.values()) if type(module) is type(sys)]
    checkouts = tuple(checkout for checkout, _ in LAYOUT["checkouts"])
    return [file for file in files if isinstance(file, str) and file.startswith(checkouts) and in_worktree(file) != file]


class Report:
    def __init__(self):
        os.environ[RECORDING] = "1"
        self.path = os.path.join(RUN["reports"], "%020d-%d.json" % (time.time_ns(), os.getpid()))
        self.tests = {}
        self.write(complete=False)

    def add(self, key, **result):
        """Of several results for one test, the first of the worst counts."""
        if key not in self.tests or RANKS[result["status"]] > RANKS[self.tests[key]["status"]]:
            self.tests[key] = {name: value for name, value in result.items() if value is not None}

    def write(self, complete):
        with open(self.path, "w", encoding="utf-8") as file:
            json.dump({"complete": complete, "tests": list(self.tests.values()), "foreignModules": foreign_modules()}, file)

    def close(self, complete):
        self.write(complete)
        os.environ.pop(RECORDING, None)
