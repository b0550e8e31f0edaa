"""The course's N-Queens class, which extends the model answer, and the diagram of a board."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Any, Self

from backtrail.answers import queens as answer
from backtrail.core.checks import check_seed
from backtrail.core.drawable import Drawable
from backtrail.core.errors import InputError
from backtrail.core.words import quoted
from backtrail.queens.attacks import attacking_pairs
from backtrail.queens.board import (
    SEPARATED_FROM,
    Rows,
    Square,
    format_state,
    length,
    parse_state,
    random_rows,
    row_array,
)
from backtrail.queens.limits import MAX_PLACED, check_size

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class NQueens(answer.NQueens, Drawable):
    """N queens on an N×N board, one in each column.

    `state` gives the one-based row of each column's queen. Without `state=`, a menu asks for it.

    >>> problem = NQueens(5, state="13432")
    >>> print(problem)
    N: 5, state: 13432
    >>> problem.count_attacking_pairs()
    5

    A subclass with a second base calls the `__init__` of each base, in either order.
    """

    def __init__(self, N: int, state: str | None = None) -> None:
        self.N = check_size(N, MAX_PLACED, "a board")
        if state is None:
            self.set_state()
        elif self._is_valid(state):
            self.state = state
        else:
            raise InputError(_what_is_wrong(state, self.N))

    @classmethod
    def random(cls, N: int, seed: int | None = None) -> Self:
        """A problem with a random state. It asks nothing."""
        n = check_size(N, MAX_PLACED, "a board")
        return cls(n, state=_random_state(n, seed))

    def set_state(self) -> None:
        """Ask for a typed state or a random one, until the answer is valid."""
        try:
            super().set_state()
        except NotImplementedError:  # SimpleAI's SearchProblem, as first base, hides our method.
            self.state = NQueens.generate_random_state(self)

    def generate_random_state(self, seed: int | None = None) -> str:
        """A valid state with each queen in a random row. Rows may repeat."""
        return _random_state(self.N, seed)

    def _is_valid(self, state_str: str) -> bool:
        """Whether the text gives a row from 1 to N for each of the N columns."""
        if isinstance(state_str, str) and self.N < SEPARATED_FROM:
            return super()._is_valid(state_str)
        return _state_error(state_str, self.N) is None

    def count_attacking_pairs(self) -> int:
        """How many pairs of queens share a row or a diagonal, with or without one between them."""
        state = self.state
        if isinstance(state, str) and len(state) < SEPARATED_FROM and parse_state(state):
            return super().count_attacking_pairs()
        return attacking_pairs(state)  # In linear time: a million queens have 5×10¹¹ pairs.

    def _ask_for_state(self) -> str:
        form = "digits" if self.N < SEPARATED_FROM else "numbers, with spaces between them"
        while not self._is_valid(state := self._ask(f"Rows from 1 to {self.N}, as {form}: ")):
            print(_what_is_wrong(state, self.N))
        return state

    def _ask(self, prompt: str) -> str:
        try:
            return super()._ask(prompt)
        except (EOFError, OSError, RuntimeError, ValueError):  # Input ended, closed or never there.
            raise InputError(
                "Input ended before a state was set. Pass state=, as in NQueens(4, state='2413'), "
                "or call NQueens.random(4)."
            ) from None

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.N}, state={self.state!r})"


def _random_state(n: int, seed: int | None) -> str:
    return format_state(random_rows(n, Random(check_seed(seed))))


def _what_is_wrong(state: str, n: int) -> str:
    # A subclass may have a stricter rule of its own.
    return _state_error(state, n) or f"{quoted(state)} is not a valid state."


def _state_error(state: str, n: int) -> str | None:
    try:
        parse_state(state, n)
    except InputError as error:
        return str(error)
    return None


@dataclass(frozen=True)
class Diagram(Drawable):
    """A board to be drawn, by each column's zero-based row, or None where it has no queen.

    `attacks` joins attacking queens with red lines. Queens on `fixed` squares are blue, `blocked`
    squares are grey and `highlight` squares gold. `moves` writes on each free square the number
    of attacking pairs after its column's queen moves there, and marks the best.
    """

    rows: Any
    title: str | None = None
    attacks: bool = True
    fixed: Collection[Square] = ()
    blocked: Collection[Square] = ()
    highlight: Collection[Square] = ()
    moves: bool = False


def board_figure(
    rows: "Rows | Sequence[int | None]", title: str | None = None, **settings: Any
) -> "Figure":
    """A Matplotlib figure of a state or of zero-based rows. `settings` are those of a `Diagram`."""
    given: Any = rows
    check_size(length(given), MAX_PLACED, "a picture")
    if isinstance(given, str) or hasattr(given, "dtype"):
        return Diagram(row_array(given), title, **settings).figure()
    row_array([0 if row is None else row for row in given])
    return Diagram(list(given), title, **settings).figure()
