"""Searches that keep many boards at once. The board that a watcher sees is the best of them."""

import math
from random import Random
from statistics import fmean
from typing import NamedTuple

from backtrail.core.budget import Budget
from backtrail.queens.lab.counted_board import CountedBoard
from backtrail.queens.lab.events import Event, Events, Kind
from backtrail.queens.lab.heuristics import GuidedBoard
from backtrail.queens.problem import random_rows

TOURNAMENT_SIZE = 2


class Member(NamedTuple):
    """One board of a beam or a population."""

    cost: float
    pairs: int
    rows: tuple[int, ...]


def beam(board: CountedBoard, rng: Random, budget: Budget, width: int = 10) -> Events:
    """Local beam search: of all the successors of all the boards, keep the `width` best.

    It is stuck when none of them beats the best board so far.
    """
    members = populate(board, width, rng, budget)
    yield show_best(board, members, Kind.POPULATE)
    while board.pairs:
        members = best_successors(board, members, width, rng, budget)
        if members[0].cost >= board.cost:
            return
        yield show_best(board, members, Kind.BEAM)


def genetic(
    board: CountedBoard, rng: Random, budget: Budget, population: int = 50, mutation: float = 0.9
) -> Events:
    """Breed each generation from the fitter boards of the last, whose best lives on unchanged.

    With probability `mutation`, one queen of a child goes to a random row.
    """
    members = populate(board, population, rng, budget)
    yield show_best(board, members, Kind.POPULATE)
    while board.pairs:
        children = []
        for _ in range(population - 1):
            budget.check()
            mother, father = select(members, rng), select(members, rng)
            cut = rng.randrange(1, board.n)
            rows = [*mother.rows[:cut], *father.rows[cut:]]
            if rng.random() < mutation:
                rows[rng.randrange(board.n)] = rng.randrange(board.n)
            children.append(judge(board.with_rows(rows)))
        members = [*children, judge(board)]
        yield show_best(board, members, Kind.GENERATION)


def select(members: list[Member], rng: Random) -> Member:
    """A parent: the fittest of a few drawn at random.

    Drawing in proportion to fitness would hardly tell 27 peaceful pairs from 24.
    """
    return min(rng.choices(members, k=TOURNAMENT_SIZE), key=cost_of)


def best_successors(
    board: CountedBoard, members: list[Member], width: int, rng: Random, budget: Budget
) -> list[Member]:
    """The `width` best distinct boards one move away, best first. Ties are broken at random."""
    # Several members may lead to the same board, so `width` moves might not fill the beam.
    needed, worst_kept = width * len(members), math.inf
    moves: list[tuple[float, float, int, int, tuple[int, ...]]] = []
    for _, _, rows in members:
        parent = board.with_rows(rows)
        for column, own_row in enumerate(rows):
            budget.check()
            for row, cost in enumerate(parent.costs_in(column)):
                if row != own_row:
                    luck = rng.random()
                    if cost <= worst_kept:
                        moves.append((cost, luck, column, row, rows))
            if len(moves) > 2 * needed:
                moves = sorted(moves)[:needed]
                worst_kept = moves[-1][0]

    successors: dict[tuple[int, ...], float] = {}
    for cost, _, column, row, rows in sorted(moves):
        successors[*rows[:column], row, *rows[column + 1 :]] = cost
        if len(successors) == width:
            break
    if isinstance(board, GuidedBoard):
        return [Member(cost, CountedBoard(rows).pairs, rows) for rows, cost in successors.items()]
    return [Member(cost, int(cost), rows) for rows, cost in successors.items()]


def populate(board: CountedBoard, size: int, rng: Random, budget: Budget) -> list[Member]:
    """The start, and random boards to make up the number."""
    members = [judge(board)]
    while len(members) < size:
        budget.check()
        members.append(judge(board.with_rows(random_rows(board.n, rng))))
    return members


def show_best(board: CountedBoard, members: list[Member], kind: Kind) -> Event:
    """Set up the best member on the board."""
    board.reset(min(members, key=cost_of).rows)
    return Event(kind, detail=fmean(member.pairs for member in members))


def judge(board: CountedBoard) -> Member:
    return Member(board.cost, board.pairs, tuple(board.rows))


def cost_of(member: Member) -> float:
    return member.cost
