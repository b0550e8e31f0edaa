"""The course jigsaw: the model answer, with other sizes, seeds, checks and a finer table.

box    the pieces that are not yet placed
draw   one piece taken from the box. It joins the placed pieces, or goes back
fit    a piece fits if it is connected to a placed piece. The first piece always fits
"""

from __future__ import annotations

import random
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Self
from weakref import WeakValueDictionary

from backtrail.answers import jigsaw as answer
from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import at_least, check_seed
from backtrail.core.drawable import Drawable
from backtrail.core.errors import InputError
from backtrail.core.words import plural
from backtrail.io import PathLike
from backtrail.io.writing import STILL_FORMATS, output_format

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Piece = answer.PuzzlePiece
Cell = tuple[int, int]

MAX_SIDE = 300
MAX_NESTED_CALLS = 100  # The answer recurses once a piece, and Python allows a thousand calls.


class PuzzlePiece(answer.PuzzlePiece):
    """A piece, which knows the pieces that it touches.

    >>> corner, edge = PuzzlePiece((0, 0)), PuzzlePiece((0, 1))
    >>> corner.connect_to(edge)
    >>> print(*edge.connected_pieces)
    (0, 0)
    """

    def connect_to(self, other: Piece) -> None:
        """Add each piece to the other's list, unless it is there already."""
        if not hasattr(other, "connected_pieces"):
            raise InputError(f"A piece connects to another PuzzlePiece, not to {other!r:.40}.")
        super().connect_to(other)
        for links in (self.connected_pieces, other.connected_pieces):
            if links.count(links[-1]) > 1:
                links.pop()

    def __repr__(self) -> str:
        return f"{type(self).__name__}({self.secret_id!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        component = _Component.by_piece.get(id(self)) or _Component(self)
        return _Component.piece, (component, component.numbers[id(self)])

    def __copy__(self) -> Self:
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin


class Puzzle(answer.Puzzle):
    """A rectangle of pieces, each connected to those above, below, left and right.

    `pieces` is a list of rows, with None where a real puzzle has a hole. A subclass may make it
    one flat list.

    >>> order = Puzzle(2, 3, seed=1).p_solve()
    Number of draws: 6
    >>> print(*order)
    (0, 2) (0, 1) (1, 1) (1, 0) (1, 2) (0, 0)
    """

    pieces: list[Any]
    _columns = answer.SIZE
    _solving: _Solving | None = None

    def __init__(self, rows: int = 10, columns: int = 10, seed: int | None = None) -> None:
        rows = at_least(1, rows, "The number of rows")
        columns = at_least(1, columns, "The number of columns")
        if max(rows, columns) > MAX_SIDE:
            raise InputError(
                f"A jigsaw of {rows}×{columns} pieces is over the limit of {MAX_SIDE}×{MAX_SIDE}. "
                "Choose a smaller size."
            )
        self._random, self._columns = random.Random(check_seed(seed)), columns
        self.pieces = [[PuzzlePiece((r, c)) for c in range(columns)] for r in range(rows)]
        answer.connect_grid(self.pieces)

    def random_piece(self, exclude: Iterable[Piece] = ()) -> Piece:
        """A uniformly random piece that is not in `exclude`."""
        solving = self._solving
        excluded = solving.members if solving and exclude is solving.placed else _as_set(exclude)
        rows = solving.rows if solving else self._rows()
        # The answer lists the box for each draw, which at 300×300 would take hours. Trying again
        # is cheap, and favours no piece.
        for _ in range(len(rows) * len(rows[0])):
            piece = self._random.choice(self._random.choice(rows))
            if piece is not None and piece not in excluded:
                return piece
        box = [piece for piece in _pieces_in(rows) if piece not in excluded]
        if not box:
            raise InputError("No piece is left to draw: `exclude` holds every piece of the puzzle.")
        return self._random.choice(box)

    def p_solve(self) -> list[Piece]:  # type: ignore[override]  # `_Solving` keeps the arguments.
        """Print the number of draws, and return all the pieces in the order they joined."""
        solving = _Solving(self, Budget())
        solving.place_all_but(MAX_NESTED_CALLS)
        return solving.p_solve([*solving.placed], len(solving.drawn))

    def p_solve_table(self, path: PathLike | None = None, *, show: bool = True) -> Figure:  # type: ignore[override]
        """Run `p_solve`, and return a table of the order in which the pieces joined.

        The figure is shown where there is a screen or a notebook, unless `show` is false.
        With a `path` that ends in .svg, .png or .pdf, it is saved too.
        """
        if path is not None:
            output_format(path, STILL_FORMATS)
        order = _order_of_joining(self._rows(), self.p_solve())
        table = OrderTable(order, "The order in which the pieces joined")
        if path is not None:
            table.save(path)
        return table.figure(show=show)

    def trail(self, *, budget: Budget | None = None) -> Trail:
        """Solve as `p_solve` does, but print nothing, and return every draw."""
        solving = _Solving(self, as_budget(budget))
        solving.place_all_but(0)
        return Trail(tuple(map(tuple, solving.rows)), tuple(solving.drawn), tuple(solving.placed))

    def _rows(self) -> list[list[Piece]]:
        """The pieces row by row. A flat list that does not fill its rows is one long row."""
        if not (count := len(self.pieces)):
            raise InputError("The puzzle has no pieces.")
        if not hasattr(self.pieces[0], "connected_pieces"):
            return self.pieces
        width = count if count % self._columns else self._columns
        return [self.pieces[start : start + width] for start in range(0, count, width)]


@dataclass(frozen=True, slots=True)
class Draw:
    """One piece taken from the box: the cell where it belongs, and whether it joined."""

    cell: Cell
    joined: bool

    def to_json(self) -> dict[str, object]:
        return {"cell": list(self.cell), "joined": self.joined}


@dataclass(frozen=True, repr=False)
class Trail(Drawable):
    """A puzzle's rows of pieces, every piece as it was drawn, and the pieces as they joined."""

    pieces: tuple[tuple[Piece, ...], ...]
    drawn: tuple[Piece, ...]
    joined: tuple[Piece, ...]

    @property
    def draws(self) -> int:
        """The number of draws, the first included."""
        return len(self.drawn)

    @property
    def order(self) -> list[list[int]]:
        """When each piece joined, row by row: 1 for the first."""
        return _order_of_joining(self.pieces, self.joined)

    @property
    def summary(self) -> str:
        """The result in a sentence."""
        return f"{plural(len(self.joined), 'piece')} joined in {plural(self.draws, 'draw')}."

    def steps(self) -> Iterator[Draw]:
        """Every draw in turn. There are millions at 300×300, so they are made as needed."""
        cells = {piece: (r, c) for r, row in enumerate(self.pieces) for c, piece in enumerate(row)}
        # A piece that has joined is never drawn again, so it joined at its last draw.
        last_draw = {piece: number for number, piece in enumerate(self.drawn)}
        for number, piece in enumerate(self.drawn):
            yield Draw(cells[piece], number == last_draw[piece])

    def to_json(self, *, steps: bool = False) -> dict[str, object]:
        """The result as plain data, and with `steps` every draw too."""
        record: dict[str, object] = {
            "rows": len(self.pieces),
            "columns": len(self.pieces[0]),
            "draws": self.draws,
            "order": self.order,
        }
        if steps:
            record["steps"] = [step.to_json() for step in self.steps()]
        return record

    def __repr__(self) -> str:
        return f"<Trail: {self.summary}>"


@dataclass(frozen=True)
class OrderTable(Drawable):
    """When each piece joined, row by row: 1 for the first, and 0 for a hole."""

    order: list[list[int]]
    title: str
    doubtful_seams: Sequence[tuple[Cell, Cell]] = ()


class _Solving(answer.Puzzle):
    """One run of the answer's `p_solve` on a puzzle, with each draw checked and recorded.

    `members` holds what `placed` does, but can be searched at once.
    """

    def __init__(self, puzzle: Puzzle, budget: Budget) -> None:
        self.puzzle, self.budget, self.rows = puzzle, budget, puzzle._rows()
        self.pieces = [_pieces_in(self.rows)]
        self.box = set(self.pieces[0])
        self.count = len(self.box)
        self.drawn: list[Piece] = []
        self.placed: list[Piece] = []
        self.members: set[Piece] = set()

    def place_all_but(self, count: int) -> None:
        while len(self.box) > count:
            self._draw_until_fit(self.placed)

    def random_piece(self, exclude: list[Piece]) -> Piece:
        piece = self.puzzle.random_piece(self.placed)
        if piece not in self.box:
            which = "is in `exclude`" if piece in self.members else "is no piece of this puzzle"
            raise InputError(f"`random_piece` returned {piece!r:.40}, which {which}.")
        self.drawn.append(piece)
        # A long run of misses may be bad luck, or a puzzle that nobody could finish.
        if len(self.drawn) % self.count == 0 and not any(self._fits(p, ()) for p in self.box):
            raise InputError(
                f"The puzzle is disconnected: nothing in the box ({plural(len(self.box), 'piece')})"
                f" is connected to the {len(self.placed):,} placed. Link them with `connect_to`."
            )
        return piece

    def _fits(self, piece: Piece, placed: Collection[Piece]) -> bool:
        return super()._fits(piece, self.members)

    def _draw_until_fit(self, placed: list[Piece]) -> tuple[Piece, int]:
        self.puzzle._solving = self
        try:
            piece, tries = super()._draw_until_fit(placed)
        finally:
            self.puzzle._solving = None
        self.box.remove(piece)
        self.placed.append(piece)
        self.members.add(piece)
        self.budget.report("Joining pieces", len(self.placed), self.count)
        return piece, tries


class _Component:
    """Pieces that are linked, as they are pickled or copied: first all of them, then their links.

    To follow the links by recursion would overflow the stack. A component lives as long as the
    pickler or copier that remembers it, and for so long its pieces share it.
    """

    by_piece: ClassVar[WeakValueDictionary[int, _Component]] = WeakValueDictionary()

    def __init__(self, first: PuzzlePiece) -> None:
        self.pieces, self.numbers = [first], {id(first): 0}
        for piece in self.pieces:
            self.by_piece[id(piece)] = self
            for other in piece.connected_pieces:
                if isinstance(other, PuzzlePiece) and id(other) not in self.numbers:
                    self.numbers[id(other)] = len(self.pieces)
                    self.pieces.append(other)

    def __reduce__(self) -> tuple[Any, ...]:
        return _Component.unlinked, (list(map(type, self.pieces)),), list(map(vars, self.pieces))

    @staticmethod
    def unlinked(kinds: list[type[PuzzlePiece]]) -> _Component:
        component = object.__new__(_Component)
        component.pieces = [object.__new__(kind) for kind in kinds]
        return component

    def __setstate__(self, states: list[dict[str, Any]]) -> None:
        for piece, state in zip(self.pieces, states, strict=True):
            vars(piece).update(state)

    def piece(self, number: int) -> PuzzlePiece:
        return self.pieces[number]


def _order_of_joining(
    pieces: Sequence[Sequence[Piece]], joined: Sequence[Piece]
) -> list[list[int]]:
    """Each piece's place in `joined`, counted from 1. A hole has 0."""
    numbers = {piece: number for number, piece in enumerate(joined, start=1)}
    return [[numbers.get(piece, 0) for piece in row] for row in pieces]


def _pieces_in(rows: list[list[Piece]]) -> list[Piece]:
    return [piece for row in rows for piece in row if piece is not None]


def _as_set(pieces: Iterable[Piece]) -> set[Piece]:
    try:
        return pieces if isinstance(pieces, set) else set(pieces)
    except TypeError:
        raise InputError(
            "`exclude` must be a flat list, or another collection, of pieces. "
            "To exclude none, give []."
        ) from None
