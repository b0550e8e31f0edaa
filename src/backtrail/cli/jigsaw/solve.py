"""`backtrail jigsaw solve`."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import click

from backtrail import jigsaw
from backtrail.cli.jigsaw import _pictures
from backtrail.cli.options import json_option, output_option, timeout_option
from backtrail.cli.output import say, say_json
from backtrail.cli.progress import working
from backtrail.core.budget import Budget, wait_for
from backtrail.core.words import quoted
from backtrail.io.sources import is_archive, is_folder
from backtrail.io.text import read_bytes
from backtrail.io.writing import STILL_FORMATS, output_format, reserve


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
    by_hand = box is not None or gutter is not None
    if by_hand and not (tile or grid):
        raise click.UsageError("--box and --gutter need --grid or --tile.")
    if order:
        output_format(order, STILL_FORMATS)
        reserve(order)

    with working("Reading", timeout) as budget:
        known = None if reference is None else _pictures.read(reference, budget)
        shared: dict[str, Any] = {"mirrored": mirrored, "reference": known, "budget": budget}
        given = read_bytes("-") if source == "-" else source
        read: jigsaw.Folder | jigsaw.Photo
        if is_folder(given) or is_archive(given):
            if by_hand:
                raise click.UsageError("--box and --gutter are for a picture, not for loose tiles.")
            read = jigsaw.read_folder(given, tile, rotated=rotated, budget=budget)
            result = jigsaw.reassemble_tiles(read, grid, rotated, **shared)
        elif by_hand:
            read = _pictures.read(given, budget)
            box = box or (0, 0, *read.pixels.shape[:2])
            place = jigsaw.TileGrid.in_box(box, gutter or 0, grid, tile)
            result = jigsaw.reassemble(read, None, rotated, grid=place, **shared)
        else:
            read = _pictures.read(given, budget)
            result = jigsaw.reassemble(read, tile, rotated, grid=grid, **shared)
        notes = [*read.notes, *(known.notes if known else ())]
        if order:
            budget.report("Drawing the order")
            wait_for(lambda: result.order_table.save(order), budget)
        if output:
            notes += _save(result.crop() if crop else result, read, output, budget)

    _pictures.pass_on(notes)
    if as_json:
        say_json(result.to_json() | {"skipped": getattr(read, "skipped", {}), "notes": notes})
        return
    say(result.summary)
    if result.doubtful:
        say(_advice(result, rotated))


def _save(
    result: jigsaw.Reassembly, read: jigsaw.Folder | jigsaw.Photo, path: Path, budget: Budget
) -> list[str]:
    """Write the picture with the colours of what was read. Returns notes on what was lost."""
    if path.suffix.lower() == ".gif":
        result.save(path, budget=budget)
        return [f"{path} is an animation, with fewer colours. A .png file keeps everything."]
    return jigsaw.write_picture(
        result.picture, path, read.profile, chunks=read.chunks, budget=budget
    )


def _advice(result: jigsaw.Reassembly, rotated: bool | None) -> str:
    """What might be wrong with the options, for a result that is doubtful."""
    tips = []
    if result.tile_found:
        tips.append("If the grid is wrong, give --tile or --grid, and --box.")
    elif not result.loose:
        tips.append("If the tile size is wrong, leave out --tile and --grid to have it found.")
    if result.overlooked_tile:
        return tips[0]
    by_reference = "If you have the finished picture, give it with --reference."
    if result.doubt == jigsaw.Doubt.WRAPPED:
        return by_reference
    if rotated is False:
        tips.append("If the tiles are turned, leave out --upright.")
    if not result.mirrored:
        tips.append("If tiles are mirrored, add --mirrored.")
    return " ".join([*tips, by_reference])
