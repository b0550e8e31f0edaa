"""What the picture commands share: their options, reading, and guarding the input."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import click

from backtrail.cli.options import Size
from backtrail.cli.output import note
from backtrail.core.budget import Budget, wait_for
from backtrail.core.errors import InputError

if TYPE_CHECKING:
    from backtrail.jigsaw.pictures.reading import Photo

SAMPLE = "sample"
PICTURE_FORMATS = ("png", "jpg", "jpeg", "tif", "tiff", "webp", "bmp")

tile_option = click.option(
    "--tile", type=Size(), metavar="HxW", help="A tile's size in pixels: 28, or height x width."
)
grid_option = click.option("--grid", type=Size(), metavar="RxC", help="Rows and columns of tiles.")


def read(source: str | bytes, budget: Budget) -> Photo:
    """A picture file, standard input or its bytes, or the photo if `sample` names no file."""
    from backtrail.jigsaw.pictures.reading import read_picture, sample_picture

    budget.report("Reading")
    if source == SAMPLE and not Path(SAMPLE).exists():
        return sample_picture()
    if source == "-" or isinstance(source, bytes):
        # A thread left waiting on standard input would hang the exit.
        data = source if isinstance(source, bytes) else sys.stdin.buffer.read()
        return wait_for(lambda: read_picture(data, "Standard input"), budget)
    return wait_for(lambda: read_picture(source), budget)


def is_folder(name: str) -> bool:
    """Whether this names a folder. A name that is too long, or empty, does not."""
    return os.path.isdir(name)  # noqa: PTH112 (`Path.is_dir` raises on some names)


def protect(inputs: Iterable[str | Path], *outputs: Path | None) -> None:
    """Refuse to write over an input, under any of its names."""
    for source in inputs:
        for output in filter(None, outputs):
            if _is_file_of(source, output):
                raise InputError(f"{output} is the input, and would be lost. Choose another name.")


def _is_file_of(source: str | Path, output: Path) -> bool:
    try:
        status = os.fstat(0) if source == "-" else Path(source).stat()
        return os.path.samestat(status, output.stat())
    except (OSError, ValueError):
        return False


def pass_on(notes: Iterable[str]) -> None:
    """Print the library's notes."""
    for text in notes:
        note(f"Note: {text}")
