"""`backtrail tentaizu count`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from backtrail import tentaizu
from backtrail.cli.options import json_option, output_option, timeout_option
from backtrail.cli.output import Status
from backtrail.cli.tentaizu._input import Answer, Source, answer_each, board_options
from backtrail.cli.tentaizu._text import painter, scene_text, some_cells
from backtrail.core.budget import Budget
from backtrail.core.words import decimal
from backtrail.io.writing import STILL_FORMATS
from backtrail.tentaizu import Board

if TYPE_CHECKING:
    from backtrail.tentaizu import Odds


@click.command("count")
@board_options
@json_option
@output_option("a heat map of every board", *STILL_FORMATS)
@timeout_option
def command(source: Source, as_json: bool, output: Path | None, timeout: float | None) -> None:
    """Count the solutions, and give each cell's odds of a star.

    Both are exact, and allow for the total and for cells that no hint touches. For a Minesweeper
    position, this says which cell is safest. FILE is read as by `solve`. A board too entangled to
    count within 1,000 MB of memory stops with exit status 3.

    \b
    Examples:
      backtrail tentaizu count examples/classic.txt --stars any
      backtrail tentaizu count game.mine -o odds.png
    """

    def work(board: Board, budget: Budget) -> Answer:
        odds = tentaizu.count_with_odds(board, budget=budget)
        text, record = ("", odds.to_json()) if as_json else (_text(odds), {})
        status = Status.ANSWERED if odds.solutions else Status.ANSWERED_NO
        return Answer(text, record, status, impossible=odds.solutions == 0, picture=painter(odds))

    answer_each(source, work, stage="Counting", as_json=as_json, timeout=timeout, output=output)


def _text(odds: "Odds") -> str:
    if odds.solutions == 0:
        return f"{scene_text(odds.scene())}\nNo solutions. `solve` names the hints that clash."
    lines = [scene_text(odds.scene()), click.style(f"{odds.summary.capitalize()}.", bold=True)]
    if odds.is_summary_rounded:
        lines.append(f"Exactly {decimal(odds.solutions)}.")
    if odds.sure_stars:
        lines.append(f"Sure to be a star: {some_cells(odds.sure_stars)}.")
    if odds.sure_empty:
        lines.append(f"Safest, and sure to be empty (x): {some_cells(odds.sure_empty)}.")
    elif safest := odds.safest:
        chance = f"{100 * odds.blanks[safest[0]]:.3g}%"
        lines.append(f"Safest, with a {chance} chance of a star: {some_cells(safest)}.")
    return "\n".join(lines)
