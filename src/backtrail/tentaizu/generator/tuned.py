"""The Python face of the kernel."""

from collections.abc import Iterator

import numpy as np

from backtrail.tentaizu.generator.kernel import COUNTS, FLIPS, TANGLED, next_swap
from backtrail.tentaizu.generator.sky import Sky, Swap
from backtrail.tentaizu.generator.swaps import Tangled


class TunedSearch:
    """A `Search` that reads the sky's own bytes, and so needs no word of a dropped hint."""

    def __init__(self, sky: Sky) -> None:
        self.sky = sky
        self.symbols = np.frombuffer(sky.cells, np.uint8)
        self.memory = np.zeros((COUNTS + 1, len(sky.cells)), np.int64)

    def drop(self, hint: int) -> None:
        self.sky.drop(hint)

    def restore(self, hint: int) -> None:
        self.sky.restore(hint)

    def swaps(self, place: int) -> Iterator[Swap]:
        first = True
        while size := next_swap(self.symbols, self.memory, self.sky.stride, place, first):
            if size == TANGLED:
                raise Tangled
            yield self.sky.swap(self.memory[FLIPS, :size].tolist())
            first = False
