"""The readable search for swaps: flip a cell, then mend the hints that this breaks.

A set of cells is held as the bits of an int, so counting a hint's stars is one `&`.
"""

from collections.abc import Iterator
from typing import Protocol

from backtrail.tentaizu.generator.sky import WALL, ZERO, Sky, Swap

MOST_FLIPS = 60
MOST_STEPS = 2000


class Tangled(Exception):
    """The search has run too long to be finished by plain backtracking."""


class Search(Protocol):
    """What both tiers offer. Hints are dropped and restored through the search that must know."""

    def drop(self, hint: int) -> None: ...
    def restore(self, hint: int) -> None: ...
    def swaps(self, place: int) -> Iterator[Swap]:
        """Swaps that flip `place` or a neighbour: at least all that hold no smaller swap."""


class ReadableSearch:
    def __init__(self, sky: Sky) -> None:
        self.sky = sky
        self.block = sum(1 << (step + sky.stride + 1) for step in sky.steps)
        self.around = {
            cell: self.block << cell >> (sky.stride + 1)
            for cell, symbol in enumerate(sky.cells)
            if symbol != WALL
        }
        self.stars = sum(1 << star for star in sky.stars)
        self.hints = sum(1 << cell for cell in sky.hints if sky.cells[cell] >= ZERO)
        self.board = sum(1 << cell for cell in self.around)
        self.steps_left = 0

    def drop(self, hint: int) -> None:
        self.sky.drop(hint)
        self.hints ^= 1 << hint

    def restore(self, hint: int) -> None:
        self.sky.restore(hint)
        self.hints ^= 1 << hint

    def swaps(self, place: int) -> Iterator[Swap]:
        self.steps_left = MOST_STEPS
        free = self.board & ~self.hints
        for cell in [place, *self.sky.blanks_at(place)]:
            free ^= 1 << cell  # Every swap with this cell is found now, so later ones leave it be.
            yield from self.mend((cell,), self.stars ^ 1 << cell, free, broken=0)

    def mend(self, flips: tuple[int, ...], stars: int, free: int, broken: int) -> Iterator[Swap]:
        """Swaps that add `free` cells to `flips`. `broken` has the hints broken before the last."""
        self.steps_left -= 1
        if self.steps_left < 0 or len(flips) > MOST_FLIPS:
            raise Tangled
        around, symbols = self.around, self.sky.cells
        unseen = broken = broken | around[flips[-1]] & self.hints
        choices, least_slack = 0, 8
        while unseen:
            hint = unseen.bit_length() - 1
            unseen ^= 1 << hint
            need = symbols[hint] - ZERO - (stars & around[hint]).bit_count()
            if need == 0:
                broken ^= 1 << hint
                continue
            helpful = around[hint] & free & (~stars if need > 0 else stars)
            slack = helpful.bit_count() - abs(need)
            if slack < 0:
                return
            if slack < least_slack:
                choices, least_slack = helpful, slack
        if not broken:
            yield self.sky.swap(flips)
            return
        for _ in range(least_slack + 1):  # The hint cannot do without more of its choices.
            cell = choices.bit_length() - 1
            choices ^= 1 << cell
            free ^= 1 << cell
            yield from self.mend((*flips, cell), stars ^ 1 << cell, free, broken)
