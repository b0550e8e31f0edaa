"""A solved cardboard jigsaw: where each piece goes, in what order, and how sure each seam is."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, cast

import numpy as np

from backtrail.core.budget import Budget, as_budget
from backtrail.core.drawable import Drawable, view
from backtrail.core.errors import InputError
from backtrail.core.words import first_few, listed, plural
from backtrail.io.pixels import Pixels
from backtrail.jigsaw.assembly.edges import HOLE, STEPS, Cell, Floats, Shape
from backtrail.jigsaw.assembly.layout import CONFIDENT, Layout, cells_of, connected_parts
from backtrail.jigsaw.cardboard.gaps import Gap
from backtrail.jigsaw.cardboard.lid import Place
from backtrail.jigsaw.cardboard.outlines import Points, as_pairs, transformed
from backtrail.jigsaw.cardboard.photos import RETAKE, Detection, Picture
from backtrail.jigsaw.puzzle import Puzzle

TRUSTED_SHARE = 0.9
"""A result is doubtful with a smaller share of confident seams, or of pieces that they hold."""
MAX_UNFILLED = 0.01
"""And so it is if more of the frame is empty while as many shapes are left over."""
MAX_SIDE = 4000
DIRECTIONS = ("below", "left of", "above", "right of")
"""Where a piece lies from its neighbour on each side."""

Doubt = Literal["no_fit", "weak_seams", "no_frame", "loose_parts", "unfilled", "not_on_lid"]
DOUBTS: dict[Doubt, str] = {
    "no_fit": "No two pieces surely fit. If some should, check the outlines in the picture.",
    "weak_seams": "The result is doubtful: too many of its seams are. The picture has them in red.",
    "no_frame": "The result is doubtful: no whole frame was found, so this may be only a part.",
    "loose_parts": "The result is doubtful: many pieces are not surely joined to the rest.",
    "unfilled": f"The result is doubtful: it has both holes and shapes left over. {RETAKE}",
    "not_on_lid": (
        "Some have no sure spot. Unless they are plain, check that the lid is this puzzle's, "
        "and free of glare."
    ),
}


@dataclass(frozen=True, eq=False)
class CardboardPiece:
    """A piece: where it was `seen`, most clearly first, and where it goes, if anywhere."""

    number: int
    """From 1, in reading order through the pictures."""
    seen: tuple[Detection, ...]
    flat_sides: int
    face_down: bool = False
    """Whether it must be turned over, from left to right, to match the others."""
    cell: Cell | None = None
    group: int | None = None
    order: int | None = None
    """From 1. Each piece joins one before it, unless it begins a part that touches no other."""
    angle: float | None = None
    """How many degrees to turn it clockwise, from how it lies where it was first `seen`."""
    confidence: float = 0.0
    transform: Points = field(default_factory=lambda: np.zeros(3, complex), repr=False)
    """Takes that picture to the puzzle, where a piece is about 1 wide, if it has a cell."""
    places: tuple[Place, ...] = field(default=(), repr=False)
    """Where on the lid it may go, the likeliest first."""
    on_lid: bool = False
    """Whether the first of those is sure."""

    @property
    def spot(self) -> tuple[float, float] | None:
        """Its centre on the lid, as x and y in pixels, if that is sure."""
        return self.places[0].centre if self.on_lid else None

    @property
    def outlines_on_lid(self) -> list[Floats]:
        """Its outline in each of its `places`, as point × (x, y)."""
        return [as_pairs(transformed(self.seen[0].ring, place.transform)) for place in self.places]

    @property
    def doubtful(self) -> bool:
        return self.confidence < CONFIDENT

    @property
    def kind(self) -> str:
        return ("inner", "edge", "corner")[min(self.flat_sides, 2)]

    def to_json(self) -> dict[str, object]:
        return {
            "number": self.number,
            "kind": self.kind,
            "cell": self.cell and list(self.cell),
            "angle": self.angle,
            "confidence": self.confidence,
            "group": self.group,
            "order": self.order,
            "face_down": self.face_down,
            "spot": self.spot and list(self.spot),
            "places": [
                {"centre": list(place.centre), "angle": place.angle, "score": place.score}
                for place in self.places
            ],
            "seen": [{"file": seen.file, "centre": list(seen.centre)} for seen in self.seen],
        }


class Step(NamedTuple):
    """A piece to place, and how it lies from a `neighbour` that is placed already, if any is."""

    piece: CardboardPiece
    direction: str | None
    neighbour: CardboardPiece | None


@dataclass(frozen=True, eq=False, repr=False)
class PieceLayout(Drawable):
    """The `pieces`, and their `layout`, in which piece `k` has the number `k + 1`.

    If it is `framed`, group 0 is the puzzle, with a border on all four sides. Groups that do not
    join each other lie side by side in the one grid, with an empty line between them.

    `save` writes a picture; or the guide as .pdf; or as .gif, the pieces joining one by one.
    """

    pieces: tuple[CardboardPiece, ...]
    layout: Layout
    framed: bool
    pictures: tuple[Picture, ...]
    notes: tuple[str, ...]
    size: Shape | None = None
    """The rows and columns that the puzzle was said to have."""
    lid: Picture | None = None
    gaps: tuple[Gap, ...] = ()

    @property
    def shape(self) -> Shape:
        """The rows and columns of the grid."""
        return self.layout.shape if self.placed else (0, 0)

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
        return {piece.cell: piece for piece in self.placed if piece.cell}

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
        rows, columns = self._frame
        return cells_of(self.layout.grid[:rows, :columns] == HOLE)

    @property
    def doubtful_seams(self) -> list[tuple[Cell, Cell]]:
        return self.layout.doubtful_seams

    @property
    def steps(self) -> Iterator[Step]:
        """The placed pieces in order, each with the neighbour that it joins most surely."""
        doubtful = {frozenset(seam) for seam in self.doubtful_seams}
        done: dict[Cell, CardboardPiece] = {}
        for (row, column), piece in self.by_cell.items():
            cells = ((row + down, column + right) for down, right in STEPS)
            joins = [
                (way, cell) for way, cell in zip(DIRECTIONS, cells, strict=True) if cell in done
            ]
            joins.sort(key=lambda join: frozenset([join[1], (row, column)]) in doubtful)
            yield Step(piece, joins[0][0], done[joins[0][1]]) if joins else Step(piece, None, None)
            done[row, column] = piece

    @property
    def doubt(self) -> Doubt | None:
        """Why this is not the finished puzzle; or, for some pieces and a lid, not their places."""
        if self.lid and not self.framed:
            return None if all(piece.on_lid for piece in self.pieces) else "not_on_lid"
        if not self.placed:
            return "no_fit"
        if len(self.doubtful_seams) > (1 - TRUSTED_SHARE) * self._seam_count:
            return "weak_seams"
        if not self.framed:
            return "no_frame"
        filled, across, down = self.layout.grid != HOLE, self.layout.across, self.layout.down
        parts = connected_parts(filled, across >= CONFIDENT, down >= CONFIDENT)
        if np.bincount(parts[filled]).max() < TRUSTED_SHARE * len(self.pieces):
            return "loose_parts"
        left = len(self.set_aside) + sum(len(p.others) + 2 * len(p.clumps) for p in self.pictures)
        return "unfilled" if min(left, len(self.holes)) > MAX_UNFILLED * filled.size else None

    @property
    def doubtful(self) -> bool:
        return self.doubt is not None

    @property
    def summary(self) -> str:
        """The result in a few sentences, one a line."""
        lines = [*self._count_lines(), *self._assembly_lines()]
        if self.lid:
            sure = sum(piece.on_lid for piece in self.pieces)
            likely = sum(bool(piece.places) for piece in self.pieces) - sure
            more = f", and likely places for {likely:,} more" if likely else ""
            lines.append(f"Found {sure:,} of {plural(len(self.pieces), 'piece')} on the lid{more}.")
        for letter, gap in enumerate(self.gaps, start=1):
            numbers = listed((str(choice.number) for choice in gap.choices), "or")
            lines.append(f"Gap {letter}, in {gap.picture.name}: try piece {numbers}.")
        if self.doubt and not (self.gaps and self.doubt == "no_fit"):
            lines.append(DOUBTS[self.doubt])
        return "\n".join(lines)

    def to_json(self) -> dict[str, object]:
        """Everything but the pixels and the outlines, as plain data."""
        rows, columns = self.shape
        return {
            "rows": rows,
            "columns": columns,
            "doubtful": self.doubtful,
            "doubt": self.doubt,
            "framed": self.framed,
            "groups": len(self.groups),
            "summary": self.summary,
            "notes": list(self.notes),
            "holes": [list(cell) for cell in self.holes],
            "doubtful_seams": [[list(one), list(other)] for one, other in self.doubtful_seams],
            "pictures": [
                {"file": p.name, "width": p.width, "height": p.height} for p in self.pictures
            ],
            "gaps": [gap.to_json() for gap in self.gaps],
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

    def picture(self, longest: int = MAX_SIDE, *, budget: Budget | None = None) -> Pixels:
        """The finished puzzle, made of the real pieces, with its doubtful seams in red."""
        return np.asarray(view("mosaic", self, longest).finished(as_budget(budget)))

    def outlines(self, longest: int = MAX_SIDE) -> dict[int, Floats]:
        """By number: each placed piece's outline in that `picture`, as point × (x, y)."""
        mosaic = view("mosaic", self, longest)
        return {piece.number: as_pairs(mosaic.ring(piece)) for piece in self.placed}

    def guide(self, *, budget: Budget | None = None) -> bytes:
        """A PDF file to use at the table: the numbered photos, the map, and the order."""
        return cast(bytes, view("pdf", self, as_budget(budget)))

    def __repr__(self) -> str:
        return f"<PieceLayout: {' '.join(self.summary.splitlines())}>"

    @property
    def _frame(self) -> Shape:
        cells = [piece.cell for piece in self.pieces if piece.cell and piece.group == 0]
        rows, columns = (np.max(cells, axis=0) + 1).tolist() if self.framed else (0, 0)
        return rows, columns

    @property
    def _seam_count(self) -> int:
        return int((~np.isnan(self.layout.across)).sum() + (~np.isnan(self.layout.down)).sum())

    def _count_lines(self) -> Iterator[str]:
        found = (
            f"Found {plural(len(self.pieces), 'piece')} in {plural(len(self.pictures), 'picture')}"
        )
        repeated = sum(len(piece.seen) > 1 for piece in self.pieces)
        yield f"{found}, {repeated:,} of them more than once." if repeated else f"{found}."
        if self.framed and not (self.holes or self.set_aside):
            return
        kinds = [piece.kind for piece in self.pieces]
        counts = (kinds.count(kind) for kind in ("corner", "edge", "inner"))
        yield f"Among them: {_kinds(*counts)}."
        rows, columns = self._frame if self.framed else self.size or (0, 0)
        if min(rows, columns) > 1:
            whole = _kinds(4, 2 * (rows + columns) - 8, (rows - 2) * (columns - 2))
            yield f"A whole puzzle of {rows} by {columns} has {whole}."

    def _assembly_lines(self) -> Iterator[str]:
        groups, aside = self.groups, self.set_aside
        if self.framed:
            rows, columns = self._frame
            holes = f", which leaves {plural(len(self.holes), 'hole')}" if self.holes else ""
            frame = f"a frame of {plural(rows, 'row')} and {plural(columns, 'column')}"
            yield f"Placed {len(groups.pop(0)):,} in {frame}{holes}."
            if self.size and sorted(self.size) != sorted(self._frame):
                yield f"They do not make the {self.size[0]} by {self.size[1]} that was given."
        if groups:
            sizes = listed(f"{len(group):,}" for group in groups)
            sizes = f" of {sizes}" if len(groups) < 7 else f", the largest of {len(groups[0]):,}"
            more = " more" * self.framed
            yield f"Joined{more} pieces into {plural(len(groups), 'group')}{sizes}."
        if aside and self.placed and (self.framed or not (self.lid or self.gaps)):
            numbers = first_few((str(piece.number) for piece in aside), 8)
            yield f"Set aside {plural(len(aside), 'piece')} with no sure place: number {numbers}."
        if backs := sum(piece.face_down for piece in self.pieces):
            yield f"{plural(backs, 'piece')} must be turned over."
        if seams := self._seam_count:
            sure = seams - len(self.doubtful_seams)
            yield f"{sure:,} of {plural(seams, 'seam')} {'is' if sure == 1 else 'are'} confident."


def _kinds(corners: int, edges: int, inner: int) -> str:
    return listed(
        [plural(corners, "corner"), plural(edges, "edge piece"), plural(inner, "inner piece")]
    )
