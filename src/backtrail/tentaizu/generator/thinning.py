"""Dropping hints until none can go without a second solution appearing.

A hint that is needed stays needed as others go, so one look at each would do. But a total ties
the whole board together, and is quick to reason about only while few swaps stand. So hints go
first as if there were no total, and then those that the total may replace get a second look.
"""

from collections.abc import Callable

from backtrail.tentaizu.generator.ledger import Ledger
from backtrail.tentaizu.generator.search import Search
from backtrail.tentaizu.generator.sky import in_turn

LARGE_BOARD = 400  # Cells.
STAGE = "Dropping hints that the total replaces"


def thin(search: Search, has_total: bool) -> bool:
    """Drop every hint that can go. Return whether the puzzle now needs its total."""
    doubtful = search.drop_needless(search.sky.hints)
    return has_total and lean_on_total(search, doubtful)


def lean_on_total(
    search: Search, hints: list[int], approve: Callable[[int], bool] | None = None
) -> bool:
    """Drop those of these hints that the total can replace, and return whether it is now needed.

    So far no swap may stand, but that of a lonely star. `approve` has the last word on each hint.
    """
    sky, ledger = search.sky, Ledger(search.budget)
    ledger.admit(sky.swap([star]) for star in sky.lonely_stars())
    if sky.size > LARGE_BOARD:
        hints = rare_kind_first(search, hints)
    while True:
        refused = []
        for hint in in_turn(hints, STAGE, search.budget):
            search.drop(hint)
            size_before = len(ledger)
            if not ledger.admit(search.swaps(hint)):
                search.restore(hint)
            elif approve and not approve(hint):
                ledger.cut_to(size_before)
                search.restore(hint)
                refused.append(hint)
        if not refused or refused == hints:
            return len(ledger) > 0
        hints = refused  # Rule 3 gives up on a long search, so it may yet change its mind.


def rare_kind_first(search: Search, hints: list[int]) -> list[int]:
    """Put first the hints whose swaps all go the rarer way: to fewer stars, where stars are few.

    The first swaps to stand rule out most that would go the other way. If the common kind came
    first, then somewhere on a large board it would leave a patch with millions of swaps.
    """
    sky = search.sky
    rare_sign = -1 if len(sky.stars) < len(sky.hints) else 1
    rare: list[int] = []
    common: list[int] = []
    for hint in in_turn(hints, "Sorting hints", search.budget):
        search.drop(hint)
        is_rare = all(swap.gain * rare_sign > 0 for swap in search.swaps(hint))
        search.restore(hint)
        (rare if is_rare else common).append(hint)
    return rare + common
