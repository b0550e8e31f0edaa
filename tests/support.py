"""Helpers that tests of every puzzle share."""

import subprocess
import sys
from pathlib import Path

import pytest

from benchmarks.harness import DATA, read_records

ROOT = Path(__file__).parents[1]
BACKTRAIL = [sys.executable, "-m", "backtrail"]


def shared(name):
    """A file or folder of the reference data. Without it, the calling test is skipped."""
    if not (DATA / name).exists():
        pytest.skip(f"needs {name} from the reference data: set BACKTRAIL_DATA to its folder")
    return DATA / name


def shared_records(name):
    return read_records(shared(name))


def modules_loaded_by(code):
    """The top-level modules that a fresh interpreter has imported after running `code`."""
    report = "import sys; print(); print(*{name.partition('.')[0] for name in sys.modules})"
    output = subprocess.check_output([sys.executable, "-c", f"{code}\n{report}"], text=True)
    return set(output.splitlines()[-1].split())
