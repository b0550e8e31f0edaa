"""Hands out parts to workers, and collects their counts."""

import os
import queue
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, NamedTuple

from backtrail.budget import POLL_SECONDS, Budget

if TYPE_CHECKING:
    from backtrail.queens.counting.vectors import Flag


class Workers(NamedTuple):
    """Somewhere to run parts: threads here, or a cluster."""

    submit: Callable[[int], Any]  # Starts a part, and returns its future.
    room: Callable[[], int]  # How many parts should be under way at once.


def run_parts(workers: Workers, parts: Iterable[int], budget: Budget) -> Iterator[tuple[int, int]]:
    """Each part with its count, exactly once, as they finish.

    Parts are handed out a few at a time, since a large board has more than memory could hold.
    """
    finished: queue.SimpleQueue[tuple[int, int] | BaseException] = queue.SimpleQueue()

    def start(part: int) -> None:
        def collect(future: Any) -> None:
            try:
                finished.put((part, future.result()))
            except BaseException as error:
                finished.put(error)

        workers.submit(part).add_done_callback(collect)

    waiting = iter(parts)
    upcoming, under_way = next(waiting, None), 0
    while upcoming is not None or under_way:
        budget.check()
        if under_way < workers.room() and upcoming is not None:
            start(upcoming)
            upcoming, under_way = next(waiting, None), under_way + 1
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
def threads(count_part: Callable[[int], int], size: int, stop: "Flag") -> Iterator[Workers]:
    """Threads that run `count_part`. Leaving the block raises `stop`, and waits for them to end.

    The flag is raised only when nobody is left to read a count, so none that it cut short is used.
    """
    pool = ThreadPoolExecutor(size, thread_name_prefix="backtrail-count")
    try:
        yield Workers(lambda part: pool.submit(count_part, part), lambda: 3 * size)
    finally:
        stop[0] = 1
        pool.shutdown(cancel_futures=True)


def available_cores() -> int:
    """The cores that this process may use."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
