"""Local searches, which go from one full board to another.

The first four keep one board, and move one queen at a time. Beam search and the genetic algorithm
keep many, and a watcher sees the best. Whoever runs them stops those that would go on for ever.
"""

import itertools
import math
import sys
from random import Random
from statistics import fmean
from typing import NamedTuple

from backtrail.core.budget import Budget
from backtrail.queens.board import random_rows
from backtrail.queens.searches.counted_board import CountedBoard, GuidedBoard
from backtrail.queens.searches.steps import Event, Events, Kind

MAX_IDLE_STEPS = 50
MAX_N_KEEPING_TIES = 16
TOURNAMENT_SIZE = 2

Move = tuple[int, int]  # A column, and the row that its queen goes to.


def hill_climbing(
    board: CountedBoard, rng: Random, budget: Budget, sideways: int = 0, restarts: int = 0
) -> Events:
    """Steepest ascent: make the best move of all, for as long as it is an improvement.

    Up to `sideways` moves in a row may leave the cost as it is.
    """
    sideways_left = sideways
    while board.pairs:
        if move := steepest_move(board, rng, budget, allow_sideways=sideways_left > 0):
            if sideways:
                sideways_left = sideways if board.change(*move) < 0 else sideways_left - 1
            board.move(*move)
            yield Event(Kind.MOVE, *move)
        elif restarts:
            restarts, sideways_left = restarts - 1, sideways
            board.reset(random_rows(board.n, rng))
            yield Event(Kind.RESTART)
        else:
            return


def first_choice(board: CountedBoard, rng: Random, budget: Budget, restarts: int = 0) -> Events:
    """Look at moves in random order, and make the first that is an improvement."""
    while board.pairs:
        if move := first_better_move(board, rng, budget):
            board.move(*move)
            yield Event(Kind.MOVE, *move)
        elif restarts:
            restarts -= 1
            board.reset(random_rows(board.n, rng))
            yield Event(Kind.RESTART)
        else:
            return


def annealing(
    board: CountedBoard,
    rng: Random,
    budget: Budget,
    temperature: float = 1.2,
    cooling: float | None = None,
) -> Events:
    """Try a random move. If it adds d pairs, make it only with probability e^(−d/T).

    At step t, T is `temperature` / t^0.2, or with `cooling`, `temperature` × `cooling`^(t − 1).
    """
    for time in itertools.count(1):
        if not board.pairs:
            return
        now = temperature * (time**-0.2 if cooling is None else cooling ** (time - 1))
        move = random_move(board, rng)
        worse_by = board.change(*move)
        if worse_by <= 0 or (now > 0 and rng.random() < math.exp(-worse_by / now)):
            board.move(*move)
            yield Event(Kind.MOVE, *move, now)
        else:
            yield Event(Kind.REFUSE, *move, now)


def min_conflicts(board: CountedBoard, rng: Random, budget: Budget) -> Events:
    """Pick an attacked queen at random, and move her to the row where the fewest attack her.

    That rule alone can circle for ever on a small board, so after `MAX_IDLE_STEPS` steps without
    an improvement, one queen moves at random.
    """
    idle_steps, cost = 0, board.cost
    while board.pairs:
        column = random_attacked_column(board, rng)
        gain, rows = board.best_rows(column)
        if idle_steps == MAX_IDLE_STEPS:
            move = random_move(board, rng)
            board.move(*move)
            yield Event(Kind.KICK, *move)
        elif gain >= 0:
            board.move(column, row := rng.choice(rows))
            yield Event(Kind.MOVE, column, row)
        else:
            yield Event(Kind.STAY, column, board.rows[column])
        before, cost = cost, board.cost
        idle_steps = 0 if cost < before or idle_steps == MAX_IDLE_STEPS else idle_steps + 1


def steepest_move(
    board: CountedBoard, rng: Random, budget: Budget, allow_sideways: bool
) -> Move | None:
    """One of the moves that lower the cost most, each as likely as another.

    A large board may have millions that tie, so it keeps one column's, by reservoir sampling.
    """
    keeps_all = board.n <= MAX_N_KEEPING_TIES or isinstance(board, GuidedBoard)
    best_gain = 0 if allow_sideways else sys.float_info.min
    best: dict[int, list[int]] = {}
    ties = 0
    bounds = board.gain_bounds()
    for column in sorted(range(board.n), key=bounds.__getitem__, reverse=True):
        if bounds[column] < best_gain:
            break
        budget.check()
        gain, rows = board.best_rows(column)
        if gain > best_gain:
            best_gain, best, ties = gain, {}, 0
        if gain == best_gain:
            ties += len(rows)
            if keeps_all:
                best[column] = rows
            elif rng.random() * ties < len(rows):
                best = {column: rows}
    moves = [(column, row) for column in sorted(best) for row in best[column]]
    return rng.choice(moves) if moves else None


def first_better_move(board: CountedBoard, rng: Random, budget: Budget) -> Move | None:
    """One of the moves that lower the cost, each as likely as another."""
    for _ in range(board.n):
        budget.check()
        if board.change(*(move := random_move(board, rng))) < 0:
            return move

    # Improvements have become rare. Listing them beats guessing, and shows if none is left.
    better, now = [], board.cost
    for column in itertools.compress(range(board.n), board.gain_bounds()):
        budget.check()
        costs, own_row = enumerate(board.costs_in(column)), board.rows[column]
        better += [(column, row) for row, cost in costs if cost < now and row != own_row]
    return rng.choice(better) if better else None


def random_move(board: CountedBoard, rng: Random) -> Move:
    """Any queen, to any row but her own."""
    column, shift = divmod(rng.randrange(board.n * (board.n - 1)), board.n - 1)
    return column, (board.rows[column] + 1 + shift) % board.n


def random_attacked_column(board: CountedBoard, rng: Random) -> int:
    """The column of any queen who is under attack."""
    while not board.attacks_on(column := int(rng.random() * board.n)):
        pass
    return column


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
            children.append(as_member(board.with_rows(rows)))
        members = [*children, as_member(board)]
        yield show_best(board, members, Kind.GENERATION)


def select(members: list[Member], rng: Random) -> Member:
    """A parent: the fittest of a few drawn at random.

    Drawing in proportion to fitness would hardly tell 27 non-attacking pairs from 24.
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
                    tie_break = rng.random()
                    if cost <= worst_kept:
                        moves.append((cost, tie_break, column, row, rows))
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
    members = [as_member(board)]
    while len(members) < size:
        budget.check()
        members.append(as_member(board.with_rows(random_rows(board.n, rng))))
    return members


def show_best(board: CountedBoard, members: list[Member], kind: Kind) -> Event:
    """Set up the best member on the board."""
    board.reset(min(members, key=cost_of).rows)
    return Event(kind, detail=fmean(member.pairs for member in members))


def as_member(board: CountedBoard) -> Member:
    return Member(board.cost, board.pairs, tuple(board.rows))


def cost_of(member: Member) -> float:
    return member.cost
