"""What each written cell means: one table, and the changes that a format or a user makes to it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from backtrail.core.errors import InputError
from backtrail.core.words import listed, quoted
from backtrail.io.grids import Grid, error_at
from backtrail.io.signs import DOTS, Symbols, chosen_symbols
from backtrail.tentaizu.board import BLANK, EMPTY, HOLE, SPELLINGS, STAR, SURE_HOLE, Board, Total

MIN_SIDE = 5  # A smaller board may be all hints, or have one solution, by chance.
NAMES = {"hidden": BLANK, "zero": "0", "flag": STAR, "empty": EMPTY, "hole": HOLE}

# Minesweeper's cells. A hidden one is a blank, and a flag or a mine is a star.
COVERS = frozenset("#Hh■□▢▪▫◻◼◽◾⬛⬜🔲🔳🟦🟩🟫█▓▒░")
FLAGS = frozenset("FfMm🚩⚑⚐💣💥⭐🌟")

USUAL = SPELLINGS | dict.fromkeys(COVERS | DOTS, BLANK) | dict.fromkeys(FLAGS, STAR)
USUAL |= dict.fromkeys("❓❔", HOLE) | dict.fromkeys("×❌✖", EMPTY)
USUAL |= dict.fromkeys(["nan", "NaN", "NA", "None", "none", "null", "NULL"], BLANK)

_IN_WORDS = {BLANK: "a hidden cell", STAR: "a star", EMPTY: "an empty cell", HOLE: "a hole"}


@dataclass(frozen=True)
class SymbolTable:
    """The usual spellings, overridden by a format's `own`, and those by what the user has `chosen`.

    >>> SymbolTable.of("hidden=X,zero=.").spellings["X"]
    '.'
    """

    chosen: Mapping[str, str] = field(default_factory=dict)
    own: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, symbols: Symbols) -> "SymbolTable":
        return cls({cell: NAMES[name] for cell, name in chosen_symbols(symbols, NAMES).items()})

    @cached_property
    def spellings(self) -> dict[str, str]:
        return {**USUAL, **self.own, **self.chosen}

    def read(self, grid: Grid, total: Total, *, is_ours: bool = False) -> tuple[Board, list[str]]:
        """The board, and remarks on its symbols. One that `is_ours` is never refused."""
        written = {cell: self.spellings[cell] for cell in sorted(grid.symbols)}
        blanks, holes, empties = (
            [cell for cell in written if written[cell] == meaning and cell != SURE_HOLE]
            for meaning in (BLANK, HOLE, EMPTY)
        )
        covers = [cell for cell in blanks if cell in self.chosen]
        covers = covers or [cell for cell in blanks if cell in COVERS and cell not in self.own][:1]
        others = [cell for cell in blanks if cell.upper() not in map(str.upper, covers)]
        if covers and others:
            raise _two_readings(grid, written, covers[0], others[0])

        told = [c for c in written if c in self.chosen or c in (COVERS | FLAGS) - self.own.keys()]
        meanings = [f"{_shown(c)} as {_IN_WORDS.get(written[c], written[c])}" for c in told]
        remarks = [f"Read {listed(meanings)}."] if told else []
        board = _spelled(grid, written, total)

        is_all_hints = "".join(board.rows).isdigit() and min(grid.size) >= MIN_SIDE
        if is_all_hints and "0" in written and not (is_ours or self.chosen or self.own):
            raise _two_readings(grid, written, "0", None)

        # A board needs somewhere for its stars. So with no blank, `?` or `x` is a hidden cell.
        crosses = empties if "".join(board.rows).count(EMPTY) > 1 else []  # One x is a mark.
        marks = [cell for cell in crosses + holes if cell not in self.chosen]
        is_marked = is_ours or (STAR in written.values() and not told)
        hidden = holes if covers or not (blanks or empties) else []
        hidden = crosses if crosses and not (blanks or is_marked) else hidden
        if hidden := [cell for cell in hidden if cell in marks]:
            if not told and not board.total_assumed and _is_solved(board):
                return board, [f"The board is solved as it is, so {_shown(hidden[0])} is no blank."]
            cause = "This is a Minesweeper position" if covers else "The board has no blank"
            remarks.append(f"{cause}, so {_shown(hidden[0])} is read as hidden.")
            return _spelled(grid, written | dict.fromkeys(hidden, BLANK), total), remarks

        zeros: list[str | None] = [*blanks] or [None]
        pairs = [(cell, zero) for cell in marks + blanks for zero in zeros if cell != zero]
        for cell, zero in [] if self.chosen or self.own or covers else pairs:
            game = written | {cell: BLANK} | ({} if zero is None else {zero: "0"})
            if is_game(_spelled(grid, game, total)) and (blanks or not _is_solved(board)):
                if not is_ours:
                    raise _two_readings(grid, written, cell, zero)
                symbols = f"hidden={cell}" + (f",zero={zero}" if zero else "")
                remarks.append(f"If this is a Minesweeper position, give the symbols `{symbols}`.")
        return board, remarks


def _spelled(grid: Grid, meanings: Mapping[str, str], total: Total) -> Board:
    return Board(["".join(map(meanings.__getitem__, row.cells)) for row in grid.rows], total)


def _is_solved(board: Board) -> bool:
    """Do its stars meet every hint and the total, as a saved answer's do?"""
    stars = set(board.cells(STAR))
    met = (len(stars & {*board.neighbours(cell)}) == hint for cell, hint in board.hints.items())
    return board.total in (None, len(stars)) and all(met)


def is_game(board: Board) -> bool:
    """Could Minesweeper show this? Each hint has room for its mines, and a 0 opens all round it."""
    for cell, hint in board.hints.items():
        around = [board[other] for other in board.neighbours(cell)]
        flags, hidden = around.count(STAR), around.count(BLANK)
        if not flags <= hint <= flags + hidden or (hidden and not hint):
            return False
    return True


def _two_readings(
    grid: Grid, written: Mapping[str, str], hidden: str, zero: str | None
) -> InputError:
    name = next(name for name in NAMES if NAMES[name] == written[hidden])
    game, usual = f"hidden={hidden}", f"{name}={hidden}"
    as_game = f"{_shown(hidden)} may be a hidden cell"
    as_usual = f"it may be {_IN_WORDS.get(written[hidden], 'a hint')}"
    if zero is not None:
        game, usual = f"{game},zero={zero}", f"{usual},hidden={zero}"
        as_game += f" and {_shown(zero)} a 0"
        as_usual = "both may be blanks" if name == "hidden" else f"{as_usual} among blanks"
    cause = f"{as_game}, or {as_usual}: say which, with the symbols `{game}` or `{usual}`"
    return error_at(*grid.place(hidden), cause, "symbols")


def _shown(cell: str) -> str:
    return quoted(cell) if cell else "a cell with nothing in it"
