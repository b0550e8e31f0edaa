import io
import random
import runpy
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from simpleai.search import SearchProblem

from backtrail import InputError
from backtrail.queens import NQueens
from tests.queens.searches.oracle import pairs
from tests.support import ROOT, modules_loaded_by

COURSE_SCRIPT = """
from backtrail.queens import NQueens
problem = NQueens(5); print(problem); print(problem.count_attacking_pairs())
"""


@pytest.fixture
def typing(monkeypatch):
    return lambda *lines: monkeypatch.setattr(sys, "stdin", io.StringIO("\n".join(lines)))


def test_the_course_script_runs_unchanged():
    command = [sys.executable, "-c", COURSE_SCRIPT]
    output = subprocess.check_output(command, input="1\n13432\n", text=True)
    assert output.endswith("N: 5, state: 13432\n5\n")


def test_the_class_loads_no_heavy_library():
    code = "from backtrail.queens import NQueens; NQueens.random(8).count_attacking_pairs()"
    assert not modules_loaded_by(code) & {"numba", "matplotlib", "numpy"}


@pytest.mark.parametrize(
    ("state", "count"), [("13432", 5), ("2457613", 3), ("43254323", 17), ("1234", 6), ("1", 0)]
)
def test_attacking_pairs(state, count):
    assert NQueens(len(state), state=state).count_attacking_pairs() == count


def test_the_menu_says_what_is_wrong_and_asks_again(typing, capsys):
    typing("3", "", " 1 ", "abc1Z", "123", "01234", " 13432 ")
    assert NQueens(5).state == "13432"
    output = capsys.readouterr().out
    for complaint in ("'3' is not on the menu", "not a digit", "3 digits", "row 0"):
        assert complaint in output


def test_a_patched_input_is_used(monkeypatch):
    monkeypatch.setattr("builtins.input", lambda prompt="": "2")
    problem = NQueens(6)
    assert problem._is_valid(problem.state)


@pytest.mark.parametrize("lines", [(), ("1",), ("1", "99"), ("x",)])
def test_the_end_of_input_is_an_error_that_names_state(typing, lines):
    typing(*lines)
    with pytest.raises(InputError, match="state="):
        NQueens(5)


def test_no_input_at_all_is_the_same_error(monkeypatch):
    monkeypatch.setattr(sys, "stdin", None)
    with pytest.raises(InputError, match="state="):
        NQueens(5)


@pytest.mark.parametrize(
    "state",
    ["abc1Z", "12²45", "123451", "1234", "01234", "12346", "", "1 2 3 4 5", "12345\n", None, 12345],
)
def test_invalid_states(state):
    assert NQueens.random(5)._is_valid(state) is False


@given(st.integers(1, 12), st.text() | st.text("0123456789 ,"))
def test_is_valid_never_raises(n, text):
    assert NQueens.random(n, seed=0)._is_valid(text) in (True, False)


@pytest.mark.parametrize("state", ["1234567891", "1 2 3 4 5 6 7 8 9 10", "10,2,3,4,5,6,7,8,9, 1"])
def test_states_from_ten_queens(state):
    assert str(NQueens(10, state=state)) == f"N: 10, state: {state}"


@pytest.mark.parametrize("n", [1, 2, 9, 10, 40])
def test_random_states_are_valid_and_seeded(n):
    before = random.getstate()
    problem = NQueens.random(n, seed=np.int64(1))
    assert problem.state == NQueens.random(n, seed=1).state
    assert problem._is_valid(problem.generate_random_state())
    assert (" " in problem.state) == (n >= 10)
    rows = [int(row) for row in (problem.state.split() if n >= 10 else problem.state)]
    assert problem.count_attacking_pairs() == pairs(rows)
    assert random.getstate() == before


def test_random_states_cover_every_board():
    assert len({NQueens.random(3, seed).state for seed in range(300)}) == 27


@pytest.mark.parametrize("arguments", [(0,), (-1,), (2.0,), ("5",), (True,), (4, "12345"), (4, "")])
def test_bad_arguments(arguments):
    with pytest.raises(InputError):
        NQueens(*arguments)


def test_a_grader_may_assign_the_attributes():
    problem = NQueens.__new__(NQueens)
    problem.N = 4
    assert problem._is_valid("1234") and len(problem.generate_random_state()) == 4
    problem.state = "43254323"
    assert problem.count_attacking_pairs() == 17


def test_overridden_methods_are_used(typing, capsys):
    class Picky(NQueens):
        def generate_random_state(self):
            return "2413"

        def _is_valid(self, state_str):
            return super()._is_valid(state_str) and len(set(state_str)) == self.N

    typing("2", "1", "1111", "1234")
    assert (Picky(4).state, Picky(4).state) == ("2413", "1234")
    assert "'1111' is not a valid state" in capsys.readouterr().out


@pytest.mark.parametrize("bases", [(NQueens, SearchProblem), (SearchProblem, NQueens)])
def test_a_second_base_in_either_order(bases, typing):
    class Problem(*bases):
        def __init__(self, N, state=None):
            SearchProblem.__init__(self, initial_state="kept")
            NQueens.__init__(self, N, state)

    typing("2")
    for problem in (Problem(5), Problem.random(5, seed=1)):
        assert problem._is_valid(problem.state)
        assert problem.initial_state == "kept"


@pytest.mark.slow
def test_the_simpleai_example_solves_with_both_searches(capsys):
    runpy.run_path(str(ROOT / "examples" / "simpleai_queens.py"), run_name="__main__")
    _, *answers = capsys.readouterr().out.splitlines()
    assert [answer.partition(":")[0] for answer in answers] == ["A*", "Hill climbing"]
    for answer in answers:
        state = answer.partition(": ")[2].split()[0]
        assert len(state) == 8 and pairs(list(map(int, state))) == 0


def test_a_notebook_gets_a_picture():
    assert NQueens(4, state="1234")._repr_png_().startswith(b"\x89PNG")
