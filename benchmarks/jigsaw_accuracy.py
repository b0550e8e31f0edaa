"""How much of a scrambled photo is put right, on the two standard sets.

    python -m benchmarks.jigsaw_accuracy
    python -m benchmarks.jigsaw_accuracy --only JPEG      # The rows with that in their name.
    python -m benchmarks.jigsaw_accuracy --photos FOLDER  # Your own photos instead.

Tiles are 28 pixels unless said. Figures are means over the pictures, and times are CPU times.
"""

import argparse
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

from backtrail.io.pixels import Pixels
from benchmarks.harness import print_machine, print_table
from benchmarks.jigsaw_cases import TILE, attempt, mosaic, read_photos, standard_photos

HEADER = ("Work", "Neighbour", "Worst", "Strict", "Direct", "Perfect", "Confident", "Time")


@dataclass(frozen=True)
class Work:
    name: str
    photos: list[Pixels]
    tile: int = TILE
    rotated: bool = False
    quality: int | None = None


def variants(name: str, photos: list[Pixels]) -> list[Work]:
    return [
        Work(name, photos),
        Work(f"{name}, rotated", photos, rotated=True),
        Work(f"{name}, 14-pixel tiles", photos, tile=14),
        Work(f"{name}, saved as JPEG at quality 90", photos, quality=90),
    ]


def standard_works() -> Iterator[Work]:
    mit = standard_photos("mit432")
    yield from variants("mit432", mit)
    yield from variants("mcgill540", standard_photos("mcgill540"))[:2]
    yield Work("mit432 as one 4×5 mosaic", [mosaic(mit, 4, 5)])


def measure(work: Work) -> list[str]:
    outcomes = [attempt(photo, work.tile, work.rotated, work.quality) for photo in work.photos]
    scores = [outcome.score for outcome in outcomes]
    return [
        work.name,
        f"{fmean(score.neighbour for score in scores):.1%}",
        f"{min(score.neighbour for score in scores):.1%}",
        f"{fmean(score.strict for score in scores):.1%}",
        f"{fmean(score.direct for score in scores):.1%}",
        f"{sum(score.perfect for score in scores)} of {len(scores)}",
        f"{fmean(outcome.confident_share for outcome in outcomes):.1%}",
        f"{fmean(outcome.cpu_seconds for outcome in outcomes):.2f} s",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--photos", type=Path, help="a folder of photos to use instead")
    parser.add_argument("--only", default="", help="keep the rows with this in their name")
    options = parser.parse_args()
    folder = options.photos
    works = variants(folder.name, read_photos(folder)) if folder else standard_works()
    print_machine()
    print_table(HEADER, (measure(work) for work in works if options.only in work.name))


if __name__ == "__main__":
    main()
