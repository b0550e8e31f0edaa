"""What the picture commands share: their options, and reading."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

import click

from backtrail import jigsaw
from backtrail.cli.options import Size
from backtrail.cli.output import note
from backtrail.core.budget import Budget, wait_for
from backtrail.core.words import visible
from backtrail.io.text import read_bytes

SAMPLE = "sample"
PICTURE_FORMATS = ("png", "jpg", "jpeg", "tif", "tiff", "webp", "bmp")
tile_option = click.option(
    "--tile", type=Size(), metavar="HxW", help="A tile's size in pixels: 28, or height x width."
)
grid_option = click.option("--grid", type=Size(), metavar="RxC", help="Rows and columns of tiles.")


def read(source: str | bytes, budget: Budget) -> jigsaw.Photo:
    """A picture file, standard input or its bytes, or the photo if `sample` names no file."""
    budget.report("Reading")
    if source == SAMPLE and not Path(SAMPLE).exists():
        return jigsaw.sample_picture()
    # A thread left waiting on standard input would hang the exit.
    file = read_bytes("-") if source == "-" else source
    name = "Standard input" if isinstance(file, bytes) else None
    return wait_for(lambda: jigsaw.read_picture(file, name), budget)


def pass_on(notes: Iterable[str]) -> None:
    """Print the library's notes."""
    for text in notes:
        note(f"Note: {visible(text)}")
