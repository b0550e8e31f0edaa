from random import Random

import pytest

from backtrail.budget import Budget
from backtrail.tentaizu.generator.readable import ReadableSearch
from backtrail.tentaizu.generator.search import Search, Tangled
from backtrail.tentaizu.generator.sky import scatter
from backtrail.tentaizu.generator.tuned import TunedSearch
from tests.tentaizu.oracles import around, brute_force


class AlwaysTangled(Search):
    def backtrack(self, place):
        raise Tangled


@pytest.mark.parametrize("tier", [ReadableSearch, TunedSearch, AlwaysTangled])
@pytest.mark.parametrize(("rows", "columns"), [(3, 5), (12, 1)])
def test_every_swap_is_true_and_none_of_the_smallest_is_missed(tier, rows, columns):
    seen = 0
    for seed in range(60):
        random = Random(seed)
        sky = scatter(rows, columns, random.randint(2, 7), random, all_seen=False)
        search = tier(sky, Budget())
        for hint in sky.hints[3:]:
            search.drop(hint)
        stars = set(map(sky.place, sky.stars))
        gains = {
            frozenset(stars.symmetric_difference(other)): len(other) - len(stars)
            for other in brute_force(sky.board(None))
            if set(other) != stars
        }
        for place in sky.hints[3:5]:
            block = around(*sky.place(place)) | {sky.place(place)}
            found = {frozenset(map(sky.place, cells)): gain for cells, gain in search.swaps(place)}
            smallest = {s for s in gains if s & block and not any(other < s for other in gains)}
            assert smallest <= found.keys()
            assert found.items() <= gains.items()
            seen += len(smallest)
    assert seen > 100
