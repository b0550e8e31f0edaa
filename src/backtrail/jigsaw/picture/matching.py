"""Recognise the original's tiles in a result, even after lossy compression.

A *look* is a number that pixel-identical tiles share, the same way up.
"""

import numpy as np
from numpy.typing import NDArray

from backtrail.budget import Budget
from backtrail.jigsaw.picture.pixels import Pixels
from backtrail.jigsaw.picture.tiles import Numbers, digests

STRANGER = -1  # The look of a tile that is none of the original's.

CANDIDATES = 12
SKETCH_CELLS = 4
SKETCH_DIMENSIONS = 10
BLOCK_VALUES = 2**21
# Root mean square, as a share of white. JPEG at quality 10 changes a busy tile by less.
LARGEST_CHANGE = 0.16


def recognise(
    originals: Pixels, tiles: Pixels, rotated: bool, budget: Budget
) -> tuple[Numbers, Numbers]:
    """The look of each original, and of each tile after each whole turn that is allowed."""
    views = [np.rot90(originals, turn, axes=(1, 2)) for turn in range(4 if rotated else 1)]
    numbers: dict[bytes, int] = {}
    looks = np.array(
        [
            [numbers.setdefault(digest, len(numbers)) for digest in digests(view, budget)]
            for view in views
        ]
    )
    found = np.array([numbers.get(digest, STRANGER) for digest in digests(tiles, budget)])
    if STRANGER in found:
        _match_changed_tiles(views, looks, tiles, found, budget)

    # One more turn takes a look to another. The extra last entry keeps a stranger a stranger.
    after_turn = np.full(len(numbers) + 1, STRANGER)
    after_turn[looks] = np.roll(looks, -1, axis=0)
    by_turn = [found]
    while len(by_turn) < len(views):
        by_turn.append(after_turn[by_turn[-1]])
    return looks[0], np.array(by_turn)


def _match_changed_tiles(
    views: list[Pixels], looks: Numbers, tiles: Pixels, found: Numbers, budget: Budget
) -> None:
    """Fill in `found`, closest pairs first, using no original twice."""
    from scipy.spatial import KDTree

    # A kind is a tile whichever way up. `spare` counts the copies of each that are unclaimed.
    kind_of = np.zeros(looks.max() + 1, np.intp)
    kind_of[looks] = looks.min(axis=0)
    spare = np.bincount(kind_of[looks[0]], minlength=len(kind_of))
    np.subtract.at(spare, kind_of[found[found != STRANGER]], 1)
    _, examples = np.unique(looks, return_index=True)
    turns, originals = np.divmod(examples, looks.shape[1])

    known = np.concatenate([_sketches(view, budget) for view in views])[examples]
    centred = known - known.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1][:, -SKETCH_DIMENSIONS:]
    known, unknown = known @ axes, _sketches(tiles, budget) @ axes

    waiting = np.flatnonzero(found == STRANGER)
    while len(waiting) and len(free := np.flatnonzero(spare[kind_of] > 0)):
        tree = KDTree(known[free])
        ranks = range(1, min(CANDIDATES, len(free)) + 1)
        offers = []
        for done, tile in enumerate(waiting.tolist()):
            budget.report("Matching changed tiles", done, len(waiting))
            nearest = free[tree.query(unknown[tile], ranks, eps=0.5)[1]].tolist()
            others = np.array([views[turns[look]][originals[look]] for look in nearest])
            for look, change in zip(nearest, _changes(tiles[tile], others), strict=True):
                if change <= LARGEST_CHANGE:
                    offers.append((change, tile, look))
        for _, tile, look in sorted(offers):
            if found[tile] == STRANGER and spare[kind_of[look]] > 0:
                found[tile] = look
                spare[kind_of[look]] -= 1
        # A tile whose offers all went to others tries again among what is left.
        waiting = np.array(sorted({tile for _, tile, _ in offers if found[tile] == STRANGER}))


def _sketches(tiles: Pixels, budget: Budget) -> NDArray[np.float64]:
    """Each tile shrunk to a few cells, which noise hardly changes."""
    _, height, width, _ = tiles.shape
    tops, lefts = (np.unique(np.arange(SKETCH_CELLS) * n // SKETCH_CELLS) for n in (height, width))
    step = max(1, BLOCK_VALUES // tiles[0].size)
    blocks = []
    for start in range(0, len(tiles), step):
        budget.check()
        bands = np.add.reduceat(tiles[start : start + step], tops, axis=1, dtype=np.float64)
        blocks.append(np.add.reduceat(bands, lefts, axis=2).reshape(len(bands), -1))
    return np.concatenate(blocks)


def _changes(tile: Pixels, others: Pixels) -> list[float]:
    """How far the tile is from each of the others."""
    differences = np.subtract(others, tile, dtype=np.float32).reshape(len(others), -1)
    squares = np.einsum("ij,ij->i", differences, differences)
    changes: list[float] = (np.sqrt(squares / tile.size) / np.iinfo(tile.dtype).max).tolist()
    return changes
