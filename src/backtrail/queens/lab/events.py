"""What an algorithm says each time it has done something."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    """The kinds of step, by the algorithms that take them."""

    START = "start"  # Step 0 of any search.

    MOVE = "move"  # A queen moves.
    RESTART = "restart"  # Hill climbing gets a new random board.
    REFUSE = "refuse"  # Annealing turns down a move for the worse.
    STAY = "stay"  # Min-conflicts finds a queen already on her safest row.
    KICK = "kick"  # Min-conflicts, making no progress, moves a queen at random.

    POPULATE = "populate"  # Random boards join the start, in a beam or a population.
    BEAM = "beam"  # The best successors become the beam.
    GENERATION = "generation"  # Children become the population.

    PLACE = "place"  # Backtracking puts a queen in an empty column.
    REJECT = "reject"  # It passes over an attacked square.
    WIPE_OUT = "wipe-out"  # It passes over a square that would leave some column no row.
    TAKE_BACK = "take-back"  # It lifts a queen who led to no solution.


class Event(NamedTuple):
    """What happened, and on which square if on any.

    `detail` is annealing's temperature, the mean pairs of a beam or a population, or the column
    that a wipe-out leaves without a row.
    """

    kind: Kind
    column: int | None = None
    row: int | None = None
    detail: float | None = None


Events = Iterator[Event]
