"""A solved cardboard jigsaw: where each piece goes, in what order, and how sure each seam is."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np

from backtrail.core.budget import Budget, as_budget
from backtrail.core.errors import InputError
from backtrail.core.words import listed, plural
from backtrail.io import PathLike
from backtrail.io.images import FORMATS, preview_png, write_picture
from backtrail.io.pixels import Pixels
from backtrail.io.writing import atomic_write, output_format
from backtrail.jigsaw.assembly.edges import Floats
from backtrail.jigsaw.assembly.layout import CONFIDENT
from backtrail.jigsaw.cardboard.curves import Points, as_pairs
from backtrail.jigsaw.cardboard.judging import parts_of
from backtrail.jigsaw.cardboard.photos import GRID_ONLY
from backtrail.jigsaw.cardboard.piece import Sighting, View
from backtrail.jigsaw.puzzle import Puzzle

if TYPE_CHECKING:
    from backtrail.render.jigsaw.mosaic import Mosaic

Cell = tuple[int, int]

TRUSTED_SHARE = 0.9
"""A result is doubtful with a smaller share of confident seams, or of pieces that they hold."""
LONGEST_SIDE = 4000
ANIMATION_SIDE = 900


@dataclass(frozen=True, eq=False)
class CardboardPiece:
    """A piece: where it was `seen`, the clearest sighting first, and where it goes, if anywhere."""

    number: int
    """From 1, in reading order through the pictures."""
    seen: tuple[Sighting, ...]
    face_down: bool = False
    """Whether it must be turned over, from left to right, to match the others."""
    cell: Cell | None = None
    group: int | None = None
    order: int | None = None
    """From 1. Each piece joins one before it, unless it begins a part that touches no other."""
    angle: float | None = None
    """How many degrees to turn it clockwise, from how it lies in its first sighting."""
    confidence: float = 0.0
    placement: Points | None = field(default=None, repr=False)
    """Takes `(x, y, 1)` in that sighting's picture to the puzzle, where a piece is about 1 wide."""

    def to_json(self) -> dict[str, object]:
        return {
            "number": self.number,
            "cell": None if self.cell is None else list(self.cell),
            "angle": self.angle,
            "confidence": self.confidence,
            "group": self.group,
            "order": self.order,
            "face_down": self.face_down,
            "seen": [{"file": seen.file, "centre": list(seen.centre)} for seen in self.seen],
        }


@dataclass(frozen=True, eq=False, repr=False)
class PieceLayout:
    """The `pieces`, and the confidence of the seams `across` and `down`, as in an `Arrangement`.

    If it is `framed`, group 0 is the puzzle, with a border on all four sides. Groups that do not
    join each other lie side by side in the one grid, with an empty line between them.
    """

    pieces: tuple[CardboardPiece, ...]
    across: Floats
    down: Floats
    framed: bool
    views: tuple[View, ...]
    notes: tuple[str, ...]

    @property
    def shape(self) -> tuple[int, int]:
        """The rows and columns of the grid."""
        return (len(self.across), self.down.shape[1]) if self.placed else (0, 0)

    @property
    def placed(self) -> list[CardboardPiece]:
        """The pieces that have a cell, in the order in which to lay them."""
        return sorted((p for p in self.pieces if p.cell), key=lambda piece: piece.order or 0)

    @property
    def set_aside(self) -> list[CardboardPiece]:
        """The pieces that fit nowhere."""
        return [piece for piece in self.pieces if piece.cell is None]

    @property
    def by_cell(self) -> dict[Cell, CardboardPiece]:
        return {piece.cell: piece for piece in self.pieces if piece.cell}

    @property
    def groups(self) -> list[list[CardboardPiece]]:
        """The placed pieces by group, the largest group first."""
        groups: dict[int | None, list[CardboardPiece]] = {}
        for piece in self.placed:
            groups.setdefault(piece.group, []).append(piece)
        return list(groups.values())

    @property
    def holes(self) -> list[Cell]:
        """The empty cells inside the frame, if there is one."""
        filled = self.by_cell
        return [cell for cell in np.ndindex(self._frame()) if cell not in filled]

    @property
    def doubtful_seams(self) -> list[tuple[Cell, Cell]]:
        """The pairs of neighbouring cells whose seam is not confident."""
        across, down = (
            np.argwhere(seams < CONFIDENT).tolist() for seams in (self.across, self.down)
        )
        return [((r, c), (r, c + 1)) for r, c in across] + [((r, c), (r + 1, c)) for r, c in down]

    @property
    def doubtful(self) -> bool:
        """Whether this should not be taken for the finished puzzle. The `summary` says why."""
        return bool(self._doubts())

    @property
    def summary(self) -> str:
        """The result in a few sentences, one a line."""
        groups, aside, count = self.groups, self.set_aside, len(self.pieces)
        found = f"Found {plural(count, 'piece')} in {plural(len(self.views), 'picture')}"
        repeated = sum(len(piece.seen) > 1 for piece in self.pieces)
        lines = [f"{found}, {repeated:,} of them more than once." if repeated else f"{found}."]
        if self.framed:
            rows, columns = self._frame()
            holes = f", which leaves {plural(len(self.holes), 'hole')}" if self.holes else ""
            frame = f"a frame of {plural(rows, 'row')} and {plural(columns, 'column')}"
            lines.append(f"Placed {len(groups.pop(0)):,} in {frame}{holes}.")
        if groups:
            sizes = listed(f"{len(group):,}" for group in groups)
            sizes = f" of {sizes}" if len(groups) < 7 else f", the largest of {len(groups[0]):,}"
            more = " more" if self.framed else ""
            lines.append(f"Joined{more} pieces into {plural(len(groups), 'group')}{sizes}.")
        if aside and self.placed:
            numbers = f": number {listed(str(p.number) for p in aside)}" if len(aside) < 9 else ""
            lines.append(f"Set aside {plural(len(aside), 'piece')} with no sure place{numbers}.")
        if backs := sum(piece.face_down for piece in self.pieces):
            lines.append(f"{plural(backs, 'piece')} must be turned over.")
        if seams := self._seam_count():
            sure = seams - len(self.doubtful_seams)
            lines.append(
                f"{sure:,} of {plural(seams, 'seam')} {'is' if sure == 1 else 'are'} confident."
            )
        return "\n".join([*lines, *self._doubts()])

    def to_json(self) -> dict[str, object]:
        """Everything but the pixels and the outlines, as plain data."""
        rows, columns = self.shape
        return {
            "rows": rows,
            "columns": columns,
            "doubtful": self.doubtful,
            "framed": self.framed,
            "groups": len(self.groups),
            "summary": self.summary,
            "notes": list(self.notes),
            "holes": [list(cell) for cell in self.holes],
            "doubtful_seams": [[list(one), list(other)] for one, other in self.doubtful_seams],
            "pictures": [
                {"file": v.name, "width": v.width, "height": v.height} for v in self.views
            ],
            "pieces": [piece.to_json() for piece in self.pieces],
        }

    def puzzle(self, seed: int | None = None) -> Puzzle:
        """The largest group as the course's `Puzzle`, whose `connected_pieces` are the real fits.

        Each `secret_id` is the piece's number. An empty cell holds None.
        """
        if not self.placed:
            raise InputError("No two pieces fit, so there is no puzzle to make.")
        cells = {piece.cell: piece.number for piece in self.groups[0] if piece.cell}
        (top, left), (bottom, right) = np.min(list(cells), axis=0), np.max(list(cells), axis=0)
        puzzle = Puzzle(bottom - top + 1, right - left + 1, seed)
        for row, column in np.ndindex(len(puzzle.pieces), len(puzzle.pieces[0])):
            piece = puzzle.pieces[row][column]
            piece.secret_id = cells.get((top + row, left + column))
            if piece.secret_id is None:
                puzzle.pieces[row][column] = None
                for neighbour in piece.connected_pieces:
                    neighbour.connected_pieces.remove(piece)
        return puzzle

    def picture(self, longest: int = LONGEST_SIDE, *, budget: Budget | None = None) -> Pixels:
        """The finished puzzle, made of the real pieces, with its doubtful seams in red."""
        return np.asarray(self._mosaic(longest).finished(as_budget(budget)))

    def outlines(self, longest: int = LONGEST_SIDE) -> dict[int, Floats]:
        """By number: each placed piece's outline in that `picture`, as point × (x, y)."""
        mosaic = self._mosaic(longest)
        return {piece.number: as_pairs(mosaic.outline(piece)) for piece in self.placed}

    def guide(self, *, budget: Budget | None = None) -> bytes:
        """A PDF file to use at the table: the numbered photos, the map, and the order."""
        from backtrail.render.jigsaw.guide import guide

        return guide(self, as_budget(budget))

    def save(self, path: PathLike, *, budget: Budget | None = None) -> None:
        """Write the picture; or the guide as .pdf; or as .gif, the pieces joining one by one."""
        kind, budget = output_format(path, [*FORMATS, "gif", "pdf"]), as_budget(budget)
        if kind == "pdf":
            data = self.guide(budget=budget)
            with atomic_write(path) as stream:
                stream.write(data)
        elif kind == "gif":
            self._mosaic(ANIMATION_SIDE, with_rest=False).save_animation(path, budget)
        else:
            write_picture(self.picture(budget=budget), path, budget=budget)

    def __repr__(self) -> str:
        return f"<PieceLayout: {' '.join(self.summary.splitlines())}>"

    def _repr_png_(self) -> bytes:
        return preview_png(self.picture(1200))

    def _mosaic(self, longest: int, with_rest: bool = True) -> Mosaic:
        from backtrail.render.jigsaw.mosaic import Mosaic

        return Mosaic(self, longest, with_rest)

    def _frame(self) -> tuple[int, int]:
        if not self.framed:
            return 0, 0
        rows, columns = np.max([p.cell for p in self.pieces if p.cell and p.group == 0], axis=0) + 1
        return int(rows), int(columns)

    def _seam_count(self) -> int:
        return sum(int(np.count_nonzero(~np.isnan(seams))) for seams in (self.across, self.down))

    def _doubts(self) -> list[str]:
        if not self.placed:
            return [f"No two pieces surely fit. {GRID_ONLY}"]
        if len(self.doubtful_seams) > (1 - TRUSTED_SHARE) * self._seam_count():
            return [
                "The result is doubtful: too many of its seams are. The picture has them in red."
            ]
        if not self.framed:
            part = "The result is doubtful: no whole frame was found, so this may be only a part."
            unfit = len(self.set_aside) + sum(len(view.oddities) for view in self.views)
            return [part, GRID_ONLY] if unfit > len(self.placed) else [part]
        filled = np.zeros(self.shape, bool)
        filled[*np.transpose(list(self.by_cell))] = True
        parts = parts_of(filled, self.across >= CONFIDENT, self.down >= CONFIDENT)
        if np.bincount(parts[filled]).max() < TRUSTED_SHARE * len(self.pieces):
            return ["The result is doubtful: many pieces are not surely joined to the rest."]
        return []
