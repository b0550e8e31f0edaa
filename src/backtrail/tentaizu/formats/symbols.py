"""What each written cell means: one table, and the changes that a format or a user makes to it."""

import re
from collections.abc import Callable, Mapping, Set
from dataclasses import dataclass, field, replace
from functools import cached_property

from backtrail.core.errors import InputError
from backtrail.core.words import listed, quoted
from backtrail.tentaizu.board import BLANK, EMPTY, HOLE, SPELLINGS, STAR, SURE_HOLE, Board
from backtrail.tentaizu.formats.reading import Reading

Symbols = str | Mapping[str, str] | None  # "hidden=X,zero=." or {"hidden": "X", "zero": "."}

NAMES = {"hidden": BLANK, "zero": "0", "flag": STAR, "empty": EMPTY, "hole": HOLE}
LONGEST_SYMBOL = 8

# Minesweeper's cells. A hidden one is a blank, and a flag or a mine is a star.
COVERS = frozenset("#Hh■□▢▪▫◻◼◽◾⬛⬜🔲🔳🟦🟩🟫█▓▒░")
FLAGS = frozenset("FfMm🚩⚑⚐💣⭐🌟")
MINESWEEPER = COVERS | FLAGS

USUAL = SPELLINGS | dict.fromkeys(COVERS, BLANK) | dict.fromkeys(FLAGS, STAR)
USUAL |= dict.fromkeys("❓❔", HOLE) | dict.fromkeys("×❌✖", EMPTY)
# Data tools write a column of numbers with gaps as decimals, and name the gaps.
USUAL |= {f"{number}.0": str(number) for number in range(9)}
USUAL |= dict.fromkeys(["-1.0", "nan", "NaN", "NA", "None", "null", "NULL"], BLANK)

EMOJI_MARKS = "\ufe0e\ufe0f\u20e3"  # They only dress the character before them, as in 1️⃣.
_PLAIN_BLANKS = frozenset(".-_")  # Minesweeper tools use one of them for 0, and one for hidden.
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
        """The table for a user's choice, checked."""
        chosen: dict[str, str] = {}
        for name, text in _pairs(symbols):
            if name not in NAMES:
                raise InputError(f"{quoted(str(name))} names no symbol. Use {listed(NAMES, 'or')}.")
            cell = re.sub(f"[{EMOJI_MARKS}]", "", str(text)).strip()
            if len(cell) > LONGEST_SYMBOL or re.search(r"""[\s,;|"']""", cell):
                raise InputError(
                    f"{quoted(cell)} cannot be a cell. A symbol has up to {LONGEST_SYMBOL} "
                    "characters, and no space, quote or delimiter."
                )
            if chosen.setdefault(cell, NAMES[name]) != NAMES[name]:
                raise InputError(f"{quoted(cell)} is given two meanings. Choose one.")
        return cls(chosen)

    @cached_property
    def spellings(self) -> dict[str, str]:
        return {**USUAL, **self.own, **self.chosen}

    def read(
        self, written: Set[str], spell: Callable[[Mapping[str, str]], Board], start: Reading
    ) -> Reading:
        """`start`, with the board that `spell` makes once each `written` cell has a meaning."""
        blanks, empties, holes = (self._meaning(symbol, written) for symbol in (BLANK, EMPTY, HOLE))
        holes = [cell for cell in holes if cell not in self.chosen and cell != SURE_HOLE]
        covers = (COVERS - self.own.keys()).intersection(blanks)
        told = (written & MINESWEEPER) - self.own.keys() | (written & self.chosen.keys())
        meanings = [f"{_shown(cell)} as {self._in_words(cell)}" for cell in sorted(told)]
        remarks = [f"Read {listed(meanings)}."] if meanings else []
        board, other = spell(self.spellings), None
        if len(kinds := [cell for cell in blanks if cell in _PLAIN_BLANKS]) > 1:
            remarks.append(f"{_two_blanks(kinds[:1], kinds[1:], 'are read as')}.")
        if holes and (covers or not (blanks or empties)):
            if told or not _is_solved(board):
                board = spell(self.spellings | dict.fromkeys(holes, BLANK))
                cause = "This is a Minesweeper position" if covers else "The board has no blank"
                remarks.append(f"{cause}, so {_shown(holes[0])} is read as hidden.")
            else:
                remarks.append(f"The board is solved as it is, so {_shown(holes[0])} is a hole.")
        elif (holes or empties) and not self.chosen and COVERS.isdisjoint(blanks):
            other = _choice(holes or empties, blanks)
        return replace(start, board=board, remarks=tuple(remarks), other_symbols=other)

    def check_blanks(self, written: Set[str]) -> None:
        """Beside a symbol for hidden cells, a dot may be a 0, as may a square of another hue."""
        blanks = self._meaning(BLANK, written)
        covers = [cell for cell in blanks if cell in self.chosen]
        covers = covers or [cell for cell in blanks if cell in COVERS and cell not in self.own][:1]
        others = [cell for cell in blanks if cell.upper() not in map(str.upper, covers)]
        if covers and others:
            raise InputError(f"both {_two_blanks(covers, others, 'would be')}", option="symbols")

    def _meaning(self, symbol: str, written: Set[str]) -> list[str]:
        return sorted(cell for cell in written if self.spellings.get(cell) == symbol)

    def _in_words(self, cell: str) -> str:
        return _IN_WORDS.get(self.spellings[cell], self.spellings[cell])


def _pairs(symbols: Symbols) -> list[tuple[str, str]]:
    if symbols is None or isinstance(symbols, Mapping):
        return list((symbols or {}).items())
    parts = [part.partition("=") for part in symbols.split(",")] if isinstance(symbols, str) else []
    if not parts or not all(equals for _, equals, _ in parts):
        raise InputError("Give the symbols as names and cells, such as `hidden=X,zero=.,flag=F`.")
    return [(name.strip().lower(), text) for name, _, text in parts]


def _is_solved(board: Board) -> bool:
    """Do its stars meet every hint and a stated total? A saved answer's do, and it has no blank."""
    stars = set(board.cells(STAR))
    met = (len(stars & {*board.neighbours(cell)}) == hint for cell, hint in board.hints.items())
    return not board.total_assumed and board.total in (None, len(stars)) and all(met)


def _two_blanks(hidden: list[str], zeros: list[str], verb: str) -> str:
    return (
        f"{_shown(hidden[0])} and {_shown(zeros[0])} {verb} blanks, but one may be a 0: "
        f"say which, with symbols such as `{_choice(hidden, zeros)}`"
    )


def _choice(hidden: list[str], zeros: list[str]) -> str:
    return ",".join([*(f"hidden={cell}" for cell in hidden), *(f"zero={cell}" for cell in zeros)])


def _shown(cell: str) -> str:
    return quoted(cell) if cell else "a cell with nothing in it"
