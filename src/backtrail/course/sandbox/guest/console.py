"""Stand-ins for the keyboard, the screen and the clock, while a student's code runs."""

import io
import math
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import repeat
from operator import length_hint
from types import CodeType
from typing import Any

from .syntax import STEPS_NAME

IS_WEBASSEMBLY = sys.platform in ("wasi", "emscripten")

MAX_WRITES = 20_000
MAX_WRITE_CHARACTERS = 5000
MAX_PRINTED_CHARACTERS = 200_000
MAX_PAUSES = 10_000
CHECK_SECONDS = 0.01
FIRST_STRIDE, MAX_STRIDE = 2048, 65_536


class Stopped(BaseException):
    """Ends her code from outside. It is no `Exception`, so that her handlers let it pass."""


class OutOfInput(Stopped):
    """She asked for more input than there was."""


class OutOfTime(Stopped):
    """She used up her processor time, or her steps."""


class Console(io.TextIOBase):
    """Types the given answers, keeps the end of what is printed, and never waits."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self._writes: deque[str] = deque(maxlen=MAX_WRITES)
        self.begin()

    def begin(self, answers: Iterable[str] = ()) -> None:
        """Clear the screen for a new call."""
        self.answers = deque(answers)
        self.prompts: list[str] = []  # All that was printed before each request for input.
        self.slept = 0.0
        self._pauses = 0
        self._writes.clear()

    @property
    def printed(self) -> str:
        """What was printed since the last request for input."""
        return "".join(self._writes)[-MAX_PRINTED_CHARACTERS:]

    def write(self, text: str) -> int:
        self._writes.append(text[-MAX_WRITE_CHARACTERS:])
        return len(text)

    def input(self, prompt: object = "") -> str:
        self.prompts.append(f"{''.join(self._writes)}{prompt}"[-MAX_WRITE_CHARACTERS:])
        self._writes.clear()
        if not self.answers:
            raise OutOfInput
        return self.answers.popleft()

    def pause(self, prompt: object = "") -> None:
        """Press Enter. A loop that does nothing but pause would otherwise never end."""
        self._pauses += 1
        if self._pauses > MAX_PAUSES:
            raise OutOfInput
        self.write(f"{prompt}\n")

    def readline(self, size: int | None = -1) -> str:  # type: ignore[override]
        return self.input() + "\n"

    def read(self, size: int | None = -1) -> str:
        return self.readline()

    def reconfigure(self, **settings: object) -> None:
        """A real stream has this, and some programs begin by calling it."""

    def close(self) -> None:
        """`exit()` closes standard input, and her later calls still need it."""

    @property
    def buffer(self) -> io.BytesIO:
        """Some programs begin by wrapping this anew, to print in another encoding."""
        return io.BytesIO()

    def sleep(self, seconds: float) -> None:
        self.slept += seconds

    def take_streams(self) -> None:
        sys.stdin = sys.stdout = sys.stderr = self

    @contextmanager
    def attached(self) -> Iterator[None]:
        """Take the place of the real things."""
        stand_ins: dict[tuple[object, str], object] = {
            **{(sys, stream): self for stream in ("stdin", "stdout", "stderr")},
            (time, "sleep"): self.sleep,
            (os, "system"): lambda command: 0,  # It is used to clear the screen.
        }
        if IS_WEBASSEMBLY:  # It has no threads, and a deep recursion is said to need one.
            stand_ins[threading, "stack_size"] = lambda size=0: 0
        real = {key: getattr(*key, None) for key in stand_ins}
        for key, stand_in in stand_ins.items():
            setattr(*key, stand_in)
        try:
            yield
        finally:
            for key, value in real.items():
                setattr(*key, value)


class Meter:
    """Counts her steps, and stops her at a limit. A *step* is a call, or a turn of a loop.

    Each step takes an item from an iterator among her builtins, which costs very little. When that
    runs out she calls `renew`, which looks at the clock. The clock tells processor time, so that a
    busy machine gives an idle one's verdicts.
    """

    def __init__(self, builtins: dict[str, Any]) -> None:
        self._builtins = builtins
        self.is_skipped: Callable[[CodeType], bool] | None = None
        self.start(math.inf)

    def start(self, seconds: float, max_steps: float = math.inf) -> None:
        self.limit, self._max_steps = seconds, max_steps
        self._started = self._checked = time.process_time()
        self._issued, self._stride = 0, FIRST_STRIDE
        self._issue()

    @property
    def seconds(self) -> float:
        return time.process_time() - self._started

    @property
    def steps(self) -> int:
        return self._issued - length_hint(self._builtins[STEPS_NAME])

    def renew(self) -> bool:
        """Raise `OutOfTime`, or let her go on. True makes the function that asks return at once."""
        self._issued += 1
        if self.is_skipped and self._issued % FIRST_STRIDE:
            return self.is_skipped(sys._getframe(1).f_code)
        now = time.process_time()
        if now > self._started + self.limit or self._issued > self._max_steps:
            raise OutOfTime
        is_soon = now < self._checked + CHECK_SECONDS
        self._stride = min(2 * self._stride, MAX_STRIDE) if is_soon else self._stride // 2 + 1
        self._checked = now
        self._issue()
        return bool(self.is_skipped and self.is_skipped(sys._getframe(1).f_code))

    def _issue(self) -> None:
        count = 0 if self.is_skipped else int(min(self._stride, self._max_steps - self._issued))
        self._builtins[STEPS_NAME] = repeat(0, count)
        self._issued += count
