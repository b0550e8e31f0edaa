"""`tentaizu.probabilities` beside ms-toollib, a Minesweeper library in Rust.

    python -m benchmarks.tentaizu_count [--cpu]

ms-toollib is in the `bench` dependency group. It cannot be stopped, so it works in a child
process. Both start from the rows as strings, and their odds must agree.
"""

import argparse
import multiprocessing
import statistics
import sys
import time
from collections.abc import Callable, Iterator

import ms_toollib
import numpy as np

from backtrail import Budget, tentaizu
from benchmarks import harness
from benchmarks.tentaizu_boards import Case, minesweeper

Clock = Callable[[], float]

HIDDEN = 10  # ms-toollib's code for a cell that is not open.
GAMES = 20
MAX_CELLS = 100


def backtrail(case: Case) -> object:
    return tentaizu.probabilities(tentaizu.Board(case.rows, case.total))


def toollib(case: Case) -> object:
    grid = [[HIDDEN if symbol == "." else int(symbol) for symbol in row] for row in case.rows]
    return ms_toollib.cal_probability_onboard(grid, case.total or 0)[0]


def timed(odds: Callable[[Case], object], case: Case, clock: Clock) -> tuple[float, object]:
    """The best of up to 20 runs, as many as fit in a second or so, and the odds."""
    first, result = harness.best_time(lambda: odds(case), 1, clock)
    if repeats := min(19, int(1 / max(first, 1e-6))):
        return harness.best_time(lambda: odds(case), repeats, clock)
    return first, result


def compare(case: Case, clock: Clock, limit: float) -> tuple[float, float | None]:
    """Our time and the peer's, which is None if it ran past the limit."""
    ours, odds = timed(backtrail, case, clock)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        pool.apply(int)  # The limit starts once the child has.
        try:
            theirs, their_odds = pool.apply_async(timed, (toollib, case, clock)).get(limit)
        except multiprocessing.TimeoutError:
            return ours, None
    check_odds(case, odds, their_odds)
    return ours, theirs


def reference_rows(clock: Clock, limit: float) -> Iterator[list[str]]:
    for record in harness.read_records(harness.data_path("tentaizu/counts.jsonl")):
        case = Case.of(record)
        if tentaizu.count(tentaizu.Board(case.rows, case.total)) != int(record["solutions"]):
            sys.exit(f"The count of {case.name} is wrong.")
        if case.total is not None:  # ms-toollib needs a total.
            yield row(case.name, *compare(case, clock, limit), limit)


def board_by_board(clock: Clock) -> Iterator[list[str]]:
    """Boards on which the peer is quick, so that it needs no child process."""
    records = harness.read_records(harness.data_path("tentaizu/boards.jsonl"))
    published = [Case.of(r) for r in records if r["total"] and "?" not in "".join(r["rows"])]
    games = [minesweeper(seed, opened) for opened in (0.2, 0.5, 0.8) for seed in range(GAMES)]
    small = [case for case in published if len(case.rows) * len(case.rows[0]) <= MAX_CELLS]
    for name, cases in (("published, up to 10×10", small), ("Minesweeper, 16×30", games)):
        ratios = []
        for case in cases:
            (ours, odds), (theirs, their_odds) = (
                timed(f, case, clock) for f in (backtrail, toollib)
            )
            check_odds(case, odds, their_odds)
            ratios.append(theirs / ours)
        summaries = (min, statistics.median, max)
        yield [f"{len(cases)} {name}", *(f"{summary(ratios):.1f}×" for summary in summaries)]


def check_odds(case: Case, ours: object, theirs: object) -> None:
    if not np.allclose(np.asarray(ours), np.asarray(theirs), rtol=0, atol=1e-9):
        sys.exit(f"The odds of {case.name} differ.")


def row(name: str, ours: float, theirs: float | None, limit: float) -> list[str]:
    if theirs is None or theirs == limit:
        return [name, f"{ours * 1000:,.2f} ms", f"over {limit:g} s", f"over {limit / ours:.0f}×"]
    return [name, f"{ours * 1000:,.2f} ms", f"{theirs * 1000:,.2f} ms", f"{theirs / ours:.1f}×"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--limit", type=float, default=10, help="seconds that the peer gets")
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    options = parser.parse_args()
    clock = time.process_time if options.cpu else time.perf_counter
    harness.print_machine()
    tentaizu.load_tuned(Budget())
    header = ["Board", "Backtrail", "ms-toollib", "Ratio"]
    print("## Odds of every cell, with every reference count right\n")
    harness.print_table(header, reference_rows(clock, options.limit))
    harness.print_table(["Boards", "Least ratio", "Median", "Greatest"], board_by_board(clock))


if __name__ == "__main__":
    main()
