"""What an algorithm yields, as events, and what a watcher gets, as steps with a sentence each."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

from backtrail.core.words import plural
from backtrail.queens.searches.counted_board import EMPTY, CountedBoard, GuidedBoard


class Kind(StrEnum):
    """The kinds of step, by the algorithms that take them. Each has its sentence below."""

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

    EXPAND = "expand"  # A frontier search visits a board, and adds its successors.
    CUT_OFF = "cut-off"  # It visits a board at its depth limit.
    GOAL = "goal"  # It visits a solution.

    WAIT = "wait"  # A user's search offers the same board again.
    JUMP = "jump"  # It returns a board, and does not say how it got there.


_SENTENCES = {
    Kind.START: "Start with {pairs}.",
    Kind.MOVE: "Move column {column} from row {was} to row {row}: {pairs}.",
    Kind.RESTART: "Stuck. Start again on a random board: {pairs}.",
    Kind.REFUSE: "Refuse to move column {column} to row {row}, a worse one. Still {pairs}.",
    Kind.STAY: "Leave column {column} on row {row}, its safest: {pairs}.",
    Kind.KICK: "No progress. Move column {column} to row {row} at random: {pairs}.",
    Kind.POPULATE: "Add random boards. The best has {pairs}, and the mean is {detail:.1f}.",
    Kind.BEAM: "Keep the best successors. The best has {pairs}, and the mean is {detail:.1f}.",
    Kind.GENERATION: "Breed a generation. The best has {pairs}, and the mean is {detail:.1f}.",
    Kind.PLACE: "Place a queen in column {column}, row {row}.",
    Kind.REJECT: "Pass over column {column}, row {row}: the queen in column {attacker} attacks it.",
    Kind.WIPE_OUT: "Pass over column {column}, row {row}: column {emptied} would have no row left.",
    Kind.TAKE_BACK: "Dead end. Take the queen back from column {column}, row {row}.",
    Kind.EXPAND: "Expand a board at depth {depth}, with {pairs}. The frontier holds {frontier:,}.",
    Kind.CUT_OFF: "Visit a board with {pairs}. Depth {depth} is the limit.",
    Kind.GOAL: "Reach a solution at depth {depth}.",
    Kind.WAIT: "Stay on this board: {pairs}.",
    Kind.JUMP: "Return a board with {pairs}.",
}

_DETAIL_NAMES = {
    Kind.MOVE: "temperature",
    Kind.REFUSE: "temperature",
    Kind.POPULATE: "mean_pairs",
    Kind.BEAM: "mean_pairs",
    Kind.GENERATION: "mean_pairs",
    Kind.WIPE_OUT: "emptied_column",
}


class Ending(StrEnum):
    """How a search ended. Only a user's own code leads to the last three."""

    SOLVED = "solved"
    STUCK = "stuck"
    OUT_OF_STEPS = "out of steps"
    OUT_OF_MEMORY = "out of memory"
    IMPOSSIBLE = "impossible"
    GAVE_UP = "gave up"
    ILLEGAL_MOVE = "illegal move"
    FALSE_CLAIM = "false claim"


class SearchStopped(Exception):
    """Ends a search whose last board does not show why it ended."""

    def __init__(self, ending: Ending, reason: str = "") -> None:
        self.ending, self.reason = ending, reason


class Visit(NamedTuple):
    """Where a frontier search stands. At the goal, `path` has the boards from the start on."""

    depth: int
    frontier: int
    expanded: int
    largest_frontier: int
    path: tuple[bytes, ...] = ()


class Event(NamedTuple):
    """What happened, and on which square if on any.

    `detail` is annealing's temperature, the mean pairs of a beam or a population, or the column
    that a wipe-out leaves without a row.
    """

    kind: Kind
    column: int | None = None
    row: int | None = None
    detail: float | None = None
    visit: Visit | None = None


Events = Iterator[Event]


@dataclass(frozen=True, slots=True)
class SearchStep:
    """One step of a search. Rows and columns are zero-based; `text` counts from 1.

    `square` is the `(row, column)` that the step is about, or None if it replaced the whole board.
    `pairs` and `rows` describe the board after the step. `detail` and `visit` are the `Event`'s.
    `heuristic` is the number that a user's heuristic gives the board.
    """

    number: int
    kind: Kind
    square: tuple[int, int] | None
    from_row: int | None
    pairs: int
    detail: float | None
    visit: Visit | None
    heuristic: float | None

    # Steps share an earlier board and list what has changed since, so a kept trail stays small.
    _earlier_rows: tuple[int, ...] = field(repr=False)
    _changes: tuple[tuple[int, int], ...] = field(repr=False)

    @property
    def n(self) -> int:
        return len(self._earlier_rows)

    @property
    def rows(self) -> list[int | None]:
        """The row of each column's queen, or None where backtracking has placed none."""
        rows = list(self._earlier_rows)
        for column, row in self._changes:
            rows[column] = row
        return [None if row == EMPTY else row for row in rows]

    @property
    def attackers(self) -> list[tuple[int, int]]:
        """The `(row, column)` of each queen who attacks a square that backtracking rejects."""
        if self.kind is not Kind.REJECT or self.square is None:
            return []
        row, column = self.square
        queens = ((r, c) for c, r in enumerate(self.rows) if r is not None)
        return [(r, c) for r, c in queens if abs(r - row) in (0, abs(c - column))]

    @property
    def text(self) -> str:
        """The step as a sentence."""
        if self.kind is Kind.START and self._earlier_rows[0] == EMPTY:
            return "Start with an empty board."
        row, column = self.square or (0, 0)
        sentence = _SENTENCES[self.kind].format(
            row=row + 1,
            column=column + 1,
            was=(self.from_row or 0) + 1,
            pairs=plural(self.pairs, "attacking pair"),
            detail=self.detail,
            emptied=(self.detail or 0) + 1,
            attacker=max((column + 1 for _, column in self.attackers), default=0),
            **(self.visit._asdict() if self.visit else {}),
        )
        if self.detail is not None and _DETAIL_NAMES[self.kind] == "temperature":
            sentence += f" T = {self.detail:.3g}"
        return sentence if self.heuristic is None else f"{sentence} h = {self.heuristic:g}"

    def to_json(self, with_rows: bool = True) -> dict[str, object]:
        """The step as plain data. Without its rows, it is small at any N."""
        record: dict[str, object] = {
            "number": self.number,
            "kind": self.kind.value,
            "square": None if self.square is None else list(self.square),
            "from_row": self.from_row,
            "pairs": self.pairs,
            "text": self.text,
        }
        if self.detail is not None:
            record[_DETAIL_NAMES[self.kind]] = self.detail
        if self.kind is Kind.REJECT:
            record["attackers"] = [list(queen) for queen in self.attackers]
        if self.visit:
            record |= {"depth": self.visit.depth, "frontier": self.visit.frontier}
        if self.heuristic is not None:
            record["heuristic"] = self.heuristic
        if with_rows:
            record["rows"] = self.rows
        return record


class Recorder:
    """Follows a board, and turns each event on it into a step."""

    def __init__(self, board: CountedBoard) -> None:
        self._board = board
        self._max_changes = math.isqrt(board.n)
        self._copy_board()

    def record(self, number: int, event: Event) -> SearchStep:
        """The step for the event that has just happened."""
        square = from_row = None
        if event.column is None or event.row is None:
            self._copy_board()
        else:
            square = event.row, event.column
            from_row = self._follow(event.column)
        return SearchStep(
            number,
            event.kind,
            square,
            from_row,
            self._board.pairs,
            event.detail,
            event.visit,
            self._board.cost if isinstance(self._board, GuidedBoard) else None,
            self._earlier,
            self._changes,
        )

    def _follow(self, column: int) -> int | None:
        """Catch up with one column, and return the row that its queen had."""
        was, now = self._rows[column], self._board.rows[column]
        if was != now:
            self._rows[column] = now
            self._changes += ((column, now),)
            if len(self._changes) > self._max_changes:
                self._copy_board()
        return None if was == EMPTY else was

    def _copy_board(self) -> None:
        self._rows = list(self._board.rows)
        self._earlier = tuple(self._rows)
        self._changes: tuple[tuple[int, int], ...] = ()
