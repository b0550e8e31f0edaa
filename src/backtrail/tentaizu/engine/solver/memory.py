"""The memory of the tuned search.

The board is one flat array of `CELL` records, row by row, with a border of empty cells, so every
cell on the board has eight neighbours at the offsets in `steps`.

value     EMPTY or STAR once the search has assigned the cell, else OPEN
phase     a cell's saved value in a complete picture of the board; once assigned, its value
broken    said of a hint that the phases do not meet
literal   `2 * cell + value`: the claim that the cell has that value
nogood    literals that cannot all hold, learnt from a conflict
level     the number of decisions in force; what is assigned at level 0 is proved
s, now    in every kernel, the `State` and its record of counters

Invariant: a hint's `stars_left` and `empties_left` say how many more of its neighbours may be
assigned each value, and its `surplus` is the stars in its phases less its number. Other cells keep
the same counters, far from zero, so that updating them needs no branch.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from backtrail.tentaizu.board import NEIGHBOURS

EMPTY, STAR, OPEN = 0, 1, 2

# What a cell is. Every hint propagates, but only an ACTIVE one is repaired when it is broken.
PLAIN, SPARE, HINT, ACTIVE = 0, 1, 2, 3

# A reason is a hint's cell (above zero), minus a nogood's place (below zero), or this.
NO_REASON = 0

# How a kernel ends.
SOLVED, IMPOSSIBLE, UNDECIDED, PAUSED = 0, 1, 2, 3

# A nogood in the `nogoods` array: a header, then its literals, of which the first two are watched.
# NEXT and NEXT + 1 link it to the other nogoods that watch the same two literals.
SIZE, LAST_USED, NEXT, LITERALS = 0, 1, 2, 4
FIRST_NOGOOD = 1  # Place 0 ends a list of watchers.
NOGOOD_ROOM = 10_000

CELL = np.dtype(
    [
        ("kind", "i1"),
        ("value", "i1"),
        ("phase", "i1"),
        ("kept_phase", "i1"),  # The phase in the last solution that was kept.
        ("stars_left", "i1"),
        ("empties_left", "i1"),
        ("surplus", "i1"),
        ("found", "i1"),  # Bit n says that it is a star in the nth solution found.
        ("in_broken", "?"),
        ("in_changed", "?"),
        ("seen", "?"),  # Scratch for conflict analysis.
        ("level", "i8"),
        ("reason", "i8"),
        ("place", "i8"),  # Its index in `trail`.
        ("rank", "i8"),  # Its last index in `recent`.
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
            "conflict_value",  # The value of which the last conflict had too many.
            "clash",  # Whether a hint could not be met as the board was loaded.
            "found",  # The solutions that have been found,
            "wanted",  # and how many are looked for.
            "open",
            "spare",
            "phase_stars",
            "kept_stars",
            "fewest",  # With the spare cells, these many stars
            "most",  # up to these many make the total.
            "any_total",
            "broken_first",  # `broken` is a ring: these count what has left it
            "broken_last",  # and what has entered it.
            "changed",
            "recent",
            "next_recent",  # No cell in `recent` from this index on is open.
            "nogoods_end",
            "conflicts",
            "repair_conflicts",
            "last_restart",
            "cursor",  # The cell at which a paused pass goes on.
            "probing",  # Whether it paused in the middle of that cell's probe.
            "flippable",  # The probes of this pass that found a solution,
            "undecided",  # and those that were given up.
            "work_left",  # Steps left until the next pause.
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
    changed: Ints  # Cells whose phase may differ from `kept_phase`.
    recent: Ints  # Cells in the conflicts of this repair, the latest last.
    causes: Ints  # Scratch for conflict analysis,
    learnt: Ints  # and the cells of the nogood that it is making.
    watchers: Ints  # For each literal, the first nogood that watches it.
    nogoods: Ints


def new_state(height: int, width: int) -> State:
    """Zeroed memory for a board. One border cell serves the end of a row and the next's start."""
    stride = width + 1
    size = (height + 2) * stride + 1
    return State(
        counters=np.zeros(1, COUNTERS),
        cells=np.zeros(size, CELL),
        steps=np.array([down * stride + right for down, right in NEIGHBOURS], np.int64),
        trail=np.empty(size, np.int64),
        broken=np.empty(1 << size.bit_length(), np.int64),
        changed=np.empty(size, np.int64),
        recent=np.empty(4 * size, np.int64),
        causes=np.empty(size, np.int64),
        learnt=np.empty(size, np.int64),
        watchers=np.zeros(2 * size, np.int64),
        nogoods=np.empty(NOGOOD_ROOM + 4 * size, np.int64),
    )
