"""Write and read placements, a chunk at a time, so that 10⁸ queens need little extra memory.

Text gives each column's row, all on one line or one a line. The rows count from 1, unless one of
them is 0, and a lone run of digits is a state. A `.npy` array and JSON `rows` count from 0. Named
squares and a drawing are read too, if they have a queen in every column.
"""

import codecs
import io
import itertools
import re
from array import array
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from backtrail.core.errors import InputError
from backtrail.core.words import plural, quoted
from backtrail.io import PathLike, signs
from backtrail.io import text as files
from backtrail.io.signs import Symbols
from backtrail.io.writing import atomic_write, output_format
from backtrail.queens.board import RowArray, Rows, row_array
from backtrail.queens.formats.drawings import (
    MAX_DRAWN,
    SYMBOLS,
    GivenPosition,
    parse_drawings,
    skipped_lines,
)
from backtrail.queens.formats.positions import json_records, parse_named
from backtrail.queens.limits import MAX_PLACED, check_size

FORMATS = ("txt", "csv", "npy")
CHUNK_BYTES = 2**20
CHUNK_ROWS = 2**15
SEPARATORS = " \t\n,;>[]()\"'`\xa0\u200b\ufeff\x1a"

_NPY_MAGIC = b"\x93NUMPY"
_TO_SPACES = bytes.maketrans(b"\t,;>[]()\"'`\x1a", b" " * 12)
_WORDS = re.compile(r"\s*#|.*[^\W\d_]{3}|[\W_]*[^\W\d_]+[\W_]*$|\W*[Nn]\s*[=:]\s*[0-9]+\W*$")
_FAILED_CELL = re.compile(r"\W*(?:nan\b|inf\b|#[A-Z/0]+[!?]|#N/A)", re.IGNORECASE)
# What stands before the rows on their own line, as in `state: 2413` or `board = [1, 3, 0, 2]`.
_LABEL = re.compile(
    r"(?i)^.*\bstate\s*[:=](?=\s*[0-9])|^[^\[]*[:=(] *(?=\[ *(?:[0-9]++[, ]++){3}[0-9])"
)
# Spreadsheets and `np.savetxt` write 7.0 and 7.0e+00. But 7.000 might mean seven thousand.
_WHOLE_NUMBER = re.compile(r"[0-9]+(?:\.0{1,2}|\.0{4,})?|[0-9](?:\.[0-9]+)?[eE]\+?[0-9]{1,2}")
_TOKEN = re.compile(f"[^{re.escape(SEPARATORS)}]+")
_SECOND_LIST = re.compile(r"[\])][\s,;]*+[\[(](?=\s*+[0-9]++[\s,;]++[0-9])")
_EMPTY_CELL = re.compile(r"[0-9][\"' ]*(?:[,;\t][\"' ]*){2,}(?=[0-9])")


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


def read_rows(source: PathLike, symbols: Symbols = None) -> tuple[RowArray, list[str]]:
    """The zero-based rows in a file, or in standard input for `-`, and notes on the reading."""
    name = files.source_name(source)
    with files.open_source(source) as stream:
        head = stream.read(CHUNK_BYTES)
        if head.startswith(_NPY_MAGIC):
            return _named_rows(_read_npy(head, stream, name), name), []
        chunks = itertools.chain([head], iter(lambda: stream.read(CHUNK_BYTES), b""))
        if len(head) < CHUNK_BYTES:
            return parse_rows(signs.decode(head, name, SYMBOLS), name, symbols)
        texts = codecs.iterdecode(chunks, files.encoding_of(head), errors="replace")
        start = next(texts)
        if start.lstrip().startswith("{"):
            return _from_json(start + _rest_of(texts, name), name), []
        return _NumberReader(name).read(itertools.chain([start], texts))


def parse_rows(text: str, name: str, symbols: Symbols = None) -> tuple[RowArray, list[str]]:
    """The zero-based rows in a text, and notes on the reading."""
    text = signs.plain(text)
    if re.match(r'\s*\{\s*"', text):
        return _from_json(text, name), []
    if named := parse_named(text, name, is_full=True):
        return _from_drawing(named, name), list(named.notes)
    drawings = [] if _is_numbers(text) else parse_drawings(text, name, symbols, is_full=True)
    if len(drawings) > 1:
        raise InputError(f"{name} holds {len(drawings):,} boards. Give one at a time.")
    if drawings:
        return _from_drawing(drawings[0], name), list(drawings[0].notes)
    return _NumberReader(name).read([text])


def _is_numbers(text: str) -> bool:
    """Are its lines numbers, such as 10, 11 and 12, and not the noughts and ones of a drawing?"""
    start = text[:100_000]
    lone = re.findall(r"(?m)^[^\w.\n]*+([0-9]++)(?:[.0-9]*+[eE]\+[0-9]++|\.0*+)?[^\w.\n]*+$", start)
    are_rows = sum(bool(number.strip("01")) for number in lone) > 1
    is_list = (
        10 * sum(map(start.count, "23456789")) > len(start) > 1000 or len(lone) > MAX_DRAWN * 2
    )
    return is_list or (are_rows and 2 * len(lone) > len(re.findall(r"(?m)^.*\w", start)))


def _from_drawing(board: GivenPosition, name: str) -> RowArray:
    columns = [column for _, column in board.placed]
    queens_in = np.bincount(columns, minlength=min(board.n, len(columns) + 1))
    if np.any(queens_in != 1):
        column = np.argmax(queens_in != 1)
        raise InputError(
            f"{name}: column {column + 1} has {plural(queens_in[column], 'queen')}. Put one in "
            "every column, or complete the position first."
        )
    return row_array([row for row, _ in sorted(board.placed, key=lambda queen: queen[1])])


def _from_json(text: str, name: str) -> RowArray:
    record, *others = json_records(text, name)
    rows = record.get("rows") or record.get("state")
    if others or not rows:
        raise InputError(f'{name}: give one JSON object, with zero-based "rows" or a "state".')
    return _named_rows(rows, name)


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
    rows = np.empty(check_size(shape[0], MAX_PLACED, "a placement"), dtype=dtype)
    space, filled = rows.view(np.uint8), 0
    data = start.read() or stream.read(CHUNK_BYTES)
    while data := data[: len(space) - filled]:
        space[filled : filled + len(data)] = np.frombuffer(data, dtype=np.uint8)
        filled += len(data)
        data = stream.read(CHUNK_BYTES)
    if filled < len(space):
        found = plural(filled // dtype.itemsize, "row")
        raise InputError(f"{name} is cut short: it has {found} of {len(rows):,}. Write it again.")
    return rows


class _NumberReader:
    """Reads the rows in one text, which comes in pieces. Lines of words above them are skipped."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.skipped: list[int] = []
        self.notes: list[str] = []
        self._line = self._column = 1
        self._filled_lines = 0
        self._line_is_filled = False

    def read(self, texts: Iterable[str]) -> tuple[RowArray, list[str]]:
        numbers, first = array("i"), ""
        for block in _blocks(texts):
            if not numbers:
                block = self._without_title(block)
                first = "".join(_TOKEN.findall(block[: block.find("\n") + 1 or None])[:1])
            numbers.frombytes(self._parse(block).tobytes())
            check_size(len(numbers) or 1, MAX_PLACED, "a placement")
            self._line, self._column = self._place(block, len(block))
        self.notes = skipped_lines(self.skipped, self.name)
        if len(numbers) == 1 and first.isdigit():
            return _named_rows(first, self.name), self.notes
        return self._checked(np.frombuffer(numbers, dtype=np.int32)), self.notes

    def _without_title(self, block: str) -> str:
        while block:
            line, _, rest = block.partition("\n")
            if label := _LABEL.match(line[:200]):
                self._column += label.end()
                return block[label.end() :]
            if _WORDS.match(line[:200]) and not _FAILED_CELL.match(line):
                self.skipped.append(self._line)
            elif _TOKEN.search(line):
                break
            block, self._line = rest, self._line + 1
        return block

    def _parse(self, block: str) -> RowArray:
        text = block.encode().translate(_TO_SPACES)
        is_plain = not text.translate(None, b"0123456789 \n")
        if not is_plain:
            for token in _TOKEN.finditer(block):
                if not _WHOLE_NUMBER.fullmatch(token[0]) or float(token[0]) % 1:
                    problem = f"{quoted(token[0])} is not a row. Give whole numbers."
                    raise self._error(block, token.start(), problem)
            text = block.encode("ascii", "replace").translate(_TO_SPACES).replace(b"?", b" ")
        if any(mark in block for mark in ",;\t") and (gap := _EMPTY_CELL.search(block)):
            raise self._error(block, gap.end(), "an empty cell comes before this. Fill it in.")
        if ("(" in block or "[" in block) and (second := _SECOND_LIST.search(block)):
            problem = "a second list starts here. Give each column's row, or squares such as b4."
            raise self._error(block, second.end() - 1, problem)
        self._count_filled_lines(text)
        if not text.strip():
            return np.zeros(0, dtype=np.int32)
        numbers = np.fromstring(text, dtype=np.int64 if is_plain else np.float64, sep=" ")
        return numbers.clip(0, MAX_PLACED + 1).astype(np.int32)

    def _count_filled_lines(self, text: bytes) -> None:
        is_mark = np.frombuffer(text.translate(None, b" "), dtype=np.uint8) != ord("\n")
        is_mark = np.concatenate([[self._line_is_filled], is_mark])
        self._filled_lines += int(np.count_nonzero(is_mark[1:] > is_mark[:-1]))
        self._line_is_filled = is_mark[-1]

    def _checked(self, numbers: RowArray) -> RowArray:
        n = len(numbers)
        aside = f" (Line {self.skipped[-1]} was taken for a title.)" if self.skipped else ""
        if n == 0:
            raise InputError(f"{self.name} holds no rows. Give one for each column.{aside}")
        if self._filled_lines not in (1, n):
            raise InputError(
                f"{self.name} has {n:,} numbers on {self._filled_lines:,} lines. Give only the "
                "rows of one board: all on one line, or one a line."
            )
        first = min(1, int(numbers.min()))
        may_be_n = first and self._filled_lines > 4 and numbers[0] == numbers.max() == n - 1
        if may_be_n and len(np.unique(numbers[1:])) == n - 1:
            raise InputError(
                f"{self.name} starts with {n - 1}, which may be N or the first of {n:,} rows. "
                f"Write it as `N = {n - 1}`, or put all the rows on one line."
            )
        last = first + n - 1
        if numbers.max() > last:
            column = int(np.argmax(numbers > last))
            found = f"{numbers[column]}" if numbers[column] <= MAX_PLACED else "too large"
            cause = f"there are {n:,} columns" + ("" if first else " and one has row 0")
            raise InputError(
                f"{self.name}: the row for column {column + 1:,} is {found}, but {cause}, "
                f"so rows run from {first} to {last:,}.{aside}"
            )
        if first == 0:
            self.notes.append(f"Read the rows of {self.name} as counted from 0, since one is 0.")
        numbers -= first
        return numbers

    def _place(self, block: str, index: int) -> tuple[int, int]:
        """The line and the column of a character in the current block."""
        line_start = block.rfind("\n", 0, index)
        column = index - line_start if line_start >= 0 else self._column + index
        return self._line + block.count("\n", 0, index), column

    def _error(self, block: str, index: int, problem: str) -> InputError:
        line, column = self._place(block, index)
        return InputError(f"{self.name}, line {line}, column {column}: {problem}")


def _named_rows(rows: Rows, name: str) -> RowArray:
    """`row_array`, with the file's name in any error."""
    try:
        return row_array(rows)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _blocks(texts: Iterable[str]) -> Iterator[str]:
    """The same text with `\\n` ending its lines, and with no number cut in two."""
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    held: list[str] = []
    for text in map(newlines.decode, texts):
        cut = max(text.rstrip(SEPARATORS).rfind(separator) for separator in " \t\n,;") + 1
        if cut and held:
            yield "".join(held) + text[:cut]
            held, text = [], text[cut:]
        held.append(text)
    yield "".join(held)
