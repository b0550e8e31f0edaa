"""Placing queens, beside FrozenVoid/NQ.c or another program that takes N as its argument.

    python -m benchmarks.queens_place --peer "path/to/nq {n}"

The peer is timed as a whole process, and writes nothing. Backtrail is timed both as a warm library
call and as a whole command that writes its solution, which a checker here then reads.
"""

import argparse
import shlex
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from backtrail import queens
from benchmarks.harness import Run, best_time, print_machine, print_table, run

PLACE = [sys.executable, "-m", "backtrail", "queens", "place"]


def check(path: Path, n: int) -> None:
    """Stop unless the file holds a solution. This shares nothing with Backtrail's own count."""
    rows = np.load(path) if path.suffix == ".npy" else np.fromfile(path, np.int32, sep=" ") - 1
    columns = np.arange(n, dtype=np.int32)
    is_permutation = np.array_equal(np.sort(rows), columns)
    if not (is_permutation and all(np.diff(np.sort(rows + s * columns)).all() for s in (1, -1))):
        sys.exit(f"The placement of {n:,} queens is wrong.")


def measure(n: int, folder: Path, options: argparse.Namespace) -> Iterator[list[str]]:
    def seconds(finished: Run) -> float:
        return finished.cpu_seconds if options.cpu_time else finished.seconds

    def best_run(command: list[str]) -> Run:
        return min((run(command) for _ in range(options.repeats)), key=seconds)

    peer = best_run(shlex.split(options.peer.format(n=n))) if options.peer else None

    def row(name: str, taken: float, megabytes: float | None = None, base: float = 0) -> list[str]:
        ratio = f"{seconds(peer) / taken:.1f}×" if peer else ""
        memory = (
            (f"{megabytes:.0f}", f"{(megabytes - base) * 1e6 / n:.1f}") if megabytes else ("", "")
        )
        return [f"{n:,}", name, f"{taken:.3f}", ratio, *memory]

    if peer:
        yield row("peer", seconds(peer), peer.peak_megabytes)
    queens.place(n, seed=0)
    clock = time.process_time if options.cpu_time else time.perf_counter
    yield row("`queens.place`", best_time(partial(queens.place, n, 1), options.repeats, clock)[0])
    for path in (folder / "rows.npy", folder / "rows.txt"):
        idle = run([*PLACE, "1", "-o", str(path)])
        ours = best_run([*PLACE, str(n), "--seed", "1", "-o", str(path)])
        check(path, n)
        name = f"command, `-o {path.name}`"
        yield row(name, seconds(ours), ours.peak_megabytes, idle.peak_megabytes)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a command line, with {n} for N")
    parser.add_argument("--sizes", type=int, nargs="+", default=[10**6, 10**7])
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    options = parser.parse_args()
    print_machine()
    with tempfile.TemporaryDirectory() as folder:
        print_table(
            ["N", "Run", "Seconds", "Speed", "Peak MB", "Bytes a queen"],
            (row for n in options.sizes for row in measure(n, Path(folder), options)),
        )
    print("Backtrail's bytes a queen are its peak memory beyond that of the same command at N=1.")


if __name__ == "__main__":
    main()
