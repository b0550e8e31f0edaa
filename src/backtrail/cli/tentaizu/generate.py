"""`backtrail tentaizu generate`."""

import sys
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from backtrail import tentaizu
from backtrail.cli.options import json_option, output_option, timeout_option
from backtrail.cli.output import note, say, say_json
from backtrail.cli.progress import working
from backtrail.cli.tentaizu._input import MAX_ON_A_SHEET
from backtrail.cli.tentaizu._making import Order, order_options
from backtrail.core.errors import InputError, LimitReached
from backtrail.core.words import plural
from backtrail.io.writing import STILL_FORMATS, atomic_write, output_format
from backtrail.tentaizu import Board

if TYPE_CHECKING:
    from backtrail.tentaizu import NewPuzzle


@click.command("generate")
@order_options(usual_count=None)
@json_option
@timeout_option
@output_option("the puzzles, or blank grids to print,", "txt", *STILL_FORMATS)
def command(order: Order, as_json: bool, timeout: float | None, output: Path | None) -> None:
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
    kind = output and output_format(output, ["txt", *STILL_FORMATS])
    if kind in ("svg", "png") and order.count > MAX_ON_A_SHEET:
        raise InputError(
            f"One picture holds at most {MAX_ON_A_SHEET} puzzles. "
            "Write a .pdf, which has a page for each."
        )
    printer = Printer(as_json)
    # On a terminal, puzzles wait until the progress bar has gone. A pipe gets each at once.
    at_once = not sys.stdout.isatty() and (as_json or output is None)
    try:
        with working("Making puzzles", timeout) as budget:
            for puzzle in order.puzzles(budget):
                printer.add(puzzle, puzzle.to_json(budget) if as_json else {})
                if at_once:
                    printer.flush()
    except (InputError, LimitReached, KeyboardInterrupt):
        if printer.puzzles:
            # A run that fails keeps what it has made, but never at the cost of an older file.
            spared = output is not None and output.exists()
            _deliver(printer, None if spared else output, order.count)
            note(f"Stopped after {len(printer.puzzles):,} of {plural(order.count, 'puzzle')}.")
            if spared:
                note(f"What was made is printed, and {output} is left as it was.")
        raise
    _deliver(printer, output, order.count)


class Printer:
    """The puzzles made so far, each printed once."""

    def __init__(self, as_json: bool) -> None:
        self.as_json = as_json
        self.puzzles: list[NewPuzzle] = []
        self.waiting: list[tuple[NewPuzzle, dict[str, object]]] = []

    def add(self, puzzle: "NewPuzzle", record: dict[str, object]) -> None:
        self.puzzles.append(puzzle)
        self.waiting.append((puzzle, record))

    def flush(self) -> None:
        waiting, self.waiting = self.waiting, []
        for puzzle, record in waiting:
            if self.as_json:
                say_json(record)
            else:
                gap = "" if puzzle is self.puzzles[0] else "\n"
                say(f"{gap}{puzzle.board}")


def _deliver(printer: Printer, output: Path | None, count: int) -> None:
    if printer.as_json or output is None:
        printer.flush()
    if output:
        try:
            _save([puzzle.board for puzzle in printer.puzzles], output)
        except (InputError, KeyboardInterrupt):
            printer.flush()
            raise
        note(f"Wrote {output}: {plural(len(printer.puzzles), 'puzzle')}.")
    if not printer.as_json:
        for number, puzzle in enumerate(printer.puzzles, 1):
            if address := puzzle.address:
                name = "The puzzle" if count == 1 else f"Puzzle {number}"
                note(f"{name} needs no total. Play it at {address}")


def _save(boards: list[Board], output: Path) -> None:
    if output.suffix.lower() == ".txt":
        with atomic_write(output) as stream:
            stream.write(tentaizu.to_text(boards).encode())
        return
    from backtrail.render.tentaizu.boards import save_sheet
    from backtrail.render.tentaizu.views import paint_puzzle

    panels = []
    for number, board in enumerate(boards, 1):
        label = f"Puzzle {number}" if len(boards) > 1 else ""
        panels.append((board, partial(paint_puzzle, board, label=label, coordinates=False)))
    with working("Drawing") as budget:
        save_sheet(panels, output, budget)
