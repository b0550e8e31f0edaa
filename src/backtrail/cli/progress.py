"""A command's budget, with its progress shown on a terminal."""

import sys
import threading
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from backtrail.core.budget import Budget, Progress, continued

QUIET_SECONDS = 0.6
REFRESH_SECONDS = 0.1
PACE_SECONDS = 3600  # The time left is judged by this much of the past.


@contextmanager
def working(stage: str, limit: float | Budget | None = None) -> Iterator[Budget]:
    """A budget for the work in the block. Print results after the block, not inside it.

    `limit` is in seconds, or it is an earlier stage's budget, whose deadline then holds here too.
    """
    budget = limit if isinstance(limit, Budget) else Budget(limit)
    if not sys.stderr.isatty():
        yield continued(budget, None)
        return
    reports, finished = deque([Progress(stage)], maxlen=1), threading.Event()
    (bar := threading.Thread(target=_show, args=(reports, finished), daemon=True)).start()
    try:
        yield continued(budget, reports.append)
    finally:
        finished.set()
        bar.join()


def _show(reports: deque[Progress], finished: threading.Event) -> None:
    """Draw the latest report. Quick work ends before the bar appears or Rich is imported."""
    if finished.wait(QUIET_SECONDS):
        return
    from rich import console, progress

    with progress.Progress(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=console.Console(stderr=True),
        speed_estimate_period=PACE_SECONDS,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    ) as display:
        while not finished.is_set():  # Each stage starts its own estimate of the time left.
            first = latest = reports[0]
            task = display.add_task(first.stage, total=first.total, completed=int(first.done))
            while (latest.stage, latest.total) == (first.stage, first.total):
                display.update(task, completed=latest.done)
                if finished.wait(REFRESH_SECONDS):
                    return
                latest = reports[0]
            display.remove_task(task)
