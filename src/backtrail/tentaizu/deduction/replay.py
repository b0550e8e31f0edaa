"""The recursive solver's guesses and backtracks, put into words."""

from collections.abc import Iterator
from dataclasses import dataclass

from backtrail.core.budget import Budget
from backtrail.core.drawable import Drawable
from backtrail.core.errors import LimitReached
from backtrail.core.trees import Outcome, Tree, TreeNode
from backtrail.core.words import cell_name, plural
from backtrail.tentaizu.board import Board, Cell, Scene
from backtrail.tentaizu.deduction import wording
from backtrail.tentaizu.deduction.position import stars_and_empty
from backtrail.tentaizu.deduction.steps import as_json
from backtrail.tentaizu.deduction.wording import facts_text, hint_names, sentence
from backtrail.tentaizu.engine import region_search
from backtrail.tentaizu.engine.region_search import Backtrack, Deduction, Event, Guess, Solution

MAX_MOVES = 200_000

DEAD_ENDS = {
    "too many": "{hint} has too many stars",
    "too few": "{hint} has too few open cells left",
    "total": "the stars cannot add up to the total",
    "seen": "the cells around {hint} have failed like this before",
}


@dataclass(frozen=True)
class Move:
    """A "guess", "deduction", "backtrack" or "solution", made under `depth` guesses.

    A guess takes back every earlier move at its own depth or deeper.
    """

    kind: str
    depth: int
    text: str
    stars: tuple[Cell, ...] = ()
    empty: tuple[Cell, ...] = ()
    because: tuple[Cell, ...] = ()

    def to_json(self) -> dict[str, object]:
        return as_json(self, "kind depth stars empty because text")


@dataclass(frozen=True)
class Replay(Drawable):
    """The search up to its first solution. `stars` is that solution, or None if there is none."""

    board: Board
    moves: tuple[Move, ...]
    stars: tuple[Cell, ...] | None

    def count(self, kind: str) -> int:
        return sum(move.kind == kind for move in self.moves)

    @property
    def ending(self) -> str:
        guesses = plural(self.count("guess"), "guess", "guesses")
        work = f"after {guesses} and {plural(self.count('backtrack'), 'backtrack')}"
        return (
            f"There is no solution, {work}." if self.stars is None else f"Found a solution {work}."
        )

    def scenes(self) -> Iterator[Scene]:
        """A scene for each move. What rests on a guess is supposed, until a solution is found."""
        standing: list[Move] = []  # The moves that have not been taken back.
        for number, last in enumerate(self.moves, 1):
            while last.kind == "guess" and standing and standing[-1].depth >= last.depth:
                standing.pop()
            standing.append(last)
            sure = [move for move in standing if move.depth == 0 or last.kind == "solution"]
            guessed = standing[len(sure) :]
            yield Scene(
                self.board,
                f"Move {number} of {len(self.moves)}: {last.kind.title()}, depth {last.depth}",
                (last.text, self.ending) if number == len(self.moves) else (last.text,),
                stars=tuple(cell for move in sure for cell in move.stars),
                empty=tuple(cell for move in sure for cell in move.empty),
                lit=last.because,
                fresh=last.stars + last.empty,
                wrong=last.because if last.kind == "backtrack" else (),
                supposed_stars=tuple(cell for move in guessed for cell in move.stars),
                supposed_empty=tuple(cell for move in guessed for cell in move.empty),
            )

    def tree(self) -> Tree:
        """The search with a node for each guess, which notes what followed from it.

        >>> print(replay_search(Board(["1.", "?."], total=1)).tree().text())
        The board as given ✓
        └ Guess: r1c2 is a star ✓ 1 cell follows. Every hint is met.
        """
        path = [root := TreeNode("The board as given", outcome=Outcome.DEAD_END)]
        forced = 0
        for move in self.moves:
            if move.kind == "guess":
                [cell], what = move.stars + move.empty, "a star" if move.stars else "empty"
                guess = TreeNode(f"Guess: {cell_name(cell)} is {what}", outcome=Outcome.DEAD_END)
                path[move.depth - 1].children.append(guess)
                path[move.depth :], forced = [guess], 0
            elif move.kind == "deduction":
                forced += len(move.stars + move.empty)
                path[-1].note = f"{plural(forced, 'cell follows', 'cells follow')}."
            else:
                path[-1].note = f"{path[-1].note} {move.text}".strip()
        if self.stars is not None:
            for node in path:
                node.outcome = Outcome.SUCCESS
        remark = "Each box is a guess, with the cells that the hints then leave no choice about."
        key = {Outcome.SUCCESS: "leads to the solution", Outcome.DEAD_END: "dead end"}
        return Tree(root, self.ending, remark, key)

    def to_json(self) -> dict[str, object]:
        return {
            "status": "none" if self.stars is None else "solved",
            "total": self.board.total,
            "guesses": self.count("guess"),
            "backtracks": self.count("backtrack"),
            "steps": [move.to_json() for move in self.moves],
            "ending": self.ending,
            "stars": [list(star) for star in self.stars or ()],
        }


def replay_search(board: Board, budget: Budget | None = None) -> Replay:
    """What the region search does on this board, move by move.

    >>> print(*(move.text for move in replay_search(Board(["1.", "?."], total=1)).moves), sep="\\n")
    Guess that r1c2 is a star.
    The 1 at r1c1 is full, so r2c2 is empty.
    Every hint is met.
    """
    moves: list[Move] = []
    for event in region_search.trail(board, budget):
        if len(moves) == MAX_MOVES:
            raise LimitReached(f"The search is over the limit of {MAX_MOVES:,} moves to show.")
        moves.append(_move(board, event))
        if isinstance(event, Solution):
            return Replay(board, tuple(moves), event.stars)
    return Replay(board, tuple(moves), None)


def _move(board: Board, event: Event) -> Move:
    match event:
        case Guess(depth, cell, is_star, is_retry):
            facts = [(cell, is_star)]
            text = f"{'Go back, and guess' if is_retry else 'Guess'} that {facts_text(facts)}."
            return Move("guess", depth, text, *stars_and_empty(facts))
        case Deduction(depth, hint, stars, empty):
            state = "needs all its open cells" if stars else "is full"
            outcome = facts_text((cell, bool(stars)) for cell in stars + empty)
            text = sentence(f"{hint_names(board, [hint])} {state}, so {outcome}")
            return Move("deduction", depth, text, stars, empty, (hint,))
        case Backtrack(depth, reason, at_fault):
            hints = (at_fault,) if at_fault else ()
            why = DEAD_ENDS[reason].format(hint=hint_names(board, hints))
            return Move("backtrack", depth, f"Dead end: {why}.", because=hints)
        case Solution(depth, _, spare):
            text = "Every hint is met."
            if spare:
                more = wording.amount(len(spare), "more star")
                text += f" The total takes {more}: {wording.some_cells(spare)}."
            return Move("solution", depth, text, stars=spare)
