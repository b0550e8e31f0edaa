"""Join tiles into segments, before any has a place in the frame.

A *link* is a seam that may be true. Two rules are applied in turn until the beliefs in them settle:

- An edge has one mate at most, so links that share an edge share one unit of belief.
- Four seams meet at each corner, so a link gains if three believed links close a loop with it.
  Loops also propose links that were on no shortlist. These are the loop constraints of Son, Hays
  and Cooper, "Solving square jigsaw puzzles with loop constraints" (2014).

A *segment* is a group of tiles whose places are fixed relative to each other. Segments are merged
along the believed links, the best attested first, as in Kruskal's algorithm. Their cells are
complex numbers, `row + column * 1j`, because multiplying by `1j` is a quarter turn anticlockwise.
"""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array, vstack

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.costs import IMPOSSIBLE, Shortlist
from backtrail.jigsaw.assembly.edges import HOLE, STEPS, Floats, Numbers, blocks, clockwise

ROUNDS = 10
SETTLED = 0.002
"""The rounds end early once the loops grow by less than this for each edge."""
SINKHORN_PASSES = 4
"""Passes of balancing in a round. The first round, which starts from nothing, takes more."""
FAINT = 0.02
"""A link with less belief takes no part in loops."""
LOOP_ODDS = 100.0
"""How many times likelier a link becomes with each sure loop that it closes."""
BORDER_ODDS = 0.1
"""The odds that an edge has no mate, because it is on the picture's border."""
GAIN_WEIGHT = 0.8
"""Gains are damped, so that loops can overrule them."""

Segment = dict[complex, int]
"""The pose in each cell."""
Move = tuple[int, complex]
"""Quarter turns about cell 0, and then a shift."""
OUTWARD = [complex(*step) for step in STEPS]
QUARTER_TURNS = (1, 1j, -1, -1j)
BELIEVED = 0.5
"""A link with less belief is ignored."""
CAUTIOUS, BOLD = (1.9, (6, 6)), (1.5, (3, 3, 1.5, 1.5, 0.5, 0.5))
"""The trust that lets a link join tiles alone, and the votes that a join needs in each round."""
MIN_SEGMENT = 16
"""A smaller segment is broken up again: its tiles are better placed one by one."""
POOR = -4.0
"""Segments stay apart if their seams would gain less than this on average."""


def find_segments(
    shortlist: Shortlist, least: int = MIN_SEGMENT
) -> tuple[list[Numbers], list[Numbers]]:
    """The segments that cautious joins make, and those that bolder joins then make of them.

    Each is a grid of poses. The largest comes first, and the others have `least` tiles or more.
    """
    links = weigh_links(shortlist)
    order = np.argsort(-shortlist.gains(links.edges, links.mates), kind="stable")
    order = order[links.beliefs[order] > BELIEVED]
    columns = (links.edges, links.mates, links.beliefs, links.beliefs * links.loops)
    believed = list(map(Link, *(column[order].tolist() for column in columns)))
    segments = Segments(shortlist)
    _grow(segments, believed, *CAUTIOUS)
    cautious = segments.grids(least)
    _grow(segments, believed, *BOLD)
    return cautious, segments.grids(least)


@dataclass(frozen=True)
class Links:
    """Parallel arrays with one entry for each link."""

    edges: Numbers
    mates: Numbers
    beliefs: Floats
    """From 0 to 1."""
    loops: Floats
    """How surely the link closes a loop at each of its two ends, summed."""


class _GainCache:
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


def weigh_links(shortlist: Shortlist) -> Links:
    """The links that are left with more than a faint belief."""
    size, budget = len(shortlist.mates), shortlist.seams.budget
    listed, rank = np.nonzero(shortlist.costs < IMPOSSIBLE)
    if not len(listed):  # A single tile.
        return Links(listed, listed, np.zeros(0), np.zeros(0))
    listed_mates = shortlist.mates[listed, rank]
    paths = csr_array((size, size))
    scales = np.ones(size)
    closed, known = 0.0, _GainCache(shortlist)
    for done in range(ROUNDS):
        budget.report("Closing loops", done, ROUNDS)
        starts, ends = (paths > FAINT).nonzero()
        edges, mates = _distinct(np.r_[listed, ends], np.r_[listed_mates, clockwise(starts, -1)])
        one_end, other_end = paths[clockwise(mates), edges], paths[clockwise(edges), mates]
        odds = np.exp(GAIN_WEIGHT * known.gains(edges, mates).clip(-60, 60), dtype=np.float64)
        odds *= (1 + LOOP_ODDS * one_end) * (1 + LOOP_ODDS * other_end)
        beliefs = _sinkhorn(edges, mates, odds, scales, SINKHORN_PASSES * (1 if done else 3))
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


def _sinkhorn(edges: Numbers, mates: Numbers, odds: Floats, scales: Floats, passes: int) -> Floats:
    """Scale the odds until each edge's beliefs, with that in having no mate, sum to 1.

    This is Sinkhorn's balancing. `scales`, the scale of each edge, is improved in place.
    """

    def totals(values: Floats) -> Floats:
        size = len(scales)
        return np.asarray(np.bincount(edges, values, size) + np.bincount(mates, values, size))

    for _ in range(passes):
        scales /= np.sqrt(totals(odds * scales[edges] * scales[mates]) + BORDER_ODDS * scales)
    beliefs = odds * scales[edges] * scales[mates]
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


class Link(NamedTuple):
    """A believed link. Its trust is its belief times its loops, and so at most 2."""

    edge: int
    mate: int
    belief: float
    trust: float


class Segments:
    """Every tile is in one segment, at first alone."""

    def __init__(self, shortlist: Shortlist) -> None:
        self.shortlist = shortlist
        count = shortlist.seams.count
        self.segment_of: list[Segment] = [{0j: 4 * tile} for tile in range(count)]
        self.cell_of = [0j] * count

    def grids(self, least: int = MIN_SEGMENT) -> list[Numbers]:
        """The largest segment, then the others of `least` tiles or more, as grids of poses."""
        distinct = {id(segment): segment for segment in self.segment_of}
        largest, *others = sorted(distinct.values(), key=len, reverse=True)
        kept = [other for other in others if len(other) >= least]
        return [_as_grid(segment) for segment in (largest, *kept)]

    def size(self, edge: int) -> int:
        return len(self.segment_of[edge // 4])

    def apart(self, edge: int, mate: int) -> bool:
        return self.segment_of[edge // 4] is not self.segment_of[mate // 4]

    def move(self, edge: int, mate: int) -> Move:
        """The move of the mate's segment that brings the mate up against the edge."""
        (cell, side), (mate_cell, mate_side) = self._locate(edge), self._locate(mate)
        turns = (mate_side - side + 2) % 4
        return turns, cell + OUTWARD[side] - mate_cell * QUARTER_TURNS[turns]

    def join(self, edge: int, mate: int, votes: float | None = None) -> None:
        """Join two segments at this seam, if they fit. The smaller one moves.

        Without `votes` no tiles may overlap. With them a few may, and those fall out; but all the
        seams that the join would make must then be good enough.
        """
        if self.size(edge) < self.size(mate):
            edge, mate = mate, edge
        larger, smaller = self.segment_of[edge // 4], self.segment_of[mate // 4]
        if self._share_a_tile(larger, smaller):
            return
        turns, shift = self.move(edge, mate)
        moved = {
            cell * QUARTER_TURNS[turns] + shift: clockwise(pose, turns)
            for cell, pose in smaller.items()
        }
        overlap = len(larger.keys() & moved.keys())
        if overlap > max((votes or 0) - 1, 0):
            return
        if votes and self._mean_gain(larger, moved) < POOR:
            return
        for cell, pose in moved.items():
            home = {} if cell in larger else larger
            home[cell] = pose
            self.segment_of[pose // 4], self.cell_of[pose // 4] = home, cell

    def _share_a_tile(self, larger: Segment, smaller: Segment) -> bool:
        """A picture and its mirror image grow side by side, and must not join."""
        copies = self.shortlist.seams.copies
        return copies > 1 and any(
            self.segment_of[pose // 4 // copies * copies + copy] is larger
            for pose in smaller.values()
            for copy in range(copies)
        )

    def _mean_gain(self, larger: Segment, smaller: Segment) -> float:
        """How good the seams between two segments are, where they touch."""
        seams = [
            (clockwise(pose, side), clockwise(larger[cell + step], side + 2))
            for cell, pose in smaller.items()
            if cell not in larger
            for side, step in enumerate(OUTWARD)
            if cell + step in larger
        ]
        if not seams:
            return -math.inf
        return float(self.shortlist.gains(*np.array(seams).T).sum()) / len(seams)

    def _locate(self, edge: int) -> tuple[complex, int]:
        """The edge's cell, and the side on which it now lies."""
        cell = self.cell_of[edge // 4]
        return cell, (edge - self.segment_of[edge // 4][cell]) % 4


def _grow(segments: Segments, links: list[Link], trust: float, bars: tuple[float, ...]) -> None:
    """Join along the links inside two loops. Then let the others vote.

    All the links that call for the same move of the same segment count together. Two large segments
    always wait for the vote: two patches of sky, say, close loops along the picture's border too.
    """
    budget = segments.shortlist.seams.budget
    for link in links:
        if link.trust > trust and segments.apart(link.edge, link.mate):
            budget.check()
            if min(segments.size(link.edge), segments.size(link.mate)) < MIN_SEGMENT:
                segments.join(link.edge, link.mate)
    for bar in budget.track("Joining segments", bars):
        links = [link for link in links if segments.apart(link.edge, link.mate)]
        for votes, edge, mate in _count_votes(segments, links):
            if votes > bar and segments.apart(edge, mate):
                budget.check()
                segments.join(edge, mate, votes)


def _count_votes(segments: Segments, links: list[Link]) -> list[tuple[float, int, int]]:
    """For each move that links call for, the best first: their total belief, and one of them."""
    number = {id(segment): index for index, segment in enumerate(segments.segment_of)}
    votes: dict[tuple[int, int, Move], float] = defaultdict(float)
    seams: dict[tuple[int, int, Move], tuple[int, int]] = {}
    for edge, mate, belief, _ in links:
        (first, edge), (second, mate) = sorted(
            (number[id(segments.segment_of[end // 4])], end) for end in (edge, mate)
        )
        motion = first, second, segments.move(edge, mate)
        votes[motion] += belief
        seams.setdefault(motion, (edge, mate))
    # Where the votes are about equal, the better seam stays first.
    motions = sorted(votes, key=lambda motion: -round(votes[motion], 1))
    return [(votes[motion], *seams[motion]) for motion in motions]


def _as_grid(segment: Segment) -> Numbers:
    """The segment's poses in the smallest grid that holds them."""
    cells = np.array(list(segment))
    rows, columns = ((part - part.min()).astype(np.intp) for part in (cells.real, cells.imag))
    grid = np.full((rows.max() + 1, columns.max() + 1), HOLE)
    grid[rows, columns] = list(segment.values())
    return grid
