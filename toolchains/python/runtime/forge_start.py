"""Runs as Python starts: makes the worktree's code the only copy that can be imported, and lends the user's packages."""

import json
import os
import site
import sys

with open(os.path.join(os.path.dirname(__file__), "layout.json"), encoding="utf-8") as file:
    LAYOUT = json.load(file)


def is_within(path, folder):
    return path == folder or path.startswith(folder + os.sep)


def in_worktree(path):
    """Where a path of another checkout lies in the worktree. Any other path stays as it is."""
    real = os.path.realpath(path)
    if "site-packages" in real or any(is_within(real, folder) for folder in LAYOUT["fixed"]):
        return path
    for checkout, worktree in LAYOUT["checkouts"]:
        if is_within(real, checkout):
            return worktree + real[len(checkout) :]
    return path


def lend_packages():
    if list(sys.version_info[:2]) != LAYOUT["version"]:
        return
    is_forges = os.path.realpath(sys.prefix) == os.path.realpath(LAYOUT["venv"])
    for folder in LAYOUT["installed"] + (LAYOUT["lent"] if is_forges else []):
        site.addsitedir(folder)


def turn_to_worktree():
    sys.path[:] = map(in_worktree, sys.path)
    for name, module in list(sys.modules.items()):
        # The finder that setuptools writes for an editable install.
        if name.startswith("__editable__") and hasattr(module, "MAPPING"):
            module.MAPPING.update({package: in_worktree(path) for package, path in module.MAPPING.items()})
    packages = [at for at, path in enumerate(sys.path) if path.endswith("-packages") or path in LAYOUT["installed"]]
    first = min(packages, default=len(sys.path))
    sys.path[first:first] = LAYOUT["roots"]
    sys.modules.update(dict.fromkeys(LAYOUT["absent"]))


lend_packages()
turn_to_worktree()
if "FORGE_PYTHON_RUN" in os.environ and "FORGE_PYTHON_RECORDING" not in os.environ:
    import forge_unittest  # noqa: F401
