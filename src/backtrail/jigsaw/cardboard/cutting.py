"""Cut a picture into shaped pieces, and strew them on a cloth, as if for a photo."""

import math
from dataclasses import dataclass

import numpy as np
from PIL import Image, ImageDraw
from scipy.interpolate import CubicSpline

from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import seed_or_random
from backtrail.core.errors import InputError
from backtrail.core.words import plural
from backtrail.io.images import preview_png
from backtrail.io.pixels import MAX_PIXELS, Pixels, as_array, as_size, on_white, standard, to_image
from backtrail.jigsaw.cardboard.limits import MAX_PIECES, check_count
from backtrail.jigsaw.cardboard.outlines import Points, as_pairs, centroid

USUAL_COUNT = 48
MIN_WIDTH, MAX_WIDTH = 80, 200
"""The picture is scaled so that a piece is this many pixels wide, if the limit on pixels allows."""
MAX_ASPECT = 1.6
"""The picture is cropped if its pieces would be more oblong than this."""
CLOTHS = ((24, 110, 70), (30, 70, 170), (190, 30, 140), (250, 250, 250), (8, 8, 8), (70, 190, 170))
TAB = np.array(
    [0.42 - 0.03j, 0.36 - 0.15j, 0.42 - 0.245j, 0.58 - 0.245j, 0.64 - 0.15j, 0.58 - 0.03j]
)
"""Points round the tab of a side that runs from 0 to 1."""


@dataclass(frozen=True, eq=False, repr=False)
class Spread:
    """A `picture` of strewn pieces, and its key: each piece's cell, centre and clockwise angle."""

    picture: Pixels
    shape: tuple[int, int]
    seed: int
    cells: tuple[tuple[int, int], ...]
    centres: tuple[tuple[float, float], ...]
    angles: tuple[float, ...]

    @property
    def summary(self) -> str:
        rows, columns = self.shape
        return (
            f"Cut {plural(rows * columns, 'shaped piece')}, in {plural(rows, 'row')} and "
            f"{plural(columns, 'column')}, and strewed them with seed {self.seed}."
        )

    def to_json(self) -> dict[str, object]:
        key = zip(self.cells, self.centres, self.angles, strict=True)
        return {
            "rows": self.shape[0],
            "columns": self.shape[1],
            "seed": self.seed,
            "summary": self.summary,
            "pieces": [{"cell": list(c), "centre": list(xy), "angle": a} for c, xy, a in key],
        }

    def __repr__(self) -> str:
        return f"<Spread: {self.summary}>"

    def _repr_png_(self) -> bytes:
        return preview_png(self.picture)


def cut_pieces(
    picture: object,
    grid: tuple[int, int] | None = None,
    seed: int | None = None,
    *,
    budget: Budget | None = None,
) -> Spread:
    """Make a shaped puzzle of `grid` rows and columns, or of about 48 pieces."""
    budget, seed = as_budget(budget), seed_or_random(seed)
    image = to_image(on_white(standard(as_array(picture)))).convert("RGB")
    rows, columns = _usual_grid(image) if grid is None else as_size(grid, "grid")
    check_count(rows * columns, MAX_PIECES, "pieces")
    if rows * columns < 2:
        raise InputError("A puzzle has two pieces or more. Give a larger grid.")
    random = np.random.default_rng(seed)
    image = _scaled(image, rows, columns)
    cell = complex(image.width / columns, image.height / rows)
    rings = cut_outlines(rows, columns, cell, random)
    order = random.permutation(len(rings)).tolist()

    room = int(2 * max(np.abs(ring - centroid(ring)).max() for ring in rings)) + 8
    in_a_line = math.ceil(math.sqrt(len(rings) * 4 / 3))
    size = in_a_line * room + 20, math.ceil(len(rings) / in_a_line) * room + 20
    cloth = Image.new("RGB", size, _cloth_for(image))
    centres, angles = [], random.uniform(0, 360, len(rings)).round(1).tolist()
    for place, (piece, angle) in enumerate(zip(order, angles, strict=True)):
        budget.report("Cutting pieces", place, len(order))
        top, left = (10 + room * index for index in divmod(place, in_a_line))
        face, mask = cut_out(image, rings[piece], angle, room)
        cloth.paste(face, (left, top), mask)
        centres.append((left + room / 2, top + room / 2))
    cells = tuple(divmod(piece, columns) for piece in order)
    return Spread(np.array(cloth), (rows, columns), seed, cells, tuple(centres), tuple(angles))


def cut_outlines(
    rows: int, columns: int, cell: complex, random: np.random.Generator
) -> list[Points]:
    """Row by row, the outlines of pieces that fill a grid of cells of that width and height."""
    down, along = np.indices((rows + 1, columns + 1))
    x = along + random.uniform(-0.05, 0.05, along.shape) * (along % columns > 0)
    y = down + random.uniform(-0.05, 0.05, down.shape) * (down % rows > 0)
    corners = np.asarray(x * cell.real + 1j * y * cell.imag, complex)
    reach = min(cell.real, cell.imag)

    def cut(ends: Points, flat: bool) -> Points:
        start, end = map(complex, ends)
        return start + (end - start) * (
            np.linspace(0, 1, 24) if flat else _side(random, reach / abs(end - start))
        )

    tops = {
        (r, c): cut(corners[r, c : c + 2], r in (0, rows)) for r, c in np.ndindex(rows + 1, columns)
    }
    lefts = {
        (r, c): cut(corners[r : r + 2, c], c in (0, columns))
        for r, c in np.ndindex(rows, columns + 1)
    }
    return [
        np.concatenate([tops[r, c], lefts[r, c + 1], tops[r + 1, c][::-1], lefts[r, c][::-1]])
        for r, c in np.ndindex(rows, columns)
    ]


def _side(random: np.random.Generator, size: float) -> Points:
    """A curve from 0 to 1 with one tab, of about that size, on one side or the other."""
    tab = (TAB - 0.5) * size * random.uniform(0.9, 1.1) * np.exp(1j * random.uniform(-0.15, 0.15))
    tab += 0.5 + random.uniform(-0.06, 0.06) + random.uniform(-0.014, 0.014, (6, 2)) @ [1, 1j]
    shoulders = np.array([tab[0].real - 0.1, tab[-1].real + 0.1]) + 1j * random.uniform(0, 0.05, 2)
    knots = np.array([0, shoulders[0], *tab, shoulders[1], 1])
    along = np.r_[0, np.sqrt(np.abs(np.diff(knots))).cumsum()]
    curve: Points = CubicSpline(along, knots, bc_type="natural")(np.linspace(0, along[-1], 72))
    return curve if random.random() < 0.5 else curve.conj()


def cut_out(
    image: Image.Image, ring: Points, angle: float, room: int
) -> tuple[Image.Image, Image.Image]:
    """A piece turned clockwise, in the middle of a square: its face, and its mask."""
    turn, centre, middle = np.exp(1j * np.radians(angle)), centroid(ring), room * (0.5 + 0.5j)
    back = 1 / turn
    start = centre - middle * back
    affine = back.real, -back.imag, start.real, back.imag, back.real, start.imag
    face = image.transform((room, room), Image.Transform.AFFINE, affine, Image.Resampling.BILINEAR)
    mask = Image.new("L", (4 * room, 4 * room))  # Drawn large, so that its rim is smooth.
    ImageDraw.Draw(mask).polygon(
        as_pairs(4 * ((ring - centre) * turn + middle)).ravel().tolist(), 255
    )
    return face, mask.reduce(4)


def _usual_grid(image: Image.Image) -> tuple[int, int]:
    rows = min(max(round(math.sqrt(USUAL_COUNT * image.height / image.width)), 2), USUAL_COUNT // 2)
    return rows, round(USUAL_COUNT / rows)


def _scaled(image: Image.Image, rows: int, columns: int) -> Image.Image:
    """The picture with cells that are large enough to show a shape, and nearly square."""
    wide, high = image.width / columns, image.height / rows
    wide, high = min(wide, MAX_ASPECT * high), min(high, MAX_ASPECT * wide)
    left, top = (image.width - wide * columns) / 2, (image.height - high * rows) / 2
    # A piece needs a square of cloth whose side is up to twice the piece's longer one.
    most = math.sqrt(MAX_PIXELS / (rows * columns)) / 2.1 / max(wide, high)
    width = math.sqrt(wide * high)
    scale = min(min(max(width, MIN_WIDTH), MAX_WIDTH) / width, most)
    size = round(wide * scale) * columns, round(high * scale) * rows
    box = max(left, 0), max(top, 0), image.width - max(left, 0), image.height - max(top, 0)
    return image.resize(size, Image.Resampling.BICUBIC, box)


def _cloth_for(image: Image.Image) -> tuple[int, int, int]:
    """The cloth that is least like any part of the picture."""
    colours = np.asarray(image.resize((96, 96), Image.Resampling.NEAREST), int).reshape(-1, 3)
    gaps = [np.abs(colours - cloth).max(axis=1) for cloth in CLOTHS]
    return CLOTHS[int(np.argmax([min(np.percentile(gap, 0.1), 60) for gap in gaps]))]
