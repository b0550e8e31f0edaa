"""The table of algorithms and their options, which the library and the command line share."""

import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, partial
from numbers import Real
from typing import TypedDict

from backtrail.core.checks import whole_number
from backtrail.core.errors import InputError
from backtrail.core.words import listed, quoted
from backtrail.queens.lab import backtracking, frontier, local_search, own_search, populations
from backtrail.queens.lab.events import Events
from backtrail.queens.lab.heuristics import Problem, is_problem
from backtrail.queens.lab.users_code import name_of
from backtrail.queens.limits import check_size

MAX_SEARCHED = 10**6
MAX_BACKTRACKED = 500  # One frame a column, well inside Python's default of 1,000.
MAX_POPULATED = 1000
MAX_EXPANDED = 100  # A board then has 9,900 successors.
DEFAULT_ALGORITHM = "hill-climbing"


class Options(TypedDict, total=False):
    """The settings of a search, as `OPTIONS` describes them. None means the default."""

    sideways: int | None
    restarts: int | None
    temperature: float | None
    cooling: float | None
    width: int | None
    population: int | None
    mutation: float | None
    graph_search: bool | None
    max_steps: int | None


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
    "sideways": Option("Allow this many sideways moves in a row. Default: 0.", int, 0),
    "restarts": Option("When stuck, start again up to this many times. Default: 0.", int, 0),
    "temperature": Option("The temperature at the first step. Default: 1.2.", float, 0),
    "cooling": Option(
        "Multiply the temperature by this at each step. Default: divide it by step^0.2.",
        float,
        0,
        1,
    ),
    "width": Option("How many boards the beam holds. Default: 10.", int, 1, 1000),
    "population": Option("How many boards a generation holds. Default: 50.", int, 2, 10_000),
    "mutation": Option("The probability that a child mutates. Default: 0.9.", float, 0, 1),
    "graph_search": Option(
        "Pass over boards met before, or search a tree. Default: graph, but tree for "
        "iterative-deepening.",
        bool,
        0,
        1,
    ),
    "max_steps": Option("Stop after this many steps. The default suits N.", int, 0),
}


class Approach(Enum):
    LOCAL = auto()
    BACKTRACKING = auto()
    FRONTIER = auto()
    OWN = auto()


@dataclass(frozen=True)
class Algorithm:
    """A search, with the options that it takes besides `max_steps`.

    One that is `guided` follows a board's cost. A user's own may bring its class of `problem`.
    """

    name: str
    run: Callable[..., Events]
    options: tuple[str, ...] = ()
    default_max_steps: Callable[[int], float] = lambda n: math.inf
    largest: int = MAX_SEARCHED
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

    @property
    def defaults(self) -> dict[str, float | None]:
        """Each of its `options`, with the value that holds when it is left out."""
        parameters = inspect.signature(self.run).parameters
        return {name: parameters[name].default for name in self.options}

    def takes(self, option: str) -> bool:
        return option in ("max_steps", *self.options) or (option == "heuristic" and self.guided)

    def check_size(self, n: object) -> int:
        return check_size(n, self.largest, self.name)

    def __reduce__(self) -> tuple[object, ...]:
        """Pickle by name, so that a result can come back from another process."""
        return find_algorithm, (self.name,)


AnyAlgorithm = str | Algorithm | Callable[..., object]


def _backtracker(name: str, run: Callable[..., Events]) -> Algorithm:
    approach = Approach.BACKTRACKING
    return Algorithm(name, run, (), lambda n: 5_000_000, MAX_BACKTRACKED, approach, guided=False)


def _explorer(name: str, run: Callable[..., Events], guided: bool = False) -> Algorithm:
    options = ("graph_search",)
    return Algorithm(name, run, options, lambda n: 200_000, MAX_EXPANDED, Approach.FRONTIER, guided)


def own_algorithm(function: Callable[..., object], problem: Problem = None) -> Algorithm:
    """A user's function as an algorithm. A method of a problem gets a copy of that problem."""
    if isinstance(function, type) and is_problem(function):
        raise InputError(
            f"{function.__name__} is a problem, not a search. Name one of its methods."
        )
    if is_problem(owner := getattr(function, "__self__", None)):
        function, problem = function.__func__, owner  # type: ignore[attr-defined]
    run = partial(own_search.follow, function)
    return Algorithm(
        name_of(function), run, largest=MAX_POPULATED, approach=Approach.OWN, problem=problem
    )


ALGORITHMS = {
    algorithm.name: algorithm
    for algorithm in (
        Algorithm("hill-climbing", local_search.hill_climbing, ("sideways", "restarts")),
        Algorithm("first-choice", local_search.first_choice, ("restarts",)),
        Algorithm(
            "annealing",
            local_search.annealing,
            ("temperature", "cooling"),
            lambda n: min(500 * n * n, 10_000_000),
        ),
        Algorithm("beam", populations.beam, ("width",), largest=MAX_POPULATED),
        Algorithm(
            "genetic",
            populations.genetic,
            ("population", "mutation"),
            lambda n: min(30 * n * n, 10_000),
            MAX_POPULATED,
        ),
        Algorithm("min-conflicts", local_search.min_conflicts, (), lambda n: 500 * min(n, 20) + n),
        _backtracker("backtracking", backtracking.backtracking),
        _backtracker("forward-checking", backtracking.forward_checking),
        _backtracker("fewest-options-first", backtracking.fewest_options_first),
        _explorer("breadth-first", frontier.breadth_first),
        _explorer("depth-first", frontier.depth_first),
        _explorer("iterative-deepening", frontier.iterative_deepening),
        _explorer("greedy", frontier.greedy, guided=True),
        _explorer("a-star", frontier.a_star, guided=True),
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


def algorithms_taking(option: str) -> list[str]:
    return [name for name, algorithm in ALGORITHMS.items() if algorithm.takes(option)]


def check_options(options: Mapping[str, object], *chosen: Algorithm) -> dict[str, float]:
    """The options that are set. Each must be in range, and apply to some chosen algorithm."""
    checked = {}
    for name, value in options.items():
        if name not in OPTIONS:
            raise InputError(f"There is no option {quoted(name)}. Choose {listed(OPTIONS, 'or')}.")
        if value is not None:
            check_applies(name, *chosen)
            checked[name] = OPTIONS[name].check(name, value)
    return checked


def check_applies(option: str, *chosen: Algorithm) -> None:
    """Refuse an option that every chosen algorithm would ignore."""
    if not any(algorithm.takes(option) for algorithm in chosen):
        raise InputError(
            f"The option {option} is for {listed(algorithms_taking(option))}, not for "
            f"{listed((algorithm.name for algorithm in chosen), 'or')}. Leave it out."
        )
