"""Stand-ins for the keyboard, the screen and the clock, while a student's code runs."""

import io
import os
import sys
import time
from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager
from types import SimpleNamespace

from backtrail.core.interrupts import interrupting

KEPT_WRITES = 20_000
LONGEST_WRITE = 5000
MOST_PAUSES = 10_000


class Stopped(BaseException):
    """Ends her code from outside. It is no `Exception`, so that her handlers let it pass."""


class OutOfInput(Stopped):
    """She asked for more input than there was."""


class OutOfTime(Stopped):
    """She used up her processor time."""


class Console(io.TextIOBase):
    """Types the given answers, keeps the end of what is printed, and never waits."""

    encoding = "utf-8"

    def __init__(self) -> None:
        self.answers: deque[str] = deque()
        self.prompts: list[str] = []  # All that was printed before each request for input.
        self.slept = 0.0
        self._pauses = 0
        self._writes: deque[str] = deque(maxlen=KEPT_WRITES)
        self._replaced: dict[tuple[object, str], object] = {}

    @property
    def printed(self) -> str:
        """What was printed since the last request for input."""
        return "".join(self._writes)

    def write(self, text: str) -> int:
        self._writes.append(text[-LONGEST_WRITE:])
        return len(text)

    def input(self, prompt: object = "") -> str:
        self.prompts.append(self.printed + str(prompt))
        self._writes.clear()
        if not self.answers:
            raise OutOfInput
        return self.answers.popleft()

    def pause(self, prompt: object = "") -> None:
        """Press Enter. A loop that does nothing but pause would otherwise never end."""
        self._pauses += 1
        if self._pauses > MOST_PAUSES:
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

    @contextmanager
    def attached(self, answers: Iterable[str] = ()) -> Iterator[None]:
        """Take the place of the real things for one call."""
        self.answers, self.prompts, self.slept = deque(answers), [], 0.0
        self._pauses = 0
        self._writes.clear()
        try:
            for stream in ("stdin", "stdout", "stderr"):
                self._replace(sys, stream, self)
            self._replace(time, "sleep", self.sleep)
            self._replace(os, "system", lambda command: 0)  # It is used to clear the screen.
            self.hide_figures()
            yield
        finally:
            for (owner, name), real in self._replaced.items():
                setattr(owner, name, real)
            self._replaced.clear()

    def hide_figures(self) -> None:
        """If she has imported Matplotlib, let it open no window and write no file."""
        if pyplot := sys.modules.get("matplotlib.pyplot"):
            for name in ("show", "pause", "savefig", "waitforbuttonpress"):
                self._replace(pyplot, name, _do_nothing)
        if figure := sys.modules.get("matplotlib.figure"):
            for name in ("show", "savefig", "tight_layout"):
                self._replace(figure.Figure, name, _do_nothing)
        if matplotlib := sys.modules.get("matplotlib"):
            self._replace(matplotlib, "use", _do_nothing)

    def _replace(self, owner: object, name: str, stand_in: object) -> None:
        self._replaced.setdefault((owner, name), getattr(owner, name))
        setattr(owner, name, stand_in)


def get_ipython() -> SimpleNamespace:
    """A notebook that is exported as a script calls this for its `%` and `!` lines."""
    calls = ("run_line_magic", "run_cell_magic", "magic", "system")
    return SimpleNamespace(**dict.fromkeys(calls, _do_nothing))


def _do_nothing(*arguments: object, **settings: object) -> None:
    pass


def time_limit(seconds: float) -> AbstractContextManager[None]:
    """Raise `OutOfTime` in her code. Processor time gives a busy machine an idle one's verdicts."""
    deadline = time.process_time() + seconds
    return interrupting(OutOfTime, when=lambda: time.process_time() > deadline)
