"""Cross a region one group of cells at a time, and record every way to do so.

This is frontier-based search (Kawahara, Inoue, Iwashita and Minato 2017).

group      open cells that touch the same hints, so only their number of stars matters
region     groups that are linked by hints; only the total ties two regions together
frontier   the hints that the sweep has begun and not finished
state      what each hint on the frontier still needs

Partial solutions that reach the same state have the same completions, so they are carried
together. The result is a diagram with a layer for each group, and in it an arc for each number of
stars that leads from one state to the next. Each path, from state 0 before the first layer to
state 0 after the last, meets all the region's hints.

States multiply with each hint on the frontier. So the order of the groups, from `best_order`,
decides whether a region takes milliseconds or all the memory there is.
"""

import random
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from backtrail.core.budget import Budget
from backtrail.tentaizu.engine.counts import Counts, between

T = TypeVar("T")

NEED_BITS, NEED_MASK = 3, 0b111  # A state is an int, with a field for each hint on the frontier.

Arc = tuple[int, int, int]  # A state, the stars in the group, and the next state.

FEW_GROUPS = 25  # In a region this small, any connected order will do.
STATES_PER_TRY = 60  # Trying an order costs about as much as this many states for each group.
MAX_ORDERS_TRIED = 60


class Group(NamedTuple):
    cells: list[int]
    hints: tuple[int, ...]


class Region(NamedTuple):
    groups: list[Group]
    needs: dict[int, int]  # The stars that each of its hints still lacks.

    def room(self) -> dict[int, int]:
        """How many open cells each hint has."""
        room = dict.fromkeys(self.needs, 0)
        for cells, hints in self.groups:
            for hint in hints:
                room[hint] += len(cells)
        return room


class Layer(NamedTuple):
    cells: list[int]
    arcs: list[Arc]


Diagram = list[Layer]


class TooWide(Exception):
    """A sweep needs more memory than it was allowed."""


class Transition(dict[int, range]):
    """What one group does to a state.

    It maps the needs of the group's own hints, as they lie in a state, to the stars it may hold.
    """

    __slots__ = ("begun", "cells", "rooms", "unit")

    def __init__(
        self, cells: list[int], begun: int, unit: int, rooms: list[tuple[int, int]]
    ) -> None:
        self.cells = cells
        self.begun = begun  # The needs of the hints that it begins, in their fields.
        self.unit = unit  # One star, in the field of each of its hints.
        self.rooms = rooms  # Each hint's field, and how many of its cells are still to come.

    def __missing__(self, needs: int) -> range:
        fewest, most = 0, len(self.cells)
        for field, room in self.rooms:
            need = (needs + self.begun) >> field & NEED_MASK
            if need < most:
                most = need
            if need - room > fewest:
                fewest = need - room
        self[needs] = stars = range(fewest, most + 1)
        return stars


def transitions(region: Region, order: list[Group]) -> Iterator[Transition]:
    room = region.room()
    fields: dict[int, int] = {}
    vacant: list[int] = []  # A finished hint needs 0, so its field can be used again.
    for cells, hints in order:
        begun = unit = 0
        for hint in hints:
            if hint not in fields:
                fields[hint] = vacant.pop() if vacant else NEED_BITS * len(fields)
                begun += region.needs[hint] << fields[hint]
        rooms = []
        for hint in hints:
            room[hint] -= len(cells)
            unit += 1 << fields[hint]
            rooms.append((fields[hint], room[hint]))
            if room[hint] == 0:
                vacant.append(fields.pop(hint))
        yield Transition(cells, begun, unit, rooms)


def sweep(region: Region, width: int, max_arcs: int, budget: Budget) -> Diagram:
    """The diagram of a region on a board so wide. With no solution, its layers have no arcs."""
    diagram = []
    states = {0}
    for transition in transitions(region, best_order(region, width, max_arcs, budget)):
        if len(states) * (len(transition.cells) + 1) > max_arcs:
            raise TooWide
        begun, unit, mask = transition.begun, transition.unit, transition.unit * NEED_MASK
        arcs, following = [], set()
        for state in checked(states, budget):
            for stars in transition[state & mask]:
                after = state + begun - stars * unit
                arcs.append((state, stars, after))
                following.add(after)
        diagram.append(Layer(transition.cells, arcs))
        states = following
        max_arcs -= len(arcs)
    alive = {0}  # The dead ends are dropped on the way back.
    for _, arcs in reversed(diagram):
        arcs[:] = [arc for arc in checked(arcs, budget) if arc[2] in alive]
        alive = {arc[0] for arc in arcs}
    return diagram


def checked(items: Collection[T], budget: Budget, batch: int = 10_000) -> Iterable[T]:
    """The items, with a look at the budget before each batch, and at no cost for each item."""
    if len(items) <= batch:
        budget.check()
        return items
    return chain.from_iterable(batches(items, budget, batch))


def batches(items: Collection[T], budget: Budget, batch: int) -> Iterator[Iterable[T]]:
    rest = iter(items)
    for _ in range(0, len(items), batch):
        budget.check()
        yield islice(rest, batch)


class Paths:
    """The paths through layers of arcs, from state 0 to state 0."""

    def __init__(self, layers: Sequence[Sequence[Arc]]) -> None:
        self.layers = layers
        # For each layer and each state before it, the counts of the paths from there to the end.
        self.ahead: list[dict[int, Counts]] = [{0: between(0, 0)}]
        for arcs in reversed(layers):
            counts: dict[int, Counts] = defaultdict(int)
            for state, stars, after in arcs:
                counts[state] |= self.ahead[-1][after] << stars
            self.ahead.append(counts)
        self.ahead.reverse()
        self.counts = self.ahead[0][0]

    def with_count(self, count: int) -> Iterator[list[int]]:
        """Each path with `count` stars, as the stars in each layer. Earlier arcs are preferred."""
        path: list[int] = []
        choices = [self.ways_on(0, 0, count)]  # A stack, since layers outnumber Python's frames.
        while choices:
            choice = next(choices[-1], None)
            del path[len(choices) - 1 :]
            if choice is None:
                choices.pop()
                continue
            stars, state, left = choice
            path.append(stars)
            if len(path) == len(self.layers):
                yield path.copy()
            else:
                choices.append(self.ways_on(len(path), state, left))

    def ways_on(self, depth: int, state: int, left: int) -> Iterator[tuple[int, int, int]]:
        """The arcs from `state` after which the stars that are `left` can still be placed."""
        ahead = self.ahead[depth + 1]
        for before, stars, after in self.layers[depth]:
            if before == state and stars <= left and ahead[after] >> (left - stars) & 1:
                yield stars, after, left - stars


def best_order(region: Region, width: int, states: int, budget: Budget) -> list[Group]:
    """A good order. The hunt for it takes less time than a sweep, or than so many `states`."""
    if len(region.groups) <= FEW_GROUPS:
        return region.groups
    best, least = region.groups, cost(region, region.groups)
    orders = candidates(region, width, budget)
    for tries in range(1, MAX_ORDERS_TRIED):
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
    unbegun: dict[int, set[int]] = defaultdict(set)  # The hints beside each, not yet begun.
    for group in region.groups:
        for hint in group.hints:
            waiting[hint].append(group)
            unbegun[hint].update(group.hints)
    beside = {hint: tuple(others) for hint, others in unbegun.items()}
    order: list[Group] = []
    frontier: dict[int, float] = {}  # Each hint's penalty: the older, the smaller.
    age_weight = generator.choice([-0.002, 0, 0.002, 0.02, 0.1])

    def begin(hint: int) -> None:
        frontier[hint] = generator.random() / 2 + age_weight * len(order)
        for other in beside[hint]:
            unbegun[other].discard(hint)

    begin(start)
    while frontier:
        budget.check()
        chosen = min(frontier, key=lambda hint: len(unbegun[hint]) + frontier[hint])
        for group in sorted(waiting[chosen], key=lambda g: len(unbegun[chosen] & set(g.hints))):
            order.append(group)
            for hint in group.hints:
                if hint not in frontier:
                    begin(hint)
                waiting[hint].remove(group)
                if not waiting[hint]:
                    del frontier[hint]
    return order
