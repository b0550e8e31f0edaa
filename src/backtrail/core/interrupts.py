"""Stop a user's code that never looks at a budget, by throwing an exception into its thread.

Signals would not do: Windows has no timer signal, and only the main thread hears them. A call that
blocks outside Python, such as a long `sleep`, is stopped when it comes back.
"""

import ctypes
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

TICK_SECONDS = 0.02
GRACE_SECONDS = 0.5  # Of processor time, to unwind in. Code that goes on gets the exception again.


@dataclass(eq=False)
class _Alarm:
    thread: int
    error: type[BaseException]
    is_due: Callable[[], bool]
    quiet_until: float = 0


_alarms: set[_Alarm] = set()
_lock = threading.Lock()
_watcher: threading.Thread | None = None  # One serves all, as a review sets thousands of alarms.


@contextmanager
def interrupting(error: type[BaseException], when: Callable[[], bool]) -> Iterator[None]:
    """Raise `error` inside the block, once `when()` is true. Another thread asks that."""
    global _watcher
    alarm = _Alarm(threading.get_ident(), error, when)
    try:
        with _lock:
            _alarms.add(alarm)
            if not (_watcher and _watcher.is_alive()):
                _watcher = threading.Thread(target=_watch, daemon=True)
                _watcher.start()
        yield
    finally:
        _alarms.discard(alarm)
        with _lock:  # If it is going off just now, it does so before the block is left.
            pass


def _watch() -> None:
    global _watcher
    never = threading.Event()  # Its `wait` is a sleep that no stand-in replaces.
    while not never.wait(TICK_SECONDS):
        with _lock:
            if not _alarms:
                _watcher = None
                return
            for alarm in list(_alarms):
                if time.process_time() >= alarm.quiet_until and alarm.is_due():
                    alarm.quiet_until = time.process_time() + GRACE_SECONDS
                    thread, error = ctypes.c_ulong(alarm.thread), ctypes.py_object(alarm.error)
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(thread, error)
