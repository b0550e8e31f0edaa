"""Scrambles as people have them: how much is put right, and whether the verdict tells the truth.

    python -m benchmarks.jigsaw_kinds
    python -m benchmarks.jigsaw_kinds --only gutters   # The rows with that in their name.
    python -m benchmarks.jigsaw_kinds --only usual     # The first ten rows; `hard` is the rest.
    python -m benchmarks.jigsaw_kinds --every 4        # Every fourth photo.
    python -m benchmarks.jigsaw_kinds --photos FOLDER  # Your own photos instead.

The solver is told nothing, but that mirrored tiles are mirrored. A grid that is found wrongly
scores 0. *Perfect, trusted* should be most of *Perfect*, and *Wrong, trusted* none of *Wrong*,
which counts the results with under 80% of their neighbours right.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
from PIL import Image, ImageDraw

from backtrail.core.errors import InputError
from backtrail.io.pixels import Pixels, eight_bit
from backtrail.jigsaw.tiles.reassembly import reassemble
from backtrail.jigsaw.tiles.scrambling import Scramble, scramble
from benchmarks.harness import print_machine, print_table
from benchmarks.jigsaw_cases import neighbours, read_photos, standard_photos, through_jpeg

HEADER = ("Kind", "Neighbour", "Perfect", "Perfect, trusted", "Wrong", "Wrong, trusted", "Time")
TILE = 56
WRONG = 0.8

Case = tuple[Scramble, dict[str, Any]]
"""A puzzle, and what the solver is told."""
Kind = Callable[[Pixels, int], Case]
"""Makes a case from a photo and a seed."""


@dataclass(frozen=True)
class Trial:
    neighbour: float
    trusted: bool
    cpu_seconds: float


def cut(photo: Pixels, seed: int, told: dict[str, Any] | None = None, **choices: Any) -> Case:
    """Where a choice is a list, the seed picks from it."""
    chosen = {k: v[seed % len(v)] if isinstance(v, list) else v for k, v in choices.items()}
    size: dict[str, Any] = {} if "grid" in chosen else {"tile": TILE}
    return scramble(photo, seed=seed, **size | chosen), told or {}


def in_window(photo: Pixels, seed: int) -> Case:
    """A frame, a title bar, and a column of buttons."""
    puzzle, _ = cut(photo, seed, margin=6, empty=True)
    assert puzzle.grid is not None
    top, left = np.random.default_rng(seed).integers(50, 200, 2).tolist()
    height, width = puzzle.picture.shape[:2]
    window = Image.new("RGB", (left + width + 260, top + height + 80), "#ececec")
    pen = ImageDraw.Draw(window)
    pen.rectangle((0, 0, window.width, 28), "#3060a0")
    pen.rectangle((left - 3, top - 3, left + width + 2, top + height + 2), "#202020")
    for y in range(top, top + height - 40, 44):
        pen.rectangle((left + width + 40, y, window.width - 30, y + 28), "white", "gray")
        pen.text((left + width + 50, y + 8), f"Level {y}", "black")
    window.paste(Image.fromarray(puzzle.picture), (left, top))
    grid = replace(puzzle.grid, top=puzzle.grid.top + top, left=puzzle.grid.left + left)
    return replace(puzzle, picture=np.array(window), grid=grid), {}


def compressed(photo: Pixels, seed: int, **choices: Any) -> Case:
    puzzle, told = cut(photo, seed, **choices)
    return replace(puzzle, picture=through_jpeg(puzzle.picture, (90, 75, 50)[seed % 3])), told


def on_plain(photo: Pixels, seed: int) -> Case:
    """Three round cuttings on white, which nothing joins to each other."""
    random, (y, x) = np.random.default_rng(seed), np.indices(photo.shape[:2])
    centres = random.uniform(0.15, 0.85, (3, 2)) * photo.shape[:2]
    shown = np.any([np.hypot(y - cy, x - cx) < 110 for cy, cx in centres], axis=0)
    return cut(np.where(shown[..., None], photo, np.uint8(255)), seed, {"tile": TILE})


def unrelated(photo: Pixels, seed: int) -> Case:
    """A few tiles that never touched. Any result is wrong."""
    puzzle, _ = cut(photo[: 6 * TILE, : 6 * TILE], seed)
    apart = np.flatnonzero((puzzle.origins // 6 % 3 == 0) & (puzzle.origins % 3 == 0))
    picture = np.vstack([np.hstack(list(puzzle.tiles[pair])) for pair in (apart[:2], apart[2:])])
    return replace(puzzle, picture=picture), {"tile": TILE}


def with_reference(photo: Pixels, seed: int, paint: Callable[[Pixels], Pixels] = np.copy) -> Case:
    """The reference is a JPEG at another size. For two seeds in three it has another crop too."""
    picture, (height, width) = paint(photo), photo.shape[:2]
    inner = np.s_[30 : height - 26, 41 : width - 71]
    whole, known = [(picture, picture), (picture[inner], picture), (picture, picture[inner])][
        seed % 3
    ]
    scale = (0.5, 0.8, 1.3, 0.65)[seed % 4]
    size = round(known.shape[1] * scale), round(known.shape[0] * scale)
    reference = through_jpeg(np.array(Image.fromarray(known).resize(size)), 75)
    return cut(whole, seed, {"reference": reference, "tile": 28}, tile=28)


def repeating(photo: Pixels) -> Pixels:
    """Wallpaper whose edges all fit, with a faint piece of the photo in the middle of each tile."""
    y, x = np.indices(photo.shape[:2])
    paper = 128 + 60 * np.sin(x * np.pi / 14) * np.cos(y * np.pi / 7)
    middle = (abs(y % 28 - 13.5) < 8) & (abs(x % 28 - 13.5) < 8)
    return np.asarray(paper[..., None] + np.atleast_3d(middle) * (photo / 2 - 64), np.uint8)


USUAL: dict[str, Kind] = {
    "Clean": cut,
    "A margin": partial(cut, margin=[3, 20, 56, 37, 130]),
    "A window, and an empty cell": in_window,
    "An empty cell": partial(cut, empty=True),
    "Gutters of 1–12 pixels": partial(cut, gutter=[1, 2, 4, 6, 12], margin=[0, 0, 8]),
    "Lines of 1–3 pixels": partial(cut, lines=[1, 2, 3]),
    "Rescaled by 0.6–1.9": partial(cut, scale=[0.6, 0.73, 0.9, 1.1, 1.37, 1.9]),
    "Turned": partial(cut, rotated=True),
    "Mirrored": partial(cut, told={"mirrored": True}, mirrored=True),
    "Mirrored and turned": partial(cut, told={"mirrored": True}, mirrored=True, rotated=True),
}
HARD: dict[str, Kind] = {
    "Gutters, rescaled, JPEG": partial(
        compressed, gutter=[2, 5], margin=15, scale=[0.8, 1.2, 1.45]
    ),
    "JPEG, 20-pixel tiles": partial(compressed, tile=20),
    "4 to 20 tiles": partial(cut, grid=[(2, 2), (2, 3), (3, 3), (3, 4), (4, 5)]),
    "Cuttings on white": on_plain,
    "4 unrelated tiles": unrelated,
    "A wrong tile size given": lambda photo, seed: cut(
        photo, seed, {"tile": (50, 57, 112)[seed % 3]}
    ),
    "With a reference": with_reference,
    "With a reference, repeating": partial(with_reference, paint=repeating),
}
KINDS = USUAL | HARD


def run_case(puzzle: Scramble, told: dict[str, Any]) -> Trial:
    started = time.process_time()
    try:
        result = reassemble(puzzle.picture, **told)
    except InputError:  # No grid was found.
        return Trial(0, False, time.process_time() - started)
    seconds = time.process_time() - started
    return Trial(neighbours(puzzle, result), not result.doubtful, seconds)


def row(name: str, trials: list[Trial]) -> list[object]:
    perfect = [trial.trusted for trial in trials if trial.neighbour == 1]
    wrong = [trial.trusted for trial in trials if trial.neighbour < WRONG]
    return [
        name,
        f"{fmean(trial.neighbour for trial in trials):.1%}",
        f"{len(perfect)} of {len(trials)}",
        sum(perfect),
        len(wrong),
        sum(wrong),
        f"{fmean(trial.cpu_seconds for trial in trials):.2f} s",
    ]


def rows(photos: list[Pixels], only: str) -> Iterator[list[object]]:
    everything = []
    for name, kind in KINDS.items():
        if name in {"usual": USUAL, "hard": HARD}.get(only, ()) or only.lower() in name.lower():
            trials = [run_case(*kind(photo, seed)) for seed, photo in enumerate(photos)]
            everything += trials
            yield row(name, trials)
    yield row("All", everything)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--photos", type=Path, help="a folder of photos to use instead")
    parser.add_argument("--only", default="", help="keep the rows with this in their name")
    parser.add_argument("--every", type=int, default=1, help="take only every so many photos")
    options = parser.parse_args()
    if options.photos:
        photos = read_photos(options.photos)
    else:
        photos = standard_photos("mit432") + standard_photos("mcgill540")
    print_machine()
    print_table(HEADER, rows([eight_bit(each) for each in photos[:: options.every]], options.only))


if __name__ == "__main__":
    main()
