"""Tentaizu boards for benchmarks and tests, made and checked without Backtrail."""

import itertools
import random
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import Any

Cell = tuple[int, int]

# Where a regular board has its hints.
PATTERNS: dict[str, Callable[[int, int], bool]] = {
    "lattice": lambda row, column: row % 2 == column % 2 == 0,
    "bricks": lambda row, column: row % 2 == (column + row // 2) % 2 == 0,
    "diagonals": lambda row, column: (row + column) % 3 == 0,
    "knights": lambda row, column: (row + 2 * column) % 5 == 0,
}


@dataclass
class Case:
    """A board without marks, and what is known of it."""

    name: str
    rows: list[str]
    total: int | None
    status: str | None = None
    answer: list[Cell] | None = None

    @classmethod
    def of(cls, record: dict[str, Any]) -> "Case":
        answer = record.get("answer") and sorted(map(tuple, record["answer"]))
        return cls(record["id"], record["rows"], record["total"], record.get("status"), answer)

    def blanks(self) -> list[Cell]:
        return [(r, c) for r, row in enumerate(self.rows) for c, s in enumerate(row) if s == "."]


def around(row: int, column: int) -> list[Cell]:
    return [(r, c) for r in (row - 1, row, row + 1) for c in (column - 1, column, column + 1)]


def hint_cells(case: Case) -> Iterator[tuple[int, list[Cell]]]:
    """Each hint's number, and the blanks around it."""
    blanks = set(case.blanks())
    for row, text in enumerate(case.rows):
        for column, symbol in enumerate(text):
            if symbol.isdigit():
                yield int(symbol), [cell for cell in around(row, column) if cell in blanks]


def is_solution(case: Case, stars: list[Cell]) -> bool:
    chosen = set(stars)
    return (
        chosen <= set(case.blanks())
        and case.total in (None, len(chosen))
        and all(len(chosen.intersection(cells)) == number for number, cells in hint_cells(case))
    )


def with_hints(name: str, height: int, width: int, stars: set[Cell], hints: set[Cell]) -> Case:
    grid = [["."] * width for _ in range(height)]
    for row, column in hints:
        grid[row][column] = str(len(stars.intersection(around(row, column))))
    return Case(name, ["".join(row) for row in grid], len(stars))


def planted(seed: int, height: int, width: int, stars: float, hints: float | str) -> Case:
    """A board around random stars. Its hints are a share of the other cells, or a pattern."""
    generator = random.Random(seed)
    cells = list(itertools.product(range(height), range(width)))
    hidden = {cell for cell in cells if generator.random() < stars}
    if isinstance(hints, str):
        shown = {cell for cell in cells if PATTERNS[hints](*cell)}
    else:
        shown = {cell for cell in cells if cell not in hidden and generator.random() < hints}
    name = f"{height}×{width}, stars {stars}, hints {hints}"
    return with_hints(name, height, width, hidden - shown, shown)


def minesweeper(
    seed: int, opened: float, height: int = 16, width: int = 30, mines: int = 99
) -> Case:
    """A game in which a lucky player has opened that share of the safe cells, edge outwards."""
    generator = random.Random(seed)
    cells = list(itertools.product(range(height), range(width)))
    hidden = set(generator.sample(cells, mines))
    safe = set(cells) - hidden
    shown: set[Cell] = set()
    while len(shown) < opened * len(safe):
        edge = {near for cell in shown for near in around(*cell)} & (safe - shown)
        clicks = [generator.choice(sorted(edge if edge and generator.random() < 0.95 else safe))]
        for cell in clicks:  # A cell with no mine beside it opens its neighbours too.
            if cell in safe and cell not in shown:
                shown.add(cell)
                clicks += around(*cell) if hidden.isdisjoint(around(*cell)) else []
    return with_hints(f"Minesweeper, {opened:.0%} open", height, width, hidden, shown)


def mistyped(case: Case, seed: int) -> Case:
    """The board with one hint off by one."""
    generator = random.Random(seed)
    grid = [list(row) for row in case.rows]
    hints = [(r, c) for r, row in enumerate(grid) for c, s in enumerate(row) if s in "1234567"]
    row, column = generator.choice(hints)
    grid[row][column] = str(int(grid[row][column]) + generator.choice([-1, 1]))
    return Case(f"{case.name}, mistyped", ["".join(row) for row in grid], case.total)


def extreme_total(case: Case, most: bool) -> int:
    """The fewest stars that meet the hints, or the most, by CP-SAT."""
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    star = {cell: model.new_bool_var("") for cell in case.blanks()}
    for number, cells in hint_cells(case):
        model.add(sum(star[cell] for cell in cells) == number)
    (model.maximize if most else model.minimize)(sum(star.values()))
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    solver.parameters.linearization_level = 2
    solver.solve(model)
    return round(solver.objective_value)


def near_extremes(case: Case) -> Iterator[Case]:
    """The board with the lowest and the highest total that it can have, and one past each."""
    fewest, most = extreme_total(case, most=False), extreme_total(case, most=True)
    totals = {"fewest − 1": fewest - 1, "fewest": fewest, "most": most, "most + 1": most + 1}
    for name, total in totals.items():
        yield replace(case, name=f"{case.name}, total {name}", total=total)


def hard_cases() -> list[Case]:
    """Boards that are unlike the published ones, each in a way that defeats some solver."""
    cases = [planted(1, 300, 300, 0.2, 0.3), planted(2, 300, 300, 0.4, 0.5), minesweeper(3, 0.5)]
    cases += [planted(4, 60, 60, 0.4, pattern) for pattern in PATTERNS]
    cases += [mistyped(planted(5, 100, 100, 0.3, hints), 5) for hints in (0.4, 0.7, "lattice")]
    for case in planted(6, 20, 20, 0.3, 0.4), planted(7, 60, 60, 0.3, 0.4):
        cases += near_extremes(case)
    return [*cases, *near_extremes(planted(8, 31, 31, 0.4, "lattice"))]
