"""A user's function as an algorithm: it is given a problem, and each board it offers is checked.

The function may yield each board that it moves to. It may also return a solution, a path of boards,
a SimpleAI node, True to say that its last board is a solution, or None to give up.
"""

from collections.abc import Callable, Generator, Iterator, Sequence
from random import Random
from typing import Any

from backtrail.core.budget import Budget
from backtrail.core.errors import InputError
from backtrail.core.words import listed, quoted
from backtrail.queens.board.attacks import attacking_pairs
from backtrail.queens.board.rows import row_list
from backtrail.queens.board.state import format_state, parse_state
from backtrail.queens.lab.counted_board import CountedBoard
from backtrail.queens.lab.events import Ending, Event, Events, Halt, Kind
from backtrail.queens.lab.heuristics import GuidedBoard, Problem, is_problem, problem_at
from backtrail.queens.lab.local_search import Move
from backtrail.queens.lab.users_code import is_needed, name_of, naming_errors, parameters_of
from backtrail.queens.problem import random_rows


def follow(
    function: Callable[..., object],
    board: CountedBoard,
    rng: Random,
    budget: Budget,
    problem: Problem = None,
) -> Events:
    """Run the function, and make on the board each move that it makes."""
    name, umpire = name_of(function), Umpire(board, rng, problem)
    arguments, keywords = umpire.arguments_for(function)
    with naming_errors(name):
        answer = function(*arguments, **keywords)
    if isinstance(answer, Iterator):
        offers: Any = answer
        answer = None

        def next_offer() -> Iterator[object]:
            nonlocal answer
            with naming_errors(name):
                answer = yield from offers

        yield from umpire.walk(next_offer())
    if board.pairs:
        yield from umpire.judge(answer)


class Umpire:
    """Hands out the problem, and accepts or refuses the boards that come back."""

    def __init__(self, board: CountedBoard, rng: Random, problem: Problem) -> None:
        self.board, self.rng = board, rng
        self.start = format_state(board.rows)
        self.drawn: set[tuple[int, ...]] = set()  # The random boards that may start it again.
        self.problem = problem_at(problem, board.rows)
        self.problem.generate_random_state = self.generate_random_state
        self.problem.initial_state = self.start
        for method in (self.actions, self.result, self.is_goal, self.cost, self.value):
            if _lacks(self.problem, method.__name__):
                setattr(self.problem, method.__name__, method)
        given = isinstance(board, GuidedBoard) and not board.heuristic.counts_pairs
        if given or _lacks(self.problem, "heuristic"):
            self.problem.heuristic = self.heuristic

    def __deepcopy__(self, memo: object) -> "Umpire":
        return self  # A copy of the problem answers to the same umpire.

    # What SimpleAI asks of a problem.

    def generate_random_state(self, *_: object) -> str:
        self.drawn.add(rows := tuple(random_rows(self.board.n, self.rng)))
        return format_state(rows)

    def actions(self, state: str) -> list[Move]:
        rows = parse_state(state)
        return [(c, row) for c, own in enumerate(rows) for row in range(len(rows)) if row != own]

    def result(self, state: str, action: Move) -> str:
        rows = parse_state(state)
        rows[action[0]] = action[1]
        return format_state(rows)

    def is_goal(self, state: str) -> bool:
        return attacking_pairs(state) == 0

    def cost(self, *_: object) -> int:
        return 1

    def heuristic(self, state: str) -> float:
        return self.board.with_rows(parse_state(state)).cost

    def value(self, state: str) -> float:
        return -self.heuristic(state)

    def arguments_for(self, function: Callable[..., object]) -> tuple[list[Any], dict[str, Any]]:
        """The first parameter gets the problem, unless its name asks for something else."""
        offers = {
            "problem": self.problem,
            **dict.fromkeys(("state", "start", "initial_state"), self.start),
            "rows": list(self.board.rows),
            **dict.fromkeys(("n", "N"), self.board.n),
            "rng": self.rng,
            "heuristic": self.problem.heuristic,
        }
        if not (parameters := parameters_of(function)):
            raise InputError(f"{name_of(function)} takes no argument. It must take the problem.")
        keywords = {}
        for other in parameters[1:]:
            # Her own default stands for a board or a number, as in `solve(n, rows=())`.
            if other.name in (offers if is_needed(other) else ("problem", "rng", "heuristic")):
                keywords[other.name] = offers[other.name]
            elif is_needed(other):
                raise InputError(
                    f"{name_of(function)} needs {other.name}, which the lab does not have. Give "
                    f"it a default. The lab can pass {listed(offers)}."
                )
        return [offers.get(parameters[0].name, self.problem)], keywords

    def walk(self, offers: Iterator[object]) -> Generator[Event, None, None]:
        """Make each move, up to a solution. The board that it stands on may be offered first."""
        for number, offer in enumerate(offers):
            rows = self._rows(self.problem if offer is None else offer)
            moved = [c for c, row in enumerate(rows) if row != self.board.rows[c]]
            if len(moved) == 1:
                self.board.move(moved[0], rows[moved[0]])
                yield Event(Kind.MOVE, moved[0], rows[moved[0]])
            elif tuple(rows) in self.drawn and moved:
                self.drawn.remove(tuple(rows))
                self.board.reset(rows)
                yield Event(Kind.RESTART)
            elif moved:
                before, after = (quoted(format_state(r)) for r in (self.board.rows, rows))
                raise Halt(
                    Ending.ILLEGAL_MOVE,
                    f"{before} to {after} moves {len(moved):,} queens, and a move takes one. "
                    "To start again, use the problem's generate_random_state()",
                )
            elif number:
                yield Event(Kind.WAIT)
            if not self.board.pairs:
                return

    def judge(self, answer: Any) -> Events:
        """Follow what the function returned, and name a board that is wrongly called a solution."""
        claimed = answer is True
        if isinstance(answer, list | tuple) and answer and not all(map(_is_board, answer)):
            # As in `return state, steps`, or `return None, steps`.
            claimed = any(part is True for part in answer)
            has_failed = answer[0] is None or answer[0] is False
            answer = next(filter(_is_board, answer), None if has_failed else answer)
        if getattr(answer, "parent", None) is not None and hasattr(answer, "path"):
            answer = [state for _, state in answer.path()]

        offered = answer is not None and not isinstance(answer, bool) and not _is_empty(answer)
        if offered and isinstance(answer, list | tuple) and all(map(_is_board, answer)):
            if self._rows(answer[-1]) != self.board.rows:
                yield from self.walk(iter(answer))
        elif offered or self.problem.state != self.start:
            rows = self._rows(answer if offered else self.problem)
            if rows != self.board.rows and (offered or not self._has_moved()):
                self.board.reset(rows)
                yield Event(Kind.JUMP)

        if self.board.pairs:
            # The textbook's hill climbing returns its local optimum, and claims nothing by it.
            # Nor do SimpleAI's local searches, whose nodes have a value.
            offered &= not hasattr(answer, "value") or is_problem(answer)
            stuck = all(self.board.best_rows(column)[0] <= 0 for column in range(self.board.n))
            if claimed or (offered and not stuck):
                state = quoted(format_state(self.board.rows))
                raise Halt(Ending.FALSE_CLAIM, f"the answer is {state}")
            raise Halt(Ending.STUCK if stuck else Ending.GAVE_UP)

    def _has_moved(self) -> bool:
        return format_state(self.board.rows) != self.start

    def _rows(self, offer: Any) -> list[int]:
        """The board in a state, in zero-based rows, or in whatever has a `state`."""
        if isinstance(offer, tuple) and offer and _is_board(offer[0]):
            offer = offer[0]  # As in `yield state, pairs`.
        offer = getattr(offer, "state", offer)
        try:
            rows = parse_state(offer, self.board.n) if isinstance(offer, str) else row_list(offer)
            if len(rows) != self.board.n:
                raise InputError(f"It has {len(rows):,} rows, and N is {self.board.n:,}.")
        except InputError as error:
            reason = f"{offer!r:.40} is no board. {error}".removesuffix(".")
            raise Halt(Ending.ILLEGAL_MOVE, reason) from None
        return rows


def _lacks(problem: Problem, name: str) -> bool:
    """The stubs that a class inherits from SimpleAI's `SearchProblem` do not count."""
    method = getattr(problem, name, None)
    return method is None or getattr(method, "__qualname__", "").startswith("SearchProblem.")


def _is_board(thing: object) -> bool:
    return isinstance(thing, str | list | tuple) or is_problem(thing) or hasattr(thing, "state")


def _is_empty(thing: object) -> bool:
    return isinstance(thing, Sequence) and not thing
