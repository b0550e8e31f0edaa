"""The files of a download, read into memory, and the work of one student among them.

Nothing is unpacked to disk, and no link is followed. An archive inside is read as a folder.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace

from backtrail.core.errors import InputError
from backtrail.course.classes.rosters import Student, tidy
from backtrail.course.submission import MAX_FILE_BYTES
from backtrail.io import PathLike
from backtrail.io.sources import MAX_UNPACKED_BYTES, Member, open_members

MAX_DOWNLOAD_FILES = 50_000
MAX_ARCHIVE_DEPTH = 3
MAX_DATA_BYTES = 2**20

OUR_PAGE = b'<meta name="generator" content="Backtrail">'
GRADESCOPE_LIST = "submission_metadata.yml"
NOT_WRITTEN_BY_HAND = ("__pycache__", "site-packages", "venv", "node_modules")
CODE = re.compile(r"(?i)\.(py|ipynb)(\.txt|\.json)?$")
ARCHIVE = re.compile(r"(?i)\.(zip|tar\.gz|tgz)$")
DOCUMENT = re.compile(r"(?i)\.(pdf|docx?|odt|rtf|pages|pptx?|png|jpe?g|heic|gif|webp|rar|7z|tar)$")
# Words that tell nothing of who wrote a file.
FILLER = re.compile(
    r"(?i)tentaizu|stars?|n?queens?|jigsaw|puzzles?|solver?|solutions?|answer|main|src|code|my|hw"
    r"|homework|assignment|exercise|lab|week|project|part|submissions?|final|old|new|copy|v"
    r"|\d{1,3}"
)


@dataclass(frozen=True)
class File:
    """`path` is where the teacher finds it, and `name` its place in a download or in her work.

    A folder's name ends in `/`. `problem` is why a file could not be read, and `age` is how many
    times its student has handed in again since.
    """

    path: str
    name: str
    data: bytes = field(default=b"", repr=False)
    problem: str = ""
    age: int = 0

    @property
    def top(self) -> str:
        """The first part of the name, with its `/` if it is a folder or an archive."""
        return "".join(self.name.partition("/")[:2])


@dataclass
class Work:
    """What one student handed in. The members of a group have the same `path`.

    `main` is the file to review, if the teacher named one.
    `feedback_prefix` begins a file's name that her course site's bulk upload gives to her.
    `place` is hers in the roster, and `flags` are keys of `marks.FLAGS`.
    """

    student: Student
    path: str
    files: dict[str, File] = field(default_factory=dict)
    main: str | None = None
    late: bool = False
    site: str = ""
    feedback_prefix: str = ""
    notes: list[str] = field(default_factory=list)
    place: int | None = None
    flags: tuple[str, ...] = ()

    def add(self, files: Iterable[File]) -> None:
        """Under their own names, but for `.py.txt`. A name that is taken goes into a folder."""
        for file in sorted(files, key=lambda file: file.age):
            name = CODE.sub(lambda suffix: f".{suffix[1].lower()}", file.name)
            while name in self.files:
                name = f"{'earlier' if file.age else 'copy'}/{name}"
            if name and not name.endswith("/"):
                self.files[name] = replace(file, name=name)

    def join(self, other: "Work") -> None:
        """Take in more of her work. If a name is taken, all of it goes into one folder."""
        folder = "copy/" if self.files.keys() & other.files.keys() else ""
        self.files = dict(self.files)  # The members of a group share theirs.
        self.add(replace(file, name=folder + name) for name, file in other.files.items())
        self.late, self.main = self.late or other.late, None

    @property
    def contents(self) -> dict[str, bytes]:
        """The files that her code may see."""
        return {name: file.data for name, file in self.files.items() if file.data}


def read_files(source: PathLike, path: str) -> list[File]:
    """All that is in a folder or an archive. One that cannot be read costs no other anything."""
    files, size = [], 0
    for file, bytes_read in _walk(source, path, depth=0):
        files.append(file)
        size += bytes_read
        if len(files) > MAX_DOWNLOAD_FILES or size > MAX_UNPACKED_BYTES:
            raise InputError(
                f"{path} is over the limit of {MAX_DOWNLOAD_FILES:,} files or "
                f"{MAX_UNPACKED_BYTES >> 30} GB. Review it in parts."
            )
    # An earlier run may have written its feedback here.
    pages = {file.name for file in files if OUR_PAGE in file.data[:200]}
    pages |= {name.removesuffix("overview.html") for name in pages}
    return [file for file in files if file.name not in pages]


def _walk(source: PathLike | bytes, path: str, depth: int) -> Iterator[tuple[File, int]]:
    with open_members(
        source, path, skip=NOT_WRITTEN_BY_HAND, follow_links=False, folders=True
    ) as members:
        for member in members:
            file = File(f"{path}/{member.name}", member.name)
            try:
                data = _read(member)
                if not ARCHIVE.search(file.name):
                    yield replace(file, data=data), len(data)
                    continue
                if depth == MAX_ARCHIVE_DEPTH:
                    raise InputError(f"It is inside {depth} other archives, which is the limit.")
                yield replace(file, name=f"{file.name}/"), len(data)
                for inner, size in _walk(data, file.path, depth + 1):
                    yield replace(inner, name=f"{file.name}/{inner.name}"), size
            except InputError as error:
                yield replace(file, problem=str(error)), 0


def _read(member: Member) -> bytes:
    if CODE.search(member.name) or ARCHIVE.search(member.name) or GRADESCOPE_LIST in member.name:
        return member.read(MAX_FILE_BYTES)
    is_data = not member.name.endswith("/") and not DOCUMENT.search(member.name)
    return member.read() if is_data and member.size <= MAX_DATA_BYTES else b""


def is_filler(label: str) -> bool:
    """Whether a name is such as anyone might give.

    >>> is_filler("Tentaizu_solver (2)"), is_filler("ann_solver")
    (True, False)
    """
    return all(map(FILLER.fullmatch, re.findall(r"\d+|[^\W\d_]+", label)))


def label_of(top: str) -> str:
    """A file's or a folder's name without its endings."""
    name = top.removesuffix("/")
    for ending in (CODE, ARCHIVE, DOCUMENT):
        name = ending.sub("", name)
    return tidy(name)


def may_be_work(top: str) -> bool:
    return top.endswith("/") or any(kind.search(top) for kind in (CODE, ARCHIVE, DOCUMENT))
