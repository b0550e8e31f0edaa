"""The course's N-Queens class: the model answer, with sizes, seeds, checks and a picture."""

from random import Random
from typing import Self

from backtrail.answers import queens as answer
from backtrail.core.checks import check_seed
from backtrail.core.errors import InputError
from backtrail.core.words import plural, quoted
from backtrail.queens.board.attacks import attacking_pairs
from backtrail.queens.board.state import SEPARATED_FROM, format_state, parse_state
from backtrail.queens.limits import MAX_PLACED, check_size


class NQueens(answer.NQueens):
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
        return _fault(state_str, self.N) is None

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

    def _repr_png_(self) -> bytes:
        """The board, for a notebook."""
        from backtrail.render.figures import render
        from backtrail.render.queens.boards import board_figure

        title = plural(self.count_attacking_pairs(), "attacking pair")
        return render(board_figure(parse_state(self.state), title), "png")


def random_rows(n: int, rng: Random) -> list[int]:
    """A zero-based row for each of n queens."""
    return rng.choices(range(n), k=n)


def _random_state(n: int, seed: int | None) -> str:
    return format_state(random_rows(n, Random(check_seed(seed))))


def _what_is_wrong(state: str, n: int) -> str:
    # A subclass may have a stricter rule of its own.
    return _fault(state, n) or f"{quoted(state)} is not a valid state."


def _fault(state: str, n: int) -> str | None:
    try:
        parse_state(state, n)
    except InputError as error:
        return str(error)
    return None
