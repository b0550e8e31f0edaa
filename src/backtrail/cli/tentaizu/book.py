"""`backtrail tentaizu book`."""

from pathlib import Path

import click
from click.core import ParameterSource

from backtrail import tentaizu
from backtrail.cli.options import output_option, timeout_option
from backtrail.cli.output import Status, complain, finish, note, say
from backtrail.cli.progress import working
from backtrail.cli.tentaizu._input import Source, format_option, reading_notes, symbols_option
from backtrail.cli.tentaizu._making import Order, order_options
from backtrail.core.errors import InputError
from backtrail.core.words import listed, plural
from backtrail.io.writing import atomic_write, output_format, reserve
from backtrail.tentaizu import Board

FOR_NEW_PUZZLES = ("size", "grade", "symmetry", "count", "seed")
MAX_REPEATS_NAMED = 10


@click.command("book")
@click.argument("files", nargs=-1, metavar="[FILE]...")
@output_option("the book", "pdf", required=True)
@click.option("--title", default="Tentaizu", show_default=True, help="Printed as typed.")
@click.option(
    "--paper",
    type=click.Choice(["A4", "A5", "Letter"], case_sensitive=False),
    default="A4",
    show_default=True,
    metavar="A4|A5|Letter",
    help="The size of the pages.",
)
@click.option(
    "--per-page",
    type=int,
    metavar="N",
    help="Puzzles on a page: 1, 2, 4, 6, 12 or 20. Without it, as many as leave room to write.",
)
@click.option(
    "--graded", is_flag=True, help="Sort the puzzles of FILE into sections, as new ones are."
)
@click.option(
    "--answers",
    "answers_file",
    type=click.Path(dir_okay=False, path_type=Path),
    metavar="FILE",
    help="Write the answers to a .pdf of their own, instead of at the back.",
)
@click.option("--no-answers", is_flag=True, help="Leave the answers out.")
@order_options(usual_count=12, stars_help="With FILE, it replaces the total of every board.")
@format_option
@symbols_option
@timeout_option
def command(
    files: tuple[str, ...],
    output: Path,
    title: str,
    paper: str,
    per_page: int | None,
    graded: bool,
    answers_file: Path | None,
    no_answers: bool,
    order: Order,
    format: str | None,
    symbols: str | None,
    timeout: float | None,
) -> None:
    """Lay out puzzles as a PDF to print, with the rules in front and the answers at the back.

    Without FILE, the puzzles are new, as from `generate`. They come in a section for each grade,
    the easiest first, after contents and a page of solving techniques. Each FILE is a file of
    boards, a puzz.link address, or - for standard input; its puzzles keep their order.

    \b
    Examples:
      backtrail tentaizu book --grade easy --grade medium --grade hard --count 60 -o book.pdf
      backtrail tentaizu book --paper A5 --symmetry turn -o book.pdf --answers key.pdf
      backtrail tentaizu book examples/week.txt --title "A week of stars" -o week.pdf
    """
    from backtrail.render.tentaizu.book import check_settings

    _refuse_unused_options(has_files=bool(files))
    if answers_file:
        _check_answers_file(answers_file, no_answers)
    check_settings(title, per_page)
    tentaizu.Book.check_size(order.count)
    given = _given_boards([Source(file, order.total, format, symbols) for file in files])
    parts = {output: "none" if answers_file or no_answers else "back"}
    if answers_file:
        parts[answers_file] = "only"
    with working("Making the book", timeout) as budget:
        book = tentaizu.Book(given or order.puzzles(budget), graded or not given, budget)
        for path, answers in parts.items():
            with atomic_write(path) as stream:
                stream.write(book.pdf(title, paper, per_page, answers, budget))
    for numbers in book.shared_answers()[:MAX_REPEATS_NAMED]:
        note(f"Puzzles {listed(map(str, numbers))} have the same answer, or its mirror or turn.")
    say(f"Wrote {output}: {plural(len(book.entries), 'puzzle')} on {paper} paper.")
    if answers_file:
        say(f"Wrote {answers_file}: the answers.")


def _check_answers_file(path: Path, no_answers: bool) -> None:
    if no_answers:
        raise InputError("Give --answers FILE or --no-answers, not both.")
    output_format(path, ["pdf"])
    reserve(path)


def _refuse_unused_options(has_files: bool) -> None:
    source_of = click.get_current_context().get_parameter_source
    names = FOR_NEW_PUZZLES if has_files else ("format", "symbols")
    if unused := [f"--{name}" for name in names if source_of(name) != ParameterSource.DEFAULT]:
        cause = (
            "A FILE's puzzles are printed as they are" if has_files else "There is no FILE to read"
        )
        fix = "leave out FILE to make new ones" if has_files else "name one"
        raise InputError(f"{cause}. Leave out {listed(unused)}, or {fix}.")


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
