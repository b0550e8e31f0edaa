"""A complete search that touches only the part of the board that is wrong.

A plain SAT solver assigns every cell before it can answer, and again after each restart. Here the
phases already give every cell a value, so the search decides only cells around broken hints, and
ends when none is broken. Its cost depends on the size of the repair, not on the size of the board.
"""

from backtrail.core.jit import routine
from backtrail.tentaizu.engine.solver.learning import (
    assign,
    backjump,
    flip_phase,
    is_short_of_room,
    learn,
    propagate,
)
from backtrail.tentaizu.engine.solver.memory import (
    ACTIVE,
    IMPOSSIBLE,
    NO_REASON,
    OPEN,
    PAUSED,
    SOLVED,
    UNDECIDED,
    State,
)

RUNNING = -1
RESTART_CONFLICTS, RESTART_GROWTH = 30, 1.01
FLIPS_PER_CONFLICT = 8  # A limit on conflicts also limits how far a repair may wander.


@routine
def repair(s: State, assumption: int, max_conflicts: int) -> int:
    """Change the phases until they meet every ACTIVE hint and the literal `assumption` (0: none).

    Return SOLVED, IMPOSSIBLE, or UNDECIDED after `max_conflicts`, each time back at level 0.
    Or return PAUSED, when its turn or its room runs out: the same call then goes on from there.
    """
    now = s.counters[0]
    outcome = RUNNING
    while outcome == RUNNING:
        if now.work_left < 0 or is_short_of_room(s):
            return PAUSED
        conflict = propagate(s)
        if conflict == NO_REASON:
            outcome = decide(s, assumption, max_conflicts)
        elif now.level == 0:
            outcome = IMPOSSIBLE
        else:
            now.conflicts += 1
            now.repair_conflicts += 1
            learn(s, conflict)
    backjump(s, 0)
    now.repair_conflicts = now.last_restart = now.recent = now.next_recent = 0
    return outcome


@routine
def decide(s: State, assumption: int, max_conflicts: int) -> int:
    """Assign one more cell by choice, and return RUNNING. Or say how the repair ends."""
    now = s.counters[0]
    if now.repair_conflicts > now.last_restart * RESTART_GROWTH + RESTART_CONFLICTS:
        now.last_restart = now.repair_conflicts
        backjump(s, 0)
    assumed = s.cells[assumption >> 1].value  # Literal 0 always holds: the border is empty.
    if assumed == 1 - (assumption & 1):
        return IMPOSSIBLE
    literal = assumption if assumed == OPEN else next_decision(s)
    if literal == 0:
        return SOLVED
    if max(now.repair_conflicts, now.changed // FLIPS_PER_CONFLICT) > max_conflicts:
        return UNDECIDED
    now.level += 1
    assign(s, literal >> 1, literal & 1, NO_REASON)
    return RUNNING


@routine
def next_decision(s: State) -> int:
    """The literal to try next, or 0 if nothing is broken."""
    now = s.counters[0]
    hint = oldest_broken_hint(s)
    if hint == 0:
        return 0
    # Cells in recent conflicts come first: that is where proofs are short.
    while now.next_recent > 0:
        now.next_recent -= 1
        index = s.recent[now.next_recent]
        if s.cells[index].value == OPEN and s.cells[index].rank == now.next_recent:
            return int(2 * index + s.cells[index].phase)
    return least_harmful_flip(s, hint)


@routine
def oldest_broken_hint(s: State) -> int:
    now = s.counters[0]
    while now.broken_first < now.broken_last:
        hint = s.broken[now.broken_first & (len(s.broken) - 1)]
        if s.cells[hint].surplus != 0:
            return int(hint)
        s.cells[hint].in_broken = False
        now.broken_first += 1
    return 0


@routine
def least_harmful_flip(s: State, hint: int) -> int:
    """The literal that brings `hint` nearer its number, and does other hints the least harm."""
    change = -1 if s.cells[hint].surplus > 0 else 1
    value = max(change, 0)
    best, least_harm = 0, 1 << 30
    for side in range(8):
        index = hint + s.steps[side]
        if s.cells[index].value == OPEN and s.cells[index].phase != value:
            harm = random_byte(s)  # It breaks ties.
            for other_side in range(8):
                other = s.cells[index + s.steps[other_side]]
                if other.kind == ACTIVE:
                    harm += -256 if other.surplus * change < 0 else 256
            if harm < least_harm:
                best, least_harm = index, harm
    return 2 * best + value


@routine
def random_byte(s: State) -> int:
    """The top of a linear congruential generator, with Knuth's constants."""
    now = s.counters[0]
    now.random = now.random * 6364136223846793005 + 1442695040888963407
    return int((now.random >> 56) & 255)


@routine
def keep_phases(s: State) -> None:
    """Make the phases the solution that `restore_phases` goes back to."""
    now = s.counters[0]
    for number in range(now.changed):
        cell = s.cells[s.changed[number]]
        cell.kept_phase, cell.in_changed = cell.phase, False
    now.changed, now.kept_stars = 0, now.phase_stars


@routine
def restore_phases(s: State) -> None:
    for number in range(s.counters[0].changed):
        cell = s.cells[s.changed[number]]
        if cell.phase != cell.kept_phase:
            flip_phase(s, s.changed[number])
    keep_phases(s)
