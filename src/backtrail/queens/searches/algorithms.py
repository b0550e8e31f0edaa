"""The table of algorithms and their options, which the library, the commands and the page share.

To add an algorithm, write its generator and give it a line in `ALGORITHMS`. Its options are its
parameters after the first three, with their defaults. A new one needs a line in `OPTIONS`.
"""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, partial
from numbers import Real

from backtrail.core.checks import whole_number
from backtrail.core.errors import InputError
from backtrail.core.words import listed, quoted
from backtrail.queens.limits import check_size
from backtrail.queens.searches import local, systematic
from backtrail.queens.searches.own_code import Problem, follow, is_problem, name_of
from backtrail.queens.searches.steps import Events

MAX_SEARCHED = 10**6
MAX_BACKTRACKED = 500  # One frame a column, well inside Python's default of 1,000.
MAX_POPULATED = 1000
MAX_EXPANDED = 100  # A board then has 9,900 successors.
DEFAULT_ALGORITHM = "hill-climbing"


@dataclass(frozen=True)
class Option:
    """What one setting means, and the values that it takes."""

    meaning: str
    type: type[int] | type[float] | type[bool]
    least: float
    most: float = math.inf

    def check(self, name: str, value: object) -> float:
        """The value as a number, if it is in range."""
        number: float
        if self.type is bool:
            if value not in (True, False):
                raise InputError(f"{name} must be true or false, not {value!r:.30}.")
            return bool(value)
        if self.type is int:
            number = whole_number(value, name)
        elif isinstance(value, Real) and not isinstance(value, bool) and value < 1e300:
            number = float(value)
        else:
            raise InputError(f"{name} must be a finite number, not {value!r:.30}.")
        if not self.least <= number <= self.most:
            upwards = "up" if self.most == math.inf else f"to {self.most:,}"
            raise InputError(f"{name} is out of range. Choose a value from {self.least} {upwards}.")
        return number


OPTIONS = {
    "sideways": Option("Allow this many sideways moves in a row.", int, 0),
    "restarts": Option("When stuck, start again up to this many times.", int, 0),
    "temperature": Option("The temperature at the first step.", float, 0),
    "cooling": Option(
        "Multiply the temperature by this at each step. Without it, T falls as step^-0.2.",
        float,
        0,
        1,
    ),
    "width": Option("How many boards the beam holds.", int, 1, 1000),
    "population": Option("How many boards a generation holds.", int, 2, 10_000),
    "mutation": Option("The probability that a child mutates.", float, 0, 1),
    "graph_search": Option("Pass over boards met before, or search a tree.", bool, 0, 1),
    "max_steps": Option("Stop after this many steps. The default suits N.", int, 0),
}


class Approach(Enum):
    LOCAL = auto()
    BACKTRACKING = auto()
    FRONTIER = auto()
    OWN = auto()


@dataclass(frozen=True)
class Algorithm:
    """A search: `run(board, rng, budget, **options)` yields its events.

    `max_n` is the largest board that it takes. One that is `guided` follows a board's cost, and so
    can take a heuristic. A user's own may bring its class of `problem`.
    """

    name: str
    run: Callable[..., Events]
    default_max_steps: Callable[[int], float] = lambda n: math.inf
    max_n: int = MAX_SEARCHED
    approach: Approach = Approach.LOCAL
    guided: bool = True
    problem: Problem = None

    @cached_property
    def backtracks(self) -> bool:
        return self.approach is Approach.BACKTRACKING

    @cached_property
    def has_frontier(self) -> bool:
        return self.approach is Approach.FRONTIER

    @cached_property
    def is_own(self) -> bool:
        return self.approach is Approach.OWN

    @cached_property
    def defaults(self) -> dict[str, float | None]:
        """Its options besides `max_steps`, each with the value that holds when it is left out."""
        parameters = [] if self.is_own else list(inspect.signature(self.run).parameters.values())
        return {parameter.name: parameter.default for parameter in parameters[3:]}

    @property
    def options(self) -> tuple[str, ...]:
        return tuple(self.defaults)

    def takes(self, option: str) -> bool:
        return option in ("max_steps", *self.options) or (option == "heuristic" and self.guided)

    def check_size(self, n: object) -> int:
        return check_size(n, self.max_n, self.name)

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle by name, so that a result can come back from another process."""
        return find_algorithm, (self.name,)


AnyAlgorithm = str | Algorithm | Callable[..., object]


def _backtracker(name: str, run: Callable[..., Events]) -> Algorithm:
    approach = Approach.BACKTRACKING
    return Algorithm(name, run, lambda n: 5_000_000, MAX_BACKTRACKED, approach, guided=False)


def _with_frontier(name: str, run: Callable[..., Events], guided: bool = False) -> Algorithm:
    return Algorithm(name, run, lambda n: 200_000, MAX_EXPANDED, Approach.FRONTIER, guided)


def own_algorithm(function: Callable[..., object], problem: Problem = None) -> Algorithm:
    """A user's function as an algorithm. A method of a problem gets a copy of that problem."""
    if isinstance(function, type) and is_problem(function):
        raise InputError(
            f"{function.__name__} is a problem, not a search. Name one of its methods."
        )
    if is_problem(owner := getattr(function, "__self__", None)):
        function, problem = function.__func__, owner  # type: ignore[attr-defined]
    run = partial(follow, function)
    return Algorithm(
        name_of(function), run, max_n=MAX_POPULATED, approach=Approach.OWN, problem=problem
    )


ALGORITHMS = {
    algorithm.name: algorithm
    for algorithm in (
        Algorithm("hill-climbing", local.hill_climbing),
        Algorithm("first-choice", local.first_choice),
        Algorithm("annealing", local.annealing, lambda n: min(500 * n * n, 10_000_000)),
        Algorithm("beam", local.beam, max_n=MAX_POPULATED),
        Algorithm("genetic", local.genetic, lambda n: min(30 * n * n, 10_000), MAX_POPULATED),
        Algorithm("min-conflicts", local.min_conflicts, lambda n: 500 * min(n, 20) + n),
        _backtracker("backtracking", systematic.backtracking),
        _backtracker("forward-checking", systematic.forward_checking),
        _backtracker("fewest-options-first", systematic.fewest_options_first),
        _with_frontier("breadth-first", systematic.breadth_first),
        _with_frontier("depth-first", systematic.depth_first),
        _with_frontier("iterative-deepening", systematic.iterative_deepening),
        _with_frontier("greedy", systematic.greedy, guided=True),
        _with_frontier("a-star", systematic.a_star, guided=True),
    )
}
COMPARED_BY_DEFAULT = [name for name, each in ALGORITHMS.items() if not each.has_frontier]


def find_algorithm(wanted: AnyAlgorithm) -> Algorithm:
    """The algorithm with this name, or one that runs this function."""
    if isinstance(wanted, Algorithm):
        return wanted
    if callable(wanted):
        return own_algorithm(wanted)
    if not isinstance(wanted, str) or wanted not in ALGORITHMS:
        raise InputError(
            f"There is no algorithm {quoted(str(wanted))}. Choose {listed(ALGORITHMS, 'or')}."
        )
    return ALGORITHMS[wanted]


def check_options(
    options: Mapping[str, object], heuristic: object, *chosen: Algorithm
) -> dict[str, float]:
    """The options that are set. Each must be in range, and apply to some chosen algorithm."""
    for name, value in {**options, "heuristic": heuristic}.items():
        if name not in OPTIONS and name != "heuristic":
            raise InputError(f"There is no option {quoted(name)}. Choose {listed(OPTIONS, 'or')}.")
        if value is not None and not any(algorithm.takes(name) for algorithm in chosen):
            takers = listed(each.name for each in ALGORITHMS.values() if each.takes(name))
            raise InputError(
                f"The option {name} is for {takers}, not for "
                f"{listed((algorithm.name for algorithm in chosen), 'or')}. Leave it out."
            )
    return {k: OPTIONS[k].check(k, value) for k, value in options.items() if value is not None}
