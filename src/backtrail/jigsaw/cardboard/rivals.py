"""Where a picture allows a piece several outlines, or either face, take what finds mates."""

from collections.abc import Sequence

import numpy as np

from backtrail.core.budget import Budget
from backtrail.jigsaw.assembly.edges import Mask
from backtrail.jigsaw.cardboard.backs import find_backs
from backtrail.jigsaw.cardboard.piece import Sighting
from backtrail.jigsaw.cardboard.sides import Sides

OTHER_OUTLINE, OTHER_FACE = 0.05, 0.3
"""By how much a rival must lower the log of the piece's usual error."""


def settle_doubts(pieces: Sequence[Sighting], budget: Budget) -> tuple[list[Sighting], Mask]:
    """Each piece or one of its rivals, and whether it lies face down."""
    face_down, plain = find_backs(pieces, budget)
    chosen = list(pieces)
    rivals = [(index, rival, False) for index, piece in enumerate(pieces) for rival in piece.rivals]
    rivals += [(index, pieces[index], True) for index in np.flatnonzero(plain).tolist()]
    if not rivals:
        return chosen, face_down
    budget.report("Choosing outlines")
    owners, outlines, flips = zip(*rivals, strict=True)
    every = np.r_[np.arange(len(pieces)), owners]
    faces = np.r_[face_down, face_down[list(owners)] ^ flips]
    disputed = np.flatnonzero(np.isin(every, owners))
    errors = np.zeros(len(every))
    errors[disputed] = Sides([*pieces, *outlines], faces, budget).best_errors(disputed, every)
    errors[len(pieces) :] += np.where(flips, OTHER_FACE, OTHER_OUTLINE)
    for index, (owner, outline, _) in enumerate(rivals, start=len(pieces)):
        if errors[index] < errors[owner]:
            chosen[owner], face_down[owner], errors[owner] = outline, faces[index], errors[index]
    return chosen, face_down
