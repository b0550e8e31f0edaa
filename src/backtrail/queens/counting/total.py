"""The number of solutions: chooses a counter, runs its parts or a shard's, and adds them up."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, ExitStack
from functools import partial
from typing import TYPE_CHECKING

from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import whole_number
from backtrail.core.errors import InputError
from backtrail.core.tiers import TunedTier, can_compile
from backtrail.io import PathLike
from backtrail.queens.counting import recursive
from backtrail.queens.counting.checkpoint import (
    MAX_FILES,
    CountRecords,
    Shard,
    check_path,
    open_checkpoint,
    read_checkpoints,
)
from backtrail.queens.counting.estimate import warning_of_length
from backtrail.queens.counting.split import Split, split_of
from backtrail.queens.counting.workers import (
    Workers,
    available_cores,
    check_address,
    check_workers,
    cluster,
    load_join,
    run_jobs,
    threads,
)
from backtrail.queens.limits import MAX_COUNTED, check_size

if TYPE_CHECKING:
    from backtrail.queens.counting.kernels.symmetric import SymmetricSearch

MAX_RECURSIVE = 12  # Up to this N, plain Python is done sooner than Numba has loaded.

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
    _check_distinct(distinct)
    budget = as_budget(budget)
    if (n <= MAX_RECURSIVE or not can_compile()) and checkpoint is None and scheduler is None:
        return recursive.count_distinct(n, budget) if distinct else recursive.count_all(n, budget)
    total, _ = _count_parts(n, None, workers, checkpoint, scheduler, budget, on_notice)
    return _up_to_symmetry(n, total, workers, budget) if distinct else total


def count_shard(
    n: int,
    shard: int,
    shards: int,
    checkpoint: PathLike,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    budget: Budget | None = None,
    on_notice: Listener | None = None,
) -> range:
    """Count one of `shards` shares, numbered from 1, into `checkpoint`. The rest is as for `count`.

    Returns the numbers of the shard's parts. Their sum is no count of anything, and stays in the
    file until `merge_shards` has them all.
    """
    n = check_size(n, MAX_COUNTED, "counting")
    shard, shards = whole_number(shard, "The shard"), whole_number(shards, "The number of shards")
    if not 1 <= shards <= MAX_FILES:
        raise InputError(f"The number of shards must be from 1 to {MAX_FILES:,}.")
    if not 1 <= shard <= shards:
        raise InputError(f"There is no shard {shard}: they are numbered from 1 to {shards}.")
    if checkpoint is None:
        raise InputError(
            "A shard is counted into a file of its own. Name one.", option="checkpoint"
        )
    share, workers, budget = Shard(shard, shards), check_workers(workers), as_budget(budget)
    return _count_parts(n, share, workers, checkpoint, scheduler, budget, on_notice)[1]


def merge_shards(
    n: int,
    checkpoints: PathLike | Iterable[PathLike],
    *,
    distinct: bool = False,
    workers: int | None = None,
    budget: Budget | None = None,
) -> int:
    """The number of solutions, from checkpoints, or folders of them, that hold every part.

    If any part is lacking, the `InputError` names the shards that are missing or unfinished.
    """
    n, workers = check_size(n, MAX_COUNTED, "counting"), check_workers(workers)
    _check_distinct(distinct)
    budget = as_budget(budget)
    records = read_checkpoints(n, checkpoints, budget)
    if len(records.finished) < records.split.parts:
        raise InputError(f"{records.gaps()} There is no total until they are counted.")
    total = sum(records.finished.values())
    return _up_to_symmetry(n, total, workers, budget) if distinct else total


def _check_distinct(distinct: object) -> None:
    if distinct not in (False, True):
        raise InputError(f"`distinct` is True or False, not {distinct!r:.30}.")


def _count_parts(
    n: int,
    shard: Shard | None,
    workers: int | None,
    file: PathLike | None,
    scheduler: str | None,
    budget: Budget,
    on_notice: Listener | None,
) -> tuple[int, range]:
    """Finish all the parts, or a shard's. Returns the sum of their counts, and which they are."""
    path = None if file is None else check_path(file)
    scheduler = None if scheduler is None else check_address(scheduler)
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
    join = load_join(split.n, budget)(split.n)
    # A thread that gets only a few short parts does not repay its scratch space.
    size = min(workers or available_cores(), max(split.parts // 6, 4))
    return threads(partial(join.count_part, split), size, join.stop)


def _compile_symmetric() -> "type[SymmetricSearch]":
    from backtrail.queens.counting.kernels.symmetric import SymmetricSearch

    SymmetricSearch(1).count_column(0)
    return SymmetricSearch


_SYMMETRIC = TunedTier("counter of symmetric solutions", _compile_symmetric)


def _up_to_symmetry(n: int, total: int, workers: int | None, budget: Budget) -> int:
    """Burnside's lemma: the mean, over the 8 symmetries, of the solutions left unchanged.

    No flip leaves a solution unchanged, for a queen and its mirror image attack each other.
    """
    if n == 1:
        return total

    search, stage = _SYMMETRIC.load(budget)(n), "Counting the symmetric solutions"
    budget.report(stage)
    with threads(search.count_column, workers or available_cores(), search.stop) as pool:
        for done, (_, solutions) in enumerate(run_jobs(pool, range(n), budget), start=1):
            total += solutions
            budget.report(stage, done, n)
    return total // 8
