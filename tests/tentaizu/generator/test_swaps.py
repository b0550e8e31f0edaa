import itertools
from random import Random

import pytest

from backtrail.core.budget import Budget
from backtrail.tentaizu.generator import swaps
from backtrail.tentaizu.generator.draft import Swap, scatter
from backtrail.tentaizu.generator.dropping import AllowedSwaps
from backtrail.tentaizu.generator.swaps import Swaps
from tests.tentaizu.oracles import around, brute_force


@pytest.mark.slow
@pytest.mark.parametrize("tier", ["readable", "tuned", "sat"])
@pytest.mark.parametrize(("rows", "columns"), [(3, 5), (12, 1)])
def test_every_swap_is_true_and_none_of_the_smallest_is_missed(
    tier, rows, columns, use_tier, monkeypatch
):
    use_tier("tuned" if tier == "tuned" else "readable")
    if tier == "sat":
        monkeypatch.setattr(swaps, "MAX_SEARCH_STEPS", 0)
    seen = 0
    for seed in range(60):
        random = Random(seed)
        draft = scatter(rows, columns, random.randint(2, 7), random, all_seen=False)
        search = Swaps(draft, Budget())
        for hint in draft.hints[3:]:
            draft.drop(hint)
        stars = set(map(draft.place, draft.stars))
        gains = {
            frozenset(stars.symmetric_difference(other)): len(other) - len(stars)
            for other in brute_force(draft.board(None))
            if set(other) != stars
        }
        for place in draft.hints[3:5]:
            block = around(*draft.place(place)) | {draft.place(place)}
            found = {frozenset(map(draft.place, cells)): gain for cells, gain in search.at(place)}
            smallest = {s for s in gains if s & block and not any(other < s for other in gains)}
            assert smallest <= found.keys()
            assert found.items() <= gains.items()
            seen += len(smallest)
    assert seen > 100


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
        allowed, admitted = AllowedSwaps(Budget()), set()
        for _ in range(4):
            swaps = [
                Swap(frozenset(random.sample(range(12), 2)), random.randint(-3, 4)) for _ in "ab"
            ]
            verdict = allowed.admit(swaps)
            assert verdict == (not some_cancel_out(admitted.union(swaps)))
            admitted.update(swaps * verdict)
            verdicts.add(verdict)
        assert len(allowed) == len(admitted)
    assert verdicts == {True, False}
