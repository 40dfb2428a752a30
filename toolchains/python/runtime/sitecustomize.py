"""Reaches an interpreter that a test command chose for itself."""

import forge_start  # noqa: F401
