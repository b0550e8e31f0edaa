"""The readable search for swaps: flip a cell, then mend the hints that this breaks.

A set of cells is held as the bits of an int, so counting a hint's stars is one `&`.
"""

from collections.abc import Iterator

from backtrail.budget import Budget
from backtrail.tentaizu.generator.search import Search, Tangled
from backtrail.tentaizu.generator.sky import WALL, ZERO, Sky, Swap

MOST_FLIPS = 60
MOST_STEPS = 1500


class ReadableSearch(Search):
    def __init__(self, sky: Sky, budget: Budget) -> None:
        super().__init__(sky, budget)
        corner = sky.stride + 1
        ring = sum({1 << (corner + step) for step in sky.steps})  # With one column, steps repeat.
        self.around = [ring << cell >> corner for cell in range(len(sky.cells))]
        self.stars = sum(1 << star for star in sky.stars)
        self.hints = sum(1 << cell for cell in sky.hints if sky.cells[cell] >= ZERO)
        self.board = sum(1 << cell for cell, symbol in enumerate(sky.cells) if symbol != WALL)
        self.zeros = [hint for hint in sky.hints if sky.cells[hint] == ZERO]
        self.steps_left = 0

    def drop(self, hint: int) -> None:
        self.sky.drop(hint)
        self.hints ^= 1 << hint

    def restore(self, hint: int) -> None:
        self.sky.restore(hint)
        self.hints ^= 1 << hint

    def backtrack(self, place: int) -> Iterator[Swap]:
        self.steps_left = MOST_STEPS
        free = self.board & ~self.hints
        for hint in self.zeros:
            if self.sky.cells[hint] == ZERO:
                free &= ~self.around[hint]
        starts = free & (self.around[place] | 1 << place)
        while starts:
            cell = starts.bit_length() - 1
            starts ^= 1 << cell
            free ^= 1 << cell  # Every swap with this cell is found now, so later ones leave it be.
            yield from self.mend((cell,), self.stars ^ 1 << cell, free, broken=0)

    def mend(self, flips: tuple[int, ...], stars: int, free: int, broken: int) -> Iterator[Swap]:
        """Swaps that add `free` cells to `flips`. `broken` is as it was before the last flip."""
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
            yield Swap(frozenset(flips), stars.bit_count() - len(self.sky.stars))
            return
        for _ in range(least_slack + 1):  # The hint can spare only so many, so one of these flips.
            cell = choices.bit_length() - 1
            choices ^= 1 << cell
            free ^= 1 << cell
            yield from self.mend((*flips, cell), stars ^ 1 << cell, free, broken)
