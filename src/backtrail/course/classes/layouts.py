"""How each course site names the files in its download. To add a site, add a row to `LAYOUTS`.

The patterns follow the sites' own code where it is public: `content_zipper.rb` in Canvas, and
`downloader.php` and `importziplib.php` in Moodle.
"""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from html.parser import HTMLParser
from typing import NamedTuple

from backtrail.core.errors import InputError
from backtrail.course.classes.handed_in import File, Work, is_filler, label_of, may_be_work
from backtrail.course.classes.rosters import Student, tidy
from backtrail.io.text import decode

MAX_FILES_A_STUDENT = 8  # On average. A pattern that finds fewer students fits by accident.
SURE_SITES = ("Canvas", "Moodle", "Blackboard", "Gradescope")  # No student names her files so.


class Layout(NamedTuple):
    """`pattern` fits a file's path in the download. Its groups, each of which may be missing:

    name, id   whose it is. Files go together if these are the same, and so is `key`
    file       her own name for it, with `end`; or `pasted`, for text typed into the site
    late       there if it was late
    attempt    sorts her attempts by time; `upload` does so for files of one name

    `SLUG` stands for the assignment's name. `feedback` is how a file's name must begin
    for the site's bulk upload.
    """

    site: str
    pattern: str
    feedback: str = ""


_PERSON = r"(?!Copy\b)(?P<name>[^\W\d_a-z](?:[^\W\d_]|[ .,'’-])*?)"
LAYOUTS = (
    Layout(
        "Moodle",
        r"(?P<name>[^/]*?)_(?P<id>\d+)_assignsubmission_"
        r"(?:(?P<pasted>onlinetext[_/]+[^/]*\.html)|[a-z]+_?[_/](?P<file>.*))",
        "{name}_{id}_assignsubmission_file_",
    ),
    Layout(
        "Blackboard",  # The word before the date is "attempt", in the site's language.
        r"(?P<key>[^/]*_(?P<id>[^_/]+))_[^_/\d]+_(?P<attempt>\d{4}(?:-\d\d){5})"
        r"(?:_(?P<file>.+)|(?P<pasted>\.txt))",
    ),
    Layout(
        "Canvas",
        r"(?P<name>[^/]*?)(?P<late>(?:^|_)(?:LATE|late))?(?:^|_)(?P<id>[1-9]\d*|anon_[^\W_]{5})_"
        r"(?:(?P<upload>[1-9]\d*)_(?P<file>.+)|(?P<pasted>text\.html)|link\.html)",
        "{name}{late}_{id}_{upload}_",
    ),
    Layout("Gradescope", r"(?P<key>submission_\d+)/(?P<file>.*)"),
    Layout("GitHub Classroom", r"SLUG-(?P<id>[^/]+)(?<!\.zip)/(?P<file>.*)"),
    Layout("Google Classroom", _PERSON + r" - (?P<file>.+)"),
    Layout("Google Classroom", r"(?P<file>[^/]+) - " + _PERSON + r"(?: ?\(\d+\))?(?P<end>\.\w.*)"),
)


Match = tuple[File, dict[str, str]]


def site_works(files: list[File], folder: str) -> tuple[list[Work], list[File]]:
    """The work that the best of the layouts finds, and the files that do not fit it.

    The best accounts for the most files, and then for the most students. Its site's other
    layouts are then tried on the rest.
    """
    slug = re.escape(_slug(files, folder)) or "(?!)"
    found = {layout: _matches(layout, slug, files) for layout in LAYOUTS}
    best, *others = sorted(LAYOUTS, key=lambda layout: _reach(found[layout]), reverse=True)
    owners: dict[tuple[str, ...], list[Match]] = defaultdict(list)
    taken: dict[str, File] = {}
    for layout in (best, *(each for each in others if each.site == best.site)):
        for file, parts in found[layout]:
            if file.name not in taken:
                owners[_owner(parts)].append((file, parts))
                taken[file.name] = file
    tops = {file.top for file in taken.values()}
    strays = {file.top for file in files if may_be_work(file.top)} - tops
    fits = len(strays) <= len(tops) <= MAX_FILES_A_STUDENT * len(owners)
    if not fits or (len(owners) < 2 and best.site not in SURE_SITES):
        return [], files
    works = [_site_work(best, matches) for matches in owners.values()]
    return works, [file for file in files if file.name not in taken]


def _matches(layout: Layout, slug: str, files: list[File]) -> list[Match]:
    """Less those that name nobody, as `hw_3_1001_ann.py` would. None fits Moodle by accident."""
    pattern = re.compile(layout.pattern.replace("SLUG", slug))
    matches: list[Match] = []
    for file in files:
        if found := pattern.fullmatch(file.name):
            parts = defaultdict(str, found.groupdict(""))
            who = f"{parts['name']} {parts['id']}"
            if layout.site == "Moodle" or not (parts["name"][:1].isalpha() and is_filler(who)):
                matches.append((file, parts))
    return matches


def _owner(parts: dict[str, str]) -> tuple[str, ...]:
    return parts["key"], parts["name"], parts["id"]


def _reach(matches: list[Match]) -> tuple[int, int]:
    return len({file.top for file, _ in matches}), len({_owner(parts) for _, parts in matches})


def _slug(files: list[File], folder: str) -> str:
    """The assignment's name, with which GitHub Classroom begins that of each clone, or nothing."""
    if folder.endswith("-submissions"):
        return folder.removesuffix("-submissions")
    clones = list({file.top for file in files if file.top.endswith("/")})
    slug = os.path.commonprefix(clones).rpartition("-")[0] if len(clones) > 1 else ""  # noqa: RUF071
    are_logins = not any(is_filler(clone.removeprefix(slug)) for clone in clones)
    return slug if are_logins and any(map(is_filler, slug.split("-"))) else ""


def _site_work(layout: Layout, matches: list[Match]) -> Work:
    """Her files under their own names."""
    newest, latest = max(matches, key=lambda m: (m[1]["attempt"], int(m[1]["upload"] or 0)))
    student = Student(tidy(latest["name"]) or latest["id"] or latest["key"], latest["id"])
    attempts = sorted({parts["attempt"] for _, parts in matches}, reverse=True)
    uploads: dict[str, set[int]] = defaultdict(set)
    files = []
    for file, parts in sorted(matches, key=lambda match: -int(match[1]["upload"] or 0)):
        name, age = parts["file"] + parts["end"], attempts.index(parts["attempt"])
        if parts["upload"]:  # Canvas adds -1 to the name of a file that is handed in again.
            name = re.sub(r"^([^/]+?)(-\d\d?)+(?=\.)", r"\1", name)
            same_name = uploads[name.partition("/")[0]]
            same_name.add(int(parts["upload"]))
            age = len(same_name) - 1
        if parts["pasted"]:
            text = file.data.decode(errors="replace")
            if parts["attempt"]:
                student, text = _read_receipt(text, student)
            name, file = "online_text.py", replace(file, data=_pasted_code(text).encode())
            if not re.search(rb"\b(def|class) \w+ ?[(:]", file.data):
                continue
        files.append(replace(file, name=name, age=age))
    path = newest.path.removesuffix(newest.name) + newest.top.removesuffix("/")
    late = any(parts["late"] for _, parts in matches)
    prefix = layout.feedback.format_map(latest)
    work = Work(student, path, late=late, site=layout.site, feedback_prefix=prefix)
    work.add(files)
    return work


def _read_receipt(text: str, student: Student) -> tuple[Student, str]:
    """Blackboard's begins `Name: Ann Lee (alee)`, and holds any text that she typed."""
    if named := re.match(r".*?[:\uff1a] *(.+) \((\S+)\)", text):
        student = Student(tidy(named[1]), named[2])
    typed = re.search(r"(?ms)^Submission Field:\s*?\n(.*)^Comments:", text)
    return student, typed[1] if typed else ""


def with_submitters(works: list[Work], metadata: File) -> Iterator[Work]:
    """Gradescope lists who is behind each folder: one student, or a group."""
    import yaml  # Late, since only this site needs it.

    by_folder = {work.student.name: work for work in works}
    try:
        loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # To these, all is plain text.
        for folder, entry in yaml.load(decode(metadata.data, metadata.path), loader).items():
            people = entry.get(":submitters") or [{":name": folder}]
            work = by_folder.pop(label_of(folder), Work(Student(folder), folder))
            for person in people:
                name, number, address = (person.get(key, "") for key in (":name", ":sid", ":email"))
                student = Student(tidy(name) or address or number, number or address, (address,))
                yield replace(work, student=student)
    except (yaml.YAMLError, AttributeError, TypeError):
        raise InputError(f"{metadata.path} is damaged. Export the submissions again.") from None
    yield from by_folder.values()


def _pasted_code(html: str) -> str:
    """What a student typed into a course site's editor: its code blocks, or else all its text."""
    parser = _PastedText()
    parser.feed(html)
    parser.close()
    return "".join(parser.code or parser.text).replace("\xa0", " ").strip("\n") + "\n"


class _PastedText(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.text: list[str] = []
        self.code: list[str] = []
        self.open: set[str] = set()

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self.open.add(tag)
        if tag in ("br", "p", "div", "pre"):
            self.handle_data("\n")

    def handle_endtag(self, tag: str) -> None:
        self.open.discard(tag)

    def handle_data(self, data: str) -> None:
        if "pre" in self.open:
            self.code.append(data)
        elif not self.open & {"head", "h1"}:  # There the site puts her name.
            self.text.append("\n" if "\n" in data and data.isspace() else data)
