"""All that the guest has in place of an operating system: a clock, and a few files in memory.

These are the calls of WASI preview 1 that Python needs, under their own names. None of them reaches
the real system, so there is nothing to filter: no path leads to a real file, no limit depends on a
real disk, and all is the same on Linux, macOS and Windows. The other calls, among them those for
sockets, links and waiting, answer that they do not exist.

Wasmtime has a WASI of its own, on real folders, but its Python package can bound neither the bytes
nor the files that a guest writes and holds open. One guest could fill the teacher's disk, or use up
the file handles that her classmates' reviews need. Nor does it tell a guest its processor time.

An argument that ends in `_at` is an address in the guest's memory. It is never trusted: one that is
out of range raises an error, which becomes an error number.
"""

import posixpath
import struct
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from pathlib import PurePosixPath
from random import Random

from backtrail.course.sandbox.host import MAX_REPLY_BYTES

LIBRARY = "/usr/local/lib/python315.zip"
GUEST_FOLDER = "/usr/local/lib/guest"
SCRATCH = ("/home/student", "/tmp")  # Only under these may the guest write. It starts in the first.
ROOT_FD, REPLY_FD = 3, 4

MAX_WRITTEN_BYTES = 64 * 2**20
MAX_ENTRIES = 4000
MAX_OPEN_FILES = 256
MAX_PATH_BYTES = 1024
MAX_RANDOM_BYTES = 2**20

ENVIRONMENT = b"HOME=/home/student\0TMPDIR=/tmp\0PYTHONHASHSEED=0\0"
DEVICE, FOLDER, FILE = 2, 3, 4
CREATE, MUST_BE_FOLDER, EXCLUSIVE, TRUNCATE = 1, 2, 4, 8
APPEND = 1

_FAMILIES = ("args_", "environ_", "clock_", "random_", "fd_", "path_")


class Errno(IntEnum):
    ACCES = 2
    BADF = 8
    EXIST = 20
    INVAL = 28
    ISDIR = 31
    MFILE = 33
    NAMETOOLONG = 37
    NOENT = 44
    NOSPC = 51
    NOSYS = 52
    NOTDIR = 54
    NOTEMPTY = 55


class Refused(Exception):
    """A call fails, with the `Errno` that is the argument."""


@dataclass
class OpenFile:
    """`data` is None for a folder, and is `bytes` if it cannot be changed."""

    path: str
    data: bytes | bytearray | None
    position: int = 0
    appends: bool = False


class System:
    """One guest's files. `memory` gives its memory as it is now: it may grow between calls."""

    def __init__(
        self, library: bytes, guest: Mapping[str, bytes], memory: Callable[[], memoryview]
    ) -> None:
        self.memory = memory
        given = {LIBRARY: library} | {f"{GUEST_FOLDER}/{path}": guest[path] for path in guest}
        above = (
            str(folder) for path in (*given, *SCRATCH) for folder in PurePosixPath(path).parents
        )
        self.entries: dict[str, bytes | bytearray | None] = dict.fromkeys((*above, *SCRATCH))
        self.entries.update(given)
        self.open_files = {fd: OpenFile("", b"") for fd in (0, 1, 2, REPLY_FD)}
        self.open_files[ROOT_FD] = OpenFile("/", None)
        self.reply = bytearray()
        self.written = 0
        self.random = Random(0)  # So that a review repeats, even if she seeds from the system.

    def call(self, name: str, *arguments: int) -> int:
        """Make one call, and give its error number."""
        if not name.startswith(_FAMILIES) or not hasattr(self, name):
            return Errno.NOSYS
        try:
            getattr(self, name)(*arguments)
        except Refused as refusal:
            return int(refusal.args[0])
        except (ValueError, TypeError, OverflowError, struct.error):
            return Errno.INVAL
        return 0

    def args_sizes_get(self, count_at: int, size_at: int) -> None:
        self._put("I", count_at, 0)
        self._put("I", size_at, 0)

    def args_get(self, pointers_at: int, text_at: int) -> None:
        """There are none."""

    def environ_sizes_get(self, count_at: int, size_at: int) -> None:
        self._put("I", count_at, ENVIRONMENT.count(0))
        self._put("I", size_at, len(ENVIRONMENT))

    def environ_get(self, pointers_at: int, text_at: int) -> None:
        starts = [0, *(index + 1 for index, byte in enumerate(ENVIRONMENT[:-1]) if not byte)]
        self._put(f"{len(starts)}I", pointers_at, *(text_at + start for start in starts))
        self._bytes(text_at, len(ENVIRONMENT))[:] = ENVIRONMENT

    def clock_res_get(self, clock: int, result_at: int) -> None:
        self._put("Q", result_at, 1000)

    def clock_time_get(self, clock: int, precision: int, result_at: int) -> None:
        """Every clock but the calendar shows the processor time of the guest's own thread."""
        self._put("Q", result_at, time.thread_time_ns() if clock else time.time_ns())

    def random_get(self, buffer_at: int, size: int) -> None:
        if size > MAX_RANDOM_BYTES:
            raise Refused(Errno.INVAL)
        self._bytes(buffer_at, size)[:] = self.random.randbytes(size)

    def fd_prestat_get(self, fd: int, result_at: int) -> None:
        if fd != ROOT_FD:
            raise Refused(Errno.BADF)
        self._put("II", result_at, 0, len("/"))

    def fd_prestat_dir_name(self, fd: int, name_at: int, size: int) -> None:
        self._put("c", name_at, b"/")

    def fd_fdstat_get(self, fd: int, result_at: int) -> None:
        file, all_rights = self._file(fd), 2**30 - 1
        self._put("BxH4xQQ", result_at, _kind(file), file.appends, all_rights, all_rights)

    def fd_filestat_get(self, fd: int, result_at: int) -> None:
        self._put_status(result_at, self._file(fd))

    def path_filestat_get(self, fd: int, flags: int, at: int, size: int, result_at: int) -> None:
        self._put_status(result_at, self._find(self._path(fd, at, size)))

    def path_open(
        self,
        fd: int,
        lookup: int,
        at: int,
        size: int,
        how: int,
        rights: int,
        inherited: int,
        flags: int,
        result_at: int,
    ) -> None:
        path = self._path(fd, at, size)
        if len(self.open_files) == MAX_OPEN_FILES:
            raise Refused(Errno.MFILE)
        if how & CREATE and (how & EXCLUSIVE or path not in self.entries):
            self._add(path, bytearray())
        file = self._find(path)
        if how & MUST_BE_FOLDER and file.data is not None:
            raise Refused(Errno.NOTDIR)
        if how & TRUNCATE:
            self._resize(file, 0)
        file.appends = bool(flags & APPEND)
        new_fd = max(self.open_files, default=REPLY_FD) + 1
        self._put("I", result_at, new_fd)
        self.open_files[new_fd] = file

    def fd_close(self, fd: int) -> None:
        self._file(fd)
        if fd > REPLY_FD:
            del self.open_files[fd]

    def fd_read(self, fd: int, buffers_at: int, count: int, result_at: int) -> None:
        file = self._file(fd)
        if file.data is None:
            raise Refused(Errno.ISDIR)
        start = file.position
        for buffer in self._buffers(buffers_at, count):
            part = file.data[file.position : file.position + len(buffer)]
            buffer[: len(part)] = part
            file.position += len(part)
        self._put("I", result_at, file.position - start)

    def fd_write(self, fd: int, buffers_at: int, count: int, result_at: int) -> None:
        """What goes to the standard streams is dropped."""
        file, total = self._file(fd), 0
        for buffer in self._buffers(buffers_at, count):
            total += len(buffer)
            if fd == REPLY_FD:
                if len(self.reply) + len(buffer) > MAX_REPLY_BYTES:
                    raise Refused(Errno.NOSPC)
                self.reply += buffer
            elif file.path:
                size = len(file.data or b"")
                start = size if file.appends else file.position
                end = start + len(buffer)
                self._resize(file, max(size, end))[start:end] = buffer
                file.position = end
        self._put("I", result_at, total)

    def fd_seek(self, fd: int, offset: int, whence: int, result_at: int) -> None:
        file = self._file(fd)
        position = offset + {1: file.position, 2: len(file.data or b"")}.get(whence, 0)
        self._put("Q", result_at, position)  # A negative one is refused here.
        file.position = position

    def fd_tell(self, fd: int, result_at: int) -> None:
        self._put("Q", result_at, self._file(fd).position)

    def fd_filestat_set_size(self, fd: int, size: int) -> None:
        self._resize(self._file(fd), size)

    def fd_readdir(self, fd: int, buffer_at: int, size: int, first: int, result_at: int) -> None:
        listing = bytearray()
        for number, path in list(enumerate(self._inside(self._file(fd).path), 1))[first:]:
            name = posixpath.basename(path).encode()
            listing += struct.pack("<QQIB3x", number, number, len(name), _kind(self._find(path)))
            listing += name
        used = min(size, len(listing))
        self._bytes(buffer_at, used)[:] = listing[:used]
        self._put("I", result_at, used)

    def path_create_directory(self, fd: int, at: int, size: int) -> None:
        self._add(self._path(fd, at, size), None)

    def path_unlink_file(self, fd: int, at: int, size: int) -> None:
        self._remove(self._path(fd, at, size))

    path_remove_directory = path_unlink_file

    def path_rename(
        self, fd: int, at: int, size: int, new_fd: int, new_at: int, new_size: int
    ) -> None:
        old, new = self._path(fd, at, size), self._path(new_fd, new_at, new_size)
        if (data := self._find(old).data) is None:
            raise Refused(Errno.ISDIR)
        _require_scratch(old)
        if new != old:
            if new in self.entries:
                self._remove(new)
            self._add(new, data)
            self._remove(old)

    def _file(self, fd: int) -> OpenFile:
        if fd not in self.open_files:
            raise Refused(Errno.BADF)
        return self.open_files[fd]

    def _path(self, fd: int, at: int, size: int) -> str:
        folder = self._file(fd).path
        if len(folder) + size > MAX_PATH_BYTES:
            raise Refused(Errno.NAMETOOLONG)
        return posixpath.normpath(posixpath.join(folder, str(self._bytes(at, size), "utf-8")))

    def _find(self, path: str) -> OpenFile:
        if path not in self.entries:
            raise Refused(Errno.NOENT)
        return OpenFile(path, self.entries[path])

    def _inside(self, folder: str) -> list[str]:
        return [path for path in self.entries if posixpath.dirname(path) == folder != path]

    def _add(self, path: str, data: bytes | bytearray | None) -> None:
        if path in self.entries:
            raise Refused(Errno.EXIST)
        _require_scratch(path)
        if self._find(posixpath.dirname(path)).data is not None:
            raise Refused(Errno.NOTDIR)
        if len(self.entries) == MAX_ENTRIES:
            raise Refused(Errno.NOSPC)
        self.entries[path] = data

    def _remove(self, path: str) -> None:
        self._find(path)
        _require_scratch(path)
        if self._inside(path):
            raise Refused(Errno.NOTEMPTY)
        del self.entries[path]

    def _resize(self, file: OpenFile, size: int) -> bytearray:
        """Space that is freed is not given back, since a deleted file may still be open."""
        if not isinstance(file.data, bytearray):
            raise Refused(Errno.ISDIR if file.data is None else Errno.ACCES)
        growth = max(0, size - len(file.data))
        if size < 0 or self.written + growth > MAX_WRITTEN_BYTES:
            raise Refused(Errno.NOSPC)
        self.written += growth
        file.data[size:] = bytes(growth)
        return file.data

    def _buffers(self, buffers_at: int, count: int) -> Iterator[memoryview]:
        for at, size in struct.iter_unpack("<II", self._bytes(buffers_at, 8 * min(count, 16))):
            yield self._bytes(at, size)

    def _bytes(self, at: int, size: int) -> memoryview:
        if min(at, size) < 0 or len(view := self.memory()[at : at + size]) < size:
            raise Refused(Errno.INVAL)
        return view

    def _put(self, layout: str, at: int, *values: int | bytes) -> None:
        data = struct.pack(f"<{layout}", *values)
        self._bytes(at, len(data))[:] = data

    def _put_status(self, result_at: int, file: OpenFile) -> None:
        inode, size = hash(file.path) % 2**63, len(file.data or b"")
        self._put("QQB7xQQ24x", result_at, 1, inode, _kind(file), 1, size)


def _kind(file: OpenFile) -> int:
    return DEVICE if not file.path else FOLDER if file.data is None else FILE


def _require_scratch(path: str) -> None:
    if not path.startswith(tuple(f"{folder}/" for folder in SCRATCH)):
        raise Refused(Errno.ACCES)
