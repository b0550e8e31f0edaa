"""No sandbox: the guest runs in a plain process, with the user's rights, libraries and files."""

import os
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

from backtrail.core.budget import POLL_SECONDS, Budget
from backtrail.course.sandbox.host import MAX_REPLY_BYTES, Connection, GuestLost, Host, guest_files

MEMORY_BYTES = 2**30
START_SECONDS = 20.0  # Allowed on top of each limit: a large library's first import is slow.

_SETTINGS = {
    "MPLBACKEND": "Agg",
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",  # So that a set of strings has the same order in every run.
    "PYTHONUTF8": "1",
}
# The pipes are moved off the standard streams, which then lead nowhere.
_SERVE = f"""
import contextlib, os, sys
with contextlib.suppress(ImportError, ValueError, OSError):
    import resource
    resource.setrlimit(resource.RLIMIT_DATA, ({MEMORY_BYTES}, {MEMORY_BYTES}))
sys.path.insert(0, sys.argv[1])
from backtrail_guest import handle
requests, replies = open(os.dup(0)), open(os.dup(1), "w")
for stream in (0, 1):
    os.dup2(os.open(os.devnull, os.O_RDWR), stream)
for request in requests:
    print(handle(request), file=replies, flush=True)
os._exit(0)
"""


def process_host(budget: Budget) -> Host:
    async def start() -> Connection:
        return _Process(budget)

    return start


class _Process:
    def __init__(self, budget: Budget) -> None:
        self._budget, self._reader = budget, ThreadPoolExecutor(1)
        self._folder = TemporaryDirectory(prefix="backtrail-", ignore_cleanup_errors=True)
        guest, scratch = Path(self._folder.name, "guest"), Path(self._folder.name, "student")
        scratch.mkdir()
        for name, text in guest_files().items():
            (guest / name).parent.mkdir(parents=True, exist_ok=True)
            (guest / name).write_text(text, "utf-8")
        self._child = subprocess.Popen(
            [sys.executable, "-P", "-c", _SERVE, str(guest)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=scratch,
            env=os.environ | _SETTINGS,
            start_new_session=True,
        )

    async def exchange(self, request: str, seconds: float) -> str:
        deadline = time.monotonic() + seconds + START_SECONDS
        job = self._reader.submit(self._exchange, request)
        while not wait([job], POLL_SECONDS).done:
            self._budget.check()
            if time.monotonic() > deadline:
                raise GuestLost("time")
        if not (reply := job.result()):
            raise GuestLost("crash")
        return reply.decode(errors="replace")

    def _exchange(self, request: str) -> bytes:
        assert self._child.stdin and self._child.stdout
        with suppress(OSError):
            self._child.stdin.write(f"{request}\n".encode())
            self._child.stdin.flush()
            return self._child.stdout.readline(MAX_REPLY_BYTES)
        return b""

    def close(self) -> None:
        if self._child.returncode is None:
            if sys.platform != "win32":
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(self._child.pid, signal.SIGKILL)
            self._child.kill()
            self._child.wait()
            self._reader.submit(self._child.__exit__, None, None, None)  # It closes the pipes.
            self._reader.shutdown(wait=False)
            self._folder.cleanup()
