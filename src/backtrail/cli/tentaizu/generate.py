"""The commands that make puzzles: generate and book."""

import functools
import json
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click
from click.core import ParameterSource

from backtrail import tentaizu
from backtrail.cli.options import Size, json_option, output_option, seed_option, timeout_option
from backtrail.cli.output import Status, complain, finish, note, say
from backtrail.cli.progress import working
from backtrail.cli.tentaizu import _boards
from backtrail.core.budget import Budget
from backtrail.core.errors import InputError, LimitReached
from backtrail.core.words import listed, plural
from backtrail.io.writing import STILL_FORMATS, atomic_write, output_format, reserve
from backtrail.tentaizu import CLASSIC_SIZE, GRADES, Board, Total

Command = Callable[..., None]

FOR_NEW_PUZZLES = ("size", "grade", "symmetry", "count", "seed")
MAX_REPEATS_NAMED = 10


@dataclass(frozen=True)
class Order:
    """The puzzles that were asked for. Each field is an option's value."""

    count: int
    size: tuple[int, int]
    total: Total
    grade: tuple[str, ...]
    symmetry: str | None
    seed: int | None

    def puzzles(self, budget: Budget) -> Iterator["tentaizu.NewPuzzle"]:
        request = self.count, *self.size, self.total, self.grade, self.seed
        return tentaizu.new_puzzles(*request, symmetry=self.symmetry, budget=budget)


def order_options(usual_count: int | None, stars_help: str = "") -> Callable[[Command], Command]:
    """Give a command the options that describe new puzzles, which reach it as one `order`."""

    def decorate(function: Command) -> Command:
        @click.option(
            "--size",
            type=Size(),
            default="{}x{}".format(*CLASSIC_SIZE),
            show_default=True,
            metavar="RxC",
            help="Rows and columns.",
        )
        @_boards.stars_option(
            "The number of stars; without it, a fifth of the cells. "
            f"With any, a puzzle states no total and needs none. {stars_help}"
        )
        @click.option(
            "--grade",
            type=click.Choice(GRADES, case_sensitive=False),
            multiple=True,
            help="The hardest rule needed: one hint, two hints, the total, or supposing. "
            "Repeat it for several grades.",
        )
        @click.option(
            "--symmetry",
            type=click.Choice(["turn", "mirror"], case_sensitive=False),
            help="Lay the hints out alike after half a turn, or mirrored from left to right.",
        )
        @click.option(
            "--count",
            type=click.IntRange(min=1),
            default=usual_count,
            show_default=True if usual_count else "one of each grade",
            metavar="N",
            help="How many different puzzles to make in all. Several grades share them evenly.",
        )
        @seed_option
        @functools.wraps(function)
        def command(**options: Any) -> None:
            options["count"] = options["count"] or len(set(options["grade"])) or 1
            function(order=Order(*map(options.pop, Order.__match_args__)), **options)

        return command

    return decorate


@click.command()
@order_options(usual_count=None)
@json_option
@timeout_option
@output_option("the puzzles, or blank grids to print,", "txt", *STILL_FORMATS)
def generate(order: Order, as_json: bool, timeout: float | None, output: Path | None) -> None:
    """Make puzzles with exactly one solution and no hint to spare.

    They are printed as a puzzle file, which every other command reads. No two share an answer,
    even turned or mirrored. For a puzzle that needs no total, a puzz.link address goes to standard
    error. --json adds each one's grade, difficulty and solution. For a whole book, see `book`.

    \b
    Examples:
      backtrail tentaizu generate --grade hard --seed 1 | backtrail tentaizu explain -
      backtrail tentaizu generate --size 10x14 --stars any --count 20 -o puzzles.txt
      backtrail tentaizu generate --grade medium --symmetry turn -o puzzle.svg
    """
    _boards.check_sheet(output, order.count)
    made: list[tentaizu.NewPuzzle] = []
    unprinted: list[str] = []

    def flush() -> None:
        while unprinted:
            say(unprinted.pop(0))

    def deliver(file: Path | None) -> None:
        if as_json or file is None:
            flush()
        if file:
            try:
                _save([puzzle.board for puzzle in made], file)
            except (InputError, KeyboardInterrupt):
                flush()
                raise
            note(f"Wrote {file}: {plural(len(made), 'puzzle')}.")
        for number, puzzle in enumerate([] if as_json else made, 1):
            if address := puzzle.address:
                name = "The puzzle" if order.count == 1 else f"Puzzle {number}"
                note(f"{name} needs no total. Play it at {address}")

    try:
        with working("Making puzzles", timeout) as budget:
            for puzzle in order.puzzles(budget):
                text = "\n" * bool(made) + str(puzzle.board)
                unprinted.append(json.dumps(puzzle.to_json(budget)) if as_json else text)
                made.append(puzzle)
                # On a terminal, puzzles wait until the progress bar has gone.
                if not sys.stdout.isatty() and (as_json or output is None):
                    flush()
    except (InputError, LimitReached, KeyboardInterrupt):
        if made:  # A run that fails keeps what it has made, but never at the cost of an older file.
            spared = output is not None and output.exists()
            deliver(None if spared else output)
            note(f"Stopped after {len(made):,} of {plural(order.count, 'puzzle')}.")
            if spared:
                note(f"What was made is printed, and {output} is left as it was.")
        raise
    deliver(output)


def _save(boards: list[Board], output: Path) -> None:
    if output.suffix.lower() == ".txt":
        with atomic_write(output) as stream:
            stream.write(tentaizu.to_text(boards).encode())
    else:
        labels = [f"Puzzle {number} · " * (len(boards) > 1) for number in range(1, len(boards) + 1)]
        _boards.save_sheet(list(zip(labels, boards, strict=True)), output, coordinates=False)


@click.command()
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
@_boards.format_option
@_boards.symbols_option
@timeout_option
def book(
    files: tuple[str, ...],
    output: Path,
    title: str,
    paper: str,
    per_page: int | None,
    graded: bool,
    answers_file: Path | None,
    no_answers: bool,
    order: Order,
    timeout: float | None,
    **settings: Any,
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
        if no_answers:
            raise InputError("Give --answers FILE or --no-answers, not both.")
        output_format(answers_file, ["pdf"])
        reserve(answers_file)
    check_settings(title, per_page)
    tentaizu.Book.check_size(order.count)
    given = _given_boards(files, total=order.total, **settings)
    parts = {output: "none" if answers_file or no_answers else "back"}
    if answers_file:
        parts[answers_file] = "only"
    with working("Making the book", timeout) as budget:
        made = tentaizu.Book(given or order.puzzles(budget), graded or not given, budget)
        for path, answers in parts.items():
            with atomic_write(path) as stream:
                stream.write(made.pdf(title, paper, per_page, answers, budget))
    for numbers in made.shared_answers()[:MAX_REPEATS_NAMED]:
        note(f"Puzzles {listed(map(str, numbers))} have the same answer, or its mirror or turn.")
    say(f"Wrote {output}: {plural(len(made.entries), 'puzzle')} on {paper} paper.")
    if answers_file:
        say(f"Wrote {answers_file}: the answers.")


def _refuse_unused_options(has_files: bool) -> None:
    source_of = click.get_current_context().get_parameter_source
    names = FOR_NEW_PUZZLES if has_files else ("format", "symbols")
    if unused := [f"--{name}" for name in names if source_of(name) != ParameterSource.DEFAULT]:
        cause = (
            "A FILE's puzzles are printed as they are" if has_files else "There is no FILE to read"
        )
        fix = "leave out FILE to make new ones" if has_files else "name one"
        raise InputError(f"{cause}. Leave out {listed(unused)}, or {fix}.")


def _given_boards(files: tuple[str, ...], **settings: Any) -> list[Board]:
    """Every board. A book is whole or not made, so all the bad ones are named before stopping."""
    boards, all_good = [], True
    for file in files:
        name, readings = _boards.read_boards(file, **settings)
        for reading in readings:
            if reading.board is None:
                complain(_boards.reading_error(name, reading))
                all_good = False
                continue
            boards.append(reading.board)
            for remark in _boards.reading_notes(reading):
                note(f"{name}: {remark}")
    if not all_good:
        finish(Status.BAD_INPUT)
    return boards
