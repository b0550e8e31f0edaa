"""The size of whole tiles that start at the top left corner, from the period of their seams.

A period collects the votes at its multiples. The true one wins, since half of it also collects
lines that are no seams, and twice it misses half of the seams. Such seams are sharp, so each
line is compared with the next alone, and tiles may be as small as two pixels.
"""

from collections.abc import Iterator

import numpy as np

from backtrail.core.budget import Budget
from backtrail.jigsaw.tiles.finding.contrast import STANDARD_ERRORS, Stripe, as_votes
from backtrail.jigsaw.tiles.grid import Size

SHARE_OF_UNRELATED = 0.3
SHARE_OF_NEIGHBOURS = 0.3
SQUARE_BONUS = 1.0
NO_REMAINDER_BONUS = 0.5
ENOUGH_VOTES = 2.0


def seam_period(down: Stripe, across: Stripe, square: bool, budget: Budget) -> Size | None:
    """The tile size with the most votes, if it has enough."""
    heights, widths = dict(_votes_by_period(down, budget)), dict(_votes_by_period(across, budget))
    votes = {}
    if not square:
        height, width = max(heights, key=heights.__getitem__), max(widths, key=widths.__getitem__)
        votes[height, width] = heights[height] + widths[width]
    for side in heights.keys() & widths.keys():
        votes[side, side] = heights[side] + widths[side] + SQUARE_BONUS
    return max(
        (tile for tile in votes if votes[tile] >= ENOUGH_VOTES), key=votes.__getitem__, default=None
    )


def _votes_by_period(stripe: Stripe, budget: Budget) -> Iterator[tuple[int, float]]:
    """Each width that a tile might have, with its votes."""
    step = stripe.step[1:-1]  # `step[x]` is across the line after column x.
    width = len(step) + 1
    yield width, 0.0  # Strips as wide as the picture have no seams to vote.
    if width < 4:
        return
    padded = np.pad(step, 1, mode="reflect")
    beside = np.maximum(padded[:-2], padded[2:])
    local_bar = np.maximum(SHARE_OF_NEIGHBOURS * beside, max(STANDARD_ERRORS * stripe.error, 1e-6))
    unrelated = stripe.unrelated - np.quantile(step, 0.4)
    budget.check()
    periods = np.arange(2, width // 2 + 1)
    counts = (width - 1) // periods
    firsts = counts.cumsum() - counts
    # The multiples of all the periods, one period after another.
    lines = (np.arange(counts.sum()) - firsts.repeat(counts) + 1) * periods.repeat(counts) - 1
    # The few seams between large tiles vary more, so less is asked of them.
    leniency = (counts / (counts + 2)).repeat(counts)
    bar = np.maximum(local_bar[lines], SHARE_OF_UNRELATED * leniency * unrelated)
    votes = np.add.reduceat(as_votes((step - beside)[lines] / bar), firsts)
    votes += NO_REMAINDER_BONUS * (width % periods == 0)
    yield from zip(periods.tolist(), votes.tolist(), strict=True)
