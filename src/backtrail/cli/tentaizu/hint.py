"""`backtrail tentaizu hint`"""

import click

from backtrail import tentaizu
from backtrail.cli.options import json_option, timeout_option
from backtrail.cli.output import Status
from backtrail.cli.tentaizu._input import Answer, Source, answer_each, board_options
from backtrail.cli.tentaizu._text import scene_text, wrapped
from backtrail.core.budget import Budget
from backtrail.tentaizu import Board, Scene

MORE = {
    1: "Add --level 2 to see why, or --level 3 for the answer.",
    2: "--level 3 gives the answer.",
}


@click.command()
@board_options
@click.option(
    "--level",
    type=click.IntRange(1, 3),
    default=1,
    show_default=True,
    help="1: where to look, 2: why, 3: the answer.",
)
@json_option
@timeout_option
def command(source: Source, level: int, as_json: bool, timeout: float | None) -> None:
    """Get one next step on a board that you have begun to mark.

    Write * for a star and x for an empty cell. A wrong mark is pointed out first, with exit
    status 1.

    \b
    Example:
      backtrail tentaizu hint examples/classic.txt --level 2
    """

    def work(board: Board, budget: Budget) -> Answer:
        advice = tentaizu.hint(board, level, budget=budget)
        at_fault = advice.status in ("wrong", "impossible")
        if advice.step:
            scene, words = tentaizu.step_scene(board, advice.step, ""), advice.step.paragraphs()
        elif at_fault:
            scene, words = Scene(board, wrong=advice.look), [advice.text]
        else:
            scene, words = Scene(board, lit=advice.look), [advice.text]
            words += [MORE[level]] if advice.status == "step" else []
        status = Status.ANSWERED_NO if at_fault else Status.ANSWERED
        text = f"\n{scene_text(scene)}\n\n{wrapped(words)}"
        return Answer(text, advice.to_json(), status, advice.status == "impossible")

    answer_each(source, work, stage="Thinking", as_json=as_json, timeout=timeout, marks_given=False)
