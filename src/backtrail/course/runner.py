"""Run a job in a process of its own, in an empty folder, and leave nothing behind.

This guards against accidents. It is no sandbox: the job has all the user's rights.

The job goes to the child as a pickle. What comes back is JSON, one object a line, which is safe to
read whatever the child has done: `item` for what the job yields, `cpu` as a sign of life, and
`done` or `error` at the end.
"""

import json
import os
import pickle
import queue
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Generator, Iterable
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from backtrail.core.budget import POLL_SECONDS, Budget, as_budget
from backtrail.core.errors import InputError
from backtrail.course.confinement import MEMORY_BYTES, OUT_OF_MEMORY

LONGEST_MESSAGE = 64 * 2**20
GRACE_SECONDS = 5.0
START_SECONDS = 60.0

_SETTINGS = {
    "MPLBACKEND": "Agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",  # So that a set of strings has the same order in every run.
    "PYTHONUTF8": "1",
}


class ChildDied(Exception):
    """The process crashed, or had to be killed. The message says which."""


def run_apart(
    job: Callable[..., Iterable[Any]],
    *arguments: Any,
    seconds: float,
    cpu_seconds: float | None = None,
    budget: Budget | None = None,
) -> Generator[Any, None, None]:
    """What `job(*arguments)`, a module-level generator of plain data, yields in a new process.

    The process is killed if it is stuck for `seconds`, or works for `cpu_seconds` (three times
    `seconds` unless given) between two items. The job's `InputError` is raised here.
    """
    paths = [str(Path(__file__).parents[2]), *os.environ.get("PYTHONPATH", "").split(os.pathsep)]
    search_path = os.pathsep.join(str(Path(path).absolute()) for path in paths if path)
    with tempfile.TemporaryDirectory(prefix="backtrail-", ignore_cleanup_errors=True) as folder:
        child = subprocess.Popen(
            [sys.executable, "-P", "-m", "backtrail.course.confinement"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=folder,
            env=os.environ | _SETTINGS | {"PYTHONPATH": search_path},
            start_new_session=True,
        )
        assert child.stdin and child.stdout
        try:
            with suppress(OSError):  # If it has died already, `_listen` says so.
                pickle.dump((job, arguments), child.stdin)
                child.stdin.flush()
            most_cpu = (cpu_seconds or 3 * seconds) + GRACE_SECONDS
            yield from _listen(child, seconds + GRACE_SECONDS, most_cpu, as_budget(budget))
        finally:
            _kill(child)


def _listen(
    child: "subprocess.Popen[bytes]", longest_silence: float, most_cpu: float, budget: Budget
) -> Generator[Any, None, None]:
    messages: queue.Queue[dict[str, Any] | None] = queue.Queue()
    threading.Thread(target=_read, args=(child.stdout, messages), daemon=True).start()
    deadline, cpu_at_item = time.monotonic() + START_SECONDS, 0.0
    while True:
        budget.check()
        try:
            message = messages.get(timeout=POLL_SECONDS)
        except queue.Empty:
            if time.monotonic() > deadline:
                raise ChildDied("It was stuck, and had to be stopped.") from None
            continue
        if message is None:
            raise ChildDied(_cause_of_death(child))
        if "done" in message:
            return
        if "error" in message:
            raise (InputError if message["is_input"] else ChildDied)(message["error"])
        if "item" in message:
            cpu_at_item = message["cpu"]
            yield message["item"]
        elif message["cpu"] - cpu_at_item > most_cpu:
            raise ChildDied("It ran past its time limit, and had to be stopped.")
        deadline = time.monotonic() + longest_silence


def _read(stream: IO[bytes], messages: "queue.Queue[dict[str, Any] | None]") -> None:
    with stream, suppress(ValueError, OSError):
        while isinstance(message := json.loads(stream.readline(LONGEST_MESSAGE)), dict):
            if "cpu" in message:
                messages.put(message)
    messages.put(None)


def _cause_of_death(child: "subprocess.Popen[bytes]") -> str:
    try:
        status = child.wait(GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        return "It broke its link with the program that runs it."
    if status == OUT_OF_MEMORY:
        return f"It went over the limit of {MEMORY_BYTES >> 20:,} MB of memory."
    cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
    return f"It crashed or ended Python itself ({cause})."


def _kill(child: "subprocess.Popen[bytes]") -> None:
    """End the child and all that it started. On Windows, its job object sees to those."""
    if sys.platform != "win32":
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
    child.kill()
    child.wait()
    if child.stdin:
        with suppress(OSError):
            child.stdin.close()
