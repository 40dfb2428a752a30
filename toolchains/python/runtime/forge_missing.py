"""Reads {"wanted": [requirement], "pins": {name: version}}, and prints the requirements that this Python doesn't meet."""

import json
import re
import sys
from importlib import metadata

try:
    from packaging.requirements import Requirement
except ImportError:
    try:
        from pip._vendor.packaging.requirements import Requirement
    except ImportError:
        Requirement = None


def is_met(line, pins, seen, extra=""):
    if Requirement is None:
        # With nothing to compare versions by, only a bare name can be known to be met.
        return bool(metadata.version(line)) and not pins
    wanted = Requirement(line)
    if wanted.marker and not wanted.marker.evaluate({"extra": extra}):
        return True
    found = metadata.distribution(wanted.name)
    name = re.sub(r"[-_.]+", "-", wanted.name).lower()
    if not wanted.specifier.contains(found.version, prereleases=True) or pins.get(name, found.version) != found.version:
        return False
    extras = [one for one in ["", *wanted.extras] if (name, one) not in seen]
    seen.update((name, one) for one in extras)
    return all(is_met(need, pins, seen, one) for one in extras for need in found.requires or [])


def is_missing(line, pins):
    try:
        return not is_met(line, pins, set())
    except (metadata.PackageNotFoundError, ValueError):
        return True


asked = json.load(sys.stdin)
print(json.dumps([line for line in asked["wanted"] if is_missing(line, asked["pins"])]))
