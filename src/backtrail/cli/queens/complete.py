"""`backtrail queens complete`"""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from backtrail import queens
from backtrail.cli.options import json_option, timeout_option
from backtrail.cli.output import Status, complain, finish, note, say, say_json, with_flag
from backtrail.cli.progress import working
from backtrail.cli.queens._boards import (
    is_written_out,
    solution_option,
    solution_text,
    symbols_option,
    write_solution,
)
from backtrail.core.budget import Budget, wait_for
from backtrail.core.errors import InputError, LimitReached
from backtrail.core.words import plural
from backtrail.io.text import MAX_TEXT_BYTES, read_bytes, source_name
from backtrail.queens import (
    GivenPosition,
    Position,
    Square,
    format_state,
    parse_positions,
    parse_squares,
)

MIN_SECONDS_TO_READ = 0.5  # So that a short file's positions each get their own time-out.


def _squares(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> list[Square]:
    try:
        return [square for text in texts for square in parse_squares(text)]
    except InputError as error:
        raise click.BadParameter(str(error)) from None


@click.command("complete")
@click.argument("source", metavar="N|FILE")
@click.option(
    "--placed",
    multiple=True,
    metavar="SQUARES",
    callback=_squares,
    help="Put queens here, such as r4c2,r5c4 or b4,d5. Repeatable.",
)
@click.option(
    "--blocked",
    multiple=True,
    metavar="SQUARES",
    callback=_squares,
    help="Keep queens off these squares. Repeatable.",
)
@click.option(
    "--diagonals",
    type=click.IntRange(min=0),
    metavar="D",
    help="Exclude only the first D diagonals of a CSPLib file.",
)
@symbols_option
@click.option("--all", "every", is_flag=True, help="List every solution, one state a line.")
@timeout_option
@json_option
@solution_option
def command(
    source: str,
    placed: list[Square],
    blocked: list[Square],
    diagonals: int | None,
    symbols: str | None,
    every: bool,
    timeout: float | None,
    as_json: bool,
    output: Path | None,
) -> None:
    """Complete a position of up to 500 queens, or prove that it cannot be done.

    Start from an empty board of size N, or from a FILE (- for standard input): a drawn board with
    Q for a queen, x for a blocked square and a dot for a free one; a list of such rows; squares
    such as b4; FEN; a CSPLib parameter file; or JSON. Rows count from 1 at the bottom. --timeout is
    for reading the file, and then for each of its positions.

    \b
    Examples:
      backtrail queens complete 8 --placed r4c2,r5c4 --all
      backtrail queens complete examples/nauck.txt -o solution.svg
    """
    to_read = Budget(None if timeout is None else max(timeout, MIN_SECONDS_TO_READ))
    readings = wait_for(lambda: _read(source, diagonals, symbols), to_read)
    for remark in readings[0].notes:
        note(remark)
    if output and (every or len(readings) > 1):
        raise InputError(
            "-o writes one solution. To keep several, send the output to a file with >."
        )
    status = Status.ANSWERED
    for number, reading in enumerate(readings, start=1):
        title = reading.title or (f"Position {number}" if len(readings) > 1 else None)
        printer = _Printer(as_json, title, reading)
        if title and not as_json:
            say(("\n" if number > 1 else "") + click.style(title, bold=True))
        try:
            position = Position.checked(reading.n, reading.placed, reading.blocked)
            position = position.with_squares(placed, blocked) if placed or blocked else position
            answer = (
                _list_all(position, timeout, printer)
                if every
                else _find_one(position, timeout, printer, output)
            )
        except InputError as error:
            if len(readings) == 1:
                raise
            answer = printer.failure("error", error, Status.BAD_INPUT)
        except LimitReached as error:
            answer = printer.failure("timeout", error, Status.LIMIT_REACHED)
        status = max(status, answer)
    finish(status)


def _read(source: str, diagonals: int | None, symbols: str | None) -> list[GivenPosition]:
    if re.fullmatch(r"[0-9]{1,30}", source):
        if diagonals is not None:
            raise InputError("--diagonals needs a CSPLib file that lists some.")
        return [GivenPosition(int(source))]
    if is_written_out(source):
        return parse_positions(source, "the argument", diagonals, symbols)
    return parse_positions(
        read_bytes(source, MAX_TEXT_BYTES), source_name(source), diagonals, symbols
    )


@dataclass(frozen=True)
class _Printer:
    """Prints one position's results, as text or as JSON."""

    as_json: bool
    title: str | None
    reading: GivenPosition

    def result(self, text: str, status: str, rows: list[int] | None = None, **more: Any) -> None:
        if not self.as_json:
            say(text)
            return
        record = {"id": self.title} if self.title else {}
        state = format_state(rows) if rows else None
        say_json(
            record | {"n": self.reading.n, "status": status, "rows": rows, "state": state} | more
        )

    def failure(self, name: str, error: Exception, status: Status) -> Status:
        complain(f"{self.title}: {with_flag(error)}" if self.title else with_flag(error))
        if self.as_json:
            self.result("", name, error=str(error))
        return status


def _summary(position: Position) -> str:
    placed, blocked = plural(len(position.placed), "queen"), plural(len(position.blocked), "square")
    return f"N={position.n}, {placed} placed, {blocked} blocked"


def _find_one(
    position: Position, timeout: float | None, printer: _Printer, output: Path | None
) -> Status:
    with working("Completing", timeout) as budget:
        rows = queens.complete(position.n, position.placed, position.blocked, budget=budget)
    if rows is None:
        printer.result(f"{_summary(position)}: no solution.", "none")
        return Status.ANSWERED_NO
    board = solution_text(rows.tolist(), position.placed, position.blocked)
    printer.result(f"{_summary(position)}: solved.\n{board}", "solved", rows.tolist())
    if output:
        write_solution(
            rows, output, _summary(position), fixed=position.placed, blocked=position.blocked
        )
    return Status.ANSWERED


def _list_all(position: Position, timeout: float | None, printer: _Printer) -> Status:
    """Solutions are printed as they are found, so there is no progress bar to get in their way."""
    count = 0
    for rows in queens.completions(
        position.n, position.placed, position.blocked, budget=Budget(timeout)
    ):
        printer.result(format_state(rows.tolist()), "solved", rows.tolist())
        count += 1
    if count == 0:
        printer.result(f"{_summary(position)}: no solution.", "none")
        return Status.ANSWERED_NO
    note(f"{_summary(position)}: {plural(count, 'solution')}.")
    return Status.ANSWERED
