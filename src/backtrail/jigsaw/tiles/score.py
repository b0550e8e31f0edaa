"""Measure a result against the original picture, from the pixels of both."""

from collections import Counter
from dataclasses import asdict, dataclass, replace

import numpy as np

from backtrail.core.budget import Budget, as_budget
from backtrail.core.errors import InputError
from backtrail.core.words import plural
from backtrail.jigsaw.pictures.pixels import Pixels, as_array, narrowed, standard
from backtrail.jigsaw.tiles.cutting import (
    Numbers,
    Size,
    check_square,
    grid_shape,
    split,
    tiling,
)
from backtrail.jigsaw.tiles.matching import STRANGER, recognise
from backtrail.jigsaw.tiles.shared_tile import shared_tile
from backtrail.jigsaw.tiles.ways import MIRRORED, moved
from backtrail.jigsaw.tiles.wording import describe, percent

RIGHT_WAY_ROUND = 0.75
"""A mirror image keeps about half of its pairs at most, so a better result is not flipped."""


@dataclass(frozen=True)
class Score:
    """How close a result is to its original. Shares run from 0 to 1."""

    neighbour: float
    """The share of the original's adjacent pairs that are adjacent, the same way round."""
    strict: float
    """The same, but a pair counts only if neither tile has a twin that might stand in for it."""
    direct: float
    """The share of tiles that are in their own place."""
    perfect: bool
    tile: Size | None
    """None if it was not given and the result is perfect, so that nothing shows it."""
    turn: int
    """The quarter turns anticlockwise of the whole result at which it scores best."""
    twins: int
    """How many of the original's tiles are pixel-identical to another."""
    changed: int
    """How many of the result's tiles were matched by likeness, since their pixels differ."""
    unknown: int
    """How many of the result's cells are holes, or like no tile of the original."""
    mirrored: bool = False
    """Whether the whole result was flipped left to right, before its `turn`."""

    @property
    def summary(self) -> str:
        """The figures and what qualifies them, one a line."""
        lines = [
            f"Neighbour accuracy  {percent(self.neighbour)}",
            f"Strict              {percent(self.strict)}",
            f"Direct accuracy     {percent(self.direct)}",
            f"Perfect             {'yes' if self.perfect else 'no'}",
        ]
        if self.tile:
            lines.append(f"Tile                {describe(self.tile)}")
        moves = ["mirrored"] if self.mirrored else []
        if self.turn:
            moves.append(f"turned {90 * self.turn}° anticlockwise")
        if moves:
            lines.append(f"The result was scored {' and '.join(moves)}.")
        if self.twins:
            lines.append(f"The strict figure gives no credit for {self.twins:,} identical tiles.")
        if self.changed:
            lines.append(f"Matched {plural(self.changed, 'changed tile')} by likeness.")
        if self.unknown:
            lines.append(f"Found no tile of the original in {plural(self.unknown, 'cell')}.")
        return "\n".join(lines)

    def to_json(self) -> dict[str, object]:
        return asdict(self) | {"tile": list(self.tile) if self.tile else None}


def score(
    original: object,
    result: object,
    tile: int | Size | None = None,
    rotated: bool | None = None,
    *,
    grid: int | Size | None = None,
    budget: Budget | None = None,
) -> Score:
    """Measure `result` against `original`, with pixel-identical tiles interchangeable.

    A `rotated` puzzle is scored at its best whole turn. Left out, `rotated` is found from the
    tiles, and so is their size: the largest at which the result is made of the original's tiles.
    A result that is a mirror image is flipped back, unless `rotated` is False.

    >>> original = np.arange(24, dtype=np.uint8).reshape(4, 6)
    >>> rolled = score(original, np.roll(original, 2, axis=1), tile=2)
    >>> rolled.neighbour == 5 / 7, rolled.direct
    (True, 0.0)
    """
    budget = as_budget(budget)
    before, after = narrowed(
        standard(as_array(original, "The original")), standard(as_array(result, "The result"))
    )
    attempts, refusals = [], []
    for way in (0,) if rotated is False else (0, MIRRORED, MIRRORED + 2):
        try:
            measured = _measure(before, moved(after, way), tile, grid, rotated, budget)
        except InputError as refusal:  # Such as that the two have no tiles in common.
            refusals.append(refusal)
            continue
        attempts.append(replace(measured, mirrored=way > 0, turn=(way + measured.turn) % 4))
        if measured.neighbour > RIGHT_WAY_ROUND or not (measured.changed or measured.unknown):
            break
    if not attempts:
        raise refusals[0]
    return max(attempts, key=lambda each: (each.neighbour, -each.changed - each.unknown))


def _measure(
    before: Pixels,
    after: Pixels,
    tile: int | Size | None,
    grid: int | Size | None,
    rotated: bool | None,
    budget: Budget,
) -> Score:
    size, shape = tiling(before, tile, grid, lambda: shared_tile(before, after, budget))
    if rotated and (tile is not None or grid is not None):
        check_square(size)
    result_shape = shape if after.shape == before.shape else grid_shape(after, size)
    _check_comparable(before, after, shape, result_shape)

    rotated = rotated if size[0] == size[1] else False
    seen = recognise(split(before, size, shape), split(after, size, result_shape), rotated, budget)
    scores = [
        _compare(
            seen.known.reshape(shape),
            np.rot90(looks.reshape(result_shape), turn),
            size,
            turn,
            seen.changed,
        )
        for turn, looks in enumerate(seen.found)
    ]
    best = max(scores, key=lambda each: (each.neighbour, each.direct))
    return replace(best, tile=None) if best.perfect and tile is None and grid is None else best


def _check_comparable(original: Pixels, result: Pixels, shape: Size, result_shape: Size) -> None:
    """A folder's result may have another shape, with a few holes, but not another scale."""
    counts = sorted(rows * columns for rows, columns in (shape, result_shape))
    if 2 * counts[0] < counts[1]:
        sizes = [describe((picture.shape[0], picture.shape[1])) for picture in (original, result)]
        raise InputError(
            f"The original is {sizes[0]}, but the result is {sizes[1]}. "
            "Give a result that was made from this picture."
        )


def _compare(wanted: Numbers, got: Numbers, tile: Size, turn: int, changed: int) -> Score:
    pairs = look_pairs(wanted)
    right = pairs & look_pairs(got)  # No pair counts more often than the original has it.
    copies = Counter(wanted.ravel().tolist())
    proven = sum(copies[first] == copies[second] == 1 for first, second, _ in right)
    rows, columns = np.minimum(wanted.shape, got.shape)
    in_place = int((wanted[:rows, :columns] == got[:rows, :columns]).sum())
    perfect = np.array_equal(wanted, got)
    return Score(
        neighbour=right.total() / pairs.total() if pairs else float(perfect),
        strict=proven / pairs.total() if pairs else float(perfect),
        direct=in_place / wanted.size,
        perfect=perfect,
        tile=tile,
        turn=turn,
        twins=sum(count for count in copies.values() if count > 1),
        changed=changed,
        unknown=int((got == STRANGER).sum()),
    )


def look_pairs(looks: Numbers) -> Counter[tuple[int, int, str]]:
    """How often each look lies left of, or above, each other look."""
    sides = {"left of": (looks[:, :-1], looks[:, 1:]), "above": (looks[:-1], looks[1:])}
    return Counter(
        (first, second, side)
        for side, (firsts, seconds) in sides.items()
        for first, second in zip(firsts.ravel().tolist(), seconds.ravel().tolist(), strict=True)
    )
