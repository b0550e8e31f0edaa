"""Searches that keep one full board and move one queen at a time.

They follow Russell and Norvig, *Artificial Intelligence: A Modern Approach*. Each is a generator
that changes the board and yields what it did. The runner stops those that would go on for ever.
They lower the board's cost, which is its attacking pairs unless a heuristic takes their place.
"""

import itertools
import math
from random import Random

from backtrail.core.budget import Budget
from backtrail.queens.lab import packed
from backtrail.queens.lab.counted_board import CountedBoard
from backtrail.queens.lab.events import Event, Events, Kind
from backtrail.queens.lab.heuristics import GuidedBoard
from backtrail.queens.problem import random_rows

Move = tuple[int, int]  # A column, and the row that its queen goes to.

PATIENCE = 50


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

    That rule alone can circle for ever on a small board, so after `PATIENCE` steps without an
    improvement, one queen moves at random.
    """
    idle_steps, cost = 0, board.cost
    while board.pairs:
        column = random_attacked_column(board, rng)
        gain, rows = board.best_rows(column)
        if idle_steps == PATIENCE:
            move = random_move(board, rng)
            board.move(*move)
            yield Event(Kind.KICK, *move)
        elif gain >= 0:
            board.move(column, row := rng.choice(rows))
            yield Event(Kind.MOVE, column, row)
        else:
            yield Event(Kind.STAY, column, board.rows[column])
        before, cost = cost, board.cost
        idle_steps = 0 if cost < before or idle_steps == PATIENCE else idle_steps + 1


def steepest_move(
    board: CountedBoard, rng: Random, budget: Budget, allow_sideways: bool
) -> Move | None:
    """One of the moves that lower the cost most, each as likely as another."""
    guided = isinstance(board, GuidedBoard) and board.best_moves()
    if guided or board.n <= packed.LARGEST_PACKED:
        gain, moves = guided or packed.best_moves(board.rows)
        return rng.choice(moves) if gain > 0 or (gain == 0 and allow_sideways) else None

    best_gain: float = 0 if allow_sideways else 1
    best, ties = None, 0
    attacks = list(map(board.attacks_on, range(board.n)))
    budget.check()
    for column in sorted(range(board.n), key=attacks.__getitem__, reverse=True):
        if attacks[column] < best_gain:
            break  # A move removes no more pairs than its queen is in.
        budget.check()
        gain, rows = board.best_rows(column)
        if gain > best_gain:
            best_gain, ties = gain, 0
        if gain == best_gain:
            # Each column gets a chance in proportion to its rows, with no list of all the ties.
            ties += len(rows)
            if rng.random() * ties < len(rows):
                best = column, rows
    return None if best is None else (best[0], rng.choice(best[1]))


def first_better_move(board: CountedBoard, rng: Random, budget: Budget) -> Move | None:
    """One of the moves that lower the cost, each as likely as another."""
    for _ in range(board.n):
        budget.check()
        if board.change(*(move := random_move(board, rng))) < 0:
            return move

    # Improvements have become rare. Listing them beats guessing, and shows if none is left.
    better, now = [], board.cost
    for column in board.promising_columns():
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
