"""The one rule for output files.

A file is written whole or not at all. A command first reserves each of its outputs, and then:

- it cannot read one of them, so that no output replaces an input;
- they take their places together, when it ends;
- if it fails, none of them replaces an earlier file;
- a file that the user did not name replaces only the companion of one that she did name.
"""

import os
import stat
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import BinaryIO

from backtrail.core.errors import InputError
from backtrail.core.words import listed
from backtrail.io import PathLike

STILL_FORMATS = ("svg", "png", "pdf")  # Not in `figures`, whose import a command must put off.

_WRITE_BITS = stat.S_IWUSR | stat.S_IWGRP | stat.S_IWOTH


@dataclass
class Outputs:
    """The files that one command has reserved, each with its finished draft once it has one."""

    drafts: dict[Path, Path | None] = field(default_factory=dict)

    def commit(self, *, complete: bool) -> list[Path]:
        """Put the drafts in place, and return the earlier files that were kept instead."""
        written = {target: draft for target, draft in self.drafts.items() if draft}
        kept = [] if complete else [target for target in written if target.exists()]
        if not kept:
            for target, draft in written.items():
                with _naming(target):
                    _replace(draft, target)
        return kept


_running: list[Outputs] = []  # Not a context variable: a command's threads share its outputs.


@contextmanager
def command_outputs() -> Iterator[Outputs]:
    """Hold back the files that are reserved in this block. Those not committed are dropped."""
    _running.append(outputs := Outputs())
    try:
        yield outputs
    finally:
        _running.pop()
        for draft in filter(None, outputs.drafts.values()):
            draft.unlink(missing_ok=True)


def reserve(path: PathLike) -> None:
    """Claim an output before the work starts, so that no result is lost to a mistyped name."""
    folder = Path(path).parent
    if not folder.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {folder}.")
    if not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {path}: the folder {folder} is read-only.")
    refuse_read_only(path)
    if _resolved(path) in _drafts():
        raise InputError(f"Two different outputs would go to {path}. Give each its own name.")
    _drafts()[_resolved(path)] = None


def reserve_companion(
    path: Path, main: Path, belong_together: Callable[[Path, Path], bool], option: str
) -> None:
    """Claim a file that is named after `main`, such as a key. `option` would name it outright."""
    if path.exists() and not (main.exists() and belong_together(main, path)):
        raise InputError(
            f"{path} is there already, and was not made with {main}. Move it, or choose a name.",
            option=option,
        )
    reserve(path)


def is_reserved(file: os.stat_result) -> bool:
    """Whether the running command is to replace this file, under whatever name."""
    return any(path.exists() and os.path.samestat(path.stat(), file) for path in _drafts())


def output_format(path: PathLike, formats: Sequence[str]) -> str:
    """The one of `formats`, such as `"png"`, that the file's extension asks for."""
    extension = Path(path).suffix.lower().removeprefix(".")
    if extension not in formats:
        choices = listed((f".{name}" for name in formats), "or")
        raise InputError(f"Cannot tell what to write from the name {path}. End it in {choices}.")
    return extension


def refuse_read_only(path: PathLike) -> None:
    """Renaming over a file needs only the folder's permission, so ask for the file's as well."""
    file = Path(path)
    # The mode is looked at too, since `os.access` lets an administrator write anything.
    if file.exists() and not (os.access(file, os.W_OK) and file.stat().st_mode & _WRITE_BITS):
        raise InputError(f"Cannot write {path}: it is read-only. Choose another name.")


@contextmanager
def atomic_write(path: PathLike) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only if the block ends without an error."""
    target, drafts = _resolved(path), _drafts()
    draft = target.with_name(f".backtrail-{os.urandom(6).hex()}.tmp")
    unwanted: Path | None = draft
    try:
        with _naming(path):
            refuse_read_only(path)
            with draft.open("x+b") as stream:
                yield stream
            if target in drafts:
                unwanted, drafts[target] = drafts[target], draft
            else:
                _replace(draft, target)
    finally:
        if unwanted and os.path.lexists(unwanted):
            unwanted.unlink()


def _drafts() -> dict[Path, Path | None]:
    return _running[-1].drafts if _running else {}


def _resolved(path: PathLike) -> Path:
    return Path(os.path.realpath(path))


def _replace(draft: Path, target: Path) -> None:
    if target.exists():
        draft.chmod(target.stat().st_mode)
    draft.replace(target)


@contextmanager
def _naming(path: PathLike) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from None
