"""Write and read placements, a chunk at a time, so that 10⁸ queens need little extra memory.

Text is one-based: one number a line, or a state. A `.npy` array and JSON `rows` are zero-based.
Zero-based text, named squares and a drawn board with a queen in every column are read too.
"""

import codecs
import io
import itertools
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from backtrail.core.errors import InputError
from backtrail.core.words import plural
from backtrail.io import PathLike
from backtrail.io import text as files
from backtrail.io.writing import atomic_write, output_format
from backtrail.queens.board import row_array
from backtrail.queens.formats.drawn import ReadBoard, parse_drawn, plain
from backtrail.queens.formats.numbers import NumberReader, named_rows
from backtrail.queens.formats.positions import json_records
from backtrail.queens.formats.squares import parse_named
from backtrail.queens.large_boards import RowArray
from backtrail.queens.limits import MAX_PLACED, check_size

FORMATS = ("txt", "csv", "npy")
CHUNK_BYTES = 2**20
CHUNK_ROWS = 2**15
SHORT_TEXT = 10_000

_NPY_MAGIC = b"\x93NUMPY"


def write_rows(rows: RowArray, path: PathLike) -> None:
    """Write `.npy`, or text with one number a line, by the file's extension."""
    kind = output_format(path, FORMATS)
    with atomic_write(path) as stream:
        if kind == "npy":
            np.save(stream, rows)
        else:
            stream.writelines(number_chunks(rows, b"\n", first=1))
            stream.write(b"\n")


def number_chunks(rows: RowArray, separator: bytes, *, first: int) -> Iterator[bytes]:
    """The rows in decimal, counted from `first`, with a one-byte separator between them.

    >>> b"".join(number_chunks(np.array([9, 0]), b" ", first=1))
    b'10 1'
    """
    width = len(str(int(rows.max()) + first))
    for start in range(0, len(rows), CHUNK_ROWS):
        numbers = (rows[start : start + CHUNK_ROWS] + first).astype(np.uint32)
        table = np.empty((len(numbers), 1 + width), dtype=np.uint8)
        table[:, 0] = ord(separator)
        for place in range(width, 0, -1):
            higher = numbers // 10
            digits = (numbers - 10 * higher).astype(np.uint8) + ord("0")
            table[:, place] = digits if place == width else digits * (numbers > 0)
            numbers = higher
        text = table.tobytes().translate(None, b"\0")  # Leading zeros were left as zero bytes.
        yield text if start else text[1:]


def read_rows(source: PathLike) -> tuple[RowArray, list[str]]:
    """The zero-based rows in a file, or in standard input for `-`, and notes on the reading."""
    name = files.source_name(source)
    with files.open_source(source) as stream:
        head = stream.read(CHUNK_BYTES)
        if head.startswith(_NPY_MAGIC):
            return named_rows(_read_npy(head, stream, name), name), []
        chunks = itertools.chain([head], iter(lambda: stream.read(CHUNK_BYTES), b""))
        if len(head) < CHUNK_BYTES:
            return parse_rows(files.decode(head, name), name)
        texts = codecs.iterdecode(chunks, files.encoding_of(head), errors="replace")
        start = next(texts)
        if start.lstrip().startswith("{"):
            return _from_json(start + _rest_of(texts, name), name), []
        return _from_numbers(itertools.chain([start], texts), name)


def parse_rows(text: str, name: str) -> tuple[RowArray, list[str]]:
    """The zero-based rows in a text, and notes on the reading."""
    text = plain(text)
    if text.lstrip().startswith("{"):
        return _from_json(text, name), []
    if board := parse_named(text, name, is_full=True):
        return _from_board(board, name), board.notes
    boards = parse_drawn(text, name) if _could_be_drawn(text) else []
    if len(boards) > 1:
        raise InputError(f"{name} holds {len(boards):,} boards. Give one at a time.")
    if boards:
        return _from_board(boards[0], name), boards[0].notes
    return _from_numbers([text], name)


def _could_be_drawn(text: str) -> bool:
    """A long list of numbers is not worth looking at line by line."""
    if len(text) < SHORT_TEXT:
        return True
    return text.count("\n") < SHORT_TEXT and 10 * sum(map(text.count, "23456789")) < len(text)


def _from_numbers(texts: Iterable[str], name: str) -> tuple[RowArray, list[str]]:
    reader = NumberReader(name)
    return reader.read(texts), reader.notes


def _from_board(board: ReadBoard, name: str) -> RowArray:
    columns = [column for _, column in board.queens]
    queens_in = np.bincount(columns, minlength=min(board.n, len(columns) + 1))
    if np.any(queens_in != 1):
        column = np.argmax(queens_in != 1)
        raise InputError(
            f"{name}: column {column + 1} has {plural(queens_in[column], 'queen')}. Put one in "
            "every column, or complete the position first."
        )
    return row_array([row for row, _ in sorted(board.queens, key=lambda queen: queen[1])])


def _from_json(text: str, name: str) -> RowArray:
    record, *others = json_records(text, name)
    rows = record.get("rows") or record.get("state")
    if others or not rows:
        raise InputError(f'{name}: give one JSON object, with zero-based "rows" or a "state".')
    return named_rows(rows, name)


def _rest_of(texts: Iterator[str], name: str) -> str:
    rest = "".join(itertools.islice(texts, files.MAX_TEXT_BYTES // CHUNK_BYTES - 1))
    if next(texts, None):
        raise InputError(
            f"{name} is over the limit of {files.MAX_TEXT_BYTES >> 20} MB for JSON. "
            "Save the placement as .npy or as text."
        )
    return rest


def _read_npy(head: bytes, stream: BinaryIO, name: str) -> NDArray[Any]:
    """`np.load` cannot read a pipe, and would believe a header that asks for a terabyte."""
    start = io.BytesIO(head)
    try:
        if np.lib.format.read_magic(start) == (1, 0):
            shape, _, dtype = np.lib.format.read_array_header_1_0(start)
        else:
            shape, _, dtype = np.lib.format.read_array_header_2_0(start)
    except Exception:  # NumPy lets the errors of its tokenizer through, as well as its own.
        raise InputError(f"{name} is a damaged .npy file. Write it again.") from None
    if len(shape) != 1 or dtype.kind not in "iu":
        raise InputError(
            f"{name} holds an array of {dtype} with shape {shape}. "
            "Save the zero-based rows as a one-dimensional array of integers."
        )
    array = np.empty(check_size(shape[0], MAX_PLACED, "a placement"), dtype=dtype)
    space, filled = array.view(np.uint8), 0
    data = start.read() or stream.read(CHUNK_BYTES)
    while data := data[: len(space) - filled]:
        space[filled : filled + len(data)] = np.frombuffer(data, dtype=np.uint8)
        filled += len(data)
        data = stream.read(CHUNK_BYTES)
    if filled < len(space):
        found = plural(filled // dtype.itemsize, "row")
        raise InputError(f"{name} is cut short: it has {found} of {len(array):,}. Write it again.")
    return array
