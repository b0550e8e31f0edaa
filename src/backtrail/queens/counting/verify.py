"""Counts a random sample of a checkpoint's parts again, with other machine code.

Numba compiles for one CPU in a process, so the parts go to a child that is told of another. It runs
this module, reads a job, and prints what it finds, as lines of JSON.
"""

import json
import os
import random
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Generator, Iterable
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import partial
from typing import Any

from backtrail.core.budget import Budget, as_budget, wait_for
from backtrail.core.checks import seed_or_random
from backtrail.core.errors import InputError
from backtrail.core.words import plural
from backtrail.io import PathLike
from backtrail.queens.counting.checkpoint import damage_in, read_checkpoints
from backtrail.queens.counting.estimate import DEFAULT_SECONDS, check_seconds
from backtrail.queens.counting.split import split_of
from backtrail.queens.counting.workers import (
    available_cores,
    check_workers,
    load_join,
    run_jobs,
    threads,
)
from backtrail.queens.limits import MAX_COUNTED, check_size

_CPU_SETTINGS = ("NUMBA_CPU_NAME", "NUMBA_CPU_FEATURES", "NUMBA_ENABLE_AVX")


@dataclass(frozen=True)
class CountVerification:
    """Of the `recorded` parts, those in `checked` were counted again, on the vector path `path`.

    `differing` has the (recorded, recounted) solutions of each part where the two are not the same.
    `damaged` are the parts whose record fails its checksum, and so is not among the `recorded`.
    `usual_path` is the one that this machine counts on, and equals `path` only if it has no other.
    """

    n: int
    recorded: int
    checked: tuple[int, ...]
    differing: dict[int, tuple[int, int]]
    damaged: tuple[int, ...]
    path: str
    usual_path: str
    seed: int

    def to_json(self) -> dict[str, object]:
        """The counts are decimal strings, since they outgrow 2⁵³."""
        differing = [
            {"part": part, "recorded": str(recorded), "recounted": str(recounted)}
            for part, (recorded, recounted) in self.differing.items()
        ]
        lists = {"checked": list(self.checked), "damaged": list(self.damaged)}
        return vars(self) | lists | {"differing": differing}

    def summary(self) -> str:
        """A few lines for people."""
        lines = [
            f"Counted {len(self.checked):,} of {plural(self.recorded, 'recorded part')} again, "
            f"on the {self.path} path, with seed {self.seed}."
        ]
        for part, (recorded, recounted) in self.differing.items():
            lines.append(
                f"Part {part} differs: {recorded} was recorded, and {recounted} counted now."
            )
        if self.differing:
            lines.append("Delete their lines, and the parts that differ will be counted again.")
        if self.damaged:
            lines.append(f"{damage_in(self.damaged)} Resume the count to make up for that.")
        if not (self.differing or self.damaged):
            lines.append("They all agree.")
        return "\n".join(lines)


def verify_count(
    n: int,
    checkpoints: PathLike | Iterable[PathLike],
    seconds: float = DEFAULT_SECONDS,
    *,
    seed: int | None = None,
    workers: int | None = None,
    budget: Budget | None = None,
) -> CountVerification:
    """Count random parts of some checkpoints again, on another vector path. No file is changed.

    Each thread takes one part, and more until `seconds` have passed or there are none left.
    """
    n, workers = check_size(n, MAX_COUNTED, "counting"), check_workers(workers)
    seconds, seed, budget = check_seconds(seconds), seed_or_random(seed), as_budget(budget)
    records = read_checkpoints(n, checkpoints, budget)
    damaged = tuple(records.damaged())
    if not records.finished:
        reason = damage_in(damaged) if damaged else "No part is finished yet."
        raise InputError(f"{reason} There is nothing to verify.")
    parts = sorted(records.finished)
    random.Random(seed).shuffle(parts)

    budget.report("Loading the counter for another vector path (its first run compiles it)")
    usual_path = wait_for(_vector_path, budget)
    job = {
        "n": n,
        "name": records.split.name,
        "parts": parts,
        "seconds": min(seconds, 0.5 * budget.seconds_left()),
        "workers": workers or available_cores(),
    }
    recounted = {}
    with closing(_replies(job, usual_path, budget)) as replies:
        path = next(replies)
        budget.report("Counting parts again")
        for part, solutions in replies:
            recounted[part] = solutions
    checked = tuple(sorted(recounted))
    differing = {
        part: (records.finished[part], recounted[part])
        for part in checked
        if records.finished[part] != recounted[part]
    }
    return CountVerification(n, len(parts), checked, differing, damaged, path, usual_path, seed)


def _vector_path() -> str:
    from backtrail.queens.counting.kernels.vectors import vector_path

    return vector_path()


def _replies(job: dict[str, Any], usual_path: str, budget: Budget) -> Generator[Any, None, None]:
    """What the child says: its vector path, and then each part with its count."""
    settings = {name: value for name, value in os.environ.items() if name not in _CPU_SETTINGS}
    if usual_path != "portable":  # Or else the child takes the best that the CPU has.
        settings |= {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    settings["PYTHONPATH"] = os.pathsep.join(filter(None, sys.path))
    command = [sys.executable, "-P", "-m", __name__]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, env=settings, bufsize=0) as child:
        assert child.stdin and child.stdout
        try:
            with suppress(OSError):  # A child that has died is reported below.
                child.stdin.write(json.dumps(job).encode() + b"\n")
            while line := wait_for(child.stdout.readline, budget):
                yield json.loads(line)
            if status := child.wait():
                raise RuntimeError(f"The process that counts again ended with status {status}.")
        finally:
            child.kill()


def _recount(n: int, name: str, parts: list[int], seconds: float, workers: int) -> None:
    join = load_join(n, Budget())(n)
    threading.Thread(target=_end_with_parent, daemon=True).start()
    print(json.dumps(_vector_path()), flush=True)
    end = time.monotonic() + seconds
    in_time = (part for i, part in enumerate(parts) if i < workers or time.monotonic() < end)
    count_part = partial(join.count_part, split_of(n, name))
    with threads(count_part, workers, join.stop, jobs_each=1) as pool:
        for outcome in run_jobs(pool, in_time, Budget()):
            print(json.dumps(outcome), flush=True)


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # Nothing more is sent, so this returns when the pipe closes.
    os._exit(1)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C too, and ends this.
    _recount(**json.loads(sys.stdin.readline()))
