"""The one tokenizer of boards drawn as text. It finds the cells, and a puzzle says what they mean.

line        is cut into cells at its delimiter, or else at its spaces, or else into characters
block       a run of lines that holds at most one board
row         a line of a block that has the usual shape there, or that looks like a mistyped one
aside       a comment or a rule. It is a row only if it has the rows' shape and their symbols
label       a number or a letter beside a row; a `ruler` is a line of them, which names the columns

Start with `blocks` and `find_grid`. A doubtful line is taken for a row, so that it leads to an
error that names it, and never to a board with a row left out.
"""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from itertools import groupby
from string import ascii_lowercase
from typing import NamedTuple

from backtrail.core.errors import InputError
from backtrail.core.words import plural
from backtrail.io.signs import DELIMITERS, PADDING, QUOTES

MIN_COUNTED = 4  # So many numbers that count along a whole edge are labels, and never hints.
MAX_CELL_WIDTH = 30  # Characters, with the padding.

Size = tuple[int, int]

_WORD = re.compile(r"([^\W\d_])(?!\1)([^\W\d_])(?!\1|\2)[^\W\d_]")  # Three different letters.
DATE = re.compile(
    r"[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,2}[./][0-9]{1,2}[./][0-9]{4}|[0-9]+:[0-9]{2}"
)
_NUMBERING = re.compile(r" *\(?[1-9][0-9]?[.)]")  # As of the exercises on a sheet.
_COMMENT = re.compile(r'[ \t"]*+(?:#|%|//)')
_RULE = re.compile(r"[\s|+:]*+(?:([-=_~`—–])(?:[\s|+:]*+\1){2,}|(?:\*\s*+){4,})[\s|+:]*+|\+[-=+]+")
_BULLET = re.compile(r" *+([-*]) (?!.*\1).*")
_FRAME = re.compile(r"[\s,;\"]*+|[-=:\s]*+[+|][-=+|:\s]*+")
_LABEL = re.compile(r'[ |"]*+(?P<name>[0-9]{1,4}|[A-Za-z])"?(?:(?P<mark> *+[|:)])| *+[,;\t]|\.? )')
_SPACED_CELL = re.compile(r"""" "|' '|\S+""")
_WHOLE_NUMBER = re.compile(r"(-?[0-9]+)(?=[.,eE])(?:[.,]0*)?(?:[eE]\+0+)?")  # As in 1.0 or 1e+00.
_FILLED_LINE = re.compile(r"^ *+[^ \n].*", re.MULTILINE)
_EMPTY_LINE = re.compile(r"\n *+\n|\Z")


class Line(NamedTuple):
    """A line of the text, numbered from 1."""

    number: int
    text: str


class Row(NamedTuple):
    """The cells of a `line`, which is preceded on the page by `indent` characters."""

    line: Line
    cells: Sequence[str]
    indent: int = 0

    def place(self, index: int) -> tuple[int, int]:
        """The line and the column of a cell, both counted from 1."""
        number, text = self.line
        start = end = 0
        for cell in self.cells[: index + 1]:
            start = max(text.find(cell, end), end)
            end = start + len(cell)
        start = start if index < len(self.cells) else len(text)
        breaks = text.count("\n", 0, start)
        return number + breaks, start - text.rfind("\n", 0, start) + (0 if breaks else self.indent)


@dataclass(frozen=True)
class Alphabet:
    """What a puzzle tells the tokenizer.

    symbols   every cell that it knows
    blanks    those that can fill a cell which holds nothing
    sure      those that no title or rule is made of
    header    matches a line that may give a size or a count, though it may also be a row
    alone     finds a line that is no part of any grid
    """

    symbols: Set[str]
    blanks: Set[str]
    sure: Set[str]
    max_side: int
    header: re.Pattern[str]
    alone: re.Pattern[str]

    @property
    def max_lines(self) -> int:
        """Of one block, with its rules and comments."""
        return 3 * self.max_side + 100

    @property
    def max_length(self) -> int:
        return MAX_CELL_WIDTH * self.max_side

    def delimiter(self, text: str) -> str:
        """What stands between this line's cells: a delimiter, a space or nothing."""
        core = text.strip(PADDING)
        is_one_cell = cell(core) in self.symbols or (core.isdecimal() and len(core) < 4)
        if is_one_cell:  # Any others are empty.
            return next((mark for mark in DELIMITERS if mark in text), "")
        found = next((mark for mark in DELIMITERS + " " if mark in core), "")
        return " " if found == "\t" and re.search(r"[^\s\"'] +[^\s\"']", core) else found

    def cells(self, text: str, delimiter: str | None = None) -> Sequence[str]:
        return _split(text, self.delimiter(text) if delimiter is None else delimiter)

    def shape(self, text: str) -> tuple[str, int]:
        return self.delimiter(text), len(self.cells(text))

    def is_drawn(self, text: str) -> bool:
        """Are most of the cells that it fills known?"""
        return self.knows_most(self.cells(text))

    def knows_most(self, cells: Sequence[str]) -> bool:
        unknown = sum(each not in self.symbols for each in cells)
        return not unknown or 2 * unknown < len(cells) - cells.count("")

    def is_header(self, text: str) -> bool:
        return self.header.fullmatch(text.rstrip(PADDING).lstrip(" " + QUOTES)) is not None

    def is_plainly_row(self, text: str) -> bool:
        return self.is_drawn(text) and not is_aside(text) and not self.is_header(text)


@dataclass(frozen=True)
class Grid:
    """A board's rows, the other lines around them, and any labels. A frame or labels enclose it."""

    rows: Sequence[Row]
    skipped: Sequence[Line] = ()
    labels: Sequence[str] = ()
    is_enclosed: bool = False

    @cached_property
    def size(self) -> Size:
        """The height, and the commonest width."""
        widths = Counter(len(row.cells) for row in self.rows)
        return len(self.rows), max(widths, key=widths.__getitem__, default=0)

    @cached_property
    def symbols(self) -> set[str]:
        return set().union(*(row.cells for row in self.rows))

    @property
    def has_title(self) -> bool:
        return any(line.number == self.rows[0].line.number - 1 for line in self.skipped)

    def place(self, symbol: str) -> tuple[int, int]:
        """The line and the column at which a symbol first stands."""
        return next(row.place(row.cells.index(symbol)) for row in self.rows if symbol in row.cells)

    def check(self, alphabet: Alphabet, why_unknown: Callable[[str], str]) -> None:
        """Refuse the first row that is too long, has an unknown cell, or is not like the rest."""
        side, (height, width) = alphabet.max_side, self.size
        if height > side:
            raise too_large(self.rows[side].line.number, 1, side)
        for row in self.rows:
            if len(row.cells) > side:
                raise too_large(*row.place(side), side)
            if unknown := next((each for each in row.cells if each not in alphabet.symbols), None):
                place = row.place(row.cells.index(unknown))
                is_words = len(unknown) == 1 and not alphabet.knows_most(row.cells)
                if is_words and _WORD.search(row.line.text):
                    cause = "words stand among the rows: remove them, or leave an empty line there"
                    raise error_at(*place, cause)
                option = None if unknown.isdigit() else "symbols"
                raise error_at(*place, why_unknown(unknown), option)
            if len(row.cells) != width or not width:
                other = next(other.line.number for other in self.rows if len(other.cells) == width)
                cause = why_ragged(len(row.cells), width, f"line {other}")
                raise error_at(*row.place(min(width, len(row.cells))), cause)

    @property
    def may_have_count(self) -> bool:
        """Could the top row be a number of boards, which a spreadsheet has padded?"""
        first, *others = self.rows[0].cells
        return first.isdigit() and not any(others)

    def core(self) -> tuple[range, range]:
        """The rows and columns that are surely the board's.

        Empty cells at the edges may be a sheet's margin, and rows of dashes there may be rules.
        Beside a square, a row may be the number of boards, and a column the bullets of a list.
        """
        height, width = self.size
        top, bottom = (bool(_RULE.fullmatch(self.rows[end].line.text)) for end in (0, -1))
        is_count = self.may_have_count and height - 1 == width > MIN_COUNTED
        span = range(is_count or (top and (bottom or self.has_title)), height - (top and bottom))
        rows = [row for row in span if any(self.rows[row].cells)]
        filled = map(any, zip(*(self.rows[row].cells for row in rows), strict=True))
        columns = [column for column, is_filled in enumerate(filled) if is_filled]
        if self.is_enclosed or not rows:
            return range(height), range(width)
        if width - 1 == height > MIN_COUNTED and all(
            _BULLET.fullmatch(r.line.text) for r in self.rows
        ):
            del columns[0]
        return range(rows[0], rows[-1] + 1), range(columns[0], columns[-1] + 1)

    def corners(self, size: Size, overhang: bool = False) -> list[tuple[int, int]]:
        """The top left cell of each window of this size that holds the `core`.

        With `overhang` it may reach past the last row and column, which a sheet omits if empty.
        """
        overhang &= "" in self.symbols and not self.is_enclosed
        starts = []
        for core, side, length in zip(self.core(), size, self.size, strict=True):
            last = core.start if overhang else min(core.start, length - side)
            starts.append(range(max(0, core.stop - side), last + 1))
        return [(top, left) for top in starts[0] for left in starts[1]]

    def window(self, top: int, left: int, size: Size) -> "Grid":
        height, width = size
        rows = [*self.rows[top : top + height], *[Row(self.rows[-1].line, ())] * height][:height]
        rows = [row._replace(cells=[*row.cells[left:], *[""] * width][:width]) for row in rows]
        return replace(self, rows=rows)


def error_at(line: int, column: int, cause: str, option: str | None = None) -> InputError:
    return InputError(f"line {line}, column {column}: {cause}.", option=option)


def too_large(line: int, column: int, max_side: int) -> InputError:
    return error_at(line, column, f"the board is over the limit of {max_side}×{max_side}")


def why_ragged(length: int, width: int, other: str) -> str:
    cause = f"this row has {plural(length, 'cell')}, but {other} has {width}"
    return f"{cause}: make every row the same length"


def is_aside(text: str) -> bool:
    return bool(_COMMENT.match(text) or _RULE.fullmatch(text))


def cell(field: str) -> str:
    """A cell without its quotes, or the decimals that a program gives a whole number."""
    field = field.strip(" \t" + QUOTES)
    number = len(field) > 1 and _WHOLE_NUMBER.fullmatch(field)
    return number[1] if number else field


@lru_cache(maxsize=512)  # A line is looked at several times, and then never again.
def _split(text: str, delimiter: str) -> Sequence[str]:
    if not delimiter:
        return tuple(text.strip(PADDING))
    if delimiter == " ":
        return tuple(map(cell, _SPACED_CELL.findall(text.strip(DELIMITERS + " []"))))
    return tuple(map(cell, text.split(delimiter)))


def blocks(text: str, alphabet: Alphabet) -> Iterator[list[Line]]:
    """The lines that are not empty, in blocks. A block or a line past its limit is cut short."""
    block: list[Line] = []
    number, start, end = 1, 0, 0
    while match := _FILLED_LINE.search(text, end):
        number += text.count("\n", start, match.start())
        start, end = match.span()
        line = Line(number, text[start : min(end, start + alphabet.max_length + 1)].rstrip(" "))
        if end - start > alphabet.max_length and alphabet.alone.match(line.text):
            line = Line(number, match[0])
        if block and _ends_before(block, line, alphabet):
            yield from _parted_at_padding(block, alphabet)
            block = []
        block.append(line)
        if len(block) > alphabet.max_lines:
            end = next(_EMPTY_LINE.finditer(text, end)).start()
    yield from _parted_at_padding(block, alphabet)


def _ends_before(block: list[Line], line: Line, alphabet: Alphabet) -> bool:
    """An empty line ends a block, unless it follows a header. So does text after a whole square."""
    last = block[-1]
    if alphabet.alone.match(line.text) or alphabet.alone.match(last.text):
        return True
    if line.number > last.number + 1:
        headers = sum(alphabet.is_header(text) for _, text in block)
        is_header = alphabet.is_header(last.text) and headers < 3
        return not is_header or any(alphabet.is_plainly_row(text) for _, text in block)
    is_title = bool(_WORD.search(line.text)) and not alphabet.is_drawn(line.text)
    is_number = alphabet.is_header(line.text) or _NUMBERING.fullmatch(line.text)
    if not (is_title or is_number or is_aside(line.text)):
        return False
    shape, mark = alphabet.shape(last.text), line.text.lstrip()[:1]
    is_new_rule = mark in "-=_~" and not any(mark in text for _, text in block)
    may_be_row = shape[0] == "|" or (shape == alphabet.shape(line.text) and not is_new_rule)
    is_heading = is_title and not is_aside(line.text)
    follows_rows = alphabet.is_drawn(last.text) or _RULE.fullmatch(last.text)
    if follows_rows and (is_heading or not may_be_row):
        height, width = find_grid(block, alphabet).size
        return height >= width > 1 and (height == width or is_heading)
    return False


def _parted_at_padding(block: list[Line], alphabet: Alphabet) -> Iterator[list[Line]]:
    """Where the blanks are written, a line of nothing but delimiters is an empty line."""
    runs = groupby(block, key=lambda line: bool(line.text.strip(PADDING)))
    parts = [list(run) for is_filled, run in runs if is_filled]
    if sum(map(len, parts)) < len(block):
        rows = [alphabet.cells(text) for _, text in block if alphabet.is_plainly_row(text)]
        if not _writes_blanks(rows, alphabet):
            parts = [block]
    yield from parts


def _writes_blanks(rows: Sequence[Sequence[str]], alphabet: Alphabet) -> bool:
    """Is a symbol used for blanks, and are the only empty cells whole rows and columns of them?"""
    patterns = {tuple(place for place, each in enumerate(row) if each) for row in rows if any(row)}
    return len(patterns) == 1 and any(each in alphabet.blanks for row in rows for each in row)


def find_grid(block: Sequence[Line], alphabet: Alphabet, keep_asides: bool = False) -> Grid:
    """The rows among a block's lines, if any. `keep_asides` takes all that could be rows."""
    if len(block) > alphabet.max_lines and any(alphabet.is_drawn(text) for _, text in block):
        raise too_large(block[alphabet.max_side].number, 1, alphabet.max_side)
    for number, text in block:
        if len(text) > alphabet.max_length and alphabet.is_drawn(text):
            raise too_large(number, alphabet.max_side + 1, alphabet.max_side)
    lines, labels = _without_labels(_with_bars(block, alphabet), alphabet)
    if not (texts := _sample_rows([text for _, text in lines], alphabet, keep_asides)):
        return Grid([], block)
    delimiter = Counter(map(alphabet.delimiter, texts)).most_common(1)[0][0]
    sample = [alphabet.cells(text, delimiter) for text in texts]
    is_framed = delimiter == "|" and all(re.fullmatch(r"\s*\|.*\|", text) for text in texts)
    inside = slice(1, -1) if is_framed else slice(None)
    rows = [Row(line, alphabet.cells(line.text, delimiter)[inside]) for line in lines]
    if _writes_blanks(sample, alphabet):
        rows = [Row(row.line, list(filter(None, row.cells))) for row in rows]
    usual = Grid([row for row in rows if row.line.text in texts])
    has_blanks = not usual.symbols.isdisjoint({"", *alphabet.blanks})
    usable = usual.symbols | alphabet.sure if has_blanks and not keep_asides else alphabet.symbols
    width = usual.size[1]
    rows = [r for r in rows if not is_aside(r.line.text) or _is_row(r, width, usable, alphabet)]
    rows = _without_titles(rows, width, usual.symbols & alphabet.blanks, alphabet)
    others = sorted(set(lines) - {row.line for row in rows})
    inner = [n for n in others if rows and rows[0].line < n < rows[-1].line]
    rules = [line.number for line in inner if _RULE.fullmatch(line.text)]
    if 0 < len(rules) < len(rows) - 1 and delimiter != "|":
        raise error_at(rules[0], 1, "a rule stands among the rows: remove it, or part the boards")
    has_top_rule = is_framed and any("-" in n.text for n in others if rows and n < rows[0].line)
    skipped = [line for line in others if not _FRAME.fullmatch(line.text)]
    return Grid(rows, skipped, labels, bool(labels) or has_top_rule)


def _sample_rows(texts: list[str], alphabet: Alphabet, keep_asides: bool) -> list[str]:
    """The lines that are likeliest to be rows, and so show how rows are written."""

    def is_no_comment(cells: Sequence[str]) -> bool:
        is_inside = "#" in cells[1:] and len(set(cells)) > 1
        is_wanted = keep_asides or is_inside or (len(cells) > 1 and cells[0] in alphabet.sure)
        return is_wanted and set(cells) <= alphabet.symbols

    filled = [text for text in texts if text.strip(PADDING) and not DATE.fullmatch(text)]
    plain = [text for text in filled if not is_aside(text)]
    if rows := (
        [text for text in plain if alphabet.is_plainly_row(text)]
        or [text for text in filled if is_aside(text) and is_no_comment(alphabet.cells(text))]
        or [text for text in plain if alphabet.is_drawn(text)]
    ):
        return rows
    # A rectangle of unknown symbols is a board too, for an error to name.
    signs = [t for t in plain if not _WORD.search(t) and {*map(len, alphabet.cells(t))} <= {0, 1}]
    lengths = Counter(map(len, signs))
    return [t for t in signs if lengths[len(t)] > 1 or alphabet.sure >= {*alphabet.cells(t)}]


def _is_row(aside: Row, width: int, usable: Set[str], alphabet: Alphabet) -> bool:
    """`#..1` or `#N/A,,1` is a row with a slip in it. `####` is one if other rows have `#`."""
    if len(aside.cells) != width or not set(aside.cells[1:]) <= alphabet.symbols:
        return False
    first = aside.cells[0]
    return " " not in first and (len({*aside.cells} - {""}) > 1 or first in usable)


def _without_titles(rows: list[Row], width: int, blanks: Set[str], alphabet: Alphabet) -> list[Row]:
    """From the first line that looks like a row to the last, with any empty rows beside them."""

    def looks_like_row(row: Row) -> bool:
        text, cells, fits = row.line.text, row.cells, len(row.cells) == width
        if not any(cells) or (ruler := _ruler_length(text, alphabet)) == width >= MIN_COUNTED:
            return False
        if DATE.fullmatch(text.strip(PADDING)) or (width > 3 and _NUMBERING.fullmatch(text)):
            return fits and set(cells) <= alphabet.symbols
        runs = (list(run) for _, run in groupby(cells, alphabet.symbols.__contains__))
        holds_row = any(len(run) >= max(width, 3) and blanks & {*run} for run in runs)
        has_a_cell = "" in cells and any(each in alphabet.symbols for each in filter(None, cells))
        if holds_row or (fits and (has_a_cell or alphabet.knows_most(cells))):
            return True
        if _WORD.search(text) or (ruler and not any(map(str.isdigit, text))):
            return False
        if fits and " " not in "".join(cells):
            return any(len(each) == 1 or each.isdigit() for each in cells)
        own = alphabet.cells(text)
        return alphabet.is_drawn(text) and (2 * len(own) > width or bool(alphabet.sure & {*own}))

    def is_header(row: Row, below: Row) -> bool:
        """One that can also be the top row is left for the puzzle to judge."""
        is_row = len(row.cells) == width and set(row.cells) <= alphabet.symbols
        is_apart = below.line.number > row.line.number + 1
        return alphabet.is_header(row.line.text) and (is_apart or not is_row)

    first, last = 0, len(rows) - 1
    while first <= last and not looks_like_row(rows[last]):
        last -= 1
    while first < last and (not looks_like_row(rows[first]) or is_header(*rows[first : first + 2])):
        first += 1
    if first > last:
        return []
    is_empty = [len(row.cells) == width and not any(row.cells) for row in rows]
    while first > 0 and is_empty[first - 1]:
        first -= 1
    while last + 1 < len(rows) and is_empty[last + 1]:
        last += 1
    return rows[first : last + 1]


def _with_bars(block: Sequence[Line], alphabet: Alphabet) -> Sequence[Line]:
    """A square frame with spaces for its blanks, as a table with a bar between its cells."""
    framed = {line: found[1] for line in block if (found := re.match(r" *\|([^|]+)\|$", line.text))}
    if table := cells_by_place(list(framed.values()), alphabet):
        barred = dict(zip(framed, (f"|{'|'.join(cells)}|" for cells in table), strict=True))
        return [Line(line.number, barred.get(line, line.text)) for line in block]
    return block


def cells_by_place(texts: Sequence[str], alphabet: Alphabet) -> list[str]:
    """Rows in which a space is a blank, without the spaces between cells. They must be square."""
    marks = "".join(texts).replace(" ", "")
    if len(set(map(len, texts))) == 1 and alphabet.blanks.isdisjoint(marks):
        for start, step in ((0, 1), (0, 2), (1, 2), (1, 3)):
            rows = [text[start::step] for text in texts]
            if len(rows[0]) == len(rows) and "".join(rows).replace(" ", "") == marks:
                return rows
    return []


def _without_labels(lines: Sequence[Line], alphabet: Alphabet) -> tuple[Sequence[Line], list[str]]:
    """The lines less their labels, rulers and rules, and the labels, if every row has one."""
    labels = {line: label for line in lines if (label := _LABEL.match(line.text))}
    labels = {n: label for n, label in labels.items() if alphabet.is_drawn(n.text[label.end() :])}
    for end in (*[*labels][:1], *[*labels][-1:]):
        if _ruler_length(end.text, alphabet):
            labels.pop(end, None)
    names = [label["name"] for label in labels.values()]
    if names and alphabet.is_header((top := next(iter(labels))).text) and not _counts(names):
        del labels[top], names[0]
    if not names or not (_counts(names) or _counts(names[::-1])):
        return lines, []

    rulers = {n: k for n in lines if n not in labels and (k := _ruler_length(n.text, alphabet))}
    others = [line for line in lines if line not in labels and line not in rulers]
    texts = _after_labels(list(labels.values()))
    delimiter, width = alphabet.shape(texts[0])
    width -= 2 * (delimiter == "|" and texts[0].strip().startswith("|") and texts[0].endswith("|"))
    # In a small table, a ruler and its labels could be hints beside an empty corner.
    is_ruled = width in rulers.values() and (width >= MIN_COUNTED or delimiter in ("", " "))
    is_marked = all(label["mark"] for label in labels.values()) and delimiter != "|"
    are_no_cells = len(names) >= MIN_COUNTED or not set(names) <= alphabet.symbols
    rows_without = [t for _, t in others if alphabet.is_plainly_row(t) and t.strip(PADDING)]
    if rows_without or not (is_ruled or is_marked or (are_no_cells and len(names) > 1)):
        return lines, []
    bare = [Line(line.number, text) for line, text in zip(labels, texts, strict=True)]
    return sorted([*bare, *(line for line in others if not _RULE.fullmatch(line.text))]), names


def _after_labels(labels: list[re.Match[str]]) -> list[str]:
    """The rows, with every cell in its place. A bar after a label may be one side of a frame."""
    texts = [label.string for label in labels]
    if all(re.split("[ |]", label.string)[-1] == label["name"] for label in labels):
        texts = [label.string.removesuffix(label["name"]).rstrip(" ") for label in labels]
    is_framed = {text[-1] for text in (*texts, *(label[0] for label in labels))} == {"|"}
    ends = [label.end() - is_framed for label in labels]
    return [" " * end + text[end:] for end, text in zip(ends, texts, strict=True)]


def _ruler_length(text: str, alphabet: Alphabet) -> int:
    """How many columns the line names, if it could be a ruler, or else 0."""
    names = alphabet.cells(text.strip(PADDING))
    if len(names) > MIN_COUNTED and not names[0].isdigit() and _counts(names[1:]):  # A corner.
        return len(names) - 1
    return len(names) if (len(names) > 1 or text.startswith(" ")) and _counts(names) else 0


def _counts(names: Sequence[str]) -> bool:
    """Do they count from 0, from 1 or from a? A narrow ruler gives only the last digit."""
    if not names or names[0].lower() not in ("0", "00", "1", "01", "a"):
        return False
    counts = [[str(start + n) for n in range(len(names))] for start in (0, 1)]
    counts += [[name[-1] for name in count] for count in counts]
    counts.append(list(ascii_lowercase[: len(names)]))
    return [name.lower().removeprefix("0") or name for name in names] in counts
