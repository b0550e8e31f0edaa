"""A count in shares, for machines that have no way to talk: each fills a checkpoint of its own."""

from collections.abc import Iterable

from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import whole_number
from backtrail.core.errors import InputError
from backtrail.io import PathLike
from backtrail.queens.counting.checkpoint import MOST_FILES, check_path, read_checkpoints
from backtrail.queens.counting.cluster import check_address
from backtrail.queens.counting.records import Shard
from backtrail.queens.counting.total import Listener, check_distinct, count_parts, up_to_symmetry
from backtrail.queens.counting.workers import check_workers
from backtrail.queens.limits import MAX_COUNTED, check_size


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
    if not 1 <= shards <= MOST_FILES:
        raise InputError(f"The number of shards must be from 1 to {MOST_FILES:,}.")
    if not 1 <= shard <= shards:
        raise InputError(f"There is no shard {shard}: they are numbered from 1 to {shards}.")
    if checkpoint is None:
        raise InputError(
            "A shard is counted into a file of its own. Name one.", option="checkpoint"
        )
    path, workers = check_path(checkpoint), check_workers(workers)
    scheduler = None if scheduler is None else check_address(scheduler)
    budget = as_budget(budget)
    return count_parts(n, Shard(shard, shards), workers, path, scheduler, budget, on_notice)[1]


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
    check_distinct(distinct)
    budget = as_budget(budget)
    records = read_checkpoints(n, checkpoints, budget)
    if len(records.finished) < records.split.parts:
        raise InputError(f"{records.gaps()} There is no total until they are counted.")
    total = sum(records.finished.values())
    return up_to_symmetry(n, total, workers, budget) if distinct else total
