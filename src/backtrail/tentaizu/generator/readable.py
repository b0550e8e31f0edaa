"""The readable search for swaps: flip a cell, then mend the hints that this breaks.

A set of cells is held as the bits of an int, so counting a hint's stars is one `&`.
"""

from collections.abc import Iterator

from backtrail.core.budget import Budget
from backtrail.tentaizu.generator.draft import WALL, ZERO, Draft, Swap
from backtrail.tentaizu.generator.swap_search import SearchTooLong, SwapSearch

MOST_FLIPS = 60
MOST_STEPS = 1500


class ReadableSearch(SwapSearch):
    def __init__(self, draft: Draft, budget: Budget) -> None:
        super().__init__(draft, budget)
        corner = draft.stride + 1
        ring = sum({1 << (corner + step) for step in draft.steps})  # With one column, steps repeat.
        self.around = [ring << cell >> corner for cell in range(len(draft.cells))]
        self.stars = sum(1 << star for star in draft.stars)
        self.hints = sum(1 << cell for cell, symbol in enumerate(draft.cells) if symbol >= ZERO)
        self.board = sum(1 << cell for cell, symbol in enumerate(draft.cells) if symbol != WALL)
        self.zeros = [cell for cell, symbol in enumerate(draft.cells) if symbol == ZERO]
        self.steps_left = 0

    def drop(self, hint: int) -> None:
        self.draft.drop(hint)
        for cell in self.draft.with_partner(hint):
            self.hints ^= 1 << cell

    def restore(self, hint: int) -> None:
        self.draft.restore(hint)
        for cell in self.draft.with_partner(hint):
            self.hints ^= 1 << cell

    def backtrack(self, place: int) -> Iterator[Swap]:
        self.steps_left = MOST_STEPS
        free = self.board & ~self.hints
        for hint in self.zeros:
            if self.draft.cells[hint] == ZERO:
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
            raise SearchTooLong
        around, symbols = self.around, self.draft.cells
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
            yield Swap(frozenset(flips), stars.bit_count() - len(self.draft.stars))
            return
        for _ in range(least_slack + 1):  # The hint can spare only so many, so one of these flips.
            cell = choices.bit_length() - 1
            choices ^= 1 << cell
            free ^= 1 << cell
            yield from self.mend((*flips, cell), stars ^ 1 << cell, free, broken)
