"""The search for swaps: flip a cell, then mend the hints that this breaks.

It backtracks with conflict-directed backjumping (Prosser 1993), and remembers its dead ends. The
one source serves both tiers: Python runs it on lists, and Numba compiles it for arrays.

`symbols` is the draft's own bytes. `memory` has a row for each list, all as long as `symbols`:

    SURPLUS   by cell: the stars that the flips have added around it
    STATE     by cell: FREE, FLIPPED, or PINNED, which forbids flipping it
    BLAME     by cell: the flips that its state rests on; bit n stands for the nth flip
    FLIPS     the flipped cells, in order
    PINS      the pinned cells, in order
    MARKS     for each flip, how many pins came before it
    COUNTS    the lengths of FLIPS and PINS, the steps taken, their limit, and the flips' gain

Invariant: no swap that is still to be found flips both a pinned cell and all that it blames.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from backtrail.core import sat
from backtrail.core.budget import Budget
from backtrail.core.jit import kernel, routine
from backtrail.core.tiers import TunedTier
from backtrail.tentaizu.deduction.prover import exactly, new_solver
from backtrail.tentaizu.generator.draft import EMPTY, MANY_HINTS, STAR, ZERO, Draft, Swap

SECONDS_A_CELL = 0.0005  # So the head start lasts for forty 7×7 puzzles, or one of 44×44.
MAX_SEARCH_STEPS = 1000  # In Python. A longer search goes to a SAT solver.
MAX_COMPILED_STEPS = 20_000

Row = Any  # A list or an array, of ints.
Memory = Any  # Its rows.

ROWS = 7
SURPLUS, STATE, BLAME, FLIPS, PINS, MARKS, COUNTS = range(ROWS)
FLIP_COUNT, PIN_COUNT, STEPS, MAX_STEPS, GAIN = range(5)
FREE, FLIPPED, PINNED = range(3)

NO_MORE, GAVE_UP = 0, -1  # What a search gives instead of the size of a swap.
SETTLED = 0  # In place of a hint that is in doubt no longer.

MAX_FLIPS = 62  # One bit of blame each.
SEARCHES_A_TURN = 5  # Of the longest kind: some hundredths of a second.


class Swaps:
    """Finds the swaps of one draft. It is exact, so the tier never changes a puzzle."""

    def __init__(self, draft: Draft, budget: Budget) -> None:
        self.draft, self.budget = draft, budget
        tuned_search.spend(draft.size * SECONDS_A_CELL)
        self.numpy = np = None if tuned_search.can_wait() else tuned_search.load(budget)
        kernels: Any = next_swap, drop_needless
        self._next_swap, self._drop_needless = (each if np else each.py_func for each in kernels)
        if np:
            symbols, memory = np.asarray(draft.cells), np.zeros((ROWS, len(draft.cells)), np.int64)
            self.flips, self.counts = memory[FLIPS].data, memory[COUNTS].data  # They give ints.
        else:
            symbols, memory = draft.cells, [[0] * len(draft.cells) for _ in range(ROWS)]
            self.flips, self.counts = memory[FLIPS], memory[COUNTS]
        self.counts[MAX_STEPS] = MAX_COMPILED_STEPS if np else MAX_SEARCH_STEPS
        self.arguments = symbols, memory, draft.stride

    def at(self, hint: int) -> Iterator[Swap]:
        """Swaps that flip a hint's cell or a neighbour: at least all that hold no smaller swap."""
        for place in self.draft.with_partner(hint):
            resume = 0
            while (size := self._next_swap(*self.arguments, place, resume)) > 0:
                yield Swap(frozenset(self.flips[:size]), self.counts[GAIN])
                resume = 1
            if size == GAVE_UP:
                yield from swaps_by_sat(self.draft, place, self.budget)

    def drop_needless(self, hints: list[int]) -> list[int]:
        """Drop each hint that prevents no swap. Return those that a total might yet replace."""
        np = self.numpy
        doubtful, done = np.array(hints, np.int64) if np else hints.copy(), 0
        while done < len(hints):
            if not self.draft.partners:  # The kernel takes no pairs, and no long search.
                done = self._drop_needless(*self.arguments, doubtful, done)
                if done == len(hints):
                    break
            if len(hints) >= MANY_HINTS:
                self.budget.report("Dropping hints", done, len(hints))
            self.budget.check()
            self.draft.drop(hints[done])
            if swap := next(self.at(hints[done]), None):
                self.draft.restore(hints[done])
            if not (swap and swap.gain):
                doubtful[done] = SETTLED
            done += 1
        return [int(hint) for hint in doubtful if hint != SETTLED]


def swaps_by_sat(draft: Draft, place: int, budget: Budget) -> Iterator[Swap]:
    """Swaps that flip `place` or a neighbour: at least all that hold no smaller swap.

    This is for the few searches that backtracking cannot finish. The solver is given a hint only
    once it has broken it, so the formula stays near the dropped hint.
    """
    variables: dict[int, int] = {}  # Each says that its cell is flipped.
    given: set[int] = set()

    def flips(cells: Iterable[int]) -> list[int]:
        return [variables.setdefault(cell, len(variables) + 1) for cell in cells]

    with new_solver() as solver:
        solver.add_clause(flips([place, *draft.blanks_at(place)]))
        while True:
            solver.set_phases([-flip for flip in variables.values()])  # Flip few.
            if not sat.solve(solver, budget):
                return
            model = zip(variables, solver.get_model(), strict=False)
            flipped = {cell for cell, flip in model if flip > 0}
            missing = {hint for cell in flipped for hint in draft.hints_at(cell)} - given
            given |= missing
            for hint in sorted(missing):
                pairs = zip(cells := draft.blanks_at(hint), flips(cells), strict=True)
                stars = [-flip if draft.cells[cell] == STAR else flip for cell, flip in pairs]
                solver.append_formula(exactly(draft.cells[hint] - ZERO, stars))
            for part in () if missing else separate(draft, flipped):
                solver.add_clause([-flip for flip in flips(part)])
                yield draft.swap(part)


def separate(draft: Draft, flipped: set[int]) -> Iterator[list[int]]:
    """The parts of a swap that share no hint. Each is a swap of its own."""
    while flipped:
        part = [flipped.pop()]
        for cell in part:
            linked = {other for hint in draft.hints_at(cell) for other in draft.blanks_at(hint)}
            part += linked & flipped
            flipped -= linked
        yield part


@kernel
def next_swap(symbols: Row, memory: Memory, stride: int, place: int, resume: int) -> int:
    """Put the first swap at `place` in FLIPS or, to `resume`, the next. Return its size."""
    if resume:
        backjump(symbols, memory, stride, (1 << memory[COUNTS][FLIP_COUNT]) - 1)
    else:
        start_afresh(symbols, memory, stride)
    return search(symbols, memory, stride, place)


@kernel
def drop_needless(symbols: Row, memory: Memory, stride: int, hints: Row, start: int) -> int:
    """Do as `Swaps.drop_needless` from `start`, until a pause or a long search. Say where it is."""
    counts, steps = memory[COUNTS], 0
    for index in range(start, len(hints)):
        hint = hints[index]
        digit, symbols[hint] = symbols[hint], EMPTY
        start_afresh(symbols, memory, stride)
        size = search(symbols, memory, stride, hint)
        steps += counts[STEPS]
        if size == GAVE_UP or steps > SEARCHES_A_TURN * counts[MAX_STEPS]:
            symbols[hint] = digit
            return index
        if size != NO_MORE:
            symbols[hint] = digit
        if counts[GAIN] == 0:  # It is gone, or no total can replace it.
            hints[index] = SETTLED
    return len(hints)


@routine
def search(symbols: Row, memory: Memory, stride: int, place: int) -> int:
    """Flip cells until no hint is broken. Return how many, or NO_MORE, or GAVE_UP."""
    counts = memory[COUNTS]
    while counts[STEPS] < counts[MAX_STEPS] and counts[FLIP_COUNT] < MAX_FLIPS:
        counts[STEPS] += 1
        if counts[FLIP_COUNT] == 0:
            cell = first_free(symbols, memory, stride, place)
            if cell == 0:
                return NO_MORE
        else:
            hint, slack = tightest_hint(symbols, memory, stride)
            if hint == 0:
                return int(counts[FLIP_COUNT])
            if slack < 0:
                backjump(symbols, memory, stride, blame_for(symbols, memory, stride, hint))
                continue
            cell = least_harmful_flip(symbols, memory, stride, hint)
        flip(symbols, memory, stride, cell)
    return GAVE_UP


@routine
def start_afresh(symbols: Row, memory: Memory, stride: int) -> None:
    counts, state, pins = memory[COUNTS], memory[STATE], memory[PINS]
    while counts[FLIP_COUNT] > 0:
        unflip_last(symbols, memory, stride)
    for pin in range(counts[PIN_COUNT]):
        state[pins[pin]] = FREE
    counts[PIN_COUNT] = counts[STEPS] = 0


@routine
def block(centre: int, stride: int) -> tuple[int, ...]:
    """A cell and its neighbours."""
    up, down = centre - stride, centre + stride
    return centre, up - 1, up, up + 1, centre - 1, centre + 1, down - 1, down, down + 1


@routine
def first_free(symbols: Row, memory: Memory, stride: int, place: int) -> int:
    state = memory[STATE]
    for cell in block(place, stride):
        if state[cell] == FREE and (symbols[cell] == STAR or symbols[cell] == EMPTY):
            return cell
    return 0


@routine
def tightest_hint(symbols: Row, memory: Memory, stride: int) -> tuple[int, int]:
    """The broken hint with the fewest helpful cells to spare, and that slack. 0 if none is."""
    surplus, state = memory[SURPLUS], memory[STATE]
    tightest, least_slack = 0, 8
    for level in range(memory[COUNTS][FLIP_COUNT] - 1, -1, -1):
        for hint in block(memory[FLIPS][level], stride):
            if symbols[hint] >= ZERO and surplus[hint] != 0:
                helpful, slack = STAR if surplus[hint] > 0 else EMPTY, -abs(surplus[hint])
                for cell in block(hint, stride):
                    if symbols[cell] == helpful and state[cell] == FREE:
                        slack += 1
                if slack < 0:
                    return hint, slack
                if slack < least_slack:
                    tightest, least_slack = hint, slack
    return tightest, least_slack


@routine
def least_harmful_flip(symbols: Row, memory: Memory, stride: int, hint: int) -> int:
    """The cell that helps this hint, and breaks the fewest others."""
    surplus, state = memory[SURPLUS], memory[STATE]
    helpful = STAR if surplus[hint] > 0 else EMPTY
    best, least_harm = 0, 9
    for cell in block(hint, stride):
        if symbols[cell] == helpful and state[cell] == FREE:
            harm = 0
            for other in block(cell, stride):
                if symbols[other] >= ZERO:
                    harm += -1 if surplus[other] * surplus[hint] > 0 else 1
            if harm < least_harm:
                best, least_harm = cell, harm
    return best


@routine
def blame_for(symbols: Row, memory: Memory, stride: int, hint: int) -> int:
    """The flips that leave a hint beyond mending: they harm it, or pin cells that would help."""
    helpful = STAR if memory[SURPLUS][hint] > 0 else EMPTY
    state, blame = memory[STATE], 0
    for cell in block(hint, stride):
        if state[cell] == (PINNED if symbols[cell] == helpful else FLIPPED):
            blame |= memory[BLAME][cell]
    return blame


@routine
def flip(symbols: Row, memory: Memory, stride: int, cell: int) -> None:
    counts = memory[COUNTS]
    level = counts[FLIP_COUNT]
    memory[FLIPS][level], memory[MARKS][level] = cell, counts[PIN_COUNT]
    memory[STATE][cell], memory[BLAME][cell] = FLIPPED, 1 << level
    counts[FLIP_COUNT] += 1
    add_stars(memory, stride, cell, -1 if symbols[cell] == STAR else 1)


@routine
def unflip_last(symbols: Row, memory: Memory, stride: int) -> None:
    memory[COUNTS][FLIP_COUNT] -= 1
    cell = memory[FLIPS][memory[COUNTS][FLIP_COUNT]]
    memory[STATE][cell] = FREE
    add_stars(memory, stride, cell, 1 if symbols[cell] == STAR else -1)


@routine
def add_stars(memory: Memory, stride: int, cell: int, stars: int) -> None:
    memory[COUNTS][GAIN] += stars
    surplus = memory[SURPLUS]
    for hint in block(cell, stride):
        surplus[hint] += stars


@routine
def backjump(symbols: Row, memory: Memory, stride: int, blame: int) -> None:
    """Undo the last flip to blame, and pin its cell. Pins that rest on earlier flips stay."""
    counts, state, pins, blames = memory[COUNTS], memory[STATE], memory[PINS], memory[BLAME]
    while blame >> counts[FLIP_COUNT] == 0:
        unflip_last(symbols, memory, stride)
    level = counts[FLIP_COUNT]
    kept = memory[MARKS][level]
    for pin in range(kept, counts[PIN_COUNT]):
        cell = pins[pin]
        if blames[cell] >> level == 0:
            pins[kept] = cell
            kept += 1
        else:
            state[cell] = FREE
    cell = pins[kept] = memory[FLIPS][level]
    state[cell], blames[cell] = PINNED, blame ^ (1 << level)
    counts[PIN_COUNT] = kept + 1


def _compile() -> Any:
    """Compile both kernels, and return NumPy, which makes their arrays."""
    import numpy as np

    arguments = np.zeros(1, np.uint8), np.zeros((ROWS, GAIN + 1), np.int64), 1
    next_swap(*arguments, 0, 0)
    drop_needless(*arguments, np.zeros(0, np.int64), 0)
    return np


tuned_search = TunedTier("tuned search", _compile)
