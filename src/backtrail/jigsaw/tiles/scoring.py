"""Measure a result against the original picture, from the pixels of both.

The measures are the neighbour and direct comparisons of Cho, Avidan and Freeman (2010). First the
original's tiles are recognised in the result, and given *labels*, which pixel-identical tiles share
when they lie the same way up. The tiles of a lossy copy are paired with their originals as an
assignment problem, a band of about one brightness at a time, since compression hardly changes that.

A good result has no seams to give the tile size away. It is still made of the original's tiles,
though, and the largest size for which that holds is the one to score with.
"""

import itertools
import math
from collections import Counter
from dataclasses import asdict, dataclass, replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from backtrail.core.budget import Budget, as_budget
from backtrail.core.errors import InputError
from backtrail.core.words import plural
from backtrail.io.pixels import (
    YCBCR,
    Pixels,
    Size,
    as_array,
    describe_size,
    eight_bit,
    narrowed,
    on_white,
    standard,
)
from backtrail.jigsaw.assembly.edges import MIRRORED, Floats, Numbers, oriented
from backtrail.jigsaw.tiles.continuity import mean_squares
from backtrail.jigsaw.tiles.grid import MAX_TILES, check_square, digests, grid_from_corner, split

SURELY_NOT_MIRRORED = 0.75
"""A mirror image keeps about half of its pairs at most, so a better result is not flipped."""
UNKNOWN = -1  # The label of a hole, or of a tile that is none of the original's.
BAND = 800
SAMPLED_SIDE = 28
# The root mean square, of 255, past which a tile is another tile. Coarse JPEG changes far less.
MAX_CHANGE = 40
# Colour counts for less than brightness, since JPEG keeps it worse.
TO_SHADES = YCBCR.T * np.array([1, 0.3, 0.3], np.float32)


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
            lines.append(f"Tile                {describe_size(self.tile)}")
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
    for orientation in (0,) if rotated is False else (0, MIRRORED, MIRRORED + 2):
        try:
            measured = _measure(before, oriented(after, orientation), tile, grid, rotated, budget)
        except InputError as refusal:  # Such as that the two have no tiles in common.
            refusals.append(refusal)
            continue
        attempts.append(
            replace(measured, mirrored=orientation > 0, turn=(orientation + measured.turn) % 4)
        )
        if measured.neighbour > SURELY_NOT_MIRRORED or not (measured.changed or measured.unknown):
            break
    if not attempts:
        raise refusals[0]
    return max(attempts, key=lambda each: (each.neighbour, -each.changed - each.unknown))


def percent(share: float) -> str:
    """A share rounded down, so that 100% means all.

    >>> percent(0.9999), percent(0.29), percent(1)
    ('99.9%', '29%', '100%')
    """
    return f"{math.floor(share * 1000 + 1e-9) / 10:g}%"


def _measure(
    before: Pixels,
    after: Pixels,
    tile: int | Size | None,
    grid: int | Size | None,
    rotated: bool | None,
    budget: Budget,
) -> Score:
    wanted = _shared_tile(before, after, budget) if tile is grid is None else tile
    known = grid_from_corner(before, wanted, grid)
    size, shape = known.tile, known.shape
    if rotated and (tile is not None or grid is not None):
        check_square(size)
    found = known if after.shape == before.shape else grid_from_corner(after, size)
    fewer, more = sorted(map(math.prod, (shape, found.shape)))
    if 2 * fewer < more:  # A folder's result may have a few holes, but not another scale.
        raise InputError(
            f"The original is {describe_size(before.shape[:2])}, but the result is "
            f"{describe_size(after.shape[:2])}. Give a result that was made from this picture."
        )
    rotated = rotated if size[0] == size[1] else False
    labels, seen, changed = _recognise(known.cut(before), found.cut(after), rotated, budget)
    # One more turn takes a label to another. The extra last entry keeps an unknown tile unknown.
    after_turn = np.full(labels.max() + 2, UNKNOWN)
    after_turn[labels] = np.roll(labels, -1, axis=0)
    scores, seen = [], seen.reshape(found.shape)
    for turn in range(len(labels)):
        scores.append(_compare(labels[0].reshape(shape), seen, size, turn, changed))
        seen = np.rot90(after_turn[seen])
    best = max(scores, key=lambda each: (each.neighbour, each.direct))
    return replace(best, tile=None) if best.perfect and tile is None and grid is None else best


def _compare(wanted: Numbers, got: Numbers, tile: Size, turn: int, changed: int) -> Score:
    pairs = label_pairs(wanted)
    right = pairs & label_pairs(got)  # No pair counts more often than the original has it.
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
        unknown=int((got == UNKNOWN).sum()),
    )


def label_pairs(labels: Numbers) -> Counter[tuple[int, int, str]]:
    """How often each label lies left of, or above, each other label."""
    sides = {"left of": (labels[:, :-1], labels[:, 1:]), "above": (labels[:-1], labels[1:])}
    return Counter(
        (first, second, side)
        for side, (firsts, seconds) in sides.items()
        for first, second in zip(firsts.ravel().tolist(), seconds.ravel().tolist(), strict=True)
    )


def _recognise(
    originals: Pixels, tiles: Pixels, rotated: bool | None, budget: Budget
) -> tuple[Numbers, Numbers, int]:
    """As `exact_labels`, but the other tiles are matched by likeness. Last comes their number."""
    may_turn = rotated is not False and tiles.shape[1] == tiles.shape[2]
    labels, found = exact_labels(originals, tiles, bool(rotated), budget)
    if may_turn and not rotated and len(_unmatched(tiles, found)):
        labels, found = exact_labels(originals, tiles, True, budget)

    changed = 0
    if len(waiting := _unmatched(tiles, found)):
        if may_turn and not rotated and not _seem_turned(originals, tiles, budget):
            labels, found = exact_labels(originals, tiles, False, budget)
            waiting = _unmatched(tiles, found)
        if len(spare := _unclaimed(labels, found)):
            partners, turns = _pair_up(originals[spare], tiles[waiting], len(labels) > 1, budget)
            found[waiting] = np.where(partners == UNKNOWN, UNKNOWN, labels[turns, spare[partners]])
            changed = int((partners != UNKNOWN).sum())
    return labels, found, changed


def exact_labels(
    originals: Pixels, tiles: Pixels, rotated: bool, budget: Budget
) -> tuple[Numbers, Numbers]:
    """The label of each original after each turn that is allowed, and of each tile as it lies."""
    budget.report("Comparing tiles")
    numbers: dict[bytes, int] = {}
    labels = []
    for turn in range(4 if rotated else 1):
        keys = digests(np.rot90(originals, turn, axes=(1, 2)), budget)
        labels.append([numbers.setdefault(key, len(numbers)) for key in keys])
    found = [numbers.get(key, UNKNOWN) for key in digests(tiles, budget)]
    return np.array(labels), np.array(found)


def _unmatched(tiles: Pixels, found: Numbers) -> Numbers:
    """The tiles that have no label and are not holes."""
    return np.flatnonzero((found == UNKNOWN) & tiles.any(axis=(1, 2, 3)))


def _unclaimed(labels: Numbers, found: Numbers) -> Numbers:
    """The originals that are left when each recognised tile has taken one."""
    # A kind is a tile whichever way up.
    kind_of = np.zeros(labels.max() + 1, np.intp)
    kind_of[labels] = labels.min(axis=0)
    claims = np.bincount(kind_of[found[found != UNKNOWN]], minlength=len(kind_of))
    spare = []
    for original, kind in enumerate(kind_of[labels[0]]):
        claims[kind] -= 1
        if claims[kind] < 0:
            spare.append(original)
    return np.array(spare, np.intp)


def _pair_up(
    originals: Pixels, tiles: Pixels, rotated: bool, budget: Budget
) -> tuple[Numbers, Numbers]:
    """For each tile, the original that it was (or `UNKNOWN`) and the turns that it has had."""
    known, found = _lined_up(originals, tiles, budget)
    turns = np.zeros(len(found), np.intp)
    changes = np.zeros(len(found))
    starts = [*range(0, len(found), BAND), *range(BAND // 2, len(found) - BAND // 2, BAND)]
    # The second pass, with the bands shifted by half, joins pairs that a band's end had parted.
    for start in budget.track("Matching changed tiles", starts):
        band = slice(start, start + BAND)
        partners, turns[band], changes[band] = _best_pairs(
            originals, known[band], tiles, found[band], rotated
        )
        known[band] = known[band][partners]
    known[changes > MAX_CHANGE**2] = UNKNOWN
    as_given = np.argsort(found)[-len(tiles) :]
    return known[as_given], turns[as_given]


def _seem_turned(originals: Pixels, tiles: Pixels, budget: Budget) -> bool:
    """Whether the tiles of middling brightness pair up far better when they may be turned."""
    known, found = _lined_up(originals, tiles, budget)
    start = max(0, len(found) - BAND) // 2
    band = slice(start, start + BAND)
    upright, turned = (
        _best_pairs(originals, known[band], tiles, found[band], rotated)[2].sum()
        for rotated in (False, True)
    )
    return bool(turned < 0.6 * upright)


def _lined_up(originals: Pixels, tiles: Pixels, budget: Budget) -> list[Numbers]:
    """The numbers of both stacks from dark to light, the shorter spread out with `UNKNOWN`."""
    length = max(len(originals), len(tiles))
    lines = []
    for stack in (originals, tiles):
        brightness = []
        for start in range(0, len(stack), BAND):
            budget.check()
            brightness.append(_shades(stack[start : start + BAND])[..., 0].mean(axis=(1, 2)))
        line = np.full(length, UNKNOWN)
        line[np.arange(len(stack)) * length // len(stack)] = np.argsort(np.concatenate(brightness))
        lines.append(line)
    return lines


def _best_pairs(
    originals: Pixels, known: Numbers, tiles: Pixels, found: Numbers, rotated: bool
) -> tuple[Numbers, Numbers, Floats]:
    """For each of `found`: its partner's place in `known`, its turns, its mean square change."""
    before, after = originals[known], _shades(tiles[found])
    changes = np.array(
        [
            mean_squares(after, _shades(np.rot90(before, turn, axes=(1, 2)))) * after.shape[3]
            for turn in range(4 if rotated else 1)
        ]
    )
    changes[:, found == UNKNOWN] = changes[:, :, known == UNKNOWN] = 0
    rows, partners = linear_sum_assignment(changes.min(axis=0))
    chosen = changes[:, rows, partners]
    return partners, chosen.argmin(axis=0), chosen.min(axis=0)


def _shades(tiles: Pixels) -> Floats:
    """The tiles' brightness and colour, at no more than `SAMPLED_SIDE` points a side."""
    down, across = (math.ceil(side / SAMPLED_SIDE) for side in tiles.shape[1:3])
    values = on_white(tiles[:, ::down, ::across]).astype(np.float32)
    if values.shape[-1] == 1:
        return values
    return (values.reshape(-1, 3) @ TO_SHADES).reshape(values.shape)


def _shared_tile(original: Pixels, result: Pixels, budget: Budget) -> Size:
    """The size of the tiles that the two pictures, of one depth and channels, have in common."""
    budget.report("Finding the tile size")
    tables = _summed_areas(original, budget), _summed_areas(result, budget)
    for tile in _candidates(original, result):
        budget.check()
        corners = (table[:: tile[0], :: tile[1]] for table in tables)
        known, found = (np.diff(np.diff(each, axis=0), axis=1) for each in corners)
        # Equal brightness is a quick first test. A hole has none, and is let off.
        if (found.any() or not known.any()) and np.isin(found[found > 0], known).all():
            tiles = split(result, tile)
            _, labels = exact_labels(split(original, tile), tiles, tile[0] == tile[1], budget)
            if not len(_unmatched(tiles, labels)):
                return tile
    raise InputError(
        "The result is not made of exact tiles of the original, so their size cannot be found. "
        "If it is a lossy copy, such as a JPEG, give the size.",
        option="tile",
    )


def _candidates(original: Pixels, result: Pixels) -> list[Size]:
    """Tile sizes whose remainder would be as it was, largest first."""
    height, width = result.shape[:2]
    reach = height, width  # How far down and across the tiles must reach.
    if original.shape == result.shape:
        differs = original != result
        rows, columns = differs.any(axis=(1, 2)), differs.any(axis=0).any(axis=1)
        if not rows.any():
            return [(height, width)]
        reach = int(np.flatnonzero(rows)[-1]) + 1, int(np.flatnonzero(columns)[-1]) + 1
    heights, widths = (
        [side for side in range(2, length + 1) if length % side == 0 or least % side == 0]
        for length, least in zip((height, width), reach, strict=True)
    )
    squares = [(side, side) for side in range(2, min(height, width) + 1)]
    fitting = [
        (h, w)
        for h, w in {*itertools.product(heights, widths), *squares}
        if height - height % h >= reach[0]
        and width - width % w >= reach[1]
        and all(0 < (len(p) // h) * (p.shape[1] // w) <= MAX_TILES for p in (original, result))
    ]
    return sorted(fitting, key=lambda size: (size[0] * size[1], size), reverse=True)


def _summed_areas(picture: Pixels, budget: Budget) -> Pixels:
    """The total brightness above and left of each point. It may wrap: differences stay right."""
    table = np.zeros((picture.shape[0] + 1, picture.shape[1] + 1), np.uint32)
    channels = picture.shape[2]
    for y, row in enumerate(picture):
        budget.check()
        table[y + 1, 1:] = eight_bit(row).cumsum(dtype=np.uint32)[channels - 1 :: channels]
        table[y + 1] += table[y]
    return table
