"""Choose which edges of a large puzzle to compare, by a nearest-neighbour search.

An edge's *sketch* is the slow waves of its forecast. Its true mate's sketch, read backwards, is
usually among the nearest. Edges with like sketches have much the same neighbours, so they are
taken in groups, and each group is compared with all its members' neighbours in one table. A cost
in a table is some forty times cheaper than one worked out alone.
"""

import numpy as np
from scipy.spatial import KDTree

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.edges import Floats, Numbers

GROUP = 128
NEAREST = 40
DIMENSIONS = 10
SLOPPINESS = 1.5
"""The search may miss a neighbour that is not this much nearer than those that it finds."""


def neighbourhoods(
    edges: Numbers, sketches: Floats, mates: Numbers, backwards: Floats, budget: Budget
) -> list[tuple[Numbers, Numbers]]:
    """Groups of the edges, each with the mates that are worth a look."""
    axes = np.linalg.eigh(np.atleast_2d(np.cov(backwards.T)))[1][:, -DIMENSIONS:]
    points, tree = sketches @ axes, KDTree(backwards @ axes, leafsize=32)
    found = []
    groups = _groups(points, np.arange(len(edges)))
    for done, group in enumerate(groups):
        budget.report("Finding likely mates", done, len(groups))
        near = tree.query(points[group], min(NEAREST, len(mates)), eps=SLOPPINESS)[1]
        found.append((edges[group], mates[np.unique(near)]))
    return found


def _groups(points: Floats, numbers: Numbers) -> list[Numbers]:
    """Halve the points across their widest axis until each part is small enough."""
    if len(numbers) <= GROUP:
        return [numbers]
    widest = points[numbers].var(axis=0).argmax()
    halves = np.array_split(numbers[np.argsort(points[numbers, widest], kind="stable")], 2)
    return [group for half in halves for group in _groups(points, half)]
