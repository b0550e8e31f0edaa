"""Reading one file, and its text as people save it."""

import os
import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import BinaryIO

from backtrail.core.errors import InputError
from backtrail.io import PathLike
from backtrail.io.writing import is_reserved

MAX_FILE_BYTES = 256 * 2**20
MAX_TEXT_BYTES = 64 * 2**20

UNICODE = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")
EAST_ASIAN = ("cp932", "gb18030", "cp949", "big5")
ANY_LANGUAGE = (*UNICODE, *EAST_ASIAN, "cp874", *(f"cp{page}" for page in range(1250, 1259)))

_CONTROL_CHARACTER = re.compile(r"[\x00-\x08\x0e-\x1f\x7f]")


def source_name(source: PathLike) -> str:
    """What to call a file, or `-`, in a message."""
    return "standard input" if source == "-" else os.fspath(source)


@contextmanager
def open_source(source: PathLike) -> Iterator[BinaryIO]:
    """Open a file, or standard input for `-`, to read bytes."""
    try:
        opened = nullcontext(sys.stdin.buffer) if source == "-" else Path(source).open("rb")  # noqa: SIM115
    except OSError as error:
        raise InputError(f"Cannot read {source}: {error.strerror}.") from None
    with opened as stream:
        with suppress(OSError):  # A stand-in for standard input is no file.
            if is_reserved(os.fstat(stream.fileno())):
                raise InputError(
                    f"The output would replace {source_name(source)}, which is the input. "
                    "Choose another name."
                )
        yield stream


def read_bytes(source: PathLike, max_bytes: int = MAX_FILE_BYTES) -> bytes:
    """All of a file, or of standard input for `-`."""
    with open_source(source) as stream:
        data = stream.read(max_bytes + 1)
    check_size(source_name(source), len(data), max_bytes)
    return data


def check_size(name: str, size: int, max_bytes: int) -> None:
    if size > max_bytes:
        raise InputError(f"{name} is over the limit of {amount(max_bytes)} for a file.")


def amount(size: int) -> str:
    return f"{size >> 20:,} MB" if size >= 2**20 else f"{size:,} bytes"


def read_text(
    source: PathLike, max_bytes: int = MAX_TEXT_BYTES, encodings: Sequence[str] = ANY_LANGUAGE
) -> str:
    """The text of a file, or of standard input for `-`, with `\\n` ending its lines."""
    return decode(read_bytes(source, max_bytes), source_name(source), encodings)


def encoding_of(data: bytes, encodings: Sequence[str] = ANY_LANGUAGE) -> str:
    """The likeliest of these encodings."""
    import chardet  # Late, since most commands read no text.

    found = chardet.detect(data, max_bytes=len(data) + 1, include_encodings=encodings)
    return found["encoding"] or "utf-8"


def decode(data: bytes, name: str, encodings: Sequence[str] = ANY_LANGUAGE) -> str:
    """The text in these bytes, with `\\n` ending its lines. Messages call it `name`."""
    data = data.removesuffix(b"\x1a")  # Old Windows tools end a file with Ctrl-Z.
    text = data.decode(encoding_of(data, encodings), "replace")
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    if control := _CONTROL_CHARACTER.search(text):
        line = text.count("\n", 0, control.start()) + 1
        column = control.start() - text.rfind("\n", 0, control.start())
        raise InputError(
            f"{name}, line {line}, column {column}: this is binary data, not text. "
            "Save it as plain text or CSV."
        )
    return text
