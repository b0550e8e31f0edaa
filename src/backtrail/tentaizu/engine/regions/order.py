"""The order in which a sweep crosses a region.

The frontier is the hints that the sweep has begun and not finished. Its states multiply with each
hint on it, so the order decides whether a region takes milliseconds or all the memory there is.
"""

import random
from collections import defaultdict
from collections.abc import Iterator

from backtrail.core.budget import Budget
from backtrail.tentaizu.engine.regions.partition import Group, Region

FEW_GROUPS = 25  # In a region this small, any connected order will do.
STATES_PER_TRY = 60  # Trying an order costs about as much as this many states for each group.
MOST_TRIES = 60


def best_order(region: Region, width: int, states: int, budget: Budget) -> list[Group]:
    """A good order. The hunt for it takes less time than a sweep, or than so many `states`."""
    if len(region.groups) <= FEW_GROUPS:
        return region.groups
    best, least = region.groups, cost(region, region.groups)
    orders = candidates(region, width, budget)
    for tries in range(1, MOST_TRIES):
        if min(least, states) < tries * STATES_PER_TRY * len(best):
            break
        order = next(orders)
        if (estimate := cost(region, order)) < least:
            best, least = order, estimate
    return best


def cost(region: Region, order: list[Group]) -> int:
    """A bound on the states of a sweep, as if the hints on the frontier were independent."""
    room = region.room()
    passed = dict.fromkeys(room, 0)
    choices = dict.fromkeys(room, 1)
    states, all_states = 1, 0
    for cells, hints in order:
        for hint in hints:
            need = region.needs[hint]
            passed[hint] += len(cells)
            now = min(need, passed[hint]) - max(0, need - room[hint] + passed[hint]) + 1
            states = states // choices[hint] * now
            choices[hint] = now
        all_states += states
    return all_states


def candidates(region: Region, width: int, budget: Budget) -> Iterator[list[Group]]:
    """Straight sweeps, which suit solid regions, then greedy ones, which suit straggling ones."""
    yield sorted(region.groups, key=lambda group: (group.cells[0] % width, group.cells[0]))
    yield sorted(region.groups)
    generator = random.Random(0)
    start = region.groups[-1].hints[0]  # The far end of a breadth-first search.
    while True:
        order = greedy_order(region, start, generator, budget)
        yield order
        start = (order[-1] if generator.random() < 0.5 else generator.choice(order)).hints[0]


def greedy_order(
    region: Region, start: int, generator: random.Random, budget: Budget
) -> list[Group]:
    """Keep finishing the hint on the frontier that brings the fewest new hints onto it."""
    waiting = defaultdict(list)
    strangers: dict[int, set[int]] = defaultdict(set)  # The hints beside each, not yet begun.
    for group in region.groups:
        for hint in group.hints:
            waiting[hint].append(group)
            strangers[hint].update(group.hints)
    beside = {hint: tuple(others) for hint, others in strangers.items()}
    order: list[Group] = []
    frontier: dict[int, float] = {}  # Each hint's handicap: the older, the smaller.
    ageing = generator.choice([-0.002, 0, 0.002, 0.02, 0.1])

    def begin(hint: int) -> None:
        frontier[hint] = generator.random() / 2 + ageing * len(order)
        for other in beside[hint]:
            strangers[other].discard(hint)

    begin(start)
    while frontier:
        budget.check()
        chosen = min(frontier, key=lambda hint: len(strangers[hint]) + frontier[hint])
        for group in sorted(waiting[chosen], key=lambda g: len(strangers[chosen] & set(g.hints))):
            order.append(group)
            for hint in group.hints:
                if hint not in frontier:
                    begin(hint)
                waiting[hint].remove(group)
                if not waiting[hint]:
                    del frontier[hint]
    return order
