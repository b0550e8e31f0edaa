"""Find the pieces that lie face down among others that lie face up.

Backs are plain and all of one colour, but so is a sky. What tells them apart is that a back is a
mirror image: its sides find good mates only once it is turned over. If every piece is face down,
nothing need be done: the puzzle is solved from behind.
"""

from collections.abc import Sequence

import numpy as np

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.edges import Mask
from backtrail.jigsaw.cardboard.comparing import as_seen
from backtrail.jigsaw.cardboard.piece import Sighting
from backtrail.jigsaw.cardboard.sides import Sides

PLAIN = 0.06
"""The colours round a back are usually this near to their middle, for their brightness."""
ONE_COLOUR = 0.1
TRIES = 3
CLEARLY = 0.25
"""Turning over must lower the log of the usual error by this much."""


def find_backs(pieces: Sequence[Sighting], budget: Budget) -> tuple[Mask, Mask]:
    """Which pieces must be turned over to match the rest, and which might be backs at all."""
    face_down = np.zeros(len(pieces), bool)
    suspects = _plain_sets(pieces)
    if not suspects or suspects[0].all():
        return face_down, face_down.copy()
    budget.report("Looking for pieces that lie face down")
    every = np.arange(len(pieces))
    errors = Sides(pieces, face_down, budget).best_errors(every, every)
    for chosen in suspects:
        turned = Sides(pieces, face_down | chosen, budget).best_errors(every, every)
        if (errors - turned).sum() > CLEARLY * min(chosen.sum(), (~chosen).sum()):
            face_down, errors = face_down | chosen, turned
    plain = np.any(suspects, axis=0)
    # If both faces are plain, either may be the front. Turn over as few as possible.
    return ~face_down if plain.all() and face_down.mean() > 0.5 else face_down, plain


def _plain_sets(pieces: Sequence[Sighting]) -> list[Mask]:
    """The largest sets of plain pieces of one colour, however well each is lit."""
    logs = np.log(np.array([piece.swatches[:, ::4] for piece in pieces]) + 20)
    colours = (as_seen(logs) * [0.6, 1, 1]).reshape(len(pieces), -1, 3)
    middles = np.median(colours, axis=1)
    plain = np.percentile(np.linalg.norm(colours - middles[:, None], axis=2), 75, axis=1) < PLAIN
    sets: list[Mask] = []
    while plain.any() and len(sets) < TRIES:
        samples = middles[plain][:: 1 + plain.sum() // 100]
        alike = plain & (np.linalg.norm(middles - samples[:, None], axis=2) < ONE_COLOUR)
        sets.append(alike[alike.sum(axis=1).argmax()])
        plain = plain & ~sets[-1]
    return sets
