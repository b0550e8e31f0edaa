"""Completing positions, beside one-worker CP-SAT, on `queens/completion.jsonl`.

    python -m benchmarks.queens_complete          # Leaves out what takes CP-SAT minutes.
    python -m benchmarks.queens_complete --full   # All 70.

Both sides are timed warm, with building the board or the model included. A time-out counts as
the time that it took.
"""

import argparse
import fnmatch
import sys
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ortools.sat.python import cp_model

from backtrail import Budget, LimitReached, queens
from benchmarks.harness import data_path, print_machine, print_table, read_records

Record = dict[str, Any]
Solver = Callable[[Record, float], Sequence[int] | None]

SLOW_FAMILIES = ("asp-48", "asp-50", "asp-56", "diag-21")


def backtrail(record: Record, seconds: float) -> Sequence[int] | None:
    rows = queens.complete(record["n"], record["placed"], record["blocked"], budget=Budget(seconds))
    return None if rows is None else list(rows)


def cp_sat(record: Record, seconds: float) -> Sequence[int] | None:
    """One Boolean a square that is not blocked, with exactly-one and at-most-one constraints."""
    n, blocked = record["n"], set(map(tuple, record["blocked"]))
    model = cp_model.CpModel()
    taken = {(row, column) for row, column in record["placed"]}
    # The squares that placed queens attack are left out too, as Backtrail leaves them out.
    attacked = {line for square in taken for line in lines_through(*square)}
    holds_queen = {
        square: model.new_bool_var("")
        for square in ((row, column) for row in range(n) for column in range(n))
        if square in taken
        or (square not in blocked and attacked.isdisjoint(lines_through(*square)))
    }
    on_line: defaultdict[tuple[str, int], list[cp_model.IntVar]] = defaultdict(list)
    on_line.update({(kind, k): [] for kind in ("row", "column") for k in range(n)})
    for square, variable in holds_queen.items():
        for line in lines_through(*square):
            on_line[line].append(variable)
    for (kind, _), variables in on_line.items():
        (model.add_exactly_one if kind in ("row", "column") else model.add_at_most_one)(variables)

    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.max_time_in_seconds = seconds
    status = solver.solve(model)
    if status == cp_model.UNKNOWN:
        raise LimitReached
    if status == cp_model.INFEASIBLE:
        return None
    chosen = {column: row for (row, column), queen in holds_queen.items() if solver.value(queen)}
    return [chosen[column] for column in range(n)]


def lines_through(row: int, column: int) -> list[tuple[str, int]]:
    return [("row", row), ("column", column), ("rising", row - column), ("falling", row + column)]


def is_right(record: Record, rows: Sequence[int] | None) -> bool:
    if rows is None:
        return not record["solvable"]
    n = record["n"]
    lines = {line for column, row in enumerate(rows) for line in lines_through(row, column)}
    return (
        sorted(rows) == list(range(n))
        and len(lines) == 4 * n
        and all(rows[column] == row for row, column in record["placed"])
        and all(rows[column] != row for row, column in record["blocked"])
    )


@dataclass(frozen=True)
class Timing:
    seconds: float
    answered: bool


def measure(solve: Solver, record: Record, options: argparse.Namespace) -> Timing:
    clock = time.process_time if options.cpu_time else time.perf_counter
    started = clock()
    try:
        rows = solve(record, options.limit)
    except LimitReached:
        return Timing(clock() - started, answered=False)
    seconds = clock() - started
    if not is_right(record, rows):
        sys.exit(f"{solve.__name__} is wrong on {record['id']}.")
    return Timing(seconds, answered=True)


def family(record: Record) -> str:
    kind, size, *_ = record["id"].split("-")
    return f"{kind}-{size}" if kind in ("asp", "diag") else str(kind)


def summary(name: str, timings: list[list[Timing]]) -> list[str]:
    """One row of the table, from each instance's timing of each solver."""
    cells, totals = [name, str(len(timings))], []
    for column in zip(*timings, strict=True):
        totals.append(sum(timing.seconds for timing in column))
        worst = max(timing.seconds for timing in column)
        cells += [str(sum(t.answered for t in column)), f"{totals[-1]:.3f}", f"{worst:.3f}"]
    return [*cells, f"{totals[1] / totals[0]:.1f}×"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full", action="store_true", help=f"also {', '.join(SLOW_FAMILIES)}")
    parser.add_argument("--only", nargs="+", metavar="PATTERN", help="ids, such as 'asp-50-*'")
    parser.add_argument("--limit", type=float, default=60, help="seconds for each instance")
    parser.add_argument("--cpu-time", action="store_true", help="for a busy machine")
    options = parser.parse_args()

    everything = read_records(data_path("queens/completion.jsonl"))
    if options.only:
        records = [r for r in everything if any(fnmatch.fnmatch(r["id"], p) for p in options.only)]
    else:
        records = [r for r in everything if options.full or family(r) not in SLOW_FAMILIES]
    if not records:
        sys.exit("No instance matches.")
    print_machine()
    started = time.perf_counter()
    for record in records:
        measure(backtrail, record, options)
    print(f"Backtrail's first pass, with loading Numba: {time.perf_counter() - started:.1f} s\n")
    cp_sat(everything[0], options.limit)

    by_family: defaultdict[str, list[list[Timing]]] = defaultdict(list)
    for record in records:
        by_family[family(record)].append([measure(s, record, options) for s in (backtrail, cp_sat)])
    by_family["all"] = [pair for timings in by_family.values() for pair in timings]
    columns = [f"{s} {c}" for s in ("Backtrail", "CP-SAT") for c in ("right", "sum s", "worst s")]
    print_table(
        ["Family", "Instances", *columns, "Speed"],
        (summary(name, timings) for name, timings in by_family.items()),
    )


if __name__ == "__main__":
    main()
