"""What to show for each step of an explanation or a search, in a terminal or in a picture."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from backtrail.tentaizu.board import Board, Cell, Scene
from backtrail.tentaizu.deduction.explanation import Explanation
from backtrail.tentaizu.deduction.replay import Replay
from backtrail.tentaizu.deduction.steps import Step

Cells = Sequence[Cell]


def step_scene(board: Board, step: Step, title: str, stars: Cells = (), empty: Cells = ()) -> Scene:
    """One step, after the `stars` and `empty` cells that earlier steps decided."""
    fresh = step.stars + step.empty
    return Scene(
        board,
        title,
        step.paragraphs(),
        (*stars, *step.stars),
        (*empty, *step.empty),
        lit=step.because,
        shared=step.shared,
        fresh=fresh,
        wrong=step.links[-1].because if step.links and not step.links[-1].uses_total else (),
        supposed_stars=tuple(c for link in step.links for c in link.stars if c not in step.stars),
        supposed_empty=tuple(c for link in step.links for c in link.empty if c not in fresh),
    )


def step_scenes(explanation: Explanation) -> Iterator[Scene]:
    """A scene for each step."""
    scene = Scene(explanation.board)
    for number, step in enumerate(explanation, 1):
        title = f"Step {number} of {len(explanation)}: {step.rule.title}"
        scene = step_scene(explanation.board, step, title, scene.stars, scene.empty)
        yield scene


def closing_scenes(explanation: Explanation) -> list[Scene]:
    """The solution, two solutions with their differences, the clash, or how far the steps came."""
    scene = Scene(explanation.board, "Solved", (explanation.ending,), explanation.stars)
    if clash := explanation.clash:
        return [replace(scene, title="No solution", wrong=clash.hints + clash.stars + clash.empty)]
    if explanation.status == "timeout":
        stars = tuple(cell for step in explanation for cell in step.stars)
        empty = tuple(cell for step in explanation for cell in step.empty)
        return [replace(scene, title="Unfinished", stars=stars, empty=empty)]
    if explanation.other is None:
        return [scene]
    first = replace(scene, title="One solution", fresh=explanation.differences)
    return [first, replace(first, title="Another solution", stars=explanation.other)]


def search_scenes(replay: Replay) -> Iterator[Scene]:
    """A scene for each move. Stars that rest on a guess are supposed, until a solution is found."""
    for number, standing in enumerate(replay.moves_in_force(), 1):
        last = standing[-1]
        sure = [move for move in standing if move.depth == 0 or last.kind == "solution"]
        guessed = standing[len(sure) :]
        yield Scene(
            replay.board,
            f"Move {number} of {len(replay.moves)}: {last.kind.capitalize()}, depth {last.depth}",
            (last.text, replay.ending) if number == len(replay.moves) else (last.text,),
            stars=tuple(cell for move in sure for cell in move.stars),
            empty=tuple(cell for move in sure for cell in move.empty),
            lit=last.because,
            fresh=last.stars + last.empty,
            wrong=last.because if last.kind == "backtrack" else (),
            supposed_stars=tuple(cell for move in guessed for cell in move.stars),
            supposed_empty=tuple(cell for move in guessed for cell in move.empty),
        )
