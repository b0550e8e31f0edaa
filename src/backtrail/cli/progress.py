"""A command's budget, with its progress shown on a terminal."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from backtrail.core.budget import Budget, Progress, continued
from backtrail.core.words import in_time_unit, plural

QUIET_SECONDS = 0.6
REFRESH_SECONDS = 0.1


@contextmanager
def working(stage: str, limit: float | Budget | None = None) -> Iterator[Budget]:
    """A budget for the work in the block. Print results after the block, not inside it.

    `limit` is in seconds, or it is an earlier stage's budget, whose deadline then holds here too.
    """
    budget = limit if isinstance(limit, Budget) else Budget(limit)
    if not sys.stderr.isatty():
        yield continued(budget, None)
        return
    bar = _Bar(stage)
    bar.start()
    try:
        yield continued(budget, bar.update)
    finally:
        bar.finished.set()
        bar.join()


def time_left(first: Progress, latest: Progress, elapsed: float) -> str:
    """An estimate from the pace between two reports, or nothing if there is no pace yet.

    >>> time_left(Progress("", 10, 100), Progress("", 20, 100), 30)
    '4 minutes left'
    """
    if latest.total is None or latest.done <= first.done:
        return ""
    seconds = elapsed * (latest.total - latest.done) / (latest.done - first.done)
    amount, unit = in_time_unit(seconds)
    return f"{plural(round(amount), unit)} left"


class _Bar(threading.Thread):
    """Draws the latest progress. Quick work ends before the bar appears or Rich is imported."""

    def __init__(self, stage: str) -> None:
        super().__init__(daemon=True)
        self.latest = Progress(stage)
        self.finished = threading.Event()

    def update(self, progress: Progress) -> None:
        self.latest = progress

    def run(self) -> None:
        if self.finished.wait(QUIET_SECONDS):
            return
        from rich import console, progress

        display = progress.Progress(
            progress.TextColumn("{task.description}", markup=False),
            progress.BarColumn(),
            progress.TaskProgressColumn(),
            progress.TextColumn("{task.fields[left]}"),
            console=console.Console(stderr=True),
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        with display:
            while not self.finished.is_set():
                first = self.latest
                started = time.monotonic()
                task = display.add_task(
                    first.stage, total=first.total, completed=int(first.done), left=""
                )
                while not self.finished.wait(REFRESH_SECONDS):
                    latest = self.latest
                    if (latest.stage, latest.total) != (first.stage, first.total):
                        break  # A new stage starts its own estimate of the time left.
                    left = time_left(first, latest, time.monotonic() - started)
                    display.update(task, completed=latest.done, left=left)
                display.remove_task(task)
