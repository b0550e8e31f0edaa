"""A command's budget, with its progress shown on a terminal."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from backtrail.budget import Budget, Progress

QUIET_SECONDS = 0.6
REFRESH_SECONDS = 0.1


@contextmanager
def working(stage: str, timeout: float | None = None) -> Iterator[Budget]:
    """A budget for the work in the block. Print results after the block, not inside it."""
    if not sys.stderr.isatty():
        yield Budget(timeout)
        return
    bar = _Bar(stage)
    bar.start()
    try:
        yield Budget(timeout, bar.update)
    finally:
        bar.finished.set()
        bar.join()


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
            progress.TimeRemainingColumn(),
            progress.TextColumn("{task.fields[left]}"),
            console=console.Console(stderr=True),
            speed_estimate_period=600,
            transient=True,
            redirect_stdout=False,
            redirect_stderr=False,
        )
        with display:
            while not self.finished.is_set():
                first = self.latest
                left = "left" if first.total else ""
                task = display.add_task(
                    first.stage, total=first.total, completed=int(first.done), left=left
                )
                while not self.finished.wait(REFRESH_SECONDS):
                    latest = self.latest
                    if (latest.stage, latest.total) != (first.stage, first.total):
                        break  # A new stage starts its own estimate of the time left.
                    display.update(task, completed=latest.done)
                display.remove_task(task)
