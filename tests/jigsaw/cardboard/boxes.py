"""Small staged puzzles, whose keys come from the cutting and not from the solver."""

from functools import cache

from PIL import Image

from backtrail import jigsaw
from benchmarks.cardboard_cases import Studio, box_of, mark, photograph

PLAIN = Studio((30, 170, 90))


@cache
def printed(rows=3, columns=4, seed=1):
    return box_of(Image.fromarray(jigsaw.sample_picture().pixels), rows, columns, 80, seed)


@cache
def blank(rows=3, columns=4, seed=1):
    return box_of(Image.new("RGB", (1, 1), "#eeeeee"), rows, columns, 70, seed)


def photo(cards, studio=PLAIN):
    return photograph(cards, "photo", studio)[0]


def solved(*shots):
    """The layout of these photos, each cards and a studio, and its marks."""
    pictures, key = {}, []
    for seed, (cards, studio) in enumerate(shots):
        pictures[f"{seed}.jpg"], records = photograph(cards, f"{seed}.jpg", studio, seed)
        key += records
    layout = jigsaw.fit_pieces(pictures)
    return layout, mark(layout.to_json(), key)


def is_perfect(marks):
    return marks.right == marks.pairs > 0 and not marks.wrong
