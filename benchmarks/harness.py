"""What the benchmarks share: the data folder, timing, memory and Markdown tables."""

import json
import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

T = TypeVar("T")

DATA = Path(os.environ.get("BACKTRAIL_DATA", Path(__file__).parents[2] / "shared" / "data"))


def data_path(name: str) -> Path:
    """A file or folder of the reference data."""
    if not (DATA / name).exists():
        sys.exit(f"{DATA / name} is missing. Set BACKTRAIL_DATA to the reference data's folder.")
    return DATA / name


def read_records(path: Path) -> list[dict[str, Any]]:
    """The objects in a JSON Lines file."""
    return [json.loads(line) for line in path.read_text().splitlines()]


def best_time(
    work: Callable[[], T], repeats: int = 3, clock: Callable[[], float] = time.perf_counter
) -> tuple[float, T]:
    """The shortest of several runs, which noise disturbs least, and the last run's result."""
    times = []
    for _ in range(repeats):
        started = clock()
        result = work()
        times.append(clock() - started)
    return min(times), result


@dataclass(frozen=True)
class Run:
    """What a finished program used and printed."""

    seconds: float
    cpu_seconds: float
    peak_megabytes: float
    output: str


# A child inherits its parent's peak memory, so a small launcher starts it and does the measuring.
_LAUNCHER = """
import os, sys, time
started = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
print()
print(time.perf_counter() - started, usage.ru_utime + usage.ru_stime, usage.ru_maxrss, end="")
sys.exit(os.waitstatus_to_exitcode(status))
"""


def run(command: Sequence[str], **settings: Any) -> Run:
    """Run a program to its end, and measure it. `settings` go to `subprocess.run`."""
    launcher = [sys.executable, "-S", "-c", _LAUNCHER, *command]
    finished = subprocess.run(launcher, stdout=subprocess.PIPE, text=True, check=True, **settings)
    output, _, figures = finished.stdout.rpartition("\n")
    seconds, cpu_seconds, peak = map(float, figures.split())
    peak_bytes = peak if sys.platform == "darwin" else peak * 1024
    return Run(seconds, cpu_seconds, peak_bytes / 1e6, output)


def print_machine() -> None:
    """Say what the figures were measured on."""
    details = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", details.read_text()) if details.exists() else None
    processor = model[1] if model else platform.machine()
    print(f"{processor}, {os.cpu_count()} cores, Python {platform.python_version()}\n")


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print a Markdown table, each row as soon as it is measured."""
    print("|", " | ".join(header), "|")
    print("|" + "---|" * len(header))
    for row in rows:
        print("|", " | ".join(map(str, row)), "|", flush=True)
    print()
