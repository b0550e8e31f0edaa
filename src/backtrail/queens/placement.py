"""Place any number of queens, in linear time.

The method is Sosic and Gu's swap search ("Efficient local search with conflict minimization",
1994), done thousands of queens at a time so that NumPy can run it. Only a huge board is worth
the wait for Numba, whose kernel then does the first part of the work.

`rows` is always a permutation, so only diagonals can clash. A column is *settled* once its queen
is marked on her two diagonals, and *waiting* until then. Invariant: no two settled queens attack
each other. Memory is 8 bytes a queen: four for her row and one for each of four diagonals.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from backtrail.core.budget import Budget, as_budget
from backtrail.core.checks import check_seed
from backtrail.core.jit import inline, kernel
from backtrail.core.tiers import TunedTier
from backtrail.queens.board import RowArray
from backtrail.queens.limits import MAX_PLACED, check_size

BATCH = 8192  # Enough to hide the cost of a NumPy call, and little enough to stay in the cache.
CLAIM_SLOTS = 2**16
PARTNERS_AT_ONCE = 512

# N alone decides whether the kernel helps, so a seed's solution never depends on what is cached.
COMPILED_FROM = 5_000_000
KERNEL_BATCH = 1024
KERNEL_STRIDE = 2**20  # Columns between looks at the budget.

Indices = NDArray[np.signedinteger[Any]]
Flags = NDArray[np.bool_]
Array = NDArray[Any]


def place(
    n: int, seed: int | None = None, *, closed_form: bool = False, budget: Budget | None = None
) -> "RowArray | None":
    """A random solution, as each column's zero-based row. None for N=2 and 3, which have none.

    `closed_form` gives instead the one solution that a formula writes down.

    >>> from backtrail.queens import attacking_pairs
    >>> attacking_pairs(place(100_000, seed=1))
    0
    >>> place(8, closed_form=True).tolist()
    [1, 3, 5, 7, 2, 0, 6, 4]
    """
    n = check_size(n, MAX_PLACED, "placing")
    # NumPy promises that `RandomState`, unlike `Generator`, draws the same in every release.
    random = np.random.RandomState(np.random.PCG64(check_seed(seed)))
    if n in (2, 3):
        return None
    if closed_form:
        return _staircases(n)
    budget = as_budget(budget)
    while True:  # Only small boards ever need a second attempt.
        search = _SwapSearch(n, random, budget)
        if search.solve():
            return search.rows


def _staircases(n: int) -> RowArray:
    """Two staircases of knight's moves, with their ends changed where N mod 6 is 2 or 3."""
    odd, even = np.arange(1, n, 2, dtype=np.int32), np.arange(0, n, 2, dtype=np.int32)
    if n % 6 == 2:
        return np.concatenate([odd, even[[1, 0]], even[3:], even[2:3]])
    if n % 6 == 3:
        return np.concatenate([odd[1:], odd[:1], even[2:], even[:2]])
    return np.concatenate([odd, even])


class _SwapSearch:
    def __init__(self, n: int, random: np.random.RandomState, budget: Budget) -> None:
        self.n = n
        self.random = random
        self.budget = budget
        self.rows = np.arange(n, dtype=np.int32)
        self.rising_taken = np.zeros(2 * n, dtype=bool)  # At row − column + n.
        self.falling_taken = np.zeros(2 * n, dtype=bool)  # At row + column.
        self.claims = np.empty(CLAIM_SLOTS, dtype=np.int16)

    def solve(self) -> bool:
        """Make one attempt."""
        if self.n < COMPILED_FROM:
            frontier = min(BATCH, self.n // 4)
            batch: Indices = np.arange(frontier)
            self.random.shuffle(self.rows)
        else:
            batch, frontier = self._settle_compiled()
            self.random.shuffle(self.rows[frontier:])
        return self._settle_one_by_one(self._settle_in_batches(batch, frontier))

    def _settle_compiled(self) -> tuple[Indices, int]:
        """Settle most of the board with the kernel. Returns its batch and its frontier."""
        rising, falling = np.zeros((2, self.n // 4 + 1), dtype=np.uint8)
        batch, frontier = np.arange(KERNEL_BATCH), KERNEL_BATCH
        scratch = np.empty((3, KERNEL_BATCH), dtype=np.int64)
        advance = partial(_tuned.load(self.budget), self.rows, rising, falling, batch, scratch)
        while frontier < (end := self.n - BATCH):
            self.budget.report("Placing queens", frontier, self.n)
            stop = min(frontier + KERNEL_STRIDE, end)
            frontier = advance(frontier, stop, int(self.random.randint(2**62, dtype=np.int64)))
        self.rising_taken = np.unpackbits(rising, bitorder="little").view(bool)
        self.falling_taken = np.unpackbits(falling, bitorder="little").view(bool)
        return batch, frontier

    def _settle_in_batches(self, batch: Indices, frontier: int) -> Indices:
        """Work to the right, and return the few columns that are still waiting.

        In a round, each column of the batch is offered the row of a column beyond the `frontier`,
        and swaps if that square is safe. The rows are shuffled, so a slice is a random offer.
        """
        while True:
            self.budget.report("Placing queens", frontier, self.n)
            start = self.random.randint(frontier, self.n - len(batch) + 1)
            offer = self.rows[start : start + len(batch)]
            safe = self._safe_places(offer, batch)
            if len(safe) == 0:
                return np.concatenate([batch, np.arange(frontier, self.n)])
            safe = safe[self._independent(offer.take(safe), batch.take(safe))]
            rows, columns = offer.take(safe), batch.take(safe)
            offer[safe] = self.rows.take(columns)
            self.rows[columns] = rows
            self._mark(rows, columns, taken=True)

            # New columns take the settled ones' places, while enough are left to make an offer.
            newcomers = min(len(safe), max(0, self.n - frontier - 2 * len(batch)))
            batch[safe[:newcomers]] = np.arange(frontier, frontier + newcomers)
            frontier += newcomers
            if newcomers < len(safe):
                batch = np.delete(batch, safe[newcomers:])

    def _independent(self, rows: Indices, columns: Indices) -> Flags:
        """Choose among these squares so that no two share a diagonal.

        Each writes its ticket in its diagonal's slot, and is chosen if it reads the ticket back.
        Diagonals share slots, which only makes a queen wait one more round.
        """
        tickets = np.arange(len(rows), dtype=np.int16)
        chosen = np.ones(len(rows), dtype=bool)
        for diagonals in (rows - columns, rows + columns):
            slots = diagonals & (CLAIM_SLOTS - 1)
            self.claims[slots] = tickets
            chosen &= self.claims.take(slots) == tickets
        return chosen

    def _settle_one_by_one(self, columns: Indices) -> bool:
        """Settle the last columns by swaps with any other. False if one finds no partner."""
        waiting = set(columns.tolist())
        for column in columns.tolist():
            self.budget.check()
            partner = self._find_partner(column, waiting)
            if partner is None:
                return False
            settled = np.array([column] if partner in waiting else [column, partner])
            self._mark(self.rows[settled[1:]], settled[1:], taken=False)
            self.rows[[column, partner]] = self.rows[[partner, column]]
            self._mark(self.rows[settled], settled, taken=True)
            waiting.remove(column)
        return True

    def _find_partner(self, column: int, waiting: set[int]) -> int | None:
        """A column that can swap rows with this one, and keep the invariant."""
        tries = min(4 * self.n, PARTNERS_AT_ONCE)
        own_rows, own_columns = np.full(tries, self.rows[column]), np.full(tries, column)
        for _ in range(0, 4 * self.n, tries):
            partners = self.random.randint(self.n, size=tries)
            rows = self.rows[partners]
            partner_is_safe = np.zeros(tries, dtype=bool)
            partner_is_safe[self._safe_places(own_rows, partners)] = True
            partner_is_safe &= abs(rows - own_rows) != abs(partners - column)
            for place in self._safe_places(rows, own_columns):
                if partner_is_safe[place] or partners[place] in waiting:
                    return int(partners[place])
        return None

    def _safe_places(self, rows: Indices, columns: Indices) -> Indices:
        """The places in these arrays of the squares that no settled queen attacks."""
        rising = self.rising_taken.take(rows - columns + self.n, mode="clip")  # The quickest mode.
        falling = self.falling_taken.take(rows + columns, mode="clip")
        return np.flatnonzero(~(rising | falling))

    def _mark(self, rows: Indices, columns: Indices, *, taken: bool) -> None:
        self.rising_taken[rows - columns + self.n] = taken
        self.falling_taken[rows + columns] = taken


@inline
def _taken(diagonals: Array, index: int) -> Any:
    return diagonals[np.uint64(index) >> 3] >> (index & 7) & 1


@inline
def _take(diagonals: Array, index: int) -> None:
    diagonals[np.uint64(index) >> 3] |= 1 << (index & 7)


@inline
def _random_below(limit: int, counter: int) -> Any:
    """Scramble a counter, as SplitMix64 does, and scale it to a limit below 2³²."""
    bits = np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits >> np.uint64(32)) * np.uint64(limit) >> np.uint64(32))


@kernel
def settle_columns(
    rows: Array,
    rising: Array,
    falling: Array,
    batch: Array,
    scratch: Array,
    frontier: int,
    stop: int,
    counter: int,
) -> int:
    """Move the frontier past `stop`, which is over two batches from the end, and return it.

    Every column left of the frontier is settled, or in the `batch`. `rising` and `falling` hold a
    bit a diagonal. `scratch` is three arrays as long as the batch. `counter` seeds the offers.

    The time goes in waiting for memory, so a round is split into loops without branches, which let
    the processor fetch many rows and diagonals at once. Only the last, which swaps, has to branch.
    """
    n, size = len(rows), len(batch)
    partners, offers, safe = scratch[0], scratch[1], scratch[2]
    while frontier < stop:
        beyond = frontier + size  # No column from here on can join the batch in this round.
        for place in range(size):
            partners[place] = beyond + _random_below(n - beyond, counter + place)
        for place in range(size):
            offers[place] = rows[np.uint64(partners[place])]
        counter += size

        safe_count = 0
        for place in range(size):
            row, column = offers[place], batch[place]
            safe[safe_count] = place
            safe_count += 1 - (_taken(rising, row - column + n) | _taken(falling, row + column))

        for index in range(safe_count):
            place = safe[index]
            row, column, partner = offers[place], batch[place], partners[place]
            is_attacked = _taken(rising, row - column + n) | _taken(falling, row + column)
            if not is_attacked and rows[partner] == row:
                rows[partner], rows[column] = rows[column], row
                _take(rising, row - column + n)
                _take(falling, row + column)
                batch[place] = frontier
                frontier += 1
    return frontier


def _compile() -> Callable[..., int]:
    taken, scratch = np.zeros(1, np.uint8), np.zeros((3, 1), np.int64)
    settle_columns(np.zeros(1, np.int32), taken, taken, np.arange(0), scratch, 0, 0, 0)
    return settle_columns


_tuned = TunedTier("tuned swap search", _compile)
