"""The commands about one board: attacks, place and complete. What they print can be read back."""

import json
import os
import re
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any

import click

from backtrail import queens
from backtrail.cli.options import json_option, output_option, seed_option, timeout_option
from backtrail.cli.output import Status, complain, finish, note, say, say_json, with_flag
from backtrail.cli.progress import working
from backtrail.core.budget import Budget, wait_for
from backtrail.core.checks import seed_or_random
from backtrail.core.errors import InputError, LimitReached
from backtrail.core.words import cell_name, listed, plural
from backtrail.io.text import MAX_TEXT_BYTES, read_bytes, source_name
from backtrail.io.writing import STILL_FORMATS
from backtrail.queens import AttackReport, MoveTable, Square, format_state

MAX_LISTED = 50
FILE_NAME = re.compile(r"^-$|[/\\]|\.[^\W\d]")

MIN_SECONDS_TO_READ = 0.5  # So that a short file's positions each get their own time-out.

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


@click.command()
@click.argument("words", metavar="STATE|FILE", nargs=-1, required=True)
@click.option("--moves", is_flag=True, help="Show the attacking pairs after each single move.")
@symbols_option
@json_option
@output_option("the board", *STILL_FORMATS)
@timeout_option
def attacks(
    words: tuple[str, ...],
    moves: bool,
    symbols: str | None,
    as_json: bool,
    output: Path | None,
    timeout: float | None,
) -> None:
    """Count and name the pairs of queens that attack each other.

    A STATE gives the row of each column's queen, counted from 1 at the bottom. Squares such as
    a2 b4 c1 d3, FEN and a list of rows will do as well. A FILE (or - for standard input) holds any
    of these, a drawn board, or what `queens place` wrote.

    \b
    Examples:
      backtrail queens attacks 13432
      backtrail queens attacks 43254323 --moves
      backtrail queens place 1000000 | backtrail queens attacks -
    """
    budget = Budget(timeout)
    rows, notes = wait_for(
        lambda: _read_rows(" ".join(words), symbols), budget
    )  # A pipe may be slow.
    for remark in notes:
        note(remark)
    report = wait_for(lambda: queens.attack_report(rows, moves=moves), budget)
    if as_json:
        say_json(report.to_json())
    else:
        say(_attacks_text(report, rows))
    if output:
        queens.Diagram(rows, _attacks_summary(report), moves=moves).save(output)


def _read_rows(argument: str, symbols: str | None) -> tuple[Any, list[str]]:
    """The rows that the argument gives, or those of the file that it names, and any notes."""
    is_numbers = re.fullmatch(r"[0-9\s,;\[\]()]+", argument)
    is_text = is_numbers or is_written_out(argument)
    is_file = not is_text and (FILE_NAME.search(argument) or os.path.lexists(argument))
    if argument.isdigit() or not (is_text or is_file):
        return queens.parse_state(argument), []
    if is_file:
        return queens.read_rows(argument, symbols)
    return queens.parse_rows(argument, "the argument", symbols)


def _attacks_summary(report: AttackReport) -> str:
    return f"{plural(report.n, 'queen')}, {plural(report.pairs, 'attacking pair')}"


def _attacks_text(report: AttackReport, rows: Any) -> str:
    lines = [f"{_attacks_summary(report)}{'.' if report.pairs else ': a solution.'}"]
    if report.moves is not None:
        return "\n".join([*lines, "", move_table_text(rows, report.moves), *_advice(report)])
    lines += [f"  {queens.name_pair(*pair)}" for pair in report.attacks[:MAX_LISTED]]
    if report.pairs > MAX_LISTED:
        lines.append(f"  and {report.pairs - MAX_LISTED:,} more")
    if report.n <= MAX_PRINTED:
        lines += ["", board_text(rows)]
    return "\n".join(lines)


def _advice(report: AttackReport) -> list[str]:
    """What the table of moves comes to."""
    best, fewest = report.best_moves, report.best_pairs
    if fewest is None:
        return []
    squares = listed(map(cell_name, best), "or")
    lines = [
        "",
        "Each number is the attacking pairs after that column's queen moves to that square.",
        f"The best move gives {fewest:,}: to {squares}.",
    ]
    if 0 < report.pairs <= fewest:
        lines.append("No move does better than the board as it stands: this is a local optimum.")
    return lines


@click.command()
@click.argument("n", type=int)
@seed_option
@click.option("--closed-form", is_flag=True, help="Give the formula's solution, not a random one.")
@timeout_option
@json_option
@solution_option
def place(
    n: int,
    seed: int | None,
    closed_form: bool,
    timeout: float | None,
    as_json: bool,
    output: Path | None,
) -> None:
    """Place N queens, up to 100,000,000, so that none attacks another.

    Text gives the row of each column's queen, counted from 1. A .npy file and JSON count from 0.
    With -o, the rows go to the file alone.

    \b
    Examples:
      backtrail queens place 8 --seed 1
      backtrail queens place 10000000 -o queens.npy
    """
    if not closed_form:
        seed = seed_or_random(seed)  # Drawn here, so that JSON can report it.
    with working("Placing queens", timeout) as budget:
        rows = queens.place(n, seed, closed_form=closed_form, budget=budget)
    record = {"n": n, "status": "none" if rows is None else "solved", "seed": seed}
    if rows is None:
        if as_json:
            say_json(record | {"rows": None})
        else:
            say(f"There is no solution for N={n}.")
        finish(Status.ANSWERED_NO)
    elif output:
        write_solution(rows, output, plural(n, "queen"))
        if as_json:
            say_json(record | {"file": str(output)})
        else:
            say(f"Wrote {plural(n, 'queen')} to {output}.")
    elif as_json:
        _stream(rows, json.dumps(record)[:-1] + ', "rows": [', b",", "]}", first=0)
    elif n > MAX_PRINTED:
        _stream(rows, "", b" ", "", first=1)
    else:
        say(solution_text(rows.tolist()))


def _stream(
    rows: "queens.RowArray", opening: str, separator: bytes, ending: str, *, first: int
) -> None:
    """Print the rows on one line, without ever holding all its text."""
    say(opening, newline=False)
    for chunk in queens.number_chunks(rows, separator, first=first):
        say(chunk, newline=False)
    say(ending)


def _squares(ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]) -> list[Square]:
    try:
        return [square for text in texts for square in queens.parse_squares(text)]
    except InputError as error:
        raise click.BadParameter(str(error)) from None


@click.command()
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
def complete(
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
    readings = wait_for(lambda: _read_positions(source, diagonals, symbols), to_read)
    for remark in readings[0].notes:
        note(remark)
    if output and (every or len(readings) > 1):
        raise InputError(
            "-o writes one solution. To keep several, send the output to a file with >."
        )

    def tell(status: str, text: str = "", rows: list[int] | None = None, **more: str) -> None:
        if as_json:
            state = format_state(rows) if rows else None
            record = {"n": given.n, "status": status, "rows": rows, "state": state}
            say_json(({"id": title} if title else {}) | record | more)
        elif text:
            say(text)

    def answer(position: "queens.Position") -> Status:
        n, fixed, barred = position.n, position.placed, position.blocked
        summary = f"N={n}, {plural(len(fixed), 'queen')} placed, "
        summary += f"{plural(len(barred), 'square')} blocked"
        if every:  # Solutions are printed as they are found, so there is no progress bar.
            count = 0
            for each in queens.completions(n, fixed, barred, budget=Budget(timeout)):
                tell("solved", format_state(each.tolist()), each.tolist())
                count += 1
            if count:
                note(f"{summary}: {plural(count, 'solution')}.")
                return Status.ANSWERED
        else:
            with working("Completing", timeout) as budget:
                rows = queens.complete(n, fixed, barred, budget=budget)
            if rows is not None:
                board = solution_text(rows.tolist(), fixed, barred)
                tell("solved", f"{summary}: solved.\n{board}", rows.tolist())
                if output:
                    write_solution(rows, output, summary, fixed=fixed, blocked=barred)
                return Status.ANSWERED
        tell("none", f"{summary}: no solution.")
        return Status.ANSWERED_NO

    statuses = []
    for number, given in enumerate(readings, start=1):
        title = given.title or (f"Position {number}" if len(readings) > 1 else None)
        if title and not as_json:
            say(("\n" if number > 1 else "") + click.style(title, bold=True))
        try:
            position = queens.Position.checked(given.n, given.placed, given.blocked)
            statuses.append(answer(position.with_squares(placed, blocked)))
        except (InputError, LimitReached) as error:
            is_bad = isinstance(error, InputError)
            if is_bad and len(readings) == 1:
                raise
            complain(f"{title}: {with_flag(error)}" if title else with_flag(error))
            tell("error" if is_bad else "timeout", error=str(error))
            statuses.append(Status.BAD_INPUT if is_bad else Status.LIMIT_REACHED)
    finish(max(statuses))


def _read_positions(
    source: str, diagonals: int | None, symbols: str | None
) -> list["queens.GivenPosition"]:
    if re.fullmatch(r"[0-9]{1,30}", source):
        if diagonals is not None:
            raise InputError("--diagonals needs a CSPLib file that lists some.")
        return [queens.GivenPosition(int(source))]
    if is_written_out(source):
        return queens.parse_positions(source, "the argument", diagonals, symbols)
    return queens.parse_positions(
        read_bytes(source, MAX_TEXT_BYTES), source_name(source), diagonals, symbols
    )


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
    best = set(queens.best_moves(table))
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
    attacked = {queen for link in queens.attack_links(pieces) for queen in link}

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
