"""The fields of a request, each checked as it is read."""

import json
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from backtrail.core.errors import InputError
from backtrail.core.words import listed, read_size
from backtrail.web.uploads import PICTURE, Upload, form_parts

MAX_SEED = 2**53  # Past this, JavaScript's numbers are no longer exact.


@dataclass(frozen=True)
class Fields:
    """A request's named values and, on a picture route, the files sent as each part."""

    values: Mapping[str, Any]
    uploads: Mapping[str, list[Upload]] = field(default_factory=dict)

    @classmethod
    def from_json(cls, body: bytes) -> "Fields":
        try:
            values = json.loads(body or b"{}")
            json.dumps(values, ensure_ascii=False).encode()  # Half a surrogate pair is no text.
        except (ValueError, RecursionError):
            raise InputError("The request is not valid JSON. Send one JSON object.") from None
        if not isinstance(values, dict):
            raise InputError("The request must be one JSON object.")
        return cls(values)

    @classmethod
    def from_upload(cls, body: bytes, query: Mapping[str, str]) -> "Fields":
        """The body is a file, so the values come from the address: `?tile=28&rotated=true`."""
        values = {name: _json_or_text(text) for name, text in query.items()}
        return cls(values, {PICTURE: [Upload(query.get("name", "The file"), body)]})

    @classmethod
    def from_form(cls, body: bytes, content_type: str) -> "Fields":
        """The body holds several files, and the values as JSON in a part called `fields`."""
        uploads = form_parts(body, content_type)
        values = uploads.pop("fields", None)
        return replace(cls.from_json(values[0].data if values else b""), uploads=uploads)

    def files(self, part: str = PICTURE) -> list[Upload]:
        if part not in self.uploads:
            raise InputError(f"Send one or more files as “{part}”.")
        return self.uploads[part]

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

    def text(self, name: str, longest: int, default: str | None = None) -> str:
        value = self._value(name, default)
        if not isinstance(value, str) or len(value) > longest:
            raise InputError(f"“{name}” must be text of at most {longest:,} characters.")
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


def _json_or_text(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
