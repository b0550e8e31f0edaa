"""Many runs of several searches, all from the same starts."""

import csv
import io
import time
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from random import Random
from statistics import fmean
from typing import TYPE_CHECKING, Unpack

from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import seed_or_random, whole_number
from backtrail.core.errors import InputError
from backtrail.core.words import listed, plural
from backtrail.queens.board.rows import row_list
from backtrail.queens.lab.algorithms import (
    COMPARED_BY_DEFAULT,
    Algorithm,
    AnyAlgorithm,
    Options,
    check_applies,
    check_options,
    find_algorithm,
)
from backtrail.queens.lab.events import Ending
from backtrail.queens.lab.heuristics import Problem, is_problem
from backtrail.queens.lab.result import SearchResult
from backtrail.queens.lab.run import Plan, Run, make_plan
from backtrail.queens.lab.summary import Summary, wilson_interval
from backtrail.queens.problem import NQueens, random_rows

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MAX_RUNS = 10**6


@dataclass(frozen=True)
class Comparison:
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

    def figure(self) -> "Figure":
        """The share solved, the steps and the time of each algorithm."""
        from backtrail.render.queens.charts import comparison_figure

        return comparison_figure(self)

    def _repr_png_(self) -> bytes:
        from backtrail.render.figures import render

        return render(self.figure(), "png")


def compare(
    n: int | NQueens,
    algorithms: Iterable[AnyAlgorithm] | AnyAlgorithm | None = None,
    runs: int = 100,
    seed: int | None = None,
    *,
    heuristic: object = None,
    budget: Budget | None = None,
    **options: Unpack[Options],
) -> Comparison:
    """Run each algorithm from the same random starts.

    An algorithm is a name or a function, as in `search`; the default is the nine local and
    backtracking searches. `heuristic` and the options of `search` go to those that take them.
    In place of N, a problem gives its size and its class. Backtracking uses neither the start nor
    chance, so it is run once, and that run stands for all.

    >>> [climbs] = compare(8, ["hill-climbing"], runs=100, seed=1, sideways=100).summaries
    >>> climbs.solved, round(climbs.mean_steps_solved)
    (94, 22)
    """
    *_, whole = compare_in_turn(n, algorithms, runs, seed, as_budget(budget), options, heuristic)
    return whole


def compare_in_turn(
    size: int | Problem,
    algorithms: Iterable[AnyAlgorithm] | AnyAlgorithm | None,
    runs: int,
    seed: int | None,
    budget: Budget,
    options: Options,
    heuristic: object = None,
) -> Iterator[Comparison]:
    """The comparison so far, each time that an algorithm has finished its runs."""
    chosen = _choose(algorithms)
    problem = size if is_problem(size) and hasattr(size, "state") else None
    for algorithm in chosen:
        n = algorithm.check_size(size if problem is None else len(row_list(problem.state)))
    settings = check_options(options, *chosen)
    if heuristic is not None:
        check_applies("heuristic", *chosen)
    runs = whole_number(runs, "The number of runs")
    if not 1 <= runs <= MAX_RUNS:
        raise InputError(f"The number of runs must be from 1 to the limit of {MAX_RUNS:,}.")
    seed = seed_or_random(seed)

    def plans(algorithm: Algorithm) -> Iterator[Plan]:
        rng = Random(seed)  # Begun afresh for each algorithm, so that all get the same starts.
        distinct_runs = 1 if algorithm.backtracks else runs
        for done in range(distinct_runs):
            budget.report(f"Running {algorithm.name}", done, distinct_runs)
            start = random_rows(n, rng)
            yield make_plan(algorithm, start, rng.getrandbits(32), settings, heuristic, problem)

    summaries = []
    for algorithm in chosen:
        summaries.append(_summarise(plans(algorithm), runs, seed, budget))
        yield Comparison(n, runs, seed, settings, tuple(summaries))


def _choose(wanted: Iterable[AnyAlgorithm] | AnyAlgorithm | None) -> list[Algorithm]:
    if wanted is None:
        wanted = ()
    elif isinstance(wanted, str) or not isinstance(wanted, Iterable):
        wanted = [wanted]
    chosen: list[Algorithm] = []
    for algorithm in map(find_algorithm, list(wanted) or COMPARED_BY_DEFAULT):
        if algorithm not in chosen:
            chosen.append(algorithm)
    return chosen


def _summarise(plans: Iterable[Plan], runs: int, seed: int, budget: Budget) -> Summary:
    steps_solved: list[int] = []
    steps_stuck: list[int] = []
    expanded: list[int] = []
    frontiers: list[int] = []
    endings: Counter[Ending] = Counter()
    seconds, first_fault = 0.0, None
    for plan in plans:
        started = time.perf_counter()
        result = SearchResult.of(Run(plan, budget).finish(reports=False))
        seconds += time.perf_counter() - started
        endings[result.status] += 1
        (steps_solved if result.solved else steps_stuck).append(result.steps)
        if result.expanded is not None and result.largest_frontier is not None:
            expanded.append(result.expanded)
            frontiers.append(result.largest_frontier)
        if result.status in (Ending.ILLEGAL_MOVE, Ending.FALSE_CLAIM) and not first_fault:
            first_fault = f"From {result.start}, with seed {result.seed}. {result.text}"

    solved = len(steps_solved) * runs // endings.total()
    return Summary(
        result.algorithm,
        runs,
        solved,
        solved / runs,
        *wilson_interval(solved, runs),
        mean_steps_solved=_mean(steps_solved),
        mean_steps_stuck=_mean(steps_stuck),
        mean_seconds=seconds / endings.total(),
        n=result.n,
        seed=seed,
        mean_expanded=_mean(expanded),
        mean_largest_frontier=_mean(frontiers),
        heuristic=result.heuristic,
        illegal_moves=endings[Ending.ILLEGAL_MOVE] if plan.runs_users_code else None,
        false_claims=endings[Ending.FALSE_CLAIM] if plan.runs_users_code else None,
        first_fault=first_fault,
    )


def _mean(numbers: list[int]) -> float | None:
    return fmean(numbers) if numbers else None


def _setting(name: str, value: float) -> str:
    if name == "graph_search":
        return "graph search" if value else "tree search"
    return f"{name.replace('_', ' ')} {value:,}"
