"""Show a pile of tiles to the assembly, in every way that they may lie."""

from functools import cached_property

import numpy as np

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.edges import HOLE, SIDES, Numbers
from backtrail.jigsaw.assembly.shortlist import Shortlist
from backtrail.jigsaw.pictures.pixels import Pixels
from backtrail.jigsaw.tiles.cutting import digests
from backtrail.jigsaw.tiles.printed.ink import read_ink
from backtrail.jigsaw.tiles.printed.page import PageSeams
from backtrail.jigsaw.tiles.seams import Seams
from backtrail.jigsaw.tiles.seams.rims import peeled
from backtrail.jigsaw.tiles.ways import MIRRORED, allowed, moved

PROBES = 12
"""How many edges on each side are asked where their mates are."""
DECISIVE = 4.0
"""An edge knows its mate if that costs this much less than any other."""


class Faces:
    """The assembly gives square tiles their quarter turns. Any other way is a face of its own.

    Tiles are sorted by content, so that not even a tie depends on the order in which they came.
    """

    def __init__(
        self, tiles: Pixels, rotated: bool, mirrored: bool, budget: Budget, gap: int
    ) -> None:
        """`gap` is how many lines of pixels may be missing at a true seam."""
        self.square = tiles.shape[1] == tiles.shape[2]
        self.rotated, self.mirrored, self.budget = rotated, mirrored, budget
        self.ways = allowed(rotated, mirrored, self.square)
        self._turning = rotated and self.square
        self._face_ways = np.array(self.ways[:: 4 if self._turning else 1])
        looks = np.unique(digests(tiles, budget), return_inverse=True)[1]
        self._tiles = np.argsort(looks, kind="stable")
        self.looks = (8 * looks[self._tiles, None] + self._face_ways).ravel()
        """For each face, a number that it shares with those that look the same."""
        faces = [moved(tiles, way, (1, 2))[self._tiles] for way in self._face_ways.tolist()]
        self.whole: Pixels = faces[0]
        if len(faces) > 1:
            self.whole = np.stack(faces, axis=1).reshape(-1, *tiles.shape[1:])
        ink = read_ink(self.whole)
        # Margins and the room between lines would pass for spoiled rims.
        self.pixels = peeled(self.whole) if ink is None else self.whole
        self.gap = gap + self.whole.shape[1] - self.pixels.shape[1]
        self.seams = Seams(
            self.pixels,
            self._turning,
            budget,
            len(faces),
            self.gap > 0,
        )
        self.ink = None if rotated or mirrored else ink
        """If the tiles are upright print, their ink."""

    @cached_property
    def shortlist(self) -> Shortlist:
        return Shortlist(self.seams if self.ink is None else PageSeams(self.ink, self.budget))

    def to_poses(self, grid: Numbers, ways: Numbers) -> Numbers:
        turns = ways % 4 if self._turning else 0
        face = np.searchsorted(self._face_ways, ways - turns)
        number = np.argsort(self._tiles)[grid]
        return np.where(grid == HOLE, HOLE, 4 * (number * self.seams.faces + face) + turns)

    def from_poses(self, poses: Numbers) -> tuple[Numbers, Numbers]:
        """The tile in each cell, and the way that it lies."""
        number, face = np.divmod(poses // 4, self.seams.faces)
        ways = self._face_ways[face] + poses % 4
        return np.where(poses == HOLE, HOLE, self._tiles[number]), np.where(poses == HOLE, 0, ways)

    def probe(self, edges: Numbers) -> tuple[int, int]:
        """Ask some of these edges. How many know their mates, and how many need a turn to meet?"""
        known = turned = 0
        for side in SIDES:
            asked = edges[edges % 4 == side]
            asked = asked[:: 1 + len(asked) // (PROBES + 1)]
            mates = np.arange(4 * self.seams.count)
            mates = mates if self.square else mates[side % 2 :: 2]
            # A face that is only another one turned would tie with it.
            mates = mates[self._face_ways[mates // 4 % self.seams.faces] % 4 == 0]
            costs = self.seams.any_table(asked, mates)
            if not len(asked) or len(mates) < 8:
                continue
            best = np.argpartition(costs, 1, axis=1)[:, :2]
            sure = np.diff(np.take_along_axis(costs, best, axis=1))[:, 0] > DECISIVE
            steps = (mates[best[sure, 0]] - side - 2) % (2 if MIRRORED in self.ways else 4)
            known, turned = known + len(steps), turned + int(np.count_nonzero(steps))
        return known, turned
