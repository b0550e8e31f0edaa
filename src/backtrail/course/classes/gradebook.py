"""Match the work to a roster, and fill in a roster that is Canvas's or Moodle's gradebook."""

import csv
import io
import os
import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from backtrail.core.errors import InputError
from backtrail.core.words import first_few, quoted
from backtrail.course.classes.handed_in import FILLER, Work, is_filler, label_of
from backtrail.course.classes.rosters import Roster, Row, Student

EXCUSED = ("EX", "N/A")
GROUP_HEADING = "(group|team)(name)?|gruppe|groupe|grupo"
TITLE_WORDS = {"tentaizu": "tentaizu", "queens": "queen", "jigsaw": "jigsaw"}

_DECIMAL = re.compile(r"\d+[.,]\d\d")


def enrol(works: list[Work], roster: Roster, same_site: bool) -> list[Work]:
    """A work for each student on the roster, absent or not, and then those that match nobody.

    Work that is named after a group goes to each member who has none of her own.
    """
    # One who is listed twice, as in two sections, is one student.
    last = {student if student.id else at: at for at, student in roster.students.items()}
    students = {at: roster.students[at] for at in sorted(last.values())}
    groups = defaultdict(list)
    for place in students:
        if group := _joined(roster.cell(place, GROUP_HEADING)):
            groups[group].append(place)
    # A site names a group's work after the group, with an ID that may be anyone's.
    shared = [work for work in works if _joined(work.student.name) in groups]
    works = [work for work in works if _joined(work.student.name) not in groups]
    places, doubtful = _match(_senders(works), students, same_site)
    matches = list(zip(works, places, strict=True))
    for work in shared:
        name = work.student.name
        members = [place for place in groups[_joined(name)] if place not in places]
        work.student, work.notes = Student(name), [*work.notes, f"It is the work of {name}."]
        matches += [(work, place) for place in members] or [(work, None)]
    enrolled: dict[int, Work] = {}
    strangers = []
    for work, at in matches:
        if at is None:
            strangers.append(replace(work, flags=("not_on_roster",)))
        elif at in enrolled:
            enrolled[at].join(work)
        else:
            student = replace(students[at], id=students[at].id or work.student.id)
            late = work.late or "late" in roster.cell(at, "status").split()  # `2 hours late`
            enrolled[at] = replace(work, student=student, place=at, late=late)
    for place in students.keys() - enrolled.keys():
        flag = "doubtful" if place in doubtful else "absent"
        enrolled[place] = Work(students[place], path="", place=place, flags=(flag,))
    return [enrolled[place] for place in students] + strangers


def _senders(works: list[Work]) -> list[Student]:
    """GitHub Classroom ends each folder's name in a login, which may have hyphens of its own."""
    labels = [label_of(work.path.rpartition("/")[2]) for work in works]
    shared = os.path.commonprefix(labels) if len(works) > 1 else ""  # noqa: RUF071
    starts = [hyphen.end() for hyphen in re.finditer("-", shared)]
    senders = []
    for work, label in zip(works, labels, strict=True):
        logins = [label[start:] for start in starts if not is_filler(label[start:])]
        senders.append(replace(work.student, aliases=(*work.student.aliases, *logins)))
    return senders


def _match(
    senders: Sequence[Student], roster: Mapping[int, Student], same_site: bool
) -> tuple[list[int | None], set[int]]:
    """Each sender's place in the roster, or None; and the places that may be some sender's.

    IDs go first. A name counts only if just one student has it, and no two senders. Unless both
    are from the `same_site`, their IDs may be of two kinds, and agree by accident. So a short
    number counts only if a word of the name agrees too.
    """
    index = Index(roster)
    found = [
        {place for place in index.with_id(sender) if same_site or index.may_be(sender, place)}
        for sender in senders
    ]
    taken = set().union(*found)
    # If the download's IDs are the roster's, then one that is not there is someone else's.
    ids_agree = same_site or any(s.id and places for s, places in zip(senders, found, strict=True))
    doubtful: set[int] = set()
    for sender, places in zip(senders, found, strict=True):
        named = index.with_name(sender)
        is_contradicted = places and named and not (same_site or places & named)
        is_free = len(named) == 1 and not (named & taken or (ids_agree and sender.id))
        if is_contradicted or (is_free and not places):
            places |= named
        elif not places:
            doubtful |= named or index.with_part_of_name(sender)
    claims: dict[int, list[Student]] = defaultdict(list)
    for sender, places in zip(senders, found, strict=True):
        for place in places:
            claims[place].append(sender)
    sure = [min(each) if len(each) == 1 and _are_one(claims[min(each)]) else None for each in found]
    return sure, doubtful | set(claims)


def _are_one(senders: list[Student]) -> bool:
    """As `ann_lee.py` and `ann_lee_v2.py` are, but not two to whom a site gave different IDs."""
    return len({sender.id for sender in senders}) == 1 and len(set(senders)) == len(senders)


class Index:
    """Finds the places in a roster that a sender may have."""

    def __init__(self, roster: Mapping[int, Student]) -> None:
        self.names = {place: _words(student.name) for place, student in roster.items()}
        self.by_id: dict[str, set[int]] = defaultdict(set)
        self.by_alias: dict[str, set[int]] = defaultdict(set)
        self.by_name: dict[str, set[int]] = defaultdict(set)
        for place, student in roster.items():
            self.by_id[_plain_id(student.id)].add(place)
            for alias in (student.id, *student.aliases):
                self.by_alias[_plain_id(alias)].add(place)
                self.by_alias[_plain_id(alias.partition("@")[0])].add(place)
            words = self.names[place]
            for start in range(len(words)):  # Canvas writes Ann Marie Lee as leeannmarie.
                self.by_name["".join(words[start:] + words[:start])].add(place)

    def has(self, name: str) -> bool:
        return bool(self.with_id(Student(name)) or self.with_name(Student(name)))

    def with_id(self, sender: Student) -> set[int]:
        # A plain file may be named after her ID, as `10234_solver.py` is.
        in_name = [sender.name, *re.findall(r"[^\W_]*\d{4}[^\W_]*", sender.name)]
        keys = [sender.id, *sender.aliases] if sender.id else [*sender.aliases, *in_name]
        for key in filter(None, map(_plain_id, keys)):
            if places := self.by_id.get(key) or self.by_alias.get(key):
                return set(places)
        return set()

    def may_be(self, sender: Student, place: int) -> bool:
        own = "".join(_own_words(sender.name))
        is_short = sender.id.isdigit() and len(sender.id) < 5
        words = [word for word in self.names[place] if not word.isdigit()]
        return not (is_short and own and words) or any(word in own for word in words)

    def with_name(self, sender: Student) -> set[int]:
        whole, own = _joined(sender.name), "".join(_own_words(sender.name))
        return self.by_name.get(whole) or self.by_name.get(own, set())

    def with_part_of_name(self, sender: Student) -> set[int]:
        own = set(_own_words(sender.name))
        names = self.names.items() if own else ()
        return {place for place, words in names if own <= {*words} or own >= {*words}}


def _joined(name: str) -> str:
    return "".join(_words(name))


def _own_words(name: str) -> list[str]:
    return [word for word in _words(name) if not (word.isdigit() or FILLER.fullmatch(word))]


def _plain_id(text: str) -> str:
    return text.casefold().lstrip("0")  # A spreadsheet drops the zeros.


def _words(name: str) -> list[str]:
    """In lower case and without accents.

    >>> _words("O'Neil, Zoé-Ann 2")
    ['oneil', 'zoe', 'ann', '2']
    """
    letters = unicodedata.normalize("NFKD", re.sub("['’]", "", name.casefold()))
    return re.findall(r"\d+|[^\W\d_]+", "".join(c for c in letters if not unicodedata.combining(c)))


@dataclass(frozen=True)
class Gradebook:
    """A roster that its site takes back.

    The marks go into `column`, out of `maximum`. Besides, only the first `kept` are written.
    """

    site: str
    roster: Roster
    title: str
    column: int | None
    maximum: float | None
    kept: int

    def filled(self, scores: Mapping[int, float | None], out_of: float) -> bytes:
        """With these scores, by place, scaled to `maximum`. None is a 0 that replaces no mark."""
        text = io.StringIO()
        table = csv.writer(text, delimiter=self.roster.delimiter)
        for place, row in enumerate(self.roster.rows):
            cells = row.saved + [""] * (max(self.kept, (self.column or 0) + 1) - len(row.saved))
            mark = "" if self.column is None else cells[self.column]
            if row is self.roster.heading:
                mark = self.title
            elif _is_points_possible(row) and not self.maximum:
                mark = self._number(out_of)
            elif place in scores and mark.upper() not in EXCUSED:
                if (score := scores[place]) is None:
                    mark = mark or "0"
                else:
                    mark = self._number(score * (self.maximum or out_of) / out_of)
            at = min(self.kept, self.column or self.kept)
            table.writerow([*cells[:at], mark, *cells[at + 1 : self.kept]])
        return text.getvalue().encode(self.roster.encoding, "replace")

    def _number(self, value: float) -> str:
        """With a decimal comma, if the site wrote one."""
        cells = (cell for row in self.roster.rows[:4] for cell in row.saved)
        has_comma = any("," in cell for cell in filter(_DECIMAL.fullmatch, cells))
        return f"{round(value, 2):g}".replace(".", "," if has_comma else ".")


def as_gradebook(roster: Roster, exercises: Sequence[str], column: str | None) -> Gradebook | None:
    """The roster as a gradebook, if it is one. `column` is from the heading of the marks."""
    gradebook = None
    if heading := roster.heading:
        gradebook = _canvas(roster, heading, exercises, column) or _moodle(roster, heading)
    if column and not (gradebook and gradebook.site == "Canvas"):
        raise InputError(f"{roster.name} is no Canvas gradebook, so it has no column to choose.")
    return gradebook


def _canvas(
    roster: Roster, heading: Row, exercises: Sequence[str], wanted: str | None
) -> Gradebook | None:
    """Other assignments are left out, lest the upload undo marks given since the export.

    Marks under a title such as `Queens quiz` are replaced only if no other column is likely.
    """
    begins_so = re.match("(Student|LastName,FirstName),ID,", ",".join(heading.cells))
    if not begins_so or "Section" not in heading.cells:
        return None
    titles = {c: title for c, title in enumerate(heading.cells) if re.search(r"\(\d+\)$", title)}
    words = [wanted.casefold()] if wanted else [TITLE_WORDS[each] for each in exercises]
    named = [c for c, title in titles.items() if any(word in title.casefold() for word in words)]
    if wanted and len(named) != 1:
        raise InputError(
            f"{len(named)} assignments in {roster.name} have {quoted(wanted)} in their heading. "
            f"Choose one of {first_few((titles[c] for c in named or titles), 12)}.",
            option="column",
        )
    marks = {c: {roster.rows[at].cell(c).upper() for at in roster.students} for c in titles}
    unmarked = [c for c in titles if marks[c] <= {"", *EXCUSED}]
    choices = named if wanted else [c for c in named if c in unmarked] or named + unmarked
    kept = heading.cells.index("Section") + 1
    if len(choices) != 1:  # Canvas then asks which assignment the new column is.
        title = " and ".join(exercises).title() or "Marks"
        return Gradebook("Canvas", roster, title, None, None, kept)
    points = [row.cell(choices[0]) for row in roster.rows if _is_points_possible(row)]
    maximum = _read_number("".join(points))
    return Gradebook("Canvas", roster, heading.saved[choices[0]], choices[0], maximum, kept)


def _moodle(roster: Roster, heading: Row) -> Gradebook | None:
    """In any language, a row begins like `Participant 17`, and the maximum follows the mark."""
    rows = [roster.rows[place] for place in roster.students]
    if not all(re.fullmatch(r"\D{3,}\d+", row.cell(0)) for row in rows):
        return None
    if "Scale" in heading.cells:
        raise InputError(f"{roster.name} marks on a scale. Set the assignment's grade to points.")
    for column in reversed(range(2, len(heading.cells) - 2)):
        maxima = {"".join(row.saved[column + 1 : column + 2]) for row in rows}
        is_named = heading.cell(column + 1).casefold() == "maximum grade"
        if len(maxima) == 1 and (is_named or _DECIMAL.fullmatch(min(maxima))):
            students = {
                place: Student(s.name, re.sub(r"\D", "", row.cell(0)), (s.id, *s.aliases))
                for row, (place, s) in zip(rows, roster.students.items(), strict=True)
            }
            roster, title = replace(roster, students=students), heading.saved[column]
            maximum = _read_number(min(maxima))
            return Gradebook("Moodle", roster, title, column, maximum, len(heading.cells))
    return None


def _is_points_possible(row: Row) -> bool:
    return row.cell(0) == "Points Possible"


def _read_number(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"\d+([.,]\d+)?", text) else None
