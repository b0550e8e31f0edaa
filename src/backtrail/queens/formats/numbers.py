"""Read rows from text of any length: all on one line, or one a line.

They count from 1, unless one of them is 0. A lone run of digits is a state, one digit a
column. Lines of words before the first number, such as a title or a heading, are skipped.
"""

import re
from array import array
from collections.abc import Iterable, Iterator
from io import IncrementalNewlineDecoder

import numpy as np

from backtrail.core.errors import InputError
from backtrail.core.words import quoted
from backtrail.queens.board import Rows, row_array
from backtrail.queens.formats.drawn import skipped_lines
from backtrail.queens.large_boards import RowArray
from backtrail.queens.limits import MAX_PLACED, check_size

SEPARATORS = " \t\n,;>[]()\"'`\xa0\u200b\ufeff\x1a"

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


class NumberReader:
    """Reads one text. `notes` then say how, and which lines were skipped."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.skipped: list[int] = []
        self.notes: list[str] = []
        self._line = self._column = 1
        self._filled_lines = 0
        self._line_is_filled = False

    def read(self, texts: Iterable[str]) -> RowArray:
        """The zero-based rows in the pieces of a text."""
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
            return named_rows(first, self.name)
        return self._checked(np.frombuffer(numbers, dtype=np.int32))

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


def named_rows(rows: Rows, name: str) -> RowArray:
    """`row_array`, with the file's name in any error."""
    try:
        return row_array(rows)
    except InputError as error:
        raise InputError(f"{name}: {error}") from None


def _blocks(texts: Iterable[str]) -> Iterator[str]:
    """The same text with `\\n` ending its lines, and with no number cut in two."""
    newlines = IncrementalNewlineDecoder(None, translate=True)
    held: list[str] = []
    for text in map(newlines.decode, texts):
        cut = max(text.rstrip(SEPARATORS).rfind(separator) for separator in " \t\n,;") + 1
        if cut and held:
            yield "".join(held) + text[:cut]
            held, text = [], text[cut:]
        held.append(text)
    yield "".join(held)
