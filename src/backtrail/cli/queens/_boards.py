"""Boards as arguments, in the terminal and in `-o` files. What is printed can be read back."""

import os
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import click

from backtrail import queens
from backtrail.cli.options import output_option
from backtrail.io.writing import STILL_FORMATS
from backtrail.queens import MoveTable, Square, attack_links, best_moves, format_state

MAX_PRINTED = 60
MAX_FULLY_LABELLED = 25
LABEL_EVERY = 5
ROW_FORMATS = ("txt", "csv", "npy")

# A list, FEN, or squares such as b4.
_BOARD = re.compile(
    r"\[.*\]|[0-9pnbrqk]+(?:/[0-9pnbrqk]+){3,}(?: .*)?|(?:(?:q?[a-z]|r[0-9]+c)[0-9]+(?:[ ,;]+|$))+",
    re.IGNORECASE | re.DOTALL,
)

symbols_option = click.option(
    "--symbols",
    metavar="NAME=CELL,…",
    help="How FILE draws its squares, such as queen=X,free=o,blocked=*.",
)
solution_option = output_option("the rows or a picture", *ROW_FORMATS, *STILL_FORMATS)


def is_written_out(argument: str) -> bool:
    """Is this the board itself? A file of that name comes first."""
    return _BOARD.fullmatch(argument) is not None and not os.path.lexists(argument)


def write_solution(rows: "queens.RowArray", output: Path, title: str, **settings: Any) -> None:
    """Write by the file's extension. `title` and `settings` are for a picture."""
    if output.suffix.lower().removeprefix(".") in ROW_FORMATS:
        queens.write_rows(rows, output)
    else:
        queens.Diagram(rows, title, **settings).save(output)


def board_text(
    rows: Sequence[int | None], fixed: Collection[Square] = (), blocked: Collection[Square] = ()
) -> str:
    """Queens as Q (red if attacked, blue if `fixed`) and `blocked` squares as x.

    >>> print(click.unstyle(board_text([1, 3, 0, 2], blocked=[(0, 0)])))
    4 . Q . .
    3 . . . Q
    2 Q . . .
    1 x . Q .
      1 2 3 4
    """
    n = len(rows)
    marks = dict.fromkeys(blocked, "x")
    width = len(str(n)) if n <= MAX_FULLY_LABELLED else 1
    pieces = _styled_queens(rows, fixed, width)
    return _grid(n, width, lambda square: pieces.get(square) or marks.get(square, ".").rjust(width))


def move_table_text(rows: Sequence[int], table: MoveTable) -> str:
    """The board with the attacking pairs after each move, the fewest of them in brackets."""
    best = set(best_moves(table))
    largest = max(len(rows), *(pairs or 0 for line in table for pairs in line))
    width = len(f"[{largest}]")
    pieces = _styled_queens(rows, (), width - 1)

    def cell(square: Square) -> str:
        pairs = table[square[0]][square[1]]
        if square in best:
            return click.style(f"[{pairs}]".rjust(width), fg="yellow", bold=True)
        return f"{pieces.get(square, pairs):>{width - 1}} "

    return _grid(len(rows), width - 1, cell, gap="", step=width)


def solution_text(
    rows: Sequence[int], fixed: Collection[Square] = (), blocked: Collection[Square] = ()
) -> str:
    """A solution's state and, if it fits a terminal, its board. `queens attacks` reads this."""
    if len(rows) > MAX_PRINTED:
        return format_state(rows)
    return f"{format_state(rows)}\n\n{board_text(rows, fixed, blocked)}"


def _styled_queens(
    rows: Sequence[int | None], fixed: Collection[Square], width: int
) -> dict[Square, str]:
    pieces = [(row, column) for column, row in enumerate(rows) if row is not None]
    attacked = {queen for link in attack_links(pieces) for queen in link}

    def colour(queen: Square) -> str | None:
        return "red" if queen in attacked else "blue" if queen in fixed else None

    return {queen: click.style("Q".rjust(width), fg=colour(queen), bold=True) for queen in pieces}


def _grid(n: int, width: int, cell: Callable[[Square], str], gap: str = " ", step: int = 0) -> str:
    """Rows and columns with their numbers. A column's number ends `width` into its cell."""
    margin = len(str(n))
    lines = [
        click.style(f"{row + 1:>{margin}} ", dim=True)
        + gap.join(cell((row, column)) for column in range(n)).rstrip()
        for row in reversed(range(n))
    ]
    labels = ""
    for column in range(n):
        if width >= margin or column == 0 or (column + 1) % LABEL_EVERY == 0:
            end = margin + 1 + column * (step or width + 1) + width
            labels += str(column + 1).rjust(end - len(labels))
    return "\n".join([*lines, click.style(labels, dim=True)])
