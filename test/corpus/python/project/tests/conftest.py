from pathlib import Path

import pytest


@pytest.fixture
def golden():
    return (Path(__file__).parent / "data" / "label.txt").read_text().strip()
