"""What the jigsaw benchmarks share: the photos, and scrambling, solving and scoring one."""

import io
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from PIL import Image

from backtrail.core.budget import Budget
from backtrail.io.images import read_picture
from backtrail.io.pixels import Pixels, Size, eight_bit
from backtrail.jigsaw.assembly.edges import HOLE, MIRRORED, oriented
from backtrail.jigsaw.tiles.grid import allowed_orientations, join, split
from backtrail.jigsaw.tiles.reassembly import reassemble
from backtrail.jigsaw.tiles.result import Reassembly
from backtrail.jigsaw.tiles.scoring import Score, exact_labels, label_pairs, score
from backtrail.jigsaw.tiles.scrambling import Scramble, scramble
from benchmarks.harness import data_path

TILE = 28
SEED = 1


@dataclass(frozen=True)
class Outcome:
    score: Score
    confident_share: float
    cpu_seconds: float


def read_photos(folder: Path) -> list[Pixels]:
    """The pictures in a folder, with 2.png before 10.png."""
    paths = sorted(folder.iterdir(), key=lambda path: (len(path.name), path.name))
    return [read_picture(path).pixels for path in paths]


def standard_photos(name: str) -> list[Pixels]:
    return read_photos(data_path(f"pictures/{name}"))


def mosaic(photos: list[Pixels], rows: int, columns: int) -> Pixels:
    """Photos of one size, side by side."""
    return join(np.stack(photos), np.arange(rows * columns).reshape(rows, columns))


def attempt(
    photo: Pixels, tile: int = TILE, rotated: bool = False, quality: int | None = None
) -> Outcome:
    """Scramble a photo, save it as JPEG if a quality is given, reassemble it and score that."""
    puzzle = scramble(photo, tile, rotated, SEED)
    given = puzzle.picture if quality is None else through_jpeg(puzzle.picture, quality)
    started = time.process_time()
    result = reassemble(given, tile)
    seconds = time.process_time() - started
    # The clean tiles are scored, laid out as the solver laid out those it was given.
    rebuilt = _laid_clean(puzzle, result)
    original = join(split(photo, puzzle.tile), np.arange(len(puzzle.tiles)).reshape(puzzle.shape))
    return Outcome(score(original, rebuilt, tile, rotated), result.confident_share, seconds)


def neighbours(puzzle: Scramble, result: Reassembly) -> float:
    """The neighbour accuracy of the clean tiles, laid as the result has them, any way up."""
    true, found = puzzle.grid, result.grid
    if true is None or true.shape != found.shape:
        return 0
    if (
        max(abs(true.tops - found.tops).max(), abs(true.lefts - found.lefts).max())
        > min(true.tile) / 8
    ):
        return 0
    ways = puzzle.turns + MIRRORED * puzzle.mirrored
    home = np.argsort(puzzle.origins).reshape(puzzle.shape)
    undone = np.where(puzzle.mirrored, ways, -ways % 4)  # A flip is its own opposite.
    original = join(puzzle.tiles, home, undone[home])
    rebuilt = _laid_clean(puzzle, result)
    views = allowed_orientations(
        bool(ways.any()), result.mirrored, puzzle.tile[0] == puzzle.tile[1]
    )
    alike = [view for way in views if (view := oriented(rebuilt, way)).shape == original.shape]
    return max(_exact_pairs(original, view, puzzle.tile) for view in alike)


def _laid_clean(puzzle: Scramble, result: Reassembly) -> Pixels:
    grid = result.layout.grid.copy()
    grid[grid == HOLE] = np.setdiff1d(np.arange(grid.size), grid)
    return join(puzzle.tiles, grid, result.layout.orientations)


def _exact_pairs(original: Pixels, rebuilt: Pixels, tile: Size) -> float:
    """As `score` counts them, but a tile that lies the wrong way is never matched by likeness."""
    shape = original.shape[0] // tile[0], original.shape[1] // tile[1]
    known, found = exact_labels(split(original, tile), split(rebuilt, tile), False, Budget())
    wanted, got = (label_pairs(looks.reshape(shape)) for looks in (known, found))
    return (wanted & got).total() / wanted.total()


def through_jpeg(picture: Pixels, quality: int) -> Pixels:
    file = io.BytesIO()
    Image.fromarray(eight_bit(picture).squeeze()).save(file, "JPEG", quality=quality)
    return np.array(Image.open(file))
