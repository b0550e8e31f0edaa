"""The host's side of the protocol. All that a guest sends is untrusted: bounded, and checked.

A `Host` starts guests, and a `Connection` carries one's requests and replies. They are asynchronous
because a browser's worker cannot wait for another. On the command line nothing is ever suspended,
and `finished` runs the same code with no event loop.
"""

import base64
import json
import math
import time
from collections.abc import Awaitable, Callable, Coroutine, Mapping
from functools import cache
from importlib.resources import files
from types import NoneType, UnionType
from typing import (
    Any,
    Concatenate,
    Literal,
    ParamSpec,
    Protocol,
    TypeVar,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from backtrail.core.words import visible
from backtrail.course.sandbox.guest import program
from backtrail.course.sandbox.guest.program import Program
from backtrail.course.sandbox.guest.protocol import Failure, NoResult, Reply
from backtrail.course.submission import Code, Place, Submission

P = ParamSpec("P")
T = TypeVar("T")

MEMORY_BYTES = 512 * 2**20
MAX_REPLY_BYTES = 16 * 2**20
# Of all one student's replies, which the host may keep. A value of two bytes takes 90 once parsed.
MAX_BYTES_IN_ALL, MAX_VALUES_IN_ALL = 24 * 2**20, 1_500_000
MAX_TEXT_CHARACTERS = 200_000
MAX_NOTES, MAX_NOTE_CHARACTERS = 30, 500
GRACE_SECONDS = 2.0
OPEN_SECONDS = 60.0

LOSSES = {
    "time": "It ran past its time limit, and had to be stopped.",
    "memory": f"It went over the limit of {MEMORY_BYTES >> 20} MB of memory.",
    "crash": "It crashed or ended Python itself.",
    "nonsense": "It broke its link with the program that runs it.",
}


class GuestLost(Exception):
    """The guest has died, or had to be killed. `cause` is a key of `LOSSES`."""

    def __init__(self, cause: str) -> None:
        super().__init__(LOSSES[cause])
        self.cause = cause


class Connection(Protocol):
    """The link to one guest."""

    async def exchange(self, request: str, seconds: float) -> str:
        """The guest's reply. If it dies, or has none in time, end it and raise `GuestLost`."""

    def close(self) -> None:
        """End the guest, if it has not ended."""


Host = Callable[[], Awaitable[Connection]]


def guest_files() -> dict[str, str]:
    """All that a guest needs, by path. It answers by `backtrail_guest.handle(request)`."""
    packages = {
        "backtrail_guest": program.__package__ or "",
        "backtrail_runtime": "backtrail_runtime",
    }
    return {
        f"{folder}/{file.name}": file.read_text("utf-8")
        for folder, package in packages.items()
        for file in sorted(files(package).iterdir(), key=lambda file: file.name)
        if file.name.endswith(".py")
    }


def finished(work: Coroutine[Any, Any, T]) -> T:
    """The result of a coroutine that is never suspended. It works inside a notebook's loop too."""
    try:
        work.send(None)
    except StopIteration as end:
        result: T = end.value
        return result
    raise RuntimeError("This host needs an event loop.")


class Guest:
    """One student's code, in a guest that is started when it is needed, and again if it is lost."""

    def __init__(self, host: Host, submission: Submission, names: Mapping[str, str]) -> None:
        self._host, self._submission, self._names = host, submission, dict(names)
        self.code = {code.name: code for code in submission.code()}
        self.notes: dict[str, None] = {}  # In order, and each once.
        self.seconds_taken = 0.0  # By the last request, on the host's own clock.
        self._connection: Connection | None = None
        self._bytes = self._values = 0

    @property
    def is_running(self) -> bool:
        return self._connection is not None

    def close(self) -> None:
        if self._connection:
            self._connection.close()
            self._connection = None

    async def ask(
        self,
        seconds: float,
        seed: int | None,
        operation: Callable[Concatenate[Program, P], T],
        *arguments: P.args,
        **_: P.kwargs,
    ) -> T:
        """The result of one of the guest's operations, which may also raise `NoResult`.

        The guest stops a call of hers after `seconds`. An operation may take twice that.
        """
        if not self._connection:
            self._connection = await self._host()
            sources = [program.Source(c.name, c.text, c.cell_starts) for c in self.code.values()]
            data = self._submission.data()
            encoded = {name: base64.b64encode(data[name]).decode() for name in data}
            await self.ask(OPEN_SECONDS, 0, program.open_files, sources, encoded, self._names)
        module = operation.__module__.rpartition(".")[2]
        request = json.dumps([module, operation.__name__, arguments, seconds, seed])
        started = time.monotonic()
        try:
            text = await self._connection.exchange(request, 2 * seconds + GRACE_SECONDS)
            self.seconds_taken = time.monotonic() - started
            result: T = self._result(text, operation)
        except GuestLost:
            self.close()
            raise
        return result

    def _result(self, text: str, operation: Callable[..., Any]) -> Any:
        self._bytes += len(text)
        self._values += sum(map(text.count, "[{,:"))
        try:
            if self._bytes > MAX_BYTES_IN_ALL or self._values > MAX_VALUES_IN_ALL:
                raise ValueError
            result, problem, notes = _reader(Reply)(json.loads(text))
            result = None if problem else _reader(_result_type(operation))(result)
        except (ValueError, RecursionError, OverflowError):
            raise GuestLost("nonsense") from None
        for note in notes[:MAX_NOTES]:
            if len(self.notes) < MAX_NOTES:
                self.notes[note[:MAX_NOTE_CHARACTERS].replace("\n", " ")] = None
        if problem:
            raise NoResult(problem.text, problem.failure, problem.is_fault)
        return result

    def place(self, file: str, line: int) -> Place | None:
        """A line of hers, from the host's own copy of her code."""
        return self.code[file].place(line) if file in self.code and line > 0 else None

    def describe(self, failure: Failure | None, doing: str = "") -> str:
        return f"{doing:.500} {describe(failure, self.code) if failure else ''}".strip()


def describe(failure: Failure, code: Mapping[str, Code]) -> str:
    """What went wrong, and her line where it did. The main file comes first in `code`."""
    text = " ".join(failure.text[:MAX_NOTE_CHARACTERS].split("\n"))
    if failure.file not in code or failure.line < 1:
        return visible(text)
    place = code[failure.file].place(failure.line)
    file = "" if place.file == next(iter(code)) else f"{place.file}, "
    inside = "" if failure.function in ("", "<module>") else f", in {failure.function:.80}"
    return visible(f"{text}\n  {file}{place}{inside}: {place.text}")


@cache
def _result_type(operation: Callable[..., Any]) -> Any:
    return get_type_hints(operation)["return"]


@cache
def _reader(kind: Any) -> Callable[[Any], Any]:
    """A function that turns JSON's data into this type, or else raises `ValueError`."""
    origin, parts = get_origin(kind), get_args(kind)
    if kind is Any:
        return lambda data: data
    if origin is Literal:
        return lambda data: parts[parts.index(data)]
    if origin in (Union, UnionType):
        return lambda data: _reader(_alternative(parts, data.__class__))(data)
    if origin is list:
        read = _reader(parts[0])
        return lambda data: list(map(read, _exactly(list, data)))
    if origin is tuple or issubclass(kind, tuple):
        readers = list(map(_reader, parts or get_type_hints(kind).values()))
        make = tuple if origin else kind._make
        return lambda data: make(
            [read(item) for read, item in zip(readers, _exactly(list, data), strict=True)]
        )
    return {str: _text, float: _number}.get(kind) or (lambda data: _exactly(kind, data))


@cache
def _alternative(kinds: tuple[Any, ...], found: Any) -> Any:
    return found if found in kinds else next(each for each in kinds if each is not NoneType)


def _exactly(kind: type[T], data: Any) -> T:
    if type(data) is not kind or (isinstance(data, int) and data.bit_length() > 53):
        raise ValueError
    return data


def _text(data: Any) -> str:
    return visible(_exactly(str, data)[:MAX_TEXT_CHARACTERS])


def _number(data: Any) -> float:
    if type(data) not in (int, float) or not math.isfinite(data):
        raise ValueError
    return float(data)
