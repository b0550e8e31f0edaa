"""The number of solutions: chooses a counter, runs its parts and adds them up."""

from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from pathlib import Path

from backtrail.core.budget import Budget, as_budget
from backtrail.core.errors import InputError
from backtrail.io import PathLike
from backtrail.queens.counting import recursive
from backtrail.queens.counting.checkpoint import check_path, open_checkpoint
from backtrail.queens.counting.cluster import check_address, cluster
from backtrail.queens.counting.compiled import JOIN, SYMMETRIC
from backtrail.queens.counting.cost import warning_of_length
from backtrail.queens.counting.records import CountRecords, Shard
from backtrail.queens.counting.split import Split, split_of
from backtrail.queens.counting.workers import (
    Workers,
    available_cores,
    check_workers,
    run_jobs,
    threads,
)
from backtrail.queens.limits import MAX_COUNTED, check_size

LARGEST_RECURSIVE = 12  # Up to here, plain Python is done sooner than Numba has loaded.

Listener = Callable[[str], None]


def count(
    n: int,
    workers: int | None = None,
    distinct: bool = False,
    *,
    checkpoint: PathLike | None = None,
    scheduler: str | None = None,
    budget: Budget | None = None,
    on_notice: Listener | None = None,
) -> int:
    """The number of ways to put n queens on an n×n board so that no two attack each other.

    `workers` is the most threads to use, by default one a core. With `distinct`, solutions that
    differ only by a turn or a flip of the board count as one. `checkpoint` names a file that
    records finished parts, from which the same call resumes. `scheduler` is the address of a Dask
    scheduler, whose workers then count the parts. `on_notice` is given a sentence near the start
    if the count will take over an hour, or takes over from shards that are missing.

    >>> count(8), count(8, distinct=True)
    (92, 12)
    """
    n, workers = check_size(n, MAX_COUNTED, "counting"), check_workers(workers)
    check_distinct(distinct)
    path = None if checkpoint is None else check_path(checkpoint)
    scheduler = None if scheduler is None else check_address(scheduler)
    budget = as_budget(budget)

    if n <= LARGEST_RECURSIVE and path is None and scheduler is None:
        return recursive.count_distinct(n, budget) if distinct else recursive.count_all(n, budget)
    total, _ = count_parts(n, None, workers, path, scheduler, budget, on_notice)
    return up_to_symmetry(n, total, workers, budget) if distinct else total


def check_distinct(distinct: object) -> None:
    if distinct not in (False, True):
        raise InputError(f"`distinct` is True or False, not {distinct!r:.30}.")


def count_parts(
    n: int,
    shard: Shard | None,
    workers: int | None,
    path: Path | None,
    scheduler: str | None,
    budget: Budget,
    on_notice: Listener | None,
) -> tuple[int, range]:
    """Finish all the parts, or a shard's. Returns the sum of their counts, and which they are."""
    with ExitStack() as stack:
        checkpoint = stack.enter_context(open_checkpoint(path, n, shard)) if path else None
        records = checkpoint.records if checkpoint else CountRecords(split_of(n))
        split, finished = records.split, records.finished
        parts = shard.parts(split) if shard else range(split.parts)
        known = [solutions for part, solutions in finished.items() if part in parts]
        total, done = sum(known), len(known)
        if done == len(parts):
            return total, parts
        if on_notice and records.shards and not shard:
            on_notice(f"{records.gaps()} They will be counted now.")

        if scheduler is None:
            pool = stack.enter_context(_join_threads(split, workers, budget))
        else:
            pool = stack.enter_context(cluster(scheduler, split, workers, budget))
        share = (len(parts) - done) / split.parts
        if on_notice and (warning := warning_of_length(split, share, pool.cores(), budget)):
            on_notice(warning if path else f"{warning} With no checkpoint, a stop loses it all.")

        stage = f"Counting {n} queens"
        budget.report(stage, done, len(parts))
        to_do = (part for part in parts if part not in finished)
        for part, solutions in run_jobs(pool, to_do, budget):
            if checkpoint:
                checkpoint.record(part, solutions)
            total, done = total + solutions, done + 1
            budget.report(stage, done, len(parts))
    return total, parts


def _join_threads(
    split: Split, workers: int | None, budget: Budget
) -> AbstractContextManager[Workers[int, int]]:
    join = JOIN.load(budget)(split.n)
    # A thread that gets only a few short parts does not repay its scratch space.
    size = min(workers or available_cores(), max(split.parts // 6, 4))
    return threads(partial(join.count_part, split), size, join.stop)


def up_to_symmetry(n: int, total: int, workers: int | None, budget: Budget) -> int:
    """Burnside's lemma: the mean, over the 8 symmetries, of the solutions left unchanged.

    No flip leaves a solution unchanged, for a queen and its mirror image attack each other.
    """
    if n == 1:
        return total

    count_unchanged = SYMMETRIC.load(budget)
    from backtrail.queens.counting.kernels.vectors import new_flag

    stage, stop = "Counting the symmetric solutions", new_flag()
    budget.report(stage)

    def unchanged(column: int) -> int:
        # A quarter turn either way leaves the same solutions unchanged.
        return count_unchanged(n, 2, column, stop) + 2 * count_unchanged(n, 1, column, stop)

    with threads(unchanged, workers or available_cores(), stop) as pool:
        for done, (_, solutions) in enumerate(run_jobs(pool, range(n), budget), start=1):
            total += solutions
            budget.report(stage, done, n)
    return total // 8
