"""Measure a result against the original picture, from the pixels of both."""

from collections import Counter
from dataclasses import asdict, dataclass

import numpy as np

from backtrail.budget import Budget
from backtrail.jigsaw.picture.matching import recognise
from backtrail.jigsaw.picture.tiles import Numbers, Pixels, Size, as_size, grid_shape, split


@dataclass(frozen=True)
class Score:
    """How close a result is. Shares run from 0 to 1."""

    neighbour: float
    strict: float
    direct: float
    perfect: bool
    turn: int

    def to_json(self) -> dict[str, object]:
        return asdict(self)


def score(
    original: Pixels,
    result: Pixels,
    tile: int | Size,
    rotated: bool = False,
    *,
    budget: Budget | None = None,
) -> Score:
    """Measure `result` against `original`."""
    size = as_size(tile, "tile size")
    known, found = recognise(
        split(original, size), split(result, size), rotated, budget or Budget()
    )
    wanted = known.reshape(grid_shape(original, size))
    shape = grid_shape(result, size)
    scores = [
        _compare(wanted, np.rot90(looks.reshape(shape), turn), turn)
        for turn, looks in enumerate(found)
    ]
    return max(scores, key=lambda score: (score.neighbour, score.direct))


def _compare(wanted: Numbers, got: Numbers, turn: int) -> Score:
    pairs = _pairs(wanted)
    right = pairs & _pairs(got)
    copies = Counter(wanted.ravel().tolist())
    proven = sum(copies[first] == copies[second] == 1 for first, second, _ in right)
    rows, columns = np.minimum(wanted.shape, got.shape)
    in_place = int((wanted[:rows, :columns] == got[:rows, :columns]).sum())
    total = max(pairs.total(), 1)
    perfect = np.array_equal(wanted, got)
    return Score(right.total() / total, proven / total, in_place / wanted.size, perfect, turn)


def _pairs(looks: Numbers) -> Counter[tuple[int, int, str]]:
    """How often each look lies left of, or above, each other look."""
    sides = {"left of": (looks[:, :-1], looks[:, 1:]), "above": (looks[:-1], looks[1:])}
    return Counter(
        (first, second, side)
        for side, (firsts, seconds) in sides.items()
        for first, second in zip(firsts.ravel().tolist(), seconds.ravel().tolist(), strict=True)
    )
