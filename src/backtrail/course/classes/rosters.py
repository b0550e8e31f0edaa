"""Read a class list, as a spreadsheet, a course site or a mail program saves it.

Each row becomes a student, or is left out and named in the roster's `notes`. A row is the
headings if its words stand above a column of numbers or addresses, whatever their language, or if
they are known headings. Where a row may be a student and may not, the file is refused. Above plain
words an unknown heading may look just like a name, so there a note says how the first row was read.
"""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice
from typing import Literal

from backtrail.core.errors import InputError
from backtrail.core.words import first_few, quoted
from backtrail.io import PathLike
from backtrail.io.sources import is_archive
from backtrail.io.text import UNICODE, decode, encoding_of, read_bytes, source_name

MAX_STUDENTS = 2000
MAX_ROSTER_BYTES = 16 * 2**20
MAX_TITLE_ROWS = 20

# What a heading may be, once it is in lower case and only letters. Each meaning takes the leftmost.
HEADINGS = {
    "first": "(student)?(first|given|fore)(names?)?|vorname|prénom|voornaam|imię|имя",
    "last": "(student)?(last|family|sur)(names?)?|nachname|apellidos?|cognome|sobrenome|nazwisko"
    "|achternaam|фамилия",
    "name": "(student|pupil|learner|full|display)?s?names?(of(the)?(student|pupil)s?)?"
    "|(student|pupil)s?|nom|nombres?|nome|naam|élèves?|фио|姓名|氏名|名前|이름",
    "id": "(student|pupil|sis|sisuser|user|net)?id(number|entifier)?|sid|(student|roll)(number|no)",
    "login": "(student)?email(address)?|(github)?username|(sis)?login(id)?",
}
PEOPLE_TOO = {"sid", "first", "given", "fore", "last", "sur"}  # One alone makes no heading.

_NO_STUDENT = re.compile(
    r"points possible|manual posting.*|muted|(total|average)s?:?|#(?!\d).*", re.I
)
_ADDRESS = re.compile(r"[^\s<>,;@]+@[^\s<>,;@]+")
_ID = re.compile(r"(?!\d{4}-\d\d-\d\d$)(?=(\D*\d){4})[\w-]+")  # Four digits or more, but no date.

Kind = Literal["empty", "words", "number", "address", "other"]


@dataclass(frozen=True)
class Student:
    """`id` tells two students of one name apart. `aliases` are her other IDs and addresses."""

    name: str
    id: str = ""
    aliases: tuple[str, ...] = field(default=(), compare=False)

    def __str__(self) -> str:
        return f"{self.name} ({self.id})" if self.id not in ("", self.name) else self.name


@dataclass(frozen=True)
class Row:
    """`cells` are tidied, and `saved` are the same as they stand in the file."""

    line: int
    cells: list[str]
    saved: list[str]

    def cell(self, column: int | None) -> str:
        return "" if column is None or column >= len(self.cells) else self.cells[column]

    def __str__(self) -> str:
        return f"line {self.line} ({quoted(', '.join(filter(None, self.cells)))})"


@dataclass(frozen=True)
class Roster:
    """`students` are by their place in `rows`. The rest lets marks be written in the same form."""

    name: str
    students: dict[int, Student]
    notes: tuple[str, ...]
    rows: list[Row]
    heading: Row | None
    delimiter: str
    encoding: str

    def cell(self, place: int, heading: str) -> str:
        """A student's cell under the first heading whose letters fit this pattern, if any does."""
        titles = enumerate(self.heading.cells if self.heading else ())
        columns = (column for column, title in titles if re.fullmatch(heading, _letters(title)))
        return self.rows[place].cell(next(columns, None))


def read_roster(path: PathLike) -> Roster:
    """The students in a CSV file, or in a list of names or addresses."""
    name, data = source_name(path), read_bytes(path, MAX_ROSTER_BYTES)
    if is_archive(data):
        raise InputError(f"{name} is a workbook. Save it as CSV.")
    encoding = encoding_of(data)
    rows, delimiter = _read_rows(decode(data, name), name)
    heading = _find_heading(rows)
    if heading is None:
        rows = _one_student_a_row(rows, name)
    start = rows.index(heading) + 1 if heading else _count_titles(rows, name)
    if heading:
        _check_titles(rows[: start - 1], heading, rows[start:], name)
    elif rows and _stands_out(rows[start], rows[start + 1 :]):
        raise _may_be_heading(rows[start], name)
    students = dict(_read_students(rows, start, heading, name))
    if not students:
        raise InputError(f"{name} lists no students. Put one name on each line.")
    if len(students) > MAX_STUDENTS:
        raise too_many(name)

    left_out = [row for place, row in enumerate(rows) if place not in students]
    if heading and len(_known_columns(heading)) * 2 >= min(len(heading.cells), 4):
        left_out.remove(heading)  # Nobody needs to be told of that one.
    notes, first = [], rows[min(students)]
    if not heading and not _has_data(first):
        notes.append(f"{name} has no known heading, such as Name, so {first} is a student too.")
    if left_out:
        notes.append(f"{name}: no student is on {first_few(map(str, left_out), MAX_TITLE_ROWS)}.")
    if encoding.lower() not in UNICODE and not data.isascii():
        notes.append(f"{name} was read as {encoding}. If a name is wrong, save it as CSV UTF-8.")
    return Roster(name, students, tuple(notes), rows, heading, delimiter, encoding)


def too_many(what: str) -> InputError:
    return InputError(f"{what} is over the limit of {MAX_STUDENTS:,} students. Split the class.")


def tidy(text: str) -> str:
    """Text with single spaces, and with its accents joined to their letters."""
    visible = re.sub("[\u200b\ufeff\u200e\u200f]", "", unicodedata.normalize("NFC", text))
    return " ".join(visible.split())


def _read_rows(text: str, name: str) -> tuple[list[Row], str]:
    """The rows that hold anything, and the character between their cells."""
    if stated := re.match(r'"?sep=(.)"?\n', text):
        text, delimiter = "\n" + text[stated.end() :], stated[1]
    else:
        lines = re.sub(r'"[^"]*"', "", text[:100_000]).split("\n")
        # A comma may be part of a name, as in `Lee, Ann;17`, so it loses a tie.
        delimiter = max("\t;|,", key=lambda mark: sum(mark in line for line in lines))
    found = _mail_rows(text) if _is_mail(text, delimiter) else _csv_rows(text, delimiter, name)
    most = MAX_STUDENTS + 10 * MAX_TITLE_ROWS
    filled = (
        Row(line, list(map(_tidy_cell, cells)), cells)
        for line, cells in found
        if re.search(r"[^\W_]", "".join(cells)) and not cells[0].startswith("```")
    )
    rows = list(islice(filled, most + 1))
    if len(rows) > most:
        raise too_many(name)
    return rows, delimiter


def _csv_rows(text: str, delimiter: str, name: str) -> Iterator[tuple[int, list[str]]]:
    # An open quotation mark would swallow the students after it, and this last line too.
    lines = io.StringIO(text + "\n\0")
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=f'{delimiter} "' in text)
    line = 1
    try:
        for cells in reader:
            if cells and cells[-1].endswith("\n\0"):
                raise InputError(f"{name}, line {line}: a quotation mark is never closed.")
            yield line, cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{name}, line {line}: {error}.") from None


def _is_mail(text: str, delimiter: str) -> bool:
    """Whether it has `<ann@x.edu>`, and not just in a cell under headings or beside a number."""
    top = text.lstrip().partition("\n")[0]
    is_table = (delimiter in top and "@" not in top) or re.search(r"> *[,;\t] *\d+\b(?!\S*@)", text)
    return bool(re.search(r"<[^\s<>@]+@", text)) and not is_table


def _mail_rows(text: str) -> Iterator[tuple[int, list[str]]]:
    """`Lee, Ann <ann@x.edu>; Bo Ng <bo@x.edu>`. A comma parts two people only after an address."""
    for line, people in enumerate(io.StringIO(text), start=1):
        people = re.sub(r"(?i)^(to|b?cc):", "", people)
        for person in re.sub(r"(@[^\s,;]+) *,", r"\1;", people).split(";"):
            name, _, address = person.partition("<")
            yield line, [name.strip("\"' \t\n"), address.partition(">")[0]]


def _tidy_cell(cell: str) -> str:
    """Less what a spreadsheet adds (`="007"`, `17.0`), or a list does (`1. Ann`, `- Ann`)."""
    cell = re.sub(r'^="(.*)"$|^(\d+)[.,]0+$', lambda found: found[1] or found[2] or "", tidy(cell))
    return re.sub(r"^(\d{1,4}[.)]|[-*•]) (?=\D)", "", cell)


def _kind(cell: str) -> Kind:
    if cell.lower() in ("", "-", "?", "n/a", "nan", "none", "tbd", "absent"):
        return "empty"
    if _ADDRESS.fullmatch(cell):
        return "address"
    if _ID.fullmatch(cell) or re.fullmatch(r"[\d\s.,]+([eE]\+?\d+|%)?", cell):
        return "number"
    return "other" if re.search(r"[\d:]", cell) or not re.search(r"\w", cell) else "words"


def _kinds(row: Row) -> dict[int, Kind]:
    """The kind of each filled cell, by its column."""
    return {c: kind for c, kind in enumerate(map(_kind, row.cells)) if kind != "empty"}


def _usual_kinds(rows: list[Row]) -> dict[int, Kind]:
    """Those that most rows have. In a tie the lower rows win, since titles are at the top."""
    counts = Counter(tuple(_kinds(row).items()) for row in reversed(rows[: 3 * MAX_TITLE_ROWS]))
    return dict(max(counts, key=counts.__getitem__, default=()))


def _has_data(row: Row) -> bool:
    return bool({"number", "address"} & set(_kinds(row).values()))


def _letters(cell: str) -> str:
    return "".join(filter(str.isalnum, cell.lower()))


def _known_columns(row: Row) -> dict[str, int]:
    """The columns of this row's known headings, by their meaning."""
    words = list(map(_letters, row.cells))
    columns: dict[str, int] = {}
    for column, word in enumerate(words):
        for meaning, pattern in HEADINGS.items():
            if re.fullmatch(pattern, word):
                columns.setdefault(meaning, column)
    # Beside a first name, "Name" is the last name, and the other way round.
    if "name" in columns and len(missing := {"first", "last"} - columns.keys()) == 1:
        columns[missing.pop()] = columns.pop("name")
    is_person = len(columns) == 1 and words[min(columns.values())] in PEOPLE_TOO
    return {} if is_person else columns


def _is_known_heading(row: Row, rows: list[Row]) -> bool:
    """`Name,ID,2024` is, but not `Student,10234`, nor `Ann,Student` above `Bo,Student`."""
    others = [other for other in rows if other.cells != row.cells]
    columns = _known_columns(row).values()
    unique = sum(all(other.cell(c) != row.cell(c) for other in others) for c in columns)
    return unique > _has_data(row)


def _find_heading(rows: list[Row]) -> Row | None:
    top = rows[:MAX_TITLE_ROWS]
    known = [row for row in top if _is_known_heading(row, top)]
    if known:
        return max(known, key=lambda row: len(_known_columns(row)))
    for place, row in enumerate(top):
        below = [each for each in rows[place + 1 :] if _may_be_student(each, row)]
        usual = _usual_kinds(below)
        if _has_data(row) or 2 * len(_kinds(row)) <= len(usual):
            continue
        if any(_kinds(each) == usual for each in top[:place]):
            break  # The students have begun.
        for column, kind in _kinds(row).items():
            cells = [each.cell(column) for each in below]
            kinds = Counter(map(_kind, cells))
            is_data = kinds["number"] + kinds["address"] > kinds["words"]
            if kind == "words" and is_data and row.cell(column) not in cells:
                return row
    return None


def _may_be_student(row: Row, heading: Row | None) -> bool:
    """Not the headings again, a sum, a comment, or one of Canvas's rows about its assignments."""
    first = next(filter(None, row.cells), "")
    return not (heading and row.cells == heading.cells) and not _NO_STUDENT.fullmatch(first)


def _one_student_a_row(rows: list[Row], name: str) -> list[Row]:
    """Without headings, `Ann Lee, Bo Ng` is two students, but `Lee, Ann` is one."""
    cells = [(row.line, cell) for row in rows for cell in row.cells if cell]
    kinds = {_kind(cell) for _, cell in cells} - ({"other"} if len(rows) == 1 else set())
    if len(cells) == len(rows) or kinds not in (set(), {"words"}, {"address"}):
        return rows
    are_whole = kinds == {"address"} or all(" " in cell for _, cell in cells)
    if len(rows) == 1 and (are_whole or len(cells) > 2):
        if len(cells) > MAX_STUDENTS:
            raise too_many(name)
        return [Row(line, [cell.rpartition(": ")[2]], [cell]) for line, cell in cells]
    if len(rows) == 1 or are_whole:
        raise InputError(
            f"{name}, {next(row for row in rows if len(_kinds(row)) > 1)}, may be one student or "
            "several. Put one on each line, under the heading Name."
        )
    return rows


def _count_titles(rows: list[Row], name: str) -> int:
    """How many rows stand above the first student, where there are no headings."""
    usual = _usual_kinds(rows)
    for place, row in enumerate(rows[:MAX_TITLE_ROWS]):
        kinds, filled = _kinds(row), sum(map(bool, row.cells))
        if kinds == usual or _has_data(row):
            return place
        if "other" in kinds.values():  # Such as `Class 3b`, where no other name has a digit.
            continue
        if filled > 1 or not _has_data(rows[-1]):
            return place
        if rows[place + 1].line == row.line + 1:
            raise _may_be_heading(row, name)
    return 0


def _stands_out(row: Row, below: list[Row]) -> bool:
    """Whether, in a table of words alone, a column's cells all have a trait that its first lacks.

    `Oppilas` stands out above whole names, `etunimi` above capitals, and `Luokka` above repeats.
    """
    if len(below) < 2 or list(_kinds(row).values()).count("words") < 2 or _has_data(row):
        return False
    for column, top in enumerate(row.cells):
        cells = Counter(each.cell(column) for each in below)
        traits = [
            (" " in cell, cell[:1].isupper(), cell.isupper(), cells[cell] + (cell == top) > 1)
            for cell in (top, *cells)
        ]
        if any(all(rest) and not first for first, *rest in zip(*traits, strict=True)):
            return True
    return False


def _may_be_heading(row: Row, name: str) -> InputError:
    return InputError(
        f"{name}, {row}, may be a title or a student. Put headings, such as Name and ID, "
        "above the first student."
    )


def _check_titles(titles: list[Row], heading: Row, body: list[Row], name: str) -> None:
    """Refuse a row that is like a student's, just above the headings. One line may be a title."""
    alike = 0
    for distance, row in enumerate(reversed(titles), start=1):
        if not body or row.line != heading.line - distance or _kinds(row) != _kinds(body[0]):
            return
        alike += len(_kinds(row))
        if alike > 1:
            raise InputError(
                f"{name}, {row}, looks like a student, but stands above the headings on line "
                f"{heading.line}. Move it below them, or delete it."
            )


def _read_students(
    rows: list[Row], start: int, heading: Row | None, name: str
) -> Iterator[tuple[int, Student]]:
    body = {at: row for at, row in enumerate(rows[start:], start) if _may_be_student(row, heading)}
    names, ids = _choose_columns(list(body.values()), heading)
    has_name_columns = heading and len(_kinds(heading)) > 1
    for place, row in body.items():
        # Under a lone heading, commas are part of the name: `King, Martin, Jr.`
        too_wide = heading and any(row.cells[len(heading.cells) if has_name_columns else 3 :])
        if too_wide or (not ids and "\n" in "".join(row.saved).strip()):
            raise InputError(f"{name}, {row}, does not fit. Check its commas and quotation marks.")
        full_name = (" " if has_name_columns else ", ").join(filter(None, map(row.cell, names)))
        own_ids = [row.cell(column) for column in ids if _kind(row.cell(column)) != "empty"]
        if not full_name and not own_ids:
            raise InputError(f"{name}, {row}, has no name. Fill it in, or delete the row.")
        first_id = "".join(own_ids[:1])
        yield place, Student(full_name or first_id, first_id, tuple(own_ids[1:]))


def _choose_columns(body: list[Row], heading: Row | None) -> tuple[list[int], list[int]]:
    """The columns of the name, and those of the IDs, the best first. Headings go before looks."""
    width = max((len(row.cells) for row in body), default=0)
    known = _known_columns(heading) if heading else {}
    words, numbers, addresses = [], [], []
    for column in range(width):
        cells = [row.cell(column) for row in body if _kind(row.cell(column)) != "empty"]
        kinds = Counter(map(_kind, cells))
        # A section or a year of birth is the same in many rows.
        if len(set(cells)) <= min(len(cells) // 3, 3):
            continue
        if kinds["words"] * 2 >= len(cells) and not kinds["number"]:
            words.append(column)
        elif kinds["address"] * 2 >= len(cells):
            addresses.append(column)
        elif len(set(filter(_ID.fullmatch, cells))) * 3 >= len(cells) * 2:
            numbers.append(column)

    if "name" in known and heading and len(_kinds(heading)) == 1:
        names = list(range(known["name"], width))  # Then a comma is part of the name.
    elif "name" in known:
        names = [known["name"]]
    else:
        names = [known[part] for part in ("first", "last") if part in known]
    named_ids = [
        column
        for meaning in ("id", "login")
        for column, cell in enumerate(heading.cells if heading else ())
        if re.fullmatch(HEADINGS[meaning], _letters(cell))
    ]
    if not names:
        names = [column for column in words if column not in named_ids][:2]
        if heading and all(" " in row.cell(column) for row in body for column in names[:1]):
            del names[1:]  # The first holds whole names.
    ids = [known["id"]] if "id" in known else numbers[:1]
    ids = [c for c in dict.fromkeys([*ids, *named_ids, *addresses]) if c not in names]
    return names or ([] if ids else [0]), ids
