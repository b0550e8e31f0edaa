"""`backtrail tentaizu check`"""

import click

from backtrail import tentaizu
from backtrail.cli.options import json_option, timeout_option
from backtrail.cli.output import Status
from backtrail.cli.tentaizu._input import Answer, Source, answer_each, board_options
from backtrail.cli.tentaizu._text import scene_text, wrapped
from backtrail.core.budget import Budget
from backtrail.tentaizu import Board, Scene


@click.command()
@board_options
@json_option
@timeout_option
def command(source: Source, as_json: bool, timeout: float | None) -> None:
    """Check your marks, without giving the rest away.

    Write * for a star and x for an empty cell. The answer is solved, right so far, or the marks
    and hints that are wrong, with exit status 1.

    \b
    Example:
      backtrail tentaizu check my-attempt.txt
    """
    answer_each(
        source, _check, stage="Checking", as_json=as_json, timeout=timeout, marks_given=False
    )


def _check(board: Board, budget: Budget) -> Answer:
    result = tentaizu.check(board, budget=budget)
    drawn = scene_text(Scene(board, wrong=result.wrong + result.hints))
    status = Status.ANSWERED if result.status in ("solved", "right") else Status.ANSWERED_NO
    text = f"\n{drawn}\n\n{wrapped([result.text])}"
    return Answer(text, result.to_json(), status, result.status == "impossible")
