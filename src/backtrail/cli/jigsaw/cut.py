"""`backtrail jigsaw cut`."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import click

from backtrail import jigsaw
from backtrail.cli.jigsaw import _pictures
from backtrail.cli.options import json_option, seed_option, timeout_option
from backtrail.cli.output import say, say_json
from backtrail.cli.progress import working
from backtrail.core.budget import wait_for
from backtrail.core.errors import InputError
from backtrail.core.words import listed, plural
from backtrail.io.sources import is_folder
from backtrail.io.writing import reserve

PICTURE_ONLY = ("margin", "gutter", "lines", "scale")
EXTENSIONS = [f".{name}" for name in _pictures.PICTURE_FORMATS]


def _pixels_option(name: str, what: str) -> Callable[[Any], Any]:
    return click.option(name, type=click.IntRange(min=0), default=0, metavar="PIXELS", help=what)


@click.command("cut")
@click.argument("source", metavar="PICTURE")
@click.option(
    "-o",
    "--output",
    required=True,
    metavar="OUT",
    help=f"A picture ({', '.join(EXTENSIONS)}), or a new folder for one file a tile.",
)
@_pictures.tile_option
@_pictures.grid_option
@click.option(
    "--rotate",
    "--rotated",
    "rotated",
    is_flag=True,
    help="Turn each tile at random too. Tiles must be square.",
)
@click.option("--mirror", "--mirrored", "mirrored", is_flag=True, help="Mirror tiles at random.")
@click.option("--empty", is_flag=True, help="Leave the last tile out, as a sliding puzzle does.")
@_pixels_option("--margin", "A white margin round the grid.")
@_pixels_option("--gutter", "White gaps between the tiles.")
@_pixels_option("--lines", "Black lines drawn over the seams.")
@click.option("--scale", default=1.0, metavar="FACTOR", help="Rescale the scrambled picture.")
@click.option("--pieces", is_flag=True, help="Cut shaped pieces, and strew them on a cloth.")
@seed_option
@json_option
@timeout_option
def command(
    source: str,
    output: str,
    tile: tuple[int, int] | None,
    grid: tuple[int, int] | None,
    pieces: bool,
    seed: int | None,
    as_json: bool,
    timeout: float | None,
    **kinds: Any,
) -> None:
    """Cut a picture into tiles and scramble them.

    Tiles are 28 pixels a side unless --tile or --grid says otherwise. No name, order or
    metadata in the puzzle gives the answer away. The PICTURE `sample` is a photo to try.

    \b
    Examples:
      backtrail jigsaw cut sample --tile 32 --seed 1 -o puzzle.png
      backtrail jigsaw cut photo.jpg --grid 6x8 -o tiles/
      backtrail jigsaw cut sample --tile 56 --margin 30 --gutter 4 --empty -o sliding.png
      backtrail jigsaw cut sample --pieces -o cloth.png
    """
    to_folder = _means_folder(output)
    reserve(output)
    chosen = [name for name, value in kinds.items() if value != (1 if name == "scale" else 0)]
    if pieces and (tile or chosen or to_folder):
        raise click.UsageError("--pieces takes only --grid and --seed, and writes one picture.")
    if to_folder and (flags := [f"--{name}" for name in chosen if name in PICTURE_ONLY]):
        raise click.UsageError(f"Loose tiles cannot have {listed(flags, 'or')}.")

    with working("Cutting", timeout) as budget:
        photo = _pictures.read(source, budget)
        notes = list(photo.notes)
        if pieces:
            spread = jigsaw.cut_pieces(photo, grid=grid, seed=seed, budget=budget)
            notes += jigsaw.write_picture(spread.picture, output, budget=budget)
            record, text = spread.to_json(), f"{spread.summary} Wrote {output}."
        else:
            cut = partial(jigsaw.scramble, photo, tile, seed=seed, grid=grid, **kinds)
            puzzle = wait_for(cut, budget)
            keep: dict[str, Any] = {"chunks": photo.chunks, "budget": budget}
            if to_folder:
                tiles = [each for number, each in enumerate(puzzle.tiles) if number != puzzle.empty]
                jigsaw.write_folder(tiles, output, photo.profile, **keep)
            else:
                notes += jigsaw.write_picture(puzzle.picture, output, photo.profile, **keep)
            record = puzzle.to_json() | {name: kinds[name] for name in ("rotated", "mirrored")}
            text = _report(puzzle, output, to_folder)

    _pictures.pass_on(notes)
    if as_json:
        say_json(record | {"output": output, "notes": notes})
    else:
        say(text)


def _report(puzzle: "jigsaw.Scramble", output: str, to_folder: bool) -> str:
    from backtrail.io.pixels import describe_size  # Late, since `--help` loads no NumPy.

    rows, columns = puzzle.shape
    position = puzzle.grid.position_in(puzzle.picture, "left out" if to_folder else "kept in place")
    return (
        f"Cut {plural(rows * columns, 'tile')} of {describe_size(puzzle.tile)} in "
        f"{plural(rows, 'row')} and {plural(columns, 'column')}, and wrote {output}.\n{position}"
    ).strip()


def _means_folder(output: str) -> bool:
    extension = Path(output).suffix.lower()
    if output in ("", "-"):
        raise InputError("A puzzle is written to a file or a folder. Give its name after -o.")
    if output.endswith(("/", os.sep)) or is_folder(output) or not extension:
        return True
    if extension not in EXTENSIONS:
        raise InputError(
            f"Cannot tell what to write from the name {output}. End it in "
            f"{listed(EXTENSIONS, 'or')}, or in / for a folder of tiles."
        )
    return False
