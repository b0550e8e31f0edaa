"""Read a class list, as a spreadsheet or a course platform saves it."""

import csv
import io
import re
import unicodedata
from dataclasses import dataclass

from backtrail.core.errors import InputError
from backtrail.io import PathLike
from backtrail.io.sources import is_archive
from backtrail.io.text import read_text, source_name

MOST_STUDENTS = 2000
LONGEST_NAME = 120
HEADING_WITHIN = 20  # Rows. A title may stand above it.

# What a column's heading may be, once it is in lower case and only letters.
_HEADINGS = {
    "first": "(student)?(first|given|fore)(names?)?|vorname|prénom",
    "last": "(student)?(last|family|sur)(names?)?|nachname|apellidos?",
    "name": "(student|pupil|full|display)?s?names?|(student|pupil)s?|nom|nombre|élève",
    "id": "(student|pupil|sis|sisuser|user|net)?id(number)?|sid|student(number|no)|matrikelnummer",
    "email": "(student)?email(address)?|username|login",
}
_NO_STUDENT = re.compile(r"points possible|totals?:?|#.*|```.*", re.I)


@dataclass(frozen=True)
class Student:
    """`id` is a number or an address, which tells two students of one name apart."""

    name: str
    id: str = ""

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.id else self.name


def read_roster(path: PathLike) -> list[Student]:
    """The students in a CSV file, or in a file with one name a line."""
    source = source_name(path)
    if is_archive(path):
        raise InputError(f"{source} is a workbook. Save it as CSV.")
    try:
        text = read_text(path)
    except InputError as error:
        raise InputError(str(error).replace("the puzzle", "the roster")) from None
    rows = _rows(text, source)
    start, columns = _heading(rows)
    students = []
    for line, cells in rows[start:]:
        student = _by_columns(cells, columns) if columns else _by_looks(cells)
        if _NO_STUDENT.fullmatch(student.name) or (columns and _columns(cells) == columns):
            continue
        if not student.name and not student.id:
            raise InputError(f"{source}, line {line}: the row has no name. Fill it in, or drop it.")
        students.append(student if student.name else Student(student.id))
    if not students:
        raise InputError(f"{source} lists no students. Put one name on each line.")
    return students


def tidy(text: str) -> str:
    """Text with single spaces, and with its accents joined to their letters."""
    visible = (c for c in unicodedata.normalize("NFC", text) if c not in "\u200b\ufeff\u200e\u200f")
    return " ".join("".join(visible).split())


def _rows(text: str, source: str) -> list[tuple[int, list[str]]]:
    """Each row that is not empty, with its line number."""
    if stated := re.match(r'"?sep=(.)"?\n', text):
        text, delimiter = "\n" + text[stated.end() :], stated[1]
    else:
        lines = re.sub(r'"[^"]*"', "", text).split("\n")
        # A comma may be part of a name, as in `Lee, Ann;17`, so it loses a tie.
        delimiter = max("\t;|,", key=lambda mark: sum(mark in line for line in lines))
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [tidy(cell) for cell in row]) for row in reader]
    except csv.Error as error:
        raise InputError(f"{source}, line {reader.line_num}: {error}.") from None
    if text.count('"') % 2 and (opened := re.findall(r'(?m)^(?:.*[,;\t])?"[^"\n]*$', text)):
        raise InputError(f"{source}: a quotation mark is never closed, in {opened[-1]!r:.60}.")
    return [(line, [re.sub(r'^="(.*)"$', r"\1", c) for c in row]) for line, row in rows if any(row)]


def _heading(rows: list[tuple[int, list[str]]]) -> tuple[int, dict[str, int]]:
    """Where the students begin, and which column holds what. Without a heading, (0, {})."""
    found = [_columns(cells) for _, cells in rows[:HEADING_WITHIN]]
    best = max(found, key=len, default={})
    return (found.index(best) + 1, best) if best else (0, {})


def _columns(cells: list[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for place, cell in enumerate(cells):
        word = "" if re.search(r"\d", cell) else "".join(filter(str.isalpha, cell.lower()))
        for meaning, pattern in _HEADINGS.items():
            if re.fullmatch(pattern, word):
                columns.setdefault(meaning, place)
    # Beside a first name, "Name" is the last name, and the other way round.
    if "name" in columns and len(missing := {"first", "last"} - columns.keys()) == 1:
        columns[missing.pop()] = columns.pop("name")
    return columns | {"width": len(cells)} if columns else {}


def _by_columns(cells: list[str], columns: dict[str, int]) -> Student:
    if columns["width"] == 1:  # Then a comma is part of the name.
        return Student(", ".join(filter(None, cells)))
    value = {key: "".join(cells[place : place + 1]) for key, place in columns.items()}
    name = value.get("name") or tidy(f"{value.get('first', '')} {value.get('last', '')}")
    if not columns.keys() & {"name", "first", "last"}:
        name = _by_looks(cells).name
    number = re.sub(r"^(\d+)[.,]0+$", r"\1", value.get("id", ""))  # A spreadsheet's 17.0
    return Student("" if name == number else name, number or value.get("email", ""))


def _by_looks(cells: list[str]) -> Student:
    """The first two cells of words are the name. A short number is no ID: it may be the row's."""
    filled = [cell for cell in cells if cell]
    if len(filled) == 1:
        return Student(filled[0])
    words = [cell for cell in filled if not re.search(r"[\d@]", cell)]
    ids = [cell for cell in filled if re.search(r"\d{5}|@", cell)]
    return Student(", ".join(words[:2]) or filled[0], "".join(ids[:1]))
