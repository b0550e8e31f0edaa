"""Assigning cells, propagating, and learning a nogood from each conflict.

This is conflict-driven clause learning (Marques-Silva and Sakallah 1996) with the hints as native
constraints. The board is one flat array of `CELL` records, row by row, with a border of empty
cells, so every cell on the board has eight neighbours at the offsets in `steps`.

value     EMPTY or STAR once the search has assigned the cell, else OPEN
phase     a cell's saved value in a complete picture of the board; once assigned, its value
broken    said of a hint that the phases do not meet
literal   `2 * cell + value`: the claim that the cell has that value
nogood    literals that cannot all hold, learnt from a conflict
level     the number of decisions in force; what is assigned at level 0 is proved
s, now    in every kernel, the `State` and its record of counters

Invariant: a hint's `stars_left` and `empties_left` say how many more of its neighbours may be
assigned each value, and its `surplus` is the stars in its phases less its number. Other cells keep
the same counters, far from zero, so that updating them needs no branch. Once `propagate` finds no
conflict, every hint with an open neighbour could take that neighbour either way.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from backtrail.core.jit import kernel, routine
from backtrail.tentaizu.board import NEIGHBOURS

EMPTY, STAR, OPEN = 0, 1, 2

# What a cell is. Every hint propagates, but only an ACTIVE one is repaired when it is broken.
PLAIN, SPARE, HINT, ACTIVE = 0, 1, 2, 3

# A reason is a hint's cell (above zero), minus a nogood's place (below zero), or this.
NO_REASON = 0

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

SHORT_NOGOOD = 6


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


@routine
def note_if_broken(s: State, hint: int) -> None:
    now, cell = s.counters[0], s.cells[hint]
    if cell.kind == ACTIVE and cell.surplus != 0 and not cell.in_broken:
        cell.in_broken = True
        s.broken[now.broken_last & (len(s.broken) - 1)] = hint
        now.broken_last += 1


@routine
def flip_phase(s: State, index: int) -> None:
    now, cell = s.counters[0], s.cells[index]
    change = 1 - 2 * cell.phase
    cell.phase += change
    now.phase_stars += change
    if not cell.in_changed:
        cell.in_changed = True
        s.changed[now.changed] = index
        now.changed += 1
    for side in range(8):
        s.cells[index + s.steps[side]].surplus += change
        note_if_broken(s, index + s.steps[side])


@routine
def count_value(s: State, index: int, change: int) -> None:
    """Add a cell's value to the counters around it (`change` is 1), or take it off (-1)."""
    now, cell = s.counters[0], s.cells[index]
    stars = change * cell.value
    now.open -= change
    for side in range(8):
        neighbour = s.cells[index + s.steps[side]]
        neighbour.stars_left -= stars
        neighbour.empties_left -= change - stars


@routine
def assign(s: State, index: int, value: int, reason: int) -> None:
    now, cell = s.counters[0], s.cells[index]
    cell.value, cell.level, cell.reason, cell.place = value, now.level, reason, now.assigned
    s.trail[now.assigned] = index
    now.assigned += 1
    now.work_left -= 10
    count_value(s, index, 1)
    if cell.phase != value:
        flip_phase(s, index)


@routine
def backjump(s: State, level: int) -> None:
    """Open every cell assigned above `level`. Each keeps its value as its phase."""
    now = s.counters[0]
    while now.assigned > 0:
        index = s.trail[now.assigned - 1]
        cell = s.cells[index]
        if cell.level <= level:
            break
        count_value(s, index, -1)
        cell.value = OPEN
        now.assigned -= 1
        if cell.rank < now.recent:
            now.next_recent = max(now.next_recent, cell.rank + 1)
    now.propagated = min(now.propagated, now.assigned)
    now.level = level


@routine
def fill_hint(s: State, hint: int, value: int) -> None:
    for side in range(8):
        if s.cells[hint + s.steps[side]].value == OPEN:
            assign(s, hint + s.steps[side], value, hint)


@routine
def propagate(s: State) -> int:
    """Assign all that is forced. Return the reason that is in conflict, or NO_REASON."""
    now = s.counters[0]
    while now.propagated < now.assigned:
        index = s.trail[now.propagated]
        now.propagated += 1
        value = now.conflict_value = s.cells[index].value
        for side in range(8):
            hint = s.cells[index + s.steps[side]]
            left = hint.stars_left if value == STAR else hint.empties_left
            if left < 0:
                return int(index + s.steps[side])
            if left == 0 and hint.stars_left + hint.empties_left > 0:
                fill_hint(s, index + s.steps[side], 1 - value)
        nogood = visit_watchers(s, 2 * index + value)
        if nogood != 0:
            return -nogood
    return NO_REASON


@routine
def watch(s: State, nogood: int, slot: int) -> None:
    literal = s.nogoods[nogood + LITERALS + slot]
    s.nogoods[nogood + NEXT + slot] = s.watchers[literal]
    s.watchers[literal] = nogood


@routine
def visit_watchers(s: State, literal: int) -> int:
    """`literal` now holds. Return a nogood whose literals all hold, or 0."""
    store = s.nogoods
    link = 0  # Where the list points to `nogood` from; 0 stands for its head.
    nogood = s.watchers[literal]
    while nogood:
        s.counters[0].work_left -= 1
        first = nogood + LITERALS
        slot = 0 if store[first] == literal else 1
        following = store[nogood + NEXT + slot]
        other = store[first + 1 - slot]
        other_value = s.cells[other >> 1].value
        if other_value != 1 - (other & 1):
            spot, end = first + 2, first + store[nogood + SIZE]
            while spot < end and s.cells[store[spot] >> 1].value == store[spot] & 1:
                spot += 1
            if spot < end:  # That literal does not hold, so watch it instead.
                store[first + slot], store[spot] = store[spot], literal
                if link:
                    store[link] = following
                else:
                    s.watchers[literal] = following
                watch(s, nogood, slot)
                nogood = following
                continue
            if other_value != OPEN:
                return int(nogood)
            assign(s, other >> 1, 1 - (other & 1), -nogood)
        link = nogood + NEXT + slot
        nogood = following
    return 0


@routine
def find_causes(s: State, reason: int, value: int, before: int) -> int:
    """Put in `causes` the cells that made `reason` act at trail place `before`. Return how many.

    A hint acts when it has had its fill of `value`.
    """
    candidates, found = 8 if reason > 0 else s.nogoods[SIZE - reason], 0
    for number in range(candidates):
        if reason > 0:
            index, blamed_value = reason + s.steps[number], value
        else:
            literal = s.nogoods[LITERALS - reason + number]
            index, blamed_value = literal >> 1, literal & 1
        cell = s.cells[index]
        if cell.value == blamed_value and cell.level > 0 and cell.place < before:
            s.causes[found] = index
            found += 1
    s.counters[0].work_left -= candidates
    return found


@routine
def bump(s: State, index: int) -> None:
    """Move a cell to the end of `recent`. Its older entries go stale, and are dropped for room."""
    now = s.counters[0]
    if now.recent == len(s.recent):
        now.recent = 0
        for place in range(len(s.recent)):
            if s.cells[s.recent[place]].rank == place:
                s.recent[now.recent] = s.recent[place]
                s.cells[s.recent[place]].rank = now.recent
                now.recent += 1
        now.next_recent = now.recent
    s.recent[now.recent] = index
    s.cells[index].rank = now.recent
    now.recent += 1


@routine
def trace_conflict(s: State, reason: int) -> int:
    """Follow a conflict back until one cell of this level is left to blame.

    Put that cell first in `learnt`, then the earlier cells to blame, all `seen`. Return how many.
    """
    now = s.counters[0]
    value, place = now.conflict_value, now.assigned
    size, unexplained = 1, 0
    while True:
        if reason < 0:
            s.nogoods[LAST_USED - reason] = now.conflicts
        for number in range(find_causes(s, reason, value, place)):
            index = s.causes[number]
            if not s.cells[index].seen:
                s.cells[index].seen = True
                bump(s, index)
                if s.cells[index].level == now.level:
                    unexplained += 1
                else:
                    s.learnt[size] = index
                    size += 1
        place -= 1
        while not s.cells[s.trail[place]].seen:
            place -= 1
        cell = s.cells[s.trail[place]]
        unexplained -= 1
        if unexplained == 0:
            s.learnt[0] = s.trail[place]
            return size
        cell.seen = False
        reason, value = cell.reason, 1 - cell.value


@routine
def follows_from_seen(s: State, index: int) -> bool:
    cell = s.cells[index]
    if cell.reason == NO_REASON:
        return False
    number = find_causes(s, cell.reason, 1 - cell.value, cell.place)
    while number > 0 and s.cells[s.causes[number - 1]].seen:
        number -= 1
    return number == 0


@routine
def learn(s: State, conflict: int) -> None:
    """Store the nogood behind a conflict, jump back to where it first bites, and obey it."""
    now = s.counters[0]
    blamed = trace_conflict(s, conflict)
    nogood = now.nogoods_end
    first = nogood + LITERALS
    size = level = 0
    for number in range(blamed):
        index = s.learnt[number]
        if number == 0 or not follows_from_seen(s, index):
            literal = s.nogoods[first + size] = 2 * index + s.cells[index].value
            if number > 0 and s.cells[index].level > level:  # The latest is to be watched.
                level = s.cells[index].level
                s.nogoods[first + size], s.nogoods[first + 1] = s.nogoods[first + 1], literal
            size += 1
    for number in range(blamed):
        s.cells[s.learnt[number]].seen = False
    if size > 1:
        s.nogoods[nogood + SIZE], s.nogoods[nogood + LAST_USED] = size, now.conflicts
        now.nogoods_end = first + size
        for slot in range(2):
            watch(s, nogood, slot)
    backjump(s, level)
    assign(s, s.learnt[0], 1 - (s.nogoods[first] & 1), -nogood)


@routine
def is_short_of_room(s: State) -> bool:
    return bool(s.counters[0].nogoods_end + LITERALS + len(s.cells) > len(s.nogoods))


@kernel
def forget(s: State, used_since: int) -> None:
    """Restart, and drop the long nogoods that no conflict since `used_since` has used."""
    now = s.counters[0]
    backjump(s, 0)
    for literal in range(len(s.watchers)):
        s.watchers[literal] = 0
    nogood, end = FIRST_NOGOOD, now.nogoods_end
    now.nogoods_end = FIRST_NOGOOD
    while nogood < end:
        size = s.nogoods[nogood + SIZE]
        if size <= SHORT_NOGOOD or s.nogoods[nogood + LAST_USED] >= used_since:
            for offset in range(LITERALS + size):
                s.nogoods[now.nogoods_end + offset] = s.nogoods[nogood + offset]
            for slot in range(2):
                watch(s, now.nogoods_end, slot)
            now.nogoods_end += LITERALS + size
        nogood += LITERALS + size
