import copy
import inspect
import pickle
import random
import statistics
from collections import Counter
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from backtrail import InputError, LimitReached
from backtrail.core.budget import Budget
from backtrail.jigsaw import Puzzle, PuzzlePiece
from tests.support import modules_loaded_by


def all_pieces(puzzle):
    return [piece for row in puzzle.pieces for piece in row]


def assert_grows(order):
    placed = {order[0]}
    for piece in order[1:]:
        assert piece not in placed and placed & set(piece.connected_pieces)
        placed.add(piece)


def test_pieces_connect_both_ways_and_once():
    first, second = PuzzlePiece(), PuzzlePiece(7)
    assert (first.connected_pieces, first.secret_id, str(second)) == ([], None, "7")
    first.connect_to(second)
    second.connect_to(first)
    assert (first.connected_pieces, second.connected_pieces) == ([second], [first])


@pytest.mark.parametrize(
    ("arguments", "shape"), [((), (10, 10)), ((2, 5), (2, 5)), ((1, 1), (1, 1))]
)
def test_each_piece_is_connected_to_its_four_neighbours(arguments, shape):
    puzzle = Puzzle(*arguments)
    cells = list(np.ndindex(shape))
    assert [piece.secret_id for piece in all_pieces(puzzle)] == cells
    for row, column in cells:
        near = [(r, c) for r, c in cells if abs(r - row) + abs(c - column) == 1]
        assert sorted(p.secret_id for p in puzzle.pieces[row][column].connected_pieces) == near


@pytest.mark.parametrize("kind", [list, set, tuple, frozenset, dict.fromkeys, iter])
def test_random_piece_is_uniform_over_what_is_left(kind):
    puzzle = Puzzle(2, 3, seed=1)
    pieces = all_pieces(puzzle)
    counts = Counter(puzzle.random_piece(kind(pieces[:4])) for _ in range(2000))
    assert set(counts) == set(pieces[4:])
    assert abs(counts[pieces[4]] - 1000) < 90  # Four standard deviations.


def test_random_piece_says_when_none_is_left():
    puzzle = Puzzle(2, 2)
    with pytest.raises(InputError, match="No piece is left"):
        puzzle.random_piece(all_pieces(puzzle))
    with pytest.raises(InputError, match="flat list"):
        puzzle.random_piece(puzzle.pieces)


def test_p_solve_prints_the_calls_of_random_piece_and_calls_itself(capsys):
    depths = []

    class Watched(Puzzle):
        def random_piece(self, exclude):
            frame, depth = inspect.currentframe(), 0
            while frame := frame.f_back:
                depth += frame.f_code.co_name == "p_solve"
            depths.append(depth)
            return super().random_piece(exclude)

    order = Watched(seed=3).p_solve()
    assert capsys.readouterr().out == f"Number of draws: {len(depths)}\n"
    assert len(order) == 100 and max(depths) == 101
    assert_grows(order)


def test_p_solve_judges_by_connections_alone():
    puzzle = Puzzle(6, 6, seed=2)
    pieces = all_pieces(puzzle)
    random.Random(0).shuffle(pieces)
    for piece in pieces:
        del piece.secret_id
    puzzle.pieces = [pieces[start : start + 9] for start in range(0, 36, 9)]
    order = puzzle.p_solve()
    assert len(order) == 36
    assert_grows(order)


@pytest.mark.slow
def test_the_mean_number_of_draws_is_the_exact_expectation():
    cells = frozenset(np.ndindex(3, 3))

    @cache
    def expected(placed):
        box = cells - placed
        fit = [(r, c) for r, c in box if any(abs(r - y) + abs(c - x) == 1 for y, x in placed)]
        fit = fit if placed else box
        return Fraction(len(box) + sum(expected(placed | {c}) for c in fit), len(fit)) if box else 0

    draws = [Puzzle(3, 3, seed).trail().draws for seed in range(3000)]
    error = statistics.stdev(draws) / len(draws) ** 0.5
    assert statistics.mean(draws) == pytest.approx(float(expected(frozenset())), abs=4 * error)


@pytest.mark.slow
def test_the_draws_at_10_by_10_have_the_known_spread():
    draws = [Puzzle(seed=seed).trail().draws for seed in range(400)]
    assert statistics.mean(draws) == pytest.approx(388.4, abs=13)
    assert statistics.stdev(draws) == pytest.approx(83, abs=12)


@pytest.mark.slow
def test_100_by_100_fits_the_default_stack():
    order = Puzzle(100, 100, seed=1).p_solve()
    assert len(order) == 10_000
    assert_grows(order)


def test_a_disconnected_puzzle_is_an_error_and_no_hang():
    puzzle = Puzzle(3, 3, seed=1)
    puzzle.pieces[1][1] = PuzzlePiece("stray")
    with pytest.raises(InputError, match="disconnected"):
        puzzle.p_solve()


def test_a_flat_list_of_pieces_is_solved_and_drawn():
    puzzle = Puzzle(3, 4, seed=1)
    puzzle.pieces = all_pieces(puzzle)
    assert puzzle.random_piece(puzzle.pieces[1:]) is puzzle.pieces[0]
    assert_grows(puzzle.p_solve())
    [table] = puzzle.p_solve_table(show=False).axes[0].tables
    assert set(table.get_celld()) == set(np.ndindex(3, 4))
    assert np.shape(puzzle.trail().order) == (3, 4)


def test_her_own_random_piece_is_given_a_list_of_the_placed_pieces():
    given = []

    class Hers(Puzzle):
        def random_piece(self, exclude):
            given.append((type(exclude), [*exclude]))
            return super().random_piece(exclude)

    order = Hers(4, 4, seed=1).p_solve()
    assert all(kind is list and placed == order[: len(placed)] for kind, placed in given)


@pytest.mark.parametrize(
    ("draw", "message"),
    [(lambda self, _: self.pieces[0][0], "is in `exclude`"), (lambda *_: None, "no piece of")],
)
def test_a_random_piece_that_breaks_its_rule_is_named(draw, message):
    with pytest.raises(InputError, match=message):
        type("Hers", (Puzzle,), {"random_piece": draw})(3, 3).p_solve()


def test_a_hole_is_left_out_and_drawn_empty():
    puzzle = Puzzle(2, 3, seed=1)
    puzzle.pieces[0][1] = None
    assert len(puzzle.p_solve()) == 5 and puzzle.trail().order[0][1] == 0


def test_a_deep_copy_is_a_puzzle_of_its_own():
    puzzle = Puzzle(30, 30, seed=1)
    twin = copy.deepcopy(puzzle)
    assert not set(all_pieces(puzzle)) & set(all_pieces(twin))
    assert twin.pieces[0][0].connected_pieces == [twin.pieces[0][1], twin.pieces[1][0]]
    assert twin.trail().order == puzzle.trail().order


def test_a_seed_repeats_and_leaves_the_global_generator_alone():
    state = random.getstate()
    assert Puzzle(seed=np.int64(5)).trail().order == Puzzle(seed=5).trail().order
    assert Puzzle(seed=6).trail().order != Puzzle(seed=5).trail().order
    assert random.getstate() == state


@pytest.mark.parametrize("arguments", [(0, 3), (3, 2.0), (True, 3), ("3", 3), (301, 1), (2, 2, -1)])
def test_bad_sizes_and_seeds_are_refused(arguments):
    with pytest.raises(InputError):
        Puzzle(*arguments)


@pytest.mark.slow
def test_the_largest_puzzle_obeys_a_budget():
    with pytest.raises(LimitReached):
        Puzzle(300, 300).trail(budget=Budget(0.05))


def test_the_trail_replays_every_draw(capsys):
    record = Puzzle(4, 5, seed=1).trail().to_json(steps=True)
    assert capsys.readouterr().out == ""
    placed = []
    for step in record["steps"]:
        row, column = step["cell"]
        assert (row, column) not in placed
        touches = any(abs(row - r) + abs(column - c) == 1 for r, c in placed)
        assert step["joined"] == (touches or not placed)
        if step["joined"]:
            placed.append((row, column))
            assert record["order"][row][column] == len(placed)
    assert len(placed) == 20 and len(record["steps"]) == record["draws"] > 20


def test_the_table_gives_the_order_of_joining(tmp_path):
    figure = Puzzle(3, 4, seed=1).p_solve_table(tmp_path / "order.svg", show=False)
    [table] = figure.axes[0].tables
    shown = [[int(table[r, c].get_text().get_text()) for c in range(4)] for r in range(3)]
    assert shown == Puzzle(3, 4, seed=1).trail().order
    cells = sorted(table.get_celld().values(), key=lambda cell: int(cell.get_text().get_text()))
    lightness = [sum(cell.get_facecolor()) for cell in cells]
    assert lightness == sorted(lightness, reverse=True) and len(set(lightness)) == 12
    assert "<svg" in (tmp_path / "order.svg").read_text()


def test_a_large_table_is_an_image():
    axes = Puzzle(5, 40, seed=1).p_solve_table(show=False).axes[0]
    assert not axes.tables
    assert axes.images[0].get_array().tolist() == Puzzle(5, 40, seed=1).trail().order


def test_the_course_classes_import_no_heavy_library():
    loaded = modules_loaded_by("from backtrail import jigsaw; jigsaw.Puzzle().p_solve()")
    assert not loaded & {"numpy", "numba", "matplotlib", "PIL"}


@pytest.mark.parametrize("protocol", [0, pickle.HIGHEST_PROTOCOL])
def test_a_large_puzzle_or_any_piece_of_it_can_be_pickled(protocol):
    puzzle = Puzzle(40, 40, seed=1)
    piece, twin = pickle.loads(pickle.dumps((puzzle.pieces[3][4], puzzle), protocol))
    assert piece is twin.pieces[3][4] and piece is not puzzle.pieces[3][4]
    assert twin.pieces[3][5] in piece.connected_pieces
    assert twin.trail().order == puzzle.trail().order
    assert copy.copy(piece) is not piece
