"""`backtrail jigsaw score`."""

import click

from backtrail import jigsaw
from backtrail.cli.jigsaw import _pictures
from backtrail.cli.options import json_option, timeout_option
from backtrail.cli.output import say, say_json
from backtrail.cli.progress import working


@click.command("score")
@click.argument("original")
@click.argument("result")
@_pictures.tile_option
@_pictures.grid_option
@click.option(
    "--rotated/--upright",
    default=None,
    help="Score at the best whole turn or mirror, or as it lies. By default the tiles decide.",
)
@json_option
@timeout_option
def command(
    original: str,
    result: str,
    tile: tuple[int, int] | None,
    grid: tuple[int, int] | None,
    rotated: bool | None,
    as_json: bool,
    timeout: float | None,
) -> None:
    """Measure a rebuilt picture against its original.

    Neighbour accuracy is the share of the original's adjacent pairs of tiles that are adjacent,
    the same way round, in the result. Identical tiles are interchangeable, except in the strict
    figure. Direct accuracy is the share of tiles in their own place.

    Without --tile or --grid, the tile is the largest of which both pictures are made.

    \b
    Example:
      backtrail jigsaw score sample solved.png --tile 28
    """
    with working("Scoring", timeout) as budget:
        before, after = _pictures.read(original, budget), _pictures.read(result, budget)
        measured = jigsaw.score(before, after, tile, rotated, grid=grid, budget=budget)
    _pictures.pass_on([*before.notes, *after.notes])
    if as_json:
        say_json(measured.to_json())
    else:
        say(measured.summary)
