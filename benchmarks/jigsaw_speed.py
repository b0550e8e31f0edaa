"""CPU time at 432 tiles beside a peer, and time and memory as puzzles grow.

    python -m benchmarks.jigsaw_speed --peer "jigsawsolver {puzzle} -o {result} -s {rows} {columns}"
    python -m benchmarks.jigsaw_speed --large   # Adds 30,240 and 40,000 tiles.

The peer, hgminh95/jigsawsolver for one, is handed a PPM file and must write one. It is told the
grid, while `reassemble` is timed with finding the tile size included.
"""

import argparse
import shlex
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import fmean

import numpy as np
from PIL import Image

from backtrail.io.images import read_picture
from backtrail.io.pixels import Pixels, eight_bit
from backtrail.jigsaw.tiles.reassembly import reassemble
from backtrail.jigsaw.tiles.scoring import score
from backtrail.jigsaw.tiles.scrambling import Scramble, scramble
from benchmarks.harness import best_time, print_machine, print_table, run
from benchmarks.jigsaw_cases import SEED, TILE, mosaic, standard_photos


def ours(puzzle: Scramble) -> tuple[float, Pixels]:
    seconds, result = best_time(partial(reassemble, puzzle.picture), 2, time.process_time)
    return seconds, result.picture


def theirs(template: str, folder: Path, puzzle: Scramble) -> tuple[float, Pixels]:
    given, result = folder / "puzzle.ppm", folder / "result.ppm"
    Image.fromarray(puzzle.picture).save(given)
    result.unlink(missing_ok=True)
    fields = {
        "puzzle": given,
        "result": result,
        "rows": puzzle.shape[0],
        "columns": puzzle.shape[1],
    }
    finished = run([word.format(**fields) for word in shlex.split(template)])
    return finished.cpu_seconds, read_picture(result).pixels


def race(photos: list[Pixels], peer: str | None, folder: Path) -> Iterator[list[str]]:
    """The solvers take turns, so that a busy spell on the machine slows both."""
    solvers = {"Backtrail": ours} | ({"Peer": partial(theirs, peer, folder)} if peer else {})
    times: dict[str, list[float]] = {name: [] for name in solvers}
    accuracies: dict[str, list[float]] = {name: [] for name in solvers}
    for photo in photos:
        puzzle = scramble(photo, TILE, seed=SEED)
        for name, solve in solvers.items():
            seconds, picture = solve(puzzle)
            times[name].append(seconds)
            accuracies[name].append(score(photo, picture, TILE, False).neighbour)
    for name, seconds_each in times.items():
        yield [
            name,
            f"{fmean(accuracies[name]):.1%}",
            f"{fmean(seconds_each):.3f} s",
            f"{max(seconds_each):.3f} s",
            f"{sum(seconds_each) / sum(times['Backtrail']):.1f}×",
        ]


def large_mosaic(mit: list[Pixels]) -> Pixels:
    """70 different pictures: the 40 standard ones at one size, and 30 of them mirrored."""
    height, width = mit[0].shape[:2]
    photos = mit + [photo[:height, :width] for photo in standard_photos("mcgill540")]
    # A mirrored tile would fit its own original perfectly, were its colours not changed too.
    return mosaic(photos + [255 - np.fliplr(photo) for photo in photos[:30]], 7, 10)


def largest_mosaic(mit: list[Pixels]) -> Pixels:
    """200 × 200 tiles, out of 108 pictures: the 40 standard ones, mirrored and recoloured."""
    height, width = mit[0].shape[:2]
    photos = mit + [photo[:height, :width] for photo in standard_photos("mcgill540")]
    negatives = [255 - np.fliplr(photo) for photo in photos]
    others = [np.roll(np.flipud(photo), 1, axis=2) for photo in photos]
    return mosaic((photos + negatives + others)[:108], 12, 9)[: 200 * TILE, : 200 * TILE]


def whole_command(picture: Pixels, folder: Path) -> list[str]:
    """One run of `backtrail jigsaw solve`, with starting up, reading and writing."""
    puzzle = scramble(picture, TILE, seed=SEED)
    given, result = folder / "puzzle.ppm", folder / "result.png"
    Image.fromarray(puzzle.picture).save(given)
    words = ["jigsaw", "solve", str(given), "--tile", str(TILE), "-o", str(result)]
    finished = run([sys.executable, "-m", "backtrail", *words])
    accuracy = score(picture, read_picture(result).pixels, TILE, False).neighbour
    return [
        f"{len(puzzle.tiles):,}",
        f"{accuracy:.1%}",
        f"{finished.seconds:.1f} s",
        f"{finished.cpu_seconds:.1f} s",
        f"{finished.peak_megabytes:.0f} MB",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--peer", help="a command line with {puzzle} {result} {rows} {columns}")
    parser.add_argument("--large", action="store_true", help="add 30,240 and 40,000 tiles")
    options = parser.parse_args()
    mit = [eight_bit(photo) for photo in standard_photos("mit432")]
    pictures = [mit[0], mosaic(mit[:10], 2, 5), mosaic(mit, 4, 5)]
    if options.large:
        pictures += [large_mosaic(mit), largest_mosaic(mit)]
    print_machine()
    with tempfile.TemporaryDirectory() as name:
        print_table(
            ("mit432, warm", "Neighbour", "Mean CPU time", "Longest", "Time against ours"),
            race(mit, options.peer, Path(name)),
        )
        print_table(
            ("Tiles in a mosaic", "Neighbour", "Time", "CPU time", "Peak memory"),
            (whole_command(picture, Path(name)) for picture in pictures),
        )


if __name__ == "__main__":
    main()
