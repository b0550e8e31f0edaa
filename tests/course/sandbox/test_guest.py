"""Loading a student's unchanged file, in the sandbox."""

import json
import sys

import pytest

from backtrail import InputError, course
from tests.course.review.examining import finding, reviewed, right

pytestmark = pytest.mark.slow

RUNS, ANSWERS = "the file runs", "solve returns cells"
SOLVE = "def solve(p): return []\n"


def notebook(*sources):
    return json.dumps({"cells": [{"cell_type": "code", "source": text} for text in sources]})


@pytest.fixture
def traced(tmp_path):
    """The trace of her function `f`."""

    def trace(text, name="hers.py", **settings):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return course.trace_file(tmp_path / name, "f()", **settings)

    return trace


def test_test_code_is_left_out_and_settings_are_kept(traced):
    trace = traced(
        "calls = []\n"
        "def solve(p): calls.append(p); return SIZE\n"
        "def main(): solve(1)\n"
        "answer = solve(2)\n"
        "print(answer)\n"
        "if __name__ == '__main__':\n    SIZE = 7\n    main()\n"
        "def f(): return calls, SIZE"
    )
    assert (trace.ending, trace.notes[1:]) == ("It returned ([], 7).", ())


def test_a_bare_except_cannot_hold_the_loader_in_a_menu(traced):
    trace = traced("while True:\n    try: n = int(input())\n    except: pass\ndef f(): return 1")
    assert (trace.ending, trace.notes[1:]) == ("It returned 1.", ())


@pytest.mark.parametrize("before", ["", "if __name__ == '__main__': print(solve(0))"])
@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("while True: pass", "No answer after"),
        ("oops", "NameError"),
    ],
)
def test_a_crash_or_a_loop_at_the_top_is_a_fault_that_costs_only_its_line(before, line, said):
    runs, answers = (
        finding(f"{before}\n{line}\n{SOLVE}", name, seconds=0.1) for name in (RUNS, ANSWERS)
    )
    assert (runs.status, answers.status) == ("fail", "pass")
    assert said in runs.message
    assert f"line 2: {line}" in runs.message


@pytest.mark.parametrize(
    "line",
    [
        "get_ipython().run_line_magic('matplotlib', 'inline')",
        "sys.stdout = io.TextIOWrapper(sys.stdout.buffer, encoding='utf-8')",
        "n = int(sys.argv[1]); print(n)",
        "_, file = sys.argv",
        "exit()",
        "while True: input('Press Enter')",
        "found = []\ndef main(): found.append(solve(0))\nmain()\nprint(found[0])",
        "from no_such_library import *\nprint(RED)",
        "import threading\nthreading.stack_size(2**26)\nthreading.Thread(target=print).start()",
        "import matplotlib.pyplot as plt\nfig, (a, b) = plt.subplots(1, 2)\nplt.savefig('a.png')",
        "from IPython.display import clear_output\nclear_output()",
        "from backtrail import course\ncourse.check(print)",
    ],
)
def test_a_habit_at_the_top_level_is_no_fault_and_spoils_no_call(line):
    text = f"import io, sys\n{line}\ndef solve(p): print('hi', flush=True); return []"
    assert [finding(text, name).status for name in (RUNS, ANSWERS)] == ["pass", "pass"]


def test_a_call_types_her_answers_and_a_pause_takes_none(traced):
    text = "def f(): input('Press Enter'); return input('n? ') + input()"
    assert traced(text, typed=["a", "b"]).ending == "It returned 'ab'."
    assert "pause" in reviewed(f"{text}\n{SOLVE}").notes[0]


def test_simpleai_gets_a_stand_in(traced):
    text = (
        "from simpleai.search import SearchProblem, astar\n"
        "import simpleai.search.viewers\n"
        "viewer = simpleai.search.viewers.BaseViewer()\n"
        "class NQueens(SearchProblem): pass\n"
        "def f(): return NQueens('12').initial_state"
    )
    assert (traced(text).ending, traced(text).notes[1:]) == ("It returned '12'.", ())
    assert "simpleai" in reviewed(text).notes[0]


def test_numpy_is_the_real_one(traced):
    text = "import numpy as np\ndef f(): return (np.ones((2, 2)) @ np.arange(2)).tolist()"
    assert traced(text).ending == "It returned [1.0, 1.0]."


@pytest.mark.parametrize(
    "cell",
    [
        "%matplotlib inline\nx = 7",
        "%matplotlib inline\nif (1\n    != 2):\n    x = 7",
        "%time x = 7",
        "x = %time 3 + 4",
        "!pip install a \\\n    b\nx = 7",
        "pip install a\nx = 7",
        "\n%%time\nx = 7",
        "  x = 7\n  y = 8",
        "async def get(): return 7\nx = await get()",
        "get_ipython().run_cell_magic('time', '', 'def get():\\n    return 7\\nx = get()\\n')",
        "x = 7\nx?",
    ],
)
def test_a_notebook_runs_as_ipython_would_and_names_the_cell_and_line(traced, cell):
    text = notebook(cell, "%%bash\nls -l", "%%time\n!ls \\\n  -l\ndef f():\n  [][x]")
    trace = traced(text, "a.ipynb")
    assert trace.ending == "IndexError: list index out of range\n  cell 3, line 5, in f: [][x]"
    assert not trace.notes


def test_an_exported_notebook_keeps_the_code_of_its_timed_cells():
    call = f"get_ipython().run_cell_magic('time', '', {right('tentaizu_hint_by_hint_set')!r})"
    assert reviewed(f"# In[1]:\n{call}\n").passed


@pytest.mark.parametrize("sandbox", [True, False])
def test_her_own_modules_and_data_are_found_beside_the_file(traced, tmp_path, sandbox):
    (tmp_path / "tools").mkdir()
    (tmp_path / "tools" / "more.py").write_text("ONE = 1")
    (tmp_path / "size.txt").write_text("7")
    (tmp_path / "grid.py").write_text("SIZE = int(open('size.txt').read())\ninput()\n")
    text = "from grid import SIZE\nimport tools.more\ndef f(): return SIZE + tools.more.ONE"
    assert traced(text, sandbox=sandbox).ending == "It returned 8."


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_file_is_read_as_editors_save_it(traced, encoding):
    text = "name = 'café crème'\r\nrest = (7\r\n% 4)\r\ndef f(): return name, rest"
    assert traced(text.encode(encoding)).ending == "It returned ('café crème', 3)."


def test_a_syntax_error_names_her_line(traced):
    with pytest.raises(InputError, match=r"line 2: def solve\(p\)$"):
        traced(text := "x = 1\ndef solve(p)\n    pass")
    assert finding(text, RUNS).place.line == 2


def test_a_deep_recursion_gets_the_limit_that_she_asks_for(traced):
    text = "def g(n): return n and g(n - 1)\ndef f(): return g(%d)\n"
    assert traced(text % 950).status == "returned"
    assert traced(text % 1100).status == "overflow"
    cached = "import functools, sys\nsys.setrecursionlimit(5000)\n@functools.cache\n"
    assert traced(cached + text % 1500).status == "returned"


def test_a_program_of_ones_own_is_loaded_in_this_process(tmp_path):
    (tmp_path / "mine.py").write_text("def f(): return 1 / 0\nn = input()\nf()\n")
    stdout, program = sys.stdout, course.load_program(tmp_path / "mine.py")
    assert sys.stdout is stdout
    with pytest.raises(ZeroDivisionError) as caught:
        program.module.f()
    assert program.faults == [program.describe(caught.value)]
    assert "line 1, in f" in program.faults[0]
    with pytest.raises(course.Stopped):
        eval("input()", vars(program.module))
