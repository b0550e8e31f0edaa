"""Cross a region one group at a time, and record every way to do so.

A state is what each hint on the frontier still needs. Partial solutions that reach the same state
have the same completions, so they are carried together. The result is a diagram with a layer for
each group, and in it an arc for each number of stars that leads from one state to the next. Each
path, from state 0 before the first layer to state 0 after the last, meets all the region's hints.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple, TypeVar

from backtrail.core.budget import Budget
from backtrail.tentaizu.engine.regions.partition import Group, Region

T = TypeVar("T")

NEED_BITS, NEED_MASK = 3, 0b111  # A state is an int, with a field for each hint on the frontier.

Arc = tuple[int, int, int]  # A state, the stars in the group, and the next state.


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


def steps(region: Region, order: list[Group]) -> Iterator[Transition]:
    room = region.room()
    fields: dict[int, int] = {}
    vacant: list[int] = []  # A finished hint needs 0, so a later step can use its field again.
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


def sweep(region: Region, order: list[Group], most_arcs: int, budget: Budget) -> Diagram:
    """The region's diagram. If the region has no solution, its layers have no arcs."""
    diagram = []
    states = {0}
    for step in steps(region, order):
        if len(states) * (len(step.cells) + 1) > most_arcs:
            raise TooWide
        begun, unit, mask = step.begun, step.unit, step.unit * NEED_MASK
        arcs, following = [], set()
        for state in checked(states, budget):
            for stars in step[state & mask]:
                after = state + begun - stars * unit
                arcs.append((state, stars, after))
                following.add(after)
        diagram.append(Layer(step.cells, arcs))
        states = following
        most_arcs -= len(arcs)
    drop_dead_ends(diagram, budget)
    return diagram


def drop_dead_ends(diagram: Diagram, budget: Budget) -> None:
    alive = {0}
    for _, arcs in reversed(diagram):
        arcs[:] = [arc for arc in checked(arcs, budget) if arc[2] in alive]
        alive = {arc[0] for arc in arcs}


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
