from random import Random

import pytest
from backtrail.tentaizu.generator.readable import ReadableSearch

from backtrail.core.budget import Budget
from backtrail.tentaizu.generator.draft import scatter
from backtrail.tentaizu.generator.swap_search import SearchTooLong, SwapSearch
from backtrail.tentaizu.generator.swaps import TunedSearch
from tests.tentaizu.oracles import around, brute_force


class AlwaysTangled(SwapSearch):
    def backtrack(self, place):
        raise SearchTooLong


@pytest.mark.parametrize("tier", [ReadableSearch, TunedSearch, AlwaysTangled])
@pytest.mark.parametrize(("rows", "columns"), [(3, 5), (12, 1)])
def test_every_swap_is_true_and_none_of_the_smallest_is_missed(tier, rows, columns):
    seen = 0
    for seed in range(60):
        random = Random(seed)
        draft = scatter(rows, columns, random.randint(2, 7), random, all_seen=False)
        search = tier(draft, Budget())
        for hint in draft.hints[3:]:
            search.drop(hint)
        stars = set(map(draft.place, draft.stars))
        gains = {
            frozenset(stars.symmetric_difference(other)): len(other) - len(stars)
            for other in brute_force(draft.board(None))
            if set(other) != stars
        }
        for place in draft.hints[3:5]:
            block = around(*draft.place(place)) | {draft.place(place)}
            found = {
                frozenset(map(draft.place, cells)): gain for cells, gain in search.swaps(place)
            }
            smallest = {s for s in gains if s & block and not any(other < s for other in gains)}
            assert smallest <= found.keys()
            assert found.items() <= gains.items()
            seen += len(smallest)
    assert seen > 100
