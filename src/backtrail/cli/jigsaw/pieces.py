"""`backtrail jigsaw pieces`."""

from pathlib import Path

import click

from backtrail import jigsaw
from backtrail.cli.jigsaw import _pictures
from backtrail.cli.options import Size, json_option, output_option, timeout_option
from backtrail.cli.output import say, say_json
from backtrail.cli.progress import working
from backtrail.core.words import visible


@click.command("pieces")
@click.argument("sources", nargs=-1, required=True, metavar="PICTURE…|FOLDER|ZIP")
@click.option("--reference", metavar="LID", help="A photo of the lid, to find each piece on.")
@click.option("--size", type=Size(), help="The puzzle's rows and columns, if you know them.")
@output_option("the puzzle", *_pictures.PICTURE_FORMATS, "gif", "pdf")
@json_option
@timeout_option
def command(
    sources: tuple[str, ...],
    reference: str | None,
    size: tuple[int, int] | None,
    output: Path | None,
    as_json: bool,
    timeout: float | None,
) -> None:
    """Solve a cardboard jigsaw, or find where a piece goes, from photos of the pieces.

    Lay the pieces apart on a plain cloth of another colour, and photograph them from straight
    above. Add a photo of the part that is built, to learn which pieces fill its gaps. An output
    that ends in .pdf is a guide to use at the table, and one that ends in .gif shows the pieces
    joining one by one.

    \b
    Examples:
      backtrail jigsaw cut sample --pieces -o cloth.png
      backtrail jigsaw pieces cloth.png -o solved.png
      backtrail jigsaw pieces photos/ -o guide.pdf
      backtrail jigsaw pieces ten.jpg --reference lid.jpg -o where.png
    """
    if not (output or as_json):
        raise click.UsageError("Say where the result goes: give -o FILE or --json.")
    with working("Reading", timeout) as budget:
        lid = _pictures.read(reference, budget) if reference else None
        result = jigsaw.fit_pieces(sources, reference=lid, size=size, budget=budget)
        if output:
            result.save(output, budget=budget)

    _pictures.pass_on(result.notes)
    if as_json:
        say_json(result.to_json())
    else:
        say("\n".join(map(visible, result.summary.split("\n"))))
