"""`backtrail jigsaw pieces`."""

from pathlib import Path

import click

from backtrail.cli.jigsaw import _pictures
from backtrail.cli.options import json_option, output_option, timeout_option
from backtrail.cli.output import say, say_json
from backtrail.cli.progress import working


@click.command("pieces")
@click.argument("sources", nargs=-1, required=True, metavar="PICTURE…|FOLDER|ZIP")
@output_option("the puzzle", *_pictures.PICTURE_FORMATS, "gif", "pdf")
@json_option
@timeout_option
def command(
    sources: tuple[str, ...], output: Path | None, as_json: bool, timeout: float | None
) -> None:
    """Solve a cardboard jigsaw from scans or photos of its pieces.

    Lay the pieces apart on a plain cloth of another colour, and photograph them from straight
    above. An output that ends in .pdf is a guide to use at the table, and one that ends in .gif
    shows the pieces joining one by one.

    \b
    Examples:
      backtrail jigsaw cut sample --pieces -o cloth.png
      backtrail jigsaw pieces cloth.png -o solved.png
      backtrail jigsaw pieces photos/ -o guide.pdf
    """
    if not (output or as_json):
        raise click.UsageError("Say where the result goes: give -o FILE or --json.")

    with working("Reading", timeout) as budget:
        from backtrail.jigsaw.cardboard.photos import find_pieces
        from backtrail.jigsaw.cardboard.solving import fit_pieces

        survey = find_pieces(sources, budget=budget)
        layout = fit_pieces(survey, budget=budget)
        if output:
            layout.save(output, budget=budget)

    _pictures.pass_on(layout.notes)
    if as_json:
        say_json(layout.to_json())
    else:
        say(layout.summary)
