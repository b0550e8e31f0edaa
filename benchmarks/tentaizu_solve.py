"""`tentaizu.analyze` beside one-worker CP-SAT and Minicard, each proving uniqueness.

    python -m benchmarks.tentaizu_solve [--only published|large|command|families] [--cpu]

Every solver is warm, starts from the rows as strings, and so pays for its own board or model.
"""

import argparse
import importlib
import itertools
import math
import operator
import os
import statistics
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from ortools.sat.python import cp_model
from pysat.solvers import Minicard

from backtrail import tentaizu
from backtrail.core.budget import Budget
from benchmarks import harness
from benchmarks.tentaizu_boards import Case, Cell, hard_cases, hint_cells, is_solution

Solutions = list[list[Cell]]
Solver = Callable[[Case, float], Solutions]  # Each raises TimeoutError after so many seconds.

STATUSES = ("none", "unique", "multiple")
CLASSIC = Path(__file__).parents[1] / "examples" / "classic.txt"
SOLVE_ALL = """
import json, sys
from backtrail import tentaizu
for record in map(json.loads, open(sys.argv[1])):
    tentaizu.analyze(tentaizu.Board(record["rows"], record["total"]))
"""


def backtrail(case: Case, seconds: float) -> Solutions:
    result = tentaizu.analyze(tentaizu.Board(case.rows, case.total))
    if result.other is not None:
        return [result.stars, result.other]
    return [] if result.status == "none" else [result.stars]


def cp_sat(case: Case, seconds: float) -> Solutions:
    model = cp_model.CpModel()
    star = {cell: model.new_bool_var("") for cell in case.blanks()}
    for number, cells in hint_cells(case):
        model.add(cp_model.LinearExpr.sum([star[cell] for cell in cells]) == number)
    if case.total is not None:
        model.add(cp_model.LinearExpr.sum(list(star.values())) == case.total)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    deadline = time.monotonic() + seconds
    found: Solutions = []
    while len(found) < 2:
        if found:
            chosen = set(found[0])
            model.add_bool_or([~var if cell in chosen else var for cell, var in star.items()])
        solver.parameters.max_time_in_seconds = max(deadline - time.monotonic(), 0)
        status = solver.solve(model)
        if status == cp_model.INFEASIBLE:
            break
        if status == cp_model.UNKNOWN:
            raise TimeoutError
        found.append([cell for cell, variable in star.items() if solver.value(variable)])
    return found


def minicard(case: Case, seconds: float) -> Solutions:
    blanks = case.blanks()
    star = {cell: variable for variable, cell in enumerate(blanks, 1)}
    sums = [(number, [star[cell] for cell in cells]) for number, cells in hint_cells(case)]
    if case.total is not None:
        sums.append((case.total, list(star.values())))
    with Minicard() as solver:
        for number, variables in sums:
            if number > len(variables):
                return []
            solver.add_atmost(variables, number)
            solver.add_atmost([-variable for variable in variables], len(variables) - number)
        timer = threading.Timer(seconds, solver.interrupt) if seconds < math.inf else None
        if timer:
            timer.start()
        found: Solutions = []
        answer = True
        while len(found) < 2 and (answer := solver.solve_limited(expect_interrupt=bool(timer))):
            true = {literal for literal in solver.get_model() if literal > 0}
            found.append([cell for cell in blanks if star[cell] in true])
            solver.add_clause([-v if v in true else v for v in star.values()])
        if timer:
            timer.cancel()
    if answer is None:
        raise TimeoutError
    return found


SOLVERS: dict[str, Solver] = {"Backtrail": backtrail, "CP-SAT": cp_sat, "Minicard": minicard}


def measure(solver: Solver, case: Case, repeats: int, limit: float, cpu: bool) -> float:
    """The best time, or infinity after a time-out. A wrong answer ends the benchmark."""
    clock = time.process_time if cpu else time.perf_counter
    try:
        seconds, found = harness.best_time(lambda: solver(case, limit), repeats, clock)
    except TimeoutError:
        return math.inf
    distinct = len(set(map(frozenset, found))) == len(found)
    if not (distinct and all(is_solution(case, stars) for stars in found)):
        sys.exit(f"{solver.__name__} gives a wrong solution of {case.name}.")
    if case.status not in (None, STATUSES[len(found)]):
        sys.exit(f"{solver.__name__} calls {case.name} {STATUSES[len(found)]}, not {case.status}.")
    if case.answer is not None and case.status == "unique" and found[0] != case.answer:
        sys.exit(f"{solver.__name__} misses the published answer of {case.name}.")
    case.status = STATUSES[len(found)]  # Where none is on record, the solvers must agree.
    return seconds


def shown(seconds: float, limit: float = 0) -> str:
    return f"over {limit:g} s" if seconds == math.inf else f"{seconds * 1000:,.3f} ms"


def read_cases(name: str) -> list[Case]:
    return [Case.of(record) for record in harness.read_records(harness.data_path(name))]


def published(options: argparse.Namespace) -> None:
    cases = read_cases("tentaizu/boards.jsonl")
    times: dict[str, list[float]] = {name: [] for name in SOLVERS}
    for case, (name, solver) in itertools.product(cases, SOLVERS.items()):
        # No time limit: starting Minicard's timer would take longer than most of these boards.
        times[name].append(measure(solver, case, options.repeats, math.inf, options.cpu))

    def row(name: str) -> list[str]:
        figures = [name]
        for summary in (statistics.median, sum, max):
            ratio = summary(times[name]) / summary(times["Backtrail"])
            figures.append(f"{shown(summary(times[name]))} ({ratio:.1f}×)")
        return figures

    print(f"## {len(cases)} published boards, every status and answer right\n")
    harness.print_table(["Solver", "Median", "Sum", "Worst"], map(row, SOLVERS))
    least = min(map(operator.truediv, times["CP-SAT"], times["Backtrail"]))
    print(f"On no board is CP-SAT less than {least:.0f} times slower.\n")


def board_by_board(cases: Sequence[Case], options: argparse.Namespace) -> None:
    def rows() -> Iterator[list[Any]]:
        for case in cases:
            times = [
                measure(solver, case, 1, options.limit, options.cpu) for solver in SOLVERS.values()
            ]
            yield [case.name, case.status, *(shown(seconds, options.limit) for seconds in times)]

    harness.print_table(["Board", "Status", *SOLVERS], rows())


def large(options: argparse.Namespace) -> None:
    print("## Large boards\n")
    board_by_board(read_cases("tentaizu/large.jsonl"), options)
    path = harness.data_path("tentaizu/large.jsonl")
    run = harness.run([sys.executable, "-c", SOLVE_ALL, str(path)])
    print(f"A process that solves them all peaks at {run.peak_megabytes:.0f} MB.\n")


def families(options: argparse.Namespace) -> None:
    print("## Generated families\n")
    importlib.import_module("scipy.optimize")  # Else the first hard total would pay for it.
    board_by_board(hard_cases(), options)


def command(options: argparse.Namespace) -> None:
    def best_of_seven(*arguments: str) -> float:
        times = []
        for _ in range(7):
            with tempfile.TemporaryDirectory() as cache:
                environment = os.environ | {"NUMBA_CACHE_DIR": cache}
                run = harness.run([sys.executable, *arguments], env=environment)
            times.append(run.cpu_seconds if options.cpu else run.seconds)
        return min(times)

    click = best_of_seven("-c", "import click")
    ours = best_of_seven("-m", "backtrail", "tentaizu", "solve", str(CLASSIC))
    print("## The command on one 7×7 board, with an empty Numba cache\n")
    harness.print_table(
        ["`backtrail tentaizu solve`", '`python -c "import click"`', "Ratio"],
        [[shown(ours), shown(click), f"{ours / click:.1f}×"]],
    )


def main() -> None:
    tables = {table.__name__: table for table in (published, large, command, families)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=tables, help="one table; `families` runs only if named")
    parser.add_argument("--limit", type=float, default=5, help="seconds that a peer gets a board")
    parser.add_argument("--repeats", type=int, default=3, help="runs of each published board")
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    options = parser.parse_args()
    harness.print_machine()
    tentaizu.load_tuned(Budget())
    for solver in SOLVERS.values():
        solver(Case("warm-up", [".1."], None), options.limit)
    for table in [tables[options.only]] if options.only else [published, large, command]:
        table(options)


if __name__ == "__main__":
    main()
