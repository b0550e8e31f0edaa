"""Shredded pages: two real ones in Chinese, and pages of Latin letters that are made here.

    python -m benchmarks.jigsaw_print

The tiles are loose, so their rows and columns are found too. Times are CPU times.
"""

import json
import time
from collections.abc import Iterator
from pathlib import Path

import matplotlib
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from backtrail.io.pixels import Pixels
from backtrail.jigsaw.tiles.folders import read_folder
from backtrail.jigsaw.tiles.grid import join
from backtrail.jigsaw.tiles.reassembly import reassemble_tiles
from backtrail.jigsaw.tiles.scoring import score
from backtrail.jigsaw.tiles.scrambling import scramble
from benchmarks.harness import data_path, print_machine, print_table

PAGE, TILE, MARGIN = (1980, 1368), (180, 72), 36  # As in the real cross-cut page.
LETTERS = "eeeeettttaaaoooiiinnnsssrrrhhllddcumfpgwybvk"
FACES = (
    ("STIXGeneral", 44, 63),
    ("DejaVuSerif", 38, 66),
    ("DejaVuSans", 34, 55),
    ("cmr10", 42, 58),
)
"""Fonts that Matplotlib ships, each with a size and a pitch of lines."""


def latin_page(face: str, size: int, pitch: int) -> Pixels:
    """Paragraphs of random words, with a ragged right edge."""
    random = np.random.default_rng(size)
    font = ImageFont.truetype(Path(matplotlib.get_data_path(), f"fonts/ttf/{face}.ttf"), size)
    page = Image.new("L", PAGE[::-1], 255)
    for top in range(MARGIN, PAGE[0] - MARGIN - size, pitch):
        width = (PAGE[1] - 2 * MARGIN) * (random.uniform(0.3, 1) if random.random() < 0.15 else 1)
        words = ["".join(random.choice(list(LETTERS), random.integers(1, 9))) for _ in range(30)]
        while font.getlength(" ".join(words)) > width:
            words.pop()
        ImageDraw.Draw(page).text((MARGIN, top), " ".join(words), 0, font)
    return np.array(page)


def pages() -> Iterator[tuple[str, Pixels, Pixels]]:
    """Each page's name, its tiles and its picture."""
    for name in ("strips", "crosscut"):
        tiles = read_folder(data_path(f"scrambles/{name}.zip")).tiles
        answer = json.loads(data_path(f"scrambles/{name}.json").read_text())
        yield name, tiles, join(tiles, np.array(answer))
    for face, size, pitch in FACES:
        page = latin_page(face, size, pitch)
        yield f"Latin, {face}", scramble(page, TILE, seed=1).tiles, page


def measure(name: str, tiles: Pixels, page: Pixels) -> list[object]:
    started = time.process_time()
    result = reassemble_tiles(tiles)
    seconds = time.process_time() - started
    accuracy = score(page, result.picture, result.tile, False).neighbour
    verdict = "doubtful" if result.doubtful else "confident"
    return [name, len(tiles), f"{accuracy:.1%}", verdict, f"{seconds:.1f} s"]


if __name__ == "__main__":
    print_machine()
    print_table(("Page", "Tiles", "Neighbour", "Verdict", "Time"), (measure(*p) for p in pages()))
