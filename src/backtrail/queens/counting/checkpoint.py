"""The file of finished parts. Version 1 is lines of ASCII text, each ending in its checksum:

    backtrail-queens-count version=1 n=N split=NAME parts=PARTS CHECKSUM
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
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from backtrail.errors import InputError
from backtrail.files import PathLike

VERSION = 1

_MAGIC = b"backtrail-queens-count"
_HEADER = re.compile(rb" version=(\d+)(?: n=(\d+) split=([\w-]+) parts=(\d+) )?")
_RECORD = re.compile(rb"(\d{1,40}) (\d{1,40}) [0-9a-f]{8}")
_LONGEST_HEADER = 200
_SYNC_SECONDS = 5


class Checkpoint:
    """An open checkpoint. `finished` has the count of each part that it held when opened."""

    def __init__(self, stream: BinaryIO, path: Path, n: int, split: str, parts: int) -> None:
        self._stream, self._path = stream, path
        self._n, self._split, self._parts = n, split, parts
        header = _MAGIC + f" version={VERSION} n={n} split={split} parts={parts}".encode()
        self._header = _with_checksum(header)
        self._seed = zlib.crc32(header)
        self._synced = time.monotonic()
        self.finished: dict[int, int] = {}
        with _file_errors(path):
            self._read()

    def record(self, part: int, solutions: int) -> None:
        """Add a finished part. Once this returns, killing the process cannot lose it."""
        with _file_errors(self._path):
            self._append(self._record_line(part, solutions))
            if time.monotonic() - self._synced > _SYNC_SECONDS:  # Against a power cut.
                os.fsync(self._stream.fileno())
                self._synced = time.monotonic()

    def _record_line(self, part: int, solutions: int) -> bytes:
        return _with_checksum(b"%d %d" % (part, solutions), self._seed)

    def _append(self, line: bytes) -> None:
        self._stream.write(line + b"\n")
        self._stream.flush()

    def _read(self) -> None:
        self._stream.seek(0)
        first = self._stream.readline(_LONGEST_HEADER)
        if self._header.startswith(first):  # A new file, or one killed while it was being begun.
            self._stream.truncate(0)
            self._append(self._header)
            return
        header = first.removeprefix(b"\xef\xbb\xbf").rstrip()  # As an editor may have saved it.
        if header != self._header:
            raise InputError(f"{self._path} {self._mismatch(header)} It was left as it is.")
        last = first
        for last in self._stream:
            if last.endswith(b"\n"):
                self._read_record(last.strip())
        if not last.endswith(b"\n"):
            self._stream.truncate(self._stream.tell() - len(last))
            if last is first:
                self._append(self._header)

    def _read_record(self, line: bytes) -> None:
        if (fields := _RECORD.fullmatch(line)) is None:
            return
        part, solutions = int(fields[1]), int(fields[2])
        if line != self._record_line(part, solutions) or part >= self._parts:
            return
        if self.finished.setdefault(part, solutions) != solutions:
            raise InputError(
                f"{self._path} gives two different counts for part {part}. "
                "Delete both lines, and the part will be counted again."
            )

    def _mismatch(self, header: bytes) -> str:
        """Why a first line is not this count's, and what to do."""
        fields = _HEADER.match(header, len(_MAGIC)) if header.startswith(_MAGIC) else None
        if fields is None:
            return "is not a checkpoint of a queens count. Name a new file."
        if int(fields[1]) != VERSION:
            return (
                f"is a checkpoint of format version {int(fields[1])}, and this Backtrail reads "
                f"version {VERSION}. Upgrade Backtrail, or name a new file."
            )
        if fields[2] is not None and int(fields[2]) != self._n:
            return f"is a checkpoint for N={int(fields[2])}, not N={self._n}. Name a new file."
        if fields[2] and (fields[3].decode(), int(fields[4])) != (self._split, self._parts):
            return (
                f"is a checkpoint for another split ({fields[3].decode()} in {int(fields[4])} "
                f"parts, not {self._split} in {self._parts}). Finish it with the Backtrail that "
                "began it, or name a new file."
            )
        return "is a checkpoint whose first line is damaged. Name a new file."


@contextmanager
def open_checkpoint(source: PathLike, n: int, split: str, parts: int) -> Iterator[Checkpoint]:
    """Begin or resume the checkpoint of a count, and keep other counts out of it meanwhile."""
    path = Path(source)
    with _file_errors(path):
        if source == "-" or (path.exists() and not path.is_file()):
            raise InputError(f"Cannot keep a checkpoint in {path}. Name an ordinary file.")
        stream = path.open("a+b")
    try:
        _lock(stream, path)
        yield Checkpoint(stream, path, n, split, parts)
    finally:
        with suppress(OSError):  # Records were flushed one by one, so a failure was reported.
            stream.close()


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


def _with_checksum(text: bytes, seed: int = 0) -> bytes:
    return b"%s %08x" % (text, zlib.crc32(text, seed))


@contextmanager
def _file_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot keep a checkpoint in {path}: {error.strerror}.") from None
