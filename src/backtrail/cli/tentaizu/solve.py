"""The commands that answer for each board of a file: solve, count, hint, check and explain."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import click

from backtrail import tentaizu
from backtrail.cli.options import output_option
from backtrail.cli.output import Status, complain, finish, note
from backtrail.cli.progress import working
from backtrail.cli.tentaizu._boards import (
    Answer,
    Batch,
    batch_options,
    scene_text,
    some_cells,
    wrapped,
)
from backtrail.core.budget import Budget
from backtrail.core.errors import InputError
from backtrail.core.words import decimal, plural
from backtrail.io.writing import STILL_FORMATS, output_format
from backtrail.tentaizu import Board, Scene, Verdict

NEXT_LEVEL = {
    1: "Add --level 2 to see why, or --level 3 for the answer.",
    2: "--level 3 gives the answer.",
}

TREE_FORMATS = ("svg", "png")
FORMATS = ("pdf", "gif", *TREE_FORMATS)
KEY = (
    "[ ] hints used   ( ) cells decided   ! ! what breaks\n"
    "~ shared by two hints   + supposed star   o supposed empty"
)


@click.command()
@batch_options
@click.option("--grade", "wants_grade", is_flag=True, help="Rate each board, easy to expert.")
@click.option("--clash", "minimal", is_flag=True, help="Make a clash minimal, however slowly.")
@output_option("a picture of every board", *STILL_FORMATS)
def solve(batch: Batch, wants_grade: bool, minimal: bool, output: Path | None) -> None:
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
        status = Status.LIMIT_REACHED if verdict.grade_was_cut_short else Status.ANSWERED
        text = "" if batch.as_json else verdict_text(verdict)
        return Answer(text, verdict.to_json(), verdict.analysis.status == "none", status, verdict)

    finish(batch.run(work, "Solving", output))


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


@click.command()
@batch_options
@output_option("a heat map of every board", *STILL_FORMATS)
def count(batch: Batch, output: Path | None) -> None:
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
        text, record = ("", odds.to_json()) if batch.as_json else (_odds_text(odds), {})
        return Answer(text, record, impossible=odds.solutions == 0, picture=odds)

    finish(batch.run(work, "Counting", output))


def _odds_text(odds: "tentaizu.Odds") -> str:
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


@click.command()
@batch_options
@click.option(
    "--level",
    type=click.IntRange(1, 3),
    default=1,
    show_default=True,
    help="1: where to look, 2: why, 3: the answer.",
)
def hint(batch: Batch, level: int) -> None:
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
            scene, words = advice.step.scene(board), advice.step.paragraphs()
        elif at_fault:
            scene, words = Scene(board, wrong=advice.look), [advice.text]
        else:
            scene, words = Scene(board, lit=advice.look), [advice.text]
            words += [NEXT_LEVEL[level]] if advice.status == "step" else []
        status = Status.ANSWERED_NO if at_fault else Status.ANSWERED
        text = f"\n{scene_text(scene)}\n\n{wrapped(words)}"
        return Answer(text, advice.to_json(), advice.status == "impossible", status)

    finish(batch.run(work, "Thinking", marks_given=False))


@click.command()
@batch_options
def check(batch: Batch) -> None:
    """Check your marks, without giving the rest away.

    Write * for a star and x for an empty cell. The answer is solved, right so far, or the marks
    and hints that are wrong, with exit status 1.

    \b
    Example:
      backtrail tentaizu check my-attempt.txt
    """

    def work(board: Board, budget: Budget) -> Answer:
        result = tentaizu.check(board, budget=budget)
        drawn = scene_text(Scene(board, wrong=result.wrong + result.hints))
        status = Status.ANSWERED_NO if result.status == "wrong" else Status.ANSWERED
        text = f"\n{drawn}\n\n{wrapped([result.text])}"
        return Answer(text, result.to_json(), result.status == "impossible", status)

    finish(batch.run(work, "Checking", marks_given=False))


@click.command()
@batch_options
@click.option("--search", is_flag=True, help="Show the recursive solver's guesses and backtracks.")
@click.option("--boards", is_flag=True, help="Draw the board after every step.")
@output_option("one picture a step, or with --search a tree (.svg, .png),", *FORMATS)
def explain(batch: Batch, search: bool, boards: bool, output: Path | None) -> None:
    """Solve each board as a person would, one deduction at a time.

    Each step is the easiest there is: one hint, two hints, the total, a short "suppose…" chain,
    or cases. An ambiguous board ends with two solutions, and an impossible one with the hints
    that clash. Marks (* and x) are taken as given. After a --timeout, the steps found so far are
    printed.

    \b
    Examples:
      backtrail tentaizu explain examples/classic.txt -o steps.pdf
      backtrail tentaizu explain examples/classic.txt --search -o tree.svg
    """
    wants_tree = output is not None and output_format(output, FORMATS) in TREE_FORMATS
    if wants_tree and not search:
        raise InputError(
            "One picture cannot hold every step. Write a .pdf or a .gif, or add --search for the "
            "tree of guesses."
        )
    stories: list[Iterable[Scene]] = []  # Each is drawn only for the `-o` file.
    replays: list[tentaizu.Replay] = []
    stops: list[str] = []

    def by_deduction(board: Board, budget: Budget) -> Answer:
        status, error = Status.ANSWERED, {}
        try:
            steps = tentaizu.explain(board, budget=budget)
        except tentaizu.CutShort as stop:
            if not (steps := stop.explanation):
                raise
            status, error = Status.LIMIT_REACHED, {"error": str(stop)}
            stops.append(str(stop))
        if output and not error:
            stories.append(chain(steps.scenes(), steps.closing_scenes()))
        if batch.as_json:
            return Answer("", steps.to_json() | error, steps.status == "none", status)
        lines = _explanation_lines(steps, boards and not error, budget)
        return Answer("\n".join(lines), {}, steps.status == "none", status)

    def by_search(board: Board, budget: Budget) -> Answer:
        replay = tentaizu.replay_search(board, budget)
        if output:
            stories.append(replay.scenes())
            replays.append(replay)
        lines = () if batch.as_json else _search_lines(replay, boards, budget)
        return Answer("\n".join(lines), replay.to_json(), impossible=replay.stars is None)

    status = batch.run(by_search if search else by_deduction, "Explaining")
    for stop in stops:
        complain(stop)
    if output and stories:
        from backtrail.render.tentaizu.views import save_scenes
        from backtrail.render.tree_figures import save_tree

        with working("Drawing", batch.limit) as budget:
            if wants_tree:
                save_tree(replays[0].tree(), output, budget)
            else:
                save_scenes(stories, output, budget)
    if wants_tree and len(replays) > 1:
        note(f"A picture holds one tree, so {output} shows the first board's search.")
    finish(status)


def _explanation_lines(
    explanation: "tentaizu.Explanation", boards: bool, budget: Budget
) -> Iterator[str]:
    if explanation:
        yield from ("", scene_text(Scene(explanation.board)), "", *[KEY, ""] * boards)
    digits = len(str(len(explanation)))
    scenes = explanation.scenes()
    for number, step in enumerate(explanation, 1):
        yield wrapped(step.paragraphs(), f"{number:>{digits}}. {step.rule.title + ':':<11}")
        if boards:
            budget.check()
            yield from ("", scene_text(next(scenes)), "")
    closing = explanation.closing_scenes()
    for scene in closing:
        yield from ["", f"{scene.title}:"] if len(closing) > 1 else [""]
        yield scene_text(scene)
    yield from ("", wrapped([explanation.ending]))


def _search_lines(replay: "tentaizu.Replay", boards: bool, budget: Budget) -> Iterator[str]:
    yield from ("", scene_text(Scene(replay.board)), "", *[KEY, ""] * boards)
    scenes = replay.scenes()
    for move in replay.moves:
        budget.check()
        yield wrapped([move.text], "  " * (move.depth - (move.kind == "guess")))
        if boards:
            yield from ("", scene_text(next(scenes)), "")
    if replay.stars is not None:
        yield from ("", scene_text(Scene(replay.board, stars=replay.stars)))
    yield from ("", replay.ending)
