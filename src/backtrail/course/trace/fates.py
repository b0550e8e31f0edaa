"""Which calls were dead ends and which succeeded, going by their results; and what repeats.

False is a failure. So is None, from a function that also returns other things. An empty collection
is one only if the function has no other way to fail, and no caller has built its answer on it.
Where every call returns None, one that has the `sign` of success counts as having given something.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from backtrail.core.words import listed, plural
from backtrail.course.trace.calls import Call
from backtrail.course.trace.records import Exit, Record, Way
from backtrail.render.trees.nodes import Fate

LONGEST_CYCLE = 50
MOST_REPEATS_NAMED = 4


def judge(top: Record, dropped: Counter[Way], sign: str | None) -> tuple[list[Call], int]:
    """The calls below `top` with their fates, and the number of dead ends, dropped or not."""
    records = list(top.walk())[1:]
    for _, record in records:
        if sign in record.effects and record.exit is Exit.NONE:
            record.exit = Exit.SOMETHING
    failures = _failures([*dropped, *(record.way for _, record in records)], top)
    failed = {record for _, record in records if record.way[:2] in failures}
    for _, record in records:
        builds_on_last = record not in failed and record.exit in (Exit.SOMETHING, Exit.EMPTY)
        last_is_empty = record.children and record.children[-1].exit is Exit.EMPTY
        if builds_on_last and last_is_empty and failed.issuperset(record.children):
            failed.remove(record.children[-1])
    dead_ends = len(failed) + sum(
        count for way, count in dropped.items() if way[:2] in failures and sign not in way[2]
    )

    # A tree with no dead end, such as Fibonacci's, has no one path to its answer.
    is_chain = all(len(record.children) <= 1 and not record.unlisted for _, record in records)
    fates, calls = [Fate.SUCCESS if dead_ends or is_chain else Fate.NEUTRAL], []
    for depth, record in records:
        if record.exit in (Exit.NOT_YET, Exit.RAISED):
            fate = Fate.OPEN if record.exit is Exit.NOT_YET else Fate.ERROR
        elif record in failed:
            fate = Fate.DEAD_END
        else:
            tells = is_chain or record.exit is not Exit.NONE
            fate = Fate.SUCCESS if tells and fates[depth - 1] is Fate.SUCCESS else Fate.NEUTRAL
        fates[depth:] = [fate]
        call = Call(depth, record.function, record.arguments, record.result, fate, record.unlisted)
        calls.append(call)
    return calls, dead_ends


def _failures(ways: list[Way], top: Record) -> set[tuple[str, Exit]]:
    exits: defaultdict[str, set[Exit]] = defaultdict(set)
    for function, exit, _ in ways:
        exits[function] |= {exit} - {Exit.NOT_YET, Exit.RAISED}
    found_nothing = all(call.exit in (Exit.FALSE, Exit.EMPTY) for call in top.children)
    failures = set()
    for function, seen in exits.items():
        failures.add((function, Exit.FALSE))
        if len(seen) > 1 or found_nothing:
            failures.add((function, Exit.NONE))
        if seen.isdisjoint({Exit.FALSE, Exit.NONE}):
            failures.add((function, Exit.EMPTY))
    return failures


def lost_result(top: Record) -> str | None:
    """A note on the commonest slip: a call has the answer, and its caller lets it fall."""
    if any(call.exit is not Exit.NONE for call in top.children):
        return None
    calls = [record for _, record in top.walk()]
    recursive = [(a, b) for a in calls for b in a.children if a.function == b.function]
    if any(caller.exit is Exit.SOMETHING for caller, _ in recursive):
        return None
    for caller, call in recursive:
        if caller.exit is Exit.NONE and call.exit is Exit.SOMETHING:
            return (
                f"{call.function}({call.arguments}) {call.result}, but its caller returned None. "
                "Is a return missing before the recursive call?"
            )
    return None


def repetition(stack: Sequence[Record]) -> tuple[list[str], str]:
    """The calls that repeat on a stack that has overflowed, and a sentence about them."""
    exact = [(call.function, call.sketches or call.arguments) for call in stack]
    if (period := _period(exact)) and not stack[-1].late:
        first = next(index for index, call in enumerate(exact) if call in exact[-period:])
        start = len(stack) - period - (len(stack) - first) % period  # In step with the first turn.
        calls = [f"{call.function}({call.arguments})" for call in stack[start : start + period]]
        shown = " → ".join(calls[:MOST_REPEATS_NAMED]) + " → …" * (period > MOST_REPEATS_NAMED)
        what = "One call repeats" if period == 1 else f"{plural(period, 'call')} repeat in a circle"
        return calls, f"{what} with the same arguments: {shown}."
    last = stack[-(_period([call.function for call in stack]) or LONGEST_CYCLE) :]
    names = list(dict.fromkeys(call.function for call in last))
    what = f"{names[0]} calls itself" if len(names) == 1 else f"{listed(names)} call each other"
    return [f"{name}(…)" for name in names], f"{what}, and no base case is reached in time."


def _period(items: Sequence[object]) -> int | None:
    """The shortest cycle that the last half of the items go round."""
    tail = items[len(items) // 2 :]
    periods = range(1, min(LONGEST_CYCLE, len(tail) // 2) + 1)
    return next((period for period in periods if tail[period:] == tail[:-period]), None)
