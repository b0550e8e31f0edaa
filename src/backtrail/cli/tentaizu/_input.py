"""What every command that reads boards shares: its options, and the loop over a file's boards."""

import functools
import os
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from backtrail.cli.options import Size
from backtrail.cli.output import Status, complain, finish, say, say_json, with_flag
from backtrail.cli.progress import working
from backtrail.core.budget import Budget
from backtrail.core.errors import InputError, LimitReached
from backtrail.core.words import listed, plural, quoted
from backtrail.io.text import MAX_TEXT_BYTES, read_bytes, source_name
from backtrail.tentaizu import (
    EMPTY,
    FORMATS,
    MAX_TOTAL,
    STAR,
    Board,
    Reading,
    Total,
    has_address,
    has_assumed_total,
    read_boards,
)

if TYPE_CHECKING:
    from backtrail.render.tentaizu.boards import Painter

MAX_ON_A_SHEET = 100
MAX_SKIPPED_SHOWN = 3
SECONDS_TO_LIST_THE_REST = 1.0


class Stars(click.ParamType):  # type: ignore[type-arg]  # Generic only in the newest Click.
    """A total: a whole number, or `any`. Click keeps None for an option that is left out."""

    name = "N|any"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> int | str:
        text = str(value).strip().lower()
        if text == "any":
            return text
        if not re.fullmatch("[0-9]{1,10}", text) or int(text) > MAX_TOTAL:
            self.fail(f"{quoted(text)} is no total. Give a number of stars, or any.", param, ctx)
        return int(text)


def total_from(stars: int | str | None) -> Total:
    """The value of a `Stars` option as the library's `total`."""
    return ... if stars is None else stars if isinstance(stars, int) else None


stars_option = click.option(
    "--stars",
    type=Stars(),
    metavar="N|any",
    help="The number of stars. Without it: the file's, else 10 on a 7×7 grid and any on others.",
)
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
size_option = click.option(
    "--size", type=Size(), help="The rows and columns of FILE's boards, where that is in doubt."
)


@dataclass(frozen=True)
class Source:
    """Where the boards come from: a file, `-` or an address, and how to read it."""

    file: str
    total: Total = ...
    format: str | None = None
    symbols: str | None = None
    size: tuple[int, int] | None = None

    @property
    def is_address(self) -> bool:
        looks_like_one = has_address(self.file) or re.match("https?://", self.file)
        return bool(looks_like_one) and not os.path.exists(self.file)  # noqa: PTH110 (may be long)

    @property
    def name(self) -> str:
        return "the address" if self.is_address else source_name(self.file)

    def readings(self) -> Iterator[Reading]:
        if self.is_address and not has_address(self.file):
            raise InputError(
                f"{quoted(self.file, 60)} is no puzzle address such as "
                "https://puzz.link/p?mines/5/5/…. Nothing is downloaded: save the board as a file."
            )
        text = self.file if self.is_address else read_bytes(self.file, MAX_TEXT_BYTES)
        for reading in read_boards(
            text,
            format=self.format,
            symbols=self.symbols,
            size=self.size,
            total=self.total,
            name=self.name,
        ):
            if reading.option:
                error = InputError(reading.error, option=reading.option)
                reading = replace(reading, error=with_flag(error))
            yield reading


def board_options(function: Callable[..., None]) -> Callable[..., None]:
    """Give a command FILE and the options for reading it, which reach it together as `source`."""

    @click.argument("file")
    @stars_option
    @format_option
    @symbols_option
    @size_option
    @functools.wraps(function)
    def command(file: str, stars: int | str | None, **others: Any) -> None:
        settings = {name: others.pop(name) for name in ("format", "symbols", "size")}
        function(source=Source(file, total_from(stars), **settings), **others)

    return command


@dataclass(frozen=True)
class Answer:
    """What a command has to say about one board.

    text, record   for people, and for `--json`; the one that is not wanted may be left empty
    impossible     whether the board has no solution, for which an assumed total may be to blame
    picture        paints the board's panel of the `-o` file on the axes that it is given
    """

    text: str
    record: Mapping[str, object]
    status: Status = Status.ANSWERED
    impossible: bool = False
    picture: "Painter | None" = None


Work = Callable[[Board, Budget], Answer]


def answer_each(
    source: Source,
    work: Work,
    *,
    stage: str,
    as_json: bool,
    timeout: float | None = None,
    output: Path | None = None,
    marks_given: bool = True,
) -> None:
    """Print `work`'s answer for each board, write their pictures, and exit."""
    batch = Batch(source, as_json, timeout, marks_given)
    batch.run(work, stage, output)
    finish(batch.status)


@dataclass
class Batch:
    """A run over a file's boards, in which a bad or slow board costs only its own answer.

    `timeout` is for the whole run. `marks_given` is whether the command trusts a player's marks.
    """

    source: Source
    as_json: bool
    timeout: float | None = None
    marks_given: bool = True
    status: Status = Status.ANSWERED

    def run(self, work: Work, stage: str, output: Path | None = None) -> None:
        limit = Budget(self.timeout)
        grace = Budget(limit.seconds_left() + SECONDS_TO_LIST_THE_REST)
        readings = self.source.readings()
        first = list(islice(readings, MAX_ON_A_SHEET + 1 if output else 2))
        if output and len(first) > MAX_ON_A_SHEET and output.suffix.lower() != ".pdf":
            raise InputError(
                f"One picture holds at most {MAX_ON_A_SHEET} boards, and {self.source.name} has "
                "more. Write a .pdf, which has a page for each."
            )
        panels = []
        for number, reading in enumerate(chain(first, readings), 1):
            if not grace.seconds_left() and self.status == Status.LIMIT_REACHED:
                complain(f"Time is up, so the boards from number {number:,} on were not tried.")
                break
            label = f"Board {number}" if len(first) > 1 else ""
            answer = self._answer(work, stage, reading, number, label, limit)
            if output and answer and answer.picture and reading.board:
                panels.append((reading.board, _labelled(answer.picture, label)))
        if output and panels:
            from backtrail.render.tentaizu.boards import save_sheet

            with working("Drawing") as budget:
                save_sheet(panels, output, budget)

    def _answer(
        self, work: Work, stage: str, reading: Reading, number: int, label: str, limit: Budget
    ) -> Answer | None:
        """Work on one board, and print its answer or its error."""
        facts: dict[str, object] = {"board": number, "line": reading.line}
        if (board := reading.board) is None:
            self._fail(Status.BAD_INPUT, "error", f"{self.source.name}, {reading.error}", facts)
            return None
        facts |= {"size": [board.height, board.width], "format": reading.format}
        facts |= {"total": board.total, "skipped": [line.number for line in reading.skipped]}
        notes = reading_notes(reading) + (_marks_notes(board) if self.marks_given else [])
        where = f"{label}: " if label else ""
        try:
            with working(f"{where}{stage}", limit) as budget:
                budget.check()
                answer = work(board, budget)
        except InputError as error:
            self._fail(Status.BAD_INPUT, "error", f"{where}{with_flag(error)}", facts)
            return None
        except LimitReached as error:
            name = "limit" if limit.seconds_left() else "timeout"
            self._fail(Status.LIMIT_REACHED, name, f"{where}{with_flag(error)}", facts)
            return None

        self.status = max(self.status, answer.status)
        advice = []
        if answer.impossible and has_assumed_total(board):
            advice.append(f"The total of {board.total} was assumed. Try --stars any.")
        if self.as_json:
            extra = {key: value for key, value in facts.items() if key not in answer.record}
            say_json({**answer.record, **extra, "notes": notes + advice})
        else:
            heading = click.style(where + _heading(reading, board), bold=True)
            say("\n".join([*[""] * (number > 1), heading, *notes, answer.text, *advice]))
        return answer

    def _fail(self, status: Status, name: str, message: str, facts: dict[str, object]) -> None:
        self.status = max(self.status, status)
        complain(message)
        if self.as_json:
            say_json({"status": name, "error": message, **facts})


def reading_notes(reading: Reading) -> list[str]:
    """The lines that were skipped, and the reader's remarks."""
    shown, rest = reading.skipped[:MAX_SKIPPED_SHOWN], reading.skipped[MAX_SKIPPED_SHOWN:]
    notes = [f"Skipped line {number}: {quoted(text.strip(), 60)}" for number, text in shown]
    if rest:
        numbers = listed(str(line.number) for line in rest)
        notes.append(f"Skipped {plural(len(rest), 'more line')}: {numbers}.")
    return [*notes, *reading.remarks]


def _heading(reading: Reading, board: Board) -> str:
    details = ["assumed"] if has_assumed_total(board) else []
    details += [f"read as {reading.format}"] if reading.format != "grid" else []
    return f"{board.summary} ({', '.join(details)})" if details else board.summary


def _marks_notes(board: Board) -> list[str]:
    cells = "".join(board.rows)
    counts = {"star": cells.count(STAR), "empty cell": cells.count(EMPTY)}
    marks = listed(plural(count, noun) for noun, count in counts.items() if count)
    return [f"Marks taken as given: {marks}."] if marks else []


def _labelled(paint: "Painter", label: str) -> "Painter":
    """The painter, with the board's number put before its title."""
    from backtrail.render.tentaizu.boards import set_title

    def paint_with_label(axes: Any) -> None:
        paint(axes)
        set_title(axes, f"{label}: {axes.get_title()}".removesuffix(": "))

    return paint_with_label if label else paint
