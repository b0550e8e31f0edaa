"""`backtrail queens attacks`"""

import os
import re
from pathlib import Path
from typing import Any

import click

from backtrail import queens
from backtrail.cli.options import json_option, output_option, timeout_option
from backtrail.cli.output import note, say, say_json
from backtrail.cli.queens._boards import (
    MAX_PRINTED,
    board_text,
    is_written_out,
    move_table_text,
    symbols_option,
)
from backtrail.core.budget import Budget, wait_for
from backtrail.core.words import cell_name, listed, plural
from backtrail.io.writing import STILL_FORMATS
from backtrail.queens import AttackReport, attack_report, name_pair, parse_state

MAX_LISTED = 50
FILE_NAME = re.compile(r"^-$|[/\\]|\.[^\W\d]")


@click.command("attacks")
@click.argument("words", metavar="STATE|FILE", nargs=-1, required=True)
@click.option("--moves", is_flag=True, help="Show the attacking pairs after each single move.")
@symbols_option
@json_option
@output_option("the board", *STILL_FORMATS)
@timeout_option
def command(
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
    rows, notes = wait_for(lambda: _read(" ".join(words), symbols), budget)  # A pipe may be slow.
    for remark in notes:
        note(remark)
    report = wait_for(lambda: attack_report(rows, moves=moves), budget)
    if as_json:
        say_json(report.to_json())
    else:
        say(_text(report, rows))
    if output:
        queens.Diagram(rows, _summary(report), moves=moves).save(output)


def _read(argument: str, symbols: str | None) -> tuple[Any, list[str]]:
    """The rows that the argument gives, or those of the file that it names, and any notes."""
    is_numbers = re.fullmatch(r"[0-9\s,;\[\]()]+", argument)
    is_text = is_numbers or is_written_out(argument)
    is_file = not is_text and (FILE_NAME.search(argument) or os.path.lexists(argument))
    if argument.isdigit() or not (is_text or is_file):
        return parse_state(argument), []
    if is_file:
        return queens.read_rows(argument, symbols)
    return queens.parse_rows(argument, "the argument", symbols)


def _summary(report: AttackReport) -> str:
    return f"{plural(report.n, 'queen')}, {plural(report.pairs, 'attacking pair')}"


def _text(report: AttackReport, rows: Any) -> str:
    lines = [f"{_summary(report)}{'.' if report.pairs else ': a solution.'}"]
    if report.moves is not None:
        return "\n".join([*lines, "", move_table_text(rows, report.moves), *_advice(report)])
    lines += [f"  {name_pair(*pair)}" for pair in report.attacks[:MAX_LISTED]]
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
