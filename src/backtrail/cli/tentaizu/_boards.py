"""What the commands share: the loop over a file's boards, and a board set out in the terminal."""

import functools
import os
import re
import shutil
import sys
import textwrap
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import Any, NamedTuple

import click

from backtrail import tentaizu
from backtrail.cli.options import F, Size, json_option, timeout_option
from backtrail.cli.output import Status, complain, say, say_json, with_flag
from backtrail.cli.progress import working
from backtrail.core.budget import Budget
from backtrail.core.errors import InputError, LimitReached
from backtrail.core.words import cell_name, first_few, listed, plural, quoted
from backtrail.io.text import MAX_TEXT_BYTES, read_bytes, source_name
from backtrail.tentaizu import (
    BLANK,
    EMPTY,
    FORMATS,
    HOLE,
    STAR,
    Board,
    Cell,
    Reading,
    Scene,
    Total,
    has_address,
)

MAX_ON_A_SHEET = 100
MAX_SKIPPED_SHOWN = 3
SECONDS_TO_LIST_THE_REST = 1.0

Work = Callable[[Board, Budget], "Answer"]

MAX_COLUMNS = 100
MAX_CELLS_NAMED = 24

_LOOKS = {
    BLANK: click.style(BLANK, dim=True),
    HOLE: click.style(HOLE, dim=True),
    EMPTY: click.style(EMPTY, dim=True),
    STAR: click.style(STAR, fg="yellow", bold=True),
}


def stars_option(help: str) -> Callable[[F], F]:
    """`--stars N|any`, which reaches a command as the library's `total`."""

    def as_total(ctx: click.Context, param: click.Parameter, text: str | None) -> Total:
        if text is None:
            return ...
        if (text := text.strip().lower()) == "any":
            return None
        if not re.fullmatch("[0-9]{1,10}", text) or int(text) > tentaizu.MAX_TOTAL:
            raise click.BadParameter(f"{quoted(text)} is no total. Give a number of stars, or any.")
        return int(text)

    return click.option("--stars", "total", metavar="N|any", callback=as_total, help=help)


format_option = click.option(
    "--format",
    type=click.Choice(FORMATS, case_sensitive=False),
    metavar="FORMAT",
    help=f"Read FILE as {listed(FORMATS, 'or')}, whatever it looks like.",
)
symbols_option = click.option(
    "--symbols",
    metavar="NAME=CELL,…",
    help="How FILE writes its cells, such as hidden=X,zero=.,flag=F. Also: empty, hole.",
)


def read_boards(file: str, **settings: Any) -> tuple[str, Iterator[Reading]]:
    """What to call a file, `-` or an address, and its boards."""
    is_address = has_address(file) or re.match("https?://", file)
    text: str | bytes
    if not is_address or os.path.exists(file):  # noqa: PTH110 (it may be too long for a path)
        name, text = source_name(file), read_bytes(file, MAX_TEXT_BYTES)
    elif has_address(file):
        name, text = "the address", file
    else:
        raise InputError(
            f"{quoted(file, 60)} is no puzzle address such as "
            "https://puzz.link/p?mines/5/5/…. Nothing is downloaded: save the board as a file."
        )
    return name, tentaizu.read_boards(text, name=name, **settings)


def reading_error(name: str, reading: Reading) -> str:
    return with_flag(InputError(f"{name}, {reading.error}", option=reading.option))


def batch_options(function: Callable[..., None]) -> Callable[..., None]:
    """Give a command FILE and the options that go with it, which reach it as one `batch`."""

    @click.argument("file")
    @stars_option(
        "The number of stars. Without it: the file's, else 10 on a 7×7 grid and any on others."
    )
    @format_option
    @symbols_option
    @click.option(
        "--size", type=Size(), help="The rows and columns of FILE's boards, where that is in doubt."
    )
    @json_option
    @timeout_option
    @functools.wraps(function)
    def command(file: str, as_json: bool, timeout: float | None, **others: Any) -> None:
        settings = {name: others.pop(name) for name in ("total", "format", "symbols", "size")}
        function(Batch(file, settings, as_json, Budget(timeout)), **others)

    return command


class Answer(NamedTuple):
    """What a command has to say about one board. It may leave out the form that is not wanted.

    `impossible` is whether the board has no solution, for which an assumed total may be to blame.
    `picture` is the result to draw in the `-o` file.
    """

    text: str
    record: Mapping[str, object]
    impossible: bool = False
    status: Status = Status.ANSWERED
    picture: Any = None


@dataclass
class Batch:
    """A run over a file's boards, in which a bad or slow board costs only its own answer."""

    file: str
    settings: Mapping[str, Any]
    as_json: bool
    limit: Budget
    status: Status = Status.ANSWERED

    def run(
        self, work: Work, stage: str, output: Path | None = None, *, marks_given: bool = True
    ) -> Status:
        """Print each board's answer or error. `marks_given` is whether `work` trusts the marks."""
        grace = Budget(self.limit.seconds_left() + SECONDS_TO_LIST_THE_REST)
        name, readings = read_boards(self.file, **self.settings)
        first = list(islice(readings, MAX_ON_A_SHEET + 1 if output else 2))
        check_sheet(output, len(first))
        panels = []
        for number, reading in enumerate(chain(first, readings), 1):
            if not grace.seconds_left() and self.status == Status.LIMIT_REACHED:
                complain(f"Time is up, so the boards from number {number:,} on were not tried.")
                break
            facts: dict[str, object] = {"board": number, "line": reading.line}
            if (board := reading.board) is None:
                self._fail(Status.BAD_INPUT, "error", reading_error(name, reading), facts)
                continue
            facts |= {"size": [board.height, board.width], "format": reading.format}
            facts |= {"total": board.total, "skipped": [line.number for line in reading.skipped]}
            label = f"Board {number}: " if len(first) > 1 else ""
            try:
                with working(label + stage, self.limit) as budget:
                    budget.check()
                    answer = work(board, budget)
            except InputError as error:
                self._fail(Status.BAD_INPUT, "error", label + with_flag(error), facts)
                continue
            except LimitReached as error:
                cause = "limit" if self.limit.seconds_left() else "timeout"
                self._fail(Status.LIMIT_REACHED, cause, f"{label}{error}", facts)
                continue

            status = Status.ANSWERED_NO if answer.impossible else answer.status
            self.status = max(self.status, status)
            notes, advice = reading_notes(reading) + _marks_notes(board) * marks_given, []
            if answer.impossible and tentaizu.has_assumed_total(board):
                advice.append(f"The total of {board.total} was assumed. Try --stars any.")
            if self.as_json:
                say_json({**answer.record, **facts, "notes": notes + advice})
            else:
                heading = click.style(label + _heading(reading, board), bold=True)
                say("\n".join([*[""] * (number > 1), heading, *notes, answer.text, *advice]))
            panels += [(label, answer.picture)] if output else []
        if output and panels:
            save_sheet(panels, output)
        return self.status

    def _fail(self, status: Status, cause: str, message: str, facts: dict[str, object]) -> None:
        self.status = max(self.status, status)
        complain(message)
        if self.as_json:
            say_json({"status": cause, "error": message, **facts})


def check_sheet(output: Path | None, boards: int) -> None:
    if output and boards > MAX_ON_A_SHEET and output.suffix.lower() in (".svg", ".png"):
        raise InputError(
            f"One picture holds at most {MAX_ON_A_SHEET} boards. "
            "Write a .pdf, which has a page for each."
        )


def save_sheet(panels: list[tuple[str, Any]], output: Path, coordinates: bool = True) -> None:
    from backtrail.render.tentaizu import views

    with working("Drawing") as budget:
        views.save_sheet(panels, output, budget, coordinates)


def reading_notes(reading: Reading) -> list[str]:
    """The lines that were skipped, and the reader's remarks."""
    shown, rest = reading.skipped[:MAX_SKIPPED_SHOWN], reading.skipped[MAX_SKIPPED_SHOWN:]
    notes = [f"Skipped line {number}: {quoted(text.strip(), 60)}" for number, text in shown]
    if rest:
        numbers = listed(str(line.number) for line in rest)
        notes.append(f"Skipped {plural(len(rest), 'more line')}: {numbers}.")
    return [*notes, *reading.remarks]


def _heading(reading: Reading, board: Board) -> str:
    details = ["assumed"] if tentaizu.has_assumed_total(board) else []
    details += [f"read as {reading.format}"] if reading.format != "grid" else []
    return f"{board.summary} ({', '.join(details)})" if details else board.summary


def _marks_notes(board: Board) -> list[str]:
    cells = "".join(board.rows)
    counts = {"star": cells.count(STAR), "empty cell": cells.count(EMPTY)}
    marks = listed(plural(count, noun) for noun, count in counts.items() if count)
    return [f"Marks taken as given: {marks}."] if marks else []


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
