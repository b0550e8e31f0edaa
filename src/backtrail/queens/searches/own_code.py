"""A user's function as an algorithm or a heuristic, run repeatably and within a budget.

An algorithm gets a problem, and may yield each board that it moves to. It may also return a
solution, a path of boards, a SimpleAI node, True to say that its last board is a solution, or None
to give up. Every board is checked. The function runs in this process, with the user's rights.
"""

import copy
import ctypes
import inspect
import math
import random
import sys
import threading
import time
import traceback
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from random import Random
from typing import Any

from backtrail.core.budget import Budget
from backtrail.core.errors import InputError, LimitReached
from backtrail.core.words import listed, quoted
from backtrail.queens.attacks import attacking_pairs
from backtrail.queens.board import format_state, parse_state, random_rows, row_list
from backtrail.queens.problem import NQueens
from backtrail.queens.searches.counted_board import CountedBoard
from backtrail.queens.searches.local import Move
from backtrail.queens.searches.steps import Ending, Event, Events, Kind, SearchStopped

TICK_SECONDS = 0.02
GRACE_SECONDS = 0.5  # Of processor time, to unwind in. Code that goes on is interrupted again.

Problem = Any  # An `NQueens`, a student's own class with its methods, or an instance of that.
Measure = Callable[[Sequence[int]], object]


def follow(
    function: Callable[..., object],
    board: CountedBoard,
    rng: Random,
    budget: Budget,
    problem: Problem = None,
    heuristic: "Heuristic | None" = None,
) -> Events:
    """Run the function, and make on the board each move that it makes."""
    name, search = name_of(function), OwnSearch(board, rng, problem, heuristic)
    arguments, keywords = search.arguments_for(function)
    with _naming_errors(name):
        answer = function(*arguments, **keywords)
    if isinstance(answer, Iterator):

        def offers(generator: Any) -> Iterator[object]:
            nonlocal answer
            with _naming_errors(name):
                answer = yield from generator

        yield from search.walk(offers(answer))
    if board.pairs:
        yield from search.judge(answer)


class OwnSearch:
    """Hands out the problem, and accepts or refuses the boards that come back."""

    def __init__(
        self, board: CountedBoard, rng: Random, problem: Problem, heuristic: "Heuristic | None"
    ) -> None:
        self.board, self.rng = board, rng
        self.start = format_state(board.rows)
        self.drawn: set[tuple[int, ...]] = set()  # The random boards that may start it again.
        self.problem = problem_at(problem, board.rows)
        self.problem.generate_random_state = self.generate_random_state
        self.problem.initial_state = self.start
        for method in (self.actions, self.result, self.is_goal, self.cost, self.value):
            if _lacks(self.problem, method.__name__):
                setattr(self.problem, method.__name__, method)
        if (heuristic and not heuristic.counts_pairs) or _lacks(self.problem, "heuristic"):
            self.problem.heuristic = self.heuristic

    def __deepcopy__(self, memo: object) -> "OwnSearch":
        return self  # A copy of the problem reports to the same search.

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
        if not (parameters := _parameters(function)):
            raise InputError(f"{name_of(function)} takes no argument. It must take the problem.")
        keywords = {}
        for other in parameters[1:]:
            # Its own default stands for a board or a number, as in `solve(n, rows=())`.
            if other.name in (offers if _is_needed(other) else ("problem", "rng", "heuristic")):
                keywords[other.name] = offers[other.name]
            elif _is_needed(other):
                raise InputError(
                    f"{name_of(function)} needs {other.name}, which is not known here. Give it a "
                    f"default, or take one of {listed(offers, 'or')}."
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
                raise SearchStopped(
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

        is_empty = isinstance(answer, Sequence) and not answer
        offered = answer is not None and not isinstance(answer, bool) and not is_empty
        if offered and isinstance(answer, list | tuple) and all(map(_is_board, answer)):
            if self._rows(answer[-1]) != self.board.rows:
                yield from self.walk(iter(answer))
        elif offered or self.problem.state != self.start:
            rows = self._rows(answer if offered else self.problem)
            if rows != self.board.rows and (offered or format_state(self.board.rows) == self.start):
                self.board.reset(rows)
                yield Event(Kind.JUMP)

        if self.board.pairs:
            # The textbook's hill climbing returns its local optimum, and claims nothing by it.
            # Nor do SimpleAI's local searches, whose nodes have a value.
            offered &= not hasattr(answer, "value") or is_problem(answer)
            stuck = all(self.board.best_rows(column)[0] <= 0 for column in range(self.board.n))
            if claimed or (offered and not stuck):
                state = quoted(format_state(self.board.rows))
                raise SearchStopped(Ending.FALSE_CLAIM, f"the answer is {state}")
            raise SearchStopped(Ending.STUCK if stuck else Ending.GAVE_UP)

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
            raise SearchStopped(Ending.ILLEGAL_MOVE, reason) from None
        return rows


def _lacks(problem: Problem, name: str) -> bool:
    """The stubs that a class inherits from SimpleAI's `SearchProblem` do not count."""
    method = getattr(problem, name, None)
    return method is None or getattr(method, "__qualname__", "").startswith("SearchProblem.")


def _is_board(thing: object) -> bool:
    return isinstance(thing, str | list | tuple) or is_problem(thing) or hasattr(thing, "state")


def is_problem(thing: object) -> bool:
    """Is this an `NQueens` or a class like it, ours or a student's?"""
    return hasattr(thing, "count_attacking_pairs")


def problem_at(problem: Problem, rows: Sequence[int]) -> Problem:
    """A new problem of the same class on this board, made without showing its menu."""
    state = format_state(rows)

    def set_state(self: Problem, *_: object) -> str:
        self.state = state
        return state

    if problem is None:
        return NQueens(len(rows), state)
    with _naming_errors(name_of(problem)):
        if isinstance(problem, type):
            problem = type(problem.__name__, (problem,), {"set_state": set_state})(len(rows))
        problem = copy.copy(problem)
    problem.state = state
    if hasattr(problem, "initial_state"):  # SimpleAI's name for it.
        problem.initial_state = state
    return problem


@dataclass(frozen=True)
class Heuristic:
    """A number for each board, the lower the better.

    One that `counts_pairs` stands for the attacking pairs, so its 0 claims a solution.
    """

    name: str
    measure: Measure
    counts_pairs: bool = False

    def __call__(self, rows: Sequence[int]) -> float:
        try:
            value = self.measure(rows)
        except (Exception, SystemExit) as error:
            raise _error_in(self.name, error) from error
        if not isinstance(value, Real) or not -math.inf < float(value) < math.inf:
            raise InputError(
                f"{self.name} gave {value!r:.30} for the state {quoted(format_state(rows))}. "
                "It must return a finite number."
            )
        return float(value)


def find_heuristic(given: object, problem: Problem, start: Sequence[int]) -> Heuristic | None:
    """The heuristic that was given; or else the problem's own count, unless that is ours."""
    if given is None:
        count = getattr(problem, "count_attacking_pairs", NQueens.count_attacking_pairs)
        if str(getattr(count, "__module__", "")).startswith("backtrail."):
            return None
        given = problem
    if name_of(given) == "count_attacking_pairs":
        given = getattr(given, "__self__", given)
    if is_problem(given):
        template = problem_at(given, start)
        name = f"{type(template).__name__}.count_attacking_pairs"
        return Heuristic(name, _count_by(template), counts_pairs=True)
    if not callable(given):
        raise InputError(f"A heuristic is a function of a state, not {given!r:.30}.")

    name = name_of(given)
    return Heuristic(name, _measure_by(given, problem), name == "count_attacking_pairs")


def _measure_by(function: Callable[..., object], problem: Problem) -> Measure:
    """Give a function the board in the form that its first parameter's name asks for."""
    wanted = [parameter.name for parameter in _parameters(function)][:1]
    if not wanted and is_problem(owner := getattr(function, "__self__", None)):
        return lambda rows: getattr(problem_at(owner, rows), name_of(function))()
    if wanted == ["rows"]:
        return lambda rows: function(list(rows))
    if wanted in (["problem"], ["self"]):
        return lambda rows: function(problem_at(problem, rows))
    return lambda rows: function(format_state(rows))


def _count_by(problem: Problem) -> Measure:
    """The method may take the state, as SimpleAI's do, or find it on the problem."""
    takes_state = any(map(_is_needed, _parameters(problem.count_attacking_pairs)))

    def count(rows: Sequence[int]) -> object:
        problem.state = format_state(rows)
        return problem.count_attacking_pairs(*[problem.state] * takes_state)

    return count


def name_of(function: object) -> str:
    """What its author calls a function."""
    function = getattr(function, "func", function)  # A `functools.partial` has no name.
    return str(getattr(function, "__name__", type(function).__name__))


def _parameters(function: Callable[..., object]) -> list[inspect.Parameter]:
    """A function's parameters. One that will not tell is taken to have one."""
    try:
        return list(inspect.signature(function).parameters.values())
    except ValueError:
        return [inspect.Parameter("_", inspect.Parameter.POSITIONAL_ONLY)]


def _is_needed(parameter: inspect.Parameter) -> bool:
    return parameter.default is parameter.empty and not str(parameter).startswith("*")


def _error_in(name: str, error: BaseException) -> InputError:
    """The error for an exception in a user's function, with the last of its lines that ran."""
    others = (str(Path(__file__).parents[2]), str(Path(random.__file__).parent))
    lines = traceback.extract_tb(error.__traceback__)
    own = [line for line in lines if not line.filename.startswith(others)]
    place = f" in {Path(own[-1].filename).name}, line {own[-1].lineno}" if own else ""
    return InputError(f"{name} raised {type(error).__name__}{place}: {error!s:.200}")


@contextmanager
def _naming_errors(name: str) -> Iterator[None]:
    """Turn what a user's function raises into an `InputError`, which keeps it as its cause."""
    try:
        yield
    except LimitReached:
        raise
    except (Exception, SystemExit) as error:
        raise _error_in(name, error) from error


@contextmanager
def seeded_globally(seed: int) -> Iterator[None]:
    """Seed the generators that students use, and put them back as they were afterwards."""
    numpy = sys.modules.get("numpy")
    before = random.getstate(), numpy and numpy.random.get_state()
    random.seed(f"search {seed}")  # Not `seed` itself, which drew the start.
    if numpy:
        numpy.random.seed(random.getrandbits(32))
    try:
        yield
    finally:
        random.setstate(before[0])
        if numpy:
            numpy.random.set_state(before[1])


class _Overdue(BaseException):
    """Thrown into code that never looks at the budget. `except Exception` does not catch it."""


@contextmanager
def interrupted_by(budget: Budget) -> Iterator[None]:
    """Raise `LimitReached` when the budget runs out, even from a loop that never checks it.

    Another thread throws an exception into this one. Signals would not do: Windows has no timer
    signal, and only the main thread hears them. A long `sleep` is stopped when it comes back.
    """
    caller, finished = ctypes.c_ulong(threading.get_ident()), threading.Event()

    def watch() -> None:
        quiet_until = 0.0
        while not finished.wait(TICK_SECONDS):
            try:
                budget.check()
            except LimitReached:
                if time.process_time() >= quiet_until:
                    quiet_until = time.process_time() + GRACE_SECONDS
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(caller, ctypes.py_object(_Overdue))

    (watcher := threading.Thread(target=watch, daemon=True)).start()
    try:
        try:
            yield
        finally:
            finished.set()
            watcher.join()  # If it is going off just now, it does so before the block is left.
    except _Overdue:
        finished.set()
        budget.check()
