"""Dropping hints until none can go without a second solution appearing.

A hint that is needed stays needed as others go, so one look at each would do. But a total ties
the whole board together, and is quick to reason about only while few swaps stand. So hints go
first as if there were no total, and then those that the total may replace get a second look.
"""

from collections.abc import Iterator

from backtrail.budget import Budget
from backtrail.tentaizu.generator.ledger import Ledger
from backtrail.tentaizu.generator.sky import Sky, Swap, in_turn
from backtrail.tentaizu.generator.swaps import Search, Tangled
from backtrail.tentaizu.generator.tangles import untangle


def thin(sky: Sky, search: Search, has_total: bool, budget: Budget) -> bool:
    """Drop every hint that can go. Return whether the puzzle now needs its total."""

    def swaps(place: int) -> Iterator[Swap]:
        try:
            yield from search.swaps(place)
        except Tangled:
            yield from untangle(sky, place, budget)

    doubtful = []
    for hint in in_turn(sky.hints, "Dropping hints", budget):
        search.drop(hint)
        if swap := next(swaps(hint), None):
            search.restore(hint)
            if swap.gain != 0:
                doubtful.append(hint)
    if not has_total:
        return False

    ledger = Ledger(budget)
    ledger.admit(sky.swap([star]) for star in sky.lonely_stars())
    for hint in in_turn(doubtful, "Dropping hints that the total replaces", budget):
        search.drop(hint)
        if not ledger.admit(swaps(hint)):
            search.restore(hint)
    return bool(ledger.known)
