"""Pair the tiles of a lossy copy, such as a JPEG, with the tiles that they were.

The best one-to-one pairing is an assignment problem. It is solved a band at a time, among tiles
of about one brightness, which compression hardly changes. A second pass, with the bands moved
by half, mends the pairs that a band's end had parted.
"""

import math

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from backtrail.core.budget import Budget
from backtrail.jigsaw.pictures.pixels import Pixels, on_white
from backtrail.jigsaw.tiles.cutting import Numbers

Floats = NDArray[np.float32]

NOBODY = -1
BAND = 800
SAMPLED_SIDE = 28
# The root mean square, of 255, past which a tile is another tile. Coarse JPEG changes far less.
LARGEST_CHANGE = 40
# Brightness, and the two colour differences, which count for less since JPEG keeps them worse.
TO_BRIGHTNESS_AND_COLOUR = np.array(
    [[0.299, 0.587, 0.114], [-0.05, -0.10, 0.15], [0.15, -0.125, -0.025]], np.float32
)


def pair_up(
    originals: Pixels, tiles: Pixels, rotated: bool, budget: Budget
) -> tuple[Numbers, Numbers]:
    """For each tile, the original that it was (or `NOBODY`) and the turns that it has had."""
    known, found = _lined_up(originals, tiles, budget)
    turns = np.zeros(len(found), np.intp)
    changes = np.zeros(len(found))
    starts = [*range(0, len(found), BAND), *range(BAND // 2, len(found) - BAND // 2, BAND)]
    for done, start in enumerate(starts):
        budget.report("Matching changed tiles", done, len(starts))
        band = slice(start, start + BAND)
        partners, turns[band], changes[band] = _best_pairs(
            originals, known[band], tiles, found[band], rotated
        )
        known[band] = known[band][partners]
    known[changes > LARGEST_CHANGE**2] = NOBODY
    as_given = np.argsort(found)[-len(tiles) :]
    return known[as_given], turns[as_given]


def seem_turned(originals: Pixels, tiles: Pixels, budget: Budget) -> bool:
    """Whether the tiles of middling brightness pair up far better when they may be turned."""
    known, found = _lined_up(originals, tiles, budget)
    start = max(0, len(found) - BAND) // 2
    band = slice(start, start + BAND)
    upright, turned = (
        _best_pairs(originals, known[band], tiles, found[band], rotated)[2].sum()
        for rotated in (False, True)
    )
    return bool(turned < 0.6 * upright)


def _lined_up(originals: Pixels, tiles: Pixels, budget: Budget) -> list[Numbers]:
    """The numbers of both piles from dark to light, the shorter spread out with `NOBODY`."""
    length = max(len(originals), len(tiles))
    lines = []
    for pile in (originals, tiles):
        brightness = []
        for start in range(0, len(pile), BAND):
            budget.check()
            brightness.append(_shades(pile[start : start + BAND])[..., 0].mean(axis=(1, 2)))
        line = np.full(length, NOBODY)
        line[np.arange(len(pile)) * length // len(pile)] = np.argsort(np.concatenate(brightness))
        lines.append(line)
    return lines


def _best_pairs(
    originals: Pixels, known: Numbers, tiles: Pixels, found: Numbers, rotated: bool
) -> tuple[Numbers, Numbers, Floats]:
    """For each of `found`: its partner's place in `known`, its turns, its mean square change."""
    before, after = originals[known], _shades(tiles[found])
    changes = np.array(
        [
            _mean_squares(after, _shades(np.rot90(before, turn, axes=(1, 2))))
            for turn in range(4 if rotated else 1)
        ]
    )
    changes[:, found == NOBODY] = changes[:, :, known == NOBODY] = 0
    rows, partners = linear_sum_assignment(changes.min(axis=0))
    chosen = changes[:, rows, partners]
    return partners, chosen.argmin(axis=0), chosen.min(axis=0)


def _shades(tiles: Pixels) -> Floats:
    """The tiles' brightness and colour, at no more than `SAMPLED_SIDE` points a side."""
    down, across = (math.ceil(side / SAMPLED_SIDE) for side in tiles.shape[1:3])
    values = on_white(tiles[:, ::down, ::across]).astype(np.float32)
    if values.shape[-1] == 1:
        return values
    return (values.reshape(-1, 3) @ TO_BRIGHTNESS_AND_COLOUR.T).reshape(values.shape)


def _mean_squares(firsts: Floats, seconds: Floats) -> Floats:
    """The mean square difference, a pixel, between each of `firsts` and each of `seconds`."""
    centre = firsts.mean(axis=0)  # Small numbers keep the precision that alike tiles need.
    a, b = ((pile - centre).reshape(len(pile), -1) for pile in (firsts, seconds))
    squares: Floats = (a * a).sum(axis=1)[:, None] - 2 * (a @ b.T) + (b * b).sum(axis=1)
    return squares / np.float32(firsts.shape[1] * firsts.shape[2])
