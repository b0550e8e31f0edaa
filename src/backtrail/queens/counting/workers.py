"""Hands out parts, or other jobs, to workers, and collects their results."""

import os
import queue
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, TypeVar

from backtrail.core.budget import POLL_SECONDS, Budget
from backtrail.core.checks import at_least

if TYPE_CHECKING:
    from backtrail.queens.counting.kernels.vectors import Flag

T = TypeVar("T")
R = TypeVar("R")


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
