import itertools
from random import Random

from backtrail.core.budget import Budget
from backtrail.tentaizu.generator.draft import Swap
from backtrail.tentaizu.generator.swaps import SwapLedger


def some_cancel_out(swaps):
    return any(
        sum(swap.gain for swap in chosen) == 0
        and all(a.cells.isdisjoint(b.cells) for a, b in itertools.combinations(chosen, 2))
        for size in range(1, len(swaps) + 1)
        for chosen in itertools.combinations(swaps, size)
    )


def test_swaps_are_admitted_together_unless_some_selection_cancels_out():
    verdicts = set()
    for random in map(Random, range(200)):
        ledger, admitted = SwapLedger(Budget()), set()
        for _ in range(4):
            swaps = [
                Swap(frozenset(random.sample(range(12), 2)), random.randint(-3, 4)) for _ in "ab"
            ]
            verdict = ledger.admit(swaps)
            assert verdict == (not some_cancel_out(admitted.union(swaps)))
            admitted.update(swaps * verdict)
            verdicts.add(verdict)
        assert len(ledger) == len(admitted)
    assert verdicts == {True, False}
