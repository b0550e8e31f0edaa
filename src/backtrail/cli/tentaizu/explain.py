"""`backtrail tentaizu explain`"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import click

from backtrail import tentaizu
from backtrail.cli.options import json_option, output_option, timeout_option
from backtrail.cli.output import Status, complain, finish, note
from backtrail.cli.progress import working
from backtrail.cli.tentaizu._input import Answer, Batch, Source, board_options
from backtrail.cli.tentaizu._text import scene_text, wrapped
from backtrail.core.budget import Budget
from backtrail.core.errors import InputError
from backtrail.io.writing import output_format
from backtrail.tentaizu import Board, Scene

if TYPE_CHECKING:
    from backtrail.tentaizu import Explanation, Replay

TREE_FORMATS = ("svg", "png")
FORMATS = ("pdf", "gif", *TREE_FORMATS)
KEY = (
    "[ ] hints used   ( ) cells decided   ! ! what breaks\n"
    "~ shared by two hints   + supposed star   o supposed empty"
)


@click.command()
@board_options
@click.option("--search", is_flag=True, help="Show the recursive solver's guesses and backtracks.")
@click.option("--boards", is_flag=True, help="Draw the board after every step.")
@json_option
@output_option("one picture a step, or with --search a tree (.svg, .png),", *FORMATS)
@timeout_option
def command(
    source: Source,
    search: bool,
    boards: bool,
    as_json: bool,
    output: Path | None,
    timeout: float | None,
) -> None:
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
    limit, explainer = Budget(timeout), Explainer(as_json, boards, keeps_stories=output is not None)
    batch = Batch(source, as_json, timeout)
    batch.run(explainer.search if search else explainer.deduce, "Explaining")
    for stop in explainer.stops:
        complain(stop)
    if output and explainer.stories:
        with working("Drawing", limit) as budget:
            if wants_tree:
                _save_tree(explainer.replays, output, budget)
            else:
                from backtrail.render.tentaizu.scenes import save_scenes

                save_scenes(explainer.stories, output, budget)
    finish(batch.status)


def _save_tree(replays: list["Replay"], output: Path, budget: Budget) -> None:
    from backtrail.render.tree_figures import save_tree

    save_tree(replays[0].tree(), output, budget)
    if len(replays) > 1:
        note(f"A picture holds one tree, so {output} shows the first board's search.")


@dataclass
class Explainer:
    """Answers for each board, and keeps its story, as yet undrawn, for the `-o` file."""

    as_json: bool
    boards: bool
    keeps_stories: bool
    stories: list[Iterable[Scene]] = field(default_factory=list)
    replays: list["Replay"] = field(default_factory=list)
    stops: list[str] = field(default_factory=list)  # Why explanations were cut short.

    def deduce(self, board: Board, budget: Budget) -> Answer:
        try:
            explanation = tentaizu.explain(board, budget=budget)
        except tentaizu.CutShort as stop:
            if not stop.explanation:
                raise
            self.stops.append(str(stop))
            # The time is up, so no boards are drawn between the steps.
            lines = () if self.as_json else self._explanation_lines(stop.explanation, False, budget)
            record = {**stop.explanation.to_json(), "error": str(stop)}
            return Answer("\n".join(lines), record, Status.LIMIT_REACHED)
        if self.keeps_stories:
            self.stories.append(
                chain(tentaizu.step_scenes(explanation), tentaizu.closing_scenes(explanation))
            )
        lines = () if self.as_json else self._explanation_lines(explanation, self.boards, budget)
        record = explanation.to_json() if self.as_json else {}
        return _answer("\n".join(lines), record, explanation.status == "none")

    def search(self, board: Board, budget: Budget) -> Answer:
        replay = tentaizu.replay_search(board, budget)
        if self.keeps_stories:
            self.stories.append(tentaizu.search_scenes(replay))
            self.replays.append(replay)
        text = "" if self.as_json else "\n".join(self._search_lines(replay, budget))
        return _answer(text, replay.to_json(), impossible=replay.stars is None)

    def _explanation_lines(
        self, explanation: "Explanation", boards: bool, budget: Budget
    ) -> Iterator[str]:
        if explanation:
            yield from self._opening(explanation.board)
        digits = len(str(len(explanation)))
        scenes = tentaizu.step_scenes(explanation)
        for number, step in enumerate(explanation, 1):
            yield wrapped(step.paragraphs(), f"{number:>{digits}}. {step.rule.title + ':':<11}")
            if boards:
                budget.check()
                yield from ("", scene_text(next(scenes)), "")
        closing = tentaizu.closing_scenes(explanation)
        for scene in closing:
            yield from ["", f"{scene.title}:"] if len(closing) > 1 else [""]
            yield scene_text(scene)
        yield from ("", wrapped([explanation.ending]))

    def _search_lines(self, replay: "Replay", budget: Budget) -> Iterator[str]:
        yield from self._opening(replay.board)
        scenes = tentaizu.search_scenes(replay)
        for move in replay.moves:
            budget.check()
            yield wrapped([move.text], "  " * (move.depth - (move.kind == "guess")))
            if self.boards:
                yield from ("", scene_text(next(scenes)), "")
        if replay.stars is not None:
            yield from ("", scene_text(Scene(replay.board, stars=replay.stars)))
        yield from ("", replay.ending)

    def _opening(self, board: Board) -> list[str]:
        return ["", scene_text(Scene(board)), "", *([KEY, ""] if self.boards else [])]


def _answer(text: str, record: dict[str, object], impossible: bool) -> Answer:
    return Answer(text, record, Status.ANSWERED_NO if impossible else Status.ANSWERED, impossible)
