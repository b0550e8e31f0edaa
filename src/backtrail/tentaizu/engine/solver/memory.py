"""The memory of the tuned search.

The board is one flat array of `CELL` records, row by row, with a border of empty cells, so every
cell on the board has eight neighbours at the offsets in `steps`.

value     EMPTY or STAR once the search has assigned the cell, else OPEN
guess     the cell in a complete picture of the board; an assigned cell's guess is its value
broken    said of a hint that the guesses do not meet
literal   `2 * cell + value`: the claim that the cell has that value
nogood    literals that cannot all hold, learnt from a conflict
level     the number of decisions in force; what is assigned at level 0 is proved
s, now    in every kernel, the `State` and its record of counters

Invariant: a hint's `stars_left` and `empties_left` say how many more of its neighbours may be
assigned each value, and its `surplus` is its guessed stars less its number. Other cells keep the
same counters, far from zero, so that updating them needs no branch.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from backtrail.core.jit import kernel

EMPTY, STAR, OPEN = 0, 1, 2

# What a cell is. Every hint propagates, but only an ACTIVE one is repaired when it is broken.
PLAIN, SPARE, HINT, ACTIVE = 0, 1, 2, 3

# A reason is a hint's cell (above zero), minus a nogood's place (below zero), or one of these.
NO_REASON, TOTAL = 0, -1

# How a kernel ends.
SOLVED, IMPOSSIBLE, UNDECIDED, PAUSED = 0, 1, 2, 3

# A nogood in the `nogoods` array: a header, then its literals, of which the first two are watched.
# NEXT and NEXT + 1 link it to the other nogoods that watch the same two literals.
SIZE, LAST_USED, NEXT, LITERALS = 0, 1, 2, 4
FIRST_NOGOOD = 2  # Place 0 ends a list of watchers, and 1 would be mistaken for TOTAL.
NOGOOD_ROOM = 10_000

CELL = np.dtype(
    [
        ("kind", "i1"),
        ("value", "i1"),
        ("guess", "i1"),
        ("kept_guess", "i1"),  # The guess in the last solution that was kept.
        ("stars_left", "i1"),
        ("empties_left", "i1"),
        ("surplus", "i1"),
        ("weight", "i1"),  # What a star here adds to the total, once that is obeyed.
        ("found", "i1"),  # Bit n says that it is a star in the nth solution found.
        ("in_broken", "?"),
        ("in_changed", "?"),
        ("seen", "?"),  # Scratch for conflict analysis.
        ("level", "i8"),
        ("reason", "i8"),
        ("place", "i8"),  # Its index in `trail`.
        ("heat", "i8"),  # Its last index in `hot`.
    ],
    align=True,
)

COUNTERS = np.dtype(
    [
        (name, "i8")
        for name in (
            "level",
            "assigned",  # The length of `trail`,
            "propagated",  # and how much of it has been propagated.
            "culprit",  # The value of which the last conflict had too many.
            "clash",  # Whether a hint could not be met as the board was loaded.
            "found",  # The solutions that have been found,
            "wanted",  # and how many are looked for.
            "open",
            "spare",
            "floor",  # The fewest stars that the assigned cells and the weights allow,
            "ceiling",  # and the most.
            "guessed_stars",
            "kept_stars",
            "fewest",  # With the spare cells, these many stars
            "most",  # up to these many make the total.
            "any_total",
            "obey_total",  # Whether the total is a constraint, or only a wish.
            "broken_first",  # `broken` is a ring: these count what has left it
            "broken_last",  # and what has entered it.
            "changed",
            "hot",
            "next_hot",  # No cell in `hot` from this index on is open.
            "nogoods_end",
            "conflicts",
            "repair_conflicts",
            "last_restart",
            "cursor",  # The cell at which a paused pass goes on.
            "probing",  # Whether it paused in the middle of that cell's probe.
            "loose",  # The probes of this pass that found a solution,
            "undecided",  # and those that ran out of patience.
            "fuel",  # Steps left until the next pause.
            "random",
        )
    ],
    align=True,
)

Ints = NDArray[np.int64]


class State(NamedTuple):
    """Everything that one search knows. The lists' lengths are in `counters`."""

    counters: Any  # One COUNTERS record.
    cells: Any  # A CELL record for each cell.
    steps: Ints
    trail: Ints  # The assigned cells, in order.
    broken: Ints  # Hints that may be broken, oldest first.
    changed: Ints  # Cells whose guess may differ from `kept_guess`.
    hot: Ints  # Cells in the conflicts of this repair, the latest last.
    causes: Ints  # Scratch for conflict analysis,
    learnt: Ints  # and the cells of the nogood that it is making.
    watchers: Ints  # For each literal, the first nogood that watches it.
    nogoods: Ints


@kernel
def new_state(height: int, width: int) -> State:
    """Zeroed memory for a board. One border cell serves the end of a row and the next's start."""
    stride = width + 1
    size = (height + 2) * stride + 1
    steps = np.empty(8, np.int64)
    for side, place in enumerate((0, 1, 2, 3, 5, 6, 7, 8)):  # Places in a 3×3 square.
        steps[side] = (place // 3 - 1) * stride + place % 3 - 1
    ring = 1
    while ring < size:
        ring *= 2
    return State(
        counters=np.zeros(1, COUNTERS),
        cells=np.zeros(size, CELL),
        steps=steps,
        trail=np.empty(size, np.int64),
        broken=np.empty(ring, np.int64),
        changed=np.empty(size, np.int64),
        hot=np.empty(4 * size, np.int64),
        causes=np.empty(size, np.int64),
        learnt=np.empty(size, np.int64),
        watchers=np.zeros(2 * size, np.int64),
        nogoods=np.empty(NOGOOD_ROOM + 4 * size, np.int64),
    )
