"""What a route is: fields in, an answer or a refusal out. It knows neither back end."""

import json
import logging
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from backtrail.core.budget import Budget
from backtrail.core.errors import InputError, LimitReached
from backtrail.core.words import listed, read_size
from backtrail.io.sources import LITTER

MAX_SEED = 2**53  # Past this, JavaScript's numbers are no longer exact.
PICTURE = "picture"  # The part that a file counts as when it is the whole body.

logger = logging.getLogger(__name__)


class Upload(NamedTuple):
    name: str
    data: bytes


class Download(NamedTuple):
    data: bytes
    media_type: str


Answer = Mapping[str, object] | Download


@dataclass(frozen=True)
class Route:
    """One kind of request: its work and its limits. Requests past `at_once` wait their turn.

    A route `needs_server` if it calls a library that the browser's Python lacks. `advice` says
    what to try if the time runs out.
    """

    path: str
    work: Callable[["Fields", Budget], Answer]
    seconds: float = 30
    kilobytes: int = 256
    at_once: int = 32
    takes_upload: bool = False
    needs_server: bool = False
    advice: str = "Try a smaller puzzle, or the command line, which has no time limit."


class Refusal(NamedTuple):
    status: int
    sentence: str


def refusal(error: Exception, advice: str, log: str) -> Refusal:
    """What to tell the user of an error. A fault of ours is logged, and `log` says where."""
    if isinstance(error, InputError):
        return Refusal(400, str(error))
    if isinstance(error, LimitReached):
        return Refusal(422, f"{error} {advice}".strip())
    if isinstance(error, MemoryError):
        return Refusal(422, "That needs more memory than there is.")
    logger.error("A request failed.", exc_info=error)
    return Refusal(422, f"Backtrail could not work on that. {log} has the details.")


@dataclass(frozen=True)
class Fields:
    """A request's named values, each checked as it is read, and the files sent as each part."""

    values: Mapping[str, Any]
    uploads: Mapping[str, list[Upload]] = field(default_factory=dict)

    @classmethod
    def from_json(cls, body: str | bytes) -> "Fields":
        try:
            values = json.loads(body or b"{}")
            json.dumps(values, ensure_ascii=False).encode()  # Half a surrogate pair is no text.
        except (ValueError, RecursionError):
            raise InputError("The request is not valid JSON. Send one JSON object.") from None
        if not isinstance(values, dict):
            raise InputError("The request must be one JSON object.")
        return cls(values)

    def files(self, part: str = PICTURE) -> list[Upload]:
        """The files of one part, less the litter that systems leave in a folder."""
        if part not in self.uploads:
            raise InputError(f"Send one or more files as “{part}”.")
        files = self.uploads[part]
        return [file for file in files if file.name not in LITTER and file.name[0] != "."] or files

    def given(self, name: str) -> bool:
        return self.values.get(name) is not None

    def integer(self, name: str, least: int, most: int, default: int | None = None) -> int:
        value = self._value(name, default)
        if type(value) is not int or not least <= value <= most:
            raise InputError(f"“{name}” must be a whole number from {least:,} to {most:,}.")
        return value

    def inner(self, name: str) -> "Fields":
        """The fields of an object within the request."""
        if not isinstance(self.values.get(name), dict):
            raise InputError(f"“{name}” must be a JSON object.")
        return Fields(self.values[name])

    def seed(self) -> int | None:
        return self.integer("seed", 0, MAX_SEED) if self.given("seed") else None

    def flag(self, name: str) -> bool:
        value = self._value(name, False)
        if not isinstance(value, bool):
            raise InputError(f"“{name}” must be true or false.")
        return value

    def text(self, name: str, most: int, default: str | None = None) -> str:
        value = self._value(name, default)
        if not isinstance(value, str) or len(value) > most:
            raise InputError(f"“{name}” must be text of at most {most:,} characters.")
        return value

    def size(self, name: str) -> tuple[int, int]:
        size = read_size(str(self.values.get(name)))
        if size is None:
            raise InputError(f"“{name}” must be a size such as 28 or 30x40, height first.")
        return size

    def choice(self, name: str, choices: Collection[str], default: str | None = None) -> str:
        value = self._value(name, default)
        if not isinstance(value, str) or value not in choices:
            raise InputError(f"“{name}” must be {listed(choices, 'or')}.")
        return value

    def items(self, name: str, kind: type, most: int, what: str) -> list[Any]:
        """A list, empty if left out, of at most `most` values of one kind."""
        value = self._value(name, [])
        if not isinstance(value, list) or len(value) > most or set(map(type, value)) - {kind}:
            raise InputError(f"“{name}” must be a list of at most {most:,} {what}.")
        return value

    def cells(self, name: str, most: int) -> list[tuple[int, int]]:
        pairs = self.items(name, list, most, "[row, column] pairs")
        if any(list(map(type, pair)) != [int, int] for pair in pairs):
            raise InputError(f"Each item of “{name}” must be a [row, column] pair.")
        return [(row, column) for row, column in pairs]

    def _value(self, name: str, default: object) -> Any:
        return self.values[name] if self.given(name) else default
