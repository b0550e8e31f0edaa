"""The files of finished parts: one that a count adds to, or many that are only read."""

import os
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from backtrail.core.budget import Budget
from backtrail.core.errors import InputError
from backtrail.io import PathLike
from backtrail.queens.counting.records import (
    MAGIC,
    CountRecords,
    Shard,
    WrongHeader,
    header_of,
    split_in,
)
from backtrail.queens.counting.split import split_of

MOST_FILES = 1_000_000

_LONGEST_HEADER = 200
_SYNC_SECONDS = 5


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
        first = last = self._stream.readline(_LONGEST_HEADER)
        try:
            self.records = CountRecords(split_in(first, n) or split_of(n))
        except WrongHeader as reason:
            raise InputError(
                f"{self._path} {reason} It was left as it is: name a new file."
            ) from None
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
                self._append(header_of(self.records.split))
        if shard and not begun:
            self._append(self.records.line(f"shard {shard.number}/{shard.of}"))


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
    for done, path in enumerate(paths):
        budget.report("Reading the checkpoints", done, len(paths))
        with _file_errors("read", path), path.open("rb") as stream:
            try:
                split = split_in(stream.readline(_LONGEST_HEADER), n)
            except WrongHeader as reason:
                raise InputError(f"{path} {reason}") from None
            if split is None:
                continue
            if records is None:
                records, origin = CountRecords(split), path
            elif split.name != records.split.name:
                raise InputError(
                    f"{path} is cut as {split.name}, and {origin} as {records.split.name}, so they "
                    "have no parts in common. Leave one out."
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
    if not 0 < len(files) <= MOST_FILES:
        raise InputError(f"Name from 1 to {MOST_FILES:,} checkpoints.")
    return files


def _is_checkpoint(path: Path) -> bool:
    if not path.is_file():
        return False
    with _file_errors("read", path), path.open("rb") as stream:
        return MAGIC in stream.readline(_LONGEST_HEADER)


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
