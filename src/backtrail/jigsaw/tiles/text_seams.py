"""The cost of a seam in print: ink on plain paper, where most pixels say nothing.

What a true seam looks like is learned from cuts through the puzzle's own tiles, so no script, font
or size is assumed. There are two kinds of evidence.

Strokes  Where a row of pixels meets a cut, it gets a *code*: whether it ends in ink or in paper,
         how long that run is, and which way its end slants. Counting the pairs of codes at the
         inside cuts gives the log odds that such a pair is a true seam and not a chance one.
Lines    Text runs level, at an even pitch. A tile's *phase* is how far below the start of a line
         its top lies. Tiles side by side have one phase, and the tile below is one tile's height
         further on. The phases and the profile of a line are found by expectation maximisation.
"""

import numpy as np
from scipy import ndimage
from scipy.spatial.distance import cdist

from backtrail.core.budget import Budget
from backtrail.io.pixels import Pixels, on_white
from backtrail.jigsaw.assembly.costs import IMPOSSIBLE, SeamCosts
from backtrail.jigsaw.assembly.edges import BOTTOM, LEFT, RIGHT, TOP, Floats, Numbers

MAX_TEXT_TILES = 1500
MAX_TEXT_PIXELS = 2**24
"""Larger puzzles of print are solved as photos are."""
GRAIN = 0.15
"""A pixel with less than this share of full ink is paper."""
STROKE_WEIGHT = 0.1
"""The rows of pixels through one stroke are far from independent."""
OUTLINE_WEIGHTS = (4.0, 1.5)
"""For tiles that hold parts of a few letters, and for those that hold several lines."""
MARGIN = 2.0
"""The log odds that deep bare paper at a tile's top or bottom is the page's margin."""

INK_RUNS = (0.15, 0.5, 1, 1.5, 2.2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13.5, 16, 20)
PAPER_RUNS = (1.5, 2.5, 3.5, 5, 7, 10, 14, 20, 28)
"""The lengths, in pixels, at which one code gives way to the next."""
SLANTS = (-1.5, -0.3, 0.3, 1.5)
CODES = (len(INK_RUNS) + len(PAPER_RUNS) + 2) * (len(SLANTS) + 1)
LEARNED_PIXELS = 2**21
USUAL_BREAK = 0.01
"""A break of this much ink, for each pixel of the seam, is usual in a true one."""
PRIOR = 3.0
"""So many chance pairs are added to each count, so that rare codes say little."""

PHASES = 96
ROUNDS = 6
EVIDENCE = 25.0
"""How many independent marks a tile with the usual amount of ink is worth."""
LEVEL = 8.0
CROWDED = 3.0
UNEVEN = 1e-3
"""The chance that a seam breaks the pitch, as at a heading."""


def read_ink(tiles: Pixels) -> Floats | None:
    """Tile × row × column, from 0 for paper to 1. None unless the tiles are print.

    In print most pixels are paper, nearly every tile shows some, and ink is far from its colour.
    """
    count, height, width, _ = tiles.shape
    too_large = count > MAX_TEXT_TILES or count * height * width > MAX_TEXT_PIXELS
    if too_large or min(height, width) < 12:
        return None
    sample = on_white(tiles[:, :: 1 + height // 9, :: 1 + width // 9]).astype(np.float32)
    paper = np.median(sample.reshape(-1, sample.shape[3]), axis=0)
    depth = np.abs(sample - paper).max(axis=3)
    full = float(np.quantile(depth, 0.995))
    bare = (depth < GRAIN * full / 2).mean(axis=(1, 2))
    inked = depth[depth > GRAIN * full]
    if full < 64 or bare.mean() < 0.55 or np.median(inked) < full / 2:
        return None
    if np.mean(bare[bare < 1] > 0.2) < 0.95:
        return None
    ink = np.abs(on_white(tiles) - paper).max(axis=3) / full
    return np.asarray((ink - GRAIN) / (1 - 2 * GRAIN)).clip(0, 1).astype(np.float32)


class TextSeams(SeamCosts):
    """`across` and `down` are tile × tile: the log odds that the second follows the first.

    They have one more row and column, for the bare paper beyond the page's edge.
    """

    def __init__(self, ink: Floats, budget: Budget) -> None:
        self.count, self.rotated, self.budget = len(ink), False, budget
        budget.report("Learning the print")
        self.ink = ink
        *by_lines, self.shows_pitch = _line_odds(ink)
        ink = np.concatenate([ink, np.zeros_like(ink[:1])])
        weight = OUTLINE_WEIGHTS[self.shows_pitch]
        # Down the page, the room between lines is left to `_line_odds`.
        self.across, self.down = (
            STROKE_WEIGHT * _stroke_odds(view, gaps) + weight * _outline_odds(view)
            for view, gaps in ((ink, True), (ink.mT, False))
        )
        if self.shows_pitch:
            bare = self.ink.max(axis=2) == 0
            for wall, rows in (self.down[-1], bare), (self.down[:, -1], bare[:, ::-1]):
                room = np.logical_and.accumulate(rows, axis=1).mean(axis=1)
                wall[:-1] += MARGIN * np.minimum(4 * room, 1)
        for odds, lines in zip((self.across, self.down), by_lines, strict=True):
            odds[:-1, :-1] += lines
            # Two margins that meet must gain as much as they would at the edge, and no more.
            half = odds[-1, -1] / 2
            odds[-1] -= half
            odds[:, -1] -= half
            np.fill_diagonal(odds[:-1, :-1], -IMPOSSIBLE)
        by_side = {TOP: self.down.T, RIGHT: self.across, BOTTOM: self.down, LEFT: self.across.T}
        self._odds = np.stack([by_side[side] for side in range(4)], axis=1)[:-1]
        self._odds = self._odds.reshape(4 * self.count, -1)  # Edge × tile.
        par = np.sort(self._odds[:, :-1])[:, -min(2, self.count)]
        self.walls = self._odds[:, -1] - par.clip(min=0) / 2

    def costs(self, edges: Numbers, mates: Numbers) -> Floats:
        return -self._odds[edges, mates // 4]

    def table(self, edges: Numbers, mates: Numbers) -> Floats:
        return -self._odds[edges].take(mates // 4, axis=1)


def _stroke_odds(ink: Floats, gaps: bool) -> Floats:
    """Left tile × right tile: the log odds of the seam, summed over its rows of pixels.

    Without `gaps`, how far the paper reaches says nothing.
    """
    count, height, width = ink.shape
    leftward, rightward = _codes(ink, gaps), _codes(ink[..., ::-1], gaps)[..., ::-1]
    some = slice(None, None, 1 + ink.size // LEARNED_PIXELS)
    middle = np.arange(width // 4, width - width // 4)  # Further out, the tile cuts runs short.
    pairs = leftward[some][..., middle - 1].astype(np.intp) * CODES + rightward[some][..., middle]
    seen = np.bincount(pairs.ravel(), minlength=CODES**2).reshape(CODES, CODES)
    chance = np.outer(seen.sum(axis=1), seen.sum(axis=0)) / seen.sum()
    prior = PRIOR * np.minimum(1, 0.1 + 1 / (1 + chance))
    odds = np.log((seen + prior) / (chance + PRIOR)).astype(np.float32)
    total = np.zeros((count, count), np.float32)
    for row in range(height):
        total += odds[leftward[:, row, -1]][:, rightward[:, row, 0]]
    return total


def _outline_odds(ink: Floats) -> Floats:
    """Left tile × right tile: how exactly the letters' outlines meet, up to 0 for no break at all.

    Codes are too coarse to tell one stem from another. An outline that jumps by a pixel does.
    """
    ahead = [1.5 * ink[..., last] - 0.5 * ink[..., before] for last, before in ((-1, -2), (0, 1))]
    breaks = cdist(*(ndimage.gaussian_filter1d(side, 1.5) for side in ahead), "cityblock")
    return np.asarray(-np.log1p(breaks / (USUAL_BREAK * ink.shape[1])), np.float32)


def _codes(ink: Floats, gaps: bool) -> Numbers:
    """For each pixel, the code of the run that ends there, coming from the left."""
    longest = min(ink.shape[2] // 2, 40)
    runs = np.empty(ink.shape[::-1], np.float32)  # Ink counts up, and paper down.
    run = np.zeros(runs.shape[1:], np.float32)
    for x, column in enumerate(np.ascontiguousarray(ink.T)):
        run = np.where(column > 0, run.clip(min=0) + column, run.clip(max=0) - 1)
        runs[x] = run.clip(-longest if gaps else -2, longest)
    bounds = np.r_[-np.array(PAPER_RUNS[::-1]), 0, INK_RUNS]
    lengths = np.digitize(runs, bounds).astype(np.int16)
    near = np.pad(runs.clip(-3, 3), ((0, 0), (1, 1), (0, 0)), mode="edge")
    slants = np.digitize(near[:, 2:] - near[:, :-2], SLANTS).astype(np.int16)
    return np.asarray((lengths * (len(SLANTS) + 1) + slants).T)


def _line_odds(ink: Floats) -> tuple[Floats, Floats, bool]:
    """Tile × tile: the log odds that the second lies right of the first, and that it lies below.

    Last comes whether the tiles are high enough to show the pitch.
    """
    marks = _marks(ink)
    if (rough := _pitch(marks)) is None:
        return _level_odds(marks), _crowding_odds(marks), False
    fits = {pitch: _phases(marks, pitch) for pitch in rough + np.linspace(-0.75, 0.75, 7)}
    pitch = max(fits, key=lambda pitch: fits[pitch][0])
    phases = ndimage.gaussian_filter1d(fits[pitch][1], 0.5 * PHASES / pitch, mode="wrap")
    below = np.roll(phases, round(ink.shape[1] / pitch * PHASES), axis=1)
    below = ndimage.gaussian_filter1d(below, 0.8 * PHASES / pitch, mode="wrap")
    across, down = (np.log(PHASES * first @ phases.T + UNEVEN) for first in (phases, below))
    return across, down, True


def _marks(ink: Floats) -> Floats:
    """Tile × row × kind: how much ink the row has, how much starts there, and how much stops."""
    change = np.diff(ink, axis=1, prepend=ink[:, :1])
    kinds = [ink.mean(axis=2), change.clip(min=0).mean(axis=2), (-change).clip(min=0).mean(axis=2)]
    marks = np.stack(kinds, axis=2)
    return np.asarray(marks / (marks.sum(axis=1).mean(axis=0) + 1e-9) * EVIDENCE / 3)


def _pitch(marks: Floats) -> int | None:
    """The distance at which the rows' ink repeats, if a tile is high enough to show it."""
    rows = np.sqrt(marks[..., 0])
    rows = rows - rows.mean(axis=1, keepdims=True)
    lags = np.arange(1, int(rows.shape[1] * 0.8))[:400]
    alike = np.array([(rows[:, lag:] * rows[:, :-lag]).mean() for lag in lags])
    alike /= np.square(rows).mean() + 1e-9
    alike[np.minimum.accumulate(alike) > -0.1] = -1  # Before the first gap between lines.
    if alike.max() < 0.3:
        return None
    first = int(np.argmax(alike > 0.7 * alike.max()))  # Twice the pitch repeats as well.
    best = first + int(alike[first : first + first // 3 + 1].argmax())
    return int(lags[best]) if best < len(lags) - 1 else None


def _phases(marks: Floats, pitch: float) -> tuple[float, Floats]:
    """How well this pitch explains the marks, and tile × phase: the chance of each phase."""
    height = marks.shape[1]
    waves = np.exp(-2j * np.pi * np.outer(np.arange(height) / pitch, np.arange(PHASES // 2 + 1)))
    waves *= np.exp(-2 * (np.pi * 0.6 * np.arange(PHASES // 2 + 1) / pitch) ** 2)  # A slight blur.
    folded = marks.mT @ waves  # Tile × kind × wave: the marks, wrapped round one line's height.
    line = (folded * np.exp(-1j * np.angle(folded[:, :1, 1:2]) * np.arange(PHASES // 2 + 1))).sum(0)
    for _ in range(ROUNDS):
        profile = np.fft.irfft(line, PHASES).clip(min=0)
        profile = np.log(profile / (profile.mean(axis=1, keepdims=True) + 1e-9) + 0.02)
        fits = np.fft.irfft((folded.conj() * np.fft.rfft(profile)).sum(axis=1), PHASES)
        chances = np.exp(fits - fits.max(axis=1, keepdims=True))
        chances /= chances.sum(axis=1, keepdims=True)
        line = (folded * np.fft.rfft(chances)[:, None]).sum(axis=0)
    return float(fits.max(axis=1).sum()), chances


def _crowding_odds(marks: Floats) -> Floats:
    """With no pitch to go by: a line of text leaves some room above the next."""
    inked = marks[..., 0] > 0
    above, below = inked.argmax(axis=1), inked[:, ::-1].argmax(axis=1)
    shown, gaps = inked.any(axis=1), below[:, None] + above
    return np.asarray(
        -CROWDED * (np.outer(shown, shown) & (gaps > 0) & (gaps < inked.shape[1] / 2))
    )


def _level_odds(marks: Floats) -> Floats:
    """With no pitch to go by: how alike two tiles are in the rows where strokes start and stop."""
    edges = np.sqrt(ndimage.gaussian_filter1d(marks, 0.7, axis=1)).reshape(len(marks), -1)
    edges /= np.linalg.norm(edges, axis=1, keepdims=True) + 1e-9
    alike = edges @ edges.T
    shown = edges.any(axis=1)
    return np.asarray(LEVEL * (alike - 0.6) * np.outer(shown, shown))
