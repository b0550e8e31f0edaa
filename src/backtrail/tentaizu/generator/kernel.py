"""The tuned search for swaps: that of `readable`, with backjumping and a memory for dead ends.

`symbols` is the draft's own bytes. `memory` has a row for each list, all as long as `symbols`:

    SURPLUS   by cell: the stars that the flips have added around it
    STATE     by cell: FREE, FLIPPED, or PINNED, which forbids flipping it
    BLAME     by cell: the flips that its state rests on; bit n stands for the nth flip
    FLIPS     the flipped cells, in order
    PINS      the pinned cells, in order
    MARKS     for each flip, how many pins came before it
    COUNTS    the lengths of FLIPS and PINS, the steps taken, and the gain of the flips

Invariant: no swap that is still to be found flips both a pinned cell and all that it blames.
"""

import numpy as np
from numpy.typing import NDArray

from backtrail.core.jit import kernel, routine
from backtrail.tentaizu.generator.draft import EMPTY, STAR, ZERO

Symbols = NDArray[np.uint8]
Memory = NDArray[np.int64]

ROWS = 7
SURPLUS, STATE, BLAME, FLIPS, PINS, MARKS, COUNTS = range(ROWS)
FLIP_COUNT, PIN_COUNT, STEPS, GAIN = range(4)
FREE, FLIPPED, PINNED = range(3)

NO_MORE, TANGLED = 0, -1  # What a search gives instead of the size of a swap.
SETTLED = 0  # In place of a hint that is in doubt no longer.

MOST_FLIPS = 62  # One bit of blame each.
MOST_STEPS = 20_000  # For one place.
PAUSE_STEPS = 100_000  # Some hundredths of a second.


@kernel
def next_swap(
    symbols: Symbols, memory: Memory, stride: int, place: int, first: bool
) -> tuple[int, int]:
    """Put the first or the next swap at `place` in FLIPS. Return its size and its gain."""
    if first:
        start_afresh(symbols, memory, stride)
    else:
        backjump(symbols, memory, stride, (1 << memory[COUNTS, FLIP_COUNT]) - 1)
    return search(symbols, memory, stride, place), memory[COUNTS, GAIN]


@kernel
def drop_needless(symbols: Symbols, memory: Memory, stride: int, hints: Memory, start: int) -> int:
    """Do as `Search.drop_needless` from `start`, until a pause or a tangle. Return where it is."""
    steps = 0
    for index in range(start, len(hints)):
        hint = hints[index]
        digit, symbols[hint] = symbols[hint], EMPTY
        start_afresh(symbols, memory, stride)
        size = search(symbols, memory, stride, hint)
        steps += memory[COUNTS, STEPS]
        if size == TANGLED or steps > PAUSE_STEPS:
            symbols[hint] = digit
            return index
        if size != NO_MORE:
            symbols[hint] = digit
        if memory[COUNTS, GAIN] == 0:  # It is gone, or no total can replace it.
            hints[index] = SETTLED
    return len(hints)


@routine
def search(symbols: Symbols, memory: Memory, stride: int, place: int) -> int:
    """Flip cells until no hint is broken. Return how many, or NO_MORE, or TANGLED."""
    while memory[COUNTS, STEPS] < MOST_STEPS and memory[COUNTS, FLIP_COUNT] < MOST_FLIPS:
        memory[COUNTS, STEPS] += 1
        if memory[COUNTS, FLIP_COUNT] == 0:
            cell = first_free(symbols, memory, stride, place)
            if cell == 0:
                return NO_MORE
        else:
            hint, slack = tightest_hint(symbols, memory, stride)
            if hint == 0:
                return int(memory[COUNTS, FLIP_COUNT])
            if slack < 0:
                backjump(symbols, memory, stride, blame_for(symbols, memory, stride, hint))
                continue
            cell = gentlest_flip(symbols, memory, stride, hint)
        flip(symbols, memory, stride, cell)
    return TANGLED


@routine
def start_afresh(symbols: Symbols, memory: Memory, stride: int) -> None:
    while memory[COUNTS, FLIP_COUNT] > 0:
        unflip_last(symbols, memory, stride)
    for pin in range(memory[COUNTS, PIN_COUNT]):
        memory[STATE, memory[PINS, pin]] = FREE
    memory[COUNTS, PIN_COUNT] = memory[COUNTS, STEPS] = 0


@routine
def block(centre: int, stride: int) -> tuple[int, ...]:
    """A cell and its neighbours."""
    up, down = centre - stride, centre + stride
    return centre, up - 1, up, up + 1, centre - 1, centre + 1, down - 1, down, down + 1


@routine
def first_free(symbols: Symbols, memory: Memory, stride: int, place: int) -> int:
    for cell in block(place, stride):
        if (symbols[cell] == STAR or symbols[cell] == EMPTY) and memory[STATE, cell] == FREE:
            return cell
    return 0


@routine
def tightest_hint(symbols: Symbols, memory: Memory, stride: int) -> tuple[int, int]:
    """The broken hint with the fewest helpful cells to spare, and that slack. 0 if none is."""
    tightest, least_slack = 0, 8
    for level in range(memory[COUNTS, FLIP_COUNT] - 1, -1, -1):
        for hint in block(memory[FLIPS, level], stride):
            if (symbols[hint] >= ZERO) & (memory[SURPLUS, hint] != 0):
                helpful = STAR if memory[SURPLUS, hint] > 0 else EMPTY
                slack = -abs(memory[SURPLUS, hint])
                for cell in block(hint, stride):
                    slack += (symbols[cell] == helpful) & (memory[STATE, cell] == FREE)
                if slack < 0:
                    return hint, slack
                if slack < least_slack:
                    tightest, least_slack = hint, slack
    return tightest, least_slack


@routine
def gentlest_flip(symbols: Symbols, memory: Memory, stride: int, hint: int) -> int:
    """The cell that helps this hint, and breaks the fewest others."""
    helpful = STAR if memory[SURPLUS, hint] > 0 else EMPTY
    gentlest, least_harm = 0, 9
    for cell in block(hint, stride):
        if symbols[cell] == helpful and memory[STATE, cell] == FREE:
            harm = 0
            for other in block(cell, stride):
                mends = memory[SURPLUS, other] * memory[SURPLUS, hint] > 0
                harm += (symbols[other] >= ZERO) * (1 - 2 * mends)
            if harm < least_harm:
                gentlest, least_harm = cell, harm
    return gentlest


@routine
def blame_for(symbols: Symbols, memory: Memory, stride: int, hint: int) -> int:
    """The flips that leave a hint beyond mending: they harm it, or pin cells that would help."""
    helpful = STAR if memory[SURPLUS, hint] > 0 else EMPTY
    blame = 0
    for cell in block(hint, stride):
        if memory[STATE, cell] == (PINNED if symbols[cell] == helpful else FLIPPED):
            blame |= memory[BLAME, cell]
    return blame


@routine
def flip(symbols: Symbols, memory: Memory, stride: int, cell: int) -> None:
    level = memory[COUNTS, FLIP_COUNT]
    memory[FLIPS, level], memory[MARKS, level] = cell, memory[COUNTS, PIN_COUNT]
    memory[STATE, cell], memory[BLAME, cell] = FLIPPED, 1 << level
    memory[COUNTS, FLIP_COUNT] += 1
    add_stars(memory, stride, cell, -1 if symbols[cell] == STAR else 1)


@routine
def unflip_last(symbols: Symbols, memory: Memory, stride: int) -> None:
    memory[COUNTS, FLIP_COUNT] -= 1
    cell = memory[FLIPS, memory[COUNTS, FLIP_COUNT]]
    memory[STATE, cell] = FREE
    add_stars(memory, stride, cell, 1 if symbols[cell] == STAR else -1)


@routine
def add_stars(memory: Memory, stride: int, cell: int, stars: int) -> None:
    memory[COUNTS, GAIN] += stars
    for hint in block(cell, stride):
        memory[SURPLUS, hint] += stars


@routine
def backjump(symbols: Symbols, memory: Memory, stride: int, blame: int) -> None:
    """Undo the last flip to blame, and pin its cell. Pins that rest on earlier flips stay."""
    while blame >> memory[COUNTS, FLIP_COUNT] == 0:
        unflip_last(symbols, memory, stride)
    level = memory[COUNTS, FLIP_COUNT]
    kept = memory[MARKS, level]
    for pin in range(kept, memory[COUNTS, PIN_COUNT]):
        cell = memory[PINS, pin]
        if memory[BLAME, cell] >> level == 0:
            memory[PINS, kept] = cell
            kept += 1
        else:
            memory[STATE, cell] = FREE
    cell = memory[PINS, kept] = memory[FLIPS, level]
    memory[STATE, cell], memory[BLAME, cell] = PINNED, blame ^ (1 << level)
    memory[COUNTS, PIN_COUNT] = kept + 1
