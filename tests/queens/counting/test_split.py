import hashlib
from collections import Counter
from itertools import product

import pytest

from backtrail.queens.counting import split
from tests.queens.counting.known import solutions


def dark_lines(squares):
    """A solution's choices: even rows, odd rows, even columns, odd columns."""
    dark = [square for square in squares if sum(square) % 2 == 0]
    return tuple(
        sum(1 << square[axis] // 2 for square in dark if square[axis] % 2 == parity)
        for axis in (0, 1)
        for parity in (0, 1)
    )


@pytest.mark.parametrize("block_size", [1, 2, 26])
@pytest.mark.parametrize("n", range(4, 9))
def test_the_weighted_boxes_hold_every_solution(n, block_size, monkeypatch):
    monkeypatch.setattr(split, "_block_size", lambda n, queens: block_size)
    by_choices = Counter(map(dark_lines, solutions(n)))
    cut = split.Split(n)
    boxes = [box for part in range(cut.parts) for box in cut.boxes(part)]
    inside = [sum(by_choices[key] for key in product(*box.rows, *box.columns)) for box in boxes]
    assert sum(box.weight * found for box, found in zip(boxes, inside, strict=True)) == (
        by_choices.total()
    )


def test_the_split_is_the_one_that_checkpoints_know():
    """If this fails, old checkpoints would give wrong totals. Give the split a new NAME."""
    digest = hashlib.sha256()
    for n in range(1, 33):
        cut = split.Split(n)
        sample = {0, cut.parts // 3, cut.parts - 1} if n > 18 else range(cut.parts)
        for part in sorted(sample):
            boxes = [(box.rows, box.columns, box.weight) for box in cut.boxes(part)]
            digest.update(repr((n, cut.parts, part, boxes)).encode())
    assert (split.NAME, digest.hexdigest()[:16]) == ("colours-1", "9f77a49e3ebdc323")
