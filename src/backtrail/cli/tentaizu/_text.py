"""Boards and steps, set out in the terminal."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable
from typing import Any

import click

from backtrail.core.words import cell_name, first_few
from backtrail.tentaizu import BLANK, EMPTY, HOLE, STAR, Cell, Scene

MAX_COLUMNS = 100
MAX_CELLS_NAMED = 24

_LOOKS = {
    BLANK: click.style(BLANK, dim=True),
    HOLE: click.style(HOLE, dim=True),
    EMPTY: click.style(EMPTY, dim=True),
    STAR: click.style(STAR, fg="yellow", bold=True),
}


def scene_text(scene: Scene) -> str:
    """A scene's board with its rows and columns numbered from 1, in the symbols of a board file.

    Brackets pick cells out, so that nothing depends on colour: `[lit]`, `(fresh)` and `!wrong!`.
    A supposed star is `+`, a cell supposed empty `o`, and a shared cell `~`.

    >>> from backtrail.tentaizu import Board
    >>> scene = Scene(Board(["1..", "..?"]), stars=[(1, 1)], lit=[(0, 0)])
    >>> print(click.unstyle(scene_text(scene)))
        1  2  3
    1  [1] .  .
    2   .  *  ?
    """
    board, symbols = scene.board, dict.fromkeys(scene.stars, STAR)
    symbols |= dict.fromkeys(scene.supposed_stars, "+") | dict.fromkeys(scene.supposed_empty, "o")
    symbols |= dict.fromkeys(scene.shared, "~") | dict.fromkeys(scene.empty, EMPTY)
    symbols |= scene.labels
    brackets: dict[Cell, tuple[str, str]] = {}
    picked = (scene.lit, "[]", "cyan"), (scene.fresh, "()", "green"), (scene.wrong, "!!", "red")
    for cells, pair, colour in picked:
        left, right = (click.style(bracket, fg=colour, bold=True) for bracket in pair)
        brackets |= dict.fromkeys(cells, (left, right))
    width = max(map(len, symbols.values()), default=1)
    gap = " " if brackets or board.width <= 25 else ""  # A wide board must still fit a screen.
    margin = len(str(board.height))

    lines = [_dim(" " * (margin + 2) + _ruler(board.width, width, len(gap)))]
    for row, text in enumerate(board.rows):
        line = _dim(f"{row + 1:>{margin}}") + "  "
        for column, symbol in enumerate(text):
            symbol = symbols.get((row, column), symbol)
            left, right = brackets.get((row, column), (" ", gap))
            line += left + " " * (width - len(symbol)) + _LOOKS.get(symbol, symbol) + right
        lines.append(line.rstrip())
    drawn = "\n".join(lines)
    return drawn.replace(STAR, "★") if _can_show("★") else drawn


def wrapped(paragraphs: Iterable[str], lead: str = "") -> str:
    """Paragraphs that hang from `lead`. Only a terminal gets them folded to its width."""
    width = min(shutil.get_terminal_size().columns - 1, MAX_COLUMNS) - len(lead)
    lines = list(paragraphs)
    if sys.stdout.isatty():
        lines = [line for text in lines for line in textwrap.wrap(text, max(width, 30))]
    return lead + ("\n" + " " * len(lead)).join(lines)


def some_cells(cells: Iterable[Cell]) -> str:
    return first_few(map(cell_name, cells), MAX_CELLS_NAMED)


def painter(result: object) -> Callable[[Any], None]:
    """What paints a result on axes. Matplotlib is loaded only if that is called."""

    def paint(axes: Any) -> None:
        from backtrail.render.tentaizu import views

        views.paint(result, axes)

    return paint


def _ruler(columns: int, width: int, gap: int) -> str:
    """The column numbers, or every fifth where they would run together."""
    pitch = 1 + width + gap
    step = 1 if len(str(columns)) < pitch else 5
    ruler = ""
    for number in sorted({1, *range(step, columns + 1, step)}):
        ruler += str(number).rjust(number * pitch - gap - len(ruler))
    return ruler


def _dim(text: str) -> str:
    return click.style(text, dim=True)


def _can_show(symbol: str) -> bool:
    """Is the output a terminal that has this symbol? Files and pipes get plain ASCII."""
    return sys.stdout.isatty() and symbol.encode(sys.stdout.encoding, "ignore") != b""
