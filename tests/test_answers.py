"""The model answers, as a student gets them: printed into an empty folder, and run there."""

import ast
import itertools
import random
import subprocess
import sys

import pytest

from backtrail.answers import jigsaw, queens, tentaizu
from backtrail.tentaizu import Board, analyze
from benchmarks.answers import seeded_board
from tests.queens.searches.oracle import pairs
from tests.tentaizu.oracles import CLASSIC_STARS


@pytest.fixture
def run_alone(cli, tmp_path):
    def run(exercise, *arguments, typed=""):
        (tmp_path / f"{exercise}.py").write_text(cli("course", "answer", exercise).output, "ascii")
        command = [sys.executable, "-S", "-E", *arguments]  # No installed package is in sight.
        return subprocess.check_output(command, input=typed, cwd=tmp_path, text=True)

    return run


def test_tentaizu_runs_alone(run_alone):
    assert ast.literal_eval(run_alone("tentaizu", "tentaizu.py")) == sorted(CLASSIC_STARS)


def test_queens_runs_the_assignments_test_code(run_alone):
    printed = run_alone("queens", "queens.py", typed="9\n1\nabc1Z\n123742\n01234\n13432\n")
    assert printed.count("is not a valid state") == 3
    assert printed.endswith("N: 5, state: 13432\n5\n")


def test_the_jigsaw_runs_alone_and_repeats_under_a_seed(run_alone):
    code = "import jigsaw, random; random.seed(1); print(*jigsaw.Puzzle().p_solve())"
    first, second = (run_alone("jigsaw", "-c", code) for _ in range(2))
    assert first == second and first.count("(") == 100


def test_tentaizu_agrees_with_the_tuned_solver():
    for puzzle in map(seeded_board, range(300)):
        stars = tentaizu.solve(puzzle)
        assert len(set(stars)) == (0 if analyze(Board(puzzle)).status == "none" else 10)
        for (row, column), number in Board(puzzle).hints.items() if stars else ():
            assert (row, column) not in stars
            assert sum(max(abs(row - r), abs(column - c)) == 1 for r, c in stars) == number


def test_queens_counts_every_state_of_five_and_makes_only_valid_ones(monkeypatch):
    monkeypatch.setattr("builtins.input", lambda prompt: "2")
    for n in range(1, 13):
        assert len(state := queens.NQueens(n).state) == n and 1 <= int(min(state)) <= n
        assert int(max(state)) <= n
    problem = queens.NQueens(5)
    for rows in itertools.product(range(1, 6), repeat=5):
        problem.state = "".join(map(str, rows))
        assert problem.count_attacking_pairs() == pairs(rows)


def test_the_jigsaws_table_holds_the_order_and_the_draws_are_counted(monkeypatch, capsys):
    import matplotlib.pyplot as plt

    class Watched(jigsaw.Puzzle):
        draws = 0

        def random_piece(self, exclude):
            assert type(exclude) is list
            self.draws += 1
            return super().random_piece(exclude)

    plt.switch_backend("agg")  # No window.
    monkeypatch.setattr(plt, "show", lambda: None)
    random.seed(2)
    (puzzle := Watched()).p_solve_table()
    assert capsys.readouterr().out == f"Number of draws: {puzzle.draws}\n"
    cells = plt.gca().tables[0].get_celld()
    plt.close()
    order = sorted(cells, key=lambda cell: int(cells[cell].get_text().get_text()))
    random.seed(2)
    assert order == [piece.secret_id for piece in jigsaw.Puzzle().p_solve()]
    for number, (row, column) in enumerate(order[1:], start=1):
        assert any(abs(row - r) + abs(column - c) == 1 for r, c in order[:number])
