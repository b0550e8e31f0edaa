"""List the pictures in files, folders and ZIP files, and read them one at a time."""

import os
import re
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from backtrail.core.errors import InputError
from backtrail.io import PathLike
from backtrail.io.images import read_picture
from backtrail.io.pixels import Pixels, as_array, standard
from backtrail.io.sources import LITTER, Member, is_archive, open_members, without_shared_folders
from backtrail.io.text import source_name
from backtrail.jigsaw.cardboard.limits import MAX_PICTURES, check_count


@dataclass(frozen=True)
class Unread:
    """A file that may be a picture. One that merely lay in a folder or a ZIP file is `optional`."""

    name: str
    read: Callable[[], Pixels]
    optional: bool = False


def list_pictures(given: object, closing: ExitStack) -> list[Unread]:
    """The pictures in a path, bytes or an array; or in a list of those, or a mapping from names."""
    if isinstance(given, Mapping):
        named = [(str(name), source) for name, source in given.items()]
    else:
        several = isinstance(given, Iterable) and not (
            isinstance(given, str | bytes) or hasattr(given, "__array_interface__")
        )
        sources = list(given) if several else [given]  # type: ignore[call-overload]
        named = [(_name(source, number), source) for number, source in enumerate(sources, start=1)]
    if not named:
        raise InputError("No picture was given. Give pictures of the pieces.")
    found: list[Unread] = []
    for name, source in named:
        # A file in a folder is known by its name there, unless that could be mistaken.
        found += _pictures_in(name, source, f"{name}/" if len(named) > 1 else "", closing)
        check_count(len(found), MAX_PICTURES, "files")
    if not found:
        raise InputError(f"{named[0][0]} holds no files. Give pictures of the pieces.")
    return found


def _name(source: object, number: int) -> str:
    return source_name(source) if isinstance(source, str | os.PathLike) else f"picture {number}"


def _pictures_in(name: str, source: object, prefix: str, closing: ExitStack) -> Iterable[Unread]:
    if isinstance(source, str) and source == "-":
        source = sys.stdin.buffer.read()
    if not isinstance(source, str | os.PathLike | bytes):
        return [Unread(name, lambda: standard(as_array(source, name)))]
    if not isinstance(source, bytes) and os.path.isdir(source):  # noqa: PTH112 (it never raises)
        return _in_folder(Path(source), prefix)
    if is_archive(source):
        return _in_zip(
            without_shared_folders(closing.enter_context(open_members(source, name))), prefix
        )
    return [Unread(name, partial(_read, source, name))]


def _read(source: PathLike | bytes, name: str) -> Pixels:
    return read_picture(source, name).pixels


def _in_folder(folder: Path, prefix: str) -> Iterator[Unread]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}.")

    names: list[str] = []
    for parent, folders, files in os.walk(folder, onerror=refuse):
        folders[:] = filter(_is_wanted, folders)
        paths = (Path(parent, file) for file in files)
        names += [path.relative_to(folder).as_posix() for path in paths if path.is_file()]
        check_count(len(names), MAX_PICTURES, "files")
    for name in sorted(filter(_is_wanted, names), key=_natural):
        yield Unread(prefix + name, partial(_read, folder / name, prefix + name), optional=True)


def _in_zip(members: list[Member], prefix: str) -> Iterator[Unread]:
    for member in sorted(members, key=lambda member: _natural(member.name)):
        if _is_wanted(member.name):
            name = prefix + member.name
            yield Unread(name, partial(_unpack, member, name), optional=True)


def _unpack(member: Member, name: str) -> Pixels:
    return _read(member.read(), name)


def _is_wanted(name: str) -> bool:
    """Not one of the hidden files that systems leave about."""
    return not any(part.startswith(".") or part in LITTER for part in PurePosixPath(name).parts)


def _natural(name: str) -> list[str]:
    """Sorts 2.jpg before 10.jpg."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"([0-9]+)", name)]
