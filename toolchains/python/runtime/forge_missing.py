"""Reads {"wanted": [requirement], "pins": [constraint]}, and prints the requirements that this Python doesn't meet."""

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


def canonical(name):
    return re.sub(r"[-_.]+", "-", name).lower()


def limits_of(lines):
    """The constraints that hold for this Python, by package. One that can't be read is left to the installer."""
    limits = {}
    for line in lines:
        try:
            limit = Requirement(line)
        except ValueError:
            continue
        if not limit.marker or limit.marker.evaluate({"extra": ""}):
            limits.setdefault(canonical(limit.name), []).append(limit)
    return limits


def is_met(line, pins, seen, extra=""):
    if Requirement is None:
        # With nothing to compare versions by, only a bare name can be known to be met.
        return bool(metadata.version(line)) and not pins
    wanted = Requirement(line)
    if wanted.marker and not wanted.marker.evaluate({"extra": extra}):
        return True
    found = metadata.distribution(wanted.name)
    name = canonical(wanted.name)
    if not all(one.specifier.contains(found.version, prereleases=True) for one in [wanted, *pins.get(name, [])]):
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
pins = limits_of(asked["pins"]) if Requirement else asked["pins"]
print(json.dumps([line for line in asked["wanted"] if is_missing(line, pins)]))
