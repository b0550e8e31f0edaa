"""Counting queens beside the last release, on one thread, in processor time.

    git worktree add ../released d0ddfe3
    python -m benchmarks.queens_count_released ../released/src

Small boards are counted whole. For larger ones each side times random boxes of its own split, as
its `--estimate` does. The two take turns, so that a machine whose speed drifts favours neither.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator

from backtrail import Budget, queens
from backtrail.queens.counting.estimate import core_seconds
from backtrail.queens.counting.split import split_of
from benchmarks.harness import best_time, print_machine, print_table

LARGEST_WHOLE = 20

# Answers each line "N SECONDS SEED" with the core-seconds of the whole count.
_RELEASED = f"""
import random, sys, time
from backtrail import Budget, queens
from backtrail.queens.counting.cost import core_seconds
from backtrail.queens.counting.split import split_of

def sampled(n, seconds, rng):
    return core_seconds(split_of(n), seconds, rng, Budget())

def whole(n):
    started = time.process_time()
    queens.count(n, 1)
    return time.process_time() - started

whole(14)
for line in sys.stdin:
    n, seconds, seed = map(float, line.split())
    n, rng = int(n), random.Random(seed)
    print(whole(n) if n <= {LARGEST_WHOLE} else sampled(n, seconds, rng), flush=True)
"""


def ours(n: int, seconds: float, seed: int) -> float:
    if n <= LARGEST_WHOLE:
        return best_time(lambda: queens.count(n, 1), 1, time.process_time)[0]
    return core_seconds(split_of(n), seconds, random.Random(seed), Budget())


def rows(source: str, sizes: list[int], seconds: float, turns: int) -> Iterator[list[object]]:
    settings, pipe = os.environ | {"PYTHONPATH": source}, subprocess.PIPE
    command = [sys.executable, "-c", _RELEASED]
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True, env=settings) as released:
        assert released.stdin is not None
        assert released.stdout is not None
        queens.count(17)
        for n in sizes:
            before, now = [], []
            for turn in range(turns):
                print(n, seconds / turns, turn, file=released.stdin, flush=True)
                before.append(float(released.stdout.readline()))
                now.append(ours(n, seconds / turns, turn))
            ratios = sorted(old / new for old, new in zip(before, now, strict=True))
            old, new = statistics.mean(before), statistics.mean(now)
            scale, unit = (1, "s") if n <= 22 else (3600, "h")
            times = [f"{float(f'{each / scale:.3g}'):,g} {unit}" for each in (old, new)]
            yield [n, *times, f"{old / new:.1f}×", f"{ratios[0]:.1f}–{ratios[-1]:.1f}×"]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("source", help="the folder `src` of commit d0ddfe3")
    parser.add_argument("--sizes", type=int, nargs="+", default=[18, 20, 22, 27, 28])
    parser.add_argument("--seconds", type=float, default=90, help="for each side and each sample")
    parser.add_argument("--turns", type=int, default=3)
    options = parser.parse_args()
    print_machine()
    header = ["N", "d0ddfe3", "Now", "Speed-up", "By turn"]
    print_table(header, rows(options.source, options.sizes, options.seconds, options.turns))


if __name__ == "__main__":
    main()
