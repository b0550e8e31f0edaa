"""Read positions to complete: drawn, as named squares, in CSPLib's files or in JSON."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from backtrail.core.errors import InputError
from backtrail.queens.formats.csplib import is_csplib, parse_csplib
from backtrail.queens.formats.drawn import LEGEND, REGIONS, parse_drawn, plain
from backtrail.queens.formats.squares import parse_named
from backtrail.queens.limits import MAX_LINES_READ, check_squares_read

JSON_KEYS = {"placed", "blocked"}
REGION_KEYS = {"regions", "colorregions", "colourregions"}

_REMARK = re.compile(r"^(?://|#|```).*", re.MULTILINE)
_SPACE = re.compile(r"\s*")


@dataclass(frozen=True)
class GivenPosition:
    """A position as a file gives it, not yet checked, so that a bad one spoils no other."""

    n: Any
    placed: Any = ()
    blocked: Any = ()
    title: str | None = None
    notes: tuple[str, ...] = ()


def parse_positions(text: str, name: str, diagonals: int | None = None) -> list[GivenPosition]:
    """The positions in the text of the file `name`. `diagonals` is for CSPLib's problem 079."""
    check_squares_read(max(text.count("["), text.count(",") // 2), name)
    text = plain(text)
    if is_csplib(text):
        return [GivenPosition(*parse_csplib(text, name, diagonals))]
    if diagonals is not None:
        raise InputError(f"{name} lists no diagonals, so do not ask for any.", option="diagonals")
    if "{" in text and re.match(r"\s*(?:\[\s*)?\{", bare := _REMARK.sub("", text)):
        return [_from_json(record, name) for record in json_records(bare, name)]
    if text.count("\n") > MAX_LINES_READ:
        raise InputError(f"{name} is over the limit of {MAX_LINES_READ:,} lines. Split it.")
    named = parse_named(text, name, is_full=False)
    if boards := [named] if named else parse_drawn(text, name):
        return [GivenPosition(b.n, b.queens, b.blocked, notes=tuple(b.notes)) for b in boards]
    raise InputError(
        f"{name} holds no drawn board, named squares, FEN, CSPLib parameters or JSON. {LEGEND}"
    )


def json_records(text: str, name: str) -> Iterator[Any]:
    """The values in JSON Lines, in one JSON value, or in one JSON list."""
    decoder, place = json.JSONDecoder(), len(text) - len(text.lstrip())
    while place < len(text):
        try:
            value, place = decoder.raw_decode(text, place)
        except json.JSONDecodeError as error:
            where = f"{name}, line {error.lineno}, column {error.colno}"
            raise InputError(f"{where}: this is not valid JSON. {error.msg}.") from None
        except (ValueError, RecursionError):
            raise InputError(f"{name} has a number too long or a list too deep to read.") from None
        if isinstance(value, dict) and not REGION_KEYS.isdisjoint(map(str.lower, value)):
            raise InputError(f"{name} {REGIONS}")
        yield from value if isinstance(value, list) else [value]
        place = _SPACE.match(text, place).end()  # type: ignore[union-attr]  # It always matches.


def _from_json(record: Any, name: str) -> GivenPosition:
    if not isinstance(record, dict) or "n" not in record or not JSON_KEYS & record.keys():
        raise InputError(
            f'{name}: a position in JSON has "n", and "placed" or "blocked", such as '
            '{"n": 8, "placed": [[0, 3]]}.'
        )
    title = str(record["id"]) if "id" in record else None
    return GivenPosition(
        record["n"], record.get("placed") or (), record.get("blocked") or (), title
    )
