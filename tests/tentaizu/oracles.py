"""Independent answers for Tentaizu tests. They read only a board's `rows` and `total`."""

import itertools
import random

from backtrail.tentaizu.board import Board

CLASSIC = ["1....3.", ".......", ".1..0..", "...2...", ".3....3", "....1..", "...1..1"]
CLASSIC_STARS = [(0, 1), (0, 4), (0, 6), (1, 6), (3, 2), (3, 6), (4, 2), (4, 5), (5, 2), (5, 6)]


def holding(board, symbols):
    return [(r, c) for r, row in enumerate(board.rows) for c, s in enumerate(row) if s in symbols]


def around(row, column):
    return {(row + r, column + c) for r in (-1, 0, 1) for c in (-1, 0, 1) if r or c}


def clues(board):
    """Each hint as the cells around it and its number."""
    return [(around(r, c), int(board.rows[r][c])) for r, c in holding(board, "012345678")]


def is_solution(board, stars):
    """Do these stars meet every hint, every mark and the total?"""
    chosen = set(map(tuple, stars))
    return (
        len(chosen) == len(stars)
        and set(holding(board, "*")) <= chosen <= set(holding(board, ".*"))
        and board.total in (None, len(chosen))
        and all(len(cells & chosen) == number for cells, number in clues(board))
    )


def brute_force(board):
    """Every solution, each a sorted list, by trying every subset. For 16 blanks or so."""
    blanks, marked, hints = holding(board, "."), set(holding(board, "*")), clues(board)
    found = []
    for size in range(len(blanks) + 1):
        if board.total in (None, size + len(marked)):
            for stars in map(marked.union, itertools.combinations(blanks, size)):
                if all(len(cells & stars) == number for cells, number in hints):
                    found.append(sorted(stars))
    return sorted(found)


def cp_sat(board, limit=2):
    """Up to `limit` solutions from OR-Tools, each a sorted list."""
    from ortools.sat.python import cp_model

    model = cp_model.CpModel()
    star = {cell: model.new_bool_var("") for cell in holding(board, ".*")}
    for cell in holding(board, "*"):
        model.add(star[cell] == 1)
    for cells, number in clues(board):
        model.add(sum(star[cell] for cell in sorted(cells) if cell in star) == number)
    if board.total is not None:
        model.add(sum(star.values()) == board.total)
    solver = cp_model.CpSolver()
    solver.parameters.num_workers = 1
    found = []
    while len(found) < limit and solver.solve(model) == cp_model.OPTIMAL:
        found.append([cell for cell, variable in star.items() if solver.value(variable)])
        model.add_bool_or([~v if solver.value(v) else v for v in star.values()])
    return found


def status_of(solutions):
    return ("none", "unique", "multiple")[min(len(solutions), 2)]


def planted_board(seed, height, width, stars=0.2, hints=0.3):
    """A board with a total, made around a random solution. The last two are shares of cells."""
    generator = random.Random(seed)
    cells = list(itertools.product(range(height), range(width)))
    hidden = set(generator.sample(cells, round(stars * len(cells))))
    grid = [["."] * width for _ in range(height)]
    for r, c in cells:
        if (r, c) not in hidden and generator.random() < hints / (1 - stars):
            grid[r][c] = str(len(around(r, c) & hidden))
    return Board(["".join(row) for row in grid], len(hidden))


def random_board(seed, most_cells=16, marks=True):
    """A small board of any shape and status, with holes, marks and any kind of total."""
    generator = random.Random(seed)
    height = generator.randint(1, min(most_cells, round(most_cells**0.5) + 1))
    width = generator.randint(max(1, most_cells // height // 2), most_cells // height)
    shares = generator.uniform(0.1, 0.5), generator.uniform(0.1, 0.5)
    planted = planted_board(generator.random(), height, width, *shares)
    grid = [list(row) for row in planted.rows]
    for _ in range(generator.choice([0, 0, 1, 2])):
        symbol = generator.choice("??0123**xx" if marks else "??0123")
        generator.choice(grid)[generator.randrange(width)] = symbol
    nearby = max(0, planted.total + generator.randint(-2, 2))
    total = generator.choice([None, planted.total, planted.total, nearby])
    return Board(["".join(row) for row in grid], total)
