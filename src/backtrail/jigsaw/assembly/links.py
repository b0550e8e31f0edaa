"""Decide which of the likely seams to believe, before any tile has a place.

A link is a seam that may be true. Two rules are applied in turn until the beliefs settle:

- An edge has one mate at most, so links that share an edge share one unit of belief.
- Four seams meet at each corner, so a link gains if three believed links close a loop with it.
  Loops also propose links that were on no shortlist.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, vstack

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.arrays import blocks
from backtrail.jigsaw.assembly.edges import Floats, Numbers, clockwise
from backtrail.jigsaw.assembly.seam_costs import IMPOSSIBLE
from backtrail.jigsaw.assembly.shortlist import Shortlist

ROUNDS = 10
SETTLED = 0.002
"""The rounds end early once the loops grow by less than this for each edge."""
SHARINGS = 4
"""Passes of balancing in a round. The first round, which starts from nothing, takes more."""
FAINT = 0.02
"""A link with less belief takes no part in loops."""
LOOP_ODDS = 100.0
"""How many times likelier a link becomes with each sure loop that it closes."""
SLACK = 0.1
"""The odds that an edge has no mate, because it is on the picture's border."""
TRUST = 0.8
"""Gains are damped, so that loops can overrule them."""


@dataclass(frozen=True)
class Links:
    """Parallel arrays with one entry for each link."""

    edges: Numbers
    mates: Numbers
    beliefs: Floats
    """From 0 to 1."""
    loops: Floats
    """How surely the link closes a loop at each of its two ends, summed."""


class _LastGains:
    """Most links are the same from round to round, and a large puzzle keeps no table of costs."""

    def __init__(self, shortlist: Shortlist) -> None:
        self._shortlist = shortlist
        self._keys = np.full(1, -1, np.int64)
        self._gains: Floats = np.zeros(1, np.float32)

    def gains(self, edges: Numbers, mates: Numbers) -> Floats:
        """For links in the order that `_distinct` gives."""
        keys = edges.astype(np.int64) << 32 | mates
        places = np.searchsorted(self._keys, keys).clip(max=len(self._keys) - 1)
        gains: Floats = self._gains[places]
        new = self._keys[places] != keys
        gains[new] = self._shortlist.gains(edges[new], mates[new])
        if len(keys):
            self._keys, self._gains = keys, gains
        return gains


def believe(shortlist: Shortlist) -> Links:
    """The links that are left with more than a faint belief."""
    size, budget = len(shortlist.mates), shortlist.seams.budget
    listed, rank = np.nonzero(shortlist.costs < IMPOSSIBLE)
    if not len(listed):  # A single tile.
        return Links(listed, listed, np.zeros(0), np.zeros(0))
    listed_mates = shortlist.mates[listed, rank]
    paths = csr_array((size, size))
    shares = np.ones(size)
    closed, known = 0.0, _LastGains(shortlist)
    for done in range(ROUNDS):
        budget.report("Closing loops", done, ROUNDS)
        starts, ends = (paths > FAINT).nonzero()
        edges, mates = _distinct(np.r_[listed, ends], np.r_[listed_mates, clockwise(starts, -1)])
        one_end, other_end = paths[clockwise(mates), edges], paths[clockwise(edges), mates]
        odds = np.exp(TRUST * known.gains(edges, mates).clip(-60, 60), dtype=np.float64)
        odds *= (1 + LOOP_ODDS * one_end) * (1 + LOOP_ODDS * other_end)
        beliefs = _share(edges, mates, odds, shares, SHARINGS * (1 if done else 3))
        kept = beliefs > FAINT
        links = Links(edges[kept], mates[kept], beliefs[kept], (one_end + other_end)[kept])
        before, closed = closed, float(np.sum(links.beliefs * links.loops))
        if done and closed - before < SETTLED * size:
            break
        paths = _three_quarter_loops(links, size, budget)
    return links


def _distinct(edges: Numbers, mates: Numbers) -> tuple[Numbers, Numbers]:
    """Each link between two different tiles once, with its lower edge first."""
    keys = np.minimum(edges, mates).astype(np.int64) << 32 | np.maximum(edges, mates)
    keys = np.sort(keys[edges >> 2 != mates >> 2])
    keys = keys[np.diff(keys, prepend=-1) != 0]
    return keys >> 32, keys & 0xFFFFFFFF


def _share(edges: Numbers, mates: Numbers, odds: Floats, shares: Floats, passes: int) -> Floats:
    """Scale the odds until each edge's beliefs, with that in having no mate, sum to 1.

    This is Sinkhorn's balancing. `shares`, the scale of each edge, is improved in place.
    """

    def totals(values: Floats) -> Floats:
        size = len(shares)
        return np.asarray(np.bincount(edges, values, size) + np.bincount(mates, values, size))

    for _ in range(passes):
        shares /= np.sqrt(totals(odds * shares[edges] * shares[mates]) + SLACK * shares)
    beliefs = odds * shares[edges] * shares[mates]
    excess = np.maximum(totals(beliefs), 1)
    return np.asarray(beliefs / np.maximum(excess[edges], excess[mates]))


def _three_quarter_loops(links: Links, size: int, budget: Budget) -> csr_array:
    """Edge × edge: the belief that three steps round a corner lead from one to the other.

    A step crosses a link, and goes on clockwise to the next edge of the tile that it reaches.
    Four steps lead round the corner and back, so three steps say where the fourth should go.
    """
    starts, ends = np.r_[links.edges, links.mates], clockwise(np.r_[links.mates, links.edges])
    step = csr_array((np.tile(links.beliefs, 2), (starts, ends)), shape=(size, size))
    paths = []
    for rows in blocks(size, 4096):
        budget.check()
        paths.append(_pruned(_pruned(step[rows] @ step) @ step))
    return vstack(paths, format="csr")


def _pruned(paths: csr_array) -> csr_array:
    """Drop the paths too faint to matter. In noise there are hundreds of them from every edge."""
    paths.data[paths.data < FAINT / 10] = 0
    paths.eliminate_zeros()
    return paths
