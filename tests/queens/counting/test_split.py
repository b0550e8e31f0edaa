import hashlib
from collections import Counter
from itertools import islice, product

import pytest

from backtrail.queens.counting import split
from backtrail.queens.counting.split import RECIPES
from tests.queens.counting.known import on_own_diagonals, solutions


def dark_lines(squares):
    """A solution's choices: even rows, odd rows, even columns, odd columns."""
    dark = [square for square in squares if sum(square) % 2 == 0]
    return tuple(
        sum(1 << square[axis] // 2 for square in dark if square[axis] % 2 == parity)
        for axis in (0, 1)
        for parity in (0, 1)
    )


def slots_of(box, n):
    """Every slot as the choices of the dark squares, which in two phases are the light ones."""
    full = 2 ** (n // 2) - 1
    for a, b, c, d in product(*box.rows, *box.columns):
        yield a, b, c, d
        if box.cyclic:
            yield b, a, d, c
            yield full ^ b, full ^ a, full ^ c, full ^ d
            yield full ^ a, full ^ b, full ^ d, full ^ c


@pytest.mark.slow
@pytest.mark.parametrize("name", RECIPES)
@pytest.mark.parametrize(("block_size", "strip"), [(1, 3), (2, 1), (2, 2), (26, 8)])
@pytest.mark.parametrize("n", range(4, 9))
def test_the_weighted_boxes_hold_every_solution(n, block_size, strip, name):
    sizes = {"block_size": lambda n, queens: block_size, "boxes_per_strip": lambda n: strip}
    by_choices = Counter(map(dark_lines, solutions(n)))
    cut = split.Split(n, RECIPES[name]._replace(**sizes))
    boxes = [box for part in range(cut.parts) for box in cut.boxes(part) if box.slack(n) >= 0]
    inside = [sum(by_choices[key] for key in slots_of(box, n)) for box in boxes]
    assert sum(box.weight * found for box, found in zip(boxes, inside, strict=True)) == (
        by_choices.total()
    )


@pytest.mark.slow
def test_the_bound_rules_out_boxes_but_none_with_a_solution():
    cut = split.Split(13, RECIPES["colours-2"]._replace(block_size=lambda n, queens: 3))
    ruled_out = [box for part in range(cut.parts) for box in cut.boxes(part) if box.slack(13) < 0]
    assert len(ruled_out) > 10
    for box in ruled_out[::3]:
        colour = box.colours(13)[1]
        for a, b, c, d in product(*sum(box.lines(13, colour), ())):
            rows, columns = (
                [2 * i + p for p in (0, 1) for i in range(7) if pair[p] >> i & 1]
                for pair in ((a, b), (c, d))
            )
            assert not can_place(rows, set(columns), colour)


def can_place(rows, columns, colour, placed=()):
    squares = [(row, column) for row in rows[:1] for column in columns]
    return not rows or any(
        can_place(rows[1:], columns - {square[1]}, colour, (*placed, square))
        for square in squares
        if sum(square) % 2 == colour and on_own_diagonals((*placed, square))
    )


def test_the_checkpoint_of_28_queens_stays_small():
    assert split.split_of(28).parts * len("445812 12345678901234 0dbeaf6d\n") < 20e6


def weight_of(box):
    return (str(box.weight), "cyclic") if box.cyclic else int(box.weight)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("colours-1", "9f77a49e3ebdc323"),
        ("colours-2", "eb20b8c6244d27bc"),
        ("colours-3", "7485ce1a2c868771"),
    ],
)
def test_each_split_is_the_one_that_checkpoints_know(name, expected):
    """If this fails, old checkpoints would give wrong totals. Add a recipe with a new name."""
    digest = hashlib.sha256()
    for n in range(1, 33):
        cut = split.split_of(n, name)
        sample = {0, cut.parts // 3, cut.parts - 1} if n > 18 else range(cut.parts)
        for part in sorted(sample):
            boxes = [
                (box.rows, box.columns, weight_of(box)) for box in islice(cut.boxes(part), 200)
            ]
            digest.update(repr((n, cut.parts, part, boxes)).encode())
    assert digest.hexdigest()[:16] == expected
