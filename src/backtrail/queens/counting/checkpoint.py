"""The file of finished parts. Version 1 is lines of ASCII text, each ending in its checksum:

    backtrail-queens-count version=1 n=N split=NAME parts=PARTS CHECKSUM
    shard I/K CHECKSUM          only where a shard was counted
    PART SOLUTIONS CHECKSUM
    ...

A checksum is a CRC-32 in 8 hex digits. A record's continues from the header's, so a record means
nothing under another header. Records are only ever appended. Whatever fails its checksum, such as a
record torn by a crash, is not believed, and its part is counted again.
"""

import os
import re
import sys
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import groupby
from pathlib import Path
from typing import BinaryIO, NamedTuple

from backtrail.core.budget import Budget
from backtrail.core.errors import InputError
from backtrail.core.words import first_few, listed
from backtrail.io import PathLike
from backtrail.queens.counting.split import RECIPES, Split, split_of

VERSION = 1
MAGIC = b"backtrail-queens-count"
MAX_FILES = 1_000_000

_MAX_HEADER_BYTES = 200
_SYNC_SECONDS = 5
_HEADER = re.compile(rb" version=(\d{1,9})(?: n=(\d+) split=([\w-]+) parts=(\d+) )?")
_RECORD = re.compile(rb"((\d{1,40}) (\d{1,40})|shard ([1-9]\d{0,8})/([1-9]\d{0,8})) ([0-9a-f]{8})")


class Shard(NamedTuple):
    """The `number`-th of `of` shares of a count, from 1. It has every `of`-th part."""

    number: int
    of: int

    def parts(self, split: Split) -> range:
        return range(self.number - 1, split.parts, self.of)


class CountRecords:
    """What some checkpoints of one count hold: the parts' counts, and the shards begun."""

    def __init__(self, split: Split) -> None:
        self.split = split
        self.finished: dict[int, int] = {}
        self.shards: list[Shard] = []
        self._damaged: set[int] = set()
        header = _header_of(split)
        self._seed = zlib.crc32(header[: header.rindex(b" ")])

    def line(self, text: str) -> bytes:
        """A line of the file, with its checksum."""
        return _with_checksum(text.encode(), self._seed)

    def read(self, line: bytes, path: Path) -> None:
        """Take in a line of a file, if it can be believed."""
        fields = _RECORD.fullmatch(line.strip())
        if fields is None:
            return
        if zlib.crc32(fields[1], self._seed) != int(fields[6], 16):
            if fields[2] is not None and int(fields[2]) < self.split.parts:
                self._damaged.add(int(fields[2]))
            return
        if fields[2] is None:
            self.shards.append(Shard(int(fields[4]), int(fields[5])))
            return
        part, solutions = int(fields[2]), int(fields[3])
        if part < self.split.parts and self.finished.setdefault(part, solutions) != solutions:
            raise InputError(
                f"There are two different counts for part {part}, the second in {path}. "
                "Delete both lines, and the part will be counted again."
            )

    def damaged(self) -> list[int]:
        """The parts that have a whole record which fails its checksum, and no good one."""
        return sorted(self._damaged - self.finished.keys())

    def gaps(self) -> str:
        """Sentences that say what is missing, and name the shards to run for it."""
        missing = [part for part in range(self.split.parts) if part not in self.finished]
        text = f"{len(missing):,} of the {self.split.parts:,} parts for N={self.split.n} "
        text += "is missing" if len(missing) == 1 else "are missing"
        text += f": {self._lacking_shards(missing)}." if self.shards else "."
        if len(ways := sorted({shard.of for shard in self.shards})) > 1:
            text += f" These are shards of {listed(map(str, ways))}, mixed."
        if damaged := self.damaged():
            text += f" {damage_in(damaged)}"
        return text

    def _lacking_shards(self, missing: list[int]) -> str:
        # Where the count was shared out in several ways, go on with the one that is furthest on.
        ways = {shard.of for shard in self.shards}
        lacking_of = {of: sorted({part % of + 1 for part in missing}) for of in ways}
        of = min(ways, key=lambda of: (len(lacking_of[of]) / min(of, self.split.parts), -of))
        begun, lacking = {shard.number for shard in self.shards if shard.of == of}, lacking_of[of]
        kinds = {
            "missing": [number for number in lacking if number not in begun],
            "unfinished": [number for number in lacking if number in begun],
        }
        clauses = [
            f"shards {_ranges(numbers)} of {of} are {kind}"
            if len(numbers) > 1
            else f"shard {numbers[0]}/{of} is {kind}"
            for kind, numbers in kinds.items()
            if numbers
        ]
        return ", and ".join(clauses)


class _WrongHeader(Exception):
    """Why a file is no checkpoint of this count, as the rest of a sentence that names the file."""


def _split_in(first_line: bytes, n: int) -> Split | None:
    """The split that a file's first line names. None if it is new, or was killed as it began."""
    if not first_line.endswith(b"\n") and any(
        _header_of(split_of(n, name)).startswith(first_line) for name in RECIPES
    ):
        return None
    header = first_line.removeprefix(b"\xef\xbb\xbf").rstrip()  # As an editor may have saved it.
    fields = _HEADER.match(header, len(MAGIC)) if header.startswith(MAGIC) else None
    if fields is None:
        raise _WrongHeader("is not a checkpoint of a queens count.")
    if int(fields[1]) != VERSION:
        raise _WrongHeader(
            f"is a checkpoint of format version {int(fields[1])}, and this Backtrail reads "
            f"version {VERSION}, so it needs a newer Backtrail."
        )
    if fields[2] is None or header != _with_checksum(header.rpartition(b" ")[0]):
        raise _WrongHeader("is a checkpoint whose first line is damaged.")
    if int(fields[2]) != n:
        raise _WrongHeader(f"is a checkpoint for N={int(fields[2])}, not N={n}.")
    name = fields[3].decode()
    if name not in RECIPES or header != _header_of(split_of(n, name)):
        raise _WrongHeader(
            f"is a checkpoint for another split ({name} in {int(fields[4])} parts), so it needs "
            "the Backtrail that began it."
        )
    return split_of(n, name)


def _header_of(split: Split) -> bytes:
    """The first line of a checkpoint."""
    fields = f" version={VERSION} n={split.n} split={split.name} parts={split.parts}"
    return _with_checksum(MAGIC + fields.encode())


def damage_in(parts: Sequence[int]) -> str:
    """A sentence about damaged records.

    >>> damage_in([4])
    'The record of part 4 fails its checksum.'
    """
    if len(parts) == 1:
        return f"The record of part {parts[0]} fails its checksum."
    return f"The records of parts {first_few(map(str, parts), 10)} fail their checksums."


def _ranges(numbers: list[int]) -> str:
    """Rising numbers, with runs shortened.

    >>> _ranges([2, 3, 5, 6, 7, 9])
    '2, 3, 5-7 and 9'
    """
    names: list[str] = []
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        run = [number for _, number in pairs]
        names += [f"{run[0]}-{run[-1]}"] if len(run) > 2 else map(str, run)
    return listed(names)


def _with_checksum(text: bytes, seed: int = 0) -> bytes:
    return b"%s %08x" % (text, zlib.crc32(text, seed))


class Checkpoint:
    """An open checkpoint. `records` are what it held when opened."""

    def __init__(self, stream: BinaryIO, path: Path, n: int, shard: Shard | None) -> None:
        self._stream, self._path = stream, path
        self._synced = time.monotonic()
        with _file_errors("keep a checkpoint in", path):
            self._read(n, shard)

    def record(self, part: int, solutions: int) -> None:
        """Add a finished part. Once this returns, killing the process cannot lose it."""
        with _file_errors("keep a checkpoint in", self._path):
            self._append(self.records.line(f"{part} {solutions}"))
            if time.monotonic() - self._synced > _SYNC_SECONDS:  # Against a power cut.
                os.fsync(self._stream.fileno())
                self._synced = time.monotonic()

    def _append(self, line: bytes) -> None:
        self._stream.write(line + b"\n")
        self._stream.flush()

    def _read(self, n: int, shard: Shard | None) -> None:
        self._stream.seek(0)
        first = last = self._stream.readline(_MAX_HEADER_BYTES)
        try:
            split = _split_in(first, n) or (shard and _split_beside(self._path, n))
        except _WrongHeader as reason:
            raise InputError(
                f"{self._path} {reason} It was left as it is: name a new file."
            ) from None
        self.records = CountRecords(split or split_of(n))
        for last in self._stream:
            if last.endswith(b"\n"):
                self.records.read(last, self._path)
        begun = self.records.shards
        if shard and begun and shard not in begun:
            raise InputError(
                f"{self._path} is the checkpoint of shard {begun[0].number}/{begun[0].of}, not "
                f"{shard.number}/{shard.of}. Give each shard a file of its own."
            )
        if not last.endswith(b"\n"):
            self._stream.truncate(self._stream.tell() - len(last))
            if last is first:
                self._append(_header_of(self.records.split))
        if shard and not begun:
            self._append(self.records.line(f"shard {shard.number}/{shard.of}"))


def _split_beside(path: Path, n: int) -> Split | None:
    """The split of the other shards in a new one's folder, which an older release may have cut."""
    for other in path.parent.iterdir():
        with suppress(OSError, _WrongHeader):
            if other.suffix == path.suffix and other.is_file():
                with other.open("rb") as stream:
                    split = _split_in(stream.readline(_MAX_HEADER_BYTES), n)
                    if stream.readline(_MAX_HEADER_BYTES).startswith(b"shard"):
                        return split
    return None


def check_path(source: object) -> Path:
    """The name of a checkpoint."""
    if not (isinstance(source, str | os.PathLike) and source):
        raise InputError(f"A checkpoint is the name of a file, not {source!r:.30}.")
    return Path(source)


@contextmanager
def open_checkpoint(path: Path, n: int, shard: Shard | None = None) -> Iterator[Checkpoint]:
    """Begin or resume the checkpoint of a count, and keep other counts out of it meanwhile."""
    with _file_errors("keep a checkpoint in", path):
        if str(path) == "-" or (path.exists() and not path.is_file()):
            raise InputError(f"Cannot keep a checkpoint in {path}. Name an ordinary file.")
        stream = path.open("a+b")
    try:
        _lock(stream, path)
        yield Checkpoint(stream, path, n, shard)
    finally:
        with suppress(OSError):  # Records were flushed one by one, so a failure was reported.
            stream.close()


def read_checkpoints(
    n: int, sources: PathLike | Iterable[PathLike], budget: Budget
) -> CountRecords:
    """All that some checkpoints hold. They are only read, so their counts may still be running."""
    paths = _files_in(sources)
    records, origin = None, None
    for path in budget.track("Reading the checkpoints", paths):
        with _file_errors("read", path), path.open("rb") as stream:
            try:
                split = _split_in(stream.readline(_MAX_HEADER_BYTES), n)
            except _WrongHeader as reason:
                raise InputError(f"{path} {reason}") from None
            if split is None:
                continue
            if records is None:
                records, origin = CountRecords(split), path
            elif split.name != records.split.name:
                raise InputError(
                    f"{path} is cut as {split.name}, and {origin} as {records.split.name}, so they "
                    "have no parts in common. Move one away, and count its shard again in the "
                    "folder of the other."
                )
            for line in stream:
                records.read(line, path)
    return records or CountRecords(split_of(n))


def _files_in(sources: PathLike | Iterable[PathLike]) -> list[Path]:
    """The files that are named, and the checkpoints in the folders that are named."""
    several = isinstance(sources, Iterable) and not isinstance(sources, str | bytes)
    files = []
    for path in map(check_path, sources if several else [sources]):  # type: ignore[arg-type]
        with _file_errors("read", path):
            found = sorted(filter(_is_checkpoint, path.iterdir())) if path.is_dir() else [path]
        if not found:
            raise InputError(f"The folder {path} holds no checkpoint of a queens count.")
        files += found
    if not 0 < len(files) <= MAX_FILES:
        raise InputError(f"Name from 1 to {MAX_FILES:,} checkpoints.")
    return files


def _is_checkpoint(path: Path) -> bool:
    if not path.is_file():
        return False
    with _file_errors("read", path), path.open("rb") as stream:
        return MAGIC in stream.readline(_MAX_HEADER_BYTES)


def _lock(stream: BinaryIO, path: Path) -> None:
    """The lock ends with the process. Where there is none, two counts only repeat some work."""
    if sys.platform != "win32":
        import fcntl

        try:
            fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(
                f"Another count is using {path}. Let it finish, stop it, or name a new file."
            ) from None
        except OSError:  # Some network file systems have no locks.
            pass


@contextmanager
def _file_errors(action: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot {action} {path}: {error.strerror}.") from None
