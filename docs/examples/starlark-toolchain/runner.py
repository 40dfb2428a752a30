"""Runs each test_* function of the given files. Python stands in for a Starlark interpreter."""

import json
import sys


def assert_eq(actual, expected):
    if actual != expected:
        raise AssertionError(f"{actual!r} != {expected!r}")


def execute(path):
    names = {"assert_eq": assert_eq}

    def load(module, *wanted):
        loaded = execute(module)
        names.update({name: loaded[name] for name in wanted})

    names["load"] = load
    with open(path) as file:
        exec(compile(file.read(), path, "exec"), names)
    return names


def run_file(path):
    try:
        names = execute(path)
    except Exception as error:
        return [{"id": path, "file": path, "status": "failed", "cause": "load", "message": repr(error)}]
    results = []
    for name in [name for name in names if name.startswith("test_")]:
        result = {"id": f"{path}::{name}", "file": path, "status": "passed"}
        try:
            names[name]()
        except Exception as error:
            result.update(status="failed", message=repr(error))
        results.append(result)
    return results


results = [result for path in sys.argv[1:] for result in run_file(path)]
print("\nRESULTS", json.dumps(results))
sys.exit(any(result["status"] == "failed" for result in results))
