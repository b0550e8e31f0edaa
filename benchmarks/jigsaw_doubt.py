"""Whether the verdict tells the truth, on small scrambles of any pictures.

    python -m benchmarks.jigsaw_doubt FOLDER…   # One row for each folder of pictures.

Each picture is shrunk to 448 pixels a side at most, and scrambled in 15 ways: from 2×2 to about
100 tiles, clean or saved as JPEG, some turned. The solver is told nothing. A result is *right* if
no tile's place differs visibly from the original, whichever way up if it was turned.
"""

import argparse
import sys
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from backtrail import InputError
from backtrail.io.pixels import Pixels, on_white, to_image
from backtrail.jigsaw import Reassembly, Scramble, reassemble, scramble
from benchmarks.harness import print_machine, print_table
from benchmarks.jigsaw_cases import read_photos, through_jpeg

HEADER = ("Pictures", "Scrambles", "Right", "Right, doubted", "Wrong, trusted", "Refused", "Time")
MAX_SIDE = 448
GRIDS = ((2, 2), (2, 3), (3, 3), (4, 4), (5, 6), (8, 8))
VISIBLE = 6
"""Of 255: the root mean square difference from which a tile is plainly another one."""


def scrambles(picture: Pixels, seed: int) -> Iterator[tuple[Pixels, Scramble, Pixels]]:
    """The original, its scramble, and that as the solver gets it."""
    image = to_image(on_white(picture))
    image.thumbnail((MAX_SIDE, MAX_SIDE))
    picture = np.atleast_3d(np.asarray(image))
    height, width = picture.shape[:2]
    kinds = [
        ((height // rows, width // columns), False, quality)
        for rows, columns in GRIDS
        for quality in (None, 95)
    ]
    side = min(height, width)
    kinds += [((side // count, side // count), count < 9, None) for count in (3, 6, 9)]
    for number, (tile, turned, quality) in enumerate(kinds):
        original = picture[: height - height % tile[0], : width - width % tile[1]]
        puzzle = scramble(original, tile, turned, seed * len(kinds) + number)
        yield original, puzzle, through_jpeg(puzzle.picture, quality) if quality else puzzle.picture


def misplaced(original: Pixels, puzzle: Scramble, result: Reassembly) -> float:
    """The share of cells that differ visibly, with the clean tiles moved as in the result."""
    clean = replace(result.tiles, pixels=result.grid.cut(puzzle.picture))
    rebuilt = result.grid.paste(clean.joined(result.layout), puzzle.picture).astype(np.float32)
    views = [np.rot90(rebuilt, turns) for turns in range(4 if puzzle.turns.any() else 1)]
    changes = [puzzle.grid.cut(view - original) for view in views if view.shape == original.shape]
    squares = np.square(changes).mean(axis=(2, 3, 4))
    return float((squares > VISIBLE**2).mean(axis=1).min())


def row(folder: Path, first_seed: int) -> list[object]:
    outcomes: Counter[tuple[bool, bool] | None] = Counter()
    started = time.process_time()
    for seed, picture in enumerate(read_photos(folder), first_seed):
        for original, puzzle, given in scrambles(picture, seed):
            try:
                result = reassemble(given)
            except InputError:  # No grid was found.
                outcomes[None] += 1
            else:
                share = misplaced(original, puzzle, result)
                outcomes[not share, result.doubtful] += 1
                if share and not result.doubtful:
                    case = f"{folder.name}, seed {seed}, grid {puzzle.shape}"
                    print(f"Trusted with {share:.0%} misplaced: {case}", file=sys.stderr)
    return [
        folder.name,
        outcomes.total(),
        outcomes[True, False] + outcomes[True, True],
        outcomes[True, True],
        outcomes[False, False],
        outcomes[None],
        f"{(time.process_time() - started) / outcomes.total():.2f} s",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--seed", type=int, default=0, help="gives other scrambles")
    options = parser.parse_args()
    print_machine()
    print_table(HEADER, (row(folder, options.seed) for folder in options.folders))


if __name__ == "__main__":
    main()
