"""The child's side of `runner`: set the limits, do the job, and end when the parent does."""

import ctypes
import gc
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
from collections import deque
from contextlib import suppress
from typing import Any

from backtrail.core.errors import InputError

MEMORY_BYTES = 2**30
FILE_BYTES = 64 * 2**20
OUT_OF_MEMORY = 86  # An exit status.
BEAT_SECONDS = 0.2
IDLE_SECONDS = 0.025  # In ten beats, the watching threads use less processor time than this.

if sys.platform == "win32":

    def _set_limits() -> None:
        """Join a job object. This process holds its only handle, so all in it end with us."""
        size, word = ctypes.c_size_t, ctypes.c_uint32

        class Limits(ctypes.Structure):  # JOBOBJECT_EXTENDED_LIMIT_INFORMATION
            _fields_ = (
                ("times", ctypes.c_int64 * 2),
                ("flags", word),
                ("working_set", size * 2),
                ("processes", word),
                ("affinity", size),
                ("classes", word * 2),
                ("io_counters", ctypes.c_uint64 * 6),
                ("process_memory", size),
                ("job_memory", size),
                ("peaks", size * 2),
            )

        job_memory, no_crash_dialog, kill_on_close, extended_limits = 0x200, 0x400, 0x2000, 9
        limits = Limits(flags=job_memory | no_crash_dialog | kill_on_close, job_memory=MEMORY_BYTES)
        kernel = ctypes.WinDLL("kernel32")
        kernel.CreateJobObjectW.restype = kernel.GetCurrentProcess.restype = ctypes.c_void_p
        job = ctypes.c_void_p(kernel.CreateJobObjectW(None, None))
        kernel.SetInformationJobObject(
            job, extended_limits, ctypes.byref(limits), ctypes.sizeof(limits)
        )
        kernel.AssignProcessToJobObject(job, ctypes.c_void_p(kernel.GetCurrentProcess()))

    def _is_over_memory() -> bool:
        return False  # The job object refuses the memory instead.

    def _end_all() -> None:
        os._exit(1)

else:
    import resource

    def _set_limits() -> None:
        for kind, most in (
            (resource.RLIMIT_DATA, MEMORY_BYTES),
            (resource.RLIMIT_FSIZE, FILE_BYTES),
            (resource.RLIMIT_CORE, 0),
        ):
            with suppress(ValueError, OSError):  # It is lower already, or not to be had here.
                resource.setrlimit(kind, (most, most))
        # What she starts must stay in our process group, which is killed as one.
        start = subprocess.Popen.__init__

        def start_in_group(self: Any, *arguments: Any, **settings: Any) -> None:
            settings.update(start_new_session=False, process_group=None)
            start(self, *arguments, **settings)

        subprocess.Popen.__init__ = start_in_group  # type: ignore[method-assign]
        for name in ("setsid", "setpgid", "setpgrp"):
            setattr(os, name, lambda *arguments: None)

    def _is_over_memory() -> bool:
        """macOS takes the limit on memory but does not keep it."""
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
        return sys.platform == "darwin" and peak > MEMORY_BYTES

    def _end_all() -> None:
        os.killpg(os.getpid(), signal.SIGKILL)


class _Link:
    """The pipes to the parent, moved off the standard streams, which lead nowhere afterwards."""

    def __init__(self) -> None:
        self.incoming = os.fdopen(os.dup(0), "rb")
        self._outgoing = os.fdopen(os.dup(1), "wb")
        self._lock = threading.Lock()
        self._pid = os.getpid()
        nowhere = os.open(os.devnull, os.O_RDWR)
        os.dup2(nowhere, 0)
        os.dup2(nowhere, 1)

    def send(self, **message: object) -> None:
        if os.getpid() != self._pid:  # She forked, and this is the copy.
            os._exit(0)
        line = json.dumps(message | {"cpu": time.process_time()}).encode() + b"\n"
        with self._lock:
            self._outgoing.write(line)
            self._outgoing.flush()

    def beat(self) -> None:
        """Give signs of life, but none while the job only waits."""
        used: deque[float] = deque([0.0], maxlen=10)
        never = threading.Event()
        while not never.wait(BEAT_SECONDS):
            if _is_over_memory():
                os._exit(OUT_OF_MEMORY)
            with suppress(MemoryError):
                used.append(time.process_time())
                if used[-1] - used[0] > IDLE_SECONDS:
                    self.send()

    def outlive_nobody(self) -> None:
        """The pipe closes when the parent ends, however it ends."""
        os.read(self.incoming.fileno(), 1)
        _end_all()


def main() -> None:
    gc.set_threshold(50_000)  # Collecting less often takes a fifth off Matplotlib's import.
    link = _Link()
    _set_limits()
    job, arguments = pickle.load(link.incoming)
    for watch in (link.beat, link.outlive_nobody):
        threading.Thread(target=watch, daemon=True).start()
    link.send()
    try:
        for item in job(*arguments):
            link.send(item=item)
        link.send(done=True)
    except InputError as error:
        link.send(error=str(error), is_input=True)
    except MemoryError:
        os._exit(OUT_OF_MEMORY)
    except BaseException as error:
        link.send(error=f"It could not be run ({error!r:.200}).", is_input=False)
    os._exit(0)  # Without waiting for threads of hers.


if __name__ == "__main__":
    main()
