"""`backtrail jigsaw assemble`."""

from pathlib import Path

import click

from backtrail import jigsaw
from backtrail.cli.options import Size, json_option, output_option, seed_option, timeout_option
from backtrail.cli.output import say, say_json
from backtrail.cli.progress import working
from backtrail.core.budget import wait_for
from backtrail.io.writing import STILL_FORMATS

# Terminal colours as (text, background), from pale to dark like the figure's.
SHADES = ((16, 230), (16, 229), (16, 222), (16, 186), (16, 110), (231, 68), (231, 61), (231, 17))


@click.command("assemble")
@click.option(
    "--size",
    type=Size(),
    default="10x10",
    metavar="RxC",
    show_default=True,
    help="Rows and columns of pieces.",
)
@seed_option
@json_option
@output_option("the table", *STILL_FORMATS)
@timeout_option
def command(
    size: tuple[int, int],
    seed: int | None,
    as_json: bool,
    output: Path | None,
    timeout: float | None,
) -> None:
    """Join the course jigsaw by drawing pieces at random.

    A drawn piece joins if it is connected to a placed one, and otherwise goes back in the box.
    The table gives the order of joining, with 1 for the first piece.

    \b
    Example:
      backtrail jigsaw assemble --size 8x12 --seed 1 -o order.png
    """
    with working("Joining pieces", timeout) as budget:
        trail = jigsaw.Puzzle(*size, seed=seed).trail(budget=budget)
        if output is not None:
            budget.report("Drawing")
            wait_for(lambda: trail.save(output), budget)
    if as_json:
        say_json(trail.to_json())
    else:
        say(_table(trail.order))
        say(trail.summary)


def _table(order: list[list[int]]) -> str:
    last = max(map(max, order))

    def cell(number: int) -> str:
        text, background = SHADES[(number - 1) * len(SHADES) // last]
        return click.style(f" {number:{len(str(last))}} ", fg=text, bg=background, bold=number == 1)

    return "\n".join("".join(map(cell, row)) for row in order)
