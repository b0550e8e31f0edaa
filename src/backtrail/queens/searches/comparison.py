"""`compare`: many runs of several searches, all from the same starts."""

import csv
import io
import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import MISSING, asdict, dataclass, fields
from random import Random
from statistics import NormalDist, fmean
from typing import Any

from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import seed_or_random, whole_number
from backtrail.core.drawable import Drawable
from backtrail.core.errors import InputError
from backtrail.core.words import listed, plural
from backtrail.queens.board import random_rows, row_list
from backtrail.queens.problem import NQueens
from backtrail.queens.searches.algorithms import (
    COMPARED_BY_DEFAULT,
    Algorithm,
    AnyAlgorithm,
    check_options,
    find_algorithm,
)
from backtrail.queens.searches.own_code import is_problem
from backtrail.queens.searches.running import Plan, Run, SearchResult, make_plan
from backtrail.queens.searches.steps import Ending

MAX_RUNS = 10**6
CONFIDENCE = 0.95


@dataclass(frozen=True)
class Summary:
    """How one algorithm did. "Stuck" covers every run that ended unsolved, for whatever reason.

    A mean over no runs is None. So is whatever does not apply: only a frontier search expands
    nodes, and only a user's code makes illegal moves and false claims. `first_fault` tells of one.
    """

    algorithm: str
    runs: int
    solved: int
    share_solved: float
    share_low: float
    share_high: float
    mean_steps_solved: float | None
    mean_steps_stuck: float | None
    mean_seconds: float
    n: int
    seed: int
    mean_expanded: float | None = None
    mean_largest_frontier: float | None = None
    heuristic: str | None = None
    illegal_moves: int | None = None
    false_claims: int | None = None
    first_fault: str | None = None

    def to_json(self) -> dict[str, object]:
        """The fields that apply."""
        always = [field.name for field in fields(self) if field.default is MISSING]
        return {k: value for k, value in asdict(self).items() if k in always or value is not None}


@dataclass(frozen=True)
class Comparison(Drawable):
    """A summary for each algorithm, and the options that were set."""

    n: int
    runs: int
    seed: int
    options: dict[str, float]
    summaries: tuple[Summary, ...]

    @property
    def title(self) -> str:
        """What was compared, in one line."""
        settings = [_setting(name, value) for name, value in self.options.items()]
        for heuristic in dict.fromkeys(s.heuristic for s in self.summaries if s.heuristic):
            names = [s.algorithm for s in self.summaries if s.heuristic == heuristic]
            only = f" for {listed(names)}" * (len(names) < len(self.summaries))
            settings.append(f"heuristic {heuristic}{only}")
        return ", ".join(
            [f"N={self.n:,}", plural(self.runs, "run"), f"seed {self.seed}", *settings]
        )

    def to_csv(self) -> str:
        """A header, and a line for each algorithm."""
        records = [summary.to_json() for summary in self.summaries]
        text = io.StringIO()
        keys = dict.fromkeys(key for record in records for key in record)
        writer = csv.DictWriter(text, list(keys), lineterminator="\n")
        writer.writeheader()
        writer.writerows(records)
        return text.getvalue()


def compare(
    n: int | NQueens,
    algorithms: Iterable[AnyAlgorithm] | AnyAlgorithm | None = None,
    runs: int = 100,
    seed: int | None = None,
    *,
    heuristic: object = None,
    on_summary: Callable[[Comparison], object] | None = None,
    budget: Budget | None = None,
    **options: float | None,
) -> Comparison:
    """Run each algorithm from the same random starts.

    An algorithm is a name or a function, as in `search`; the default is the nine local and
    backtracking searches. `heuristic` and the options of `search` go to those that take them.
    In place of N, a problem gives its size and its class. Backtracking uses neither the start nor
    chance, so it is run once, and that run stands for all. `on_summary` hears the comparison so
    far, each time that an algorithm has finished its runs.

    >>> [climbs] = compare(8, ["hill-climbing"], runs=100, seed=1, sideways=100).summaries
    >>> climbs.solved, round(climbs.mean_steps_solved)
    (94, 22)
    """
    if isinstance(algorithms, str) or not isinstance(algorithms, Iterable):
        algorithms = [] if algorithms is None else [algorithms]
    found = list(map(find_algorithm, list(algorithms) or COMPARED_BY_DEFAULT))
    chosen = [algorithm for place, algorithm in enumerate(found) if algorithm not in found[:place]]
    limit = as_budget(budget)
    problem: Any = n if is_problem(n) and hasattr(n, "state") else None
    for algorithm in chosen:
        size = algorithm.check_size(n if problem is None else len(row_list(problem.state)))
    settings = check_options(options, heuristic, *chosen)
    runs = whole_number(runs, "The number of runs")
    if not 1 <= runs <= MAX_RUNS:
        raise InputError(f"The number of runs must be from 1 to the limit of {MAX_RUNS:,}.")
    seed = seed_or_random(seed)

    def plans(algorithm: Algorithm) -> Iterator[Plan]:
        rng = Random(seed)  # Begun afresh for each algorithm, so that all get the same starts.
        distinct_runs = 1 if algorithm.backtracks else runs
        for done in range(distinct_runs):
            limit.report(f"Running {algorithm.name}", done, distinct_runs)
            start = random_rows(size, rng)
            yield make_plan(algorithm, start, rng.getrandbits(32), settings, heuristic, problem)

    summaries = []
    for algorithm in chosen:
        summaries.append(_summarise(plans(algorithm), runs, seed, limit))
        comparison = Comparison(size, runs, seed, settings, tuple(summaries))
        if on_summary:
            on_summary(comparison)
    return comparison


def _summarise(plans: Iterable[Plan], runs: int, seed: int, budget: Budget) -> Summary:
    figures: dict[str, list[int]] = defaultdict(list)
    endings: Counter[Ending] = Counter()
    seconds, first_fault = 0.0, None
    for plan in plans:
        started = time.perf_counter()
        result = SearchResult.of(Run(plan, budget).finish(reports=False))
        seconds += time.perf_counter() - started
        endings[result.status] += 1
        figures["solved" if result.solved else "stuck"].append(result.steps)
        for name in ("expanded", "largest_frontier") if plan.algorithm.has_frontier else ():
            figures[name].append(result[name])
        if result.status in (Ending.ILLEGAL_MOVE, Ending.FALSE_CLAIM) and not first_fault:
            first_fault = f"From {result.start}, with seed {result.seed}. {result.text}"

    solved = endings[Ending.SOLVED] * runs // endings.total()
    means = {name: fmean(numbers) for name, numbers in figures.items()}
    return Summary(
        result.algorithm,
        runs,
        solved,
        solved / runs,
        *wilson_interval(solved, runs),
        mean_steps_solved=means.get("solved"),
        mean_steps_stuck=means.get("stuck"),
        mean_seconds=seconds / endings.total(),
        n=result.n,
        seed=seed,
        mean_expanded=means.get("expanded"),
        mean_largest_frontier=means.get("largest_frontier"),
        heuristic=result.heuristic,
        illegal_moves=endings[Ending.ILLEGAL_MOVE] if plan.runs_users_code else None,
        false_claims=endings[Ending.FALSE_CLAIM] if plan.runs_users_code else None,
        first_fault=first_fault,
    )


def _setting(name: str, value: float) -> str:
    if name == "graph_search":
        return "graph search" if value else "tree search"
    return f"{name.replace('_', ' ')} {value:,}"


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """Wilson's confidence interval for a share, which stays sensible near 0 and 1.

    >>> [round(end, 3) for end in wilson_interval(14, 100)]
    [0.085, 0.221]
    """
    z = NormalDist().inv_cdf((1 + CONFIDENCE) / 2)
    centre = (successes + z * z / 2) / (trials + z * z)
    reach = z * math.sqrt(successes * (trials - successes) / trials + z * z / 4) / (trials + z * z)
    return centre - reach if successes else 0.0, centre + reach if successes < trials else 1.0
