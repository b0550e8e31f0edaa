"""Counting queens: beside a peer on one thread, on all threads, its memory, and its estimates.

    python -m benchmarks.queens_count --peer "path/to/nqueens-{n} 1"

The peer is a command line in which {n} stands for N. It must use one thread and print the count.
To measure a narrower vector path, set NUMBA_CPU_NAME=haswell (or generic) and NUMBA_CPU_FEATURES=""
and give a peer that was built for the same instructions.
"""

import argparse
import os
import random
import re
import shlex
import statistics
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial

from backtrail import Budget, queens
from backtrail.queens.counting.estimate import sample_count
from backtrail.queens.counting.kernels.vectors import vector_path
from backtrail.queens.counting.workers import available_cores, load_join
from benchmarks.harness import best_time, print_machine, print_table, run

COMMAND = [sys.executable, "-m", "backtrail", "queens", "count"]

_LARGEST_BOXES = """
import random, sys
from backtrail.queens.counting.join import Join
from backtrail.queens.counting.split import split_of
n, rng = int(sys.argv[1]), random.Random(0)
join = Join(n)
for family in split_of(n).families:
    boxes = [box for _ in range(1000) for box in family.strip(rng.randrange(family.strips))]
    join.count_box(max(boxes, key=lambda box: box.slack(n)))
"""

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


def coverage(sizes: list[int], samples: int) -> Iterator[Row]:
    """How often the interval of the shortest estimate holds the whole count."""
    for n in sizes:
        found = [sample_count(n, 0, random.Random(seed), Budget()) for seed in range(samples)]
        total = queens.count(n)
        covered = sum(abs(guess - total) <= margin for guess, margin, _ in found)
        width = statistics.median(margin for _, margin, _ in found) / total
        yield [n, f"{covered} of {samples}", f"±{width:.1%}"]


def largest_boxes(sizes: list[int]) -> Iterator[Row]:
    """A process's peak memory over each family's box with most slack, and so most placements."""
    for n in sizes:
        used = run([sys.executable, "-c", _LARGEST_BOXES, str(n)])
        yield [n, f"{used.peak_megabytes:.0f}"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--peer", metavar="COMMAND", help="the peer, with {n} for N")
    parser.add_argument("--sizes", type=int, nargs="+", default=[15, 16, 17, 18], metavar="N")
    parser.add_argument("--repeats", type=int, default=3, help="the best of so many runs counts")
    parser.add_argument("--cpu-time", action="store_true", help="compare CPU time, not wall time")
    parser.add_argument("--samples", type=int, default=200, help="estimates for the coverage")
    tables = ["peer", "threads", "memory", "boxes", "coverage"]
    parser.add_argument("--only", nargs="+", choices=tables, default=tables)
    options = parser.parse_args()

    print_machine()
    print(f"Vector path: {vector_path()}\n")
    load_join(max(options.sizes), Budget())
    largest = max(options.sizes)
    if "peer" in options.only:
        one_thread(options.sizes, options.peer, options.repeats, options.cpu_time)
    if "threads" in options.only:
        header = ["Threads", f"N={largest}, mean (s)", "Speed-up", "Best (s)", "Speed-up"]
        print_table(header, thread_scaling(largest, options.repeats))
    if "memory" in options.only:
        print_table(["Command", "Seconds", "Peak (MB)"], memory_and_start(largest))
    if "boxes" in options.only:
        print_table(["N", "Peak (MB)"], largest_boxes([27, 28]))
    if "coverage" in options.only:
        print_table(["N", "Covered", "Median interval"], coverage(options.sizes, options.samples))


if __name__ == "__main__":
    main()
