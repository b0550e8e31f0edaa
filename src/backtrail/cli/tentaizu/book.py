"""`backtrail tentaizu book`."""

from pathlib import Path

import click

from backtrail.cli.options import output_option, timeout_option
from backtrail.cli.output import Status, complain, finish, note, say
from backtrail.cli.progress import working
from backtrail.cli.tentaizu._input import (
    Source,
    format_option,
    reading_notes,
    stars_option,
    total_from,
)
from backtrail.files import atomic_write
from backtrail.tentaizu.board import Board
from backtrail.words import plural


@click.command("book")
@click.argument("files", nargs=-1, required=True, metavar="FILE...")
@output_option("the book", "pdf", required=True)
@click.option("--title", default="Tentaizu", show_default=True, help="Printed as typed.")
@click.option(
    "--paper",
    type=click.Choice(["A4", "Letter"], case_sensitive=False),
    default="A4",
    show_default=True,
    metavar="A4|Letter",
    help="The size of the pages.",
)
@click.option(
    "--per-page",
    type=int,
    metavar="N",
    help="Puzzles on a page: 1, 2, 4, 6, 12 or 20. Without it, as many as leave room to write.",
)
@stars_option
@format_option
@timeout_option
def command(
    files: tuple[str, ...],
    output: Path,
    title: str,
    paper: str,
    per_page: int | None,
    stars: int | str | None,
    format: str | None,
    timeout: float | None,
) -> None:
    """Lay out puzzles as a PDF to print, with the rules in front and the answers at the back.

    Each FILE is a file of boards, a puzz.link address, or - for standard input. Every puzzle is
    printed with its grade and its total.

    \b
    Example:
      backtrail tentaizu book examples/week.txt --title "A week of stars" -o week.pdf
    """
    from backtrail.tentaizu.book import make_book

    boards = _given_boards([Source(file, total_from(stars), format) for file in files])
    with working("Making the book", timeout) as budget:
        book = make_book(boards, title, paper=paper, per_page=per_page, budget=budget)
    with atomic_write(output) as stream:
        stream.write(book)
    say(f"Wrote {output}: {plural(len(boards), 'puzzle')} on {paper} paper.")


def _given_boards(sources: list[Source]) -> list[Board]:
    """Every board. A book is whole or not made, so all the bad ones are named before stopping."""
    boards, all_good = [], True
    for source in sources:
        for reading in source.readings():
            if reading.board is None:
                complain(f"{source.name}, {reading.error}")
                all_good = False
                continue
            boards.append(reading.board)
            for remark in reading_notes(reading):
                note(f"{source.name}: {remark}")
    if not all_good:
        finish(Status.BAD_INPUT)
    return boards
