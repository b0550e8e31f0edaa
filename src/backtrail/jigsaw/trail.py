"""The draws of one solving of the course jigsaw, as data."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from backtrail.answers.jigsaw import PuzzlePiece
from backtrail.core.words import plural

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclass(frozen=True, slots=True)
class Draw:
    """One piece taken from the box: the cell where it belongs, and whether it joined."""

    cell: tuple[int, int]
    joined: bool

    def to_json(self) -> dict[str, object]:
        return {"cell": list(self.cell), "joined": self.joined}


@dataclass(frozen=True, repr=False)
class Trail:
    """A puzzle's rows of pieces, every piece as it was drawn, and the pieces as they joined."""

    pieces: tuple[tuple[PuzzlePiece, ...], ...]
    drawn: tuple[PuzzlePiece, ...]
    joined: tuple[PuzzlePiece, ...]

    @property
    def draws(self) -> int:
        """The number of draws, the first included."""
        return len(self.drawn)

    @property
    def order(self) -> list[list[int]]:
        """When each piece joined, row by row: 1 for the first."""
        return order_of_joining(self.pieces, self.joined)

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

    def figure(self) -> Figure:
        """The order of joining as a shaded table."""
        from backtrail.render.jigsaw.joining_order import order_figure

        return order_figure(self.order, self.summary.removesuffix("."))

    def __repr__(self) -> str:
        return f"<Trail: {self.summary}>"

    def _repr_png_(self) -> bytes:
        from backtrail.render.figures import render

        return render(self.figure(), "png")


def order_of_joining(
    pieces: Sequence[Sequence[PuzzlePiece]], joined: Sequence[PuzzlePiece]
) -> list[list[int]]:
    """Each piece's place in `joined`, counted from 1. A hole has 0."""
    numbers = {piece: number for number, piece in enumerate(joined, start=1)}
    return [[numbers.get(piece, 0) for piece in row] for row in pieces]
