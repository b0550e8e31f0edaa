"""The queens routes. A board is `rows`: the zero-based row of each column's queen."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from backtrail import queens
from backtrail.core.budget import Budget
from backtrail.core.errors import InputError
from backtrail.web.api import Answer, Fields, Route

MAX_N = 32
MAX_STEPS = 200_000
MAX_REPLAYED_STEPS = 3000


def attacks(fields: Fields, budget: Budget) -> Answer:
    rows = _rows(fields)
    report = queens.attack_report(rows, moves=True)
    report = replace(report, moves=_allowed(report.moves or [], fields))
    return {
        **report.to_json(),
        "rows": rows,
        "attacks": [(one[1], other[1]) for one, other in report.attacks],
        "names": [queens.name_pair(*pair) for pair in report.attacks],
        "best": report.best_moves,
    }


def _allowed(moves: queens.MoveTable, fields: Fields) -> queens.MoveTable:
    """The table without the moves of `fixed` queens, or those onto `blocked` squares."""
    n = len(moves)
    fixed = {column for _, column in fields.cells("fixed", n)}
    blocked = set(fields.cells("blocked", n * n))
    return [
        [None if c in fixed or (r, c) in blocked else pairs for c, pairs in enumerate(line)]
        for r, line in enumerate(moves)
    ]


def complete(fields: Fields, budget: Budget) -> Answer:
    n = fields.integer("n", 1, MAX_N)
    placed, blocked = fields.cells("placed", n), fields.cells("blocked", n * n)
    rows = queens.complete(n, placed, blocked, budget=budget)
    if rows is not None:
        return {"rows": rows.tolist(), "text": "Completed."}
    if placed or blocked:
        return {"rows": None, "text": "No solution fits these fixed queens and blocked squares."}
    return {"rows": None, "text": f"N={n} has no solution."}


def algorithms(fields: Fields, budget: Budget) -> Answer:
    return {
        "algorithms": {name: algorithm.options for name, algorithm in queens.ALGORITHMS.items()},
        "defaults": {name: dict(each.defaults) for name, each in queens.ALGORITHMS.items()},
        "options": {
            name: {
                "meaning": option.meaning,
                "least": option.least,
                "most": None if option.most == math.inf else option.most,
                "whole": option.type is int,
                "tick": option.type is bool,
            }
            for name, option in queens.OPTIONS.items()
        },
    }


def search(fields: Fields, budget: Budget) -> Answer:
    rows, algorithm = _rows(fields), fields.choice("algorithm", queens.ALGORITHMS)
    usual = int(min(queens.ALGORITHMS[algorithm].default_max_steps(len(rows)), MAX_STEPS))
    options: dict[str, Any] = {name: fields.values.get(name) for name in queens.OPTIONS}
    options["max_steps"] = fields.integer("max_steps", 0, MAX_STEPS, default=usual)
    result = queens.search(rows, algorithm, fields.seed(), budget=budget, **options)

    steps = result.trail(with_start=True, budget=budget)
    if fields.given("first"):
        stride, first = 1, fields.integer("first", 0, result.steps)
        shown = list(islice(steps, first, first + MAX_REPLAYED_STEPS + 1))
    else:
        stride = math.ceil(result.steps / MAX_REPLAYED_STEPS) or 1
        shown = [step for step in steps if step.number % stride == 0 or step.number == result.steps]
    thinned = f" The replay shows one step in {stride}." if stride > 1 else ""
    cut_off = result.steps == MAX_STEPS and not result.solved
    further = " The command line can go further than the page." if cut_off else ""
    return {
        **result.to_json(),
        "text": result.text + further + thinned,
        "backtracks": result.backtracks,
        "stride": stride,
        "trail": [{**step.to_json(), "attacks": _attacks_on(step.rows)} for step in shown],
    }


def _rows(fields: Fields) -> list[int]:
    """The board from its `state`, which must fit any `n`; a random one from `n`; or its `rows`."""
    n = fields.integer("n", 1, MAX_N) if fields.given("n") else None
    if fields.given("state"):
        rows = queens.parse_state(fields.text("state", 1000).strip(), n)
    elif n is not None:
        rows = queens.parse_state(queens.NQueens.random(n, fields.seed()).state)
    else:
        rows = queens.row_list(fields.items("rows", int, MAX_N, "whole numbers"))
    if not 1 <= len(rows) <= MAX_N:
        raise InputError(f"Give a board of 1 to {MAX_N} queens, as “rows”, “state” or “n”.")
    return rows


def _attacks_on(rows: Sequence[int | None]) -> list[tuple[int, int]]:
    """Only backtracking leaves a column empty, and it never places an attacked queen."""
    placed = [row for row in rows if row is not None]
    return list(queens.attacking_columns(placed)) if len(placed) == len(rows) else []


ROUTES = (
    Route("/queens/attacks", attacks),
    Route("/queens/complete", complete),
    Route("/queens/algorithms", algorithms),
    Route("/queens/search", search, at_once=4, advice="Try fewer queens, or another algorithm."),
)
