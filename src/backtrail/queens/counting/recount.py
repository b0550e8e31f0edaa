"""The child process of `verify`. It reads a job, and prints what it finds, as lines of JSON."""

import json
import os
import signal
import sys
import threading
import time
from functools import partial

from backtrail.core.budget import Budget
from backtrail.queens.counting.compiled import JOIN
from backtrail.queens.counting.split import split_of
from backtrail.queens.counting.workers import run_jobs, threads


def recount(n: int, name: str, parts: list[int], seconds: float, workers: int) -> None:
    join = JOIN.load(Budget())(n)
    from backtrail.queens.counting.kernels.vectors import vector_path

    threading.Thread(target=_end_with_parent, daemon=True).start()
    print(json.dumps(vector_path()), flush=True)
    end = time.monotonic() + seconds
    in_time = (part for i, part in enumerate(parts) if i < workers or time.monotonic() < end)
    count_part = partial(join.count_part, split_of(n, name))
    with threads(count_part, workers, join.stop, jobs_each=1) as pool:
        for outcome in run_jobs(pool, in_time, Budget()):
            print(json.dumps(outcome), flush=True)


def _end_with_parent() -> None:
    os.read(sys.stdin.fileno(), 1)  # Nothing more is sent, so this returns when the pipe closes.
    os._exit(1)


if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # The parent hears Ctrl-C too, and ends this.
    recount(**json.loads(sys.stdin.readline()))
