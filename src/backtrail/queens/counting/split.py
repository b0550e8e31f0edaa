"""How a count is cut into parts. The cut depends on N alone, and checkpoints rely on it.

Queens on dark squares never share a diagonal with queens on light squares. So once it is settled
which rows and columns have their queen on a dark square, the two colours are counted apart and
the counts multiplied. The sum over all such choices is the number of solutions.

    line    a row or a column. The even lines are 0, 2, 4, ... and the odd lines 1, 3, 5, ...
    choice  which of the even lines, or of the odd lines, have a dark queen: bit i is the i-th
    block   a few choices with equally many dark queens
    box     a block each for the even rows, odd rows, even columns and odd columns
    family  all the boxes with one number of dark queens
    part    every so-manyth box: the unit of work for threads, clusters and checkpoints

Blocks are cut so that turning or flipping the board maps boxes onto boxes. One box of each such
orbit is counted, and weighted by the size of the orbit.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import combinations

NAME = "colours-1"  # Checkpoints record it. Any change to what a part holds needs a new name.

Block = tuple[int, ...]
Address = tuple[int, int, int, int]  # The numbers of a box's four blocks.


@dataclass(frozen=True)
class Box:
    """The solutions whose dark lines are one choice from each block. Pairs are (even, odd)."""

    rows: tuple[Block, Block]
    columns: tuple[Block, Block]
    weight: int


def line_count(n: int, parity: int) -> int:
    """How many of the n lines are even (parity 0) or odd (parity 1)."""
    return (n + 1 - parity) // 2


class Split:
    """The parts of the count for an n×n board, numbered from 0. Boxes are made on demand."""

    def __init__(self, n: int) -> None:
        # A mirror swaps the colours of an even board, so the families with more dark queens than
        # light ones need no counting there.
        most = n if n % 2 else n // 2
        self._families = [
            _Family(n, dark // 2)
            for dark in range(n % 2, most + 1, 2)
            if _fits(n, 0, dark) and _fits(n, 1, n - dark)
        ]
        boxes = sum(family.size for family in self._families)
        self.parts = max(-(-boxes // _boxes_per_part(n)), 1)
        # With no factor in common with any family's size, the stride samples all kinds of box.
        # So parts take about equally long, and the time left can be told from the parts done.
        while any(math.gcd(self.parts, family.size) > 1 for family in self._families):
            self.parts += 1

    def boxes(self, part: int) -> Iterator[Box]:
        """The boxes that a part has to count."""
        first = part
        for family in self._families:
            for number in range(first, family.size, self.parts):
                if box := family.box(number):
                    yield box
            first = (first - family.size) % self.parts


@lru_cache(maxsize=4)
def split_of(n: int) -> Split:
    """The split for an n×n board, made once."""
    return Split(n)


def _boxes_per_part(n: int) -> int:
    """Enough parts to share among many cores, yet few enough to record and to send."""
    return 8 if n <= 18 else 32 if n <= 21 else 128


def _block_size(n: int, queens: int) -> int:
    """Choices to a block, with so many queens on a grid. Their placements must fit in memory."""
    crowded = {8: 20, 9: 12, 10: 6} if n <= 24 else {8: 12, 9: 6, 10: 2}
    return 26 if queens <= 7 else crowded.get(queens, 1)


def _fits(n: int, colour: int, queens: int) -> bool:
    """False if so many queens cannot stand on one colour, 0 for dark or 1 for light.

    Measured from the centre, (x + y)² + (x - y)² = 2x² + 2y² for each queen. Queens on different
    diagonals make the left side large, and queens on different lines keep the right side small.
    """
    lines = sorted(((2 * line - (n - 1)) ** 2 for line in range(n)), reverse=True)
    rising = sorted(4 * (total - (n - 1)) ** 2 for total in range(colour, 2 * n - 1, 2))
    falling = sorted(4 * gap**2 for gap in range(1 - n, n) if gap % 2 == colour)
    return sum(rising[:queens]) + sum(falling[:queens]) <= 4 * sum(lines[:queens])


class _Family:
    """The boxes that have a dark queen on `odd_queens` of the odd rows.

    Dark squares join even rows to even columns and odd rows to odd columns. It follows that as
    many odd columns have a dark queen, and `odd_queens + n % 2` of the even rows and columns.
    """

    def __init__(self, n: int, odd_queens: int) -> None:
        half, even_queens = n // 2, odd_queens + n % 2
        size = _block_size(n, max(even_queens, half - odd_queens))
        self._odd_board = n % 2 == 1
        self._balanced = 4 * odd_queens == n

        def mirror(lines: int) -> Callable[[int], int]:
            return lambda choice: int(f"{choice:0{lines}b}"[::-1], 2)

        if self._odd_board:
            self._even = _Blocks.cut(_choices(half + 1, even_queens), size, mirror(half + 1))
            self._odd = _Blocks.cut(_choices(half, odd_queens), size, mirror(half))
        else:
            swap_colours = (2**half - 1).__xor__ if self._balanced else None
            self._even = _Blocks.cut(_choices(half, even_queens), size, swap_colours)
            self._odd = self._even.mapped(mirror(half))
        self.size = (len(self._even.blocks) * len(self._odd.blocks)) ** 2

    def box(self, number: int) -> Box | None:
        """The box with this number, or None if another of its orbit stands for it."""
        even, odd = self._even.blocks, self._odd.blocks
        rows, columns = divmod(number, len(even) * len(odd))
        address = (*divmod(rows, len(odd)), *divmod(columns, len(odd)))
        orbit = self._orbit(address)
        if address != min(orbit):
            return None
        weight = len(orbit) * (1 if self._odd_board or self._balanced else 2)
        a, b, c, d = address
        return Box((even[a], odd[b]), (even[c], odd[d]), weight)

    def _orbit(self, address: Address) -> set[Address]:
        """The boxes of this family that the board's symmetries map a box onto."""
        a, b, c, d = address
        ta, tb = self._even.twin(a), self._odd.twin(b)
        tc, td = self._even.twin(c), self._odd.twin(d)
        if self._odd_board:  # Each mirror reverses the rows alone or the columns alone.
            images = [address, (ta, tb, c, d), (a, b, tc, td), (ta, tb, tc, td)]
        else:  # A half turn swaps even lines with odd ones. A mirror swaps the colours too.
            images = [address, (b, a, d, c)]
            if self._balanced:
                images += [(ta, tb, td, tc), (tb, ta, tc, td)]
        transposed = [(c, d, a, b) for a, b, c, d in images]
        return {*images, *transposed}


@dataclass(frozen=True)
class _Blocks:
    """Blocks under a symmetry, which swaps the first `paired` in twos and fixes the rest."""

    blocks: tuple[Block, ...]
    paired: int

    @classmethod
    def cut(cls, choices: list[int], size: int, image: Callable[[int], int] | None) -> "_Blocks":
        if image is None:
            return cls(_chop(choices, size), 0)
        lower = _chop([choice for choice in choices if choice < image(choice)], size)
        fixed = _chop([choice for choice in choices if choice == image(choice)], size)
        pairs = [twin for block in lower for twin in (block, tuple(map(image, block)))]
        return cls((*pairs, *fixed), len(pairs))

    def mapped(self, image: Callable[[int], int]) -> "_Blocks":
        return _Blocks(tuple(tuple(map(image, block)) for block in self.blocks), self.paired)

    def twin(self, number: int) -> int:
        return number ^ 1 if number < self.paired else number


def _choices(lines: int, queens: int) -> list[int]:
    return sorted(map(sum, combinations([1 << line for line in range(lines)], queens)))


def _chop(choices: Sequence[int], size: int) -> tuple[Block, ...]:
    """As few runs of at most `size` as can be, all about equally long."""
    total, runs = len(choices), -(-len(choices) // size)
    return tuple(tuple(choices[total * i // runs : total * (i + 1) // runs]) for i in range(runs))
