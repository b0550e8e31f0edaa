"""`backtrail tentaizu solve`."""

from dataclasses import replace
from pathlib import Path

import click

from backtrail import tentaizu
from backtrail.cli.options import json_option, output_option, timeout_option
from backtrail.cli.output import Status
from backtrail.cli.tentaizu._input import Answer, Source, answer_each, board_options
from backtrail.cli.tentaizu._text import painter, scene_text, some_cells, wrapped
from backtrail.core.budget import Budget
from backtrail.core.words import plural
from backtrail.io.writing import STILL_FORMATS
from backtrail.tentaizu import Board, Verdict


@click.command("solve")
@board_options
@click.option("--grade", "wants_grade", is_flag=True, help="Rate each board, easy to expert.")
@click.option("--clash", "minimal", is_flag=True, help="Make a clash minimal, however slowly.")
@json_option
@output_option("a picture of every board", *STILL_FORMATS)
@timeout_option
def command(
    source: Source,
    wants_grade: bool,
    minimal: bool,
    as_json: bool,
    output: Path | None,
    timeout: float | None,
) -> None:
    """Solve each board, and say whether its solution is unique.

    FILE is a file of boards, a puzz.link address, or - for standard input. A board is one row a
    line, with . for a blank and 0 to 8 for a hint, under an optional line `stars: N`. CSV, Python,
    JSON, janko, hakank, .mine and Minesweeper positions are recognised too.

    An ambiguous board comes with a second solution, and an impossible one with hints that clash.

    \b
    Examples:
      backtrail tentaizu solve examples/classic.txt
      backtrail tentaizu solve boards.txt --stars any --grade -o answers.pdf
    """

    def work(board: Board, budget: Budget) -> Answer:
        verdict = tentaizu.reach_verdict(board, budget, wants_grade=wants_grade, minimal=minimal)
        impossible = verdict.analysis.status == "none"
        status = Status.ANSWERED_NO if impossible else Status.ANSWERED
        if verdict.grade_was_cut_short:
            status = Status.LIMIT_REACHED
        text = "" if as_json else verdict_text(verdict)
        return Answer(text, verdict.to_json(), status, impossible, painter(verdict))

    answer_each(source, work, stage="Solving", as_json=as_json, timeout=timeout, output=output)


def verdict_text(verdict: Verdict) -> str:
    analysis = verdict.analysis
    lines = [scene_text(verdict.scene())]
    if analysis.status == "unique":
        stars = plural(len(analysis.stars), "star")
        lines.append(_status("unique", "green", f"one solution, with {stars}"))
    elif analysis.other is None:
        lines.append(_status("none", "red", "the board has no solution"))
    else:
        where = some_cells(analysis.differences)
        lines.append(_status("multiple", "yellow", f"a second solution differs at {where}"))
        lines.append(scene_text(replace(verdict.scene(), stars=analysis.other)))
    remarks = [verdict.clash_text, verdict.grade_text]
    if verdict.clash and not verdict.clash.minimal:
        remarks.insert(1, "With --clash, that search goes on for as long as it takes.")
    return "\n".join([*lines, *(wrapped([remark]) for remark in remarks if remark)])


def _status(name: str, colour: str, meaning: str) -> str:
    return f"Status: {click.style(name, fg=colour, bold=True)} ({meaning})."
