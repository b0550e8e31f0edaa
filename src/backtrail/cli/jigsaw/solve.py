"""`backtrail jigsaw solve`."""

from __future__ import annotations

import os
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from backtrail.cli.jigsaw import _pictures
from backtrail.cli.options import json_option, output_option, timeout_option
from backtrail.cli.output import say, say_json
from backtrail.cli.progress import working
from backtrail.core.budget import Budget, wait_for
from backtrail.core.errors import InputError
from backtrail.core.words import quoted
from backtrail.io.sources import is_archive
from backtrail.io.writing import STILL_FORMATS, atomic_write, output_format, reserve

if TYPE_CHECKING:
    from backtrail.jigsaw.pictures.reading import Photo
    from backtrail.jigsaw.tiles.folders import Folder
    from backtrail.jigsaw.tiles.result import Reassembly


class _Box(click.ParamType):  # type: ignore[type-arg]  # Generic only in the newest Click.
    name = "TOP,LEFT,HEIGHT,WIDTH"

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> tuple[float, ...]:
        try:
            top, left, height, width = map(float, value.split(","))
        except ValueError:
            self.fail(f"{quoted(value)} is no box. Write it like 57,40,402,402.", param, ctx)
        return top, left, height, width


@click.command("solve")
@click.argument("source", metavar="PICTURE|FOLDER|ZIP")
@output_option("the picture", *_pictures.PICTURE_FORMATS, "gif")
@_pictures.tile_option
@_pictures.grid_option
@click.option(
    "--box",
    type=_Box(),
    help="Where the grid lies, in pixels, from its first tile's corner to its last tile's.",
)
@click.option(
    "--gutter", type=click.FloatRange(min=0), metavar="PIXELS", help="The gap between two tiles."
)
@click.option(
    "--rotated/--upright",
    default=None,
    help="The tiles may have been turned, or none has. By default that is found out.",
)
@click.option("--mirrored", is_flag=True, help="The tiles may have been mirrored.")
@click.option("--reference", metavar="FILE", help="The finished picture, at any size or crop.")
@click.option("--crop", is_flag=True, help="Write the tiles alone: no margin and no gutters.")
@click.option(
    "--order",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Draw the order of assembly and the doubtful seams, as .svg, .png or .pdf.",
)
@json_option
@timeout_option
def command(
    source: str,
    output: Path | None,
    tile: tuple[int, int] | None,
    grid: tuple[int, int] | None,
    box: tuple[float, ...] | None,
    gutter: float | None,
    rotated: bool | None,
    mirrored: bool,
    reference: str | None,
    crop: bool,
    order: Path | None,
    as_json: bool,
    timeout: float | None,
) -> None:
    """Put a scrambled picture, or a folder or zip of tiles, back together.

    Only the pixels are used. The grid is found wherever it lies, as in a screenshot. If that
    fails, give --tile or --grid, with --box and --gutter if it does not fill the picture.
    An output that ends in .gif shows the picture growing tile by tile.

    \b
    Examples:
      backtrail jigsaw cut sample -o puzzle.png
      backtrail jigsaw solve puzzle.png -o solved.png --order order.png
      backtrail jigsaw solve shot.png --grid 5x5 --box 57,40,402,402 --gutter 3 --crop -o out.png
    """
    if not (output or order or as_json):
        raise click.UsageError("Say where the result goes: give -o FILE, --order FILE or --json.")
    _check_order(order, output)
    _pictures.protect(filter(None, [source, reference]), output, order)

    by_hand = box is not None or gutter is not None
    if by_hand and not (tile or grid):
        raise click.UsageError("--box and --gutter need --grid or --tile.")

    with working("Reading", timeout) as budget:
        from backtrail.jigsaw.tiles import folders, rebuild
        from backtrail.jigsaw.tiles.grid import grid_in_box

        known = None if reference is None else _pictures.read(reference, budget)
        shared: dict[str, Any] = {"mirrored": mirrored, "reference": known, "budget": budget}
        given = sys.stdin.buffer.read() if source == "-" else source
        read: Folder | Photo
        if _pictures.is_folder(source) or is_archive(given):
            if by_hand:
                raise click.UsageError("--box and --gutter are for a picture, not for loose tiles.")
            read = folders.read_folder(given, tile, rotated=rotated, budget=budget)
            _pictures.protect((Path(source, name) for name in read.names), output, order)
            result = rebuild.reassemble_tiles(read, grid, rotated, **shared)
        elif by_hand:
            read = _pictures.read(given, budget)
            place = grid_in_box(box or (0, 0, *read.pixels.shape[:2]), gutter or 0, grid, tile)
            result = rebuild.reassemble(read, None, rotated, grid=place, **shared)
        else:
            read = _pictures.read(given, budget)
            result = rebuild.reassemble(read, tile, rotated, grid=grid, **shared)
        notes = [*read.notes, *(known.notes if known else ())]
        notes += _save(result.crop() if crop else result, read, output, order, budget)

    _pictures.pass_on(notes)
    if as_json:
        say_json(result.to_json() | {"skipped": getattr(read, "skipped", {}), "notes": notes})
        return
    say(result.summary)
    if result.doubtful:
        say(_advice(result, rotated))


def _check_order(order: Path | None, output: Path | None) -> None:
    if order is None:
        return
    output_format(order, STILL_FORMATS)
    reserve(order)
    if output is not None and os.path.realpath(order) == os.path.realpath(output):
        raise InputError(f"-o and --order both name {order}. Give each its own file.")


def _save(
    result: Reassembly,
    read: Folder | Photo,
    output: Path | None,
    order: Path | None,
    budget: Budget,
) -> list[str]:
    """Write the files that were asked for, and return notes on what they could not keep."""
    if order is None:
        return _save_picture(result, read, output, budget) if output else []
    from backtrail.render.figures import render

    budget.report("Drawing the order")
    kind = output_format(order, STILL_FORMATS)
    # The drawing takes its place last, so that a failure leaves both files as they were.
    with atomic_write(order) as stream:
        stream.write(wait_for(lambda: render(result.order_figure(), kind), budget))
        return _save_picture(result, read, output, budget) if output else []


def _save_picture(
    result: Reassembly, read: Folder | Photo, path: Path, budget: Budget
) -> list[str]:
    if path.suffix.lower() == ".gif":
        result.save_gif(path, budget=budget)
        return [f"{path} is an animation, with fewer colours. A .png file keeps everything."]
    from backtrail.jigsaw.pictures.writing import write_picture

    return write_picture(result.picture, path, read.profile, chunks=read.chunks, budget=budget)


def _advice(result: Reassembly, rotated: bool | None) -> str:
    """What might be wrong with the options, for a result that is doubtful."""
    tips = []
    if result.tile_found:
        tips.append("If the grid is wrong, give --tile or --grid, and --box.")
    elif not result.loose:
        tips.append("If the tile size is wrong, leave out --tile and --grid to have it found.")
    if result.overlooked_tile:
        return tips[0]
    if rotated is False:
        tips.append("If the tiles are turned, leave out --upright.")
    if not result.mirrored:
        tips.append("If tiles are mirrored, add --mirrored.")
    tips.append("If you have the finished picture, give it with --reference.")
    return " ".join(tips)
