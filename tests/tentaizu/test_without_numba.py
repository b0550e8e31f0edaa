"""What a browser has: NumPy and python-sat, but no Numba, SciPy, Matplotlib, Pillow or threads."""

import subprocess
import sys

import pytest

from backtrail.tentaizu import analysis, analyze
from tests.tentaizu.oracles import brute_force, is_solution, random_board, status_of

IN_A_BROWSER = """
import sys, threading, time
sys.modules.update(dict.fromkeys(["numba", "scipy", "matplotlib", "PIL"]))
sys.platform = "emscripten"
del time.thread_time, threading.Thread.start
from backtrail import Budget, tentaizu

for grade in tentaizu.GRADES:
    board = tentaizu.generate(grade=grade, seed=1)
    assert tentaizu.explain(board).grade == grade
    assert tentaizu.hint(board).status == "step"
    assert tentaizu.count_with_odds(board).solutions == 1
    assert tentaizu.replay_search(board).tree().text()
large = tentaizu.generate(27, 27, seed=1)
assert tentaizu.analyze(large).status == tentaizu.explain(large).status == "unique"
assert tentaizu.count(large) == 1
assert tentaizu.reach_verdict(tentaizu.Board(board.rows, 3), Budget()).clash.uses_total
"""


@pytest.mark.slow
def test_the_library_works_in_a_browser():
    subprocess.run([sys.executable, "-c", IN_A_BROWSER], check=True)


def test_the_sat_solver_that_stands_in_agrees_with_brute_force(monkeypatch):
    monkeypatch.setattr(analysis, "can_compile", lambda: False)
    monkeypatch.setattr(analysis.region_search, "MAX_CELLS", 0)
    for seed in range(300):
        board = random_board(seed, 10)
        result = analyze(board)
        assert result.status == status_of(brute_force(board)), board
        assert result.status == "none" or is_solution(board, result.stars), board
        assert result.other is None or is_solution(board, result.other), board
