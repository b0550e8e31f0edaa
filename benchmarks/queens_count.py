"""Counting queens: beside a peer on one thread, on all threads, and the growth with N.

    python -m benchmarks.queens_count --peer "path/to/nqueens-{n} 1"

The peer is a command line in which {n} stands for N. It must use one thread and print the count.
To measure a narrower vector path, set NUMBA_CPU_NAME=haswell (or generic) and NUMBA_CPU_FEATURES=""
and give a peer that was built for the same instructions.
"""

import argparse
import os
import re
import shlex
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial

from backtrail import queens
from backtrail.queens.counting.join import Join, compile_kernels
from backtrail.queens.counting.split import split_of
from backtrail.queens.counting.vectors import new_flag, vector_path
from backtrail.queens.counting.workers import available_cores
from benchmarks.harness import best_time, print_machine, print_table, run

COMMAND = [sys.executable, "-m", "backtrail", "queens", "count"]

Row = list[object]


def one_thread(sizes: list[int], peer: str | None, repeats: int, cpu: bool) -> None:
    """The call alone, and the whole command with Python's start and Numba's import."""
    ratios: list[tuple[float, float]] = []

    def timed(command: list[str], total: int) -> float:
        runs = [run(command) for _ in range(repeats)]
        if any(str(total) not in re.findall(r"\d+", each.output) for each in runs):
            sys.exit(f"{shlex.join(command)} did not print {total}.")
        return min(each.cpu_seconds if cpu else each.seconds for each in runs)

    def rows() -> Iterator[Row]:
        clock = time.process_time if cpu else time.perf_counter
        for n in sizes:
            call, total = best_time(partial(queens.count, n, 1), repeats, clock)
            whole = timed([*COMMAND, str(n), "--workers=1"], total)
            row: Row = [n, f"{total:,}", f"{call:.3f}", f"{whole:.2f}"]
            if peer:
                theirs = timed(shlex.split(peer.replace("{n}", str(n))), total)
                ratios.append((theirs / call, theirs / whole))
                row += [f"{theirs:.2f}", *(f"{ratio:.2f}×" for ratio in ratios[-1])]
            yield row
        if peer:
            means = (statistics.geometric_mean(column) for column in zip(*ratios, strict=True))
            yield ["Geometric mean", "", "", "", "", *(f"{mean:.2f}×" for mean in means)]

    header = ["N", "Solutions", "Call (s)", "Command (s)"]
    print_table(header + (["Peer (s)", "Peer ÷ call", "Peer ÷ command"] if peer else []), rows())


def thread_scaling(n: int, repeats: int) -> Iterator[Row]:
    """Thread counts take turns, so that a machine whose speed drifts favours none of them."""
    cores = available_cores()
    times: dict[int, list[float]] = {workers: [] for workers in sorted({1, min(2, cores), cores})}
    for _ in range(5 * repeats):
        for workers, seconds in times.items():
            seconds.append(best_time(partial(queens.count, n, workers), 1)[0])
    for workers, seconds in times.items():
        by_mean, by_best = sum(times[1]) / sum(seconds), min(times[1]) / min(seconds)
        mean = statistics.mean(seconds)
        yield [workers, f"{mean:.2f}", f"{by_mean:.2f}×", f"{min(seconds):.2f}", f"{by_best:.2f}×"]


def memory_and_start(n: int) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as empty:
        for label, arguments, settings in [
            (f"N={n}, first run, which compiles", [str(n)], {"NUMBA_CACHE_DIR": empty}),
            (f"N={n}", [str(n)], {}),
            (f"N={n}, --workers 64", [str(n), "--workers=64"], {}),
            ("N=8", ["8"], {}),
        ]:
            used = run([*COMMAND, *arguments], env=os.environ | settings)
            yield [label, f"{used.seconds:.2f}", f"{used.peak_megabytes:.0f}"]


def growth(sizes: range, seconds: float) -> Iterator[Row]:
    """The CPU time of a whole count, from a sample of its parts. Each samples the whole board."""
    before = 0.0
    for n in sizes:
        parts, join = split_of(n).parts, Join(n, new_flag())
        started, counted = time.process_time(), 0
        while counted < parts and time.process_time() - started < seconds:
            # Steps of the golden ratio spread any number of samples evenly.
            join.count_part(int(counted * 0.6180339887 % 1 * parts))
            counted += 1
        whole = (time.process_time() - started) * parts / counted
        factor = f"{whole / before:.1f}×" if before else ""
        yield [n, f"{counted:,} of {parts:,}", f"{whole:,.0f}", f"{whole / 3600:.3f}", factor]
        before = whole


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--peer", metavar="COMMAND", help="the peer, with {n} for N")
    parser.add_argument("--sizes", type=int, nargs="+", default=[15, 16, 17, 18], metavar="N")
    parser.add_argument("--repeats", type=int, default=3, help="the best of so many runs counts")
    parser.add_argument("--cpu-time", action="store_true", help="compare CPU time, not wall time")
    tables = ["peer", "threads", "memory", "growth"]
    parser.add_argument("--only", nargs="+", choices=tables, default=tables)
    options = parser.parse_args()

    print_machine()
    print(f"Vector path: {vector_path()}\n")
    compile_kernels()
    largest = max(options.sizes)
    if "peer" in options.only:
        one_thread(options.sizes, options.peer, options.repeats, options.cpu_time)
    if "threads" in options.only:
        header = ["Threads", f"N={largest}, mean (s)", "Speed-up", "Best (s)", "Speed-up"]
        print_table(header, thread_scaling(largest, options.repeats))
    if "memory" in options.only:
        print_table(["Command", "Seconds", "Peak (MB)"], memory_and_start(largest))
    if "growth" in options.only:
        header = ["N", "Parts timed", "Core-seconds", "Core-hours", "Growth"]
        print_table(header, growth(range(19, 24), 5))


if __name__ == "__main__":
    main()
