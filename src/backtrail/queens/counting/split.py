"""How a count is cut into parts. The cut depends on N alone, and checkpoints rely on it.

Queens on dark squares never share a diagonal with queens on light squares. So once it is settled
which rows and columns have their queen on a dark square, the two colours are counted apart and
the counts multiplied. The sum over all such choices is the number of solutions.

    line    a row or a column. The even lines are 0, 2, 4, ... and the odd lines 1, 3, 5, ...
    choice  which of the even lines, or of the odd lines, have a dark queen: bit i is the i-th
    block   a few choices with equally many dark queens
    box     a block each for the even rows, odd rows, even columns and odd columns
    slot    one choice from each block of a box
    strip   a few boxes that differ only in their even columns
    family  all the boxes with one number of dark queens
    part    every so-manyth strip: the unit of work for threads, clusters and checkpoints

Blocks are cut so that turning or flipping the board maps boxes onto boxes. One box of each such
orbit is counted, and weighted by the size of the orbit.

A colour's count also stays the same if all its queens slide up or left. Move the top row of an even
board to the bottom: the colour that had no queen in it has only slid. A *cyclic* box holds all such
rotations of its slots, so each count serves four slots on average. Its blocks are unions of
*necklaces*, the sets of choices that are rotations of each other. An odd board could rotate only by
two rows at a time, which saves too little to repay such blocks.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, partial
from itertools import combinations
from typing import NamedTuple

DARK, LIGHT = 0, 1

Block = tuple[int, ...]
Blocks = tuple[Block, Block]  # For the even lines and the odd ones.
Address = tuple[int, int, int, int]  # The numbers of a box's four blocks.
Symmetry = Callable[[int], int]  # Of choices.
Order = Callable[[int], tuple[int, ...]]


@dataclass(frozen=True)
class Box:
    """The solutions whose dark lines are one choice from each block.

    A `cyclic` box has four times the slots: its two blocks of rows may also change places, and so
    may those of columns. "Dark" is then the colour that pairs the first blocks with each other.
    """

    rows: Blocks
    columns: Blocks
    weight: Fraction = Fraction(1)
    cyclic: bool = False

    @property
    def slots(self) -> int:
        return math.prod(map(len, self.rows + self.columns)) * (4 if self.cyclic else 1)

    def colours(self, n: int) -> tuple[int, int]:
        """The colour with fewer queens, and then the other."""
        dark_queens = sum(block[0].bit_count() for block in self.rows)
        return (DARK, LIGHT) if 2 * dark_queens <= n else (LIGHT, DARK)

    def lines(self, n: int, colour: int) -> tuple[Blocks, Blocks]:
        """Like `rows` and `columns`, but for the lines that have a queen of this colour."""
        if colour == DARK:
            return self.rows, self.columns
        return _other_lines(n, self.rows), _other_lines(n, self.columns)

    def slack(self, n: int) -> int:
        """Below 0 if the box holds no solution, for the fuller colour has too little room.

        Call m·Σx² - (Σx)² the *spread* of m numbers. As (x + y)² + (x - y)² = 2x² + 2y², the
        spreads of the rising and falling diagonals add up to twice those of the rows and columns.
        Diagonals of one colour are 2 apart or more, so m of them have a spread of m²(m² - 1)/3 or
        more.

        >>> first_four = (0b11,), (0b11,)
        >>> Box(first_four, first_four).slack(4)
        -40
        """
        lines = self.lines(n, self.colours(n)[1])
        queens = sum(block[0].bit_count() for block in lines[0])

        def widest(blocks: Blocks) -> int:
            return max(
                queens * (even_squares + odd_squares) - (even_sum + odd_sum) ** 2
                for even, odd in ([blocks, blocks[::-1]] if self.cyclic else [blocks])
                for even_sum, even_squares in _most_squares(even, 0)
                for odd_sum, odd_squares in _most_squares(odd, 1)
            )

        return sum(map(widest, lines)) - queens**2 * (queens**2 - 1) // 3


def line_count(n: int, parity: int) -> int:
    """How many of the n lines are even (parity 0) or odd (parity 1)."""
    return (n + 1 - parity) // 2


@lru_cache(maxsize=1 << 12)
def _other_lines(n: int, blocks: Blocks) -> Blocks:
    even, odd = (
        tuple(choice ^ (1 << line_count(n, parity)) - 1 for choice in block)
        for parity, block in enumerate(blocks)
    )
    return even, odd


@lru_cache(maxsize=1 << 16)
def moments(choice: int, parity: int) -> tuple[int, int]:
    """The sum of some even or odd lines, and the sum of their squares.

    >>> moments(0b101, 1)
    (6, 26)
    """
    lines = [2 * i + parity for i in range(choice.bit_length()) if choice >> i & 1]
    return sum(lines), sum(line**2 for line in lines)


@lru_cache(maxsize=1 << 12)
def _most_squares(block: Block, parity: int) -> list[tuple[int, int]]:
    """For each sum that the choices have, the greatest sum of squares."""
    return list(dict(sorted(moments(choice, parity) for choice in block)).items())


def _fits_colour(n: int, colour: int, queens: int) -> bool:
    """False if so many queens cannot stand on one colour, for the reason in `Box.slack`.

    >>> _fits_colour(28, LIGHT, 22), _fits_colour(28, LIGHT, 24)
    (True, False)
    """
    lines = sorted(((2 * line - (n - 1)) ** 2 for line in range(n)), reverse=True)
    rising = sorted(4 * (total - (n - 1)) ** 2 for total in range(colour, 2 * n - 1, 2))
    falling = sorted(4 * gap**2 for gap in range(1 - n, n) if gap % 2 == colour)
    return sum(rising[:queens]) + sum(falling[:queens]) <= 4 * sum(lines[:queens])


class Recipe(NamedTuple):
    """The sizes that decide a split. A checkpoint names its recipe, so none may ever change.

    Each is a function of n, and some also of the number of queens on a family's fullest grid.
    """

    name: str
    order: Order  # A sort key. Blocks are runs of choices in this order.
    block_size: Callable[[int, int], int]
    boxes_per_strip: Callable[[int], int]
    strips_per_part: Callable[[int], int]
    is_cyclic: Callable[[int, int], bool] = lambda n, queens: False


def placements_per_slot(n: int, queens: int) -> Fraction:
    """About how many ways there are to fill given rows and columns of a quarter of the board.

    Two queens on a grid of n/2 lines share a diagonal about 3 times in n.

    >>> round(placements_per_slot(28, 7)), round(placements_per_slot(28, 9))
    (467, 6136)
    """
    apart = Fraction(max(n - 3, 1), n)
    return math.factorial(queens) * apart ** math.comb(queens, 2)


def is_dense(n: int, queens: int) -> bool:
    """Whether so many queens of one colour fit together often enough to try all pairs of grids.

    A small board is done so anyway, which spares it the compile of the other method.
    """
    return queens <= 10 or (queens <= 12 and (2 * queens <= n or n <= 16))


def _by_moments(choice: int) -> tuple[int, ...]:
    """Equal sums make few masks, and equal squares a tight bound. Every other sum runs back."""
    total, squares = moments(choice, 0)
    return total, -squares if total % 4 else squares, choice


def block_for(n: int, queens: int, placements: int) -> int:
    """The size of the blocks that give a grid about so many placements."""
    return max(math.isqrt(int(placements / placements_per_slot(n, queens))), 1)


def _by_size(values: dict[int, int]) -> Callable[[int], int]:
    """Each value holds for the boards up to its key."""
    return lambda n: next(value for largest, value in values.items() if n <= largest)


def _first_block_size(n: int, queens: int) -> int:
    crowded = {8: 20, 9: 12, 10: 6} if n <= 24 else {8: 12, 9: 6, 10: 2}
    return 26 if queens <= 7 else crowded.get(queens, 1)


def _second_block_size(n: int, queens: int) -> int:
    return min(block_for(n, queens, 4_000_000), 32 if n <= 18 else 44 if n <= 24 else 36)


def _third_is_cyclic(n: int, queens: int) -> bool:
    """A necklace has choices of many sums, which makes many masks. The slide must repay that."""
    return n % 2 == 0 and placements_per_slot(n, queens) <= 2500


def _third_block_size(n: int, queens: int) -> int:
    """Larger blocks make larger groups, until the tallies or the placements outgrow the memory."""
    if _third_is_cyclic(n, queens):
        return min(block_for(n, queens, 20_000_000), 72 if n <= 24 else 98)
    return min(block_for(n, queens, 12_000_000), 72)


RECIPES = {
    recipe.name: recipe
    for recipe in [
        Recipe(
            "colours-1",
            order=lambda choice: (choice,),
            block_size=_first_block_size,
            boxes_per_strip=lambda n: 1,
            strips_per_part=_by_size({18: 8, 21: 32, 32: 128}),
        ),
        Recipe(
            "colours-2",
            order=_by_moments,
            block_size=_second_block_size,
            boxes_per_strip=_by_size({22: 1, 32: 8}),
            strips_per_part=_by_size({18: 4, 24: 8, 26: 32, 28: 64, 30: 1024, 32: 8192}),
        ),
        Recipe(
            "colours-3",
            order=_by_moments,
            block_size=_third_block_size,
            boxes_per_strip=lambda n: 1,
            strips_per_part=_by_size({26: 16, 28: 32, 30: 1024, 32: 16384}),
            is_cyclic=_third_is_cyclic,
        ),
    ]
}


class Split:
    """The parts of the count for an n×n board, numbered from 0. Boxes are made on demand."""

    def __init__(self, n: int, recipe: Recipe) -> None:
        self.n, self.name = n, recipe.name
        # A mirror swaps the colours of an even board, so the families with more dark queens than
        # light ones need no counting there.
        most = n if n % 2 else n // 2
        self.families = [
            BoxFamily(n, dark // 2, recipe)
            for dark in range(n % 2, most + 1, 2)
            if _fits_colour(n, DARK, dark) and _fits_colour(n, LIGHT, n - dark)
        ]
        strips = sum(family.strips for family in self.families)
        self.parts = max(-(-strips // recipe.strips_per_part(n)), 1)
        # With no factor in common with any family's size, the stride samples all kinds of box.
        # So parts take about equally long, and the time left can be told from the parts done.
        while any(math.gcd(self.parts, family.strips) > 1 for family in self.families):
            self.parts += 1

    def boxes(self, part: int) -> Iterator[Box]:
        """The boxes that a part has to count."""
        first = part
        for family in self.families:
            for number in range(first, family.strips, self.parts):
                yield from family.strip(number)
            first = (first - family.strips) % self.parts


@lru_cache(maxsize=4)
def split_of(n: int, name: str | None = None) -> Split:
    """A split for an n×n board, by default the quickest. Small boards gain nothing by the third."""
    return Split(n, RECIPES[name or ("colours-2" if n < 23 else "colours-3")])


class BoxFamily:
    """The boxes that have a dark queen on `odd_queens` of the odd rows.

    Dark squares join even rows to even columns and odd rows to odd columns. It follows that as
    many odd columns have a dark queen, and `odd_queens + n % 2` of the even rows and columns.
    """

    def __init__(self, n: int, odd_queens: int, recipe: Recipe) -> None:
        even_queens = odd_queens + n % 2
        self.n, self.dark_queens = n, even_queens + odd_queens
        self.fullest_grid = max(even_queens, n // 2 - odd_queens)
        self._balanced = 4 * odd_queens == n
        self._cyclic = recipe.is_cyclic(n, self.fullest_grid)
        self.copies = 1 if n % 2 or self._balanced else 2  # With its mirror image.
        self.even_choices = _choices(line_count(n, 0), even_queens)
        self.odd_choices = _choices(line_count(n, 1), odd_queens)

        size = recipe.block_size(n, self.fullest_grid)
        cut = partial(_cut_in_twins, size=size, order=recipe.order)

        # `_twins` has the numbers of the blocks' images under the symmetries that `_images` uses.
        mirrors = [partial(_mirror, line_count(n, parity)) for parity in (0, 1)]
        other = (2 ** (n // 2) - 1).__xor__ if self._balanced else int  # The other colour's lines.
        if n % 2:
            even, odd = cut(self.even_choices, mirrors[0]), cut(self.odd_choices, mirrors[1])
            self._twins = _numbers_of(even, mirrors[0]), _numbers_of(odd, mirrors[1])
        elif self._cyclic:
            even = odd = _cut_in_necklaces(self.even_choices, size, n // 2, (mirrors[0], other))
            self._twins = _numbers_of(even, mirrors[0]), _numbers_of(even, other)
        else:
            even = cut(self.even_choices, other)
            odd = [tuple(map(mirrors[1], block)) for block in even]
            self._twins = _numbers_of(even, other), _numbers_of(even, other)
        self._even, self._odd = even, odd
        self._runs = _chop(range(len(even)), recipe.boxes_per_strip(n))
        self.strips = len(even) * len(self._runs) * len(odd) ** 2

    def strip(self, number: int) -> Iterator[Box]:
        """The boxes of a strip, but for those that another of their orbit stands for."""
        even, odd = self._even, self._odd
        rows, columns = divmod(number, len(self._runs) * len(odd))
        (a, b), (run, d) = divmod(rows, len(odd)), divmod(columns, len(odd))
        for c in self._runs[run]:
            images = self._images(a, b, c, d)
            orbit = {*images, *(image[2:] + image[:2] for image in images)}  # And transposed.
            if (a, b, c, d) == min(orbit):
                # Cyclic boxes have four times the slots, and so each solution four times.
                weight = Fraction(len(orbit) * self.copies, 4 if self._cyclic else 1)
                yield Box((even[a], odd[b]), (even[c], odd[d]), weight, self._cyclic)

    def _images(self, a: int, b: int, c: int, d: int) -> list[Address]:
        """The boxes of this family that mirrors and the half turn map a box onto."""
        if self._cyclic:
            mirror, other = self._twins
            images = [(a, b, c, d), (b, a, d, c)]  # The same slots, by other names.
            images += [(mirror[a], mirror[b], c, d) for a, b, c, d in images]
            images += [(a, b, mirror[c], mirror[d]) for a, b, c, d in images]
            exchanged = [(other[a], other[b], other[d], other[c]) for a, b, c, d in images]
            return images + exchanged if self._balanced else images
        even, odd = self._twins
        ta, tb, tc, td = even[a], odd[b], even[c], odd[d]
        if self.n % 2:  # Each mirror reverses the rows alone or the columns alone.
            return [(a, b, c, d), (ta, tb, c, d), (a, b, tc, td), (ta, tb, tc, td)]
        # A half turn swaps even lines with odd ones. A mirror exchanges the colours too.
        mirrored = [(ta, tb, td, tc), (tb, ta, tc, td)] if self._balanced else []
        return [(a, b, c, d), (b, a, d, c), *mirrored]


def _choices(lines: int, queens: int) -> list[int]:
    return sorted(map(sum, combinations([1 << line for line in range(lines)], queens)))


def _mirror(lines: int, choice: int) -> int:
    return int(f"{choice:0{lines}b}"[::-1], 2)


def _necklace(lines: int, choice: int) -> Block:
    """A choice's rotations.

    >>> _necklace(4, 0b0011)
    (3, 6, 9, 12)
    """
    twice = choice << lines | choice
    return tuple(sorted({twice >> turn & (1 << lines) - 1 for turn in range(lines + 1)}))


def _cut_in_necklaces(
    choices: list[int], size: int, lines: int, symmetries: Sequence[Symmetry]
) -> list[Block]:
    """Blocks of whole necklaces, which each symmetry maps onto blocks."""

    def images_of(block: Block) -> list[Block]:
        images = [block]
        for symmetry in symmetries:
            images += [tuple(map(symmetry, image)) for image in images]
        return images

    def by_sums(necklace: Block) -> tuple[int, int, Block]:
        """Necklaces whose choices have the same few sums belong together."""
        sums = [moments(choice, 0)[0] // 2 for choice in necklace]
        step = math.gcd(lines, necklace[0].bit_count()) or 1
        return sums[0] % step, sum(each**2 for each in sums) // len(sums), necklace

    # The least necklace of each orbit, kept apart by the symmetries that leave it unchanged.
    kinds = defaultdict(list)
    for necklace in sorted({_necklace(lines, choice) for choice in choices}, key=by_sums):
        images = [tuple(sorted(image)) for image in images_of(necklace)]
        if necklace == min(images, key=by_sums):
            kinds[tuple(image == necklace for image in images)].append(necklace)
    blocks: dict[frozenset[int], Block] = {}
    for necklaces in kinds.values():
        for run in _chop(range(len(necklaces)), max(size // max(lines, 1), 1)):
            for block in images_of(tuple(choice for i in run for choice in necklaces[i])):
                blocks.setdefault(frozenset(block), block)
    return list(blocks.values())


def _cut_in_twins(choices: list[int], image: Symmetry, size: int, order: Order) -> list[Block]:
    """Blocks that a symmetry swaps in twos, and then those whose every choice it leaves."""
    choices = sorted(choices, key=order)
    lower = _chop([each for each in choices if order(each) < order(image(each))], size)
    fixed = _chop([each for each in choices if each == image(each)], size)
    return [twin for block in lower for twin in (block, tuple(map(image, block)))] + fixed


def _numbers_of(blocks: list[Block], image: Symmetry) -> list[int]:
    """The number of each block's image."""
    numbers = {choice: number for number, block in enumerate(blocks) for choice in block}
    return [numbers[image(block[0])] for block in blocks]


def _chop(choices: Sequence[int], size: int) -> list[Block]:
    """As few runs of at most `size` as can be, all about equally long."""
    total, runs = len(choices), -(-len(choices) // size)
    return [tuple(choices[total * i // runs : total * (i + 1) // runs]) for i in range(runs)]
