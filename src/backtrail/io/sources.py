"""The one walker: the files in a folder, a zip or a tar.gz.

An archive is read in memory, within limits, and never unpacked to disk.
"""

import gzip
import io
import os
import re
import stat
import tarfile
import zipfile
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial
from itertools import islice, takewhile
from pathlib import Path
from typing import BinaryIO

from backtrail.core.errors import InputError
from backtrail.io import PathLike
from backtrail.io.text import (
    EAST_ASIAN,
    MAX_FILE_BYTES,
    amount,
    check_size,
    encoding_of,
    open_source,
    read_bytes,
    source_name,
)

MAX_FILES = 100_000
MAX_UNPACKED_BYTES = 2 * 2**30

ZIP_SIGNATURES = (b"PK\x03\x04", b"PK\x05\x06")  # The second is that of an empty zip.
GZIP_SIGNATURE = b"\x1f\x8b\x08"
LITTER = {"__MACOSX", "Thumbs.db", "desktop.ini"}
ENCRYPTED, UTF8_NAME = 0x1, 0x800  # Flag bits of a zip's entry.
# Without that flag, macOS writes names in UTF-8, and Windows in one of its own code pages.
NAME_ENCODINGS = ("utf-8", *EAST_ASIAN, "cp850", "cp852", "cp866", "cp1250", "cp1251", "cp1252")


@dataclass(frozen=True)
class Member:
    """One file of a folder or an archive.

    Its `name` has `/` between folders, and is the user's text: show it, but never open it.
    `modified` is in seconds since 1970, and `path` is None in an archive.
    """

    name: str
    size: int
    modified: float
    fetch: Callable[[], bytes] = field(repr=False)
    path: Path | None = None

    def read(self, max_bytes: int = MAX_FILE_BYTES) -> bytes:
        """The file's contents. An error here concerns this file alone."""
        check_size(self.name, self.size, max_bytes)
        return self.fetch()


def is_archive(source: PathLike | bytes) -> bool:
    """Whether these bytes, or the file of this name, begin as a zip or a tar.gz does."""
    if not isinstance(source, bytes):
        if not os.path.isfile(source):  # noqa: PTH113 (`Path.is_file` raises on some names)
            return False
        with open_source(source) as stream:
            source = stream.read(4)
    return source.startswith((*ZIP_SIGNATURES, GZIP_SIGNATURE))


def is_folder(source: PathLike | bytes) -> bool:
    return not isinstance(source, bytes) and os.path.isdir(source)  # noqa: PTH112 (it never raises)


@contextmanager
def open_members(
    source: PathLike | bytes,
    name: str | None = None,
    *,
    skip: Collection[str] = (),
    follow_links: bool = True,
    folders: bool = False,
    max_files: int = MAX_FILES,
    max_bytes: int = MAX_UNPACKED_BYTES,
) -> Iterator[list[Member]]:
    """The files at any depth of a folder or an archive, in natural order. Messages call it `name`.

    Left out are hidden files, the litter that systems add, and whatever has a name in `skip`.
    An archive inside is a file like any other. Only a link to a file on disk is ever followed;
    any other is listed, but cannot be read. With `folders`, each is listed too, ending in `/`.
    """
    name = name or ("The archive" if isinstance(source, bytes) else source_name(source))

    def is_wanted(path: str) -> bool:
        parts = (path.removesuffix("/") if folders else path).split("/")
        return not any(
            not part or part[0] == "." or part in LITTER or part in skip for part in parts
        )

    with ExitStack() as closing:
        if not isinstance(source, bytes) and is_folder(source):
            found = _in_folder(Path(source), is_wanted, follow_links)
        else:
            opened = io.BytesIO(source) if isinstance(source, bytes) else open_source(source)
            found = _in_archive(closing.enter_context(opened), name, max_bytes)
        members = list(islice((each for each in found if is_wanted(each.name)), max_files + 1))
        if len(members) > max_files:
            raise InputError(f"{name} is over the limit of {max_files:,} files.")
        if sum(member.size for member in members if not member.path) > max_bytes:
            raise _too_much(name, max_bytes)
        yield sorted(members, key=lambda member: natural_order(member.name))


def without_shared_folders(members: list[Member]) -> list[Member]:
    """The same files, less the folders in their names that hold them all."""
    paths = [member.name.split("/") for member in members]
    levels = zip(*(parts[:-1] for parts in paths), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    return [replace(member, name=member.name.split("/", shared)[-1]) for member in members]


def natural_order(name: str) -> list[str]:
    """A key that sorts 2.jpg before 10.jpg."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"([0-9]+)", name)]


def _in_folder(top: Path, is_wanted: Callable[[str], bool], follow_links: bool) -> Iterator[Member]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.")

    for parent, folders, files in os.walk(top, onerror=refuse):
        folders[:] = filter(is_wanted, folders)
        for path in (Path(parent, each) for each in folders + files):
            name = path.relative_to(top).as_posix()
            if path.is_dir():
                yield _folder(name)
            elif path.is_symlink() and not (follow_links and path.exists()):
                yield _link(name)
            elif path.is_file():
                status = path.stat()
                fetch = partial(read_bytes, path, status.st_size)
                yield Member(name, status.st_size, status.st_mtime, fetch, path)


def _in_archive(stream: BinaryIO, name: str, max_bytes: int) -> Iterator[Member]:
    with _plain_errors(name):
        is_tar = stream.read(3) == GZIP_SIGNATURE
        stream.seek(0)
        if not is_tar:
            yield from _in_zip(zipfile.ZipFile(stream))
            return
        # A tar.gz has no index, so it is unpacked whole, and is held to the limit of one file.
        max_bytes = min(max_bytes, MAX_FILE_BYTES)
        data = gzip.GzipFile(fileobj=stream).read(max_bytes + 1)
        if len(data) > max_bytes:
            raise _too_much(name, max_bytes)
        with tarfile.open(fileobj=io.BytesIO(data), mode="r:", errors="replace") as archive:
            for entry in archive:
                if entry.isdir():
                    yield _folder(_inside(entry.name))
                elif entry.issym() or entry.islnk():
                    yield _link(_inside(entry.name))
                elif entry.isfile() and not entry.issparse():
                    contents = memoryview(data)[entry.offset_data :][: entry.size]
                    yield Member(_inside(entry.name), entry.size, entry.mtime, contents.tobytes)


def _in_zip(archive: zipfile.ZipFile) -> Iterator[Member]:
    entries = archive.infolist()
    raw = {
        each: each.filename.encode("cp437") for each in entries if not each.flag_bits & UTF8_NAME
    }
    telling = (part for name in raw.values() for part in name.split(b"/") if not part.isascii())
    encoding = encoding_of(b"\n".join(telling), NAME_ENCODINGS)
    for entry in entries:
        name = raw[entry].decode(encoding, "replace") if entry in raw else entry.filename
        if name.endswith(("/", "\\")):
            yield _folder(_inside(name))
        elif stat.S_ISLNK(entry.external_attr >> 16):
            yield _link(_inside(name))
        else:
            name = _inside(name)
            fetch = partial(_unzip, archive, entry, name)
            yield Member(name, entry.file_size, _seconds(entry.date_time), fetch)


def _folder(name: str) -> Member:
    return Member(f"{name}/", 0, 0, bytes)


def _link(name: str) -> Member:
    def refuse() -> bytes:
        raise InputError(f"{name} is a link, which is not followed. Give the file itself.")

    return Member(name, 0, 0, refuse)


def _unzip(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> bytes:
    if entry.flag_bits & ENCRYPTED:
        raise InputError(f"{name} needs a password. Unpack the zip, and give the folder.")
    # Python unpacks bzip2 and LZMA with no bound on the size, and Deflate64 not at all.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise InputError(
            f"{name} is packed in an unusual way. Unpack the zip, and give the folder."
        )
    with _plain_errors(name), archive.open(entry) as stream:
        return stream.read(entry.file_size + 1)  # Asking past the end has the checksum tested.


def _seconds(date_time: tuple[int, int, int, int, int, int]) -> float:
    try:
        return datetime(*date_time).timestamp()
    except ValueError:  # Some programs write zeros.
        return 0


def _inside(name: str) -> str:
    """The folders and the name, with nothing that leads out of the archive."""
    return "/".join(part for part in re.split(r"[/\\]", name) if part not in ("", ".", ".."))


def _too_much(name: str, max_bytes: int) -> InputError:
    return InputError(f"{name} is over the limit of {amount(max_bytes)} unpacked.")


@contextmanager
def _plain_errors(name: str) -> Iterator[None]:
    try:
        yield
    except (MemoryError, InputError):
        raise
    except Exception as error:  # BadZipFile, zlib.error, EOFError, ValueError and more.
        raise InputError(f"{name} is truncated or damaged ({error}). Zip it again.") from None
