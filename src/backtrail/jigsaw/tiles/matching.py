"""Recognise the original's tiles in a result.

A *look* is a number that pixel-identical tiles share when they lie the same way up.
"""

from dataclasses import dataclass

import numpy as np

from backtrail.core.budget import Budget
from backtrail.jigsaw.pictures.pixels import Pixels
from backtrail.jigsaw.tiles.cutting import Numbers, digests

STRANGER = -1  # The look of a hole, or of a tile that is none of the original's.


@dataclass(frozen=True, eq=False)
class Recognition:
    """The look of each original, and of each tile after each whole turn that is allowed.

    `changed` counts the tiles that were only like their originals.
    """

    known: Numbers
    found: list[Numbers]
    changed: int


def recognise(
    originals: Pixels, tiles: Pixels, rotated: bool | None, budget: Budget
) -> Recognition:
    """Match by equal pixels, and failing that by likeness. `rotated` is found out if None."""
    may_turn = rotated is not False and tiles.shape[1] == tiles.shape[2]
    looks, found = exact_looks(originals, tiles, bool(rotated), budget)
    if may_turn and not rotated and len(unmatched(tiles, found)):
        looks, found = exact_looks(originals, tiles, True, budget)

    changed = 0
    if len(waiting := unmatched(tiles, found)):
        from backtrail.jigsaw.tiles.likeness import NOBODY, pair_up, seem_turned

        if may_turn and not rotated and not seem_turned(originals, tiles, budget):
            looks, found = exact_looks(originals, tiles, False, budget)
            waiting = unmatched(tiles, found)
        if len(spare := _unclaimed(looks, found)):
            partners, turns = pair_up(originals[spare], tiles[waiting], len(looks) > 1, budget)
            found[waiting] = np.where(partners == NOBODY, STRANGER, looks[turns, spare[partners]])
            changed = int((partners != NOBODY).sum())

    # One more turn takes a look to another. The extra last entry keeps a stranger a stranger.
    after_turn = np.full(looks.max() + 2, STRANGER)
    after_turn[looks] = np.roll(looks, -1, axis=0)
    by_turn = [found]
    while len(by_turn) < len(looks):
        by_turn.append(after_turn[by_turn[-1]])
    return Recognition(looks[0], by_turn, changed)


def exact_looks(
    originals: Pixels, tiles: Pixels, rotated: bool, budget: Budget
) -> tuple[Numbers, Numbers]:
    """The look of each original after each turn that is allowed, and of each tile as it lies."""
    budget.report("Comparing tiles")
    numbers: dict[bytes, int] = {}
    looks = []
    for turn in range(4 if rotated else 1):
        keys = digests(np.rot90(originals, turn, axes=(1, 2)), budget)
        looks.append([numbers.setdefault(key, len(numbers)) for key in keys])
    found = [numbers.get(key, STRANGER) for key in digests(tiles, budget)]
    return np.array(looks), np.array(found)


def unmatched(tiles: Pixels, found: Numbers) -> Numbers:
    """The tiles that have no look and are not holes."""
    return np.flatnonzero((found == STRANGER) & tiles.any(axis=(1, 2, 3)))


def _unclaimed(looks: Numbers, found: Numbers) -> Numbers:
    """The originals that are left when each recognised tile has taken one."""
    # A kind is a tile whichever way up.
    kind_of = np.zeros(looks.max() + 1, np.intp)
    kind_of[looks] = looks.min(axis=0)
    claims = np.bincount(kind_of[found[found != STRANGER]], minlength=len(kind_of))
    spare = []
    for original, kind in enumerate(kind_of[looks[0]]):
        claims[kind] -= 1
        if claims[kind] < 0:
            spare.append(original)
    return np.array(spare, np.intp)
