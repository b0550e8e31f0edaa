"""Hands out parts, or other jobs, to threads or to a Dask cluster, and collects their results.

Importing this module imports neither Numba nor NumPy nor Dask.
"""

import logging
import math
import os
import queue
import re
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from backtrail.core.budget import POLL_SECONDS, Budget, wait_for
from backtrail.core.checks import at_least
from backtrail.core.errors import InputError, LimitReached
from backtrail.core.tiers import TunedTier
from backtrail.core.words import quoted
from backtrail.queens.counting.split import RECIPES, Split, is_dense, split_of

if TYPE_CHECKING:
    from backtrail.queens.counting.join import Join
    from backtrail.queens.counting.kernels.vectors import Flag

T = TypeVar("T")
R = TypeVar("R")

CONNECT_SECONDS = 5
_CLOSE_SECONDS = 0.4
_ASK_SECONDS = 1

_ADDRESS = re.compile(r"(?:[a-z]+://)?(?:[\w.-]+|\[[\w:.%]+\]):(?P<port>[0-9]{1,5})")


def _compile(dense: bool) -> "type[Join]":
    from backtrail.queens.counting.join import Join

    for part in range(split_of(4).parts):
        Join(4, dense=dense).count_part(split_of(4), part)
    return Join


_DENSE = TunedTier("queens counter", partial(_compile, dense=True))
_SPARSE = TunedTier("counter for large boards", partial(_compile, dense=False))


def load_join(n: int, budget: Budget) -> "type[Join]":
    """The tuned counter, with the kernels that an n×n board needs."""
    dark = [family.dark_queens for family in split_of(n).families]
    if not all(is_dense(n, max(queens, n - queens)) for queens in dark):
        _SPARSE.load(budget)
    return _DENSE.load(budget)


@dataclass(frozen=True)
class Workers(Generic[T, R]):
    """Somewhere to run jobs: threads here, or a cluster."""

    submit: Callable[[T], Future[R]]
    cores: Callable[[], int]  # How many jobs can run at once.
    room: Callable[[], int]  # How many should be under way, so that no core has to wait.


def run_jobs(workers: Workers[T, R], jobs: Iterable[T], budget: Budget) -> Iterator[tuple[T, R]]:
    """Each job with its result, exactly once, as they finish.

    A job is drawn only when there is room for it, since a large board has too many to hand out.
    """
    finished: queue.SimpleQueue[tuple[T, R] | BaseException] = queue.SimpleQueue()

    def start(job: T) -> None:
        def collect(future: Future[R]) -> None:
            try:
                finished.put((job, future.result()))
            except BaseException as error:
                finished.put(error)

        workers.submit(job).add_done_callback(collect)

    waiting, more, under_way = iter(jobs), True, 0
    while more or under_way:
        budget.check()
        if more and under_way < workers.room():
            try:
                start(next(waiting))
                under_way += 1
            except StopIteration:
                more = False
            continue
        try:
            outcome = finished.get(timeout=POLL_SECONDS)
        except queue.Empty:
            continue
        if isinstance(outcome, BaseException):
            raise outcome
        under_way -= 1
        yield outcome


@contextmanager
def threads(
    work: Callable[[T], R], size: int, stop: "Flag", jobs_each: int = 3
) -> Iterator[Workers[T, R]]:
    """Threads that run `work`. Leaving the block raises `stop`, and waits for them to end.

    The flag is raised only when nobody is left to read a result, so none that it cut short is used.
    """
    pool = ThreadPoolExecutor(size, thread_name_prefix="backtrail-count")
    try:
        yield Workers(
            lambda job: pool.submit(work, job),
            lambda: min(size, available_cores()),
            lambda: jobs_each * size,
        )
    finally:
        stop[0] = 1
        pool.shutdown(cancel_futures=True)


def check_workers(workers: object) -> int | None:
    """The most threads to use, or None for one a core."""
    return None if workers is None else at_least(1, workers, "The number of workers")


def available_cores() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def check_address(address: object) -> str:
    """A scheduler's address, with a host and a port."""
    match = _ADDRESS.fullmatch(address.strip()) if isinstance(address, str) else None
    if match is None or not 0 < int(match["port"]) < 2**16:
        raise InputError(
            f"{quoted(str(address), 60)} is no scheduler's address. "
            "Write it like tcp://HOST:8786, as `dask scheduler` prints it."
        )
    return match[0]


@contextmanager
def cluster(
    address: str, split: Split, most: int | None, budget: Budget
) -> Iterator[Workers[int, int]]:
    """The workers of the scheduler at `address`, to be given at `most` so many parts at once.

    Dask itself redoes the parts of a worker that dies.
    """
    budget.report("Connecting to the scheduler")
    client = wait_for(lambda: _connect(address), budget)
    from distributed import KilledWorker

    size = _ThreadCount(client, budget)

    def submit(part: int) -> Any:
        return client.submit(count_remotely, split.name, split.n, part, pure=False)

    try:
        while not size.threads():
            budget.report("Waiting for a Dask worker to join")
            time.sleep(0.1)
        yield Workers(
            submit,
            lambda: min(size.threads(), most or size.threads()),
            lambda: most or 2 * size.threads(),
        )
    except (InputError, LimitReached):
        raise
    except KilledWorker:
        raise LimitReached(
            "One part was on several workers when they died, so Dask gave it up. "
            "See the workers' logs, then run the count again."
        ) from None
    except Exception as error:
        if isinstance(error, CancelledError | OSError) or client.status != "running":
            raise LimitReached(
                f"Lost the Dask scheduler at {address}. Start it and run the count again: "
                "with a checkpoint, the count goes on from where it was."
            ) from None
        raise InputError(
            f"The cluster could not run a part ({error!r:.200}). Install the same versions of "
            "Python and Backtrail for the scheduler and every worker."
        ) from error
    finally:
        _close(client)


def _close(client: Any) -> None:
    """Close in little time, even if the scheduler hangs, and in silence, even if it is gone."""

    def nothing(record: logging.LogRecord) -> bool:
        return False

    log = logging.getLogger("distributed.client")
    log.addFilter(nothing)
    try:
        with suppress(LimitReached, OSError):
            wait_for(client.close, Budget(_CLOSE_SECONDS))
    finally:
        log.removeFilter(nothing)


def _connect(address: str) -> Any:
    import asyncio

    try:
        from distributed import Client
    except ImportError:
        raise InputError(
            "Counting on a cluster needs Dask, which comes with the extra `cluster`. "
            'In your clone of Backtrail, run: pip install ".[cluster]"'
        ) from None
    try:
        # A Client waits for ever on a port that accepts and stays silent, and one that failed to
        # start hangs when it is collected. So first ask who is there.
        if asyncio.run(asyncio.wait_for(_who_is_at(address), CONNECT_SECONDS)) == "Scheduler":
            return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError:
        pass
    except Exception as error:  # An unknown scheme, or TLS without certificates.
        raise InputError(f"Cannot connect to {address}: {error}") from None
    raise InputError(
        f"No Dask scheduler answered at {address}. "
        "Start one with `dask scheduler`, and give the address that it prints."
    )


async def _who_is_at(address: str) -> object:
    from distributed import Security, rpc

    credentials = Security().get_connection_args("client")
    async with rpc(address, connection_args=credentials) as server:
        return (await server.identity())["type"]


class _ThreadCount:
    """How many threads the cluster has. Workers come and go, so it asks again now and then."""

    def __init__(self, client: Any, budget: Budget) -> None:
        self._client, self._budget = client, budget
        self._threads, self._asked = 0, -math.inf

    def threads(self) -> int:
        if time.monotonic() - self._asked > _ASK_SECONDS:
            self._threads = sum(wait_for(self._client.nthreads, self._budget).values())
            self._asked = time.monotonic()
        return self._threads


def count_remotely(split_name: str, n: int, part: int) -> int:
    """The task that a worker runs. It refuses a part that its own version would cut otherwise."""
    if split_name not in RECIPES:
        raise InputError(
            f"A worker does not know the split {split_name}. "
            "Install the same version of Backtrail on every machine."
        )
    return _join_for(n).count_part(split_of(n, split_name), part)


@lru_cache(maxsize=1)
def _join_for(n: int) -> "Join":
    """One for all of a worker's parts, so that they share grids and scratch space."""
    return load_join(n, Budget())(n)
